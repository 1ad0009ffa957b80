"""Runs a game's setup in the interpreter, and notes what goes wrong on the way."""

from __future__ import annotations

import sys
from collections.abc import Callable
from random import Random
from typing import Any, Literal

from msgspec import Struct

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.state import State

SETUP = "set up the game"
# Decisions in one setup, and positions searched for a way out of a round of questions.
MOST_DECISIONS = 2000
_TAKING = ("first", "firsts", "last")


class Mishap(Struct, frozen=True):
    """`origins` has the line at fault, and then those that led to it."""

    kind: Literal["failure", "shortage", "undecided"]
    origins: tuple[g.Origin, ...]
    message: str
    seed: int
    choices: tuple[str, ...]


class Shortages(Observer):
    def __init__(self, report: Callable[[int, int], None] = lambda wanted, held: None) -> None:
        self._report = report

    def ran_short(self, s: State, wanted: int, held: int) -> None:
        self._report(wanted, held)


def mishaps(machine: Machine, seed: int) -> list[Mishap]:
    """Set the game up once. The seed settles the choices as well as the dice.

    Shortages are noted only if the machine's observer is `Shortages`.
    """
    return _Trial(machine, seed).run()


def set_up(machine: Machine, seed: int) -> State | None:
    """The table after one such setup, unless it failed."""
    trial = _Trial(machine, seed)
    return trial.state if all(each.kind == "shortage" for each in trial.run()) else None


class _Trial:
    def __init__(self, machine: Machine, seed: int) -> None:
        self.machine, self.seed = machine, seed
        self.state = State(machine, seed, (), False)
        self.choices: list[str] = []
        self.found: list[Mishap] = []
        self.short_lines: set[g.Origin] = set()
        self.state.observer = Shortages(self._ran_short)

    def run(self) -> list[Mishap]:
        try:
            self.state.begin(self._routine(), ())
            self._decide()
        except RuleError as error:
            lines = (*filter(None, [error.origin]), *reversed(error.callers))
            self._note("failure", lines, error.message)
        # A chapter that sticks is reported as a fault of its story.
        if self.state.stuck_at and self.state.chapter is None:
            self._note("failure", (self.state.stuck_at,), "Nothing is on offer at this choice.")
        return self.found

    def _routine(self) -> Routine:
        program = self.machine.program
        if "setup" not in program.routines:
            origin = program.actions[SETUP].origin
            setup = g.Phase(origin, "setup", (g.Do(origin, g.Call(SETUP, ())),))
            program.register(Routine("setup", origin, (), (g.Phase(origin, "game", (setup,)),)))
        return program.routines["setup"]

    def _decide(self) -> None:
        state, chooser, seen = self.state, Random(self.seed), set()
        searched = False
        while state.status == "waiting" and state.site is not None:
            position = _position(state)
            if position in seen and not searched:
                searched = True
                if self._never_ends():
                    message = "This is asked again and again, whatever the answers."
                    self._note("failure", (state.site.origin,), message)
                    return
            if len(self.choices) >= MOST_DECISIONS:
                message = f"It was still asking after {MOST_DECISIONS:,} answers picked at random."
                self._note("undecided", (state.site.origin,), message)
                return
            seen.add(position)
            index = chooser.randrange(len(state.offered))
            self.choices.append(state.choices()[index].letter)
            state.apply(index)

    def _never_ends(self) -> bool:
        seen, queue = {_position(self.state)}, [self.state]
        try:
            for state in queue:
                for index in range(len(state.offered)):
                    onward = state.copy()
                    onward.observer = None
                    onward.apply(index)
                    if onward.status != "waiting" or len(seen) > MOST_DECISIONS:
                        return False
                    if (position := _position(onward)) not in seen:
                        seen.add(position)
                        queue.append(onward)
        except RuleError:
            return False
        return True

    def _ran_short(self, wanted: int, held: int) -> None:
        program = self.machine.program
        lines = program.running(sys._getframe())
        if not lines or lines[0] in self.short_lines:
            return
        self.short_lines.add(lines[0])
        if _counts_on_getting(self.machine, lines[0]):
            left = f"only {held} {'is' if held == 1 else 'are'}" if held else "none is"
            callers = reversed(program.callers(self.state.frames))
            self._note("shortage", (*lines, *callers), f"This takes {wanted}, and {left} left.")

    def _note(self, kind: Any, origins: tuple[g.Origin, ...], message: str) -> None:
        origins = origins or (self.machine.program.actions[SETUP].origin,)
        self.found.append(Mishap(kind, origins, message, self.seed, tuple(self.choices)))


def _position(state: State) -> object:
    return id(state.site), state.generator, tuple(state.v), tuple(map(tuple, state.frames))


def _counts_on_getting(machine: Machine, line: g.Origin) -> bool:
    """Whether the line deals what it takes, as opposed to looking whether anything is there."""
    edition = machine.edition
    owners = (edition.kinds, edition.cards, edition.rules, edition.stories)
    declared: list[Any] = [each for versions in edition.procedures.values() for each in versions]
    declared += [each for owner in owners for each in owner.values()]
    # Likeliest first: what begins nearest above the line.
    declared.sort(key=lambda d: (d.origin[0] != line[0] or d.origin > line, -d.origin[1]))
    for declaration in declared:
        for node in walk(declaration):
            if isinstance(node, g.Statement) and node.origin == line:
                return _deals(node, declaration)
    return False


def _deals(statement: g.Statement, declaration: g.Node) -> bool:
    match statement:
        case g.Do(action=action):
            values = action.arguments
        case g.ForEach(source=source) | g.Pick(source=source):
            values = (source,)
        case g.Assign(target=target, value=value) if not _is_tested(target, declaration):
            values = (value,)
        case _:
            return False
    # With a search among them, there is no telling which of the line's lists was short.
    searches = (node.condition for node in walk(values) if isinstance(node, g.Each))
    return _takes(values) and not _takes(tuple(searches))


def _takes(values: object) -> bool:
    return any(isinstance(node, g.Builtin) and node.name in _TAKING for node in walk(values))


def _is_tested(target: g.Expression, declaration: g.Node) -> bool:
    """Whether the rule goes on to ask if it got anything, or how many."""
    for node in walk(declaration):
        match node:
            case g.Binary("==" | "!=", left, g.Constant(None)) if left == target:
                return True
            case g.Builtin("any" | "empty" | "count", (subject,)) if subject == target:
                return True
    return False
