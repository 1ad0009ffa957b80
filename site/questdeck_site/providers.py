"""Which phrases hand out the card that they are given, or put it into play.

A phrase provides a card if it can move it, directly or through other phrases, to a zone that
somebody owns or that is in play. This needs no knowledge of any ruleset's wording.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

_MOVES = frozenset({"move", "move-top", "move-at", "shuffle-into"})
# The results of built-ins that pick from, or gather, what they are given.
_SELECTIONS = frozenset({"item", "list", "same things"})
_DEEPEST = 12  # phrases within phrases


class Providers:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._holes: dict[str, set[int]] = {}

    def cards_provided(self, action: g.Call | g.Builtin) -> list[str]:
        return [each.id for each in self._provided(action, 0) if isinstance(each, g.Named)]

    def _provided(self, action: g.Call | g.Builtin, depth: int) -> Iterator[g.Expression]:
        if isinstance(action, g.Call):
            for hole in self._provided_holes(action.procedure, depth):
                yield from _origins(action.arguments[hole])
        elif action.name in _MOVES and self._is_held(action.arguments[-1]):
            yield from _origins(action.arguments[0])

    def _is_held(self, zone: g.Expression) -> bool:
        if isinstance(zone, g.Variable):
            field = self._edition.fields.get(zone.id)
            return field is not None and field.in_play
        return isinstance(zone, g.Member)

    def _provided_holes(self, name: str, depth: int) -> set[int]:
        if name not in self._holes and depth < _DEEPEST:
            self._holes[name] = set()  # A phrase may use itself.
            self._holes[name] = {
                hole
                for procedure in self._edition.procedures.get(name, ())
                for hole in self._holes_of(procedure, depth + 1)
            }
        return self._holes.get(name, set())

    def _holes_of(self, procedure: g.Procedure, depth: int) -> Iterator[int]:
        parameters = procedure.signature.parameters
        stands_for = {each.name: {hole} for hole, each in enumerate(parameters)}

        def holes(origins: Iterator[g.Expression]) -> set[int]:
            names = (each.name for each in origins if isinstance(each, g.Local))
            return {hole for name in names for hole in stands_for.get(name, ())}

        for node in walk(procedure.body):
            if isinstance(node, g.Call | g.Builtin):
                yield from holes(self._provided(node, depth))
            elif isinstance(node, g.Statement) and (binding := _binding(node)):
                name, source = binding
                stands_for[name] = stands_for.get(name, set()) | holes(_origins(source))


def _binding(statement: g.Statement) -> tuple[str, g.Expression] | None:
    """The local that a statement sets, and the value or list that it takes it from."""
    match statement:
        case (
            g.Assign(target=g.Local(name), value=source)
            | g.Pick(name=name, source=source)
            | g.ForEach(name=name, source=source)
        ):
            return name, source
        case (
            g.Prose() | g.Assign() | g.If() | g.Check() | g.Choice() | g.Goto() | g.End() | g.Do()
            | g.Repeat() | g.Break() | g.Return() | g.As() | g.Cite() | g.Phase() | g.Leave()
            | g.Announce() | g.Expect()
        ):  # fmt: skip
            return None
        case _:
            assert_never(statement)


def _origins(value: g.Expression) -> Iterator[g.Expression]:
    """The names and locals that a value is one of, or is a copy of."""
    match value:
        case g.Items(items):
            for item in items:
                yield from _origins(item)
        case g.Each(name=name, source=source, value=picked) if picked == g.Local(name):
            yield from _origins(source)
        case g.Builtin(name, arguments) if BUILTINS[name].result in _SELECTIONS:
            for argument in arguments[:1] if name == "without" else arguments:
                yield from _origins(argument)
        case (
            g.Constant() | g.Dice() | g.Variable() | g.Local() | g.Named() | g.Member() | g.Unary()
            | g.Binary() | g.Each() | g.OfKind() | g.Builtin() | g.Call() | g.Responds()
            | g.Deferred() | g.Text()
        ):  # fmt: skip
            yield value
        case _:
            assert_never(value)
