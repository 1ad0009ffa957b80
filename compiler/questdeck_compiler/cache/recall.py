"""One check's use of a shelf: the key under which each piece of work is filed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.cache import digests, summaries
from questdeck_compiler.cache.outlines import OUTLINE, Parsed, declarations
from questdeck_compiler.cache.shelf import Form, Shelf
from questdeck_compiler.lower.compilation import Compilation
from questdeck_compiler.lower.reuse import Findings, L, N, Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.parser import parse
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g

T = TypeVar("T")
_FINDINGS = Form(tuple[Diagnostic, ...])
_WORDS = Form(tuple[str, ...])
_STORY = Form(g.Story)


class _File(NamedTuple):
    key: str
    source: SourceFile
    kinds: set[str]
    parsed: Parsed


class Recall(Reuse):
    """For one compilation. With `findings_only`, its graph may lack the insides of stories.

    A declaration with a fault is lowered every time: what is said of it depends on other faults.
    """

    def __init__(self, shelf: Shelf, limits: Limits, *, findings_only: bool = False) -> None:
        self._shelf, self._limits = shelf, limits
        self._effort = str(structs.astuple(limits))
        self._summarises = findings_only
        self._files: dict[int, _File] = {}  # by the `id` of a declaration's line
        self._whole: dict[str, dict[int, syntax.Line]] = {}  # by a file's key, then by line
        self._stories: dict[g.Origin, str] = {}  # the keys of those that stand alone
        self._summarised: dict[g.Origin, tuple[Diagnostic, ...]] = {}
        self._of_scope = cache(digests.of_scope)
        self._play = ""
        self._sources: dict[int, str] = {}  # by how many have been read

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        modules, named = [], " ".join(sorted(kinds))
        for source in sources:
            key = digests.of_parts(source.name, source.text, named)
            if (parsed := self._shelf.get(key, OUTLINE)) is None:
                parsed = Parsed(parse(source, kinds), True, "phase" in source.text.lower())
                self._shelf.put(key, OUTLINE, parsed)
            module, file = parsed.module, _File(key, source, kinds, parsed)
            self._files |= {id(line): file for line in declarations(module)}
            # The checks of a whole game read every story in it.
            if any(isinstance(line, syntax.Use | syntax.Header) for line in module.lines):
                self._summarises = False
            modules.append(module)
        return modules

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        if id(line) not in self._files:  # a row of a sheet
            return work(line)
        key = self._key(line, key, self._of_scope(scope), scope.report.is_swamped)
        form, cards, stories = _with_names(sort), scope.cards, scope.stories
        if kept := self._shelf.get(key, form):
            node: N = kept[0]
            if _still_hold(kept[1], cards) and _still_hold(kept[2], stories):
                return node
        asked: Any = _Watched(cards), _Watched(stories)
        scope.cards, scope.stories = asked
        try:
            node, is_clean = self._lower(scope, line, work)
        finally:
            scope.cards, scope.stories = cards, stories
        if is_clean:
            self._shelf.put(key, form, (node, asked[0].answers, asked[1].answers))
        return node

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        key = self._stories[line.span] = self._key(line, key)
        brief = f"{key} summary {self._effort}"
        summary = self._shelf.get(brief, summaries.SUMMARY) if self._summarises else None
        if summary is None:
            story: g.Story | None = self._shelf.get(key, _STORY)
            if story is not None:
                return story
            story, is_clean = self._lower(scope, line, work)
            if not is_clean or story.faulty:
                return story
            if not (self._summarises and summaries.is_enough_for(story)):
                self._shelf.put(key, _STORY, story)
                return story
            summary = summaries.summarise(story, self._limits)
            self._shelf.put(brief, summaries.SUMMARY, summary)
        self._summarised[line.span] = summary.findings
        return summaries.stand_in(summary)

    def of_story(self, story: g.Story, check: str, work: Findings) -> Iterable[Diagnostic]:
        if story.origin in self._summarised:
            return self._summarised[story.origin]
        return self._findings(f"{self._stories[story.origin]} {check}", work)

    def of_play(self, compilation: Compilation, check: str, work: Findings) -> Iterable[Diagnostic]:
        if not compilation.graph.has_rules:
            return work()
        # Findings name lines, so only the lack of any outlives a change of layout.
        self._play = self._play or digests.of_play(compilation)
        key = f"{self._play} {check} {self._effort}"
        if self._shelf.get(key, _FINDINGS) is not None:
            return ()
        found = self.of_sources(compilation, check, work)
        if not found:
            self._shelf.put(key, _FINDINGS, ())
        return found

    def of_sources(
        self, compilation: Compilation, check: str, work: Findings
    ) -> tuple[Diagnostic, ...]:
        if (count := len(compilation.sources)) not in self._sources:
            self._sources[count] = digests.of_sources(compilation)
        return self._findings(f"{self._sources[count]} {digests.of_parts(check)}", work)

    def of_picture(
        self, content: bytes, is_svg: bool, work: Callable[[], tuple[str, ...]]
    ) -> tuple[str, ...]:
        return self._kept(f"{digests.of_parts(content)} picture {is_svg}", _WORDS, work)

    def _findings(self, key: str, work: Findings) -> tuple[Diagnostic, ...]:
        return self._kept(f"{key} {self._effort}", _FINDINGS, lambda: tuple(work()))

    def _kept(self, key: str, form: Form, work: Callable[[], T]) -> T:
        value: T | None = self._shelf.get(key, form)
        if value is None:
            self._shelf.put(key, form, value := work())
        return value

    def _key(self, line: syntax.Line, *more: object) -> str:
        return f"{self._files[id(line)].key} {line.span.line} {more}"

    def _lower(self, scope: Scope, line: L, work: Callable[[L], N]) -> tuple[N, bool]:
        """Also whether it left the report as it was."""
        key, source, kinds, parsed = self._files[id(line)]
        if key not in self._whole:
            whole = parsed.module if parsed.is_whole else parse(source, kinds)
            self._whole[key] = {each.span.line: each for each in declarations(whole)}
        in_full: Any = self._whole[key][line.span.line]
        report = scope.report
        before = report.faults, len(report.diagnostics)
        node = work(in_full)
        return node, before == (report.faults, len(report.diagnostics))


class _Watched(Mapping[str, Any]):
    """Notes the names that are looked up, so that a new card spoils only what mentions it.

    Listing the names is not noted: that is only ever done to suggest one for a fault.
    """

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        self.answers: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        self.answers[name] = self._names.get(name)
        return self._names[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _still_hold(answers: dict[str, Any], names: Mapping[str, Any]) -> bool:
    return not answers or all(names.get(name) == answer for name, answer in answers.items())


@cache
def _with_names(sort: Any) -> Form:
    return Form(tuple[sort, dict[str, tuple[str, str] | None], dict[str, str | None]])
