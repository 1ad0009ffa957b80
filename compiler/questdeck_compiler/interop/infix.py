"""Expressions and names of a story that stands alone, written in ink, SugarCube or `.quest`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import assert_never

from msgspec import Struct

from questdeck_compiler.interop.story_core import core_expression
from questdeck_runtime.graph import nodes as g

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
RANKS = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 3), "+": 4, "-": 4, "*": 5}


class Infix(Struct, frozen=True):
    """`die` is the call for one roll of `{}` sides. Without `ranks`, no precedence is assumed."""

    names: Mapping[str, str]
    die: str = "d{}"
    ranks: Mapping[str, int] = {}
    words: Mapping[str, str] = {}  # for the operators that are spelled another way
    # Writes a text, a division or a choice of values as one operand.
    special: Callable[[g.Builtin | g.Text], str] = repr

    def __call__(self, node: g.Expression) -> str:
        match core := core_expression(node):
            case g.Constant(str(value)):
                return self.special(g.Text(value, (value,)))
            case g.Constant(value):
                return str(value).lower()
            case g.Builtin() | g.Text():
                return self.special(core)
            case g.Variable(key):
                return self.names[key]
            case g.Dice(count, sides):
                return " + ".join([self.die.format(sides)] * count)
            case g.Unary(operator, operand):
                return ("not " if operator == "not" else "-") + self._side(operand, "", False)
            case g.Binary(operator, left, right):
                halves = self._side(left, operator, True), self._side(right, operator, False)
                return f" {self.words.get(operator, operator)} ".join(halves)
            case _:
                assert_never(core)

    def _side(self, node: g.Expression, outer: str, is_left: bool) -> str:
        """An operand of `outer`, in brackets if it needs them."""
        match core := core_expression(node):
            case g.Binary(inner):
                chained = is_left and inner == outer and outer not in COMPARISONS
                bare = chained or self.ranks.get(inner, 0) > self.ranks.get(outer, 9)
            case g.Unary():
                bare = bool(self.ranks) and outer in ("and", "or")
            case g.Dice(count):
                bare = count == 1
            case g.Constant() | g.Variable() | g.Builtin() | g.Text():
                bare = not self(node).startswith("-")
            case _:
                assert_never(core)
        return self(node) if bare else f"({self(node)})"


class Names:
    """Hands out each name once, by numbering those that are taken."""

    def __init__(self, joiner: str, reserved: Iterable[str] = ()) -> None:
        self._joiner, self._taken = joiner, set(reserved)
        self._counts: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._counts[wanted] = self._counts.get(wanted, 1) + 1
            name = f"{wanted}{self._joiner}{self._counts[wanted]}"
        self._taken.add(name)
        return name
