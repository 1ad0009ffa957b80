"""The files of a folder that holds one story in Twee."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path


def twee_files(folder: Path, with_scripts: bool = False) -> Iterator[Path]:
    """In it and below it, in the order in which Tweego reads them."""
    endings = (".twee", ".tw", ".js") if with_scripts else (".twee", ".tw")
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(x for x in folders if x[0] != "." and x != "node_modules")
        wanted = (x for x in sorted(names) if x[0] != "." and x.lower().endswith(endings))
        yield from (Path(above, name) for name in wanted)


def is_twee_folder(folder: Path) -> bool:
    """With sources of Questdeck's own, it is a project that happens to hold some Twee."""
    from questdeck_compiler.project.folders import nearest_project

    return (
        folder.is_dir()
        and not nearest_project(folder.absolute())
        and next(folder.rglob("*.quest"), None) is None
        and next(twee_files(folder), None) is not None
    )
