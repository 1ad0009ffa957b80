"""What one seat knows of a game, and a guess at the rest."""

from __future__ import annotations

from collections.abc import Callable, Set
from functools import lru_cache
from hashlib import shake_128
from itertools import compress, repeat
from operator import attrgetter, is_not, itemgetter
from struct import unpack
from typing import Any, NamedTuple

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.chance import SEEDED
from questdeck_runtime.vm.guessed_frames import guess_frames
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.markup import Spliced
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values, Zone
from questdeck_runtime.vm.visibility import EVERYONE, audience
from questdeck_runtime.vm.world import World

_at, _back = attrgetter("at"), attrgetter("back")
_GROUP = 32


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
    return _hidden(state, seat)[0]


def _hidden(state: State, seat: int) -> tuple[list[Thing], list[Zone], list[Thing]]:
    """Also the zones that may hold some of them, and every card that has been turned or shown."""
    v, bit, hidden, zones = state.v, 1 << seat, list[Thing](), list[Zone]()
    world = state.machine.world
    slots = _slots_of(world)
    # Few cards are turned or shown, so most zones are hidden whole, or not at all.
    turned = [*compress(world.things.values(), map(is_not, slots.read_seen(v), repeat(None)))]
    mixed_zones = {v[thing.at] for thing in turned}
    for zone in compress(world.zones.values(), slots.read_zones(v)):
        things, visibility = v[zone.slot], zone.field.visibility
        usual = EVERYONE if visibility == "public" else audience(state, visibility, zone.owner)
        if zone in mixed_zones:
            hidden += [t for t in things if not (usual if v[t.seen] is None else v[t.seen]) & bit]
        elif not usual & bit:
            hidden += things
        else:
            continue
        zones.append(zone)
    return hidden + [t for t in turned if v[t.at] is None and not v[t.seen] & bit], zones, turned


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


def resample(state: State, seat: int, seed: int) -> State:
    """A copy with fresh dice, in which the cards that the seat cannot see are dealt anew.

    Cards trade places only with others that have the same back. The deal depends on the seed and
    on what the seat knows, never on where the hidden cards really are. A variable that the seat
    cannot see goes back to its starting value, and a local that it cannot know is worked out anew.
    """
    twin = state.copy()
    twin.generator, twin.rolls, twin.log, twin.logging = mixed(seed), (), None, False
    twin.chance, twin.observer, twin.draws, twin.result = SEEDED, None, (), None
    hidden, zones, turned = _hidden(state, seat)
    hidden.sort(key=_back)
    dealt = _dealt_anew(hidden, twin.below(2**64))
    swaps = dict(zip(hidden, dealt, strict=True))
    v, before = twin.v, state.v
    for zone in zones:
        v[zone.slot] = tuple(map(swaps.get, v[zone.slot], v[zone.slot]))
        for thing in v[zone.slot]:
            v[thing.at] = zone
    moved = [(old, swaps[old]) for old in turned if old in swaps]
    for old, _ in moved:
        v[old.seen] = None
    for old, new in moved:
        v[new.at], v[new.seen] = before[old.at], before[old.seen]
    if any(zone.in_play for zone in zones):
        state.machine.world.note_what_is_in_play(v)
    _guess_variables(state, twin, seat, swaps)
    guess_frames(state, twin, seat, swaps)
    return twin


def _guess_variables(state: State, guess: State, seat: int, swaps: dict[Thing, Thing]) -> None:
    def any_like(value: Any) -> Any:
        """A variable may have kept a card through a shuffle, so it does not say where that lies."""
        if type(value) is tuple:
            return tuple(map(any_like, value))
        if type(value) is Spliced:
            return Spliced(any_like(value.parts))
        if value not in swaps or (
            (zone := state.v[value.at]) and zone.field.visibility == "public"
        ):
            return swaps.get(value, value)
        alike = [card for card in swaps.values() if card.back == value.back]
        return alike[guess.below(len(alike))]

    v, world = guess.v, state.machine.world
    slots, first = _slots_of(world), world.initial
    for read, at_first, group in slots.on_cards:
        for slot in group if read(v) != at_first else ():
            if world.slot_owners[slot] in swaps:
                v[slot] = first[slot]
    for slot in slots.secret:
        field, owner = world.slot_fields[slot], world.slot_owners[slot]
        if not audience(state, field.visibility, owner) >> seat & 1:
            v[slot] = first[slot]
    for slot in compress(slots.holders, map(v.__getitem__, slots.holders)):
        if isinstance(value := v[slot], tuple) or value in swaps:
            v[slot] = any_like(value)


def _dealt_anew(things: list[Thing], seed: int) -> list[Thing]:
    """Shuffled within each back. Sorting on a hash is several times quicker than `shuffled`."""
    noise = shake_128(seed.to_bytes(8, "little")).digest(8 * len(things))
    known = sorted(things, key=_at)
    order = sorted(range(len(things)), key=unpack(f"<{len(things)}Q", noise).__getitem__)
    return sorted(map(known.__getitem__, order), key=_back)


class _Slots(NamedTuple):
    read_zones: Callable[[Values], Any]  # what each holds
    read_seen: Callable[[Values], Any]  # for each thing
    secret: list[int]  # of the variables that are not public
    holders: list[int]  # of those that can be given a card
    # Of those of things that can lie in a zone. Few ever change, so they are read in groups, each
    # with its starting values.
    on_cards: list[tuple[Callable[[Values], Any], Any, list[int]]]


@lru_cache(maxsize=4)
def _slots_of(world: World) -> _Slots:
    nodes = walk(tuple(replace(layer, tests=()) for layer in world.edition.layers))
    targets = [node.target for node in nodes if isinstance(node, g.Assign)]
    assigned = {t.id if isinstance(t, g.Variable) else getattr(t, "field", "") for t in targets}
    held = {zone.field.type.item.kind for zone in world.zones.values() if zone.field.type.item}
    cards = (thing for thing in world.things.values() if not held.isdisjoint(("", *thing.kinds)))
    kinds = {""}.union(*(card.kinds for card in cards))
    # With fewer than two slots `itemgetter` gives no tuple, so each reads two more than is used.
    zones = itemgetter(*(zone.slot for zone in world.zones.values()), 0, 0)
    seen = itemgetter(*(thing.seen for thing in world.things.values()), 0, 0)
    slots, on_cards = _Slots(zones, seen, [], [], []), list[int]()
    for slot, field in world.slot_fields.items():
        owner = world.slot_owners[slot]
        if field.role == "state" and field.visibility != "public":
            slots.secret.append(slot)
        if field.id in assigned and owner and not held.isdisjoint(("", *owner.kinds)):
            on_cards.append(slot)
        may_hold = field.type.name in ("list", "text") or (
            field.type.name == "thing" and field.type.kind in kinds
        )
        if field.role == "state" and may_hold and field.id in assigned:
            slots.holders.append(slot)
    for start in range(0, len(on_cards), _GROUP):
        read = itemgetter(*(group := on_cards[start : start + _GROUP]))
        slots.on_cards.append((read, read(world.initial), group))
    return slots
