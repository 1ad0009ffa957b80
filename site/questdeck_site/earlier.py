"""What the last build left in the output folder, so that the next redoes only what has changed.

A file is kept only if all that it was made from is the same, and nobody has touched it since.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from questdeck_compiler.cache import digests
from questdeck_compiler.project.assets import may_be_content
from questdeck_compiler.project.manifest import SOURCE_ENDINGS
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.text import digest
from questdeck_site.templating import PACKAGE

_ART = re.compile(r"assets/art/\w+\.\w+")
_IN_THE_GRAPH = (".quest", ".po", *SOURCE_ENDINGS)
# A loose file's folder may be somebody's whole home, which is too much to watch.
_MOST_FILES = 30_000
_Seen = tuple[int, int] | None  # a file's size and time


class Made(Struct, array_like=True):
    inputs: str  # a digest
    content: str  # a digest
    problems: tuple[Diagnostic, ...]
    files: dict[str, _Seen]  # itself, and the pictures that it shows


class Earlier:
    """Without a `folder`, nothing is kept."""

    def __init__(self, folder: Path | None = None, before: dict[str, Made] | None = None) -> None:
        self._folder, self._before = folder, before or {}
        self._common = ""
        self.made: dict[str, Made] = {}

    def begin(self, roots: Iterable[Path], output: Path, *common: object) -> None:
        """`common` and the pictures, fonts and templates in `roots` bear on every file."""
        if self._folder:
            files = [_other_files(root, output.resolve()) for root in roots]
            code = digests.of_program(), *digests.code_in(str(PACKAGE))
            self._common = digests.of_parts(*code, repr(files), _encoded(common))

    def key(self, inputs: object) -> str:
        return digest(self._common.encode() + _encoded(inputs), 24) if self._folder else ""

    def kept(self, path: str, key: str) -> Made | None:
        made = self._before.get(path)
        if made is None or made.inputs != key:
            return None
        if any(_seen(f"{self._folder}/{name}") != seen for name, seen in made.files.items()):
            return None
        self.made[path] = made
        return made

    def add(self, path: str, key: str, text: str, problems: Iterable[Diagnostic]) -> None:
        files: dict[str, _Seen] = dict.fromkeys([path, *_ART.findall(text)])
        self.made[path] = Made(key, digest(text, 12), tuple(problems), files)

    def finish(self, draft: Path) -> None:
        """Put the kept files among the new ones."""
        found: dict[str, _Seen] = {}
        for made in self.made.values() if self._folder else ():
            for name, seen in made.files.items():
                if name not in found:
                    new = f"{draft}/{name}"
                    found[name] = _seen(new) or (seen and _copied(f"{self._folder}/{name}", new))
                made.files[name] = found[name]


def _encoded(value: object) -> bytes:
    try:
        return msgspec.msgpack.encode(value)
    except (ValueError, OverflowError, RecursionError):
        return os.urandom(16)  # matches no other key


def _seen(path: str) -> _Seen:
    try:
        status = os.stat(path)  # noqa: PTH116 - there are thousands, and `Path` doubles the time
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _copied(old: str, new: str) -> _Seen:
    try:
        os.link(old, new)
    except OSError:  # Its folder is not there yet, or the file system has no links.
        Path(new).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old, new)
    return _seen(new)


def _other_files(root: Path, output: Path) -> object:
    """Those that a face may be drawn from, apart from the graph."""
    found, count = [], 0
    for folder, inside, names in os.walk(root.resolve()):
        if folder == str(output) or "pyvenv.cfg" in names:
            inside.clear()
            continue
        inside[:] = sorted(set(inside) - {".git", "node_modules"})
        if (count := count + 1 + len(names)) > _MOST_FILES:
            return os.urandom(16)
        found += [
            (folder, name, _seen(f"{folder}/{name}"))
            for name in sorted(names)
            if may_be_content(name.lstrip("."))
            if name.startswith("questdeck.") or not name.lower().endswith(_IN_THE_GRAPH)
        ]
    return found
