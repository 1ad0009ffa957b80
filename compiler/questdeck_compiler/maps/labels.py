"""Conditions and gates in a few words, for the labels of a map."""

from __future__ import annotations

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

_TIGHTNESS = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6}
_COMPARISON, _TIGHTEST = 4, 7


class Wording:
    """Stays close to the source, which is shorter than what a card would print."""

    def __init__(self, graph: g.Graph, story: g.Story) -> None:
        home = next(layer for layer in graph.content if any(s is story for s in layer.stories))
        self._edition = Edition(graph, home.id if home.role == "mission" else None)
        self._phrasing = Phrasing(self._edition)

    def of(self, node: g.Expression, inside: int = 0) -> str:
        match node:
            case g.Variable():
                return node.id.rpartition("/")[2]
            case g.Deferred():
                return node.wording
            case g.Call():
                return self._phrase(node, 0)
            case g.Unary("-", operand):
                return f"-{self.of(operand, _TIGHTEST)}"
            case g.Unary(_, operand):
                own = _TIGHTNESS["not"]
                text = f"not {self.of(operand, own)}"
            case g.Binary(operator, left, right):
                own = _TIGHTNESS.get(operator, _COMPARISON)
                text = f"{self.of(left, own)} {operator} {self.of(right, own + 1)}"
            case _:
                return plain(self._phrasing.of(node))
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
