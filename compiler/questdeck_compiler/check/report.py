"""Runs the checker over the paths that a user names, and gathers the findings in a report."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from questdeck_compiler.check.codes import explained_codes
from questdeck_compiler.diagnostics import Diagnostic, locate
from questdeck_dsl.source import WINDOWS_1252

if TYPE_CHECKING:
    from questdeck_compiler.analysis.limits import Limits
    from questdeck_compiler.cache.reuse import CheckReuse
    from questdeck_compiler.cache.store import Cache
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_compiler.project.discovery import Project

# A project with more characters than this takes longer to check than a process takes to start.
_LARGE = 50_000


class Report(Struct):
    diagnostics: list[Diagnostic] = []
    files: int = 0
    elsewhere: int = 0  # findings left out, because their files were not among the paths
    silenced: int = 0
    windows_1252: list[str] = []  # the paths of the files that were read in that encoding
    parts: int = 0  # chapters, options, branches, endings, cards, triggers and victories
    decided: int = 0

    def count(self, severity: str) -> int:
        return sum(diagnostic.severity == severity for diagnostic in self.diagnostics)


def check_paths(
    paths: Sequence[str],
    *,
    all_cores: bool = False,
    effort: int | None = None,
    cache: Cache | None = None,
) -> Report:
    """Report all that is in the named files, and any error that stops their project loading."""
    from questdeck_compiler.project.discovery import find_projects

    projects = find_projects(paths)
    if effort is not None:
        projects = [structs.replace(project, effort=effort) for project in projects]
    check = partial(check_project, cache=cache)
    large = sum(sum(len(file.text) for file in each.files) > _LARGE for each in projects)
    if all_cores and min(large, os.cpu_count() or 1) > 1:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(len(projects), os.cpu_count() or 1), None, gc.disable) as pool:
            parts = list(pool.map(check, projects))
    else:
        parts = [check(project) for project in projects]
    total = Report()
    for part in parts:
        for name in Report.__struct_fields__:
            setattr(total, name, getattr(total, name) + getattr(part, name))
    return total


def check_project(project: Project, cache: Cache | None = None) -> Report:
    """The report is the same with any `cache`, or none. An editor keeps one `Cache()` for all."""
    from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
    from questdeck_compiler.cache.reuse import NO_CACHE

    limits = DEFAULT_LIMITS.times(project.effort)
    if cache is None:
        return _report(project, limits, NO_CACHE)
    from questdeck_compiler.cache.cached_reuse import CachedReuse
    from questdeck_compiler.check.findings import lone_findings

    with cache.results(project) as results:
        # Translations are checked against the text of stories, which a summary lacks.
        check_story = None if _has_translations(project) else lone_findings
        return _report(project, limits, CachedReuse(results, limits, check_story))


def _has_translations(project: Project) -> bool:
    return os.path.lexists(project.root / "translations")


def _report(project: Project, limits: Limits, reuse: CheckReuse) -> Report:
    from questdeck_compiler.check.findings import all_findings, game_result
    from questdeck_compiler.check.silencing import sift
    from questdeck_compiler.lower.compilation import compile_project

    compilation = compile_project(project, reuse=reuse)
    unnamed = {source.name for source in project.files} - project.selected
    blocking = set(compilation.errors)
    codes = explained_codes() if compilation.silencers else ()
    game = game_result(compilation, limits, reuse)
    findings = all_findings(compilation, limits, reuse, game)
    if _has_translations(project):
        from questdeck_compiler.i18n.findings import translation_findings

        in_translations = translation_findings(project, compilation, reuse)
        findings += sorted(in_translations, key=lambda each: each.span)
    found, silenced = sift(findings, compilation, codes)
    if unnamed:  # Translations belong to the project as a whole.
        found = [fault for fault in found if not fault.span.file.lower().endswith(".po")]
    shown = [fault for fault in found if fault.span.file not in unnamed or fault in blocking]
    return Report(
        diagnostics=list(locate(shown, compilation.sources)),
        files=len(project.files) - len(unnamed) + len({t.source.path for t in project.tables}),
        elsewhere=len(found) - len(shown),
        silenced=sum(fault.span.file not in unnamed for fault in silenced),
        windows_1252=_read_as_windows_1252(project, compilation),
        parts=game.parts if game else 0,
        decided=game.decided if game else 0,
    )


def _read_as_windows_1252(project: Project, compilation: Compilation) -> list[str]:
    sources = [project.manifest_source, *project.files, *(table.source for table in project.tables)]
    sources += compilation.sources.values()  # adds the translations
    return sorted({each.path for each in sources if each and each.encoding == WINDOWS_1252})
