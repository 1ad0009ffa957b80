"""`unreachable-place` and `inescapable-place`: parts of the board that its borders cut off."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blame import blame, in_mission
from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.machines import table
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.text import abridged
from questdeck_runtime.vm.board import NO_ROUTE
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.things import Thing

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation

_MOST_NAMED = 4


def cut_off_places(compilation: Compilation) -> Iterator[Diagnostic]:
    graph = compilation.graph
    if not any(layer.boards for layer in graph.content):
        return
    reported: set[tuple[bool, str]] = set()
    changing = (x for x in graph.content if x.home and (x.boards or x.cards or x.removals))
    for mission in (None, *{each: None for x in changing for each in graph.missions_with(x)}):
        try:
            machine = table(graph, mission)
        except PlayError:  # The game is past a size limit, which another check reports.
            continue
        for part, main, enterable in _cut_off(machine):
            if (enterable, part[0].key) not in reported:
                reported.add((enterable, part[0].key))
                yield _finding(compilation, machine, part, main, enterable)


def places_out_of_reach(machine: Machine) -> dict[str, frozenset[str]]:
    """Each place that the main part has no route to, with the places that do have one."""
    lost = [place for part, _, enterable in _cut_off(machine) if not enterable for place in part]
    return {
        place.key: frozenset(
            start.key
            for start in machine.board.exits
            if machine.board.steps(start, place) != NO_ROUTE
        )
        for place in lost
    }


def _cut_off(machine: Machine) -> Iterator[tuple[list[Thing], Thing, bool]]:
    """Each cut-off part, a place of the main part, and whether a route leads into the part."""
    if not machine.edition.borders:
        return
    board = machine.board
    places = list(board.exits)
    numbers = {place: n for n, place in enumerate(places)}
    # Borders join only the first copy of a place.
    firsts = (n for place, n in numbers.items() if place is place.copies[0])
    found = components(firsts, lambda n: map(numbers.__getitem__, board.exits[places[n]]))
    parts = [[places[n] for n in sorted(part)] for part in found]
    entered = {place for exits in board.exits.values() for place in exits}
    main = min(parts, key=lambda part: (-len(part), not board.exits[part[0]], part[0].key))
    # A one-way track has no main part, so only a place with no way in or out is at fault.
    is_track = len(main) == 1
    ordinary = {place.kind for place in main}
    for part in parts:
        first = part[0]
        if part is main or (is_track and (board.exits[first] or first in entered)):
            continue
        # A kind with no place in the main part, such as a start or a finish, is apart on purpose.
        if not any(place.kind in ordinary for place in part):
            continue
        if board.neighbours[first] or not _is_sent_to(machine, first):
            yield part, main[0], board.steps(main[0], first) != NO_ROUTE


def _is_sent_to(machine: Machine, place: Thing) -> bool:
    """Whether a rule names the place as somewhere to put a piece."""
    named = g.Named(place.key)
    for layer in machine.edition.layers:
        for node in walk((layer.procedures, layer.rules, layer.kinds, layer.cards, layer.fields)):
            match node:
                case g.Assign(value=value) | g.Field(initial=value) if value == named:
                    return True
                case g.Do(action=g.Call(arguments=arguments)) if named in arguments:
                    return True
    return False


def _finding(
    compilation: Compilation, machine: Machine, part: list[Thing], main: Thing, enterable: bool
) -> Diagnostic:
    keys = {place.key for place in part}
    borders = [b.origin for b in machine.edition.borders if (b.start in keys) != (b.end in keys)]
    suspects = [*(place.origin for place in part), *reversed(borders)]
    if machine.mission:  # The board was sound until the mission's own borders changed it.
        boards = (board for x in reversed(machine.edition.layers) if x.home for board in x.boards)
        added = (border.origin for board in boards for border in board.borders)
        suspects = [origin for origin in added if origin in borders] + suspects
    span = blame(compilation, machine.mission, *suspects)
    names = abridged([place.title for place in part], _MOST_NAMED)
    setting, rest = (
        in_mission(machine.mission),
        f"the main part of the board, where {main.title} is",
    )
    if enterable:
        message = f"{setting}Steps lead to {names}, but none lead back to {rest}."
        fix = "Add a border that leads out, or open a one-way or blocked one."
        return Diagnostic.warning("inescapable-place", span, message, fix)
    message = f"{setting}No steps lead to {names} from {rest}."
    fix = "Add a border that leads in, or open a one-way or blocked one."
    return Diagnostic.warning("unreachable-place", span, message, fix)
