"""The simulations in a project's `reports` folder, read for its site."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from questdeck_compiler.project.assets import UnusableFile, files_in, read_inside
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.formats import Format
from questdeck_runtime.simulation.fingerprint import fingerprint
from questdeck_runtime.simulation.results import MIGRATIONS, SIMULATION_VERSION, Setup, Simulation
from questdeck_site.catalogue import Catalogue
from questdeck_site.pages import Site

_LARGEST_FILE = 20 * 2**20
_LARGEST_FIGURE = 10**15
_AGAIN = "Write it again with `questdeck simulate --format json`, or take it out of the folder."
_FORMAT = Format("simulation", SIMULATION_VERSION, MIGRATIONS, remedy="")


def add_reports(site: Site) -> None:
    """A file that cannot be shown is left out with a warning, as the game itself is sound."""
    root = site.catalogue.root
    if root is None:
        return
    for name in files_in(root, "reports", (".json",)):
        try:
            site.reports[PurePosixPath(name).stem] = _read(root, name, site.catalogue)
        except UnusableFile as error:
            site.left_out.append(f"{name} {error.reason}. {error.fix}")
        except QuestdeckError as error:
            site.left_out.append(f"{str(error).strip()} {_AGAIN}")


def _read(root: Path, name: str, catalogue: Catalogue) -> dict[str, Any]:
    simulation = _FORMAT.decode(read_inside(root, name, _LARGEST_FILE), name, Simulation)
    setup, graph = simulation.setup, catalogue.graph
    missing = _missing(setup, catalogue)
    is_current = not missing and setup.fingerprint == fingerprint(graph, setup.mission)
    # A game may be named after its folder, which a copy need not keep.
    if setup.game != graph.name and not is_current:
        missing = f"the game `{setup.game}`"
    if missing:
        raise QuestdeckError(f"{name} is about {missing}, which is not in this project.")
    data: dict[str, Any] = msgspec.to_builtins(simulation)
    if any(abs(figure) > _LARGEST_FIGURE for figure in _figures(data)):
        raise _FORMAT.damaged(name, "it holds a figure that no simulation could give")
    return data | {"is_outdated": not is_current}


def _missing(setup: Setup, catalogue: Catalogue) -> str:
    if setup.mission not in (None, *(mission.id for mission in catalogue.graph.missions)):
        return f"the mission `{setup.mission}`"
    if setup.story and setup.story not in catalogue.edition(setup.mission or "").stories:
        return f"the story `{setup.story}`"
    return ""


def _figures(value: object) -> Iterator[float]:
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, dict):
        yield from _figures([item for key, item in value.items() if key != "seed"])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _figures(item)
