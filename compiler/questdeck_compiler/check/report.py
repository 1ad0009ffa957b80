"""Runs the checker over the paths that a user names, and gathers the findings in a report."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, convert, structs

from questdeck_compiler.check.codes import explained_codes
from questdeck_compiler.diagnostics import Diagnostic, Witness, locate
from questdeck_dsl.source import WINDOWS_1252

if TYPE_CHECKING:
    from questdeck_compiler.analysis.limits import Limits
    from questdeck_compiler.analysis.parts import Part, Verdict
    from questdeck_compiler.cache.reuse import CheckReuse
    from questdeck_compiler.cache.store import Cache
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_compiler.project.discovery import Project

# A project with more characters than this takes longer to check than a process takes to start.
_LARGE = 50_000
Progress = Callable[[int, int], None]


class Covered(Struct, frozen=True):
    """One part of the content, and what is known of it."""

    kind: str
    file: str
    line: int
    verdict: Literal["shown", "impossible", "undecided"]
    witness: Witness | None
    source_line: str


class Report(Struct):
    diagnostics: list[Diagnostic] = []
    files: int = 0
    elsewhere: int = 0  # findings left out, because their files were not among the paths
    silenced: int = 0
    windows_1252: list[str] = []  # the paths of the files that were read in that encoding
    parts: int = 0  # chapters, options, branches, endings, cards, triggers and victories
    decided: int = 0
    coverage: list[Covered] = []
    has_coverage: int = 0  # projects for which it was asked
    guesses: int = 0  # lines that an import marked as such

    def add(self, other: Report) -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def count(self, severity: str) -> int:
        return sum(diagnostic.severity == severity for diagnostic in self.diagnostics)


def check_paths(
    paths: Sequence[str],
    *,
    all_cores: bool = False,
    effort: int | None = None,
    cache: Cache | None = None,
    coverage: Progress | None = None,
) -> Report:
    """Report all that is in the named files, and any error that stops their project loading.

    With `coverage`, every part gets a verdict, and it hears of each job done and of how many.
    """
    from questdeck_compiler.project.discovery import find_projects

    projects = find_projects(paths)
    if effort is not None:
        projects = [structs.replace(project, effort=effort) for project in projects]
    check = partial(check_project, cache=cache, coverage=coverage)
    large = sum(sum(len(file.text) for file in each.files) > _LARGE for each in projects)
    if all_cores and not coverage and min(large, os.cpu_count() or 1) > 1:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(len(projects), os.cpu_count() or 1), None, gc.disable) as pool:
            parts = list(pool.map(check, projects))
    else:
        parts = [check(project, all_cores=all_cores) for project in projects]
    total = Report()
    for part in parts:
        total.add(part)
    return total


def check_project(
    project: Project,
    cache: Cache | None = None,
    coverage: Progress | None = None,
    *,
    all_cores: bool = False,
) -> Report:
    """The report is the same with any `cache`, or none. An editor keeps one `Cache()` for all."""
    from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
    from questdeck_compiler.cache.reuse import NO_CACHE

    limits = DEFAULT_LIMITS.times(project.effort)
    if cache is None:
        return _report(project, limits, NO_CACHE, coverage, all_cores)
    from questdeck_compiler.cache.cached_reuse import CachedReuse
    from questdeck_compiler.check.findings import lone_findings

    with cache.results(project) as results:
        # Translations and coverage need the text of stories, which a summary lacks.
        check_story = None if coverage or _has_translations(project) else lone_findings
        reuse = CachedReuse(results, limits, check_story)
        return _report(project, limits, reuse, coverage, all_cores)


def _has_translations(project: Project) -> bool:
    return os.path.lexists(project.root / "translations")


def _report(
    project: Project, limits: Limits, reuse: CheckReuse, coverage: Progress | None, all_cores: bool
) -> Report:
    from questdeck_compiler.check.findings import all_findings, findings_and_game
    from questdeck_compiler.check.guesses import Guesses
    from questdeck_compiler.check.silencing import sift
    from questdeck_compiler.lower.compilation import compile_project

    compilation = compile_project(project, reuse=reuse)
    unnamed = {source.name for source in project.files} - project.selected
    blocking = set(compilation.errors)
    codes = explained_codes() if compilation.silencers else ()
    rows: list[Covered] = []
    if coverage:
        from questdeck_compiler.check.coverage import covered

        verdicts, game = covered(compilation, limits, reuse, coverage)
        rows = list(_rows(verdicts, compilation, unnamed))
        findings = all_findings(compilation, limits, reuse, game)
        parts, decided = len(rows), sum(row.verdict != "undecided" for row in rows)
    else:
        findings, game = findings_and_game(compilation, limits, reuse, all_cores=all_cores)
        parts, decided = (game.parts, game.decided) if game else (0, 0)
    if _has_translations(project):
        from questdeck_compiler.i18n.findings import translation_findings

        in_translations = translation_findings(project, compilation, reuse)
        findings += sorted(in_translations, key=lambda each: each.span)
    found, silenced = sift(findings, compilation, codes)
    if unnamed:  # Translations belong to the project as a whole.
        found = [fault for fault in found if not fault.span.file.lower().endswith(".po")]
    shown = [fault for fault in found if fault.span.file not in unnamed or fault in blocking]
    guesses = Guesses(source for source in project.files if source.name not in unnamed)
    return Report(
        diagnostics=list(locate(map(guesses.noted, shown), compilation.sources)),
        guesses=guesses.count(),
        files=len(project.files) - len(unnamed) + len({t.source.path for t in project.tables}),
        elsewhere=len(found) - len(shown),
        silenced=sum(fault.span.file not in unnamed for fault in silenced),
        windows_1252=_read_as_windows_1252(project, compilation),
        parts=parts,
        decided=decided,
        coverage=rows,
        has_coverage=bool(coverage),
    )


def _rows(
    verdicts: list[Verdict], compilation: Compilation, unnamed: set[str]
) -> Iterator[Covered]:
    from questdeck_compiler.analysis.blame import blame

    def place(part: Part) -> tuple[str, int, int, int]:
        if part.kind == "victory":  # Its line may be the ruleset's, and shared by every mission.
            return blame(compilation, part.variants[0], ("", 0, 0, 0))
        return part.node.origin

    lines = {name: source.text.split("\n") for name, source in compilation.sources.items()}
    for (name, line, *_), each in sorted(((place(v.part), v) for v in verdicts), key=itemgetter(0)):
        if name in lines and name not in unnamed:
            yield Covered(
                each.part.kind,
                compilation.sources[name].path,
                line,
                "shown" if each.witness else "impossible" if each.is_impossible else "undecided",
                convert(each.witness, Witness, from_attributes=True) if each.witness else None,
                lines[name][line - 1] if line <= len(lines[name]) else "",
            )


def _read_as_windows_1252(project: Project, compilation: Compilation) -> list[str]:
    sources = [project.manifest_source, *project.files, *(table.source for table in project.tables)]
    sources += compilation.sources.values()  # adds the translations
    return sorted({each.path for each in sources if each and each.encoding == WINDOWS_1252})
