"""Where cards and crop marks go on a sheet. Lengths are millimetres from its top left corner."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from questdeck_runtime.errors import QuestdeckError
from questdeck_site.box.cutouts import MARGIN

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_MARK_GAP = 0.75
_MARK_LENGTH = 5.0

Edge = Literal["long", "short"]
Mark = tuple[float, float, float, float]  # from x, y to x, y


class Spot(Struct, frozen=True):
    """The centre of a card, and how far it is turned clockwise, in degrees."""

    x: float
    y: float
    turn: int


class Grid(Struct, frozen=True):
    """Cards edge to edge, or bleed to bleed, centred so that both sides have the same cuts."""

    paper: tuple[float, float]
    cell: tuple[float, float]  # across and down the sheet, bleed included
    bleed: float
    turn: int

    @classmethod
    def fitting(cls, paper: str, width: float, height: float, bleed: float) -> Grid:
        """The size includes the bleed. Cards lie on their side if more fit that way."""
        upright = cls(PAPERS[paper], (width, height), bleed, 0)
        sideways = cls(PAPERS[paper], (height, width), bleed, 90)
        best = max(upright, sideways, key=lambda grid: len(grid.spots()))
        if not best.spots():
            raise QuestdeckError("No card fits on the paper. Use less bleed or a smaller size.")
        return best

    def spots(self) -> list[Spot]:
        return [Spot(x, y, self.turn) for y in self._centres(1) for x in self._centres(0)]

    def behind(self, spot: Spot, edge: Edge) -> Spot:
        """The spot for a card's back, when the sheet is flipped on this edge."""
        if edge == "long":
            return Spot(self.paper[0] - spot.x, spot.y, -spot.turn)
        return Spot(spot.x, self.paper[1] - spot.y, 180 - spot.turn)

    def marks(self, spots: list[Spot]) -> list[Mark]:
        """Both ends of each cut that these cards need. They lie outside the grid."""
        down = self._marks_along(0, {spot.x for spot in spots})
        across = self._marks_along(1, {spot.y for spot in spots})
        return [(cut, a, cut, b) for cut, a, b in down] + [(a, cut, b, cut) for cut, a, b in across]

    def _centres(self, axis: int) -> list[float]:
        step = self.cell[axis]
        count = int((self.paper[axis] - 2 * MARGIN) / step)
        return [self.paper[axis] / 2 + (index - (count - 1) / 2) * step for index in range(count)]

    def _marks_along(self, axis: int, centres: set[float]) -> Iterator[tuple[float, float, float]]:
        half = self.cell[axis] / 2 - self.bleed
        other = 1 - axis
        near = self._centres(other)[0] - self.cell[other] / 2 - _MARK_GAP
        far = self.paper[other] - near
        for cut in sorted(
            {round(centre + side, 4) for centre in centres for side in (-half, half)}
        ):
            yield cut, near - _MARK_LENGTH, near
            yield cut, far, far + _MARK_LENGTH


class Placed(Struct, frozen=True, array_like=True):
    file: str  # a face, or the PDF of a booklet
    page: int
    spot: Spot


class Side(Struct, frozen=True):
    """One side of a sheet."""

    placed: list[Placed]
    marks: list[Mark] = []
    offset: tuple[float, float] = (0, 0)
