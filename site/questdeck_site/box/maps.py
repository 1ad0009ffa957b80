"""Draws a board's map at playing size, whole or as tiles. All of it can be read in grey."""

from __future__ import annotations

from cmath import rect as polar
from collections.abc import Iterable, Iterator
from itertools import product
from math import ceil, pi
from typing import NamedTuple

from questdeck_runtime.letters import letter
from questdeck_site.box.canvas import FAINT, HAIRLINE, WHITE, Studio, circle, line, moved
from questdeck_site.box.cutouts import MARGIN, Cutout, Paper, joined
from questdeck_site.box.map_layout import NAME, Edge, Layout, Shape
from questdeck_site.box.wording import Wording
from questdeck_site.faces import Face
from questdeck_site.faces.icons import icon
from questdeck_site.faces.palette import INK, PAPER, Colours, shades
from questdeck_site.faces.shapes import Box, rect
from questdeck_site.reference.board import Board, Border, Place
from questdeck_site.reference.board_layout import Point

OVERLAP = 10.0
_EDGE, _TITLE, _KEY_ROW, _KEY_WIDTH = 6.0, 16.0, 10.0, 46.0
_FOOT = 5.0  # under a tile, for its name
_TARGET = 2.4  # from its middle to the end of an arm
_TARGET_SHARES = [each / 50 for each in (*range(10, 23), *range(9, 4, -1))]  # of a join, best first
_NATURAL_SIGNS = {
    **dict.fromkeys(("sea", "ocean", "water"), "waves"),
    **dict.fromkeys(("river", "lake"), "drop"),
    **dict.fromkeys(("forest", "wood", "woods", "jungle"), "tree"),
    **dict.fromkeys(("beach", "sand", "desert"), "sun"),
    **dict.fromkeys(("swamp", "marsh"), "reeds"),
    **dict.fromkeys(("mountain", "mountains", "hills"), "peak"),
}
_SIGNS = ("diamond", "hexagon", "star", "triangle", "moon", "tiles", "spark", "shield", "bolt",
          "key", "flame", "leaf", "eye", "coin", "book", "heart")  # fmt: skip
# Strokes in a square of side 24, for the signs that are not built-in icons.
_STROKES = {
    "waves": "M1 9q3.7-6 7.3 0t7.4 0t7.3 0M1 17q3.7-6 7.3 0t7.4 0t7.3 0",
    "reeds": "M3 21h18M12 21V3M8 21Q8 12 3 8M16 21q0-9 5-13",
    "tree": "M12 23v-5M3 18h18L12 2Z",
}


class _Part(NamedTuple):
    box: Box
    svg: str


