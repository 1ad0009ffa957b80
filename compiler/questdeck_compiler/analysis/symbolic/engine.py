"""Runs the searches, and puts what they find in the same form as the explicit engine does."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from questdeck_compiler.analysis.exploration import Exploration, Fault, Route, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Flow, Fork
from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.symbolic.bounds import Inner, Outer
from questdeck_compiler.analysis.symbolic.diagrams import EXHAUSTED, Diagrams, Sets
from questdeck_compiler.analysis.symbolic.search import Search, fewest_choices
from questdeck_compiler.analysis.symbolic.transitions import Transitions, extreme
from questdeck_compiler.analysis.symbolic.traps import find_traps

# A search that was cut short has had its time, so what follows it gets only this share.
_SHARE_AFTER_LIMIT = 0.1
# The nodes that one step's set may have in the first round, and the factor for each further round.
_FIRST_SIZE = 200
_GROWTH = 8


def explore_sets(flow: Flow, limits: Limits) -> tuple[Exploration, int]:
    """Also gives a lower bound on the number of states, if it met a limit."""
    diagrams = Diagrams(limits.for_chapters(len(flow.story.chapters)))
    try:
        moves = Transitions(flow, diagrams)
    except EXHAUSTED as error:
        nothing = Exploration(
            flow, diagrams.reason(error), frozenset(), {}, lambda _: {}, (), (), ()
        )
        return nothing, 0
    engine = _Engine(moves)
    return engine.explore(), engine.count()


class _Engine:
    """`_reach` has only states that play can reach. `_possible` has them all, if there is no limit.

    `_stops` and `_loops` are the faulty states among those that were examined last.
    """

    def __init__(self, moves: Transitions) -> None:
        self._moves, self._diagrams = moves, moves.diagrams
        self._reach = Inner(moves, _FIRST_SIZE)
        self._possible: Sets = {}
        self._stops: Sets = {}
        self._loops: dict[frozenset[int], Sets] = {}
        self._limit = ""
        try:
            self._close_in()
        except EXHAUSTED as error:
            self._limit = self._diagrams.reason(error)
            self._diagrams.allow(_SHARE_AFTER_LIMIT)
            with suppress(*EXHAUSTED):
                self._examine(self._reach.seen)
        self._fewest = fewest_choices(moves, None if self._limit else self._reach.taken)
        self._shortest: Search | None = Search(moves, {0: moves.start}, self._fewest)
        self._for_shortest = self._diagrams.allow(_SHARE_AFTER_LIMIT if self._limit else 1)
        self._for_any = self._diagrams.allow(1)

    def _close_in(self) -> None:
        """Allow larger and larger sets, until the inner and outer searches agree on everything."""
        size = _FIRST_SIZE
        self._reach.finish()
        while not self._reach.exact:
            outer = Outer(self._moves, size)
            outer.finish()
            self._possible = outer.seen
            if _exits(outer) == _exits(self._reach) and self._is_all_shown():
                return
            size *= _GROWTH
            inner = Inner(self._moves, size)
            inner.finish()
            self._reach = inner
        self._possible = self._reach.seen
        self._examine(self._possible)

    def _is_all_shown(self) -> bool:
        self._stops, self._loops = {}, {}
        self._examine(self._possible)
        faults = [*({step: each} for step, each in self._stops.items()), *self._loops.values()]
        return all(map(self._reach.meets, faults))

    def _examine(self, sets: Sets) -> None:
        steps = self._moves.flow.steps
        for step in sorted(sets, key=lambda step: isinstance(steps[step], Ask)):
            if isinstance(steps[step], Ask | FallOff):
                stopped = sets[step] & self._moves.blocked(step)
                if stopped.satisfiable():
                    self._stops[step] = stopped
        for loop, caught in find_traps(self._moves, sets):
            self._loops[loop] = {step: caught[step] for step in sorted(loop)}

    def explore(self) -> Exploration:
        flow, seen = self._moves.flow, self._reach.seen
        steps = flow.steps
        stops: list[Fault] = []
        loops: dict[frozenset[int], Sets] = {}
        try:
            for step, stopped in self._stops.items():
                if self._reach.meets({step: stopped}):
                    stops.append(Fault(step, partial(self._route, {step: stopped})))
            loops = {loop: each for loop, each in self._loops.items() if self._reach.meets(each)}
        except EXHAUSTED as error:
            self._limit = self._limit or self._diagrams.reason(error)
        return Exploration(
            flow=flow,
            limit=self._limit,
            entered=frozenset(step for step in seen if isinstance(steps[step], Enter)),
            taken={
                step: frozenset(self._reach.taken[step])
                for step in seen
                if isinstance(steps[step], Fork | Ask)
            },
            ranges=self._ranges,
            dead_ends=[stop for stop in stops if isinstance(steps[stop.step], FallOff)],
            empty_choices=[stop for stop in stops if isinstance(steps[stop.step], Ask)],
            traps=self._traps(loops),
            way=self._way,
        )

    def _way(self, step: int, position: int) -> Route:
        self._diagrams.resume(self._for_any)
        try:
            edge = next(each for each in self._moves.edges(step) if each.position == position)
            states = self._reach.seen[step] & edge.preimage(self._diagrams.true)
            return self._reach.any_route({step: states})
        except EXHAUSTED as error:
            raise LimitReached(self._diagrams.reason(error)) from None

    def count(self) -> int:
        bits, moves = self._diagrams.manager.num_vars(), self._moves
        chapters = [step for step in self._reach.seen if isinstance(moves.flow.steps[step], Enter)]
        widest = sorted(chapters, key=moves.width)[-20:] if self._limit else []
        return sum(self._reach.seen[s].sat_count(bits) >> bits - moves.width(s) for s in widest)

    def _traps(self, loops: dict[frozenset[int], Sets]) -> list[Trap]:
        """Of the loops that share a first chapter, the one that play can be in soonest."""
        rivals: dict[int, list[Trap]] = {}
        for loop, caught in loops.items():
            trap = Trap(min(loop), partial(self._route, caught), loop)
            rivals.setdefault(trap.step, []).append(trap)
        return [min(t, key=self._length) if t[1:] else t[0] for t in rivals.values()]

    def _length(self, trap: Trap) -> float:
        try:
            return self._choices(trap.route())
        except LimitReached:
            return float("inf")

    def _choices(self, route: Route) -> int:
        return sum(isinstance(self._moves.flow.steps[step], Ask) for step, _ in route.decisions)

    def _route(self, goals: Sets) -> Route:
        """A shortest one, or, once looking for those has met a limit, the first that was found."""
        self._diagrams.resume(self._for_any)
        try:
            first = self._reach.any_route(goals)
        except EXHAUSTED as error:
            raise LimitReached(self._diagrams.reason(error)) from None
        if self._choices(first) <= min(self._fewest[step] for step in goals):
            return first
        if self._shortest:
            self._diagrams.resume(self._for_shortest)
            try:
                return self._shortest.shortest_route(goals)
            except EXHAUSTED:
                self._shortest = None
        return replace(first, is_shortest=False)

    def _ranges(self, step: int) -> dict[str, tuple[int, int]]:
        states, ranges = self._possible.get(step), {}
        if states is None:
            return {}
        try:
            for name in self._moves.flow.steps[step].inputs.reads:
                bits = self._moves.slots[name].now
                ranges[name] = (extreme(states, bits)[0], extreme(states, bits, greatest=True)[0])
        except EXHAUSTED:
            return {}  # They only add detail to a message.
        return ranges


def _exits(search: Search) -> tuple[set[int], dict[int, set[int]]]:
    return set(search.seen), {step: taken for step, taken in search.taken.items() if taken}
