"""Plays a rehearsal from each of its positions, and notes what one seat sees on the way."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from gmpy2 import mpq

from questdeck_compiler.analysis.limits import Budget, LimitReached, Limits, too_many_situations
from questdeck_compiler.analysis.odds.chart import Stop
from questdeck_compiler.analysis.odds.equations import ZERO
from questdeck_compiler.analysis.odds.sight import SeatLuck, Sight, is_kept_from
from questdeck_compiler.analysis.play.luck import Outcome
from questdeck_runtime.graph.nodes import ENDINGS
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.position import RUNS_AWAY
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import EVERYONE

# A position and a stretch of play here cost about as much as this many of a story that stands
# alone. A stretch costs one more for so many steps of the interpreter.
_POSITION_COST = 5
_STRETCH_COST = 20
_FUEL_PER_STEP = 16
_RUNAWAY_COST = 4  # times as much, so that only a few loops are run until the interpreter gives up

Signs = tuple[Hashable, ...]  # what the seat sees happen, in order
Begin = Callable[[State], object]


class Stretch(NamedTuple):
    """All that may follow one option, up to the next decision, pause or stop."""

    chances: dict[tuple[Signs, int | Stop], mpq]
    has_draws: bool  # whether anything but dice that everyone sees decides between them


class Stretches:
    """Positions are numbered from 0, which is before the rehearsal begins."""

    def __init__(self, machine: Machine, begin: Begin, sight: Sight, limits: Limits) -> None:
        assert isinstance(machine.chance, SeatLuck)
        self.budget: Budget = limits.work_budget()
        self.known: dict[int, list[Stretch]] = {}
        self.views: dict[int, int] = {}  # of each decision; equal where the seat sees the same
        self.offers: dict[int, int] = {}  # of each decision; equal where the options are the same
        self.deciders: set[int] = set()
        self.has_draws = False
        self.has_rivals = False  # whether another seat makes a choice that this one cannot see
        self.has_blind_options = False
        self.has_shown_a_shuffle = False
        self._luck, self._begin, self._sight = machine.chance, begin, sight
        self._most = limits.states // _POSITION_COST
        self._numbers: dict[Hashable, int] = {}
        self._parts: dict[Hashable, int] = {}
        self._waiting = {0: (State(machine, 0, (), True), frozenset[Thing]())}

    def of(self, position: int) -> list[Stretch]:
        """One for each option of a decision that is the seat's to make; elsewhere just one."""
        if position not in self.known:
            state, unsettled = self._waiting[position]
            ways: Sequence[Begin] = [self._begin]
            if state.paused_at is not None:
                ways = [partial(State.resume, block=state.paused_at)]
            elif position:
                ways = [partial(State.apply, index=index) for index in range(len(state.offered))]
            self._luck.follow(self._sight)
            found = [self._stretch(state, unsettled, way) for way in ways]
            if state.offered and is_kept_from(state, self._sight.seat):
                shares = (
                    (key, n / len(found)) for each in found for key, n in each.chances.items()
                )
                found = [Stretch(totals(shares), True)]
                self.has_draws = self.has_rivals = True
            self.known[position] = found
            del self._waiting[position]
        return self.known[position]

    def onward(self, position: int) -> list[dict[int | Stop, mpq]]:
        """For a player who always knows which position this is."""
        return [
            totals((target, chance) for (_, target), chance in stretch.chances.items())
            for stretch in self.of(position)
        ]

    def _stretch(self, before: State, unsettled: frozenset[Thing], way: Begin) -> Stretch:
        chances, has_draws = [], False
        for outcome in self._luck.outcomes(before, unsettled, partial(self._advance, way)):
            if outcome.error and outcome.error.message != RUNS_AWAY:
                raise outcome.error
            state = outcome.state
            steps = (state.step_budget - state.fuel) // _FUEL_PER_STEP
            steps *= _RUNAWAY_COST if outcome.error else 1
            self.budget.spend(_STRETCH_COST + steps + len(outcome.draws))
            if self._luck.breadth * _STRETCH_COST > self.budget.left:
                raise LimitReached(self.budget.reason)  # Going on would only use the work up.
            has_draws = (
                has_draws or bool(outcome.draws) or any(map(EVERYONE.__ne__, outcome.audiences))
            )
            target = None if outcome.error else self._number(outcome)
            signs = self._sight.signs(outcome) if isinstance(target, int) else ()
            state.log = None
            chances.append(((signs, target), mpq(outcome.ways, outcome.out_of)))
        self.has_draws |= has_draws
        found = totals(chances)
        return Stretch(found, has_draws and len(found) > 1)

    def _advance(self, way: Begin, state: State) -> None:
        """Whatever looks at a shuffled zone must do so here, where each outcome is followed."""
        way(state)
        if state.offered:
            self.has_shown_a_shuffle |= self._luck.settle_what_is_seen(state)
            self._sight.read_options(state)

    def _number(self, outcome: Outcome) -> int | Stop:
        state = outcome.state
        if not (state.offered or state.paused_at):
            return next((ending for ending in ENDINGS if ending == state.status), None)
        key = tuple(map(self._part, self._sight.key(outcome)))
        number = self._numbers.get(key)
        if number is None:
            number = self._numbers[key] = len(self._numbers) + 1
            if number > self._most:
                raise too_many_situations(self._most)
            self._waiting[number] = state, outcome.unsettled
            if state.offered:
                self.deciders.add(state.seat)
            if state.offered and not is_kept_from(state, self._sight.seat):
                self.offers[number] = self._part(tuple(state.offered))
                self.views[number] = self._part(tuple(map(self._part, self._sight.view(state))))
                self.has_blind_options = self.has_blind_options or self._sight.is_blind(state)
        return number

    def _part(self, part: Hashable) -> int:
        """Keys are long and have most parts in common, so each part is kept once."""
        return self._parts.setdefault(part, len(self._parts))


def totals(chances: Iterable[tuple[Any, mpq]]) -> dict[Any, mpq]:
    found: dict[Any, mpq] = {}
    for key, chance in chances:
        found[key] = found.get(key, ZERO) + chance
    return found
