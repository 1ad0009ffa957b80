"""Sheets of cards, each followed by its backs; and drawings that fill a sheet."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_site.faces import SIZES, Face
from questdeck_site.pdf.layout import Grid, Mark, Placed, Side, Spot
from questdeck_site.pdf.settings import Settings
from questdeck_site.pdf.typesetting import Typesetter

_SHEETS_AT_ONCE = 20  # Each batch embeds its fonts again, but bounds memory and shows progress.


_Card = TypeVar("_Card")


class Sheets(Generic[_Card]):
    """`cards` holds each card as often as it is to be printed. `draw` gives its front and back."""

    def __init__(
        self,
        cards: Sequence[_Card],
        draw: Callable[[_Card], tuple[Face, Face | None]],
        settings: Settings,
    ) -> None:
        size, bleed = SIZES[settings.size], settings.bleed
        self.problems: list[Diagnostic] = []  # of the faces drawn so far
        self._card = (size.width + 2 * bleed, size.height + 2 * bleed)
        self._grid = Grid.fitting(settings.paper, *self._card, bleed)
        self._draw = draw
        self._settings = settings
        room = len(self._grid.spots())
        self._sheets = [cards[start : start + room] for start in range(0, len(cards), room)]

    def __len__(self) -> int:
        return len(self._sheets)

    def batches(self, typesetter: Typesetter) -> Iterator[tuple[int, bytes]]:
        """Some sheets at a time: how many, and their PDF."""
        for start in range(0, len(self), _SHEETS_AT_ONCE):
            sheets = self._sheets[start : start + _SHEETS_AT_ONCE]
            names: dict[str, str] = {}  # from each different drawing to its file
            sides = [side for cards in sheets for side in self._sides(cards, names)]
            data = {"paper": self._grid.paper, "piece": self._card, "sides": sides}
            files = {name: svg.encode() for svg, name in names.items()}
            yield len(sheets), typesetter.pdf("sheets", data, files)

    def _sides(self, cards: Sequence[_Card], names: dict[str, str]) -> Iterator[Side]:
        grid, settings = self._grid, self._settings

        def placed(faces: Sequence[Face | None], spots: list[Spot]) -> Iterator[Placed]:
            for face, spot in zip(faces, spots, strict=True):
                if face is not None:
                    self.problems += face.problems
                    yield Placed(names.setdefault(face.svg, f"{len(names)}.svg"), 1, spot)

        def marks(spots: list[Spot]) -> list[Mark]:
            return grid.marks(spots) if settings.crop_marks else []

        spots = grid.spots()[: len(cards)]
        fronts, backs = zip(*map(self._draw, cards), strict=True)
        yield Side([*placed(fronts, spots)], marks(spots))
        if settings.duplex:  # Even with no back on it: the next fronts need a new sheet.
            spots = [grid.behind(spot, settings.flip) for spot in spots]
            yield Side([*placed(backs, spots)], marks(spots), settings.offset)


def whole_sheets(
    faces: Sequence[Face], settings: Settings, typesetter: Typesetter
) -> Iterator[tuple[int, bytes]]:
    """As `Sheets.batches`, for faces of one size that each fill a sheet and have no back."""
    paper = width, height = faces[0].width, faces[0].height
    for start in range(0, len(faces), _SHEETS_AT_ONCE):
        batch = faces[start : start + _SHEETS_AT_ONCE]
        files = {f"{index}.svg": face.svg.encode() for index, face in enumerate(batch)}
        fronts = (Side([Placed(name, 1, Spot(width / 2, height / 2, 0))]) for name in files)
        sides = [side for front in fronts for side in (front, Side([]))[: 1 + settings.duplex]]
        data = {"paper": paper, "piece": paper, "sides": sides}
        yield len(batch), typesetter.pdf("sheets", data, files)
