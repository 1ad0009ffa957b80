"""Proves that a position in a large game is a trap, by listing all that can follow it that turn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import Any

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.limits import Budget, LimitReached
from questdeck_compiler.analysis.play.luck import Luck
from questdeck_compiler.analysis.play.order import Order
from questdeck_compiler.analysis.play.positions import Positions, Reads
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.chance import SEEDED
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Zone

_MOST_MOVES = 400
_TRIES_PER_CHOICE = 4


class _Chapters(Observer):
    def __init__(self) -> None:
        self.opened: list[g.Chapter] = []

    def node_reached(self, s: State, node: g.Node) -> None:
        self.opened += [node] if isinstance(node, g.Chapter) else []


class _EagerLuck(Luck):
    """For a machine that does not report reads of zones."""

    def shuffle_zone(self, s: Position, zone: Zone, pile: list[Any]) -> None:
        self.shuffle(s, pile)


class Loops:
    def __init__(self) -> None:
        self._tries: Counter[Hashable] = Counter()
        self._tools: dict[Machine, tuple[Luck, Positions]] = {}

    def trap_at(self, state: State) -> Mishap | None:
        situation = state.site and (state.site.id, *[option.id for option, _ in state.offered])
        self._tries[situation] += 1
        if not state.offered or self._tries[situation] > _TRIES_PER_CHOICE or _can_go_on(state):
            return None
        try:
            return self._listed(state)
        except LimitReached:
            return None

    def _listed(self, start: State) -> Mishap | None:
        if start.machine not in self._tools:
            order, world = Order(start.machine.edition), start.machine.world
            positions = Positions(world, order, Reads(world.edition))
            self._tools[start.machine] = _EagerLuck(order), positions
        luck, positions = self._tools[start.machine]
        first = start.copy()
        first.chance, first.logging = luck, False
        states, numbers = [first], {positions.key(first): 0}
        successors: list[set[int]] = []
        passed: list[_Chapters] = []  # in the moves from each state
        budget = Budget(_MOST_MOVES, "")
        for state in states:  # grows as it goes
            successors.append(set())
            passed.append(_Chapters())
            state.observer = passed[-1]
            moves = [partial(State.apply, index=index) for index in range(len(state.offered))]
            moves += [partial(State.resume, block=state.paused_at)] if state.paused_at else []
            for move in moves:
                for after, *_, error in luck.outcomes(state, frozenset(), move):
                    budget.spend(1)
                    if error or after.turn != start.turn or not (after.offered or after.paused_at):
                        return None
                    number = numbers.setdefault(positions.key(after), len(states))
                    successors[-1].add(number)
                    states += [after] if number == len(states) else []
        loop = next(components([0], successors.__getitem__))  # The first leads to no other.
        waiting = [states[each] for each in loop if states[each].offered]
        if not waiting:
            return None
        chapters = [state.chapter for state in waiting if state.chapter]
        opened = [chapter for each in loop for chapter in passed[each].opened]
        is_in_story = len(chapters) == len(waiting)
        return trap_in([*chapters, *opened] if is_in_story else [], [*map(choice_lines, waiting)])


def _can_go_on(start: State) -> bool:
    """A quick look for a way out, which most positions have, before the costly listing."""
    state = start.copy()
    state.chance, state.observer, state.logging, state.draws = SEEDED, None, False, ()
    try:
        for _ in range(_MOST_MOVES // 4):
            state.apply(state.below(len(state.offered)))
            if state.turn != start.turn or not state.offered:
                return True
    except RuleError:
        return True
    return False


def choice_lines(state: State) -> tuple[g.Origin, ...]:
    if state.site is None:
        return ()
    return state.site.origin, *reversed(state.machine.program.callers(state.frames))


def trap_in(chapters: list[g.Chapter], choices: list[tuple[g.Origin, ...]]) -> Mishap:
    """At the first of the loop's chapters; or, with none, at its outermost choice."""
    if not chapters:
        return Mishap("trap", min(choices, key=lambda lines: (len(lines), lines)))
    ordered = sorted({chapter.origin: chapter.label for chapter in chapters}.items())
    return Mishap("trap", (ordered[0][0],), ",".join(label for _, label in ordered))
