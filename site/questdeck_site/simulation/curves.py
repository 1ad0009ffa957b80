"""Figures that change along an axis: a measure by turn, and the effects of a sweep."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from questdeck_site.simulation.plots import Data
from questdeck_site.simulation.scales import Scale, place

_MOST_LABELS = 9
_MARGIN = 0.04


class Point(Struct, frozen=True):
    label: str
    x: str
    value: float
    low: float
    high: float
    second: float | None = None  # a dashed line beside it


class Curve(Struct, frozen=True):
    name: str
    points: Sequence[Point]
    scale: Scale
    is_rate: bool = False

    def y(self, value: float) -> str:
        return place(1 - self.scale.share(value))

    @property
    def labelled(self) -> Sequence[Point]:
        step = math.ceil(len(self.points) / _MOST_LABELS)
        return self.points[step - 1 :: step]


def of_measure(measure: Data) -> Curve | None:
    readings = measure["turns"]
    if len(readings) < 2:
        return None
    places = _places([str(each["turn"]) for each in readings])
    points = [
        Point(str(each["turn"]), x, each["mean"], each["low"], each["high"], each["winners"])
        for each, x in zip(readings, places, strict=True)
    ]
    return Curve(measure["name"], points, _scale(points, 0.1))


def of_sweep(sweep: Data, length: str) -> Iterator[Curve]:
    """One for each figure. All the rates share a scale, so that they can be compared."""
    rates: dict[str, list[Point]] = {}
    means: dict[str, list[Point]] = {}
    places = _places([point["value"] for point in sweep["points"]])
    for point, x in zip(sweep["points"], places, strict=True):
        for each in filter(None, (*point["characters"], *point["seats"], point["won"])):
            figures = each["rate"], each["low"], each["high"]
            rates.setdefault(each["name"], []).append(Point(point["value"], x, *figures))
        for name, each in ((length, point["length"]), *point["measures"].items()):
            if each:
                figures = each["mean"], each["low"], each["high"]
                means.setdefault(name, []).append(Point(point["value"], x, *figures))
    shared = _scale([point for points in rates.values() for point in points], 0.01)
    yield from (Curve(name, points, shared, True) for name, points in rates.items())
    yield from (Curve(name, points, _scale(points, 0.1)) for name, points in means.items())


def _places(labels: Sequence[str]) -> list[str]:
    """Numbers that rise are spaced as they are, and anything else evenly."""
    is_number = all(label.removeprefix("-").isdecimal() and len(label) < 12 for label in labels)
    at = [int(label) for label in labels] if is_number else []
    at = at if at and at == sorted(set(at)) else list(range(len(labels)))
    span = max(at[-1] - at[0], 1) if at else 1
    return [place(_MARGIN + (1 - 2 * _MARGIN) * (each - at[0]) / span) for each in at]


def _scale(points: Sequence[Point], finest: float) -> Scale:
    return Scale((end for x in points for end in (x.low, x.high, x.second or 0)), finest)
