"""The least and the most that a number on a card or on the table can ever be."""

from __future__ import annotations

from functools import lru_cache
from typing import assert_never

from questdeck_compiler.analysis.ruled import ranges as r
from questdeck_compiler.analysis.ruled.effects import Surroundings, key_of
from questdeck_compiler.analysis.ruled.ranges import Range
from questdeck_runtime.graph import nodes as g

_ZERO = r.only(0)
_NOBODY: frozenset[str] = frozenset()


class Extents:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._known: dict[tuple[str, frozenset[str]], Range] = {}

    def of(self, key: str, cards: frozenset[str]) -> Range:
        """Of a field of any one of these cards; with none, of anything that has the field."""
        fields = self._around.fields[key]
        if not fields or any(field.type.name != "number" for field in fields):
            return r.ANYTHING
        if (key, cards) not in self._known:
            self._known[key, cards] = r.ANYTHING  # for one that depends on itself
            each = [self._of_field(key, field, cards) for field in fields]
            self._known[key, cards] = r.between(*r.ends(r.union(each)))
        return self._known[key, cards]

    def _of_field(self, key: str, field: g.Field, cards: frozenset[str]) -> Range:
        bounds = r.between(field.low, field.high)
        if field.role == "setting":
            return bounds
        values = self._amount(field.initial, cards) if field.initial else ()
        if field.role == "printed":
            values = self._printed(field, cards, values)
        elif field.initial is None:
            values = r.ANYTHING
        for change in self._around.assignments[key]:
            if change.operator == "=":
                values = r.union([values, self._amount(change.value)])
        for modifier in self._around.modifiers[key]:
            if modifier.operator == "=":
                values = r.union([values, self._amount(modifier.value)])
        for change in self._around.assignments[key]:
            values = self._shifted(values, change, r.FAR)
        for modifier in self._around.modifiers[key]:
            values = self._shifted(values, modifier, self._around.most_copies(modifier))
        return r.clamped(values, bounds)

    def _printed(self, field: g.Field, cards: frozenset[str], default: Range) -> Range:
        around = self._around
        if not cards or not all(card in around.cards for card in cards):
            stated = around.stated[field.id]
            others = default or (() if field.required and stated else r.ANYTHING)
            # A player's printed fields are filled in as the game is laid out.
            return r.ANYTHING if not stated else r.union([others, *map(self._amount, stated)])
        found = []
        for card in cards:
            versions = [
                [self._amount(each.value) for each in version.properties if each.name == field.id]
                for version in around.cards[card]
            ]
            found += [values for version in versions for values in version]
            if not all(versions):
                found.append(default)
        return r.union(found) or r.ANYTHING

    def _shifted(self, values: Range, change: g.Assign | g.Modifier, times: int) -> Range:
        """After the change is made any number of times, up to so many."""
        if change.operator == "=":
            return values
        sign = 1 if change.operator == "+=" else -1
        low, high = r.ends(r.added(_ZERO, self._amount(change.value), sign))
        return r.added(values, r.between(min(low, 0) * times, max(high, 0) * times))

    def _amount(self, node: g.Expression, this: frozenset[str] = _NOBODY) -> Range:
        match node:
            case g.Constant(int(number)):
                return r.only(number)
            case g.Dice(count, sides):
                return r.between(count, count * sides)
            case g.Unary("-", operand):
                return r.added(_ZERO, self._amount(operand, this), -1)
            case g.Binary("+" | "-", left, right):
                sign = 1 if node.operator == "+" else -1
                return r.added(self._amount(left, this), self._amount(right, this), sign)
            case g.Builtin("either", (_, *cases)):
                return r.union(self._amount(each, this) for each in cases)
            case g.Builtin("count"):
                return r.between(0, None)
            case g.Member(owner):
                return self.of(key_of(node), this if owner == g.Local(g.THIS) else _NOBODY)
            case g.Variable():
                return self.of(key_of(node), _NOBODY)
            case g.Local() if id(node) in self._around.holes:
                return self._hole(*self._around.holes[id(node)])
            case g.Constant() | g.Local() | g.Unary() | g.Binary() | g.Builtin():
                return r.ANYTHING  # in any form but those above
            case (
                g.Named()
                | g.Items()
                | g.Each()
                | g.OfKind()
                | g.Call()
                | g.Responds()
                | g.Deferred()
                | g.Text()
            ):
                return r.ANYTHING
            case _:
                assert_never(node)

    def _hole(self, procedure: str, position: int) -> Range:
        key = (f"hole {position}:{procedure}", _NOBODY)
        if key not in self._known:
            self._known[key] = r.ANYTHING
            given = self._around.given(procedure, position)
            self._known[key] = r.union(map(self._amount, given)) or r.ANYTHING
        return self._known[key]


@lru_cache(maxsize=1)
def extents_of(around: Surroundings) -> Extents:
    """Shared by all the stories of a game."""
    return Extents(around)
