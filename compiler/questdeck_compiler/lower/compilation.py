"""Compiles a project, and the rulesets that it uses, into one graph."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.lower.absent_cards import absent_cards
from questdeck_compiler.lower.declarations import Declarations, Entry
from questdeck_compiler.lower.layers import Files, lower_layer
from questdeck_compiler.lower.library import BUNDLED, Library
from questdeck_compiler.lower.listener import Listener
from questdeck_compiler.lower.report import Report
from questdeck_compiler.lower.reuse import NO_REUSE, Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.project.discovery import Project, bundled_names
from questdeck_compiler.project.silencers import Silencer, in_comments
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.parser import declared_kinds
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g

_FOR_TESTS = re.compile(r"^for tests only\s*(#.*)?$", re.MULTILINE)


class Compilation(Struct, frozen=True):
    graph: g.Graph
    diagnostics: tuple[Diagnostic, ...]
    sources: dict[str, SourceFile]  # by the name that spans use
    own_layers: tuple[g.Layer, ...]  # the project's, as opposed to a ruleset's that it uses
    silencers: tuple[Silencer, ...] = ()  # the project's own
    root: Path | None = None  # the project's folder
    converted: dict[str, str] = {}  # the `.quest` text that each sheet of cards stands for

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]

    @property
    def failed(self) -> bool:
        return bool(self.errors)


class Lowering(Struct, frozen=True):
    """A project's layers and faults, before any step that needs the whole graph."""

    layers: tuple[g.Layer, ...]
    own_layers: tuple[g.Layer, ...]
    diagnostics: tuple[Diagnostic, ...]
    sources: dict[str, SourceFile]
    silencers: tuple[Silencer, ...]
    converted: dict[str, str]
    has_errors: bool  # in `.quest` text or sheets, as opposed to the project file
    may_lack_names: bool  # A line with a syntax fault may have been meant to declare some.


class LayerListener(Listener, Protocol):
    def declared(self, found: Declarations) -> None:
        """Called for each layer, before the calls for its words."""


class _File(NamedTuple):
    name: str
    lines: list[syntax.Line]


def compile_project(
    project: Project, *, tests: bool = True, reuse: Reuse = NO_REUSE
) -> Compilation:
    """Without `tests`, files that are for tests only are left out, unread."""
    return assemble(project, lower_project(project, tests=tests, reuse=reuse))


def lower_project(
    project: Project,
    *,
    tests: bool = True,
    reuse: Reuse = NO_REUSE,
    listener: LayerListener | None = None,
    only: Files = None,
    library: Library = BUNDLED,
) -> Lowering:
    """With `only`, the layers lack most of the other files' content, and must not be assembled."""
    compiler = _Compiler(reuse, listener, only, library)
    _, own = compiler.project(project, "", tests)
    report = compiler.report
    if project.manifest_source is not None:
        report.sources[project.manifest_source.name] = project.manifest_source
    names = {source.name for source in project.files}
    return Lowering(
        tuple(compiler.layers),
        tuple(own),
        (*project.diagnostics, *dict.fromkeys(report.diagnostics)),
        report.sources,
        (*project.silencers, *(each for each in compiler.silencers if each.span.file in names)),
        compiler.converted,
        has_errors=any(each.severity == "error" for each in report.diagnostics),
        may_lack_names=bool(report.doubtful),
    )


def assemble(project: Project, lowering: Lowering) -> Compilation:
    """Makes the graph, and adds the faults that show only in the graph as a whole."""
    graph = g.Graph(
        project.name,
        lowering.layers,
        title=project.title,
        description=project.description,
        default_story=project.story,
    )
    absent = [] if lowering.has_errors else list(absent_cards(graph))
    found = [*lowering.diagnostics, *absent]
    if not lowering.may_lack_names:
        found += project.check_default_story(story.id for story in graph.stories)
    return Compilation(
        replace(graph, has_errors=lowering.has_errors or bool(absent)),
        tuple(sorted(found, key=lambda diagnostic: diagnostic.span)),
        lowering.sources,
        lowering.own_layers,
        lowering.silencers,
        project.root,
        lowering.converted,
    )


