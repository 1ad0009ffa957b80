"""The values that an expression can have in a box, and the parts of a box that give it some.

Dice may show anything, so a part counts if some roll gives a wanted value.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from math import isqrt
from typing import NamedTuple, assert_never

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.evaluation import OPERATORS
from questdeck_compiler.analysis.flow import inputs_of
from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.statistics.boxes import Boxes, each_bit, hull
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import OutsideStoryCore, RulesetExpression

TRUE = r.only(1)
_MOST_PAIRS = 400  # of values, for which a product or a quotient is worked out one by one
_FEWEST_CASES = 64  # that a condition may fall into, before one box stands for them all
_COST = 3


class Grain(NamedTuple):
    """How finely to cut a test on several variables, such as `a > b`, that no one box can hold.

    If so many pieces are too few, they cover too much; or too little, if they must be `sure`.
    """

    pieces: int
    sure: bool = False


COARSE = Grain(8)


class Formulas:
    """`splits` counts the times that an answer depended on the grain."""

    def __init__(self, boxes: Boxes, budget: Budget) -> None:
        self._boxes, self._budget = boxes, budget
        self.splits = 0

    def values(self, node: g.Expression, box: int) -> r.Range:
        self._budget.spend(_COST)
        if type(node) is g.Variable:
            return self._boxes.values(node.id, box)
        if type(node) is g.Constant:
            return r.only(int(node.value or 0))
        if type(node) is g.Binary:
            left, right = self.values(node.left, box), self.values(node.right, box)
            return self._combined(node.operator, left, right)
        if type(node) is g.Unary:
            operand = self.values(node.operand, box)
            return r.added(TRUE if node.operator == "not" else r.ZERO, operand, -1)
        if type(node) is g.Dice:
            return r.between(node.count, node.count * node.sides)
        if isinstance(node, g.Builtin):
            first, *others = (self.values(each, box) for each in node.arguments)
            if node.name == "either":
                return r.union(others[1 - holds] for holds in r.ends(first))
            return self._combined(node.name, first, others[0])
        if isinstance(node, g.Text | RulesetExpression):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _combined(self, operator: str, left: r.Range, right: r.Range) -> r.Range:
        self._budget.spend(len(left) * len(right))
        if operator in ("+", "-"):
            return r.added(left, right, 1 if operator == "+" else -1)
        if operator in r.COMPARISONS:
            return r.tested(r.added(left, right, -1), r.COMPARISONS[operator])
        if operator in ("and", "or"):
            return r.between(*map(min if operator == "and" else max, r.ends(left), r.ends(right)))
        if operator != "*":  # A divisor is never 0, though its range may not show that.
            right = r.common(right, r.COMPARISONS["!="]) or TRUE
        is_bounded = r.FAR not in map(abs, (*r.ends(left), *r.ends(right)))
        if is_bounded and (pairs := r.size(left) * r.size(right)) <= _MOST_PAIRS:
            self._budget.spend(pairs)
            results = {OPERATORS[operator](a, b) for a in r.each(left) for b in r.each(right)}
            return r.clamped(tuple((each, each) for each in results), r.ANYTHING)
        if operator == "*":
            return r.multiplied(left, right)
        if operator == "remainder":
            return r.remainders(left, right)
        return r.divided(left, right)

    def all_hold(
        self, tests: Iterable[tuple[g.Expression, bool]], box: int, grain: Grain
    ) -> list[int]:
        cases = [box]
        for node, holds in tests:
            wanted = TRUE if holds else r.ZERO
            share = grain._replace(pieces=max(grain.pieces // max(len(cases), 1), 2))
            cases = self._few([p for c in cases for p in self.cases(node, wanted, c, share)], grain)
        return cases

    def cases(self, node: g.Expression, wanted: r.Range, box: int, grain: Grain) -> list[int]:
        values = self.values(node, box)
        possible = r.common(values, wanted)
        if not possible or (possible == values and r.FAR not in map(abs, r.ends(values))):
            return [box] if possible else []
        if type(node) is g.Variable:
            return [self._boxes.narrowed(box, node.id, wanted)]
        if type(node) is g.Unary:
            operand = r.added(TRUE if node.operator == "not" else r.ZERO, wanted, -1)
            return self.cases(node.operand, operand, box, grain)
        if type(node) is g.Binary:
            holds = possible == TRUE
            if node.operator in ("and", "or"):
                tests = [(node.left, holds), (node.right, holds)]
                if holds == (node.operator == "and"):
                    return self.all_hold(tests, box, grain)
                return self._few([c for t in tests for c in self.all_hold([t], box, grain)], grain)
            if node.operator in r.COMPARISONS:
                gap = r.COMPARISONS[node.operator]
                difference = g.Binary("-", node.left, node.right)
                return self.cases(difference, gap if holds else r.opposite(gap), box, grain)
            if node.operator in ("+", "-"):
                sign = 1 if node.operator == "+" else -1
                if not self._open(node.right, box):
                    left = r.added(wanted, self.values(node.right, box), -sign)
                    return self.cases(node.left, left, box, grain)
                if not self._open(node.left, box):
                    right = r.solved(r.added(wanted, self.values(node.left, box), -1), 0, sign)
                    return self.cases(node.right, right, box, grain)
                if len(self._open(node, box)) > 1:
                    return self._stairs(node, wanted, box, grain)
        return self._halved(node, wanted, box, grain)

    def _stairs(self, node: g.Binary, wanted: r.Range, box: int, grain: Grain) -> list[int]:
        """For each stretch of the right side of a sum, what the left must be.

        Against a threshold, a stretch runs on to the end that helps. Boxes that overlap in this
        way are larger, and more of them turn out to hold each other.
        """
        self.splits += 1
        sign = 1 if node.operator == "+" else -1
        lefts = self.values(node.left, box)
        rights = r.added(r.ZERO, self.values(node.right, box), sign)
        useful = r.common(rights, r.added(wanted, lefts, -1))
        low, high = r.ends(useful)
        is_floor = len(wanted) == 1 and wanted[0][1] == r.FAR
        is_ceiling = len(wanted) == 1 and wanted[0][0] == -r.FAR
        # Past the first right side with which any left side will do, no more pieces are needed.
        if is_floor and (ample := r.common(useful, r.between(wanted[0][0] - lefts[0][0], None))):
            high = ample[0][0]
        if is_ceiling and (ample := r.common(useful, r.between(None, wanted[0][1] - lefts[-1][1]))):
            low = ample[-1][1]
        is_last = len(self._open(node, box)) == 2
        count = grain.pieces if is_last else isqrt(grain.pieces)
        inner, step = (
            grain._replace(pieces=max(grain.pieces // count, 2)),
            (high - low) // count + 1,
        )
        found: list[int] = []
        for first in range(low, high + 1, step):
            if not (stretch := r.common(useful, r.between(first, min(first + step - 1, high)))):
                continue
            if grain.sure:
                stretch = r.only(r.nearest(stretch, first + step // 2))
            least, most = r.ends(stretch)
            right = r.between(None if is_ceiling else least, None if is_floor else most)
            for part in self.cases(node.right, r.solved(right, 0, sign), box, inner):
                found += self.cases(node.left, r.added(wanted, stretch, -1), part, inner)
        return found

    def _open(self, node: g.Expression, box: int) -> list[int]:
        """The bits of each variable that it reads and that has several values."""
        fields = (box & self._boxes.fields[name].mask for name in inputs_of([node]).reads)
        return [bits for bits in fields if bits & bits - 1]

    def _halved(self, node: g.Expression, wanted: r.Range, box: int, grain: Grain) -> list[int]:
        is_alone = len(self._open(node, box)) < 2
        self.splits += not is_alone
        found, queue = list[int](), deque([box])
        while queue and (is_alone or len(found) + len(queue) < grain.pieces):
            part = queue.popleft()
            values = self.values(node, part)
            if not (possible := r.common(values, wanted)):
                continue
            widest = max(self._open(node, part), key=int.bit_count, default=0)
            if possible == values or not widest:
                found.append(part)
                continue
            middle = (widest.bit_length() + next(each_bit(widest)).bit_length()) // 2
            lower = widest & (1 << middle) - 1
            queue += (part ^ lower, part ^ widest ^ lower)
        return [hull(found)] if is_alone and found else [*found, *queue]

    def _few(self, cases: list[int], grain: Grain) -> list[int]:
        most = max(2 * grain.pieces, _FEWEST_CASES)
        if len(cases) <= most:
            return cases
        self.splits += 1
        cases.sort(key=lambda case: -case.bit_count())
        return cases[:most] if grain.sure else [*cases[: most - 1], hull(cases[most - 1 :])]
