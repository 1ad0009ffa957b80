"""A flow made ready for boxes: what each exit asks of a box, and what each update does to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.flow import Ask, Enter, Flow, Fork, Step, Update, inputs_of
from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.statistics.boxes import Boxes, each_bit, hull
from questdeck_compiler.analysis.statistics.formulas import COARSE, Formulas, Grain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

Tests = tuple[tuple[g.Expression, bool], ...]  # conditions, each with whether it must hold

_WIDE = 256
_SHORT_JUMP = 40  # steps
_MOST_TRIED = 256  # values of its one variable, for each of which a formula is worked out
_BITS_PER_COST = 8_000  # Boxes this much wider take about as long again to handle.


class Guard:
    def __init__(self, tests: Tests, boxes: Boxes, formulas: Formulas) -> None:
        self._tests, self._boxes, self._formulas = tests, boxes, formulas
        self._mask = boxes.mask(inputs_of([node for node, _ in tests]).reads)
        self._known: dict[tuple[int, Grain], list[int]] = {}
        splits = formulas.splits
        self._cases = formulas.all_hold(tests, boxes.full, COARSE)
        self._is_exact = splits == formulas.splits

    def clauses(self) -> Iterator[Tests]:
        """Where it is cut into pieces, each of its clauses, which can be cut far more finely."""
        pending, found = list(self._tests), []
        for node, holds in pending:  # grows as it goes
            if type(node) is g.Unary:
                pending.append((node.operand, not holds))
            elif type(node) is g.Binary and node.operator == ("and" if holds else "or"):
                pending += [(node.left, holds), (node.right, holds)]
            else:
                found.append((node, holds))
        if len(found) > 1 and not self._is_exact:
            yield from ((each,) for each in found if len(inputs_of([each[0]]).reads) > 1)

    def cases(self, box: int, within: int, grain: Grain = COARSE) -> list[int]:
        """The parts of the box that pass, leaving out any that has nothing `within` another."""
        cases, boxes = self._cases, self._boxes
        if not self._is_exact:
            if boxes.is_empty(box & within):
                return []
            key = (box & within | boxes.full & ~self._mask, grain)
            if key not in self._known:
                self._known[key] = self._formulas.all_hold(self._tests, *key)
            cases = self._known[key]
        return [box & case for case in cases if not boxes.is_empty(box & case & within)]


class Change:
    """One assignment, wherever the story has it."""

    def __init__(self, name: str, value: g.Expression, boxes: Boxes, formulas: Formulas) -> None:
        self.name, self.value, self._boxes, self._formulas = name, value, boxes, formulas
        inputs = inputs_of([value])
        self.reads, self.mask = inputs.reads, boxes.fields[name].mask
        self._read = boxes.mask(inputs.reads)
        self._others = self._read & ~self.mask
        # Ranges lose track of a variable that a formula has twice, as `x + (100 - x) * 2` does.
        self._is_tried = len(inputs.reads) == 1 and inputs.size > 3
        self._results: dict[int, int] = {}
        self._sources: dict[tuple[int, int, Grain], list[int]] = {}

    def results(self, box: int) -> int:
        """The bits of the values that it can store."""
        read = box & self._read
        if read not in self._results:
            if self._is_tried and 1 < read.bit_count() <= _MOST_TRIED:
                self._results[read] = hull(map(self.results, each_bit(read)))
            else:
                values = self._formulas.values(self.value, read)
                self._results[read] = self._boxes.bits(self.name, values)
        return self._results[read]

    def after(self, box: int) -> int:
        return box & ~self.mask | self.results(box)

    def before(self, box: int, within: int, grain: Grain) -> list[int]:
        """Boxes with all the states `within` another that it can take into this one."""
        stored, boxes = box & self.mask, self._boxes
        if stored == self.mask:
            return [box]
        box |= self.mask
        if boxes.is_empty(box & within):
            return []
        key = (stored, box & within & self._others, grain if self._others else COARSE)
        if key not in self._sources:
            variable = boxes.variables[self.name]
            wanted = tuple(
                (-r.FAR if low == variable.low else low, r.FAR if high == variable.high else high)
                for low, high in boxes.values(self.name, stored)
            )
            start = key[1] | boxes.full & ~self._others
            self._sources[key] = self._formulas.cases(self.value, wanted, start, grain)
        return [box & source for source in self._sources[key]]


class Course:
    """Follows the variables that conditions depend on, and those that are `also` asked for.

    `closed` has the exits, by step and position, that it is proved no play takes.
    """

    def __init__(self, flow: Flow, budget: Budget, also: Collection[str] = ()) -> None:
        self.flow, self.budget = flow, budget
        variables = {name: flow.variables[name] for name in followed(flow, also)}
        # The longer the story, the further a counter can run from the numbers that it is tested on.
        margin = max(_WIDE // 2, len(flow.story.chapters))
        self.boxes = Boxes(variables, _written(flow, set(also)), margin)
        self.formulas = Formulas(self.boxes, budget)
        self.cost = 1 + self.boxes.width // _BITS_PER_COST
        self.chapter_of = _chapters(flow)
        self.rank = {step: rank for rank, step in enumerate(_in_order(flow, self.chapter_of))}
        self.closed: set[tuple[int, int]] = set()
        self._guards: dict[Tests, Guard] = {}
        self._changes: dict[tuple[str, g.Expression], Change] = {}
        self.guards: dict[int, list[Guard | None]] = {}
        self.changes: dict[int, Change] = {}
        self.entries: dict[int, list[tuple[int, int]]] = {step: [] for step in self.rank}
        for index in self.rank:
            step = flow.steps[index]
            budget.spend(3 * self.cost)
            for position, target in enumerate(step.exits):
                self.entries[target].append((index, position))
            if type(step) is Update and step.variable in self.boxes.fields:
                self.changes[index] = self.change(step.variable, step.value)
            elif type(step) in (Ask, Fork):
                self.guards[index] = [self.guard(t) if t else None for t in tests_of(step)]

    def guard(self, tests: Tests) -> Guard:
        if tests not in self._guards:
            self._guards[tests] = Guard(tests, self.boxes, self.formulas)
        return self._guards[tests]

    def change(self, name: str, value: g.Expression) -> Change:
        if (name, value) not in self._changes:
            self._changes[name, value] = Change(name, value, self.boxes, self.formulas)
        return self._changes[name, value]

    def exits(self, index: int) -> Iterator[tuple[int, int, Guard | None]]:
        """Those that are not closed, each with its position, its target and its guard."""
        guards = self.guards.get(index)
        for position, target in enumerate(self.flow.steps[index].exits):
            if not guards:
                yield position, target, None
            elif (index, position) not in self.closed:
                yield position, target, guards[position]

    def without_options(self, index: int) -> Guard | None:
        """What leaves a choice with nothing on offer, if anything could."""
        step = self.flow.steps[index]
        if type(step) is not Ask or None in self.guards[index]:
            return None
        return self.guard(tuple((node, False) for tests in tests_of(step) for node, _ in tests))


def _chapters(flow: Flow) -> dict[int, int]:
    """The chapter of each step. The steps of a chapter are together, each after its sources."""

    def inside(step: int) -> list[int]:
        return [to for to in flow.steps[step].exits if type(flow.steps[to]) is not Enter]

    chapters = [step for step in flow.depth if type(flow.steps[step]) is Enter]
    return {s: c for c in chapters for (s,) in reversed(list(components([c], inside)))}


def _in_order(flow: Flow, chapter_of: dict[int, int]) -> list[int]:
    """So that few exits lead backwards. Where loops leave it open, the file's order decides."""
    onward = defaultdict[int, set[int]](set)
    for step, chapter in chapter_of.items():
        onward[chapter].update(to for to in flow.steps[step].exits if chapter_of[to] == to)
    loops = components([0], lambda at: sorted(onward[at], key=lambda to: (to < at, abs(to - at))))
    places = {chapter: -at for at, chapter in enumerate(c for loop in loops for c in loop)}
    return sorted(chapter_of, key=lambda step: (flow.depth[step], places[chapter_of[step]]))


