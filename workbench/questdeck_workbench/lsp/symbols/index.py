"""A compiled project, with the meaning of every word in some of its files."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple, cast

from msgspec.structs import replace

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.cache.recall import Recall
from questdeck_compiler.cache.shelf import Shelf
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.lower.reuse import L, N, Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.project.discovery import Project
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.parser import parse
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp.symbols.listener import Notes
from questdeck_workbench.lsp.symbols.mentions import FileMentions
from questdeck_workbench.lsp.symbols.model import Mention, Symbol, lines_around
from questdeck_workbench.lsp.symbols.tables import Table


class Study:
    """Only the `files` are lowered afresh. The `cache` has no folder, to keep whole trees.

    After an `earlier` study, other files are not lowered at all. That is quick whatever the edit,
    but the graph is then of no use, and only the faults of the `files` are all there.
    """

    def __init__(
        self, project: Project, cache: Cache, files: Collection[str], earlier: Study | None = None
    ) -> None:
        self.project, self.cache, self.files = project, cache, frozenset(files)
        self.is_whole = earlier is None
        self.notes = Notes(self.files)
        with ExitStack() as stack:
            reuse: _Skimming | _Rereading
            if earlier:
                reuse = _Skimming(earlier, self.files)
            else:
                reuse = _Rereading(stack.enter_context(cache.shelf(project)), self.files)
            self.compilation = compile_project(project, reuse=reuse, listener=self.notes)
        self.modules: dict[str, syntax.Module] = reuse.modules
        # For each file, the files whose names it can see.
        self.reach: dict[str, set[str]] = (
            earlier.reach if earlier else {file: t.files for file, t in self.notes.tables.items()}
        )
        self._walked: dict[str, FileMentions] = {}

    def with_texts(self, texts: dict[str, str], *, whole: bool = False) -> Study:
        """The same project, if some of its files read otherwise."""
        changed = [replace(f, text=texts.get(f.name, f.text)) for f in self.project.files]
        project = replace(self.project, files=tuple(changed))
        return Study(project, self.cache, self.files, None if whole else self)

    def table(self, file: str) -> Table:
        """A file that declares nothing has the names of the project as a whole."""
        own = len(self.notes.layers) - len(self.compilation.own_layers)
        return self.notes.tables.get(file) or self.notes.layers[own]

    def layer(self, file: str) -> g.Layer:
        return self.compilation.graph.layers[self.notes.layers.index(self.table(file))]

    def walked(self, file: str) -> FileMentions:
        if file not in self._walked:
            self._walked[file] = FileMentions(
                self.modules[file].lines, self.table(file), self.notes
            )
        return self._walked[file]

    def mentions(self) -> Iterator[Mention]:
        for file in sorted(self.files & self.modules.keys()):
            yield from self.walked(file).mentions
        story, span = self.project.story, self.project.story_span
        if story and span:  # The project file names the story that `play` starts with.
            found = (each.symbols.get(("story", story)) for each in self.notes.layers)
            start = self.line_at(span).find(story, span.column - 1) + 1
            if start and (symbol := next(filter(None, found), None)):
                yield Mention(span._replace(column=start, end=start + len(story)), story, (symbol,))

    def mention_at(self, file: str, line: int, column: int) -> Mention | None:
        on_line = (each for each in self.walked(file).mentions if each.span.line == line)
        return next((each for each in on_line if each.span.column <= column <= each.span.end), None)

    def mentions_of(self, symbols: Collection[Symbol]) -> list[Mention]:
        return [each for each in self.mentions() if any(one in symbols for one in each.symbols)]

    def lines_around(self, span: Span) -> list[syntax.Line]:
        if span.file in self.modules:
            return lines_around(self.modules[span.file].lines, span.line)
        rows = (line for line in self.table(span.file).lines if isinstance(line, syntax.Card))
        return [row for row in rows if row.name.span == span]  # of a sheet

    def line_at(self, span: Span) -> str:
        lines = self.compilation.sources[span.file].text.split("\n")
        return lines[span.line - 1] if 0 < span.line <= len(lines) else ""


class _Rereading(Recall):
    """Lowers the wanted files every time, or there would be nothing to overhear."""

    def __init__(self, shelf: Shelf, wanted: frozenset[str]) -> None:
        super().__init__(shelf, DEFAULT_LIMITS)
        self._wanted = wanted
        self.modules: dict[str, syntax.Module] = {}

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        modules = super().parsed(sources, kinds)
        self.modules |= {each.name: module for each, module in zip(sources, modules, strict=True)}
        return modules

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        if line.span.file not in self._wanted:
            return super().lowered(scope, line, key, sort, work)
        made: list[N] = []

        def noted(whole: L) -> N:
            made.append(work(whole))
            return made[0]

        # By way of the shelf all the same, which would otherwise let the result go.
        super().lowered(scope, line, key, sort, noted)
        return made[0] if made else work(line)

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        if line.span.file in self._wanted:
            return work(line)
        return super().lone_story(scope, line, key, work)


class _Skimming(Reuse):
    """Takes the trees of unchanged files from an earlier study, and lowers only the wanted."""

    lowers_all = False

    def __init__(self, earlier: Study, wanted: frozenset[str]) -> None:
        self._trees, self._sources = earlier.modules, earlier.compilation.sources
        self._wanted = wanted
        known = set(earlier.reach)
        self._unseen = known.difference(*(earlier.reach.get(file, known) for file in wanted))
        self.modules: dict[str, syntax.Module] = {}

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        for source in sources:
            is_known = self._sources.get(source.name) == source
            self.modules[source.name] = (
                self._trees[source.name] if is_known else parse(source, kinds)
            )
        return [self._needed(source.name) for source in sources]

    def _needed(self, file: str) -> syntax.Module:
        """Of another mission, or of tests, only the lines that say which layers there are."""
        module = self.modules[file]
        if file not in self._unseen:
            return module
        kept = (line for line in module.lines if isinstance(line, syntax.Use | syntax.Header))
        return replace(module, lines=list(kept))

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        return work(line) if line.span.file in self._wanted else cast("N", _Skipped(key))

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        return self.lowered(scope, line, key, g.Story, work)


class _Skipped(NamedTuple):
    """All that compiling asks of a lowered declaration."""

    id: str
