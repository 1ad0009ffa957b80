"""Whether a condition may hold and may fail, and what each outcome tells about the locals."""

from __future__ import annotations

from questdeck_compiler.analysis.reach.atoms import (
    ANY_TEXT,
    LIST,
    NO,
    NOTHING,
    YES,
    is_single,
    items_of,
    union,
)
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.analysis.reach.values import JUDGED, Outcomes, Values
from questdeck_runtime.graph import nodes as g

_ORDERINGS = frozenset({"<", "<=", ">", ">="})


def joined(one: Locals | None, other: Locals | None) -> Locals | None:
    """Names that only one side has were declared in a block that has ended."""
    if one is None or other is None or one is other:
        return other if one is None else one
    return {name: value | other[name] for name, value in one.items() if name in other}


class Conditions(Values):
    """Locals are never changed in place, so the outcomes may share them."""

    def judge(self, condition: g.Expression, names: Locals) -> Outcomes:
        if type(condition) is g.Binary:
            operator = condition.operator
            if operator in ("and", "or"):
                return self._chain(condition, names)
            if operator in ("==", "!="):
                same, different = self.equal(condition.left, condition.right, names)
                return (same, different) if operator == "==" else (different, same)
            if operator in _ORDERINGS:
                return self._ordered(condition, names)
        elif type(condition) is g.Unary and condition.operator == "not":
            holds, fails = self.judge(condition.operand, names)
            return fails, holds
        elif type(condition) is g.Builtin and condition.name in JUDGED:
            return self._phrase(condition, names)
        elif type(condition) is g.Responds:
            self.asked_about.add(condition.moment)
            bearers = union(each for _, each in self.atoms.triggers.get(condition.moment, ()))
            cards = self.value(condition.card, names)
            return self._given(condition.card, cards, bearers, names), names
        value = self.value(condition, names)
        holds = self._given(condition, value, ~(NO | NOTHING), names)
        return holds, self._given(condition, value, ~YES, names)

    def equal(self, left: g.Expression, right: g.Expression, names: Locals) -> Outcomes:
        atoms = self.atoms
        one, other = self.value(left, names), self.value(right, names)
        if not one or not other:
            return None, None
        if (one | other) & (LIST | ANY_TEXT):
            return names, names
        if one & atoms.numbers and other & atoms.numbers:
            (low, high), (least, most) = atoms.hull(one), atoms.hull(other)
            may_match = (low <= most and least <= high) or one & other
            must_match = low == high == least == most and not (one | other) & ~atoms.numbers
            return names if may_match else None, None if must_match else names
        same = self._given(left, one, other, names)
        same = same and self._given(right, other, one, same)
        # A card's name stands for any copy, so it rules them all out.
        if is_single(other) and (not other & atoms.vague or type(right) is g.Named):
            return same, self._given(left, one, ~other, names)
        return same, names

    def _given(self, node: g.Expression, value: int, allowed: int, names: Locals) -> Locals | None:
        """The locals, given that `node`, which may be `value`, is among `allowed`."""
        if not value & allowed:
            return None
        if not value & ~allowed or value & LIST:
            return names
        if type(node) is g.Local:
            return {**names, node.name: value & allowed}
        if type(node) is g.Member and type(node.owner) is g.Local and self._is_stored(node.field):
            groups = self.fields[node.field].items()
            owners = union([things for held, things in groups if held & allowed])
            owner = node.owner
            return self._given(owner, self.value(owner, names), owners, names)
        return names

    def _is_stored(self, name: str) -> bool:
        return (True, name) not in self.atoms.modifiers and all(
            field.role in ("printed", "state") for field, _ in self.atoms.members[name]
        )

    def _chain(self, node: g.Binary, names: Locals) -> Outcomes:
        holds, fails = self.judge(node.left, names)
        if node.operator == "and":
            both, second_fails = self.judge(node.right, holds) if holds else (None, None)
            return both, joined(fails, second_fails)
        second_holds, neither = self.judge(node.right, fails) if fails else (None, None)
        return joined(holds, second_holds), neither

    def _ordered(self, node: g.Binary, names: Locals) -> Outcomes:
        one, other = self.value(node.left, names), self.value(node.right, names)
        if not one or not other:
            return None, None
        if node.operator in (">", "<="):
            one, other = other, one
        (low, high), (least, most) = self.atoms.hull(one), self.atoms.hull(other)
        less, not_less = names if low < most else None, names if high >= least else None
        return (less, not_less) if node.operator in ("<", ">") else (not_less, less)

    def _phrase(self, node: g.Builtin, names: Locals) -> Outcomes:
        subject = node.arguments[0]
        value = self.value(subject, names)
        if node.name in ("any", "empty"):
            some = names if items_of(value) else None
            return (some, names) if node.name == "any" else (names, some)
        if node.name == "in-play":
            return self._given(subject, value, self.playing(), names), names
        second = node.arguments[1]
        if node.name == "is-a":
            assert isinstance(second, g.Constant)
            things = self.atoms.kinds.get(str(second.value), 0)
            holds = self._given(subject, value, things, names)
            return holds, self._given(subject, value, ~things, names)
        other = self.value(second, names)
        if node.name == "same-card":
            same = self._given(subject, value, other & ~NOTHING, names)
            return same and self._given(second, other, value, same), names
        items = items_of(other)
        if items and (value | items) & (self.atoms.numbers | ANY_TEXT | LIST):
            return names, names
        holds = self._given(subject, value, items, names)
        return holds, self._given(subject, value, ~self.certain(second, names), names)
