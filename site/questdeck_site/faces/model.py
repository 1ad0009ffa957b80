"""The sizes of card, and a drawn face."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic

MM_PER_INCH = 25.4
MM_PER_POINT = MM_PER_INCH / 72


class Size(Struct, frozen=True):
    """Millimetres, after cutting. Rules text starts at `points` and stops at `least_points`."""

    width: float
    height: float
    points: float
    least_points: float


SIZES = {
    "poker": Size(63, 88, 9, 6),
    "mini": Size(44, 63, 7, 5),
    "tarot": Size(70, 120, 10, 6),
}


class Face(Struct, frozen=True):
    """One side of a card. `width` and `height` are millimetres, and include the bleed."""

    svg: str
    width: float
    height: float
    problems: tuple[Diagnostic, ...] = ()
    fonts: tuple[Path, ...] = ()  # that a renderer must load


class Picture(Struct, frozen=True):
    """A designer's art, safe to publish. `name` is a file name that follows from `data`."""

    name: str
    media_type: str
    data: bytes


class Icon(Struct, frozen=True):
    """A built-in `path`, or the `address` of a project's picture. With neither, it is a badge."""

    label: str
    path: str = ""
    address: str = ""
    aspect: float = 1.0  # its width, as a multiple of its height

    @property
    def is_badge(self) -> bool:
        return not (self.path or self.address)
