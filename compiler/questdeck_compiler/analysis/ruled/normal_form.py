"""Rewrites an expression so that two ways of asking the same thing look the same."""

from __future__ import annotations

from collections.abc import Mapping
from typing import assert_never

from msgspec.structs import replace

from questdeck_compiler.analysis.ruled.effects import Surroundings
from questdeck_runtime.graph import nodes as g

Names = Mapping[str, g.Expression]  # what locals stand for

YOU = g.Local(g.YOU)
# Definitions opened for one expression. Each may use several more, so there must be an end.
_MOST_OPENED = 40


def simplified(around: Surroundings, node: g.Expression, names: Names) -> g.Expression:
    """With simple definitions opened, and the printed fields of named cards filled in."""
    return _Simplifier(around).expression(node, names, 0)


def exactly(around: Surroundings, value: g.Expression) -> g.Expression:
    """A card's name matches any copy, but a local or field that holds the card matches one."""
    if isinstance(value, g.Named) and around.has_copies(value.id):
        return g.Builtin("first", (g.Items((value,)),))
    return value


class _Simplifier:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._left = _MOST_OPENED

    def expression(self, node: g.Expression, names: Names, depth: int) -> g.Expression:
        def inner(part: g.Expression) -> g.Expression:
            return self.expression(part, names, depth)

        match node:
            case g.Local():
                return names.get(node.name, node)
            case g.Member():
                owner = inner(node.owner)
                known = isinstance(owner, g.Named) and self._around.printed(owner.id, node.field)
                return exactly(self._around, known) if known else g.Member(owner, node.field)
            case g.Unary():
                return g.Unary(node.operator, inner(node.operand))
            case g.Binary():
                return g.Binary(node.operator, inner(node.left), inner(node.right))
            case g.Items():
                return g.Items(tuple(map(inner, node.items)))
            case g.OfKind():
                return g.OfKind(node.kind, node.source and inner(node.source))
            case g.Each():
                item = g.Local(f"#each{depth}")
                within = {**names, node.name: item}
                test = node.condition and self.expression(node.condition, within, depth + 1)
                value = self.expression(node.value, within, depth + 1)
                if test is None and value == item:
                    return inner(node.source)
                return g.Each(item.name, inner(node.source), test, value)
            case g.Builtin():
                made = g.Builtin(node.name, tuple(map(inner, node.arguments)))
                return _as_you(made, names) if node.name == "holds" else made
            case g.Responds():
                arguments = tuple(map(inner, node.arguments))
                return _as_you(g.Responds(inner(node.card), node.moment, arguments), names)
            case g.Call():
                call = replace(node, arguments=tuple(map(inner, node.arguments)))
                return self._opened(call, names, depth) or _as_you(call, names)
            case g.Constant() | g.Dice() | g.Variable() | g.Named() | g.Deferred() | g.Text():
                return node
            case _:
                assert_never(node)

    def _opened(self, call: g.Call, names: Names, depth: int) -> g.Expression | None:
        *older, procedure = self._around.procedures[call.procedure]
        self._left -= 1
        if older or not procedure.pure or self._left < 0:
            return None
        if not all(map(self._around.is_repeatable, call.arguments)):
            return None
        holes = zip(procedure.signature.parameters, call.arguments, strict=True)
        given = {hole.name: exactly(self._around, value) for hole, value in holes}
        return self._answer(procedure.body, {g.YOU: names.get(g.YOU, YOU), **given}, depth)

    def _answer(self, body: g.Block, names: Names, depth: int) -> g.Expression | None:
        """The body as one expression, if it has only `if`, `return` and assignments to locals."""
        self._left -= 1
        match body[0] if body and self._left > 0 else None:
            case g.Return(value=value) if value is not None:
                return exactly(self._around, self.expression(value, names, depth))
            case g.Assign(target=g.Local(name), operator="=", value=value):
                held = exactly(self._around, self.expression(value, names, depth))
                return self._answer(body[1:], {**names, name: held}, depth)
            case g.If(branches=(first, *others)) as statement:
                then = self._answer(first.body + body[1:], names, depth)
                if first.condition is None or then is None:
                    return then
                rest = (replace(statement, branches=tuple(others)),) if others else ()
                otherwise = self._answer(rest + body[1:], names, depth)
                test = self.expression(first.condition, names, depth)
                return otherwise and g.Builtin("either", (test, then, otherwise))
        return None


def _as_you(node: g.Expression, names: Names) -> g.Expression:
    """Inside `as`, a phrase that mentions `you` only in its own text is a different question."""
    who = names.get(g.YOU, YOU)
    if who == YOU:
        return node
    return g.Builtin("first", (g.Each(g.YOU, g.Items((who,)), None, node),))
