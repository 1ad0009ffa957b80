"""Tells a player's discard pile from a place where they play cards. No rule says which it is."""

from __future__ import annotations

from typing import NamedTuple

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import field_id, walk
from questdeck_runtime.vm.world import World

_MOVES = ("move", "move-top", "move-at", "shuffle-into")


class Piles(NamedTuple):
    """The ids of zones."""

    discards: set[str]  # those that are called so, or that go back into a hidden zone
    read: set[str]  # those whose cards some rule looks at


def piles_of(world: World) -> Piles:
    fields = [zone.field for zone in world.zones.values()]
    hidden = {field.id for field in fields if field.visibility == "hidden"}
    piles = Piles({field.id for field in fields if "discard" in field.name}, set())
    for node in walk(tuple(replace(layer, tests=()) for layer in world.edition.layers)):
        if isinstance(node, g.Builtin) and node.name == "contents":
            piles.read.add(field_id(node.arguments[0]))
        elif isinstance(node, g.Builtin) and node.name in _MOVES:
            match node.arguments:
                case (g.Builtin("contents", (source,)), *_, to) if field_id(to) in hidden:
                    piles.discards.add(field_id(source))
    return piles
