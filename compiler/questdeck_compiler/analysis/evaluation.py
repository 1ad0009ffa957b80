"""Works out the expressions of the story core. Flags are 0 and 1."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

from questdeck_runtime.graph import nodes as g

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
}


def evaluate(node: Any, values: Values, rolls: list[int] | None = None) -> int:
    """Dice need `rolls`: each one that is rolled shows 1, and is added to that list."""
    kind = type(node)
    if kind is g.Variable:
        return values[node.id]
    if kind is g.Constant:
        return int(node.value)
    if kind is g.Binary:
        left = evaluate(node.left, values, rolls)
        if node.operator == "and":
            return left and evaluate(node.right, values, rolls)
        if node.operator == "or":
            return left or evaluate(node.right, values, rolls)
        return OPERATORS[node.operator](left, evaluate(node.right, values, rolls))
    if kind is g.Unary:
        return apply_unary(node, evaluate(node.operand, values, rolls))
    assert kind is g.Dice and rolls is not None
    rolls += [1] * node.count
    return int(node.count)


def apply_unary(node: g.Unary, operand: int) -> int:
    return not operand if node.operator == "not" else -operand


def first_true(conditions: tuple[g.Expression, ...], values: Values) -> int:
    for position, condition in enumerate(conditions):
        if evaluate(condition, values):
            return position
    return len(conditions)
