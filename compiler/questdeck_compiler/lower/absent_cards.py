"""Finds cards that fields or the board name, but that are left with no copies."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g

_NONE = g.Constant(0)


def absent_cards(graph: g.Graph) -> Iterator[Diagnostic]:
    """Sets up the board, since lowering misses a `copies: 0` in a kind's default or an `extend`."""
    if not graph.has_rules or not any(map(_removes_cards, graph.content)):
        return
    # The interpreter is slow to import, and few projects get this far.
    from questdeck_runtime.graph.edition import Edition
    from questdeck_runtime.vm.board import Board
    from questdeck_runtime.vm.world import World

    for mission in (None, *(layer.id for layer in graph.missions)):
        try:
            Board(World(Edition(graph, mission), 1, {}))
        except RuleError as error:
            if error.origin is not None:
                where = f"In the mission `{mission}`: " if mission else ""
                fix = "Give it a copy, or remove it from the fields and the board that name it."
                yield Diagnostic.error("type", Span(*error.origin), where + error.message, fix)
            return
        except PlayError:  # It is past a limit, which the checks report.
            return


def _removes_cards(layer: g.Layer) -> bool:
    defaults = (f.initial for kind in layer.kinds for f in kind.fields if f.id == "copies")
    changes = (each for card in layer.cards if not card.title for each in card.properties)
    return _NONE in (*defaults, *(each.value for each in changes if each.name == "copies"))
