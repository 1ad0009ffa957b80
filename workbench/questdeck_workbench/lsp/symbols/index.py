"""A lowered project, with the meaning of every word in some of its files."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.cache.cached_reuse import CachedReuse
from questdeck_compiler.cache.results import Results
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.lower.compilation import Compilation, assemble, lower_project
from questdeck_compiler.lower.reuse import L, N, Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.project.discovery import Project
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.parser import parse
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp.symbols.listener import Readings
from questdeck_workbench.lsp.symbols.mentions import FileMentions
from questdeck_workbench.lsp.symbols.model import Mention, Symbol, lines_around
from questdeck_workbench.lsp.symbols.tables import SymbolTable


class Index:
    """The `files` are always lowered afresh. The `cache` must be in memory, to keep whole trees.

    Given an `earlier` index, this one is partial: it lowers no other file. That is quick after any
    edit, but it has no `compilation`, and its diagnostics are complete only for the `files`.
    """

    def __init__(
        self, project: Project, cache: Cache, files: Collection[str], earlier: Index | None = None
    ) -> None:
        self.project, self.cache, self.files = project, cache, frozenset(files)
        self.is_whole = earlier is None
        self.readings = Readings(self.files)
        reuse: _KeptTrees | _RelowerFiles
        if earlier:
            reuse = _KeptTrees(earlier, self.files)
            self.lowering = lower_project(
                project, reuse=reuse, listener=self.readings, only=self.files
            )
        else:
            with cache.results(project) as results:
                reuse = _RelowerFiles(results, self.files)
                self.lowering = lower_project(project, reuse=reuse, listener=self.readings)
        self.modules: dict[str, syntax.Module] = reuse.modules
        # For each file, the files whose names it can see.
        self.visible: dict[str, set[str]] = (
            earlier.visible
            if earlier
            else {file: t.files for file, t in self.readings.tables.items()}
        )
        self._mentions: dict[str, FileMentions] = {}

    @cached_property
    def compilation(self) -> Compilation:
        assert self.is_whole, "A partial index has no graph."
        return assemble(self.project, self.lowering)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return (self.compilation if self.is_whole else self.lowering).diagnostics

    def with_texts(self, texts: dict[str, str], *, whole: bool = False) -> Index:
        """An index of the same project, with other texts for some of its files."""
        changed = [replace(f, text=texts.get(f.name, f.text)) for f in self.project.files]
        project = replace(self.project, files=tuple(changed))
        return Index(project, self.cache, self.files, None if whole else self)

    def table(self, file: str) -> SymbolTable:
        """A file that declares nothing has the names of the project as a whole."""
        first = self.lowering.own_layers[0]
        own = next(index for index, each in enumerate(self.lowering.layers) if each is first)
        return self.readings.tables.get(file) or self.readings.layers[own]

    def layer(self, file: str) -> g.Layer:
        return self.compilation.graph.layers[self.readings.layers.index(self.table(file))]

    def file_mentions(self, file: str) -> FileMentions:
        if file not in self._mentions:
            self._mentions[file] = FileMentions(
                self.modules[file].lines, self.table(file), self.readings
            )
        return self._mentions[file]

    def mentions(self) -> Iterator[Mention]:
        for file in sorted(self.files & self.modules.keys()):
            yield from self.file_mentions(file).mentions
        story, span = self.project.story, self.project.story_span
        if story and span:  # The project file names the story that `play` starts with.
            found = (each.symbols.get(("story", story)) for each in self.readings.layers)
            start = self.line_at(span).find(story, span.column - 1) + 1
            if start and (symbol := next(filter(None, found), None)):
                yield Mention(span._replace(column=start, end=start + len(story)), story, (symbol,))

    def mention_at(self, file: str, line: int, column: int) -> Mention | None:
        on_line = (each for each in self.file_mentions(file).mentions if each.span.line == line)
        return next((each for each in on_line if each.span.column <= column <= each.span.end), None)

    def mentions_of(self, symbols: Collection[Symbol]) -> list[Mention]:
        return [each for each in self.mentions() if any(one in symbols for one in each.symbols)]

    def lines_around(self, span: Span) -> list[syntax.Line]:
        if span.file in self.modules:
            return lines_around(self.modules[span.file].lines, span.line)
        rows = (line for line in self.table(span.file).lines if isinstance(line, syntax.Card))
        return [row for row in rows if row.name.span == span]  # of a sheet

    def line_at(self, span: Span) -> str:
        lines = self.lowering.sources[span.file].text.split("\n")
        return lines[span.line - 1] if 0 < span.line <= len(lines) else ""


class _RelowerFiles(CachedReuse):
    """Lowers the wanted files even if they are cached, so that the listener is called."""

    def __init__(self, results: Results, wanted: frozenset[str]) -> None:
        super().__init__(results, DEFAULT_LIMITS)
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

        # Ask the cache anyway: it evicts the results that are not asked for.
        super().lowered(scope, line, key, sort, noted)
        return made[0] if made else work(line)

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        if line.span.file in self._wanted:
            return work(line)
        return super().lone_story(scope, line, key, work)


class _KeptTrees(Reuse):
    """Takes the syntax trees of unchanged files from an earlier index."""

    def __init__(self, earlier: Index, wanted: frozenset[str]) -> None:
        self._trees, self._sources = earlier.modules, earlier.lowering.sources
        self._wanted = wanted
        known = set(earlier.visible)
        self._invisible = known.difference(*(earlier.visible.get(file, known) for file in wanted))
        self.modules: dict[str, syntax.Module] = {}

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        for source in sources:
            is_known = self._sources.get(source.name) == source
            self.modules[source.name] = (
                self._trees[source.name] if is_known else parse(source, kinds)
            )
        return [self._needed(source.name) for source in sources]

    def _needed(self, file: str) -> syntax.Module:
        """A file that the wanted ones cannot see keeps only the lines that decide the layers."""
        module = self.modules[file]
        if file not in self._invisible:
            return module
        deciding = (syntax.Use, syntax.Header, syntax.TestsOnly, syntax.Fixtures)
        kept = (line for line in module.lines if isinstance(line, deciding))
        return replace(module, lines=list(kept))
