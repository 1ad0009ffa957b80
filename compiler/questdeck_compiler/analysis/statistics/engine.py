"""Puts each exit, stop and loop to the two sides, and sums up as the other engines do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from itertools import islice

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.exploration import Exploration, Fault, Route, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Flow, inputs_of
from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.statistics.boxes import each_bit
from questdeck_compiler.analysis.statistics.course import Guard
from questdeck_compiler.analysis.statistics.formulas import Grain
from questdeck_compiler.analysis.statistics.inquiry import Inquiry, Question
from questdeck_compiler.analysis.statistics.samples import route
from questdeck_compiler.analysis.statistics.stakes import Stakes
from questdeck_compiler.analysis.statistics.traps import Traps

_FINE = Grain(256)  # for the conditions of a goal
_SHARE_OF_TRAPS = 3
_NO_OPTION = -1  # in the place of an exit's position


def explore_sides(flow: Flow, limits: Limits, stops: Collection[int] | None = None) -> Exploration:
    """Given some choices, it settles only whether play `stops` at any of them."""
    try:
        inquiry = Inquiry(flow, limits)
    except LimitReached as reached:
        return Exploration(flow, str(reached), frozenset(), {}, lambda _: {}, (), (), ())
    engine = _Engine(inquiry)
    return engine.explore() if stops is None else engine.look_for(stops)


class _Engine:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._course, self._samples = inquiry, inquiry.course, inquiry.samples
        self._never_empty: set[int] = set()
        self._stakes = Stakes(self._course, self._samples)

    def explore(self) -> Exploration:
        course, samples, steps = self._course, self._samples, self._course.flow.steps
        with suppress(LimitReached):
            self._inquiry.play_on()
            self._settle_exits()
        self._inquiry.allow(_SHARE_OF_TRAPS)
        traps = Traps(self._inquiry)
        with suppress(LimitReached):
            traps.settle()
        possible = self._possible()
        doubts = [
            Fault(step, _no_route)
            for step in possible
            if step not in samples.stuck
            and step not in self._never_empty
            and (
                type(steps[step]) is FallOff
                or (type(steps[step]) is Ask and None not in course.guards[step])
            )
        ]
        doubts += [Trap(step, _no_route, frozenset()) for step in traps.doubtful]
        exits = {s: [at for at, _, _ in course.exits(s)] for s in possible if s in course.guards}
        untaken = [(s, at) for s in exits for at in exits[s] if not self._is_settled(s, at)]
        untaken = [each for each in untaken if self._stakes.is_unshown(*each)] or untaken
        return Exploration(
            flow=course.flow,
            limit="",
            entered=frozenset(step for step in possible if type(steps[step]) is Enter),
            taken={step: frozenset(positions) for step, positions in exits.items()},
            ranges=self._ranges,
            dead_ends=self._stops(FallOff),
            empty_choices=self._stops(Ask),
            traps=list(traps.found.values()),
            doubts=doubts,
            way=self._way,
            # What lies behind an open exit is named only if nothing else is.
            open_exits=[each for each in untaken if each[0] in samples.first] or untaken,
        )

    def look_for(self, stops: Collection[int]) -> Exploration:
        inquiry, limit = self._inquiry, "no play was found that settles it, and none was ruled out"
        try:
            goal = {
                step: self._boxes(step, self._course.without_options(step))
                for step in stops
                if step in inquiry.bounds
            }
            if any(goal.values()):
                inquiry.play_on()
            if self._samples.stuck.keys().isdisjoint(stops):
                question = inquiry.settle(goal)
                if question.arrival:
                    self._samples.stuck[question.arrival.step] = question.arrival.trail
                limit = "" if question.is_impossible else limit
        except LimitReached as reached:
            limit = str(reached)
        flow = self._course.flow
        return Exploration(flow, limit, frozenset(), {}, self._ranges, (), self._stops(Ask), ())

    def _settle_exits(self) -> None:
        """Only those of steps that play has reached: what lies beyond waits for their answers.

        Every question has its cheap attempts before any has a dear one.
        """
        course, samples, inquiry = self._course, self._samples, self._inquiry
        queue: list[tuple[int, int, int, int]] = []
        questions: dict[tuple[int, int], Question] = {}
        asked = level = 0
        is_stale = False
        while True:
            for step in islice(samples.first, asked, None) if asked < len(samples.first) else ():
                if step in course.guards:
                    for position in range(_NO_OPTION, len(course.guards[step])):
                        heappush(queue, (0, course.rank[step], step, position))
            asked = len(samples.first)
            if not queue:
                return
            attempts, rank, step, position = heappop(queue)
            is_stop = position == _NO_OPTION
            if self._is_settled(step, position):
                continue
            guard = course.without_options(step) if is_stop else course.guards[step][position]
            if (step, position) not in questions:
                boxes = [] if is_stop and not guard else self._boxes(step, guard)
                questions[step, position] = Question({step: boxes})
            question = questions[step, position]
            if attempts > level:
                if is_stale:
                    inquiry.tighten()
                level, is_stale = attempts, False
            if attempts == 1 and guard and self._is_refuted_in_parts(step, guard):
                question.is_impossible = True
            if self._is_shown(step, position):
                continue
            if question.is_open:
                inquiry.attempt(question)
            if question.arrival:
                inquiry.play_on(question.arrival)
                if not self._is_shown(step, position):  # The goal's boxes held too much.
                    question.narrow({step: self._boxes(step, guard, _FINE._replace(sure=True))})
            if question.is_impossible and is_stop:
                self._never_empty.add(step)
            elif question.is_impossible:
                course.closed.add((step, position))
                is_stale = is_stale or question.attempts > 0
            elif question.is_open:
                heappush(queue, (question.attempts, rank, step, position))

    def _is_refuted_in_parts(self, step: int, guard: Guard) -> bool:
        """Clause by clause, or for each value of a variable that several clauses compare."""
        boxes, within, clauses = self._course.boxes, self._inquiry.bounds[step], [*guard.clauses()]
        goals = [self._boxes(step, self._course.guard(each)) for each in clauses]
        if any(self._inquiry.settle({step: each}, attempts=2).is_impossible for each in goals):
            return True
        reads = Counter(name for ((node, _),) in clauses for name in inputs_of([node]).reads)
        for name, count in reads.most_common(1):
            mask = boxes.fields[name].mask
            if count > 1 and (within & mask).bit_count() <= _FINE.pieces:
                slices = (boxes.full ^ mask | bit for bit in each_bit(within & mask))
                cases = [case for each in slices for case in guard.cases(each, within)]
                question = self._inquiry.settle({step: cases}, attempts=5)
                if question.arrival:  # These boxes are exact, so they may show it as well.
                    self._inquiry.play_on(question.arrival)
                return question.is_impossible
        return False

    def _is_settled(self, step: int, position: int) -> bool:
        is_exit = position != _NO_OPTION
        return self._is_shown(step, position) or (
            is_exit and not self._stakes.matters(step, position)
        )

    def _is_shown(self, step: int, position: int) -> bool:
        samples = self._samples
        return (
            step in samples.stuck if position == _NO_OPTION else (step, position) in samples.taken
        )

    def _boxes(self, step: int, guard: Guard | None, grain: Grain = _FINE) -> list[int]:
        full = self._course.boxes.full
        return guard.cases(full, self._inquiry.bounds[step], grain) if guard else [full]

    def _possible(self) -> list[int]:
        def onward(step: int) -> list[int]:
            return [to for _, to, _ in self._course.exits(step) if to in self._inquiry.bounds]

        return sorted(step for members in components([0], onward) for step in members)

    def _stops(self, sort: type) -> list[Fault]:
        return [
            Fault(step, partial(route, trail, step))
            for step, trail in self._samples.stuck.items()
            if type(self._course.flow.steps[step]) is sort
        ]

    def _way(self, step: int, position: int) -> Route:
        if (step, position) not in self._samples.taken:
            raise LimitReached
        return route(self._samples.taken[step, position], step)

    def _ranges(self, step: int) -> dict[str, tuple[int, int]]:
        box, names = self._inquiry.bounds[step], self._course.flow.steps[step].inputs.reads
        return {name: r.ends(self._course.boxes.values(name, box)) for name in names}


def _no_route() -> Route:
    raise LimitReached
