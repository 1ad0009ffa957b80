"""Works out the expressions of the story core. Flags are 0 and 1."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import DIVISIONS, OutsideStoryCore, RulesetExpression

Values = Mapping[str, int]

# All but `and` and `or`, which may leave their right side alone.
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    **DIVISIONS,
}


def evaluate(node: g.Expression, values: Values, rolls: list[int] | None = None) -> int:
    """Dice need `rolls`: each one that is rolled shows 1, and is added to that list."""
    if type(node) is g.Variable:
        return values[node.id]
    if type(node) is g.Constant:
        return int(node.value or 0)
    if type(node) is g.Binary:
        left = evaluate(node.left, values, rolls)
        if node.operator == "and":
            return left and evaluate(node.right, values, rolls)
        if node.operator == "or":
            return left or evaluate(node.right, values, rolls)
        return OPERATORS[node.operator](left, evaluate(node.right, values, rolls))
    if type(node) is g.Unary:
        return apply_unary(node, evaluate(node.operand, values, rolls))
    if type(node) is g.Dice:
        assert rolls is not None
        rolls += [1] * node.count
        return node.count
    if isinstance(node, g.Builtin):
        first = evaluate(node.arguments[0], values, rolls)
        if node.name == "either":
            return evaluate(node.arguments[1 if first else 2], values)
        return DIVISIONS[node.name](first, evaluate(node.arguments[1], values, rolls))
    if isinstance(node, g.Text | RulesetExpression):
        raise OutsideStoryCore(node)
    assert_never(node)


def apply_unary(node: g.Unary, operand: int) -> int:
    return not operand if node.operator == "not" else -operand


def first_true(conditions: tuple[g.Expression, ...], values: Values) -> int:
    for position, condition in enumerate(conditions):
        if evaluate(condition, values):
            return position
    return len(conditions)


def conjuncts(condition: g.Expression | None) -> list[g.Expression]:
    found, pending = [], [condition] if condition else []
    while pending:
        part = pending.pop()
        if type(part) is g.Binary and part.operator == "and":
            pending += (part.right, part.left)
        else:
            found.append(part)
    return found
