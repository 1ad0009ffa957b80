"""What a story that stands alone may hold, and what it never does."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from questdeck_runtime.graph import nodes as g

DIVISIONS: dict[str, Callable[[int, int], int]] = {
    "divide-up": lambda a, b: -(-a // b),
    "divide-down": lambda a, b: a // b,
    "remainder": lambda a, b: a % b,
}
# The built-in phrases that it may use. Its divisors are never 0, and `either` rolls no dice.
CORE_BUILTINS = frozenset({*DIVISIONS, "either", "in-words"})

RulesetExpression = (
    g.Local | g.Named | g.Member | g.Items | g.Each | g.OfKind | g.Call | g.Responds | g.Deferred
)
RulesetStatement = (
    g.Do
    | g.Pick
    | g.Repeat
    | g.ForEach
    | g.Break
    | g.Return
    | g.As
    | g.Cite
    | g.Phase
    | g.Leave
    | g.Announce
    | g.Expect
)


class OutsideStoryCore(AssertionError):
    """A bug: code for stories that stand alone was given a node that it cannot work out."""

    def __init__(self, node: g.Node) -> None:
        super().__init__(f"{type(node).__name__} is not part of the story core")


def bounds_of(node: g.Expression, variable: Callable[[str], tuple[int, int]]) -> tuple[int, int]:
    """Bounds on a number, given those of each variable. Anything else counts as 0 or 1."""
    match node:
        case g.Constant(int(value)):
            return value, value
        case g.Variable(key):
            return variable(key)
        case g.Dice(count, sides):
            return count, count * sides
        case g.Unary("-", operand):
            low, high = bounds_of(operand, variable)
            return -high, -low
        case g.Binary("+" | "-" | "*" as operator, left, right):
            (a, b), (c, d) = bounds_of(left, variable), bounds_of(right, variable)
            if operator == "*":
                return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
            return (a + c, b + d) if operator == "+" else (a - d, b - c)
        case g.Builtin("either", (_, one, other)):
            (a, b), (c, d) = bounds_of(one, variable), bounds_of(other, variable)
            return min(a, c), max(b, d)
        case g.Builtin(name, (left, right)) if name in DIVISIONS:
            (a, b), (c, d) = bounds_of(left, variable), bounds_of(right, variable)
            if name == "remainder":
                return min(c + 1, 0), max(d - 1, 0)
            divisors = [each for each in (c, -1, 1, d) if each and c <= each <= d] or [1]
            quotients = [DIVISIONS[name](top, each) for top in (a, b) for each in divisors]
            return min(quotients), max(quotients)
        case g.Constant() | g.Unary() | g.Binary() | g.Builtin() | g.Text():
            return 0, 1
    if isinstance(node, RulesetExpression):
        raise OutsideStoryCore(node)
    assert_never(node)
