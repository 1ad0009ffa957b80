"""What `site`, `print` and `export` share: from paths to a catalogue of cards."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from questdeck_runtime.errors import QuestdeckError

if TYPE_CHECKING:
    from questdeck_compiler.cache.store import Cache
    from questdeck_dsl.diagnostics import Diagnostic as Fault
    from questdeck_site.catalogue import Catalogue, Entry


def open_catalogue(
    paths: Sequence[str], language: str | None = None, cache: Cache | None = None
) -> Catalogue:
    from questdeck.options import open_content
    from questdeck_site.catalogue import Catalogue

    opened = open_content(paths, language, cache)
    opened.refuse_errors("Nothing can be published yet")
    return Catalogue(
        opened.graph,
        title=opened.title,
        description=opened.description,
        root=opened.root,
        bases=opened.bases,
        language=translation.language if (translation := opened.graph.translation) else "en",
    )


def chosen_cards(catalogue: Catalogue, mission: str | None, only: str | None) -> list[Entry]:
    """The cards that `--mission` and `--only` leave. A search that finds none is refused."""
    from questdeck_site.query import select

    entries = catalogue.in_mission(mission) if mission else list(catalogue.entries)
    if only is not None:
        found = {entry.key for entry in select(catalogue, only)}
        entries = [entry for entry in entries if entry.key in found]
        if not entries:
            raise QuestdeckError(f"No card matches `{only}`, so nothing was written.")
    return entries


def show_problems(paths: Sequence[str], catalogue: Catalogue, problems: Sequence[Fault]) -> None:
    """Show what went wrong in drawing, on standard error, each with its line of source."""
    from questdeck.output.check.text import show_diagnostics
    from questdeck_compiler.diagnostics import locate
    from questdeck_compiler.project.discovery import find_projects
    from questdeck_workbench.console.screen import Screen

    if problems:
        files = {}
        for project in find_projects(paths)[:1] if catalogue.root else ():
            files = {file.name: file for file in project.files}
            files |= {f"{base.name}:{f.name}": f for base in project.bases for f in base.files}
        located = locate(dict.fromkeys(problems), files)
        show_diagnostics(Screen(sys.stderr), located)
