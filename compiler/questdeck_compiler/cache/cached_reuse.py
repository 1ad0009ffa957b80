"""Answers the steps of one check from cached results, and builds the key of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.cache import digests, summaries
from questdeck_compiler.cache.outlines import OUTLINE, Parsed, declarations
from questdeck_compiler.cache.plays import PLAYS, Plays
from questdeck_compiler.cache.results import Codec, Results
from questdeck_compiler.cache.reuse import CheckReuse, Findings, GameResult
from questdeck_compiler.lower.compilation import Compilation
from questdeck_compiler.lower.reuse import L, N
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.parser import parse
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g

T = TypeVar("T")
_FINDINGS = Codec(tuple[Diagnostic, ...])
_GAME = Codec(GameResult)
_WORDS = Codec(tuple[str, ...])
_STORY = Codec(g.Story)


class _File(NamedTuple):
    key: str
    source: SourceFile
    kinds: set[str]
    parsed: Parsed


class CachedReuse(CheckReuse):
    """For one compilation.

    With `check_story`, a story that stands alone is checked as soon as it is lowered, and only its
    summary is kept. The graph then has an empty story in its place, and serves only for `check`.

    A declaration with a fault is never cached, because its messages depend on the other faults.
    """

    def __init__(
        self, results: Results, limits: Limits, check_story: summaries.CheckStory | None = None
    ) -> None:
        self._results, self._limits = results, limits
        self._effort = str(structs.astuple(limits))
        self._check_story = check_story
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
            if (parsed := self._results.get(key, OUTLINE)) is None:
                parsed = Parsed(parse(source, kinds), True, "phase" in source.text.lower())
                self._results.put(key, OUTLINE, parsed)
            module, file = parsed.module, _File(key, source, kinds, parsed)
            self._files |= {id(line): file for line in declarations(module)}
            # The checks of a whole game read every story in it.
            if any(isinstance(line, syntax.Use | syntax.Header) for line in module.lines):
                self._check_story = None
            modules.append(module)
        return modules

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        if id(line) not in self._files:  # a row of a sheet
            return work(line)
        key = self._key(line, key, self._of_scope(scope), scope.report.has_too_many)
        codec, cards, stories = _with_names(sort), scope.cards, scope.stories
        if kept := self._results.get(key, codec):
            node: N = kept[0]
            if _still_hold(kept[1], cards) and _still_hold(kept[2], stories):
                return node
        asked: Any = _RecordedLookups(cards), _RecordedLookups(stories)
        scope.cards, scope.stories = asked
        try:
            node, is_clean = self._lower(scope, line, work)
        finally:
            scope.cards, scope.stories = cards, stories
        if is_clean:
            self._results.put(key, codec, (node, asked[0].answers, asked[1].answers))
        return node

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        key = self._stories[line.span] = self._key(line, key)
        brief = f"{key} summary {self._effort}"
        summary = self._results.get(brief, summaries.SUMMARY) if self._check_story else None
        if summary is None:
            story: g.Story | None = self._results.get(key, _STORY)
            if story is not None:
                return story
            story, is_clean = self._lower(scope, line, work)
            if not is_clean or story.faulty:
                return story
            source = self._files[id(line)].source.text
            if self._check_story is None or not summaries.is_enough_for(story, source):
                self._results.put(key, _STORY, story)
                return story
            summary = summaries.summarise(story, self._check_story(story, self._limits))
            self._results.put(brief, summaries.SUMMARY, summary)
        self._summarised[line.span] = summary.findings
        return summaries.empty_story(summary)

    def of_story(self, story: g.Story, check: str, work: Findings) -> Iterable[Diagnostic]:
        if story.origin in self._summarised:
            return self._summarised[story.origin]
        return self._findings(f"{self._stories[story.origin]} {check}", work)

    def of_play(self, compilation: Compilation, check: str, work: Findings) -> Iterable[Diagnostic]:
        if not compilation.graph.has_rules:
            return work()
        return self._of_play(compilation, check, _FINDINGS, lambda: tuple(work()), bool)

    def of_game(self, compilation: Compilation, work: Callable[[], GameResult]) -> GameResult:
        self._results.keep("plays")  # They cost minutes, so plain checks must not crowd them out.
        return self._of_play(compilation, "game", _GAME, work, lambda each: bool(each.findings))

    def earlier_plays(self) -> Plays:
        return self._results.get("plays", PLAYS) or Plays()

    def keep_plays(self, plays: Plays) -> None:
        self._results.put("plays", PLAYS, plays)

    def _of_play(
        self,
        compilation: Compilation,
        check: str,
        codec: Codec,
        work: Callable[[], T],
        has_findings: Callable[[T], bool],
    ) -> T:
        # This key ignores line numbers, which findings hold, so a result with any cannot have it.
        key = f"{self._play_key(compilation)} {check}"
        found: T | None = self._results.get(key, codec)
        if found is None:
            found = self._get_or_put(self._sources_key(compilation, check), codec, work)
            if not has_findings(found):
                self._results.put(key, codec, found)
        return found

    def _play_key(self, compilation: Compilation) -> str:
        self._play = self._play or digests.of_play(compilation)
        return f"{self._play} {self._effort}"

    def of_sources(
        self, compilation: Compilation, check: str, work: Findings
    ) -> tuple[Diagnostic, ...]:
        key = self._sources_key(compilation, check)
        return self._get_or_put(key, _FINDINGS, lambda: tuple(work()))

    def _sources_key(self, compilation: Compilation, check: str) -> str:
        if (count := len(compilation.sources)) not in self._sources:
            self._sources[count] = digests.of_sources(compilation)
        return f"{self._sources[count]} {digests.of_parts(check)} {self._effort}"

    def of_picture(
        self, content: bytes, is_svg: bool, work: Callable[[], tuple[str, ...]]
    ) -> tuple[str, ...]:
        return self._get_or_put(f"{digests.of_parts(content)} picture {is_svg}", _WORDS, work)

    def _findings(self, key: str, work: Findings) -> tuple[Diagnostic, ...]:
        return self._get_or_put(f"{key} {self._effort}", _FINDINGS, lambda: tuple(work()))

    def _get_or_put(self, key: str, codec: Codec, work: Callable[[], T]) -> T:
        value: T | None = self._results.get(key, codec)
        if value is None:
            self._results.put(key, codec, value := work())
        return value

    def _key(self, line: syntax.Line, *more: object) -> str:
        return f"{self._files[id(line)].key} {line.span.line} {more}"

    def _lower(self, scope: Scope, line: L, work: Callable[[L], N]) -> tuple[N, bool]:
        """The node, and whether lowering it reported nothing."""
        key, source, kinds, parsed = self._files[id(line)]
        if key not in self._whole:
            whole = parsed.module if parsed.is_whole else parse(source, kinds)
            self._whole[key] = {each.span.line: each for each in declarations(whole)}
        in_full: Any = self._whole[key][line.span.line]
        report = scope.report
        before = report.faults, len(report.diagnostics)
        node = work(in_full)
        return node, before == (report.faults, len(report.diagnostics))


class _RecordedLookups(Mapping[str, Any]):
    """Records the names that are looked up, so that a new card invalidates only what names it.

    Iteration is not recorded: it is used only to suggest a name for a fault.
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
def _with_names(sort: Any) -> Codec:
    return Codec(tuple[sort, dict[str, tuple[str, str] | None], dict[str, str | None]])