def tests_of(step: Step) -> list[Tests]:
    """For each exit of a choice or a fork."""
    if isinstance(step, Ask):
        return [((o.condition, True),) if o.condition else () for o in step.choice.options]
    assert isinstance(step, Fork)
    failed = tuple((node, False) for node in step.conditions)
    return [*((*failed[:at], (node, True)) for at, node in enumerate(step.conditions)), failed]


def followed(flow: Flow, also: Iterable[str] = ()) -> list[str]:
    """The variables that conditions read, and those that are stored in them."""
    found, sources = set(also), defaultdict[str, set[str]](set)
    for index in flow.depth:
        step = flow.steps[index]
        (sources[step.variable] if type(step) is Update else found).update(step.inputs.reads)
    pending = list(found)
    while pending:
        new = sources[pending.pop()] - found
        found |= new
        pending += new
    return [name for name in flow.variables if name in found]


def _written(flow: Flow, whole: set[str]) -> dict[str, set[int]]:
    """For each wide counter, the numbers in the steps that read or set it.

    Any other variable, and one that is asked for `whole`, has its bounds among them.
    """
    wide = {name: each for name, each in flow.variables.items() if each.high - each.low > _WIDE}
    written = {name: set[int]() for name in wide}
    for step in map(flow.steps.__getitem__, flow.depth if wide else ()):
        nodes: list[g.Expression] = []
        if type(step) is Update:
            nodes = [g.Binary("==", g.Variable(step.variable), step.value)]
        elif type(step) in (Ask, Fork) and not wide.keys().isdisjoint(step.inputs.reads):
            nodes = [node for tests in tests_of(step) for node, holds in tests if holds]
        for node in nodes:
            if names := [name for name in inputs_of([node]).reads if name in wide]:
                constants = (n.value for n in walk(node) if type(n) is g.Constant)
                numbers = {value for value in constants if type(value) is int}
                for name in names:
                    written[name] |= numbers | {-number for number in numbers}
    for name, each in flow.variables.items():
        if name not in wide or name in whole:
            written[name] = {each.low, each.high}
    return written


class Agenda:
    """Steps to visit, in the story's order or against it. A long jump back waits a lap."""

    def __init__(self, course: Course, direction: int = 1) -> None:
        self._depth, self._rank, self._direction = course.flow.depth, course.rank, direction
        self._queue: list[tuple[int, int, int, int]] = []
        self._queued: set[int] = set()
        self._now = (-len(course.flow.steps) - 1, 0, 0, 0)

    def add(self, step: int) -> None:
        if step not in self._queued:
            self._queued.add(step)
            depth, rank = self._depth[step] * self._direction, self._rank[step] * self._direction
            now = self._now
            lap = now[1] + (rank < now[2] - _SHORT_JUMP) if depth == now[0] else 0
            heappush(self._queue, (depth, lap, rank, step))

    @property
    def lap(self) -> int:
        return self._now[1]

    def is_due(self, depth: int) -> bool:
        """Whether a step no deeper than this is waiting."""
        return bool(self._queue) and self._queue[0][0] <= depth

    def __iter__(self) -> Iterator[int]:
        while self._queue:
            self._now = heappop(self._queue)
            self._queued.remove(self._now[3])
            yield self._now[3]
