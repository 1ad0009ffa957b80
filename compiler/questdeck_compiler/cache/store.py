"""Stores each project's cached results: in memory, and optionally in one file per project."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from questdeck_compiler.cache import digests
from questdeck_compiler.cache.results import Results
from questdeck_compiler.project.folders import real_path
from questdeck_runtime.atomic import write_atomically
from questdeck_runtime.errors import QuestdeckError

if TYPE_CHECKING:
    from questdeck_compiler.project.discovery import Project

SWITCH = "QUESTDECK_NO_CACHE"
MOST_BYTES = 256 * 2**20  # in the folder; one project may have a quarter
MOST_FILES = 500
MOST_IN_MEMORY = 16  # projects
_HEADING = b"questdeck check cache 1"


class Cache:
    """Without a `folder`, it lasts as long as the object. Use it from one thread at a time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._by_project: dict[str, Results] = {}

    @contextmanager
    def results(self, project: Project) -> Iterator[Results]:
        with self.results_in(project.root, project.name) as results:
            yield results

    @contextmanager
    def results_in(self, root: Path, subject: str) -> Iterator[Results]:
        """Those about one subject, in the project at `root`."""
        name = digests.of_parts(str(root), subject)
        file = self.folder / name if self.folder and _is_outside(self.folder, root) else None
        results = self._by_project.pop(name, None) or Results(_read(file) if file else None)
        self._by_project = dict([*self._by_project.items(), (name, results)][-MOST_IN_MEMORY:])
        yield results
        results.evict_unused()
        if file and results.changed:
            _write(file, results)
            results.changed = False


def users_cache(purpose: str = "checks") -> Cache | None:
    """None if the user has turned it off, or has no home."""
    if os.environ.get(SWITCH, "") not in ("", "0"):
        return None
    from platformdirs import user_cache_path

    try:
        folder = user_cache_path("questdeck") / purpose
    except RuntimeError:
        return None
    return Cache(folder) if folder.is_absolute() else None


def _is_outside(folder: Path, root: Path) -> bool:
    """A cache inside the project is not used: a pull request could put false results in it."""
    return not real_path(folder).is_relative_to(root)


def _checksum(payload: bytes) -> bytes:
    """The first line of a file. It covers questdeck's own code, so an upgrade voids the file."""
    return b"%b %b" % (_HEADING, digests.of_parts(digests.of_program(), payload).encode())


def _read(file: Path) -> dict[str, bytes] | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= MOST_BYTES:
            checksum, _, payload = file.read_bytes().partition(b"\n")
            if checksum == _checksum(payload):
                return msgspec.msgpack.decode(payload, type=dict[str, bytes])
    return None


def _write(file: Path, results: Results) -> None:
    with suppress(OSError, QuestdeckError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        payload = msgspec.msgpack.encode(results.encoded(MOST_BYTES // 4))
        write_atomically(file, b"%b\n%b" % (_checksum(payload), payload))
        _evict_oldest(file.parent)


def _evict_oldest(folder: Path) -> None:
    """Remove the oldest files until the folder is within `MOST_BYTES` and `MOST_FILES`."""
    files = [(file.lstat(), file) for file in folder.iterdir()]
    files.sort(key=lambda each: -each[0].st_mtime_ns)
    total = 0
    for count, (status, file) in enumerate(files, 1):
        total += status.st_size
        if total > MOST_BYTES or count > MOST_FILES:
            with suppress(OSError):
                file.unlink()
