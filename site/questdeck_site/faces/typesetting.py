"""Measures, wraps and shrinks text, so that every renderer breaks its lines at the same words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Literal, NamedTuple

from questdeck_site.faces.fonts import Font, Fonts

Align = Literal["left", "centre", "right"]

LEADING = 1.2
_PARAGRAPH_GAP = 0.3
_INDENT = 0.8
_BASELINE = 0.92
_SHRINK = 0.96
# Kerning is not measured. It mostly tightens a line; this covers the pairs that it loosens.
_SLACK = 1.015
# For a character that no font has, which the reader's own system may still draw.
_UNKNOWN_WIDTH, _UNKNOWN_WIDE_WIDTH = 0.7, 1.25
_BULLET = "• "
_ANCHORS = {"left": ("start", 0.0), "centre": ("middle", 0.5), "right": ("end", 1.0)}

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts whose lines may break at any character
_WORD = re.compile(
    f"[{_UNSPACED}][、。，！？」）]* ?"
    f"|[^ {_UNSPACED}]+?(?:(?<=\\w\\w)-(?=\\w\\w)|(?=[ {_UNSPACED}]|$)) ?"
    "| "
)
_BLANKS = re.compile(r"[ \t-\r\x85\u2028\u2029]+")
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufe00-\ufe0f\ufeff\ufffe\uffff]"
)


class Run(NamedTuple):
    text: str
    font: str = "text"


class Paragraph(NamedTuple):
    runs: tuple[Run, ...]
    depth: int = 0


class _Word(NamedTuple):
    text: str  # with the space after it, if any
    font: Font
    width: float  # without that space, in units of the font's size
    advance: float
    pieces: tuple[tuple[str, Font, float], ...] = ()  # text, font and advance, if `font` lacks some


class _Row(NamedTuple):
    left: float
    top: float
    words: list[_Word]


class Block(NamedTuple):
    """Text set at one size. `long_word` is the first word that had to be cut to fit a line."""

    rows: list[_Row]
    size: float
    width: float
    long_word: str = ""
    lost_rows: int = 0

    @property
    def height(self) -> float:
        return (self.rows[-1].top + LEADING) * self.size if self.rows else 0.0

    @property
    def widest(self) -> float:
        rows = (row.left + sum(word.advance for word in row.words) for row in self.rows)
        return max(rows, default=0.0) * self.size

    @property
    def fits(self) -> bool:
        return not (self.long_word or self.lost_rows)

    def svg(self, x: float, y: float, fill: str, align: Align = "left") -> str:
        anchor, share = _ANCHORS[align]
        lines = "".join(
            self._row(row, x, y + (row.top + _BASELINE) * self.size, share) for row in self.rows
        )
        style = f'font-size="{self.size:.4g}" fill="{escape(fill)}" text-anchor="{anchor}"'
        return f"<g {style}>{lines}</g>" if lines else ""

    def _row(self, row: _Row, x: float, y: float, share: float) -> str:
        x += share * self.width if share else row.left * self.size
        text = "".join(word.text for word in row.words)
        pieces = [p for w in row.words for p in w.pieces or ((w.text, w.font, w.advance),)]
        fonts = {font for _, font, _ in pieces}
        if len(fonts) == 1 or all(font.characters.issuperset(text) for font in fonts):
            return f'<text x="{x:.5g}" y="{y:.5g}"{_row_svg(pieces)}</text>'
        # When a font lacks part of a line, resvg and Typst set all of it in one that has the
        # whole, which may be wider. A span with its own `x` is set apart from its neighbours.
        space = row.words[-1].advance - row.words[-1].width
        x -= share * (sum(word.advance for word in row.words) - space) * self.size
        spans = []
        for font, group in groupby(pieces, key=lambda piece: piece[1]):
            texts, _, advances = zip(*group, strict=True)
            words = escape("".join(texts), quote=False)
            spans.append(f'<tspan x="{x:.5g}" {font.attributes}>{words}</tspan>')
            x += sum(advances) * self.size
        return f'<text y="{y:.5g}" text-anchor="start">{"".join(spans)}</text>'


class Measured(NamedTuple):
    """Paragraphs as words, ready to be set at any size."""

    paragraphs: list[tuple[float, float, list[_Word]]]  # first indent, later indent, words
    missing: str  # the characters that no font has


def printable(text: str) -> str:
    """The text on one line, without the characters that XML forbids."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", _BLANKS.sub(" ", text)))


def plain(text: str, font: str = "text") -> list[Paragraph]:
    return [Paragraph((Run(line, font),)) for line in text.split("\n") if line.strip()]


