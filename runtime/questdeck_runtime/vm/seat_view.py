"""What one seat knows of a game."""

from __future__ import annotations

from collections.abc import Set
from functools import lru_cache
from itertools import compress, repeat
from operator import attrgetter, is_not
from typing import Any

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone
from questdeck_runtime.vm.visibility import audience
from questdeck_runtime.vm.world import World

_slot = attrgetter("slot")


def has_secrets(machine: Machine) -> bool:
    """Whether one seat can ever know what another does not."""
    return any(
        (isinstance(node, g.Field) and node.visibility == "private")
        or (isinstance(node, g.Builtin) and node.name == "show")
        or (isinstance(node, g.Choice | g.Pick) and node.secret)
        or (isinstance(node, g.ForEach) and bool(node.at_once))
        for layer in machine.edition.layers
        for node in walk(replace(layer, tests=()))
    )


def hidden_from(state: State, seat: int) -> list[Thing]:
    """In the order of the zones that they lie in, and then those that lie in none."""
    return secrets_from(state, seat)[0]


def secrets_from(state: State, seat: int) -> tuple[list[Thing], list[Zone], list[Thing]]:
    """Also the zones that may hold some of them, and every card that has been turned or shown."""
    v, bit, hidden, zones = state.v, 1 << seat, list[Thing](), list[Zone]()
    world = state.machine.world
    # Few cards are turned or shown, so most zones are hidden whole, or not at all.
    turned = [*compress(world.things.values(), map(is_not, v[world.seen_slots], repeat(None)))]
    mixed_zones = {v[thing.at] for thing in turned}
    suspects = _covered_zones(world)
    if opened := [zone for zone in mixed_zones if zone and zone.is_public]:
        suspects = sorted(suspects + opened, key=_slot)
    for zone in suspects:
        if not (things := v[zone.slot]):
            continue
        visibility = zone.field.visibility
        usual = 0 if visibility == "hidden" else audience(state, visibility, zone.owner)
        if zone in mixed_zones:
            hidden += [t for t in things if not (usual if v[t.seen] is None else v[t.seen]) & bit]
        elif not usual & bit:
            hidden += things
        else:
            continue
        zones.append(zone)
    if None in mixed_zones:
        hidden += [thing for thing in turned if v[thing.at] is None and not v[thing.seen] & bit]
    return hidden, zones, turned


def view(state: State, seat: int) -> dict[str, Any]:
    """Plain data that holds nothing the seat may not see.

    `fields` maps stable keys to values. A card is its key, or `{"back": KIND}` if face down.
    """
    world, hidden = state.machine.world, set(hidden_from(state, seat))
    fields = {}
    for key, slot in world.slots.items():
        field, owner = world.slot_fields[slot], world.slot_owners.get(slot)
        may_see = field.role == "zone" or audience(state, field.visibility, owner) >> seat & 1
        if may_see and owner not in hidden:
            fields[key] = shown(state, state.v[slot], seat, hidden)
    deciding = state.status == "waiting"
    return {
        "status": state.status,
        "deciding": state.seat if deciding else None,
        "phases": [phase[0] for phase in state.phases],
        "choices": [offer.text for offer in state.choices()] if state.seat == seat else [],
        "fields": fields,
    }


def shown(state: State, value: object, seat: int, hidden: Set[Thing]) -> Any:
    """One value, as `view` gives it."""
    if isinstance(value, Thing):
        return {"back": value.back} if value in hidden else value.key
    if type(value) is tuple:
        return [shown(state, item, seat, hidden) for item in value]
    if isinstance(value, Zone):
        return {"back": value.owner.back} if value.owner and value.owner in hidden else value.key
    return value if value is None or isinstance(value, int) else state.told(value, seat)


@lru_cache(maxsize=4)
def _covered_zones(world: World) -> list[Zone]:
    return [zone for zone in world.zones.values() if not zone.is_public]
