"""Draws a landscape and a rosette for a card without art. Its name seeds both."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from math import cos, sin, tau

from questdeck_site.faces.palette import GOLD, PAPER, Colours, seed
from questdeck_site.faces.shapes import Box, rect

_RADIUS = 100
_LEAST_RADIUS = 26


class _Random:
    """A small generator that gives the same numbers in every version of Python."""

    def __init__(self, name: str) -> None:
        self._state = seed(name)

    def between(self, low: int, high: int) -> int:
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**64
        return low + (self._state >> 33) % (high - low + 1)


def scene(box: Box, name: str, colours: Colours) -> str:
    """A landscape. It stays inside the box, so it needs no clip path and hence no id."""
    dice = _Random(name)
    parts = [rect(box, colours.pale), rays(box, dice.between(2, 5), colours.light)]
    ridges = dice.between(0, 2)
    for level, fill in ((0.64, colours.soft), (0.77, colours.mid), (0.89, colours.main)):
        parts.append(_hills(box, level, fill, dice, jagged=level < (0, 0.7, 0.8)[ridges]))
    radius = min(box.width * 0.27, box.height * 0.38)
    if radius >= _LEAST_RADIUS:
        middle = box.x + box.width / 2, box.y + box.height * 0.48
        parts.append(rosette(*middle, radius, name, colours))
    return "".join(parts)


def rays(box: Box, pairs: int, fill: str) -> str:
    """Every other wedge from the middle to the edge, with about `pairs` to the shorter side."""
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.bottom
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    step = max(min(box.width, box.height), max(box.width, box.height) / 2, 1) / pairs / 2
    edge: list[str] = []
    for (x, y), (to_x, to_y) in pairwise(corners):
        count = round((abs(to_x - x) + abs(to_y - y)) / step) | 1
        across, down = (to_x - x) / count, (to_y - y) / count
        edge += (f"{x + across * i:.0f} {y + down * i:.0f}" for i in range(count))
    middle = f"M{(left + right) / 2:.0f} {(top + bottom) / 2:.0f}"
    wedges = "".join(f"{middle} {a} {b}Z" for a, b in zip(edge[::2], edge[1::2], strict=True))
    return f'<path fill="{fill}" d="{wedges}"/>'


def rosette(x: float, y: float, radius: float, name: str, colours: Colours) -> str:
    dice = _Random(f"rosette {name}")
    petals = dice.between(4, 8)
    outer = _petals(petals, 74, dice.between(5, 9) * 7, dice.between(5, 9) / 10, turned=True)
    inner = _petals(petals, dice.between(5, 7) * 10, 40, dice.between(3, 7) / 10, turned=False)
    return (
        f'<g transform="translate({x:.4g} {y:.4g}) scale({radius / _RADIUS:.3g})">'
        f'<path fill="{colours.dark}" d="{_star(petals * dice.between(2, 3), 86)}"/>'
        f'<circle r="80" fill="{colours.dark}" stroke="{GOLD}" stroke-width="3"/>'
        f'<path fill="{colours.soft}" d="{outer}"/>'
        f'<path fill="{PAPER}" stroke="{colours.dark}" stroke-width="2.5" d="{inner}"/>'
        f'<circle r="{dice.between(9, 17)}" fill="{GOLD}" stroke="{colours.dark}" '
        'stroke-width="4"/></g>'
    )


def _hills(box: Box, level: float, fill: str, dice: _Random, *, jagged: bool) -> str:
    count = dice.between(7, 11) if jagged else dice.between(2, 4)
    step, first = box.width / count, dice.between(0, 1)
    heights = [
        box.y + box.height * (level + (-1) ** (i + first) * dice.between(1, 9) / 100)
        for i in range(count + 1)
    ]
    path = f"M{box.x:.5g} {box.bottom:.5g}V{heights[0]:.0f}"
    for i, (before, y) in enumerate(pairwise(heights), 1):
        x = box.x + step * i
        bend = f"C{x - step / 2:.0f} {before:.0f} {x - step / 2:.0f} {y:.0f} "
        path += f"{'L' if jagged else bend}{x:.4g} {y:.0f}"
    return f'<path fill="{fill}" d="{path}V{box.bottom:.5g}Z"/>'


def _point(radius: float, turns: float) -> str:
    return f"{round(radius * sin(turns * tau), 1):g} {round(-radius * cos(turns * tau), 1):g}"


@cache
def _star(points: int, inner: int) -> str:
    corners = (_point(inner if i % 2 else _RADIUS, i / points / 2) for i in range(2 * points))
    return f"M{' '.join(corners)}Z"


@cache
def _petals(count: int, length: int, belly: int, spread: float, *, turned: bool) -> str:
    turns = ((i + turned / 2) / count for i in range(count))
    return "".join(
        f"M0 0Q{_point(belly, t - spread / count)} {_point(length, t)}"
        f"Q{_point(belly, t + spread / count)} 0 0Z"
        for t in turns
    )