class Map:
    def __init__(self, board: Board, layout: Layout, studio: Studio, title: str) -> None:
        self._board, self._layout, self._studio, self._title = board, layout, studio, title
        self._say = Wording(studio.catalogue.speech)
        self._sorts = {place.word: place for place in board.places.values()}
        others = [word for word in self._sorts if word not in _NATURAL_SIGNS]
        self._signs = _NATURAL_SIGNS | {w: _SIGNS[n % len(_SIGNS)] for n, w in enumerate(others)}
        # A terrain that `colour-by` follows looks as it does on the cards.
        tints = ((place, studio.tints.of(place.entry)) for place in self._sorts.values())
        self._tints = {p.word: tint for p, tint in tints if tint and tint.name == p.sort}
        self._signs |= {word: tint.mark for word, tint in self._tints.items()}
        self._names: list[Box] = []
        first = next(iter(board.places.values())).entry
        self._surface = studio.surface(100, 100, title, first.origin)
        parts = [*self._regions()] if layout.regions else [*self._paths(), *self._spaces()]
        around = _bounds(p for b, _ in parts for p in _corners(b))
        self.width = float(ceil(max(around.width + 2 * _EDGE, 3 * _KEY_WIDTH)))
        shift = complex((self.width - around.width) / 2 - around.x, _TITLE + _EDGE - around.y)
        self._parts = [_Part(_shifted(box, shift), moved(svg, shift)) for box, svg in parts]
        self._names = [_shifted(box, shift) for box in self._names]
        self._parts += self._margins(_TITLE + around.height + 2 * _EDGE)
        self.height = float(ceil(max(part.box.bottom for part in self._parts) + _EDGE))
        self._blank = self._surface.finish("")  # for its fonts and its faults

    def whole(self, margin: float = 0) -> Face:
        body = moved(self._drawn(self._parts), margin * (1 + 1j))
        return joined(self.width + 2 * margin, self.height + 2 * margin, body, [self._blank])

    def grid(self, paper: Paper) -> tuple[int, int, Paper]:
        """The columns and rows of the fewest sheets, and which way round those lie."""

        def tiling(sheet: Paper) -> tuple[int, int, Paper]:
            room = sheet[0] - 2 * MARGIN, sheet[1] - 2 * MARGIN - _FOOT
            columns, rows = (
                max(1, ceil((length - OVERLAP) / (most - OVERLAP)))
                for length, most in zip((self.width, self.height), room, strict=True)
            )
            return columns, rows, sheet

        return min(map(tiling, (paper, paper[::-1])), key=lambda each: each[0] * each[1])

    def tiles(self, paper: Paper) -> Iterator[Cutout]:
        """Row by row. Each repeats a strip of those to its left and above it."""
        _, (columns, rows, sheet) = self._say, self.grid(paper)
        across, down = (self.width - OVERLAP) / columns, (self.height - OVERLAP) / rows
        for row, column in product(range(rows), range(columns)):
            view = Box(column * across, row * down, across + OVERLAP, down + OVERLAP)
            corner = complex(sheet[0] - view.width, sheet[1] - _FOOT - view.height) / 2
            on_sheet = view._replace(x=corner.real, y=corner.imag)
            seen = (part for part in self._parts if _meet(part.box, view))
            shift = corner - complex(view.x, view.y)
            body = _clipped(moved(self._drawn(seen), shift), on_sheet)
            joins = (column > 0, row > 0, column < columns - 1, row < rows - 1)
            name = f"{letter(row)}{column + 1}"
            told = _("Row {0}, sheet {1} of {2}", letter(row), column + 1, columns)
            foot = Box(MARGIN + 8, on_sheet.bottom + 0.5, sheet[0] - 2 * MARGIN - 16, _FOOT - 0.5)
            text = f"{name} · {told} · {self._title}"
            body += _ticks(on_sheet, *joins)
            body += "".join(_target(at + shift) for at in self._targets(view, *joins))
            body += self._surface.label("title", text, foot, 3, "text", FAINT, "centre")
            yield Cutout(name, joined(*sheet, body, [self._blank]))

    def _targets(
        self, view: Box, left: bool, top: bool, right: bool, bottom: bool
    ) -> Iterator[Point]:
        """Two on each join, clear of names. They are on both sheets, to be made whole."""
        corner, across, down = complex(view.x, view.y), complex(view.width), view.height * 1j
        joins = (
            (left, corner, down),
            (top, corner, across),
            (right, corner + across - OVERLAP, down),
            (bottom, corner + down - OVERLAP * 1j, across),
        )
        names = [name.inset(-_TARGET) for name in self._names if _meet(name.inset(-_TARGET), view)]
        for start, along in (join for has_join, *join in joins if has_join):
            for shares in (_TARGET_SHARES, [1 - each for each in _TARGET_SHARES]):
                spots = [start + along * share for share in shares]
                yield min(spots, key=lambda at: any(_meet(_bounds([at]), each) for each in names))

    def _drawn(self, parts: Iterable[_Part]) -> str:
        ground = rect(Box(0, 0, self.width, self.height), self._studio.fill(PAPER), 0, INK, 0.3)
        return ground + "".join(part.svg for part in parts)

    def _colours(self, place: Place) -> Colours:
        tint = self._tints.get(place.word)
        return tint.colours if tint else shades(place.hue, 0.45, 0.36)

    def _sign(self, place: Place, at: Point, size: float, colour: str) -> str:
        name, corner = self._signs[place.word], at - size * (0.5 + 0.5j)
        if name not in _STROKES:
            return icon(name, corner.real, corner.imag, size, colour)
        stroke = f'fill="none" stroke="{colour}" stroke-width="2.6" stroke-linecap="round"'
        scaled = f'transform="scale({size / 24:.4g})" stroke-linejoin="round"'
        return moved(f'<path {scaled} {stroke} d="{_STROKES[name]}"/>', corner)

    def _name(self, place: Place, box: Box, size: float) -> str:
        """Its title, over its terrain unless the title begins with that."""
        label, title = self._surface.label, place.entry.title
        self._names.append(box)
        if len(self._sorts) == 1 or title.casefold().startswith(place.sort.casefold()):
            return label("title", title, box, size, "title", INK, "centre")
        upper = box._replace(height=box.height - 4.5)
        lower = Box(box.x, upper.bottom, box.width, 4.5)
        return label("title", title, upper, size, "title", INK, "centre") + label(
            "terrain", place.sort, lower, 3.4, "italic", INK, "centre"
        )

    def _lettering(self, place: Place, shape: Shape) -> str:
        centre, radius, colours = shape.centre, shape.radius, self._colours(place)
        box = Box(centre.real - radius * 0.78, centre.imag - 8.5, radius * 1.56, 17)
        turns = (0.25, 0.75) if self._studio.saves_ink else (0.13, 0.25, 0.37, 0.63, 0.75, 0.87)
        ring = (centre + polar(radius * 0.66, 2 * pi * turn) for turn in turns)
        signs = "".join(self._sign(place, at, radius * 0.22, colours.mid) for at in ring)
        return signs + self._name(place, box, 5)

    def _regions(self) -> Iterator[_Part]:
        crossings = {frozenset((b.start, b.end)): b for b in self._board.borders}
        edges = []
        for key, region in self._layout.regions.items():
            place, corners = self._board.places[key], [edge.start for edge in region]
            fill = self._studio.fill(self._colours(place).light)
            svg = line(corners, fill, 0.1, fill=fill)
            yield _Part(_bounds(corners), svg + self._lettering(place, self._layout.shapes[key]))
            edges += [(key, edge) for edge in region if not edge.neighbour or key < edge.neighbour]
        for key, edge in edges:
            border = crossings.get(frozenset((key, edge.neighbour)))
            yield _Part(_bounds(edge[:2]).inset(-6), self._edge(edge, border))

    def _edge(self, edge: Edge, border: Border | None) -> str:
        if border is None or border.crossing == "blocked":
            return _wall(edge.start, edge.end, 2.4 if edge.neighbour else 0.8)
        svg = line(edge[:2], INK, 0.5, "2 1.6")
        if border.crossing == "one-way":
            start, end = (self._layout.shapes[key].centre for key in (border.start, border.end))
            spots = (edge.start + (edge.end - edge.start) * share for share in (0.28, 0.72))
            svg += "".join(_arrow(at, end - start) for at in spots)
        return svg

    def _spaces(self) -> Iterator[_Part]:
        for key, shape in self._layout.shapes.items():
            place, box = self._board.places[key], _box(shape)
            colours = self._colours(place)
            fill = self._studio.fill(colours.pale if shape.reach else colours.light)
            svg = rect(box, fill, shape.radius, colours.dark, 0.8)
            if shape.reach:
                room = Box(box.x + 3, box.y + NAME + 3, box.width - 6, box.height - NAME - 6)
                middle = complex(shape.centre.real, room.y + room.height / 2)
                svg += rect(room, "none", 3, colours.soft, 0.4)
                svg += self._sign(place, middle, 18, colours.soft)
                svg += self._name(place, Box(room.x, box.y + 1, room.width, NAME + 1), 6)
            else:
                svg += self._lettering(place, shape)
            yield _Part(box.inset(-1), svg)

    def _paths(self) -> Iterator[_Part]:
        for border in self._board.borders:
            points = self._route(border)
            ends = self._layout.shapes[border.start], self._layout.shapes[border.end]
            clear = [p for p in points if all(_gap(each, p) > 0 for each in ends)] or points
            at = points.index(clear[len(clear) // 2])
            way = points[min(at + 1, len(points) - 1)] - points[max(at - 1, 0)]
            yield _Part(_bounds(points).inset(-6), _path(points, border.crossing, points[at], way))

    def _route(self, border: Border) -> list[Point]:
        """Straight, or else bent round the places that it would seem to stop at."""
        shapes = self._layout.shapes
        start, end = shapes[border.start].centre, shapes[border.end].centre
        length = abs(end - start)
        others = [
            shape
            for key, shape in shapes.items()
            if key not in (border.start, border.end)
            and abs(shape.centre - start) + abs(shape.centre - end) < 1.6 * length + abs(shape.half)
        ]
        shares, tried = [n / 48 for n in range(49)], []
        for bend in (0, *(side * step / 10 for step in range(1, 7) for side in (1, -1))):
            points = [start + (end - start) * (t + 4j * bend * t * (1 - t)) for t in shares]
            tried.append((sum(_gap(each, p) < 2 for each in others for p in points), points))
            if not tried[-1][0]:
                break
        return min(tried, key=lambda each: each[0])[1]

    def _margins(self, top: float) -> Iterator[_Part]:
        """The title above the map, and the key below it."""
        title = Box(_EDGE, 3, self.width - 2 * _EDGE, _TITLE)
        yield _Part(
            title, self._surface.label("title", self._title, title, 11, "title", INK, "centre")
        )
        entries = list(self._key())
        across = min(int(title.width / _KEY_WIDTH), len(entries)) or 1
        left = (self.width - across * _KEY_WIDTH) / 2
        for index, (sample, words) in enumerate(entries):
            x, y = left + index % across * _KEY_WIDTH, top + index // across * _KEY_ROW
            box = Box(x + 17, y, _KEY_WIDTH - 18, _KEY_ROW - 1)
            svg = moved(sample, complex(x + 8, y + box.height / 2))
            svg += self._surface.label("key", words, box, 3.8, "text", INK)
            yield _Part(Box(x, y, _KEY_WIDTH, _KEY_ROW), svg)

    def _key(self) -> Iterator[tuple[str, str]]:
        _ = self._say
        for place in self._sorts.values() if len(self._sorts) > 1 else ():
            colours = self._colours(place)
            swatch = rect(
                Box(-7, -4, 14, 8), self._studio.fill(colours.light), 1, colours.dark, 0.2
            )
            yield swatch + self._sign(place, 0j, 6, colours.dark), place.sort
        names = {"open": _("may be crossed"), "one-way": _("one way only"), "blocked": _("blocked")}
        used = {border.crossing for border in self._board.borders}
        for crossing in (each for each in names if each in used):
            if not self._layout.regions:
                sample = _path([-7, 7], crossing, 0j, 1)
            elif crossing == "blocked":
                sample = _wall(-6, 6, 2.4)
            else:
                sample = line((-7, 7), INK, 0.5, "2 1.6") + _arrow(0j, -1j) * (crossing != "open")
            yield sample, names[crossing]


def _wall(start: Point, end: Point, width: float) -> str:
    return line((start, end), INK, width, fill=INK)


def _path(points: list[Point], crossing: str, middle: Point, way: Point) -> str:
    if crossing == "blocked":
        bar = way / abs(way) * 4.5j
        return line(points, FAINT, 0.6, "1 1.5") + _wall(middle - bar, middle + bar, 2.4)
    return line(points, HAIRLINE, 2.2) + _arrow(middle, way) * (crossing == "one-way")


def _arrow(at: Point, way: Point) -> str:
    outline = (4.5, 3.8j, 1.5j, -4 + 1.5j, -4 - 1.5j, -1.5j, -3.8j)
    return line((at + each * way / abs(way) for each in outline), WHITE, 0.5, fill=INK)


def _ticks(box: Box, left: bool, top: bool, right: bool, bottom: bool) -> str:
    """The ends of a line to cut along on the left and the top, or to glue up to on the others."""
    start, end = complex(box.x, box.y), complex(box.x + box.width, box.bottom)
    parts = []
    for has_join, x in ((left, start.real), (right, end.real - OVERLAP)):
        ticks = ((start.imag - 4, start.imag - 0.5), (end.imag + 0.5, end.imag + 4))
        parts += [line((complex(x, a), complex(x, b))) for a, b in ticks if has_join]
    for has_join, y in ((top, start.imag), (bottom, end.imag - OVERLAP)):
        ticks = ((start.real - 4, start.real - 0.5), (end.real + 0.5, end.real + 4))
        parts += [line((complex(a, y), complex(b, y))) for a, b in ticks if has_join]
    return "".join(parts)


def _target(at: Point) -> str:
    arms = (line((at - arm, at + arm), INK, 0.15) for arm in (_TARGET, _TARGET * 1j))
    return circle(at, 1.5, "none", INK, 0.15) + "".join(arms)


def _clipped(svg: str, view: Box) -> str:
    outline = rect(view.inset(-0.15), WHITE)
    return f'<clipPath id="tile">{outline}</clipPath><g clip-path="url(#tile)">{svg}</g>'


def _gap(shape: Shape, point: Point) -> float:
    return shape.gap_to(Shape(point, 0j, 0))


def _box(shape: Shape) -> Box:
    return _bounds((shape.centre - shape.half, shape.centre + shape.half))


def _shifted(box: Box, by: Point) -> Box:
    return box._replace(x=box.x + by.real, y=box.y + by.imag)


def _corners(box: Box) -> tuple[Point, Point]:
    return complex(box.x, box.y), complex(box.x + box.width, box.bottom)


def _bounds(points: Iterable[Point]) -> Box:
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def _meet(first: Box, second: Box) -> bool:
    is_across = first.x < second.x + second.width and second.x < first.x + first.width
    return is_across and first.y < second.bottom and second.y < first.bottom
