"""Reads a project's pictures, fonts and templates. Paths and links that leave it are refused."""

from __future__ import annotations

import stat
import unicodedata
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from questdeck_compiler.project.folders import outside_link_error, real_path
from questdeck_compiler.project.manifest import SOURCE_ENDINGS
from questdeck_runtime.errors import os_reason_and_fix

_MOVE_IT = "Copy the file into the project, and name it from the project's folder."
_PICTURES_AND_FONTS = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".ttf", ".otf")
_ENDINGS = (".quest", ".po", ".html", *SOURCE_ENDINGS, *_PICTURES_AND_FONTS)


class UnusableFile(Exception):
    """`reason` carries on a sentence that starts with the file's name."""

    def __init__(self, reason: str, fix: str, line: int = 1) -> None:
        super().__init__(reason)
        self.reason = reason
        self.fix = fix
        self.line = line


def may_be_content(name: str) -> bool:
    """Whether saving a file of this name may change a project. An editor's lock files do not."""
    return name.lower().endswith(_ENDINGS) and not name.startswith((".", "~$"))


def read_inside(root: Path, name: str, limit: int) -> bytes:
    """The file at `name` under `root`, with either sort of slash."""
    root = real_path(root)
    written = PureWindowsPath(name)
    if written.anchor or "://" in name or ".." in written.parts:
        raise UnusableFile("is outside the project", _MOVE_IT)
    try:
        path = root
        for part in written.parts:
            path = real_path(path / _listed_name(path, part))
            if not path.is_relative_to(root):
                raise UnusableFile("is a link that leads outside the project", _MOVE_IT)
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnusableFile("is not a file", "Name one file, with its ending.")
        if status.st_size > limit:
            raise UnusableFile(f"is larger than {limit // 2**20} MB", "Save a smaller copy.")
        return path.read_bytes()
    except OSError as error:
        reason, fix = os_reason_and_fix(error)
        raise UnusableFile(f"cannot be read: {reason}", fix or _MOVE_IT) from None


def files_in(root: Path, folder: str, endings: tuple[str, ...]) -> list[str]:
    """Names for `read_inside`, in order. A folder that is not there has none."""
    if (root / folder).is_dir() and not real_path(root / folder).is_relative_to(real_path(root)):
        raise outside_link_error(folder)  # Listing it would reveal the names of files outside.
    try:
        names = sorted(path.name for path in (root / folder).iterdir())
    except OSError:
        return []
    return [f"{folder}/{n}" for n in names if n.lower().endswith(endings) and n[0] != "."]


def _listed_name(folder: Path, part: str) -> str:
    """The name as the folder has it. Case must match on every system, as it must on Linux."""
    names = _names(folder, folder.stat().st_mtime_ns)
    wanted = unicodedata.normalize("NFC", part)
    if wanted not in names:
        # Modification times are coarse, so the cached list may miss a new file.
        _names.cache_clear()
        names = _names(folder, folder.stat().st_mtime_ns)
    if wanted in names:
        return names[wanted]
    from rapidfuzz import process

    near = process.extractOne(wanted, sorted(names), processor=str.lower, score_cutoff=80)
    fix = (
        f"Did you mean `{near[0]}` for `{part}`?" if near else "Name it from the project's folder."
    )
    raise UnusableFile("is not in the project", fix)


@lru_cache(maxsize=64)
def _names(folder: Path, _changed: int) -> dict[str, str]:
    return {unicodedata.normalize("NFC", path.name): path.name for path in folder.iterdir()}
