"""A game's board, and its drawing.

The SVG has no ids and styles only its own class, so any page can hold several. Each place is a
`.qd-place` whose `data-key` is the card's id, and whose origin is the place's centre.
"""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from html import escape
from typing import Literal

from msgspec import Struct

from questdeck_compiler.maps.model import printable
from questdeck_runtime.graph.terms import Speech
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.reference.board_layout import Point, placed

MOST_PLACES = 600  # that are drawn; finding room for each costs their number squared
_UNIT, _RADIUS, _MARGIN, _LINE = 132, 45, 22, 13
_HUES = (262, 38, 170, 345, 205, 95, 18, 300, 60, 230)
# Readers expect these of any map.
_NATURAL_HUES = {
    **dict.fromkeys(("sea", "ocean", "water"), 218),
    **dict.fromkeys(("river", "lake", "ice"), 188),
    **dict.fromkeys(("forest", "wood", "woods", "jungle"), 135),
    **dict.fromkeys(("beach", "sand", "desert"), 46),
    **dict.fromkeys(("swamp", "marsh"), 80),
    **dict.fromkeys(("mountain", "mountains", "hills"), 18),
}
_STYLE = (
    ".qd-board{font:600 11.5px system-ui,sans-serif;text-anchor:middle}"
    ".qd-board text{fill:var(--qd-text,#222)}"
    ".qd-board .qd-sort{font-size:9.5px;font-weight:400}"
    ".qd-board .qd-note{font-size:15px;fill:var(--qd-accent,#5636a8);paint-order:stroke;"
    "stroke:var(--qd-surface,#fff);stroke-width:6;stroke-linejoin:round}"
    ".qd-board path{fill:none;stroke:var(--qd-muted,#666);stroke-width:2.5;stroke-linecap:round}"
    ".qd-board .qd-one-way path{stroke:var(--qd-accent,#5636a8)}"
    ".qd-board .qd-blocked path{stroke:var(--qd-bad,#ab2a2a)}"
    ".qd-board .qd-blocked path:first-of-type{stroke-dasharray:1 6}"
    ".qd-board circle{stroke:hsl(var(--hue) 50% 45%);stroke-width:2.5;"
    "fill:color-mix(in srgb,hsl(var(--hue) 70% 50%) 30%,var(--qd-surface,#fff))}"
    ".qd-board a:is(:hover,:focus) circle{stroke-width:5}"
)


class Place(Struct, frozen=True):
    entry: Entry
    sort: str  # the first word printed on it, such as its ground; or else its kind
    hue: int
    word: str  # `sort` as it was written


class Border(Struct, frozen=True):
    start: str
    end: str
    crossing: Literal["open", "one-way", "blocked"]


class Board(Struct, frozen=True):
    places: dict[str, Place]  # by id
    borders: tuple[Border, ...]

    def ways(self) -> dict[str, list[tuple[Place, str]]]:
        """From each place, every neighbour with `open`, `one-way` or `blocked`."""
        found: dict[str, list[tuple[Place, str]]] = {key: [] for key in self.places}
        for border in self.borders:
            back = "open" if border.crossing == "open" else "blocked"
            found[border.start].append((self.places[border.end], border.crossing))
            found[border.end].append((self.places[border.start], back))
        return found


def board_of(catalogue: Catalogue, mission: str = "") -> Board | None:
    edition = catalogue.edition(mission)
    if not edition.board_kind:
        return None
    kinds = {k for k in edition.kinds if edition.kinds[edition.board_kind] in edition.lineage(k)}
    entries = [e for e in catalogue.in_mission(mission) if edition.cards[e.id].kind in kinds]
    sorts = {entry.id: _sort(entry, catalogue.speech) for entry in entries}
    common = Counter(sort for sort, _ in sorts.values()).most_common()
    unnatural = [sort for sort, _ in common if sort not in _NATURAL_HUES]
    hues = _NATURAL_HUES | {sort: _HUES[n % len(_HUES)] for n, sort in enumerate(unnatural)}
    places = {e.id: Place(e, sorts[e.id][1], hues[sorts[e.id][0]], sorts[e.id][0]) for e in entries}
    # As in play, a later border between the same two places replaces the earlier one.
    borders = {
        frozenset((each.start, each.end)): Border(each.start, each.end, each.crossing)
        for each in edition.borders
        if each.start != each.end and each.start in places and each.end in places
    }
    return Board(places, tuple(borders.values())) if places else None


