"""Reads a user's text file from the disk."""

from __future__ import annotations

import stat
from pathlib import Path

from questdeck_dsl.source import MAX_SOURCE_BYTES, SourceFile, UnreadableSource, decode
from questdeck_runtime.errors import describe_os_error


def read_file(file: Path, name: str, path: str, limit: int = MAX_SOURCE_BYTES) -> SourceFile:
    """Read and decode `file`. `name` and `path` are as in `SourceFile`."""
    try:
        # Opening a pipe would wait for ever, and a device may never end.
        if not stat.S_ISREG(file.stat().st_mode):
            raise UnreadableSource(f"{path} is not an ordinary file. Give a saved text file.")
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise UnreadableSource(f"Cannot read {path}: {describe_os_error(error)}") from None
    if len(data) > limit:
        raise UnreadableSource(
            f"{path} is larger than the limit of {limit:,} bytes. Shorten it or split it up."
        )
    return decode(data, name, path)