class Typesetter:
    def __init__(self, fonts: Fonts) -> None:
        self.fonts = fonts
        self._words: dict[tuple[str, Font], _Word] = {}

    def measure(self, paragraphs: Sequence[Paragraph]) -> Measured:
        measured, missing = [], ""
        for paragraph in paragraphs:
            words: list[_Word] = []
            for run in paragraph.runs:
                text = printable(run.text)
                font = self.fonts.choose(run.font, text)
                parts = _WORD.findall(text)
                if font.characters.issuperset(text):
                    words += [self._word(part, font) for part in parts]
                else:
                    missing += "".join(c for c in text if self._is_missing(c))
                    words += [self._word(part, self.fonts.choose(run.font, part)) for part in parts]
            if words:
                first = paragraph.depth * _INDENT
                hang = words[0].advance if words[0].text == _BULLET else 0.0
                measured.append((first, first + hang, words))
        return Measured(measured, missing)

    def fit(self, text: Measured, width: float, height: float, size: float, least: float) -> Block:
        """The largest setting that fits, or else as much as fits at `least`, ending in `…`."""
        least = min(least, size)
        while True:
            block = self.wrap(text, width, size)
            if block.height <= height and not block.long_word:
                return block
            if size <= least:
                return self.shortened(block, height)
            # Height grows with the square of the size, so shrink by the root of the excess.
            step = min(_SHRINK, 1.15 * (max(height, 0) / block.height) ** 0.5)
            size = max(least, size * step)

    def wrap(self, text: Measured, width: float, size: float, *, tight: bool = False) -> Block:
        room = width / size / _SLACK
        rows: list[_Row] = []
        top, long_word = 0.0, ""
        for first, later, words in text.paragraphs:
            later = min(later, room / 2)
            row = _Row(min(first, later), top, [])
            at = row.left
            for word in words:
                parts: Sequence[_Word] = (word,)
                if later + word.width > room:
                    long_word = long_word or word.text.strip()
                    parts = list(self._cut(word, room - later))
                for part in parts:
                    if row.words and at + part.width > room:
                        rows.append(row)
                        row, at = _Row(later, row.top + LEADING, []), later
                    row.words.append(part)
                    at += part.advance
            rows.append(row)
            top = row.top + LEADING + (0 if tight else _PARAGRAPH_GAP)
        return Block(rows, size, width, long_word)

    def shortened(self, block: Block, height: float, lost_after: int = 0) -> Block:
        """`lost_after` counts the rows of later blocks, for which there is no room either."""
        kept = [row for row in block.rows if (row.top + LEADING) * block.size <= height]
        lost = len(block.rows) - len(kept) + lost_after
        if not lost:
            return block
        # Even a box too low for one line shows its first, so that the card can be recognised.
        kept = kept or block.rows[:1]
        dots = self._word("…", self.fonts.choose("bold", "…"))
        last, room = kept[-1], block.width / block.size / _SLACK - dots.width
        while last.words and last.left + sum(word.advance for word in last.words) > room:
            word = last.words.pop()
            if not last.words:
                last.words.append(next(self._cut(word, room - last.left)))
                break
        last.words.append(dots)
        return block._replace(rows=kept, lost_rows=lost)

    def _cut(self, word: _Word, room: float) -> Iterator[_Word]:
        start, used = 0, 0.0
        for index, character in enumerate(word.text):
            width = self._width(character, word.font)
            if index > start and used + width > room and character != " ":
                yield self._word(word.text[start:index], word.font)
                start, used = index, 0.0
            used += width
        yield self._word(word.text[start:], word.font)

    def _word(self, text: str, font: Font) -> _Word:
        word = self._words.get((text, font))
        if word is None:
            advance = sum(self._width(character, font) for character in text)
            space = self._width(" ", font) if text.endswith(" ") else 0.0
            pieces = () if font.characters.issuperset(text) else tuple(self._pieces(text, font))
            word = self._words[text, font] = _Word(text, font, advance - space, advance, pieces)
        return word

    def _pieces(self, text: str, font: Font) -> Iterator[tuple[str, Font, float]]:
        """Each character goes in the font in which it is measured."""
        for used, group in groupby(text, key=lambda each: self._font_for(each, font)):
            part = "".join(group)
            yield part, used, sum(self._width(character, used) for character in part)

    def _font_for(self, character: str, font: Font) -> Font:
        return font if character in font.characters else self.fonts.having(character) or font

    def _width(self, character: str, font: Font) -> float:
        width = self._font_for(character, font).widths.get(character)
        if width is not None:
            return width
        is_wide = unicodedata.east_asian_width(character) in "WF"
        return _UNKNOWN_WIDE_WIDTH if is_wide else _UNKNOWN_WIDTH

    def _is_missing(self, character: str) -> bool:
        return unicodedata.category(character) != "Cf" and not self.fonts.having(character)


def _row_svg(pieces: list[tuple[str, Font, float]]) -> str:
    """The rest of a `<text>` tag, and its content."""
    runs = [
        (font, "".join(piece[0] for piece in group))
        for font, group in groupby(pieces, key=lambda piece: piece[1])
    ]
    if len(runs) == 1:
        return f" {runs[0][0].attributes}>{escape(runs[0][1].strip(), quote=False)}"
    runs[-1] = runs[-1][0], runs[-1][1].rstrip()
    return ">" + "".join(
        f"<tspan {font.attributes}>{escape(text, quote=False)}</tspan>" for font, text in runs
    )
