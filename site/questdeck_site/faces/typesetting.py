"""Measures, wraps and shrinks text, so that every renderer breaks its lines at the same words."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Literal, NamedTuple

from questdeck_site.faces.fonts import Font, Fonts
from questdeck_site.faces.icons import drawn
from questdeck_site.faces.model import Icon
from questdeck_site.faces.shapes import Box, rect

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
# Unicode's marks of direction, since resvg and Typst ignore SVG's `direction`. Without the one
# in the middle, a last space would go to the right.
_LEFTWARD, _END_LEFTWARD = "\u202b", "\u200f\u202c"
# Icons and badges, in units of the font's size.
_ICON_HEIGHT, _ICON_ASCENT, _ICON_MARGIN, _WIDEST_ICON = 0.92, 0.78, 0.06, 4.0
_BADGE_TEXT, _BADGE_PADDING, _BADGE_RISE = 0.76, 0.22, 0.07
_ANCHORS = {"left": ("start", 0.0), "centre": ("middle", 0.5), "right": ("end", 1.0)}

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts whose lines may break at any character
_OPENERS = "「『（【〈《〔［"  # which may not end a line
# These may not start one.
_CLOSERS = "、。，．！？：；」』）】〉》〕］…・ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
_WORD = re.compile(
    f"[{_OPENERS}]*[{_UNSPACED}][{_CLOSERS}]* ?"
    f"|[^ {_UNSPACED}]+?(?:(?<=\\w\\w)-(?=\\w\\w)|(?=[ {_OPENERS}{_UNSPACED}]|$)) ?"
    "| "
)
_OPEN_END = re.compile(f"[ {_UNSPACED}]")
_BLANKS = re.compile(r"[ \t-\r\x85\u2028\u2029]+")
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufe00-\ufe0f\ufeff\ufffe\uffff]"
)


class Run(NamedTuple):
    text: str
    font: str = "text"
    icon: str = ""  # the name of one, for which `text` stands in
    is_break: bool = False


class Paragraph(NamedTuple):
    runs: tuple[Run, ...]
    depth: int = 0


class _Word(NamedTuple):
    text: str  # with the space after it, if any
    font: Font
    width: float  # without that space, in units of the font's size
    advance: float
    pieces: tuple[tuple[str, Font, float], ...] = ()  # text, font and advance, if `font` lacks some
    icon: Icon | None = None  # drawn in place of the text, or as a badge around it
    is_joined: bool = False  # to the word before it, with no place for a line to break


class _Row(NamedTuple):
    left: float
    top: float
    words: list[_Word]
    is_leftward: bool = False  # in a paragraph that is read from right to left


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
            self._line(row, x, y + (row.top + _BASELINE) * self.size, share, fill)
            for row in self.rows
        )
        style = f'font-size="{self.size:.4g}" fill="{escape(fill)}" text-anchor="{anchor}"'
        return f"<g {style}>{lines}</g>" if lines else ""

    def _line(self, row: _Row, x: float, y: float, share: float, fill: str) -> str:
        """The words between icons are each placed by themselves."""
        if not any(word.icon for word in row.words):
            return self._row(row, x, y, share) if row.words else ""
        space = row.words[-1].advance - row.words[-1].width
        spare = self.width - (sum(word.advance for word in row.words) - space) * self.size
        x += share * spare if share else row.left * self.size
        parts = []
        for is_icon, group in groupby(row.words, lambda word: bool(word.icon)):
            words = list(group)
            while words and (is_icon or words[0].text == " "):
                parts.append(self._icon(words[0], x, y, fill))
                x += words.pop(0).advance * self.size
            if words:
                parts.append(self._row(_Row(0, 0, words), x, y, 0))
                x += sum(word.advance for word in words) * self.size
        return f'<g text-anchor="start">{"".join(parts)}</g>'

    def _icon(self, word: _Word, x: float, y: float, fill: str) -> str:
        if word.icon is None:
            return ""
        size = self.size
        left, top = x + _ICON_MARGIN * size, y - _ICON_ASCENT * size
        width, height = (word.width - 2 * _ICON_MARGIN) * size, _ICON_HEIGHT * size
        if not word.icon.is_badge:
            return drawn(word.icon, Box(left, top, width, height), fill)
        outline = rect(Box(left, top, width, height), "none", size / 4, fill, size / 18)
        return (
            f'{outline}<text x="{left + width / 2:.5g}" y="{y - _BADGE_RISE * size:.5g}" '
            f'font-size="{_BADGE_TEXT * size:.4g}" text-anchor="middle"'
            f"{_row_svg(list(word.pieces or [(word.text, word.font, 0.0)]))}</text>"
        )

    def _row(self, row: _Row, x: float, y: float, share: float) -> str:
        x += share * self.width if share else row.left * self.size
        text = "".join(word.text for word in row.words)
        pieces = [p for w in row.words for p in w.pieces or ((w.text, w.font, w.advance),)]
        fonts = {font for _, font, _ in pieces}
        if len(fonts) == 1 or all(font.characters.issuperset(text) for font in fonts):
            return f'<text x="{x:.5g}" y="{y:.5g}"{_row_svg(pieces, row.is_leftward)}</text>'
        # When a font lacks part of a line, resvg and Typst set all of it in one that has the
        # whole, which may be wider. A span with its own `x` is set apart from its neighbours.
        space = row.words[-1].advance - row.words[-1].width
        x -= share * (sum(word.advance for word in row.words) - space) * self.size
        spans = []
        groups = [(font, [*group]) for font, group in groupby(pieces, key=lambda piece: piece[1])]
        for font, group in reversed(groups) if row.is_leftward else groups:
            texts, _, advances = zip(*group, strict=True)
            words = escape("".join(texts), quote=False)
            words = f"{_LEFTWARD}{words}{_END_LEFTWARD}" if row.is_leftward else words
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
    def __init__(self, fonts: Fonts, icons: Callable[[str], Icon] = Icon) -> None:
        self.fonts = fonts
        self._icons = icons
        self._words: dict[tuple[str, Font], _Word] = {}

    def measure(self, paragraphs: Sequence[Paragraph]) -> Measured:
        measured, missing = [], ""
        for paragraph in paragraphs:
            words: list[_Word] = []
            for run in paragraph.runs:
                added, lacking = self._words_of(run)
                missing += lacking
                if words and added and words[-1].text.endswith(" ") and added[0].text == " ":
                    del added[0]  # Renderers draw two spaces as one.
                if words and added and _are_joined(words[-1], added[0]):
                    added[0] = added[0]._replace(is_joined=True)
                words += added
            if words:
                first = paragraph.depth * _INDENT
                hang = words[0].advance if words[0].text == _BULLET else 0.0
                measured.append((first, first + hang, words))
        return Measured(measured, missing)

    def _words_of(self, run: Run) -> tuple[list[_Word], str]:
        """Also the characters that no font has."""
        if run.is_break:
            return [_Word("\n", self.fonts.named[run.font], 0, 0)], ""
        if run.icon:
            return self._icon(self._icons(run.icon))
        text = printable(run.text)
        font = self.fonts.choose(run.font, text)
        parts = _WORD.findall(text)
        if font.characters.issuperset(text):
            return [self._word(part, font) for part in parts], ""
        missing = "".join(filter(self._is_missing, text))
        return [self._word(part, self.fonts.choose(run.font, part)) for part in parts], missing

    def _icon(self, icon: Icon) -> tuple[list[_Word], str]:
        label = printable(icon.label).strip()
        word = self._word(label, self.fonts.choose("bold", label))
        if icon.is_badge:
            width = word.width * _BADGE_TEXT + 2 * _BADGE_PADDING
        else:
            width = min(icon.aspect * _ICON_HEIGHT, _WIDEST_ICON)
        width += 2 * _ICON_MARGIN
        missing = "".join(filter(self._is_missing, label)) if icon.is_badge else ""
        return [word._replace(width=width, advance=width, icon=icon)], missing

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
            row = _Row(min(first, later), top, [], _is_leftward(words))
            at = row.left
            for index, word in enumerate(words):
                whole = 0 if word.is_joined else _joined_width(words, index)
                is_break = word.text == "\n"
                if is_break or (row.words and at + whole > room >= later + whole):
                    rows.append(row)
                    row, at = _Row(later, row.top + LEADING, [], row.is_leftward), later
                if is_break or (word.text == " " and word.is_joined and not row.words):
                    continue
                parts: Sequence[_Word] = (word,)
                if later + word.width > room:
                    long_word = long_word or word.text.strip()
                    parts = list(self._cut(word, room - later))
                for part in parts:
                    if row.words and at + part.width > room and (part.width or part.text != " "):
                        rows.append(row)
                        row, at = _Row(later, row.top + LEADING, [], row.is_leftward), later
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


def _are_joined(before: _Word, word: _Word) -> bool:
    if word.text == " ":
        return True
    ends = (before.text[-1:] * (not before.icon), word.text[:1] * (not word.icon))
    return "\n" not in ends and not any(map(_OPEN_END.match, ends))


def _joined_width(words: list[_Word], start: int) -> float:
    """Of a word and those that are joined to it."""
    end = start + 1
    while end < len(words) and words[end].is_joined:
        end += 1
    if end == start + 1:
        return words[start].width
    return sum(word.advance for word in words[start : end - 1]) + words[end - 1].width


def _is_leftward(words: list[_Word]) -> bool:
    """Whether most of its letters are of a script such as Arabic or Hebrew."""
    text = "".join(word.text for word in words)
    if text.isascii():
        return False
    ways = Counter(map(unicodedata.bidirectional, text))
    return ways["R"] + ways["AL"] > ways["L"]


def _row_svg(pieces: list[tuple[str, Font, float]], is_leftward: bool = False) -> str:
    """The rest of a `<text>` tag, and its content."""
    runs = [
        (font, "".join(piece[0] for piece in group))
        for font, group in groupby(pieces, key=lambda piece: piece[1])
    ]
    if is_leftward:
        runs[0] = runs[0][0], _LEFTWARD + runs[0][1].lstrip()
        runs[-1] = runs[-1][0], runs[-1][1].rstrip() + _END_LEFTWARD
    if len(runs) == 1:
        return f" {runs[0][0].attributes}>{escape(runs[0][1].strip(), quote=False)}"
    runs[-1] = runs[-1][0], runs[-1][1].rstrip()
    return ">" + "".join(
        f"<tspan {font.attributes}>{escape(text, quote=False)}</tspan>" for font, text in runs
    )
