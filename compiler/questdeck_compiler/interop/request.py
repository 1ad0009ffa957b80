"""What `questdeck import` asks of a reader."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Request(NamedTuple):
    file: Path
    out: Path | None  # none for standard output
    kind: str | None = None
    sheet: str | None = None
    use: str | None = None
    id: str | None = None
    title: str | None = None
    kind_column: str | None = None
    rules: str | None = None
    flavour: str | None = None
    off_face: tuple[str, ...] = ()
