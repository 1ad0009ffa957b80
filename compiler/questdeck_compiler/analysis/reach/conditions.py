"""Whether a condition may hold and may fail, and what each outcome tells about the locals."""

from __future__ import annotations

from questdeck_compiler.analysis import ranges as r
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
from questdeck_compiler.analysis.reach.phrases import JUDGED, Phrases
from questdeck_compiler.analysis.reach.values import Outcomes
from questdeck_runtime.graph import nodes as g

_ORDERINGS = frozenset({"<", "<=", ">", ">="})
_DEPTH = "#depth"  # of definitions that are judged in place
_DEEPEST = 2


def joined(one: Locals | None, other: Locals | None) -> Locals | None:
    """Names that only one side has were declared in a block that has ended."""
    if one is None or other is None or one is other:
        return other if one is None else one
    return {name: value | other[name] for name, value in one.items() if name in other}


class Conditions(Phrases):
    """Locals are never changed in place, so the outcomes may share them."""

    def judge(self, condition: g.Expression, names: Locals) -> Outcomes:
        if type(condition) is g.Binary:
            operator = condition.operator
            if operator in ("and", "or"):
                return self._chain(condition, names)
            if operator in ("==", "!="):
                same, different = self._equal(condition.left, condition.right, names)
                return (same, different) if operator == "==" else (different, same)
            if operator in _ORDERINGS:
                return self._ordered(condition, names)
        elif type(condition) is g.Unary and condition.operator == "not":
            holds, fails = self.judge(condition.operand, names)
            return fails, holds
        elif type(condition) is g.Builtin and condition.name in JUDGED:
            return self._phrase(condition, names)
        elif type(condition) is g.Responds:
            return self._responds(condition, names), names
        elif type(condition) is g.Call and (outcomes := self._in_place(condition, names)):
            return outcomes
        value = self.value(condition, names)
        holds = self._given(condition, value, ~(NO | NOTHING), names)
        return holds, self._given(condition, value, ~YES, names)

    def passes(self, trigger: g.Trigger, names: Locals) -> Locals | None:
        """The locals, given that the trigger's `when` line accepts them."""
        inside: Locals | None = names
        moment = self.atoms.edition.moments[trigger.moment]
        for hole, wanted in zip(self.holes(moment), trigger.filters, strict=True):
            if inside and wanted is not None:
                inside = self._equal(g.Local(hole), wanted, inside)[0]
        return self.judge(trigger.condition, inside)[0] if inside and trigger.condition else inside

    def _responds(self, node: g.Responds, names: Locals) -> Locals | None:
        self.notes.asked_about.add(node.moment)
        cards, values = self.value(node.card, names), [self.value(a, names) for a in node.arguments]
        given = dict(zip(self.holes(self.atoms.edition.moments[node.moment]), values, strict=True))
        given |= {g.YOU: names[g.YOU], g.THIS: cards}
        able = self.enter((node.moment, "asked"), self._responders, node.moment, given, True)
        return self._given(node.card, cards, able, names)

    def _responders(self, moment: str, names: Locals) -> int:
        able = 0
        for trigger, bearers in self.atoms.triggers.get(moment, ()):
            this = bearers & names[g.THIS]
            if this and (inside := self.passes(trigger, {**names, g.THIS: this})):
                able |= inside[g.THIS]
        return able

    def _in_place(self, call: g.Call, names: Locals) -> Outcomes | None:
        """A definition of one line, so that what it tells about its holes is not lost."""
        *older, procedure = self.atoms.edition.procedures[call.procedure]
        line, depth = procedure.body[0] if procedure.body else None, names.get(_DEPTH, 0)
        if older or not (procedure.pure and isinstance(line, g.Return) and line.value):
            return None
        values = [self.value(each, names) for each in call.arguments]
        if depth >= _DEEPEST or 0 in values or not values:
            return None
        given = dict(zip(self.holes(procedure), values, strict=True))
        given |= {g.YOU: names[g.YOU], _DEPTH: depth + 1}
        self.notes.started.add(id(procedure))
        self.notes.reached[id(line)] = given

        def outside(inside: Locals | None) -> Locals | None:
            after = inside and names
            for hole, node, value in zip(
                self.holes(procedure), call.arguments, values, strict=True
            ):
                after = inside and after and self._given(node, value, inside[hole], after)
            return after

        holds, fails = self.judge(line.value, given)
        return outside(holds), outside(fails)

    def _equal(self, left: g.Expression, right: g.Expression, names: Locals) -> Outcomes:
        one, other = self.inspected(left, names), self.inspected(right, names)
        if not one or not other:
            return None, None
        if (one | other) & (LIST | ANY_TEXT):
            return names, names
        same = self._given(left, one, other, names)
        same = same and self._given(right, other, one, same)
        for node, value, fixed, known in ((left, one, right, other), (right, other, left, one)):
            # A card's name stands for any copy, so it rules them all out.
            if is_single(known) and (not known & self.atoms.vague or type(fixed) is g.Named):
                return same, self._given(node, value, ~known, names)
        return same, names

    def _given(self, node: g.Expression, value: int, allowed: int, names: Locals) -> Locals | None:
        """The locals, given that `node`, which may be `value`, is among `allowed`."""
        if not value & allowed:
            return None
        if not value & ~allowed or value & LIST:
            return names
        if type(node) is g.Local:
            return {**names, node.name: value & allowed}
        if type(node) is g.Member and type(node.owner) is g.Local:
            groups = self.fields.get(node.field, {}).items()
            owners = union([things for held, things in groups if held & allowed])
            owners |= self._not_stored(node.field)
            held = self.value(node.owner, names)
            if held & self.atoms.all_things & ~owners:
                self.depend_on((True, node.field))  # Others may come to qualify.
            return self._given(node.owner, held, owners, names)
        return names

    def is_printed(self, name: str) -> bool:
        fields = self.atoms.fields_called((True, name))
        return not self._not_stored(name) and all(field.role == "printed" for field in fields)

    def _not_stored(self, name: str) -> int:
        """The things for which the field is a zone, or is worked out."""
        declared = self.atoms.members.get(name, ())
        others = [things for field, things in declared if field.role in ("value", "zone")]
        return self.atoms.modified.get(name, 0) | union(others)

    def _chain(self, node: g.Binary, names: Locals) -> Outcomes:
        holds, fails = self.judge(node.left, names)
        if node.operator == "and":
            both, second_fails = self.judge(node.right, holds) if holds else (None, None)
            return both, joined(fails, second_fails)
        second_holds, neither = self.judge(node.right, fails) if fails else (None, None)
        return joined(holds, second_holds), neither

    def _ordered(self, node: g.Binary, names: Locals) -> Outcomes:
        small, large = node.left, node.right
        one, other = self.value(small, names), self.value(large, names)
        if node.operator in (">", "<="):
            small, large, one, other = large, small, other, one
        numbers = self.atoms.numbers
        first, second = numbers.range(one), numbers.range(other)
        if not (first and second):
            return (names, names) if one and other else (None, None)
        for total, target in ((second, first), (first, second)):
            if r.single(target) is not None:
                self.notes.compared = total
        (low, high), (least, most) = r.ends(first), r.ends(second)
        less = self._given(small, one, numbers.between(-r.FAR, most - 1), names)
        less = less and self._given(large, other, numbers.between(low + 1, r.FAR), less)
        not_less = self._given(small, one, numbers.between(least, r.FAR), names)
        not_less = not_less and self._given(large, other, numbers.between(-r.FAR, high), not_less)
        return (less, not_less) if node.operator in ("<", ">") else (not_less, less)

    def _phrase(self, node: g.Builtin, names: Locals) -> Outcomes:
        subject = node.arguments[0]
        value = self.value(subject, names)
        if node.name in ("any", "empty"):
            some = names if items_of(value) else None
            none = None if self.shortest(subject, names) else names
            return (some, none) if node.name == "any" else (none, some)
        if node.name == "in-play":
            self.notes.asked_in_play |= value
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
        items, sure = items_of(other), self.certain(second, names)
        if items and (value | items) & (ANY_TEXT | LIST):
            return names, names
        if isinstance(second, g.Items):
            constants = (each for each in second.items if isinstance(each, g.Constant))
            sure |= union(self.atoms.plain(each.value) for each in constants)
        return self._given(subject, value, items, names), self._given(subject, value, ~sure, names)
