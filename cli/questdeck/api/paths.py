"""The types of the API's path arguments, and their conversion to a list."""

from __future__ import annotations

import os
from collections.abc import Iterable

from questdeck_runtime.errors import QuestdeckError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


def path_list(paths: Paths) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    listed = [os.fspath(path) for path in paths]
    if not listed:
        raise QuestdeckError("No file or folder was given.")
    return listed
