"""Draws any board in text, with who and what is where."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain, combinations, pairwise, repeat
from string import ascii_lowercase

from questdeck_runtime.vm.seat_view import view
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_workbench.console.screen import Screen, Style, cells
from questdeck_workbench.presentation import is_position

_NARROWEST, _WIDEST = 12, 20  # columns for a place and the border beside it
_BORDER = 2
_NAME_LINES = 2
_ROW = _NAME_LINES + 2  # the name, what is there, and the borders with the row below

# A mark for the drawing, and a name for the key under it.
Occupants = dict[Thing, list[tuple[str, str]]]


def show_map(screen: Screen, state: State, seat: int) -> None:
    machine = state.machine
    if not machine.edition.board_kind or not machine.board.exits:
        screen.say("This game has no board.")
        return
    occupants = _occupants(state, seat)
    grid = _grid(state, screen.width)
    if grid is None:
        _list(screen, state, occupants)
        return
    _Drawing(screen, state, *grid).show(occupants)
    for place, here in occupants.items():
        names = ", ".join(f"{mark}={name}" for mark, name in here)
        screen.paragraph(names, label=f"{place.title}: ")


def _occupants(state: State, seat: int) -> Occupants:
    """Whatever has a variable that holds a place, as far as the seat can see."""
    world, places = state.machine.world, state.machine.board.exits
    slots = [world.slots[key] for key in view(state, seat)["fields"]]
    slots = [s for s in slots if world.slot_fields[s].role == "state" and state.v[s] in places]
    slots = [slot for slot in slots if is_position(world, slot)]
    seats = {
        played_by(state, number) or player: str(number + 1)
        for number, player in enumerate(world.players)
    }
    found: Occupants = defaultdict(list)
    letters = chain(ascii_lowercase, repeat("*"))
    for slot in sorted(slots, key=lambda slot: world.slot_owners[slot] not in seats):
        owner, name = world.slot_owners[slot], world.slot_fields[slot].name.replace("-", " ")
        name = owner.title if owner else name
        mark = seats[owner] if owner in seats else next(letters)
        found[state.v[slot]].append((mark, name))
    return found


def _grid(state: State, width: int) -> tuple[dict[Thing, tuple[int, int]], int] | None:
    """The row and column of each place, and the width of one, if the board can be drawn."""
    machine = state.machine
    points = {
        place: (machine.read(state, place, "y"), machine.read(state, place, "x"))
        for place in machine.board.exits
    }
    numbered = all(type(n) is int for point in points.values() for n in point)
    if not numbered or len(set(points.values())) < len(points):
        return None
    rows = sorted({y for y, _ in points.values()})
    left, right = min(x for _, x in points.values()), max(x for _, x in points.values())
    gaps = (b[1] - a[1] for a, b in pairwise(sorted(points.values())) if a[0] == b[0])
    gap = min(gaps, default=max(right - left, 1))
    pitch = min((width + _BORDER) * gap // (right - left + gap), _WIDEST)
    if pitch < _NARROWEST:
        return None
    return {p: (rows.index(y), (x - left) * pitch // gap) for p, (y, x) in points.items()}, pitch


def _terrain(state: State, place: Thing) -> str:
    """The first word printed on a place, such as what sort of ground it is."""
    for field in state.machine.edition.fields_of(place.kind).values():
        if field.role == "printed" and field.type.name == "word":
            return str(state.machine.read(state, place, field.id) or "").replace("-", " ")
    return ""


def _list(screen: Screen, state: State, occupants: Occupants) -> None:
    board = state.machine.board
    for place, exits in board.exits.items():
        sort = _terrain(state, place)
        screen.paragraph(f"{place.title} ({sort})" if sort else place.title, "strong")
        ways = [e.title + ("" if place in board.exits[e] else " (one way)") for e in exits]
        barred = [other.title for other in board.neighbours[place] if other not in exits]
        here = [name for _, name in occupants.get(place, ())]
        for label, names in (("here", here), ("to", ways), ("not to", barred)):
            if names:
                screen.paragraph(", ".join(names), label=f"  {label}: ")


class _Drawing:
    def __init__(
        self, screen: Screen, state: State, grid: dict[Thing, tuple[int, int]], pitch: int
    ) -> None:
        self._screen = screen
        self._state = state
        self._board = state.machine.board
        self._grid = grid
        self._pitch = pitch
        self._label_width = pitch - _BORDER
        self._lines: dict[int, dict[int, tuple[str, Style]]] = defaultdict(dict)  # by column

    def show(self, occupants: Occupants) -> None:
        for place in self._grid:
            self._draw_place(place, "".join(mark for mark, _ in occupants.get(place, ())))
        undrawn = [
            self._in_words(one, other)
            for one, other in combinations(sorted(self._grid, key=self._grid.__getitem__), 2)
            if other in self._board.neighbours[one] and not self._draw_border(one, other)
        ]
        screen = self._screen
        for number in range(max(self._lines) + 1):
            parts, reached = [], 0
            for column, (text, style) in sorted(self._lines[number].items()):
                parts += [" " * (column - reached), screen.paint(text, style)]
                reached = max(column, reached) + cells(text)
            screen.line(*parts)
        screen.line()
        screen.paragraph("Borders: - | / \\ open, > < ^ v one way, # blocked.", "faint")
        if undrawn:
            screen.paragraph(f"Also: {'; '.join(undrawn)}.", "faint")

    def _draw_place(self, place: Thing, marks: str) -> None:
        from wcwidth import wrap

        row, column = self._grid[place]
        name = wrap(self._screen.paint(place.title), self._label_width)[:_NAME_LINES]
        sort = wrap(self._screen.paint(_terrain(self._state, place)), self._label_width)[:1]
        lines: list[tuple[str, Style]] = [(line, "strong" if marks else "plain") for line in name]
        if marks:
            marks = (
                marks
                if len(marks) <= self._label_width - 2
                else marks[: self._label_width - 3] + "+"
            )
            both = f"{''.join(sort)} [{marks}]".strip()
            lines.append((both if cells(both) <= self._label_width else f"[{marks}]", "accent"))
        else:
            lines += [(line, "faint") for line in sort]
        for number, (text, style) in enumerate(lines, row * _ROW + _NAME_LINES - len(name)):
            self._lines[number][column + (self._label_width - cells(text)) // 2] = text, style

    def _draw_border(self, one: Thing, other: Thing) -> bool:
        """`one` is above `other`, or to its left. False if they are too far apart to join."""
        (row, column), (other_row, other_column) = self._grid[one], self._grid[other]
        across = other_column - column
        middle = (column + other_column + self._label_width) // 2
        if row == other_row and across < 2 * self._pitch:
            line, marks = row * _ROW + _NAME_LINES - 1, "-><#"
        elif other_row == row + 1 and abs(across) <= self._pitch + 1:
            line, marks = other_row * _ROW - 1, "|\\/"[(across > 0) - (across < 0)] + "v^#"
        else:
            return False
        if middle in self._lines[line]:
            return False
        crossing = self._crossing(one, other)
        self._lines[line][middle] = marks[crossing], "warning" if crossing else "faint"
        return True

    def _crossing(self, one: Thing, other: Thing) -> int:
        """0 if open, 1 if only from `one`, 2 if only from `other`, and 3 if blocked."""
        exits = self._board.exits
        return (one not in exits[other]) + 2 * (other not in exits[one])

    def _in_words(self, one: Thing, other: Thing) -> str:
        return f"{one.title} {'-><#'[self._crossing(one, other)]} {other.title}"
