"""Picks a kind's colours and a number's icon by a hash of its name, so edits seldom move them."""

from __future__ import annotations

import colorsys
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from questdeck_site.catalogue import Catalogue
from questdeck_site.faces.icons import ABSTRACT, suggested_icon

T = TypeVar("T")

INK = "#221d1a"
PAPER = "#fcf8ee"
GOLD = "#e9c877"


class Colours(NamedTuple):
    """From darkest to palest. White can be read on the first two."""

    dark: str
    main: str
    mid: str
    soft: str
    light: str
    pale: str


def shades(hue: int, saturation: float, lightness: float) -> Colours:
    def shade(light: float, turn: int = 0) -> str:
        parts = colorsys.hls_to_rgb((hue + turn) % 360 / 360, light, saturation)
        return "#" + "".join(f"{round(part * 255):02x}" for part in parts)

    return Colours(
        shade(lightness * 0.6),
        shade(lightness),
        shade(lightness + 0.15),
        shade(0.66),
        shade(0.8, 6),
        shade(0.88, 12),
    )


SCHEMES = [
    shades(*each)
    for each in (
        (356, 0.56, 0.36), (212, 0.54, 0.34), (140, 0.38, 0.27), (272, 0.36, 0.38),
        (24, 0.66, 0.35), (184, 0.58, 0.25), (326, 0.46, 0.34), (78, 0.44, 0.26),
        (236, 0.36, 0.41), (40, 0.68, 0.29), (205, 0.16, 0.32), (164, 0.48, 0.25),
        (10, 0.52, 0.39), (298, 0.30, 0.31), (197, 0.66, 0.30), (26, 0.26, 0.29),
    )
]  # fmt: skip


class Palette:
    def __init__(self, catalogue: Catalogue) -> None:
        cards = [entry for entry in catalogue.entries if not entry.is_piece]
        self._colours = _assign({k for e in cards for k in (e.kind, e.back)}, SCHEMES)
        numbers = {v.name for e in cards for v in e.values if v.type.name == "number"}
        self._icons = _assign((n for n in numbers if not suggested_icon(n)), ABSTRACT)

    def colours(self, kind: str) -> Colours:
        return self._colours.get(kind) or SCHEMES[seed(kind) % len(SCHEMES)]

    def icon(self, field: str) -> str:
        return (
            suggested_icon(field) or self._icons.get(field) or ABSTRACT[seed(field) % len(ABSTRACT)]
        )


def seed(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def _assign(names: Iterable[str], choices: Sequence[T]) -> dict[str, T]:
    """Each name gets the choice that it hashes to or, while any is free, the next free one."""
    given: dict[str, T] = {}
    taken: set[int] = set()
    for name in sorted(names):
        if len(taken) == len(choices):
            taken.clear()
        at = seed(name) % len(choices)
        while at in taken:
            at = (at + 1) % len(choices)
        taken.add(at)
        given[name] = choices[at]
    return given
