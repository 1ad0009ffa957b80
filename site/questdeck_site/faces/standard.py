"""The face and the back of a kind that has no template."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_compiler.english.pieces import spaced
from questdeck_site.catalogue import Entry, Value
from questdeck_site.faces import paragraphs as card_text
from questdeck_site.faces.icons import icon
from questdeck_site.faces.palette import GOLD, INK, PAPER, Colours, Palette
from questdeck_site.faces.placeholder_art import rays, rosette, scene
from questdeck_site.faces.shapes import Box, image, rect
from questdeck_site.faces.surface import WIDTH, Surface
from questdeck_site.faces.tints import Tint
from questdeck_site.faces.typesetting import LEADING, Block, Measured, plain

_MARGIN = 34
_INNER = WIDTH - 2 * _MARGIN
_TITLE = Box(_MARGIN + 6, 28, _INNER - 12, 78)
_ART_TOP = 112
_PADDING = 20
_GAP = 12
_MARK = 31
_NUMBER_SIZE = 46
_BADGES_IN_ROW = 5
_MOST_BADGES = 10
_WIDEST_BADGE = 190
_SMALL_POINTS = 5
_FLAVOUR_INK = "#5b5048"
# Layouts to try in turn: the text's size as a share of the usual, and the art's share of the room.
_STEPS = ((1.0, 0.46), (0.92, 0.38), (0.85, 0.3), (0.78, 0.22), (0.72, 0.14))
_LEAST_PANEL = 0.26
_LEAST_ART = 0.12
_LEAST_SCENE = 70


class _Badge(NamedTuple):
    value: Value
    number: Block
    label: Block


class _Section(NamedTuple):
    text: Measured
    fill: str
    rank: int  # the lowest takes room first


class Look(NamedTuple):
    tint: Tint
    palette: Palette
    saves_ink: bool

    def fill(self, colour: str) -> str:
        return "#fff" if self.saves_ink else colour


def front(surface: Surface, entry: Entry, values: list[Value], look: Look, art: str | None) -> str:
    tint, colours = look.tint, look.tint.colours
    ink, trim = (INK, colours.dark) if look.saves_ink else (tint.ink, GOLD)
    small = max(surface.points(_SMALL_POINTS), 19)
    rows = _badges(surface, values, small)
    in_badges = {badge.value.name for row in rows for badge in row}
    sections = _sections(surface, entry, [v for v in values if v.name not in in_badges], colours)
    footer = Box(_MARGIN + 4, surface.height - 28 - small * 1.25, _INNER - 8, small * 1.25)
    ribbon_height = small * 1.9
    fixed = ribbon_height + sum(map(_row_height, rows))
    room = footer.y - 8 - _ART_TOP - fixed
    kept = _set_text(surface, sections, room, _LEAST_ART if art else 0, look.saves_ink)
    blocks = list(kept.values())
    panel_height = min(room, max(_height(blocks), room * _LEAST_PANEL)) if blocks else 0
    if look.saves_ink or (not art and room - panel_height < _LEAST_SCENE):
        panel_height = room
    window = Box(_MARGIN, _ART_TOP, _INNER, room - panel_height)
    ribbon = Box(_MARGIN, window.bottom, _INNER, ribbon_height)
    body = Box(_MARGIN, _ART_TOP, _INNER, room + fixed)

    parts = [surface.background(look.fill(tint.frame)), rect(body, look.fill(PAPER))]
    title = _TITLE._replace(width=_TITLE.width - (2 * _MARK + _GAP) * bool(tint.mark))
    parts.append(surface.label("title", entry.title or entry.id, title, 50, "title", ink))
    parts.append(tint.badge(WIDTH - _MARGIN - _MARK, title.y + title.height / 2, _MARK))
    if window.height >= 1:
        parts.append(image(window, art) if art else scene(window, entry.id, colours))
    # `CARD · WEAPON` would say no more than `WEAPON`.
    named = 1 if entry.kinds[:-1] == ("card",) else 2
    kinds = card_text.kind_line((entry.kind_names or entry.kinds)[-named:])
    parts.append(rect(ribbon, look.fill(colours.dark)))
    parts.append(
        surface.label(
            "kind", kinds, ribbon.inset(_PADDING, 0), small * 1.1, "bold", trim, least=small
        )
    )
    y = ribbon.bottom
    for row in rows:
        parts.append(_badge_row(row, y, look))
        y += _row_height(row)
    y += _PADDING + max(0, panel_height - _height(blocks)) / 2
    for index, (section, block) in enumerate(kept.items()):
        if index:
            rule = Box(_MARGIN + _PADDING, y - _GAP, block.width, 1.5)
            parts.append(rect(rule, colours.light))
        parts.append(block.svg(_MARGIN + _PADDING, y, sections[section].fill))
        y += block.height + 2 * _GAP
    edge = (colours.mid, 7) if look.saves_ink and tint.mark else (trim, 3)
    parts.append(rect(body, "none", 3, *edge))
    parts.append(_footer(surface, entry, footer, small, ink))
    return "".join(parts)


def back(surface: Surface, kind: str, game: str, colours: Colours) -> str:
    field = Box(0, 0, WIDTH, surface.height).inset(44)
    middle = surface.height / 2
    name = Box(84, middle + 196, WIDTH - 168, 92)
    title = Box(84, middle - 288, WIDTH - 168, 92)
    return "".join(
        (
            surface.background(colours.dark),
            rays(field, 6, colours.main),
            rect(field, "none", 3, GOLD, 4),
            rect(field.inset(-10), "none", 10, GOLD, 1.5),
            f'<circle cx="{WIDTH / 2:g}" cy="{middle:.5g}" r="172" fill="{colours.mid}" '
            f'stroke="{GOLD}" stroke-width="4"/>',
            rosette(WIDTH / 2, middle, 160, kind, colours),
            *(rect(plate, colours.dark, 14, GOLD, 2) for plate in (title, name)),
            surface.label("game's title", game, title.inset(16, 6), 34, "title", GOLD, "centre"),
            surface.label("kind", _heading(kind), name.inset(16, 6), 54, "title", "#fff", "centre"),
        )
    )


def bare_back(surface: Surface, kind: str, game: str, colours: Colours) -> str:
    title, name = (Box(84, surface.height / 2 + down, WIDTH - 168, 92) for down in (-110, -10))
    return (
        surface.background("#fff")
        + surface.label("game's title", game, title, 30, "title", colours.dark, "centre")
        + surface.label("kind", _heading(kind), name, 54, "title", colours.dark, "centre")
    )


def _heading(kind: str) -> str:
    return spaced(kind)[:1].upper() + spaced(kind)[1:]


def _sections(
    surface: Surface, entry: Entry, values: list[Value], colours: Colours
) -> list[_Section]:
    """From top to bottom: short values, rules, long values such as a back story, and flavour."""
    rules = [value for value in values if card_text.is_rules(value)]
    others = [value for value in values if not card_text.is_rules(value)]
    return [
        _Section(surface.measure(paragraphs), fill, rank)
        for paragraphs, fill, rank in (
            (card_text.facts(v for v in others if not card_text.is_long(v)), colours.dark, 1),
            (card_text.facts(rules) + card_text.rules(entry), INK, 0),
            (card_text.facts(filter(card_text.is_long, others)), colours.dark, 2),
            (card_text.flavour(entry), _FLAVOUR_INK, 3),
        )
        if paragraphs
    ]


def _height(blocks: list[Block]) -> float:
    return sum(block.height + 2 * _GAP for block in blocks) + 2 * (_PADDING - _GAP)


def _set_text(
    surface: Surface, sections: list[_Section], room: float, least_art: float, is_bare: bool
) -> dict[int, Block]:
    """The blocks that are shown, by the index of their section."""
    width, usual = _INNER - 2 * _PADDING, surface.points(surface.size.points)
    steps = [
        (max(surface.least, usual * scale), art * (not is_bare), False) for scale, art in _STEPS
    ]
    steps += (surface.least, least_art, False), (surface.least, least_art, True)
    for size, art, tight in steps:
        blocks = [surface.setter.wrap(each.text, width, size, tight=tight) for each in sections]
        if _height(blocks) <= room * (1 - art) and all(block.fits for block in blocks):
            return dict(enumerate(blocks))
    order = sorted(range(len(blocks)), key=lambda index: sections[index].rank)
    ranked = [blocks[index] for index in order]
    kept = _as_much_as_fits(surface, ranked, room * (1 - least_art) - 2 * _PADDING)
    return dict(sorted(zip(order, kept, strict=False)))


def _as_much_as_fits(surface: Surface, blocks: list[Block], room: float) -> list[Block]:
    """Cut the blocks from the end, so that flavour text is dropped before rules text."""
    kept: list[Block] = []
    for index, block in enumerate(blocks):
        after = room - block.height - 2 * _GAP
        is_last = after < surface.least * LEADING
        later_rows = sum(len(later.rows) for later in blocks[index + 1 :]) if is_last else 0
        kept.append(surface.setter.shortened(block, room, later_rows))
        surface.report("text", kept[-1])
        if is_last:
            break
        room = after
    return kept


def _badges(surface: Surface, values: list[Value], small: float) -> list[list[_Badge]]:
    """Rows of badges for the numbers. One that is too long for a badge is left out."""
    numbers = [value for value in values if value.type.name == "number"][:_MOST_BADGES]
    if not numbers:
        return []
    in_row = len(numbers) if len(numbers) <= _BADGES_IN_ROW else (len(numbers) + 1) // 2
    width = min(_INNER / in_row, _WIDEST_BADGE) - 8
    badges = []
    for value in numbers:
        digits = surface.measure(plain(value.text.replace("-", "−"), "bold"))
        number = surface.setter.fit(digits, width - 44, _NUMBER_SIZE * LEADING, _NUMBER_SIZE, 28)
        words = surface.measure(plain(value.label))
        label = surface.setter.fit(words, width, small * 2.5, small * 1.1, small)
        if number.fits and label.fits:
            badges.append(_Badge(value, number, label))
    if len(badges) < len(numbers):
        return _badges(surface, [badge.value for badge in badges], small)
    return [badges[start : start + in_row] for start in range(0, len(badges), in_row)]


def _row_height(row: list[_Badge]) -> float:
    return _NUMBER_SIZE * LEADING + max(badge.label.height for badge in row) + 12


def _badge_row(row: list[_Badge], y: float, look: Look) -> str:
    palette, colours = look.palette, look.tint.colours
    height, cell = _row_height(row), _INNER / len(row)
    parts = [rect(Box(_MARGIN, y, _INNER, height), look.fill(colours.pale))]
    for index, (value, number, label) in enumerate(row):
        middle = _MARGIN + cell * (index + 0.5)
        start = middle - (number.widest + 42) / 2
        if index:
            parts.append(rect(Box(_MARGIN + cell * index, y + 12, 1.5, height - 24), colours.soft))
        parts += (
            icon(palette.icon(value.name), start, y + 14, 36, colours.main),
            number.svg(start + 42, y + 32 - number.height / 2, INK),
            label.svg(middle - label.width / 2, y + 57, colours.dark, "centre"),
        )
    return "".join(parts)


def _footer(surface: Surface, entry: Entry, box: Box, size: float, ink: str) -> str:
    origin = " · ".join(filter(None, (spaced(entry.mission), entry.source)))
    number = surface.fit(
        "number",
        surface.measure(plain(entry.number, "bold")),
        box.width / 2,
        box.height,
        size,
        size,
    )
    rest = box._replace(width=box.width - number.widest - _GAP)
    return number.svg(box.x + box.width / 2, box.y, ink, "right") + surface.label(
        "source", origin, rest, size, "text", ink, least=surface.points(_SMALL_POINTS)
    )
