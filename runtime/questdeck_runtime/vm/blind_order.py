"""Lists face-down cards by where they lie, in a choice that would list them by name."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.naming import kinds_in_name_order
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.routines import OptionSite
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.together import Offered
from questdeck_runtime.vm.visibility import seen_by
from questdeck_runtime.vm.world import World


def may_tell(world: World, offer: g.Option | g.Pick) -> bool:
    """Whether the order of its items could say what a face-down one is."""
    kinds = kinds_in_name_order(offer)
    item = g.Local(offer.name)
    if isinstance(offer, g.Option) and g.Builtin("title", (item,)) in walk(offer.text):
        return False  # The words name each card, and its place is then the secret.
    held = {zone.field.type.item.kind for zone in world.zones.values() if zone.field.type.item}
    return any(not held.isdisjoint(("", *t.kinds)) for kind in kinds for t in world.of_kind(kind))


def in_blind_order(
    s: Any, seat: int, offered: Offered, options: Set[OptionSite]
) -> tuple[int, Offered]:
    """Among the items of each of `options`, those that the seat cannot see come last."""
    v = s.v
    unseen = {
        item: v[item.at]
        for option, item in offered
        if option in options and isinstance(item, Thing) and not seen_by(s, item) >> seat & 1
    }
    if not unseen:
        return seat, offered
    for zone in dict.fromkeys(filter(None, unseen.values())) if s.observer else ():
        s.observer.top_read(s, zone, len(v[zone.slot]))

    def rank(offer: tuple[OptionSite, Any]) -> tuple[int, ...]:
        option, item = offer
        if option not in options or item not in unseen:
            return (option.position,)
        zone = unseen[item]
        return (
            (option.position, zone.slot, v[zone.slot].index(item)) if zone else (option.position, 0)
        )

    return seat, sorted(offered, key=rank)
