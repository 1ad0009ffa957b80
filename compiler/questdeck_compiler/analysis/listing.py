"""Sums up a list of states: the exits taken, the stops and the traps, with the shortest routes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.exploration import Exploration, Fault, Route, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Fork
from questdeck_compiler.analysis.limits import LimitReached
from questdeck_compiler.analysis.state_space import StateSpace


def summary(space: StateSpace) -> Exploration:
    flow = space.flow
    stops = [
        Fault(step, partial(_route, space, state)) for step, state in space.first_empty.items()
    ]
    return Exploration(
        flow=flow,
        limit=space.limit,
        entered=frozenset(step for step in set(space.step) if type(flow.steps[step]) is Enter),
        taken={
            step: frozenset([move[3] for moves in known.values() for move in moves])
            for step, known in enumerate(space.moves.known)
            if known and type(flow.steps[step]) in (Fork, Ask)
        },
        ranges=partial(_ranges, space),
        dead_ends=[stop for stop in stops if isinstance(flow.steps[stop.step], FallOff)],
        empty_choices=[stop for stop in stops if isinstance(flow.steps[stop.step], Ask)],
        traps=list(listed_traps(space)),
        way=_Ways(space).to,
    )


class _Ways:
    def __init__(self, space: StateSpace) -> None:
        self._space = space

    @cached_property
    def _first(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each exit of each step, the first state that leads to it, and by which move."""
        space, first = self._space, dict[tuple[int, int], tuple[int, int]]()
        for state, step in enumerate(space.step):
            for move in space.moves_from(state) if space.successors[state] else ():
                for taken in ((step, move[3]), *space.passed(state, move)):
                    first.setdefault(taken, (state, move[3]))
        return first

    def to(self, step: int, position: int) -> Route:
        if (step, position) not in self._first:
            raise LimitReached
        state, result = self._first[step, position]
        route = _route(self._space, state)
        if route.goal == step or isinstance(self._space.flow.steps[route.goal], Enter):
            return Route(route.decisions, step)
        return Route([*route.decisions, (route.goal, result)], step)


def _route(space: StateSpace, state: int) -> Route:
    goal, decisions = space.step[state], []
    while state:
        parent = space.parent[state]
        step = space.step[parent]
        if not isinstance(space.flow.steps[step], Enter):
            move = space.moves_from(parent)[space.successors[parent].index(state)]
            decisions.append((step, move[3]))
        state = parent
    return Route(decisions[::-1], goal)


def _ranges(space: StateSpace, step: int) -> dict[str, tuple[int, int]]:
    ranges = {}
    for name in space.flow.steps[step].inputs.reads:
        values = {space.moves.packing.unpack([name], at)[name] for at in space.moves.known[step]}
        ranges[name] = (min(values), max(values))
    return ranges


def listed_traps(space: StateSpace) -> Iterator[Trap]:
    """A trap is a set of states that lead to each other and to nothing else.

    Play is in it as soon as that loop's chapters and choices are all it can ever meet, even if
    some counter has yet to settle. So the witness does not depend on which variables were dropped.
    """
    successors, steps = space.successors, space.flow.steps
    # Most moves lead to a later state, so one pass from the back clears most of the story.
    free = [not onward for onward in successors]
    for state in range(len(successors) - 1, -1, -1):
        for target in successors[state]:
            if free[target]:
                free[state] = True
                break
    doubtful = [state for state, is_free in enumerate(free) if not is_free]
    inside: dict[int, frozenset[int]] = {}
    loops: dict[frozenset[int], frozenset[int]] = {}  # one copy of each, to compare quickly
    for members in components(doubtful, lambda state: () if free[state] else successors[state]):
        if free[members[0]]:
            continue
        beyond = {target for state in members for target in successors[state]}.difference(members)
        here = {space.step[state] for state in members}
        places = frozenset(step for step in here if isinstance(steps[step], Enter | Ask))
        ahead = {inside.get(target) for target in beyond} or {loops.setdefault(places, places)}
        loop = ahead.pop()
        if loop is not None and not ahead and places <= loop:
            inside.update(dict.fromkeys(members, loop))
    first_chapter = {loop: min(loop) for loop in loops}
    reported = set()
    for state, loop in sorted(inside.items()):
        if first_chapter[loop] not in reported and space.step[state] in loop:
            reported.add(first_chapter[loop])
            yield Trap(first_chapter[loop], partial(_route, space, state), loop)