class _Compiler:
    def __init__(
        self, reuse: Reuse, listener: LayerListener | None, only: Files, library: Library
    ) -> None:
        self._reuse, self._listener, self._only = reuse, listener, only
        self._library = library
        self.report = Report(listener)
        self.layers: list[g.Layer] = []
        self.silencers: list[Silencer] = []
        self.converted: dict[str, str] = {}
        self._loading: list[str] = []

    def project(self, project: Project, prefix: str, tests: bool) -> tuple[Scope, list[g.Layer]]:
        """Lower what the project builds on, then the project, then each of its missions."""
        sources = (each for each in project.files if tests or not _FOR_TESTS.search(each.text))
        files = self._parsed([replace(each, name=prefix + each.name) for each in sources])
        header = self._ruleset_header(files)
        parent = self._used_ruleset(files, header.name.text if header else None)
        if parent is None and header is not None:
            parent = self._prelude()
        if parent is None and any(_uses_ruleset(file) for file in files):
            # The ruleset is missing; without it, every line that relies on it would be a fault.
            files = [file for file in files if not _uses_ruleset(file)]
        if project.tables:
            files += self._sheets(project, files, parent)
        missions = self._missions(files) if parent else {}
        in_missions = {file.name for members in missions.values() for file in members}
        name = header.name.text if header else project.name
        while any(layer.id == name for layer in self.layers):
            name += "+"
        scope = Scope(name, self.report, parent)
        base = [file for file in files if file.name not in in_missions]
        own = self._layers(scope, "ruleset" if header else "project", base)
        taken = set(scope.taken)
        for mission, members in sorted(missions.items()):
            inner = Scope(mission, self.report, scope)
            own += self._layers(inner, "mission", members)
            taken |= inner.taken
        scope.taken = taken  # A project that uses this one is played beside its missions.
        self.layers += own
        return scope, own

    def _layers(self, scope: Scope, role: str, files: list[_File]) -> list[g.Layer]:
        """One layer, and over it another for the files that are for tests only."""
        apart = [file for file in files if scope.has_rules and _is_for_tests(file)]
        rest = [file for file in files if not (scope.has_rules and _is_for_tests(file))]
        layers = [self._layer(scope, role, _entries(rest))]
        if apart:
            tests = self._layer(
                Scope(f"{scope.layer}:tests", self.report, scope), "tests", _entries(apart)
            )
            layers.append(replace(tests, mission=scope.layer if role == "mission" else ""))
        return layers

    def _layer(self, scope: Scope, role: str, entries: list[Entry]) -> g.Layer:
        scope.files = {entry.line.span.file for entry in entries}
        scope.for_tests = role == "tests"
        found = Declarations(scope, entries)
        if self._listener:
            self._listener.declared(found)
        return lower_layer(found, role, self._reuse, self._only)

    def _parsed(self, sources: list[SourceFile]) -> list[_File]:
        kinds = {kind for source in sources for kind in declared_kinds(source)}
        files = []
        for source, module in zip(sources, self._reuse.parsed(sources, kinds), strict=True):
            self.report.sources[source.name] = source
            self.report.diagnostics += module.diagnostics
            self.silencers += in_comments(module.comments, source)
            self.report.doubtful |= module.doubtful
            self.report.broken_lines[source.name] = [each.span.line for each in module.diagnostics]
            files.append(_File(source.name, module.lines))
        return files

    def _sheets(self, project: Project, files: list[_File], parent: Scope | None) -> list[_File]:
        from questdeck_compiler.lower.sheets.syntax_trees import compile_tables

        compiled = compile_tables(project.tables, _entries(files), parent, self.report)
        self.converted |= {name: text for name, (text, _) in compiled.items()}
        return [_File(name, lines) for name, (_, lines) in compiled.items()]

    def _prelude(self) -> Scope:
        source = replace(self._library.prelude(), name="prelude:prelude.quest")
        scope = Scope("prelude", self.report)
        scope.has_rules = True
        self.layers.append(self._layer(scope, "prelude", _entries(self._parsed([source]))))
        return scope

    def _ruleset_header(self, files: list[_File]) -> syntax.Header | None:
        headers = [header for file in files for header in _headers(file, "ruleset")]
        for extra in headers[1:]:
            self.report.duplicate(extra.span, "The project's `ruleset` line", headers[0].span)
        return headers[0] if headers else None

    def _used_ruleset(self, files: list[_File], own: str | None) -> Scope | None:
        lines = (line for file in files for line in file.lines if isinstance(line, syntax.Use))
        used: tuple[str, Scope] | None = None
        for name in (line.name for line in lines if line.name.text != own):
            if used is not None and used[0] == name.text:
                continue
            project = None if name.text in self._loading else self._library.project(name.text)
            if name.text in self._loading:
                message = f"The ruleset `{name.text}` uses itself, by way of this line."
                self.report.error("type", name.span, message, "Remove one of the `use` lines.")
            elif project is None or not any("ruleset" in file.text for file in project.files):
                known = [*bundled_names(), *([own] if own else [])]
                fix = "Use a bundled ruleset, or declare your own with a `ruleset` line."
                self.report.unknown(
                    name.span, name.text, f"No ruleset is called `{name.text}`.", known, fix
                )
            elif used is not None:
                message = f"These files already use `{used[0]}`, and a game has one ruleset."
                fix = "Give each game a folder of its own, with a questdeck.yaml."
                self.report.error("duplicate", name.span, message, fix)
            else:
                self._loading.append(name.text)
                used = name.text, self.project(project, f"{name.text}:", False)[0]
        return used[1] if used else None

    def _missions(self, files: list[_File]) -> dict[str, list[_File]]:
        """A mission owns its folder, unless the ruleset or another mission is declared there."""
        declared: dict[str, tuple[syntax.Header, _File]] = {}
        for file in files:
            headers = _headers(file, "mission")
            for header in headers:
                name = header.name.text
                earlier = [layer for layer in self.layers if layer.id == name]
                if name in declared:
                    self.report.duplicate(
                        header.span, f"The mission `{name}`", declared[name][0].span
                    )
                elif earlier or header is not headers[0] or _headers(file, "ruleset"):
                    message = "A mission needs a name and a file of its own."
                    self.report.error("duplicate", header.span, message, "Rename it, or move it.")
                else:
                    declared[name] = header, file
        headed = [_folder(f) for f in files if _headers(f, "mission") or _headers(f, "ruleset")]
        owners = {
            _folder(f): name for name, (_, f) in declared.items() if headed.count(_folder(f)) == 1
        }
        own_files = {file.name: name for name, (_, file) in declared.items()}
        missions: dict[str, list[_File]] = {}
        for file in files:
            nearest = next(
                (each for each in (_folder(file), *_folder(file).parents) if each in headed), None
            )
            if mission := own_files.get(file.name) or (nearest and owners.get(nearest)):
                missions.setdefault(mission, []).append(file)
        return missions


def _folder(file: _File) -> PurePosixPath:
    return PurePosixPath(file.name.rpartition(":")[2]).parent


def _headers(file: _File, sign: str) -> list[syntax.Header]:
    return [line for line in file.lines if isinstance(line, syntax.Header) and line.sign == sign]


def _is_for_tests(file: _File) -> bool:
    return any(isinstance(line, syntax.TestsOnly) for line in file.lines)


def _uses_ruleset(file: _File) -> bool:
    return any(isinstance(line, syntax.Use) for line in file.lines) or bool(
        _headers(file, "ruleset")
    )


def _entries(files: list[_File]) -> list[Entry]:
    return [
        Entry(line, "", uses)
        for file in files
        for uses in [_uses_ruleset(file)]
        for line in file.lines
    ]
