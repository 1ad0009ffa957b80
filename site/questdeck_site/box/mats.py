"""Draws tracks, places for cards, and the players' boards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil

from questdeck_runtime.graph import nodes as g
from questdeck_site.box.canvas import FAINT, HAIRLINE, WHITE, Studio, line, moved
from questdeck_site.box.components import OWN_CELLS, Mat, Slot, Track
from questdeck_site.box.cutouts import Cutout, inner, joined
from questdeck_site.box.tokens import TRACK_MARKER
from questdeck_site.faces import Face, Size
from questdeck_site.faces.palette import INK, PAPER
from questdeck_site.faces.shapes import Box, rect
from questdeck_site.faces.surface import Surface
from questdeck_site.faces.tints import Tint

WIDTH, HEIGHT = 266.0, 196.0  # of the largest mat, which fits on A4 and on Letter
_CELL, _SHARED_CELL, _WORD_CELL = TRACK_MARKER + 2, 2 * TRACK_MARKER + 1, 26.0
_HEADING, _GAP, _RIM, _NAME = 6.0, 3.0, 12.0, 14.0
_TAB = 50.0


class Mats:
    def __init__(self, studio: Studio, card: Size, origin: g.Origin) -> None:
        self._studio, self._card, self._origin = studio, card, origin

    def of_table(self, table: Mat, shared: Sequence[Track]) -> Iterator[Cutout]:
        """Each track and each place by itself, to be packed onto sheets."""
        for track in shared:
            yield Cutout(track.title, self._track(track, table.tint, WIDTH, _SHARED_CELL))
        for track in sorted(table.tracks, key=lambda each: -len(each.cells)):
            face = self._track(track, table.tint, WIDTH, _CELL)
            # With no space after it, the next track would look like more of its cells.
            width = min(WIDTH, face.width + 2 * _GAP)
            yield Cutout(track.title, joined(width, face.height, inner(face), [face]))
        for slot in table.slots:
            surface = self._surface(self._card.width + 2, self._card.height + 2, slot.title)
            yield Cutout(slot.title, surface.finish(self._place(surface, slot, 0j, table.tint)))

    def of_player(self, mat: Mat) -> Iterator[Cutout]:
        """Cards lie round its edge. What does not fit goes on a further board."""
        card, slots = mat.card, list(mat.slots)
        room = WIDTH - 2 * (_RIM + _GAP) - (self._card.width + 2 + _GAP) * bool(card)
        tracks = [self._track(each, mat.tint, room, _CELL) for each in mat.tracks]
        while slots or tracks:
            top = _RIM + _NAME + _GAP
            placed = _flowed(tracks, room, HEIGHT - top - _RIM - _GAP)
            needed = [at.imag + face.height for face, at in placed]
            height = (
                top + max([*needed, (self._card.height + 2) * bool(card), -2 * _GAP]) + _GAP + _RIM
            )
            if len(slots) > len(self._tabs(height)):
                height = HEIGHT
            tabs = list(zip(self._tabs(height), slots, strict=False))
            surface = self._surface(WIDTH, height, mat.title)
            parts = [self._frame(surface, mat, height)]
            parts += (self._tab(surface, slot, mat.tint, *where) for where, slot in tabs)
            corner = complex(_RIM + _GAP, top)
            if card:
                parts.append(self._place(surface, Slot(card, mat.title), corner, mat.tint))
            corner = complex(WIDTH - _RIM - _GAP - room, top)
            parts += (moved(inner(face), corner + at) for face, at in placed)
            problems = (each for face, _ in placed for each in face.problems)
            yield Cutout(mat.title, surface.finish("".join(parts), *problems))
            card, slots, tracks = "", slots[len(tabs) :], tracks[len(placed) :]

    def _surface(self, width: float, height: float, name: str) -> Surface:
        return self._studio.surface(width, height, name, self._origin)

    def _frame(self, surface: Surface, mat: Mat, height: float) -> str:
        studio, tint, whole = self._studio, mat.tint, Box(0, 0, WIDTH, height)
        panel = Box(_RIM, _RIM + _NAME, WIDTH - 2 * _RIM, height - 2 * _RIM - _NAME)
        name = Box(_RIM + 13 * bool(tint.mark), _RIM, panel.width - 13, _NAME - 1)
        return (
            rect(whole, studio.fill(tint.frame), 3, tint.colours.dark, 0.3)
            + rect(panel, studio.fill(PAPER), 2, tint.colours.dark, 0.3) * (panel.height > 0)
            + tint.badge(_RIM + 5.5, _RIM + 6.5, 5)
            + surface.label("title", mat.title, name, 9, "title", studio.ink(tint))
        )

    def _tabs(self, height: float) -> list[tuple[complex, int]]:
        """The middle of each card's stretch of edge, and its turn, from the bottom left round."""

        def along(length: float, pitch: float) -> list[float]:
            many = int(length / pitch)
            return [length * (index + 0.5) / many for index in range(many)]

        across = along(WIDTH, max(self._card.width + 2, _TAB + 2))
        down = along(height, max(self._card.height + 2, _TAB + 2 * _RIM))
        return [
            *((complex(x, height), 0) for x in across),
            *((complex(WIDTH, y), -90) for y in reversed(down)),
            *((complex(x, 0), 180) for x in reversed(across)),
            *((complex(0, y), 90) for y in down),
        ]

    def _tab(self, surface: Surface, slot: Slot, tint: Tint, at: complex, turn: int) -> str:
        plate = Box(-_TAB / 2, 1.5 - _RIM, _TAB, _RIM - 4.5)
        arrow = line((-3 - 3j, -0.6j, 3 - 3j), tint.colours.dark, 0.3, fill=WHITE)
        label = surface.label("name", slot.title, plate.inset(1, 0), 4, "bold", INK, "centre")
        # Along the top, the words are turned back so that the player can read them.
        upright = moved(label, (2 * plate.y + plate.height) * 1j, 180) if turn == 180 else label
        return moved(rect(plate, WHITE, 1.5, tint.colours.dark, 0.3) + arrow + upright, at, turn)

    def _place(self, surface: Surface, slot: Slot, at: complex, tint: Tint) -> str:
        box = Box(at.real, at.imag, self._card.width + 2, self._card.height + 2).inset(0.25)
        title = Box(box.x + 4, box.y + box.height * 0.2, box.width - 8, box.height * 0.4)
        caption = Box(title.x, title.bottom, title.width, box.height * 0.15)
        return (
            rect(box, self._studio.fill(tint.colours.pale), 3, tint.colours.main, 0.5)
            + rect(box.inset(2), "none", 2, tint.colours.soft, 0.2)
            + surface.label("name", slot.title, title, 7, "title", tint.colours.dark, "centre")
            + surface.label("name", slot.caption, caption, 3.8, "text", INK, "centre")
        )

    def _track(self, track: Track, tint: Tint, room: float, side: float) -> Face:
        is_worded = any(len(cell) > 4 for cell in track.cells)
        wide = _WORD_CELL if is_worded else side
        across = min(int(room / wide), len(track.cells)) or 1
        rows = ceil(len(track.cells) / across) or 1
        if rows > 1 and across > 10 and side > _CELL and len(track.cells) <= 100:
            across, rows = 10, ceil(len(track.cells) / 10)  # Tens are easier to count in.
            wide = room / 10
        side = min(side, (HEIGHT - 4 * _RIM - _NAME) / rows) if side == _CELL else side
        side = min(side, (HEIGHT - _HEADING - 1) / rows)
        width = max(across * wide if track.cells else 60, min(2.1 * len(track.title) + 4, 70))
        surface = self._surface(width, _HEADING + rows * side + 0.5, track.title)
        heading = Box(0, 0, width, _HEADING)
        parts = [surface.label("name", track.title, heading, 4, "bold", tint.colours.dark)]
        if not track.cells:
            box = Box(0, _HEADING, width, side)
            parts.append(rect(box, WHITE, 1, HAIRLINE, 0.3))
            parts.append(surface.label("number", track.start, box.inset(2, 0), 3.5, "text", FAINT))
        for index, cell in sorted(enumerate(track.cells), key=lambda each: each[1] == track.start):
            box = Box(index % across * wide, _HEADING + index // across * side, wide, side)
            is_start = cell == track.start
            is_fifth = cell.isdecimal() and int(cell) % 5 == 0 and len(track.cells) > OWN_CELLS
            fill = tint.colours.light if is_start else tint.colours.pale if is_fifth else WHITE
            size = 3.6 if is_worded else side * 0.42
            font = "bold" if is_start else "text"
            parts += (
                rect(box, self._studio.fill(fill), 0, INK, 0.9 if is_start else 0.2),
                surface.label("number", cell, box.inset(0.6), size, font, INK, "centre"),
            )
        return surface.finish("".join(parts))


def _flowed(faces: Sequence[Face], width: float, height: float) -> list[tuple[Face, complex]]:
    """As many as fit in rows, and at least one."""
    placed: list[tuple[Face, complex]] = []
    x = y = bottom = 0.0
    for face in faces:
        if x and x + face.width > width:
            x, y = 0, bottom + _GAP / 2
        if placed and y + face.height > height:
            break
        placed.append((face, complex(x, y)))
        x, bottom = x + face.width + 2 * _GAP, max(bottom, y + face.height)
    return placed
