"""Draws cards as PNG for the exports, and collects the warnings."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces import SIZES, Face, Faces, to_png

PRINT_DPI = 300

Report = Callable[[int, int], None]


class Drawings:
    """Draws cards as PNG, and gathers what went wrong with them."""

    def __init__(self, catalogue: Catalogue, size: str) -> None:
        self.catalogue = catalogue
        self.size = SIZES[size]
        self.problems: list[Diagnostic] = []
        self._faces = Faces(catalogue, size)

    def front(self, entry: Entry, dpi: int = PRINT_DPI) -> bytes:
        return self._drawn(self._faces.front(entry), dpi)

    def back(self, entry: Entry, dpi: int = PRINT_DPI) -> bytes | None:
        face = self._faces.back(entry)
        return None if face is None else self._drawn(face, dpi)

    def back_name(self, entry: Entry) -> str:
        """The most general kind that has the same back. A template can give a kind its own."""
        face = self._faces.back(entry)
        for depth in range(entry.kinds.index(entry.back), len(entry.kinds) - 1):
            if self._faces.back(replace(entry, kinds=entry.kinds[: depth + 1])) == face:
                return entry.kinds[depth]
        return entry.kind

    def _drawn(self, face: Face, dpi: int) -> bytes:
        self.problems += face.problems
        return to_png(face, dpi)
