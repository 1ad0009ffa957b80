"""Compiles a project, and the rulesets that it uses, into one graph."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.lower.absent_cards import absent_cards
from questdeck_compiler.lower.compiler import Compiler, LayerListener
from questdeck_compiler.lower.layers import Files
from questdeck_compiler.lower.library import BUNDLED, Library
from questdeck_compiler.lower.removed_cards import needed_cards
from questdeck_compiler.lower.reuse import NO_REUSE, Reuse
from questdeck_compiler.project.discovery import Project
from questdeck_compiler.project.silencers import Silencer
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g


class Compilation(Struct, frozen=True):
    graph: g.Graph
    diagnostics: tuple[Diagnostic, ...]
    sources: dict[str, SourceFile]  # by the name that spans use
    own_layers: tuple[g.Layer, ...]  # the project's, as opposed to a ruleset's that it uses
    silencers: tuple[Silencer, ...] = ()  # the project's own
    root: Path | None = None  # the project's folder
    converted: dict[str, str] = {}  # the `.quest` text that each sheet of cards stands for
    bases: tuple[Path, ...] = ()  # the folders that it builds on, the nearest first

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
    compiler = Compiler(reuse, listener, only, library)
    compiler.project(project, "", tests)
    report = compiler.report
    for each in (project, *project.bases):
        if each.manifest_source is not None:
            report.sources[each.manifest_source.name] = each.manifest_source
    names = {source.name for source in project.files}
    return Lowering(
        tuple(compiler.layers),
        tuple(compiler.own),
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
    absent: list[Diagnostic] = []
    if not lowering.has_errors:
        own = {each.name for each in (*project.files, *(t.source for t in project.tables))}
        absent = list(needed_cards(graph, own)) or list(absent_cards(graph))
    found = [*lowering.diagnostics, *absent]
    if not (lowering.may_lack_names or project.base_fault):
        found += project.check_default_story(story.id for story in graph.stories)
    return Compilation(
        replace(graph, has_errors=lowering.has_errors or bool(absent)),
        tuple(sorted(found, key=lambda diagnostic: diagnostic.span)),
        lowering.sources,
        lowering.own_layers,
        lowering.silencers,
        project.root,
        lowering.converted,
        tuple(each.root for each in project.bases),
    )
