"""From the paths that a user names to the sites of the projects there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.cache.results import Codec
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.load import names_a_graph
from questdeck_compiler.project.discovery import find_projects
from questdeck_site.addresses import file_name
from questdeck_site.earlier import Earlier, Made
from questdeck_site.pages import Site
from questdeck_site.simulation.stored_reports import add_reports

_MADE = Codec(dict[str, Made])


def open_site(
    paths: Sequence[str], language: str | None, spoilers: bool, cache: Cache | None = None
) -> Site:
    site = Site(open_catalogue(paths, language, cache), spoilers=spoilers)
    add_reports(site)
    return site


@contextmanager
def remembered(site: Site, folder: Path, cache: Cache | None) -> Iterator[None]:
    """Tell the site what its last build left in `folder`; and keep that for the next."""
    root = site.catalogue.root
    if cache is None or root is None:
        yield
        return
    with cache.results_in(root, f"site in {folder.absolute()}") as results:
        site.earlier = Earlier(folder.absolute(), results.get("made", _MADE))
        yield
        results.put("made", _MADE, site.earlier.made)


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
