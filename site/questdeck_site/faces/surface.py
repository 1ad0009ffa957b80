"""The drawing surface of one face: its size, its text, and the warnings about it."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from html import escape

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.text import abridged, truncated
from questdeck_site.faces.model import MM_PER_POINT, Face, Size
from questdeck_site.faces.shapes import Box
from questdeck_site.faces.typesetting import (
    Align,
    Block,
    Measured,
    Paragraph,
    Typesetter,
    plain,
    printable,
)

# Every size of card is this many units wide, so that one drawing serves them all.
WIDTH = 630
_MOST_NAMED = 5
_MOST_QUOTED = 40


class Surface:
    """It is `width` units wide."""

    def __init__(
        self,
        size: Size,
        bleed: float,
        setter: Typesetter,
        name: str,
        span: Span,
        width: float = WIDTH,
    ) -> None:
        self.width = width
        self.size = size
        self.bleed_mm = bleed
        self.setter = setter
        self.name = printable(name)
        self.span = span
        self.per_mm = width / size.width
        self.height = size.height * self.per_mm
        self.bleed = bleed * self.per_mm
        self.least = self.points(size.least_points)
        self.problems: list[Diagnostic] = []
        self._missing = ""

    def points(self, points: float) -> float:
        return points * MM_PER_POINT * self.per_mm

    def measure(self, paragraphs: Sequence[Paragraph]) -> Measured:
        text = self.setter.measure(paragraphs)
        self._missing += text.missing
        return text

    def fit(
        self, part: str, text: Measured, width: float, height: float, size: float, least: float
    ) -> Block:
        block = self.setter.fit(text, width, height, size, least)
        self.report(part, block)
        return block

    def label(
        self,
        part: str,
        text: str,
        box: Box,
        size: float,
        font: str,
        fill: str,
        align: Align = "left",
        least: float | None = None,
    ) -> str:
        """Draw a few words, centred vertically in their box."""
        words = self.measure(plain(text, font))
        block = self.fit(part, words, box.width, box.height, size, least or self.least)
        return block.svg(box.x, box.y + (box.height - block.height) / 2, fill, align)

    def report(self, part: str, block: Block) -> None:
        points = block.size / self.points(1)
        where = f'The {part} of "{truncated(self.name, _MOST_QUOTED)}"'
        if block.long_word:
            self._warn(
                "text-overflow",
                f"{where} has a word that is wider than its box even at {points:.3g} pt: "
                f'"{truncated(block.long_word, _MOST_QUOTED)}".',
                "Put a space or a hyphen in the word, or use a larger --size.",
            )
        if block.lost_rows:
            lost = "1 line is" if block.lost_rows == 1 else f"{block.lost_rows} lines are"
            self._warn(
                "text-overflow",
                f"{where} does not fit even at {points:.3g} pt: {lost} left out.",
                "Shorten it, use a larger --size, or give its kind a template with more room.",
            )

    def background(self, fill: str) -> str:
        """Covers the card and its bleed."""
        return '<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>'.format(*self._box(), fill)

    def finish(self, body: str, *problems: Diagnostic) -> Face:
        self.problems += problems
        if missing := list(dict.fromkeys(self._missing)):
            names = [f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in missing]
            name, named = truncated(self.name, _MOST_QUOTED), abridged(names, _MOST_NAMED)
            self._warn(
                "missing-glyph",
                f'No font can draw these characters of "{name}": {named}.',
                "Put a .ttf or .otf file that has them in the project's `fonts` folder.",
            )
        width, height = (side + 2 * self.bleed_mm for side in (self.size.width, self.size.height))
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
            f'viewBox="{" ".join(self._box())}" role="img" aria-label="{escape(self.name)}" '
            f'text-rendering="geometricPrecision">{body}</svg>'
        )
        fonts = tuple(font.path for font in self.setter.fonts.all)
        return Face(svg, width, height, tuple(dict.fromkeys(self.problems)), fonts)

    def _box(self) -> list[str]:
        corner, extra = 0 - self.bleed, 2 * self.bleed
        return [f"{each:g}" for each in (corner, corner, self.width + extra, self.height + extra)]

    def _warn(self, code: str, message: str, fix: str) -> None:
        self.problems.append(Diagnostic.warning(code, self.span, message, fix))
