"""What an expression with dice can come to. Dice are handled by their totals, never by faces."""

from __future__ import annotations

from itertools import accumulate
from typing import assert_never

from questdeck_compiler.analysis.evaluation import OPERATORS, Values, apply_unary, evaluate
from questdeck_compiler.analysis.limits import Budget, LimitReached
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import OutsideStoryCore, RulesetExpression

# Each possible result and its weight: its chance is its share of all the weights.
Spread = dict[int, int]


class TooManyTotals(LimitReached):
    """One roll is too wide. The rest of the story can still be followed."""


class Roller:
    """Unless it is `weighted`, only the results mean anything, and they are quicker to find."""

    def __init__(self, widest: int, budget: Budget, *, weighted: bool = False) -> None:
        self._widest = widest
        self.budget = budget
        self._weighted = weighted
        self._totals: dict[g.Dice, Spread] = {}

    def spread(self, node: g.Expression, values: Values) -> Spread:
        if type(node) is g.Binary:
            return self._binary_spread(node, values)
        if type(node) is g.Constant or type(node) is g.Variable:
            return {evaluate(node, values): 1}
        if type(node) is g.Dice:
            if node not in self._totals:
                self._totals[node] = self._totals_of(node.count, node.sides)
            return self._totals[node]
        if type(node) is g.Unary:
            operand = self.spread(node.operand, values)
            self._afford(len(operand))
            return {apply_unary(node, value): weight for value, weight in operand.items()}
        if isinstance(node, g.Builtin):
            if node.name == "either":
                return {evaluate(node, values): 1}
            return self._combined(node.name, *(self.spread(n, values) for n in node.arguments))
        if isinstance(node, g.Text | RulesetExpression):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _binary_spread(self, node: g.Binary, values: Values) -> Spread:
        left = self.spread(node.left, values)
        if node.operator in OPERATORS:
            return self._combined(node.operator, left, self.spread(node.right, values))
        settled = node.operator == "or"  # the left side that makes the right one needless
        if (not settled) not in left:
            return left
        right = self.spread(node.right, values)
        spread = {value: weight * left[not settled] for value, weight in right.items()}
        if settled in left:
            spread[settled] = spread.get(settled, 0) + left[settled] * sum(right.values())
        return spread

    def faces(self, node: g.Expression, values: Values, wanted: int) -> list[int]:
        """One roll for each die that is rolled, such that the expression comes to `wanted`."""
        if type(node) is g.Binary:
            return self._binary_faces(node, values, wanted)
        if type(node) is g.Constant or type(node) is g.Variable:
            return []
        if type(node) is g.Dice:
            face, higher = divmod(wanted, node.count)
            return [face + 1] * higher + [face] * (node.count - higher)
        if type(node) is g.Unary:
            return self.faces(node.operand, values, apply_unary(node, wanted))
        if isinstance(node, g.Builtin):
            if node.name == "either":
                return []
            return self._combined_faces(node.name, node.arguments, values, wanted)
        if isinstance(node, g.Text | RulesetExpression):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _binary_faces(self, node: g.Binary, values: Values, wanted: int) -> list[int]:
        if node.operator in OPERATORS:
            return self._combined_faces(node.operator, (node.left, node.right), values, wanted)
        settled = node.operator == "or"
        if wanted == settled and settled in self.spread(node.left, values):
            return self.faces(node.left, values, wanted)
        return self.faces(node.left, values, not settled) + self.faces(node.right, values, wanted)

    def _combined_faces(
        self, operator: str, sides: tuple[g.Expression, ...], values: Values, wanted: int
    ) -> list[int]:
        combine, (lefts, rights) = OPERATORS[operator], [self.spread(n, values) for n in sides]
        left, right = next((a, b) for a in lefts for b in rights if combine(a, b) == wanted)
        return self.faces(sides[0], values, left) + self.faces(sides[1], values, right)

    def _combined(self, operator: str, left: Spread, right: Spread) -> Spread:
        self._afford(len(left) * len(right))
        combine = OPERATORS[operator]
        spread: Spread = {}
        for a, a_weight in left.items():
            for b, b_weight in right.items():
                value = combine(a, b)
                spread[value] = spread.get(value, 0) + a_weight * b_weight
        return spread

    def _totals_of(self, count: int, sides: int) -> Spread:
        totals = range(count, count * sides + 1)
        self._afford(max(count, count * (sides - 1) + 1))
        if not self._weighted:
            return dict.fromkeys(totals, 1)
        self.budget.spend(count * len(totals) // 2)
        ways = [1]
        for _ in range(count):
            # One more die: each total is reached from the `sides` totals just below it.
            sums = [0] * sides + list(accumulate(ways + [0] * (sides - 1)))
            ways = [high - low for low, high in zip(sums, sums[sides:], strict=False)]
        return dict(zip(totals, ways, strict=True))

    def _afford(self, size: int) -> None:
        if size > self._widest:
            raise TooManyTotals(f"a roll can come out in more than {self._widest:,} ways")
        self.budget.spend(size)
