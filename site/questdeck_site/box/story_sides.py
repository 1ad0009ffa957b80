"""The look of a story card. Its text is a pile of strips, which may part between any two."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import zip_longest
from typing import NamedTuple

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain as plain_words
from questdeck_runtime.graph import nodes as g
from questdeck_site.box.canvas import FAINT, HAIRLINE, WHITE, Studio, brief_label, line, moved
from questdeck_site.box.passages import Passage, Row
from questdeck_site.box.wording import Wording
from questdeck_site.faces import Face, Size
from questdeck_site.faces.model import MM_PER_POINT
from questdeck_site.faces.palette import INK, PAPER
from questdeck_site.faces.paragraphs import runs
from questdeck_site.faces.placeholder_art import rosette
from questdeck_site.faces.shapes import Box, rect
from questdeck_site.faces.surface import Surface
from questdeck_site.faces.tints import Tint
from questdeck_site.faces.typesetting import LEADING, Align, Block, Paragraph, Run, plain

_MARGIN, _PADDING, _FOOT = 3.0, 1.8, 6.2
_INDENT = 2.4
_MOST_CELLS = 30  # of a counter's track; a longer one is written down
_FONTS = {
    **dict.fromkeys(("option", "goto", "end", "check", "fact"), "bold"),
    **dict.fromkeys(("effect", "case", "pointer"), "italic"),
}


class Strip(NamedTuple):
    height: float
    svg: str  # drawn from the top left of the text
    sticks: bool = False  # to the next strip
    opens: Passage | None = None
    target: Passage | int | None = None  # a side's index, or the passage whose side it names
    drop: float = 0  # to the line that names that side
    is_option: bool = False


def side_name(chapter: str, index: int) -> str:
    return f"{chapter}.{index + 1}" if index else chapter


class Design:
    """For the sides of one chapter, which is given as its number, title and origin."""

    def __init__(
        self,
        studio: Studio,
        size: Size,
        bleed: float,
        tint: Tint,
        story: str,
        chapter: tuple[str, str, g.Origin],
        scale: float,
    ) -> None:
        self._studio, self._size, self._bleed, self._tint = studio, size, bleed, tint
        self._story, (self._number, self._title, self._origin) = story, chapter
        self._say = Wording(studio.catalogue.speech)
        self._text = self._surface()  # It gathers the faults of all the strips.
        self._em = size.points * scale * MM_PER_POINT
        self._head = size.points * MM_PER_POINT * 3.7
        self._width = size.width - 2 * (_MARGIN + _PADDING)
        self._pointer = self._em * (1.1 + 0.55 * (len(self._number) + 3))
        self.room = size.height - self._head - _FOOT - 2 * _PADDING
        self.carry_height = self._em * 1.7

    def strips(self, passage: Passage) -> list[Strip]:
        made = [self.heading(passage)]
        for before, row in zip([None, *passage.rows], passage.rows, strict=False):
            is_close = before is None or before.sort == "case"
            is_list = before and before.sort == row.sort and row.sort in ("effect", "fact")
            made += self._row(row, self._em * (0.1 if is_close or is_list else 0.42))
        return made

    def heading(self, passage: Passage, *, is_carried: bool = False) -> Strip:
        opens = None if is_carried else passage
        if not passage.mark:
            return Strip(0, "", True, opens)
        top = self._em * 0.55
        svg, width = self._badge(passage.mark + " …" * is_carried, 0, top, is_solid=True)
        middle = (top + self._em * LEADING / 2) * 1j
        svg += line((width + 1 + middle, self._width + middle), self._tint.colours.main, 0.25)
        return Strip(top + self._em * (LEADING + 0.15), svg, True, opens)

    def carry(self, passage: Passage, onto: int, has_options: bool) -> Strip:
        _ = self._say
        told = _("More options") if has_options else _("Continued")
        block = self._block([Paragraph((Run(told, "italic"),))], self._width - self._pointer)
        drop = self.carry_height - self._em * LEADING
        svg = block.svg(0, drop, FAINT, "right")
        return Strip(self.carry_height, svg, target=onto, drop=drop)

    def long_title(self, title: str) -> list[Strip]:
        """The title again, if it may be too long for the head or the foot of a card."""
        is_long = self._block(plain(title, "title"), self._width * 1.3).height > self._em * 1.5
        return self._lines([Run(title, "title")], 0, 0) if is_long else []

    def picture(self, address: str) -> Iterator[Strip]:
        if address:
            box = Box(0, 0, self._width, self.room * 0.4)
            yield Strip(box.height + 1, f'<image {box.attributes} href="{escape(address)}"/>')

    def record(self, fields: Sequence[g.Field], phrasing: Phrasing) -> Iterator[Strip]:
        """A box to tick, a track, or a line to write on, for each variable."""
        _, em = self._say, self._em
        if fields:
            told = _("Keep these with a pencil. A number stops at the ends of its track.")
            note = self._block([Paragraph((Run(told, "italic"),))], self._width, 0.8)
            rule = line((0.5j * em, self._width + 0.5j * em), HAIRLINE, 0.2)
            yield Strip(note.height + em, rule + note.svg(0, em * 0.8, FAINT), True)
        yield from self._tick_boxes([f for f in fields if f.type.name == "flag"], phrasing)
        for field in (each for each in fields if each.type.name != "flag"):
            name, start = phrasing.speech.name(field.name), field.initial
            if start is None and field.low is not None:
                start = g.Constant(field.low)
            shown = plain_words(phrasing.of(start)) if start else ""
            cells = range(field.low or 0, field.high + 1) if field.high is not None else range(0)
            told = _("starts at {0}", shown) if shown else ""
            if len(cells) > _MOST_CELLS:
                told, cells = (
                    _("starts at {0}, from {1} to {2}", shown, cells[0], cells[-1]),
                    cells[:0],
                )
            label = self._lines([Run(name, "bold"), Run(f" ({told})" * bool(told))], 0, em * 0.28)
            yield from (strip._replace(sticks=True) for strip in label)
            yield from self._track(cells, shown)

    def side(self, index: int, strips: list[Strip], places: Mapping[Passage, int]) -> Face:
        surface = self._surface()
        parts, y = [self._frame(surface, index)], self._head + _PADDING
        if strips[0].height:
            y -= self._em * 0.5  # A heading has a gap above it.
        for strip in strips:
            svg = strip.svg
            if strip.target is not None:
                onto = strip.target if isinstance(strip.target, int) else places[strip.target]
                svg += self._arrow(side_name(self._number, onto), strip.drop)
            parts.append(moved(svg, complex(_MARGIN + _PADDING, y)))
            y += strip.height
        return (self._text if not index else surface).finish("".join(parts), *surface.problems)

    def spare(self) -> Face:
        """A back that tells nothing but its deck."""
        surface, studio, (width, height) = self._surface(), self._studio, self._card
        parts = [surface.background(studio.fill(self._tint.frame))]
        if not studio.saves_ink:
            parts.append(
                rosette(width / 2, height * 0.42, width * 0.27, self._story, self._tint.colours)
            )
        title = Box(5, height * 0.66, width - 10, height * 0.2)
        parts.append(self._label(surface, self._story, title, self._em * 1.5, "title", "centre"))
        return surface.finish("".join(parts) + self._tint.badge(width / 2, height * 0.12, 3.5))

    @property
    def _card(self) -> tuple[float, float]:
        return self._size.width, self._size.height

    def _surface(self) -> Surface:
        name = f"{self._story}: {self._title}"
        return self._studio.surface(*self._card, name, self._origin, self._bleed)

    def _frame(self, surface: Surface, index: int) -> str:
        studio, tint, (width, height) = self._studio, self._tint, self._card
        em = self._size.points * MM_PER_POINT
        panel = Box(_MARGIN, self._head, width - 2 * _MARGIN, height - self._head - _FOOT)
        name, size = side_name(self._number, index), em * (1.3 if index else 1.7)
        plate = Box(_MARGIN, 2.8, min(size * (0.56 * len(name) + 0.9), width / 2), self._head - 4)
        title = Box(
            plate.x + plate.width + 1.8, 2.4, panel.width - plate.width - 2, self._head - 3.2
        )
        mark = 4.2 * bool(tint.mark)
        foot = Box(_MARGIN + mark, panel.bottom + 0.3, panel.width - mark, 3.4)
        edge = tint.colours.mid if studio.saves_ink else tint.colours.dark
        # A chapter's first side has a solid number, so that it is found at once in the deck.
        fill, ink = (WHITE, INK) if index or studio.saves_ink else (INK, WHITE)
        return "".join(
            (
                surface.background(studio.fill(tint.frame)),
                rect(panel, studio.fill(PAPER), 1, edge, 0.5 if studio.saves_ink else 0.2),
                rect(
                    plate,
                    fill,
                    1.2,
                    INK if index or studio.saves_ink else WHITE,
                    0.2 if index else 0.5,
                ),
                surface.label("number", name, plate, size, "bold", ink, "centre"),
                self._label(surface, self._title, title, em * (1 if index else 1.3), "title"),
                self._label(surface, self._story, foot, em * 0.72, "text"),
                tint.badge(_MARGIN + 1.6, foot.y + 1.8, 1.6),
            )
        )

    def _label(
        self, surface: Surface, text: str, box: Box, size: float, font: str, align: Align = "left"
    ) -> str:
        return brief_label(surface, text, box, size, font, self._studio.ink(self._tint), align)

    def _row(self, row: Row, gap: float) -> list[Strip]:
        left, font = row.depth * _INDENT, _FONTS.get(row.sort, "text")
        said = list(runs(row.words, font))
        if row.note and row.sort == "option":
            said += Run(" (", "italic"), *runs(row.note, "italic"), Run(")", "italic")
        elif row.note:
            said += Run(" " * (row.sort != "fact")), *runs(row.note)
        ink = INK if row.sort in ("prose", "option", "choice") else self._tint.colours.dark
        if row.target is None:
            strips = self._lines(said, left, gap, ink)
            sticks = row.sort in ("case", "check", "choice")
            if row.sort == "prose":  # It may part anywhere but after its first line.
                return [strips[0]._replace(sticks=len(strips) > 1), *strips[1:]]
            return [
                *(s._replace(sticks=True) for s in strips[:-1]),
                strips[-1]._replace(sticks=sticks),
            ]
        badge, width = self._badge(row.target.mark, left, gap, is_solid=False)
        first, *rest = self._lines(said, left + width + 1.3, gap, ink, self._pointer)
        first = first._replace(svg=badge + first.svg, target=row.target, drop=gap)
        first = first._replace(is_option=row.sort == "option")
        strips = [first, *rest]
        sticks = row.sort == "outcome"
        return [*(s._replace(sticks=True) for s in strips[:-1]), strips[-1]._replace(sticks=sticks)]

    def _lines(
        self, said: list[Run], left: float, gap: float, ink: str = INK, right: float = 0
    ) -> list[Strip]:
        width = max(self._width - left - right, self._em * 2)
        block = self._block([Paragraph(tuple(said))], width)
        strips = []
        for row in block.rows:
            svg = block._replace(rows=[row._replace(top=0)]).svg(left, gap, ink)
            strips.append(Strip(gap + self._em * LEADING, svg))
            gap = 0
        return strips or [Strip(gap + self._em * LEADING, "")]

    def _block(self, text: Sequence[Paragraph], width: float, scale: float = 1) -> Block:
        return self._studio.setter.wrap(self._text.measure(text), width, self._em * scale)

    def _badge(self, mark: str, x: float, y: float, *, is_solid: bool) -> tuple[str, float]:
        em, dark = self._em, self._tint.colours.dark
        text = self._text.measure(plain(mark, "bold"))
        block = self._studio.setter.fit(text, self._width * 0.6, em * 1.2, em * 0.9, em * 0.3)
        width = max(block.widest + em * 0.6, em * LEADING)
        is_dark = is_solid and not self._studio.saves_ink
        box = rect(Box(x, y, width, em * LEADING), dark if is_dark else WHITE, 0.7, dark, 0.25)
        left, top = x + (width - block.widest) / 2, y + (em * LEADING - block.height) / 2
        return box + block.svg(left, top, WHITE if is_dark else dark), width

    def _arrow(self, name: str, y: float) -> str:
        block = self._block(plain(f"→ {name}", "bold"), self._width, 0.95)
        return block.svg(0, y, self._tint.colours.dark, "right")

    def _tick_boxes(self, flags: list[g.Field], phrasing: Phrasing) -> Iterator[Strip]:
        """Two to a line, where their names are short."""
        _, em, half = self._say, self._em, self._width / 2
        box = rect(Box(0.2, em * 0.4, em * 0.95, em * 0.95), WHITE, 0.3, INK, 0.25)
        short: list[Strip] = []
        for field in flags:
            ticked = f" ({_('starts ticked')})" * (field.initial == g.Constant(True))
            said = [Run(phrasing.speech.name(field.name), "bold"), Run(ticked)]
            first, *rest = self._lines(said, em * 1.5, em * 0.28)
            first = first._replace(svg=box + first.svg)
            if len(self._lines(said, em * 1.5, 0, right=half + 1)) == 1:
                short.append(first)
            else:
                yield from (first, *rest)
        for left, right in zip_longest(short[::2], short[1::2]):
            yield left._replace(svg=left.svg + moved(right.svg, half)) if right else left

    def _track(self, cells: range, start: str) -> Iterator[Strip]:
        side = self._em * 1.65
        if not cells:
            yield Strip(side, line((side * 0.9j, self._width + side * 0.9j), HAIRLINE, 0.2))
        across = int(self._width / side)
        for first in range(0, len(cells), across):
            parts: list[str] = []
            for at, number in enumerate(cells[first : first + across]):
                box, is_start = Box(at * side, 0.3, side, side), str(number) == start
                fill = self._tint.colours.pale if is_start else WHITE
                parts += (
                    rect(box, fill, 0, INK, 0.5 if is_start else 0.15),
                    self._text.label("number", str(number), box, self._em, "text", INK, "centre"),
                )
            yield Strip(side + 0.3, "".join(parts), first + across < len(cells))
