"""Notices when a project's files are saved."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from questdeck_compiler.project import folders
from questdeck_compiler.project.assets import may_be_content
from questdeck_compiler.project.discovery import base_folders
from questdeck_compiler.project.manifest import MANIFEST_NAME

Stamps = frozenset[tuple[str, int, int, int]]


class Watcher:
    """It compares times and sizes, which also works on shared drives and in containers."""

    def __init__(self, paths: Sequence[str], root: Path | None, read_at: int) -> None:
        """A file saved since `read_at`, in nanoseconds, counts as changed already."""
        # Loose files may lie in a home folder, which is no place to search.
        is_project = root is not None and folders.is_project(root)
        self._root = root if is_project else None
        self._watched = self._folders() or list(paths)
        self._seen, now = self._stamps(), time.time_ns()
        self._read = frozenset(stamp for stamp in self._seen if not read_at < stamp[1] <= now)

    def has_changed(self) -> bool:
        """True once for each change, after two polls agree, because editors save in stages."""
        before, self._seen = self._seen, self._stamps()
        if self._seen != before or self._seen == self._read:
            return False
        self._watched = self._folders() or self._watched
        self._read = self._seen = self._stamps()
        return True

    def _folders(self) -> list[str]:
        """The project's, and those that it builds on. Any other is watched for a project file."""
        named = [self._root, *base_folders(self._root)] if self._root else []
        return [
            str(x if x == self._root or folders.is_project(x) else x / MANIFEST_NAME) for x in named
        ]

    def _stamps(self) -> Stamps:
        stamps = set()
        for file in self._files():
            with suppress(OSError):
                status = Path(file).stat()
                stamps.add((file, status.st_mtime_ns, status.st_size, status.st_ino))
        return frozenset(stamps)

    def _files(self) -> Iterator[str]:
        for path in self._watched:
            if not Path(path).is_dir():
                yield path
            for folder, inner, names in os.walk(path):
                inner[:] = [
                    name
                    for name in inner
                    if not name.startswith(".") and not folders.is_skipped(Path(folder, name))
                ]
                for name in names:
                    if may_be_content(name):
                        yield f"{folder}{os.sep}{name}"
