"""Finds the `.quest` files and projects in a folder. Links that leave it are refused."""

# `os.path` answers "no" for a path that may not be examined, where `Path` raises.
# ruff: noqa: PTH110, PTH112

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_compiler.project.patterns import matches
from questdeck_runtime.errors import QuestdeckError, describe_os_error

_SKIPPED_NAMES = frozenset(
    {"build", "_build", "dist", "_site", "node_modules", "site-packages", "venv", "__pycache__"}
)
# What marks a virtual environment, a conda environment or a cache, whatever it is called.
_SKIPPED_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


class Found(Struct, frozen=True):
    """Real paths: the `.quest` files of a folder, and the projects in it, which keep their own."""

    files: set[Path]
    projects: set[Path]


def is_project(folder: Path) -> bool:
    # A broken link counts, so that it is reported instead of turning the project into loose files.
    return os.path.lexists(folder / MANIFEST_NAME)


def nearest_project(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if is_project(folder)), None)


def real_path(path: Path) -> Path:
    # `Path.resolve` fails on a loop of links in some versions of Python and not in others.
    return Path(os.path.realpath(path))


def search(
    folder: Path, boundary: Path, exclude: tuple[str, ...], show: Callable[[Path], str]
) -> Found:
    """Search `folder`. `exclude` is relative to `boundary`, which no link may lead out of."""
    found = Found(set(), set())
    pending, visited = [folder], {folder}
    while pending:
        for entry in _entries(pending.pop(), show):
            path = Path(entry.path)
            is_folder = os.path.isdir(entry)
            wanted = not is_skipped(path) if is_folder else _is_content(path)
            if not wanted or (exclude and _is_excluded(path.relative_to(boundary), exclude)):
                continue
            if entry.is_symlink():
                path = _follow(path, boundary, show)
            if not is_folder:
                found.files.add(path)
            elif path != boundary and is_project(path):
                found.projects.add(path)
            elif path not in visited:
                visited.add(path)
                pending.append(path)
    return found


def outside_link_error(shown: str) -> QuestdeckError:
    return QuestdeckError(
        f"{shown} is a link that leads outside its project. "
        f"Copy what it points to into the project, or remove the link."
    )


def require_quest_target(target: Path, shown: str) -> None:
    """Messages quote source lines, so `a.quest -> .git/config` would print what that file holds."""
    if not os.path.isdir(target) and not (_is_content(target) and os.path.exists(target)):
        raise QuestdeckError(f"{shown} is a link, but not to a .quest file. Remove the link.")


def check_loose_link(path: Path) -> None:
    """Outside any project, a link must lead to a file of the same type in its own folder."""
    if path.is_symlink():
        target = real_path(path)
        if not target.is_relative_to(real_path(path.parent)):
            raise outside_link_error(str(path))
        if target.suffix.lower() != path.suffix.lower():
            raise QuestdeckError(
                f"{path} is a link, but not to a {path.suffix} file. Remove the link."
            )


def _entries(folder: Path, show: Callable[[Path], str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        raise QuestdeckError(
            f"Cannot read the folder {show(folder)}: {describe_os_error(error)}"
        ) from None
    return sorted(visible, key=lambda entry: entry.name)


def _follow(link: Path, boundary: Path, show: Callable[[Path], str]) -> Path:
    target = real_path(link)
    if not target.is_relative_to(boundary):
        raise outside_link_error(show(link))
    # A link to a whole project is harmless, but one into it would mix two sets of names.
    if nearest_project(target) not in (target, nearest_project(link.parent)):
        raise outside_link_error(show(link))
    require_quest_target(target, show(link))
    return target


def _is_content(file: Path) -> bool:
    # Office programs keep a lock file, `~$name`, beside an open file.
    return file.suffix.lower() == ".quest" and not file.name.startswith("~$")


def is_skipped(folder: Path) -> bool:
    return folder.name in _SKIPPED_NAMES or any(
        os.path.lexists(folder / marker) for marker in _SKIPPED_MARKERS
    )


def _is_excluded(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(matches(path.parts, pattern) for pattern in patterns)
