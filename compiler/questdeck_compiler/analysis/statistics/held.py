"""Closes in from above on the states that may be part of a trap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import product
from math import prod
from operator import and_

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.flow import Ask, Enter, Fork
from questdeck_compiler.analysis.statistics.backward import Arrival
from questdeck_compiler.analysis.statistics.boxes import hull
from questdeck_compiler.analysis.statistics.course import Agenda, Change, Guard, Tests, tests_of
from questdeck_compiler.analysis.statistics.formulas import Grain
from questdeck_compiler.analysis.statistics.inquiry import Inquiry
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import rebuilt, walk

_MOST_BOXES = 64  # at one step
_MOST_ESCAPES = 3  # boxes at one step
_GRAIN, _SURE = Grain(64), Grain(4, sure=True)
_MOST_ROLLS = 36  # totals of a step's dice that are each tried; beyond that, the least and greatest


class Held:
    """`boxes` has, for each step, at least the states there that are part of a trap."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._course, self._bounds = inquiry.course, inquiry.bounds
        self._loop_of: dict[int, list[int]] = {}
        self._rolled = cache(_rolled)
        self.boxes = {step: [box] for step, box in inquiry.bounds.items()}
        self._keep_loops(list(self.boxes))

    def chapters(self) -> list[int]:
        return sorted(step for step in self.boxes if type(self._course.flow.steps[step]) is Enter)

    def release(self, step: int) -> None:
        self.boxes.pop(step, None)
        self.shrink(self._loop_of[step])

    def clear(self, arrival: Arrival, names: list[str]) -> None:
        """No state is held that agrees with this one on those variables."""
        boxes = self._course.boxes
        exact = [boxes.fields[name] for name in names if not boxes.fields[name].digits]
        if len(exact) == len(names):
            others = [boxes.full ^ arrival.state & field.mask for field in exact]
            self.boxes[arrival.step] = self._both(self.boxes[arrival.step], others, _MOST_BOXES)

    def shrink(self, steps: Sequence[int] | None = None) -> None:
        # One box for each step clears most loops, and cheaply.
        for most in (1, _MOST_BOXES) if steps is None else (_MOST_BOXES,):
            left = [step for step in steps or self.boxes if step in self.boxes]
            while left:
                for loop in self._keep_loops(left):
                    self._keep_settled(loop)
                    if most > 1 and steps is None:
                        self._drop_escapes(loop)
                    self._keep_closed(loop, most)
                count, left = len(left), [step for step in left if step in self.boxes]
                if len(left) == count:
                    break

    def _keep_loops(self, steps: list[int]) -> list[list[int]]:
        def onward(step: int) -> list[int]:
            return [target for _, target, _ in self._course.exits(step) if target in among]

        among, loops = set(steps), []
        for members in components(steps, onward):
            self._loop_of |= dict.fromkeys(members, members)
            if len(members) > 1 or members[0] in onward(members[0]):
                loops.append(members)
            else:
                del self.boxes[members[0]]
        return loops

    def _keep_settled(self, loop: list[int]) -> None:
        """A variable that a loop moves only one way has stopped moving, if play can come back."""
        course, directions = self._course, defaultdict[str, set[int]](set)
        changes = [(step, course.changes[step]) for step in loop if step in course.changes]
        course.budget.spend(4 * len(loop))
        resting = {}
        for step, change in changes:
            signs, resting[step] = self._movement(change, self._bounds[step])
            directions[change.name] |= signs
        for step, change in changes:
            if len(directions[change.name]) == 1:
                self.boxes[step] = self._both(self.boxes[step], [resting[step]], _MOST_BOXES)

    def _movement(self, change: Change, box: int) -> tuple[set[int], int]:
        """The ways that it can move its variable, and a box outside which it surely can."""
        boxes, value = self._course.boxes, change.value
        variable, others = boxes.variables[change.name], boxes.full ^ change.mask
        if (
            type(value) is g.Binary
            and value.operator in "+-"
            and value.left == g.Variable(change.name)
        ):
            amounts = self._course.formulas.values(value.right, box)
            low, high = r.ends(r.added(r.ZERO, amounts, 1 if value.operator == "+" else -1))
            end = variable.high if high > 0 else variable.low
            is_sure = low > 0 or high < 0 or (type(value.right) is g.Dice)
            resting = others | boxes.bits(change.name, r.only(end)) if is_sure else boxes.full
        else:
            stored = change.results(box)
            gaps = r.added(boxes.values(change.name, stored), boxes.values(change.name, box), -1)
            (low, high), resting = r.ends(gaps), others | stored
        return {sign for sign, can in ((-1, low < 0), (1, high > 0)) if can}, resting

    def _drop_escapes(self, loop: list[int]) -> None:
        """Grow a few large boxes of states that can surely leave the loop, and drop those.

        What is left of a loop that trains two statistics is a staircase until the very end, and
        too many boxes for `_keep_closed`. This needs to keep only one way up.
        """
        course, boxes, agenda = self._course, self._course.boxes, Agenda(self._course, -1)
        free: dict[int, list[int]] = {step: [] for step in loop}
        for step in loop:
            agenda.add(step)
        for step in agenda:
            within, old = self._bounds[step], free[step]
            found = boxes.simplified([*old, *self._escapes(step, free)], within)
            course.budget.spend((10 + 10 * len(found)) * course.cost)
            shares = {box: boxes.share(box, within) for box in (*old, *found)}
            found = sorted(found, key=lambda box: -shares[box])[:_MOST_ESCAPES]
            if [shares[box] for box in found] > [shares[box] for box in old]:
                free[step] = found
                for source, _ in course.entries[step]:
                    if source in free:
                        agenda.add(source)
        for step in loop:
            for box in free[step]:
                names = boxes.names_in(self._bounds[step] & ~box)
                outside = [boxes.full ^ box & boxes.fields[name].mask for name in names]
                self.boxes[step] = self._both(self.boxes[step], outside, _MOST_BOXES)

    def _escapes(self, index: int, free: dict[int, list[int]]) -> Iterator[int]:
        """Boxes whose every state has a move to a free one. Each is checked going forwards."""
        course, step, within = self._course, self._course.flow.steps[index], self._bounds[index]
        full = course.boxes.full
        ways = [(at, guard, free.get(to, [full])) for at, to, guard in course.exits(index)]
        if change := course.changes.get(index):
            values = self._rolled(change.value) if step.inputs.rolls else [change.value]
            for fixed in dict.fromkeys([values[0], values[-1]]):
                change = course.change(change.name, fixed)
                for box in ways[0][2]:
                    for earlier in change.before(box, within, _SURE):
                        if course.boxes.is_empty(earlier & within):
                            continue
                        if not change.results(earlier & within) & ~box:
                            yield earlier
            return
        if isinstance(step, Fork) and all(boxes for _, _, boxes in ways):
            common = reduce(and_, (boxes[0] for _, _, boxes in ways), full)
            if not course.boxes.is_empty(common & within):
                yield common
        for position, guard, boxes in ways:
            tests = tests_of(step)[position] if guard else ()
            if tests and step.inputs.rolls:
                rolls, holds = self._rolled(tests[0][0]), tests[0][1]
                choices: list[Tests] = [((node, holds),) for node in (rolls[0], rolls[-1])]
            else:
                choices = [tests]
            for box, each in product(boxes, choices):
                for part in course.guard(each).cases(box, within, _SURE):
                    results = [(course.formulas.values(n, part & within), h) for n, h in each]
                    if all(values == r.only(holds) for values, holds in results):
                        yield part

    def _keep_closed(self, loop: list[int], most: int) -> None:
        """Drop each state with a move to one that is not held, until none is left to drop."""
        course, agenda = self._course, Agenda(self._course, -1)
        for step in loop:
            agenda.add(step)
        for step in agenda:
            old = new = self.boxes[step]
            for allowed in self._demands(step):
                new = new and self._both(new, allowed, most)
            if new and all(any(box & each == box for each in new) for box in old):
                continue
            if new:
                self.boxes[step] = new
            else:
                del self.boxes[step]
            for source, _ in course.entries[step]:
                if source in self.boxes and self._loop_of[source] is loop:
                    agenda.add(source)

    def _demands(self, index: int) -> Iterator[list[int]]:
        """A held state is in some box of each list."""
        course, step, within = self._course, self._course.flow.steps[index], self._bounds[index]

        def held(target: int) -> list[int]:
            is_inside = self._loop_of.get(target) is self._loop_of[index]
            return self.boxes.get(target, []) if is_inside else []

        def passing(guard: Guard | None, boxes: list[int]) -> list[int]:
            return [c for b in boxes for c in guard.cases(b, within, _GRAIN)] if guard else boxes

        if change := course.changes.get(index):
            for value in self._rolled(change.value) if step.inputs.rolls else [change.value]:
                before = course.change(change.name, value).before
                yield [each for box in held(step.exits[0]) for each in before(box, within, _GRAIN)]
            return
        exits = list(course.exits(index))
        if isinstance(step, Ask):
            for position, target, _ in exits:
                condition = step.choice.options[position].condition
                shut = passing(course.guard(((condition, False),)), [within]) if condition else []
                yield held(target) + shut
        elif isinstance(step, Fork) and step.inputs.rolls:
            for condition in self._rolled(step.conditions[0]):
                guards = [course.guard(((condition, holds),)) for holds in (True, False)]
                yield [box for at, to, _ in exits for box in passing(guards[at], held(to))]
        yield [box for _, target, guard in exits for box in passing(guard, held(target))]

    def _both(self, some: list[int], others: list[int], most: int) -> list[int]:
        """At least what the two lists share, and at most the first."""
        boxes, budget = self._course.boxes, self._course.budget
        budget.spend((4 + len(some) * len(others)) * self._course.cost)
        shared = [box for a in some for b in others if not boxes.is_empty(box := a & b)]
        if len(shared) > 1 and most > 1:
            budget.spend(len(shared) * min(len(shared), most) // 4 * self._course.cost)
            shared = boxes.simplified(shared, boxes.full)
        if len(shared) <= most:
            return shared
        whole = hull(shared)
        return [box for a in some if not boxes.is_empty(box := a & whole)]


def _rolled(node: g.Expression) -> list[g.Expression]:
    """Copies of it with totals in the place of its dice."""
    dice = [each for each in walk(node) if type(each) is g.Dice]
    totals = [range(each.count, each.count * each.sides + 1) for each in dice]
    rolls: list[Sequence[int]] = [[each[0] for each in totals], [each[-1] for each in totals]]
    if prod(map(len, totals)) <= _MOST_ROLLS:
        rolls = list(product(*totals))

    def with_totals(roll: Sequence[int]) -> g.Expression:
        left = defaultdict[g.Dice, list[int]](list)
        for each, total in zip(dice, roll, strict=True):
            left[each].append(total)
        return rebuilt(node, lambda n: g.Constant(left[n].pop()) if type(n) is g.Dice else None)

    return [with_totals(roll) for roll in rolls]
