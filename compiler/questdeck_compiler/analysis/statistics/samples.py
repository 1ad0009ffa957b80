"""Real plays. Each chapter keeps a few states: its extremes, its new flags, and some others."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from questdeck_compiler.analysis.dice import Roller, TooManyTotals
from questdeck_compiler.analysis.exploration import Route
from questdeck_compiler.analysis.flow import Ask, Enter, Fork, Update
from questdeck_compiler.analysis.moves import results_of
from questdeck_compiler.analysis.statistics.boxes import hull
from questdeck_compiler.analysis.statistics.course import Agenda, Course

_USUAL = 12  # states that a chapter keeps, whether or not they have anything new
_MOST_AT_ONCE = 48
_MOST = 100
_MOST_EXTREMES = 16  # counters whose least and greatest values are looked for
_PRIME = 1_000_003
_COST = 2


class Trail(NamedTuple):
    """The last decision of a play, as a `Route` has it, and those before."""

    step: int
    result: int
    earlier: Trail | None


Plays = dict[int, Trail | None]  # by the state that each has reached
# The position of the exit, the state that follows, and the result if it is a decision.
Move = tuple[int, int, int | None]


class Samples:
    """`first` has a play to each step that was reached, and `taken` one to each exit.

    `stuck` has a play to each step with no way on. `seen` is the hull of a chapter's `plays`.
    """

    def __init__(self, course: Course, roller: Roller) -> None:
        self._course, self._roller, boxes = course, roller, course.boxes
        self.plays: dict[int, Plays] = defaultdict(dict)
        self.seen: dict[int, int] = {}
        self.first: dict[int, Trail | None] = {}
        self.taken: dict[tuple[int, int], Trail | None] = {}
        self.stuck: dict[int, Trail | None] = {}
        wide = sorted(boxes.fields.values(), key=lambda field: -field.size)[:_MOST_EXTREMES]
        self._counters = [field.mask for field in wide if field.size > 2]
        self._flags = boxes.full & ~hull(self._counters)
        self._tables: dict[object, dict[int, list[Move]]] = {}
        self._known: dict[int, tuple[int, int, dict[int, list[Move]]]] = {}

    def moves(self, index: int, state: int) -> list[Move]:
        if index not in self._known:
            self._known[index] = self._table(index)
        read, kept, table = self._known[index]
        moves = table.get(state & read)
        if moves is None:
            moves = table[state & read] = self._learn(index, state)
        state &= kept
        return [(position, state | bits, result) for position, bits, result in moves]

    def _table(self, index: int) -> tuple[int, int, dict[int, list[Move]]]:
        """The bits that a step reads and keeps, and the moves of all the steps that are like it."""
        course, step = self._course, self._course.flow.steps[index]
        if change := course.changes.get(index):
            table = self._tables.setdefault(change, {})
            return course.boxes.mask(change.reads), ~course.boxes.mask([change.name]), table
        if guards := course.guards.get(index):
            table = self._tables.setdefault((type(step), *guards), {})
            return course.boxes.mask(step.inputs.reads), -1, table
        return 0, -1, {0: [(0, 0, None)] if step.exits else []}

    def _learn(self, index: int, state: int) -> list[Move]:
        flow, boxes = self._course.flow, self._course.boxes
        step = flow.steps[index]
        assert isinstance(step, Ask | Fork | Update)
        values = {name: boxes.value(name, state) for name in step.inputs.reads}
        try:
            results = sorted(results_of(flow, step, values, self._roller))
        except TooManyTotals:
            results = []
        self._course.budget.spend(4 + step.inputs.size + 4 * len(results) * self._course.cost)
        decides = step.inputs.rolls or isinstance(step, Ask)
        if isinstance(step, Update):
            return [(0, boxes.holding(step.variable, v), v if decides else None) for v in results]
        return [(position, 0, position if decides else None) for position in results]

    def spread(self, start: int, state: int, trail: Trail | None, work: int) -> None:
        """Play on from a state in every way, for as long as chapters keep what comes of it.

        After so much `work`, only a chapter that has no state yet keeps one.
        """
        course, agenda = self._course, Agenda(self._course)
        waiting: dict[int, Plays] = defaultdict(dict, {start: {state: trail}})
        agenda.add(start)
        hurry_at = course.budget.left - work
        for index in agenda:
            step, plays = course.flow.steps[index], waiting.pop(index)
            self.first.setdefault(index, next(iter(plays.values())))
            if type(step) is Enter:
                if course.budget.left < hurry_at:
                    plays = {} if self.plays[index] else dict(islice(plays.items(), 2))
                plays = self._kept(index, plays)
            elif len(plays) > _MOST_AT_ONCE:
                plays = self._chosen(index, plays, 0, _USUAL)
            onward: list[Plays] = [{} for _ in step.exits]
            for state, trail in plays.items():
                moves = self.moves(index, state)
                course.budget.spend(_COST * course.cost * (1 + len(moves)))
                if not moves and not step.inputs.rolls:
                    self.stuck.setdefault(index, trail)
                for position, after, result in moves:
                    if not onward[position]:
                        self.taken.setdefault((index, position), trail)
                    if after not in onward[position]:
                        later = trail if result is None else Trail(index, result, trail)
                        onward[position][after] = later
            for target, arrived in zip(step.exits, onward, strict=True):
                if arrived:
                    waiting[target] = arrived | waiting[target]
                    agenda.add(target)

    def _kept(self, index: int, plays: Plays) -> Plays:
        known = self.plays[index]
        if len(known) >= _MOST:
            return {}
        new = {state: trail for state, trail in plays.items() if state not in known}
        if new and len(known) + len(new) > _USUAL:
            new = self._chosen(index, new, self.seen.get(index, 0), _USUAL - len(known))
        known |= new
        self.seen[index] = self.seen.get(index, 0) | hull(new)
        return new

    def _chosen(self, index: int, plays: Plays, seen: int, others: int) -> Plays:
        """Those that go beyond what was `seen`, and so many others."""
        self._course.budget.spend(len(plays) * (2 + len(self._counters) // 4) * self._course.cost)
        states = sorted(plays, key=lambda state: state % _PRIME * (7919 + index) % _PRIME)
        chosen, offered = states[: max(others, 0)], hull(states)
        seen |= hull(chosen)
        for mask in self._counters:
            both = (offered | seen) & mask
            for end in (both & -both, 1 << both.bit_length() - 1):
                if not end & seen:
                    chosen.append(next(state for state in states if state & end))
                    seen |= chosen[-1]
        while (missing := offered & ~seen & self._flags) and len(chosen) < _MOST_AT_ONCE:
            chosen.append(max(states, key=lambda state: (state & missing).bit_count()))
            seen |= chosen[-1]
            self._course.budget.spend(len(states) * self._course.cost // 4)
        return {state: plays[state] for state in chosen}


def route(trail: Trail | None, goal: int) -> Route:
    decisions = []
    while trail:
        decisions.append((trail.step, trail.result))
        trail = trail.earlier
    return Route(decisions[::-1], goal, is_shortest=False)
