"""Types, signatures and conditions, written nearly as a designer types them."""

from __future__ import annotations

from typing import assert_never

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_count, sort_of
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import has_markup

_PRECEDENCE = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6}
_COMPARISON, _TIGHTEST = 4, 7


def type_notation(of: g.Type) -> str:
    if of.item is not None:
        return f"{of.name} of {type_notation(of.item)}"
    if of.name == "word":
        return f"one of {', '.join(of.words)}"
    return "yes or no" if of.name == "flag" else plain_name(of.kind) or of.name


def field_notation(field: g.Field) -> str:
    """Its type, with its bounds."""
    bounds = f" from {field.low} to {field.high}" if field.low is not None else ""
    return type_notation(field.type) + bounds


def signature_notation(signature: g.Signature) -> str:
    def hole(part: g.Parameter) -> str:
        kind = "/".join(part.type.words) or type_notation(part.type)
        return f"<{part.name}>" if kind == part.name else f"<{part.name}: {kind}>"

    return " ".join(part if isinstance(part, str) else hole(part) for part in signature.parts)


class Notation:
    """For a label or a message, where a card's wording would be too long."""

    def __init__(self, edition: Edition) -> None:
        self._edition, self._phrasing = edition, Phrasing(edition)

    def text(self, text: g.Text) -> str:
        """As it is written, unless it has markup or alternatives."""
        if not has_markup(text):
            return text.source
        return plain(self._phrasing.text_with_blanks(text)).replace("\n", " ")

    def of(self, node: g.Expression, inside: int = 0) -> str:
        """`inside` is the precedence of the operator around it."""
        match node:
            case g.Binary(">=", g.Variable(key) as count, g.Constant(1)) if is_count(count):
                return _count(key, is_whether=True)
            case g.Variable(key) if is_count(node):
                return _count(key, is_whether=False)
            case g.Variable(key):
                return key.rpartition(":" if sort_of(key) else "/")[2]
            case g.Deferred():
                return node.wording
            case g.Call():
                return self._phrase(node, 0)
            case g.Unary("-", operand):
                return f"-{self.of(operand, _TIGHTEST)}"
            case g.Unary(_, g.Binary("==", left, right)):
                return self.of(g.Binary("!=", left, right), inside)
            case g.Unary(_, operand):
                own = _PRECEDENCE["not"]
                text = f"not {self.of(operand, own)}"
            case g.Binary(operator, left, right):
                own = _PRECEDENCE.get(operator, _COMPARISON)
                text = f"{self.of(left, own)} {operator} {self.of(right, own + 1)}"
            case (
                g.Constant() | g.Dice() | g.Local() | g.Named() | g.Member() | g.Items() | g.Each()
                | g.OfKind() | g.Builtin() | g.Responds() | g.Text()
            ):  # fmt: skip
                return plain(self._phrasing.of(node))
            case _:
                assert_never(node)
        return f"({text})" if own < inside else text

    def gate(self, call: g.Call | None) -> str:
        """What follows `goto CHAPTER` or `end HOW`."""
        return self._phrase(call, 2) if call else ""

    def trigger(self, trigger: g.Trigger) -> str:
        filters = iter(trigger.filters)
        said = ["when"]
        for part in self._edition.moments[trigger.moment].signature.parts:
            if isinstance(part, str):
                said.append(part)
            else:
                wanted = next(filters, None)
                said.append(self._argument(wanted) if wanted else f"any {part.name}")
        return " ".join([*said, "if", self.of(trigger.condition)] if trigger.condition else said)

    def _phrase(self, call: g.Call, skipped: int) -> str:
        arguments = iter(call.arguments)
        parts = self._edition.procedures[call.procedure][-1].signature.parts
        said = [p if isinstance(p, str) else self._argument(next(arguments)) for p in parts]
        return " ".join(said[skipped:])

    def _argument(self, node: g.Expression) -> str:
        if isinstance(node, g.Named) and node.id.startswith("chapter:"):
            return node.id.rpartition("/")[2]
        return self.of(node)


def _count(key: str, is_whether: bool) -> str:
    of_visits = sort_of(key) in ("visits", "visited")
    opening = (("choices of", "chose"), ("visits to", "visited"))[of_visits][is_whether]
    return f"{opening} {key.rpartition(':')[2]}"
