"""The `ruleset` setting: the folder of a game that a project builds on.

A project may come from a stranger, so nothing is shown of a folder that holds no ruleset.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from questdeck_compiler.project import folders
from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_dsl.source import SourceFile

LONGEST_CHAIN = 8  # a project, and the folders that it builds on
_HEADING = re.compile(r'^ruleset[^\S\n]+([^\s#"“„:=]+)', re.MULTILINE)
_RELATIVE = "Give its folder from the one that holds this file, as in `ruleset: ../my-game`."


class Unusable(Exception):
    """`reason` carries on a sentence that starts with the folder as it was written."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason)
        self.reason, self.fix = reason, fix


def base_folder(root: Path, written: str) -> Path | None:
    """The real path, with either sort of slash. None for an address, which is never looked up."""
    path = written.replace("\\", "/")
    if "://" in path or path.startswith("//") or not path.isprintable():
        return None
    return folders.real_path(root / path)


def require_project(folder: Path | None, users: Sequence[Path], is_bundled: bool) -> Path:
    """`users` are the projects that have led to this folder."""
    if folder is None:
        raise Unusable("is not a folder on this computer", f"Save a copy of the game. {_RELATIVE}")
    if not os.path.isdir(folder):  # noqa: PTH112 - `Path` raises if it may not look
        fix = "A bundled game needs only its `use` line. Remove this." if is_bundled else _RELATIVE
        raise Unusable("is not a folder" if os.path.lexists(folder) else "does not exist", fix)
    if not folders.is_project(folder):
        fix = f"Name the game's own folder, and give it a {MANIFEST_NAME}; that may be empty."
        raise Unusable(f"has no {MANIFEST_NAME}", fix)
    if folder == users[-1]:
        raise Unusable("is this project's own folder", "Remove this line.")
    if folder in users:
        raise Unusable(
            "is part of a circle: it builds on this folder", "Remove one of the `ruleset` settings."
        )
    if len(users) == LONGEST_CHAIN:
        reason = f"is past the limit: projects may build on one another {LONGEST_CHAIN} deep"
        raise Unusable(reason, "Join some of them.")
    return folder


def ruleset_name(files: Iterable[SourceFile]) -> str:
    for file in files:
        if found := _HEADING.search(file.text):
            return unicodedata.normalize("NFC", found[1])
    fix = 'To be built on, a project needs a line such as `ruleset my-game "My Game"`.'
    raise Unusable("holds no ruleset", fix)