def _sort(entry: Entry, speech: Speech) -> tuple[str, str]:
    """The place's first word value, or else its kind: as written, and as shown."""
    worded = ((str(v.items[0]), v.text) for v in entry.values if v.type.name == "word")
    return next(worded, (entry.kind, speech.name(entry.kind)))


def board_svg(
    board: Board,
    name: str,
    link: Callable[[Entry], str] | None = None,
    notes: Mapping[str, str] | None = None,
) -> str:
    """`name` is for screen readers, and `notes` go under places. Empty past `MOST_PLACES`."""
    if len(board.places) > MOST_PLACES:
        return ""
    spots = spots_of(board)
    inset = _RADIUS + _MARGIN
    points = {key: spot * _UNIT + complex(inset, inset) for key, spot in spots.items()}
    width = round(max(point.real for point in points.values()) + inset)
    height = round(max(point.imag for point in points.values()) + inset)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="qd-board" width="{width}"'
        f' height="{height}" viewBox="0 0 {width} {height}" role="group"'
        f' aria-label="{_safe(name)}"><style>{_STYLE}</style>',
        *(_border(border, points) for border in board.borders),
        *(_place(p, points[key], link(p.entry) if link else "") for key, p in board.places.items()),
        *(_note(note, points[key]) for key, note in (notes or {}).items() if key in points),
        "</svg>",
    ]
    return "\n".join(parts)


def spots_of(board: Board) -> dict[str, Point]:
    """In units of the least distance between two places."""
    borders = [(each.start, each.end) for each in board.borders]
    return placed(list(board.places), dict(_coordinates(board)), borders)


def _coordinates(board: Board) -> Iterator[tuple[str, Point]]:
    for key, place in board.places.items():
        values = {value.name: value.items[0] for value in place.entry.values}
        x, y = values.get("x"), values.get("y")
        if type(x) is int and type(y) is int:
            yield key, complex(x, y)


def _safe(text: str) -> str:
    return escape(printable(text))


def _at(point: Point) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


def _border(border: Border, points: Mapping[str, Point]) -> str:
    start, end = points[border.start], points[border.end]
    along = (end - start) / abs(end - start)
    # A line through a third place would seem to stop there, so it bends round.
    others = ((point - start) / along for point in points.values())
    between = (p.imag for p in others if _RADIUS < p.real < abs(end - start) - _RADIUS)
    nearest = min(between, key=abs, default=_UNIT)
    clear = _RADIUS + 14
    bulge = 0 if abs(nearest) > _RADIUS + 4 else nearest - (clear if nearest >= 0 else -clear)
    middle = (start + end) / 2 + along * 1j * bulge
    bend = middle + along * 1j * bulge
    drawn = f'<path d="M{_at(start)}Q{_at(bend)} {_at(end)}"/>'
    strokes = {
        "open": (),
        "one-way": ((-4 - 7j, 5), (-4 + 7j, 5)),
        "blocked": ((-6 - 6j, 6 + 6j), (-6 + 6j, 6 - 6j)),
    }[border.crossing]
    if strokes:
        sign = "".join(f"M{_at(middle + a * along)}L{_at(middle + b * along)}" for a, b in strokes)
        drawn += f'<path d="{sign}"/>'
    ends = f'data-from="{_safe(border.start)}" data-to="{_safe(border.end)}"'
    return f'<g class="qd-{border.crossing}" {ends}>{drawn}</g>'


def _note(note: str, point: Point) -> str:
    short = note if len(note) < 19 else note[:17] + "…"
    x, y = _at(point + (_RADIUS + 16) * 1j).split()
    return (
        f'<text class="qd-note" x="{x}" y="{y}"><title>{_safe(note)}</title>{_safe(short)}</text>'
    )


def _place(place: Place, point: Point, href: str) -> str:
    title = printable(place.entry.title)
    lines = textwrap.wrap(title, 11, max_lines=3, placeholder="…")
    top = 4 - len(lines) * _LINE / 2
    drawn = f'<title>{escape(title)}</title><circle r="{_RADIUS}"/>'
    drawn += "".join(
        f'<text y="{top + index * _LINE:g}">{escape(line)}</text>'
        for index, line in enumerate(lines)
    )
    sort = place.sort if len(place.sort) < 16 else place.sort[:14] + "…"
    drawn += f'<text class="qd-sort" y="{top + len(lines) * _LINE:g}">{_safe(sort)}</text>'
    if href:
        drawn = f'<a href="{escape(href)}" aria-label="{escape(title)}">{drawn}</a>'
    return (
        f'<g class="qd-place" data-key="{_safe(place.entry.id)}" style="--hue:{place.hue}"'
        f' transform="translate({_at(point)})">{drawn}</g>'
    )
