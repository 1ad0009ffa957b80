"""The numbers that a ruleset asks to have followed through a game, and who is in the lead."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import SCORE, measure_name
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.seats import score
from questdeck_runtime.vm.state import State

END = 0  # in place of a turn
_LARGEST = 10**12


class Measure(NamedTuple):
    name: str
    call: g.Call
    by_seat: bool


def measures_of(edition: Edition) -> list[Measure]:
    found = []
    for phrase, (*_, procedure) in edition.procedures.items():
        if name := measure_name(procedure):
            holes = (g.Local(g.THIS),) * len(procedure.signature.parameters)
            found.append(Measure(name, g.Call(phrase, holes), bool(holes)))
    return found


class Course:
    """How one game went, read between its turns."""

    def __init__(self, measures: list[Measure]) -> None:
        self._measures = measures
        self._leader: int | None = None
        self.lead_changes = 0
        self.readings: dict[tuple[int, int], tuple[int, ...]] = {}  # by measure and turn
        self.failures: set[tuple[str, g.Origin | None, str]] = set()

    def read(self, state: State, turn: int) -> None:
        machine = state.machine
        for number, measure in enumerate(self._measures):
            whose = machine.world.players if measure.by_seat else (None,)
            try:
                values = [machine.evaluate(state, measure.call, this=each) or 0 for each in whose]
            except RuleError as error:  # The game itself is sound, so it goes on.
                self.failures.add((measure.name, error.origin, error.message))
            else:
                self.readings[number, turn] = tuple(
                    max(-_LARGEST, min(n, _LARGEST)) for n in values
                )
        if machine.players > 1 and machine.replaces(SCORE):
            self._note_leader(state)

    def _note_leader(self, state: State) -> None:
        try:
            scores = [score(state, seat) for seat in range(state.machine.players)]
        except RuleError:  # A bot that uses the score reports it.
            return
        if scores.count(best := max(scores)) == 1:
            self.lead_changes += self._leader not in (None, scores.index(best))
            self._leader = scores.index(best)
