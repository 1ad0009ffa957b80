"""The values that a few variables can have together, such as two statistics that are opposed.

Each step has a table with one bit for each combination, so any relation between them is kept: a
fixed sum, a bounded difference, or a flag that is only ever set while a counter is high.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import product

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import Update
from questdeck_compiler.analysis.statistics.boxes import each_bit, hull
from questdeck_compiler.analysis.statistics.course import Agenda, Change, Course

MOST_COMBINATIONS = 1 << 17
_BITS_PER_COST = 8_000


class Joint:
    """It is worked out only as far into the story as it is asked about."""

    def __init__(self, course: Course, bounds: Mapping[int, int], names: tuple[str, ...]) -> None:
        self._course, self._bounds, self._spend = course, bounds, course.budget.spend
        self._fields = {name: course.boxes.fields[name] for name in names}
        self._mask = hull(field.mask for field in self._fields.values())
        self._strides: dict[str, int] = {}
        size = 1
        for name, field in self._fields.items():
            self._strides[name], size = size, size * field.size
        self._size, self.cost = size, 1 + size // _BITS_PER_COST
        self._slices: dict[int, int] = {}
        self._shifts: dict[tuple[Change, int], dict[int, int]] = {}
        self._results: dict[tuple[Change, int, int], int] = {}
        self._tables = {0: self._table(course.boxes.start) & (1 << size) - 1}
        self._agenda = Agenda(course)
        self._agenda.add(0)

    def allows(self, step: int, box: int) -> bool:
        """The step must be no deeper than `fill` has gone."""
        return box & self._mask == self._mask or bool(self._tables.get(step, 0) & self._table(box))

    def _table(self, box: int) -> int:
        table = -1
        for field in self._fields.values():
            if (bits := box & field.mask) != field.mask:
                table &= self._slices.get(bits) or self._slice(bits)
        return table

    def _slice(self, bits: int) -> int:
        """The combinations in which one variable has one of some values."""
        (name,) = self._course.boxes.names_in(bits)
        field, stride = self._fields[name], self._strides[name]
        runs = r.runs_of_bits(bits >> field.shift)
        table = hull((1 << (last + 1) * stride) - (1 << first * stride) for first, last in runs)
        period = field.size * stride
        while period < self._size:
            table, period = table | table << period, 2 * period
        self._spend(10 + 8 * self.cost)
        self._slices[bits] = table & (1 << self._size) - 1
        return self._slices[bits]

    def fill(self, depth: int, work: int) -> bool:
        """Whether it got that deep in so much work. If not, it can go on later."""
        course, bounds, tables, agenda = self._course, self._bounds, self._tables, self._agenda
        results, stop_at = self._results, course.budget.left - work
        while agenda.is_due(depth):
            if course.budget.left < stop_at:
                return False
            index = next(iter(agenda))
            table, change, within = tables[index], course.changes.get(index), bounds[index]
            if change and change.name in self._fields:
                others = within & course.boxes.mask(change.reads) & ~self._mask
                if (key := (change, others, table)) not in results:
                    results[key] = self._after(*key)
                table = results[key]
            for _, target, guard in course.exits(index):
                self._spend(3 + self.cost)
                passed = table
                if guard:
                    passed &= hull(map(self._table, guard.cases(course.boxes.full, within)))
                known = tables.get(target, 0)
                grown = known | passed if known else passed
                if grown != known and target in bounds:
                    tables[target] = table if grown == table else grown  # to share its memory
                    agenda.add(target)
        return True

    def _after(self, change: Change, others: int, table: int) -> int:
        if change.name not in change.reads:  # The old value makes no difference.
            stride, size = self._strides[change.name], self._fields[change.name].size
            self._spend(size * self.cost)
            table = hull(table >> place * stride for place in range(size))
        if (change, others) not in self._shifts:
            self._shifts[change, others] = self._shifts_of(change, others)
        shifts = self._shifts[change, others]
        self._spend(len(shifts) * self.cost)
        return hull(
            (table & moved) << shift if shift >= 0 else (table & moved) >> -shift
            for shift, moved in shifts.items()
        )

    def _shifts_of(self, change: Change, others: int) -> dict[int, int]:
        """For each distance that a combination can move in the table, those that can."""
        masks = [field.mask for name, field in self._fields.items() if name in change.reads]
        masks += [change.mask & -change.mask] * (change.name not in change.reads)
        slices = [
            [(bit, self._slices.get(bit) or self._slice(bit)) for bit in each_bit(m)] for m in masks
        ]
        shifts: dict[int, int] = defaultdict(int)
        for combination in product(*slices):
            box, moved = others, (1 << self._size) - 1
            for bit, table in combination:
                box, moved = box | bit, moved & table
            for bit in each_bit(change.results(box)):
                self._spend(2 * self.cost)
                distance = bit.bit_length() - (box & change.mask).bit_length()
                shifts[distance * self._strides[change.name]] |= moved
        return shifts


def partners(course: Course) -> dict[str, str]:
    """For each counter, the one that changes beside it in at least half the changes of each."""
    steps, variables = course.flow.steps, course.boxes.variables
    changed, together = Counter[str](), Counter[tuple[str, str]]()
    for index, change in course.changes.items():
        if variables[change.name].high - variables[change.name].low < 2:
            continue
        changed[change.name] += 1
        step = steps[steps[index].exits[0]]
        for _ in range(3):
            if type(step) is Update:
                together.update([(change.name, step.variable), (step.variable, change.name)])
                step = steps[step.exits[0]]
    return {
        one: other
        for (one, other), count in reversed(together.most_common())
        if one != other
        and changed[one]
        and changed[other]
        and 2 * count >= max(changed[one], changed[other])
    }
