"""From the OLD and NEW of a command line to two graphs."""

from __future__ import annotations

import os
from contextlib import ExitStack

from questdeck_compiler.load import Opened, names_a_graph, open_paths
from questdeck_compiler.project.discovery import bundled_names, find_projects
from questdeck_compiler.project.revisions import paths_at
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.nodes import Graph


def open_versions(old: str, new: str | None, project: str | None) -> tuple[Opened, Opened]:
    """A git ref is one of `project`; or else of the other version, or of the current folder."""
    named = (new, old) if new else ()
    project = project or next((n for n in named if _is_path(n) and not names_a_graph([n])), ".")
    return _open(old, project), _open(new, project) if new else open_paths([project])


def _is_path(name: str) -> bool:
    return os.path.lexists(name) or name in bundled_names()


def _open(name: str, project: str) -> Opened:
    if _is_path(name):
        return open_paths([name])
    with ExitStack() as stack:
        try:
            root = find_projects([project])[0].root
            paths = stack.enter_context(paths_at(name, [project], root))
        except QuestdeckError as error:
            raise QuestdeckError(
                f"`{name}` is no file or folder, and cannot be read as a git ref. {error}"
            ) from None
        return open_paths(paths) if paths else Opened(Graph("", ()), ())
