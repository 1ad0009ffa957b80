"""Lowers a project layer by layer: what it builds on, the project itself, and its missions."""

from __future__ import annotations

import re
from typing import Protocol

from msgspec.structs import replace

from questdeck_compiler.lower.declarations import Declarations, Entry
from questdeck_compiler.lower.layers import Files, lower_layer
from questdeck_compiler.lower.library import Library
from questdeck_compiler.lower.listener import Listener
from questdeck_compiler.lower.missions import File, Missions, check_headings
from questdeck_compiler.lower.report import Report
from questdeck_compiler.lower.reuse import Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.lower.stack import Lowered, Stack
from questdeck_compiler.project.discovery import Project, bundled_names
from questdeck_compiler.project.silencers import Silencer, in_comments
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.parser import declared_kinds
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g

_FOR_TESTS = re.compile(r"^for tests only\s*(#.*)?$", re.MULTILINE)
_USES_FIXTURES = re.compile(r"^(?i:use)\s+fixtures\s+of\b", re.MULTILINE)


class LayerListener(Listener, Protocol):
    def declared(self, found: Declarations) -> None:
        """Called for each layer, before the calls for its words."""


class Compiler:
    """For one project. `layers` has every layer in the order lowered, and `own` the project's."""

    def __init__(
        self, reuse: Reuse, listener: LayerListener | None, only: Files, library: Library
    ) -> None:
        self._reuse, self._listener, self._only = reuse, listener, only
        self._library = library
        self.report = Report(listener)
        self.layers: list[g.Layer] = []
        self.own: list[g.Layer] = []
        self.silencers: list[Silencer] = []
        self.converted: dict[str, str] = {}
        self._stack = Stack(self.report)
        self._loading: list[str] = []

    def project(self, project: Project, prefix: str, tests: bool) -> Scope:
        """A ruleset that is used has a `prefix`, and its tests are read only for their fixtures."""
        sources = [each for each in project.files if tests or not _FOR_TESTS.search(each.text)]
        files = self._parsed([replace(each, name=prefix + each.name) for each in sources])
        header = self._ruleset_header(files)
        tests = tests and (bool(prefix) or any(_USES_FIXTURES.search(x.text) for x in sources))
        if project.base_fault:  # Any line may rely on the missing game, so none is lowered.
            self.report.diagnostics.append(project.base_fault)
            project, files, header = replace(project, base=None, tables=()), [], None
        parent = self._used_ruleset(project, files, header.name.text if header else None, tests)
        if parent is None and header is not None:
            parent = self._prelude()
        if parent is None and any(_uses_ruleset(file) for file in files):
            # The ruleset is missing; without it, every line that relies on it would be a fault.
            files = [file for file in files if not _uses_ruleset(file)]
        check_headings(files, self.report)
        missions = Missions(files if parent else (), self._stack.graph, self.report)
        if project.tables:
            files += self._sheets(project, files, parent, missions)
        members: dict[str, list[File]] = {}
        for file in files:
            members.setdefault(missions.home(file.name), []).append(file)
        name = self._unused(header.name.text if header else project.name)
        scope = Scope(name, self.report, parent)
        while any(each.name == name for each in missions.in_order):
            name += "+"
        blank = g.Layer(name, "ruleset" if header else "project")
        self._part(scope, blank, members.get("", []), is_own=not prefix)
        taken = set(scope.taken)
        for mission in missions.in_order:
            if mission.header is None:
                blank = g.Layer(self._unused(f"{mission.name}+{name}"), "extension", mission.name)
            else:
                blank = g.Layer(mission.name, "mission", base=mission.base)
            under = blank.mission or blank.base
            inner = Scope(blank.id, self.report, self._stack.scope_of([under]) if under else scope)
            self._part(inner, blank, members[mission.name], is_own=not prefix)
            taken |= inner.taken
        scope.taken = taken  # A project that uses this one is played beside its missions.
        return scope

    def _unused(self, name: str) -> str:
        while any(layer.id == name for layer in self.layers):
            name += "+"
        return name

    def _part(self, scope: Scope, blank: g.Layer, files: list[File], *, is_own: bool) -> None:
        """One layer, and over it another for the files that are for tests only."""
        apart = [file for file in files if scope.has_rules and _is_for_tests(file)]
        rest = [file for file in files if not (scope.has_rules and _is_for_tests(file))]
        part = Lowered(self._layer(scope, blank, _entries(rest)), scope, apart)
        self._stack.lowered.append(part)
        if blank.home:
            self.report.note_home(blank.home, part.layer)
        if is_own:
            self.own += [part.layer, self._tests(part)] if apart else [part.layer]

    def _tests(self, user: Lowered) -> g.Layer:
        """Before it comes a layer for each set of fixtures that it uses."""
        fixtures: dict[Scope, Scope] = {}  # by the scope of the layer that they belong to
        taken, blank = user.scope.taken, g.Layer("", "tests", user.layer.home)
        faults = self.report.faults
        for part in (*self._stack.fixtures_for(user), user):
            entries, parent = _entries(part.for_tests), part.scope
            name = self._unused(f"{part.layer.id}:tests")
            if part is not user:
                entries = [each for each in entries if not isinstance(each.line, syntax.Test)]
            elif faults != self.report.faults:
                entries = []  # Without its fixtures, each line that uses one would be a fault.
            if used := {each.scope for each in self._stack.fixtures_for(part)}:
                # Each set lies just over its own layer, so that later layers' names still win.
                under = (*parent.beneath, parent)
                pairs = ((each, fixtures[each]) if each in used else (each,) for each in under)
                parent = Scope.merged([each for pair in pairs for each in pair])
            scope = fixtures[part.scope] = Scope(name, self.report, parent)
            scope.taken |= taken  # They are played beside cards that they know nothing of.
            blank = replace(blank, id=name, base=blank.id)
            layer, taken = self._layer(scope, blank, entries), scope.taken
        return layer

    def _layer(self, scope: Scope, blank: g.Layer, entries: list[Entry]) -> g.Layer:
        scope.files = {entry.line.span.file for entry in entries}
        scope.for_tests = blank.role == "tests"
        found = Declarations(scope, entries)
        if self._listener:
            self._listener.declared(found)
        self.layers.append(lower_layer(found, blank, self._reuse, self._only))
        return self.layers[-1]

    def _parsed(self, sources: list[SourceFile]) -> list[File]:
        kinds = {kind for source in sources for kind in declared_kinds(source)}
        files = []
        for source, module in zip(sources, self._reuse.parsed(sources, kinds), strict=True):
            self.report.sources[source.name] = source
            self.report.diagnostics += module.diagnostics
            self.silencers += in_comments(module.comments, source)
            self.report.doubtful |= module.doubtful
            self.report.broken_lines[source.name] = [each.span.line for each in module.diagnostics]
            files.append(File(source.name, module.lines))
        return files

    def _sheets(
        self, project: Project, files: list[File], parent: Scope | None, missions: Missions
    ) -> list[File]:
        from questdeck_compiler.lower.sheets.syntax_trees import compile_tables

        homes = (missions.home(table.source.name) for table in project.tables)
        if inherited := set(filter(None, map(missions.inherited_by, homes))):
            parent = self._stack.scope_of(inherited)
        compiled = compile_tables(project.tables, _entries(files), parent, self.report)
        self.converted |= {name: text for name, (text, _) in compiled.items()}
        return [File(name, lines) for name, (_, lines) in compiled.items()]

    def _prelude(self) -> Scope:
        source = replace(self._library.prelude(), name="prelude:prelude.quest")
        scope = Scope("prelude", self.report)
        scope.has_rules = True
        self._part(scope, g.Layer("prelude", "prelude"), self._parsed([source]), is_own=False)
        return scope

    def _ruleset_header(self, files: list[File]) -> syntax.Header | None:
        headers = [header for file in files for header in file.headers("ruleset")]
        for extra in headers[1:]:
            self.report.duplicate(extra.span, "The project's `ruleset` line", headers[0].span)
        return headers[0] if headers else None

    def _used_ruleset(
        self, user: Project, files: list[File], own: str | None, tests: bool
    ) -> Scope | None:
        lines = (line for file in files for line in file.lines if isinstance(line, syntax.Use))
        names = [line.name for line in lines if line.name.text != own]
        beside = user.base.project if user.base else None
        if user.base and beside and not names:
            message = f"No file says `use {beside.name}`, so this ruleset is not used."
            fix = "Start a file with that line."
            if beside.name == own:
                fix = "Give this project's own `ruleset` line another name, and then add that line."
            self.report.diagnostics.append(
                Diagnostic.warning("project", user.base.span, message, fix)
            )
        used: tuple[str, Scope] | None = None
        for name in names:
            if used is not None and used[0] == name.text:
                continue
            if name.text in self._loading:
                message = f"The ruleset `{name.text}` uses itself, by way of this line."
                self.report.error("type", name.span, message, "Remove one of the `use` lines.")
            elif (project := self._ruleset(name, beside, own)) is None:
                continue
            elif used is not None:
                message = f"These files already use `{used[0]}`, and a game has one ruleset."
                fix = "Give each game a folder of its own, with a questdeck.yaml."
                self.report.error("duplicate", name.span, message, fix)
            else:
                used = name.text, self._borrowed(project, name.text, tests)
        return used[1] if used else None

    def _ruleset(
        self, name: syntax.Label, beside: Project | None, own: str | None
    ) -> Project | None:
        """`beside` is the one that the project file names. No other may then be used."""
        word = name.text
        if beside is not None:
            if beside.name == word:
                return beside
            message = f"The ruleset that questdeck.yaml names is `{beside.name}`, not `{word}`."
            self.report.error("unknown-name", name.span, message, f"Write `use {beside.name}`.")
            return None
        project = self._library.project(word)
        if project is not None and any("ruleset" in file.text for file in project.files):
            return project
        known = [*bundled_names(), *([own] if own else [])]
        fix = (
            "Use a bundled ruleset, declare your own with a `ruleset` line, or give the folder of "
            "another in questdeck.yaml: `ruleset: ../my-game`."
        )
        self.report.unknown(name.span, word, f"No ruleset is called `{word}`.", known, fix)
        return None

    def _borrowed(self, project: Project, name: str, tests: bool) -> Scope:
        """Its warnings are for its own author, so only its errors are kept."""
        self._loading.append(name)
        found, before = self.report.diagnostics, len(self.report.diagnostics)
        found += project.diagnostics
        scope = self.project(project, f"{name}:", tests)
        found[before:] = [each for each in found[before:] if each.severity == "error"]
        return scope


def _is_for_tests(file: File) -> bool:
    return any(isinstance(line, syntax.TestsOnly) for line in file.lines)


def _uses_ruleset(file: File) -> bool:
    return any(isinstance(line, syntax.Use) for line in file.lines) or bool(file.headers("ruleset"))


def _entries(files: list[File]) -> list[Entry]:
    return [
        Entry(line, "", uses)
        for file in files
        for uses in [_uses_ruleset(file)]
        for line in file.lines
    ]
