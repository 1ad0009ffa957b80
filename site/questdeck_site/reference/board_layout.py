"""Where a board's places stand, in units of the least distance between two of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil, sqrt
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from networkx import Graph

Point = complex  # x + yj, with y downwards

_MOST_RELAXED = 120  # places; relaxing costs their number squared
_ROUNDS = 60
_CLOSEST = 0.4  # of a border's length: any nearer, and the drawing would be mostly gaps
_ROOMIEST = 4  # units across for each place; coordinates that need more are not to scale


def placed(
    places: Sequence[str], given: Mapping[str, Point], borders: Iterable[tuple[str, str]]
) -> dict[str, Point]:
    """The given points if every place on a border has one of its own, or else a layout.

    Places that have neither a point nor a border stand in rows underneath.
    """
    import networkx as nx

    graph: Graph[str] = nx.from_edgelist(borders)
    points = normalised(given) if set(graph) <= given.keys() else {}
    if not points or max(map(abs, points.values())) > _ROOMIEST * len(points):
        points = normalised(_layout([place for place in places if place in graph], graph))
    loose = [place for place in places if place not in points]
    top = max((point.imag + 1.2 for point in points.values()), default=0)
    widest = max((point.real for point in points.values()), default=0)
    across = max(int(widest) + 1, ceil(sqrt(len(loose))))
    return points | {p: complex(n % across, top + n // across) for n, p in enumerate(loose)}


def _least_distance(points: Iterable[Point]) -> float:
    return min((abs(a - b) for a, b in combinations(points, 2)), default=1)


def normalised(points: Mapping[str, Point]) -> dict[str, Point]:
    """Scale the points so that the closest two are 1 apart. Empty if two of them coincide."""
    unit = _least_distance(points.values())
    if not points or not unit:
        return {}
    corner = complex(min(p.real for p in points.values()), min(p.imag for p in points.values()))
    return {place: (point - corner) / unit for place, point in points.items()}


def _layout(places: list[str], graph: Graph[str]) -> dict[str, Point]:
    """Each group of connected places by itself, one under another."""
    from networkx import single_source_shortest_path_length as steps_from

    points: dict[str, Point] = {}
    for place in places:
        if place not in points:
            group = list(steps_from(graph, place))  # nearest first
            drawn = {}
            if len(group) <= _MOST_RELAXED:
                drawn = _relaxed({each: steps_from(graph, each) for each in group})
            if not drawn or _least_distance(drawn.values()) < _CLOSEST:
                drawn = _grid(group)
            top = max((point.imag + 1.2 for point in points.values()), default=0)
            points |= {key: point + top * 1j for key, point in normalised(drawn).items()}
    return points


def _grid(group: list[str]) -> dict[str, Point]:
    """A grid whose rows alternate in direction, so that a track stays unbroken."""
    across = ceil(sqrt(len(group)))
    spots = (divmod(index, across) for index in range(len(group)))
    return {
        place: complex(across - 1 - column if row % 2 else column, row)
        for place, (row, column) in zip(group, spots, strict=True)
    }


def _relaxed(steps: Mapping[str, Mapping[str, int]]) -> dict[str, Point]:
    """Stress majorisation: move places until distances on the page approach those in `steps`.

    The layouts of networkx that do this need numpy and scipy.
    """
    group = list(steps)
    # Two pairs of far-apart places give the axes, so that it starts out nearly untangled.
    east = max(group, key=steps[group[0]].__getitem__)
    west = max(group, key=steps[east].__getitem__)
    north = max(group, key=lambda place: min(steps[east][place], steps[west][place]))
    points = {
        place: complex((steps[west][place] - steps[east][place]) / 2, steps[north][place])
        + 0.2 * 1j ** (index * 1.53)  # Separates places with the same steps to all three.
        for index, place in enumerate(group)
    }
    for _ in range(_ROUNDS):
        for place in group:
            here, pull, total = points[place], 0j, 0.0
            for other, wanted in steps[place].items():
                if wanted:
                    gap = here - points[other]
                    length, weight = abs(gap) or 1, 1 / wanted**2
                    pull += weight * (points[other] + wanted * gap / length)
                    total += weight
            points[place] = pull / total if total else here
    return points
