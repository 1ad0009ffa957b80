"""The shapes of a board's places at playing size. Lengths are millimetres."""

from __future__ import annotations

from cmath import rect as polar
from collections.abc import Collection, Mapping
from itertools import combinations
from math import ceil, hypot, pi, sqrt
from typing import NamedTuple

from questdeck_site.box.tokens import BASE, FIGURE, MARKER
from questdeck_site.faces import Size
from questdeck_site.reference.board import Board, spots_of
from questdeck_site.reference.board_layout import Point, normalised

NAME = 11.0  # the height of a place's name and terrain
_PATH = 13.0  # between two places, for a border and its arrow
_MOST_FIGURES = 6  # that a place has room for at once
_SHORTEST_BORDER = 0.2  # of the distance between two regions


class Shape(NamedTuple):
    """A rectangle with round corners about `centre`, which is a disc if `reach` is nothing."""

    centre: Point
    reach: complex  # from the centre to where a corner's curve has its own centre
    radius: float

    @property
    def half(self) -> complex:
        return self.reach + self.radius * (1 + 1j)

    def gap_to(self, other: Shape) -> float:
        apart, reach = other.centre - self.centre, self.reach + other.reach
        across, down = abs(apart.real) - reach.real, abs(apart.imag) - reach.imag
        return hypot(max(across, 0), max(down, 0)) - self.radius - other.radius


class Edge(NamedTuple):
    start: Point
    end: Point
    neighbour: str  # or nothing, at the coast


class Layout(NamedTuple):
    """With `regions` the places touch, and their borders are their edges."""

    shapes: dict[str, Shape]
    regions: dict[str, list[Edge]]


def laid_out(board: Board, card_places: Collection[str], card: Size, players: int) -> Layout:
    """As small as it can be, with room on each place for the figures or the card that it holds."""
    spots, radius = spots_of(board), _radius(min(players, _MOST_FIGURES))
    # The coordinates of hexagons are often whole numbers, and so too low or too narrow.
    for stretch in () if card_places else (1, sqrt(3), 1 / sqrt(3)):
        unit = 2 * radius + 6
        stretched = {key: complex(spot.real, spot.imag * stretch) for key, spot in spots.items()}
        points = {key: spot * unit for key, spot in normalised(stretched).items()}
        if regions := _regions(board, points, unit):
            return Layout({key: Shape(at, 0j, unit / 2) for key, at in points.items()}, regions)
    reach = complex(card.width / 2 - 1, (card.height + NAME) / 2 - 1)
    shapes = {
        key: Shape(spot, reach, 4) if key in card_places else Shape(spot, 0j, radius)
        for key, spot in spots.items()
    }
    unit = 2 * min(each.radius for each in shapes.values())
    for first, second in combinations(shapes.values(), 2):
        while _scaled(first, unit).gap_to(_scaled(second, unit)) < _PATH:
            unit *= 1.01
    return Layout({key: _scaled(each, unit) for key, each in shapes.items()}, {})


def _radius(figures: int) -> float:
    """Of a disc that holds so many, and is never too small for a marker beside one."""
    columns = ceil(sqrt(figures * BASE / FIGURE))
    block = hypot(columns * (FIGURE + 1), ceil(figures / columns) * (BASE + 1))
    return max(block, hypot(MARKER, MARKER + BASE + 2)) / 2


def _scaled(shape: Shape, unit: float) -> Shape:
    return Shape(shape.centre * unit, shape.reach, shape.radius)


def _regions(board: Board, points: Mapping[str, Point], unit: float) -> dict[str, list[Edge]]:
    """Each place's share of the plane. Empty unless those that touch are those with borders."""
    regions = {key: _region(key, points, unit) for key in points}
    touching = {
        frozenset((key, edge.neighbour))
        for key, edges in regions.items()
        for edge in edges
        if edge.neighbour and abs(edge.end - edge.start) > _SHORTEST_BORDER * unit
    }
    borders = {frozenset((each.start, each.end)) for each in board.borders}
    # A track or a tree, which has no more borders than places, reads better as paths.
    is_map = borders <= touching and len(borders) > max(0.8 * len(touching), len(points))
    return regions if is_map else {}


def _region(key: str, points: Mapping[str, Point], unit: float) -> list[Edge]:
    centre = points[key]
    corners = [(centre + polar(unit * 0.74, pi * (n + 0.5) / 8), "") for n in range(16)]
    for other, point in points.items():
        if other != key and abs(point - centre) < 1.5 * unit:
            corners = _cut(corners, centre, point, other)
    following = [*corners[1:], corners[0]]
    return [Edge(a, b, name) for (a, name), (b, _) in zip(corners, following, strict=True)]


def _cut(
    corners: list[tuple[Point, str]], centre: Point, point: Point, name: str
) -> list[tuple[Point, str]]:
    """Keeps the side nearer to `centre`. A corner is named after the edge that starts at it."""
    kept = []
    for (start, edge), (end, _) in zip(corners, [*corners[1:], corners[0]], strict=True):
        first, last = (((each - centre) / (point - centre)).real - 0.5 for each in (start, end))
        if first <= 0:
            kept.append((start, edge))
        if (first <= 0) != (last <= 0):
            kept.append(
                (start + (end - start) * first / (first - last), edge if first > 0 else name)
            )
    return kept
