"""What one seat knows of a game, and a guess at the rest."""

from __future__ import annotations

from functools import lru_cache
from hashlib import shake_128
from itertools import compress
from operator import attrgetter
from struct import unpack
from typing import Any

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.chance import SEEDED
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone
from questdeck_runtime.vm.visibility import audience
from questdeck_runtime.vm.world import World

_at, _back = attrgetter("at"), attrgetter("back")


def has_secrets(machine: Machine) -> bool:
    """Whether one seat can ever know what another does not."""
    return any(
        (isinstance(node, g.Field) and node.visibility == "private")
        or (isinstance(node, g.Builtin) and node.name == "show")
        or (isinstance(node, g.Choice | g.Pick) and node.secret)
        or (isinstance(node, g.ForEach) and node.at_once)
        for layer in machine.edition.layers
        for node in walk(replace(layer, tests=()))
    )


def hidden_from(state: State, seat: int) -> list[Thing]:
    """In the order of the zones that they lie in."""
    v, bit, hidden = state.v, 1 << seat, list[Thing]()
    for zone in state.machine.world.zones.values():
        if things := v[zone.slot]:
            usual = audience(state, zone.field.visibility, zone.owner)
            hidden += [t for t in things if not (usual if v[t.seen] is None else v[t.seen]) & bit]
    return hidden


def view(state: State, seat: int) -> dict[str, Any]:
    """Plain data that holds nothing the seat may not see.

    `fields` maps stable keys to values. A card is its key, or `{"back": KIND}` if face down.
    """
    world, hidden = state.machine.world, set(hidden_from(state, seat))

    def shown(value: object) -> Any:
        if isinstance(value, Thing):
            return {"back": value.back} if value in hidden else value.key
        if type(value) is tuple:
            return [shown(item) for item in value]
        if isinstance(value, Zone):
            return value.key
        return value if value is None or isinstance(value, int) else plainly(value)

    fields = {}
    for key, slot in world.slots.items():
        field, owner = world.slot_fields[slot], world.slot_owners.get(slot)
        may_see = field.role == "zone" or audience(state, field.visibility, owner) >> seat & 1
        if may_see and owner not in hidden:
            fields[key] = shown(state.v[slot])
    deciding = state.status == "waiting"
    return {
        "status": state.status,
        "deciding": state.seat if deciding else None,
        "phases": [phase[0] for phase in state.phases],
        "choices": [offer.text for offer in state.choices()] if state.seat == seat else [],
        "fields": fields,
    }


def resample(state: State, seat: int, seed: int) -> State:
    """A copy with fresh dice, in which the cards that the seat cannot see are dealt anew.

    Cards trade places only with others that have the same back. The deal depends on the seed and
    on what the seat knows, never on where the hidden cards really are. A variable that the seat
    cannot see goes back to its starting value.
    """
    twin = state.copy()
    twin.generator, twin.rolls, twin.log, twin.logging = mixed(seed), (), None, False
    twin.chance, twin.observer, twin.draws = SEEDED, None, ()
    hidden = sorted(hidden_from(state, seat), key=_back)
    dealt = _dealt_anew(hidden, twin.below(2**64))
    swaps = dict(zip(hidden, dealt, strict=True))

    def swapped(value: Any) -> Any:
        if type(value) is not tuple:
            return swaps.get(value, value)
        if value and type(value[0]) is tuple:
            return tuple(map(swapped, value))
        return tuple(map(swaps.get, value, value))

    v, world = twin.v, state.machine.world
    for slot in compress(world.card_slots, map(v.__getitem__, world.card_slots)):
        v[slot] = swapped(v[slot])
    for slot in _secret_slots(world):
        field, owner = world.slot_fields[slot], world.slot_owners[slot]
        if not audience(state, field.visibility, owner) >> seat & 1:
            v[slot] = world.initial[slot]
    before = state.v
    for old, new in swaps.items():
        v[new.at], v[new.seen] = before[old.at], before[old.seen]
    if any(zone.in_play for zone in set(map(before.__getitem__, map(_at, hidden)))):
        world.note_what_is_in_play(v)
    twin.frames = [[value and swapped(value) for value in frame] for frame in twin.frames]
    twin.offered = [(option, swapped(item)) for option, item in twin.offered]
    return twin


def _dealt_anew(things: list[Thing], seed: int) -> list[Thing]:
    """Shuffled within each back. Sorting on a hash is several times quicker than `shuffled`."""
    noise = shake_128(seed.to_bytes(8, "little")).digest(8 * len(things))
    known = sorted(things, key=_at)
    ranks = dict(zip(known, unpack(f"<{len(things)}Q", noise), strict=True))
    return sorted(sorted(known, key=ranks.__getitem__), key=_back)


@lru_cache(maxsize=4)
def _secret_slots(world: World) -> tuple[int, ...]:
    fields = world.slot_fields.items()
    return tuple(slot for slot, f in fields if f.role == "state" and f.visibility != "public")
