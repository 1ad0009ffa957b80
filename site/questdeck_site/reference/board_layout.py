"""Where a board's places stand, in units of the least distance between two of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil, sqrt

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
    near: dict[str, list[str]] = defaultdict(list)
    for one, other in borders:
        near[one].append(other)
        near[other].append(one)
    points = _spread(given) if near.keys() <= given.keys() else {}
    if not points or max(map(abs, points.values())) > _ROOMIEST * len(points):
        points = _spread(_laid_out([place for place in places if place in near], near))
    loose = [place for place in places if place not in points]
    top = max((point.imag + 1.2 for point in points.values()), default=0)
    widest = max((point.real for point in points.values()), default=0)
    across = max(int(widest) + 1, ceil(sqrt(len(loose))))
    return points | {p: complex(n % across, top + n // across) for n, p in enumerate(loose)}


def _closest(points: Iterable[Point]) -> float:
    return min((abs(a - b) for a, b in combinations(points, 2)), default=1)


def _spread(points: Mapping[str, Point]) -> dict[str, Point]:
    """Nothing, if two places are at one point."""
    unit = _closest(points.values())
    if not points or not unit:
        return {}
    corner = complex(min(p.real for p in points.values()), min(p.imag for p in points.values()))
    return {place: (point - corner) / unit for place, point in points.items()}


def _steps_from(start: str, near: Mapping[str, list[str]]) -> dict[str, int]:
    steps, queue = {start: 0}, [start]
    for place in queue:
        for onward in near[place]:
            if onward not in steps:
                steps[onward] = steps[place] + 1
                queue.append(onward)
    return steps


def _laid_out(places: list[str], near: Mapping[str, list[str]]) -> dict[str, Point]:
    """Each group of connected places by itself, one under another."""
    points: dict[str, Point] = {}
    for place in places:
        if place not in points:
            group = list(_steps_from(place, near))
            drawn = _relaxed(group, near) if len(group) <= _MOST_RELAXED else {}
            if not drawn or _closest(drawn.values()) < _CLOSEST:
                drawn = _in_rows(group)
            top = max((point.imag + 1.2 for point in points.values()), default=0)
            points |= {key: point + top * 1j for key, point in _spread(drawn).items()}
    return points


def _in_rows(group: list[str]) -> dict[str, Point]:
    """To and fro, so that a track stays unbroken."""
    across = ceil(sqrt(len(group)))
    spots = (divmod(index, across) for index in range(len(group)))
    return {
        place: complex(across - 1 - column if row % 2 else column, row)
        for place, (row, column) in zip(group, spots, strict=True)
    }


def _relaxed(group: list[str], near: Mapping[str, list[str]]) -> dict[str, Point]:
    """Stress majorisation: distances on the page approach those in steps."""
    steps = {place: _steps_from(place, near) for place in group}
    # Two pairs of far-apart places give the axes, so that it starts out nearly untangled.
    east = max(group, key=steps[group[0]].__getitem__)
    west = max(group, key=steps[east].__getitem__)
    north = max(group, key=lambda place: min(steps[east][place], steps[west][place]))
    points = {
        place: complex((steps[west][place] - steps[east][place]) / 2, steps[north][place])
        + 0.2 * 1j ** (index * 1.53)  # Parts places that have the same steps to all three.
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
