"""Whether the rules get at a card by its name, as in `every card`, or by where it lies.

A card that is got by name is known, but its place may not be. One that is got by its place is the
other way round. Each must be kept from a seat in its own way.
"""

from __future__ import annotations

from collections.abc import Container

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_TAKE_FROM_A_LIST = frozenset(
    {"first", "last", "firsts", "nth", "distinct", "reverse", "random", "shuffled", "just"}
    | {"copies"}
)
_READ_A_PLACE = frozenset({"contents", "zone", "owner", "holder", "in-play", "face-up", "knows"})


def is_by_name(cards: g.Expression, named: Container[str] = ()) -> bool:
    """`named` has the locals that hold cards which were got by name."""
    match cards:
        case g.Named() | g.OfKind(source=None):
            return True
        case g.Local(name):
            return name in named
        case g.OfKind(source=source) if source:
            return is_by_name(source, named)
        case g.Items(items) | g.Builtin("joined", items):
            return bool(items) and all(is_by_name(item, named) for item in items)
        case g.Builtin(name, arguments) if name in _TAKE_FROM_A_LIST:
            return is_by_name(arguments[-1], named)
        case g.Each(name, source, condition, g.Local(value)) if name == value:
            return is_by_name(source, named) and not reads_places(condition)
    return False


def reads_places(condition: g.Expression | None) -> bool:
    """Whether it may ask where a card lies."""
    return any(
        isinstance(node, g.Call) or (isinstance(node, g.Builtin) and node.name in _READ_A_PLACE)
        for node in walk(condition)
    )


def offers_by_name(offer: g.Option | g.Pick, named: Container[str] = ()) -> bool:
    condition = offer.condition if isinstance(offer, g.Option) else None
    return bool(offer.source and is_by_name(offer.source, named) and not reads_places(condition))


def kinds_in_name_order(offer: g.Option | g.Pick) -> list[str]:
    """Those whose cards it finds by their places, but lists in the order of their names."""
    if offers_by_name(offer):
        return []
    return [n.kind for n in walk(offer.source) if isinstance(n, g.OfKind) and n.source is None]
