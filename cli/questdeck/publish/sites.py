"""From the paths that a user names to the sites of the projects there."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count

from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.load import names_a_graph
from questdeck_compiler.project.discovery import find_projects
from questdeck_site.addresses import file_name
from questdeck_site.pages import Site
from questdeck_site.simulation.stored_reports import add_reports


def open_site(paths: Sequence[str], language: str | None, spoilers: bool) -> Site:
    site = Site(open_catalogue(paths, language), spoilers=spoilers)
    add_reports(site)
    return site


def paths_by_folder(paths: Sequence[str]) -> dict[str, Sequence[str]]:
    """The paths of each project, by the folder that its site has if there are several."""
    projects = [] if names_a_graph(paths) else find_projects(paths)
    if len(projects) < 2:
        return {"": paths}
    found: dict[str, Sequence[str]] = {}
    for project in projects:
        stem = file_name(re.sub(r"\W+", "-", project.name.lower()).strip("-") or "game")
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        # The front page has a folder of assets.
        folder = next(name for name in names if name not in found and name != "assets")
        loose = [file.path for file in project.files]
        found[folder] = [str(project.root)] if project.manifest_source else loose
    return found
