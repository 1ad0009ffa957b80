"""The card that is being printed, and the conditions that its kind and printed values settle."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

THIS = g.Local(g.THIS)


class Subject(NamedTuple):
    edition: Edition
    card: g.Card
    moment: str = ""  # of the trigger that is being printed
    counter: str = ""  # the field that prints as counters on the card

    def settles(self, node: g.Expression, names: Collection[g.Expression] = (THIS,)) -> bool | None:
        """None if only play can tell. `names` are the locals that hold the card."""
        match node:
            case g.Unary("not", operand):
                inner = self.settles(operand, names)
                return None if inner is None else not inner
            case g.Binary("and" | "or" as operator, left, right):
                sides = {self.settles(left, names), self.settles(right, names)}
                decisive = operator == "or"
                return decisive if decisive in sides else None if None in sides else not decisive
            case g.Builtin("is-a", (card, g.Constant(kind))) if card in names:
                return any(each.id == kind for each in self.edition.lineage(self.card.kind))
            case g.Responds(card, moment) if card in names and self.moment:
                return moment == self.moment
            case g.Binary("==" | "!=" as operator, left, g.Constant() as right):
                value = self._printed(left, names)
                return None if value is None else (value == right) == (operator == "==")
        value = self._printed(node, names)
        return None if value is None else bool(value.value)

    def _printed(self, node: g.Expression, names: Collection[g.Expression]) -> g.Constant | None:
        if not isinstance(node, g.Member) or node.owner not in names:
            return None
        field = self.edition.fields_of(self.card.kind).get(node.field)
        if field is None or field.role != "printed":
            return None
        stated = (each.value for each in self.card.properties if each.name == field.id)
        value = next(stated, field.initial or g.Constant(None))
        return value if isinstance(value, g.Constant) else None
