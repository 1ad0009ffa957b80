"""A guess at all that one seat cannot see."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from operator import attrgetter, is_not, itemgetter
from random import Random
from typing import Any

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.chance import SEEDED
from questdeck_runtime.vm.guessed_frames import guess_frames, names_any
from questdeck_runtime.vm.markup import Spliced
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.seat_view import secrets_from
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values
from questdeck_runtime.vm.visibility import audience
from questdeck_runtime.vm.world import World

_back = attrgetter("back")
# More cards of one back than this are cut from one of so many shuffles that were made before.
_SHUFFLED_AFRESH, _SHUFFLES = 8, 64


def resample(state: State, seat: int, seed: int) -> State:
    """A copy with fresh dice, in which the cards that the seat cannot see are dealt anew.

    Cards trade places only with others that have the same back. The deal depends on the seed and
    on what the seat knows, never on where the hidden cards really are. A variable that the seat
    cannot see goes back to its starting value, and a local that it cannot know is worked out anew.
    """
    twin, world = state.copy(), state.machine.world
    twin.generator, twin.rolls, twin.log, twin.logging = mixed(seed), (), None, False
    twin.chance, twin.observer, twin.draws, twin.result = SEEDED, None, (), None
    hidden, zones, turned = secrets_from(state, seat)
    guesser, v, before = _guesser(world), twin.v, state.v
    hidden.sort(key=_back)
    swaps = dict(zip(hidden, guesser.deal(twin, hidden), strict=True))
    is_in_play = False
    for zone in zones:
        things = v[zone.slot]
        v[zone.slot] = things = tuple(map(swaps.get, things, things))
        is_in_play |= zone.in_play
        for thing in things:
            v[thing.at] = zone
    if moved := [*filter(swaps.__contains__, turned)]:
        for old in moved:
            v[old.seen] = None
        for old in moved:
            v[swaps[old].at], v[swaps[old].seen] = before[old.at], before[old.seen]
    if is_in_play:
        world.note_what_is_in_play(v)
    guesser.forget(state, twin, seat, swaps, moved)
    guess_frames(state, twin, seat, swaps)
    return twin


class _Guesser:
    def __init__(self, world: World) -> None:
        self._world = world
        self._by_back: dict[str, list[Thing]] = {}
        for thing in world.things.values():
            self._by_back.setdefault(thing.back, []).append(thing)
        self._shuffles: dict[tuple[str, int], list[Thing]] = {}
        nodes = walk(tuple(replace(layer, tests=()) for layer in world.edition.layers))
        targets = [node.target for node in nodes if isinstance(node, g.Assign)]
        assigned = {t.id if isinstance(t, g.Variable) else getattr(t, "field", "") for t in targets}
        cards = _cards_for([zone.field for zone in world.zones.values()], world)
        kinds = {""}.union(*(card.kinds for card in cards))
        self._secret: list[int] = []  # the slots of variables that are not public
        self._holders: list[int] = []  # of those that can be given a card
        self._on_card: dict[Thing | None, list[int]] = {}
        for slot, field in world.slot_fields.items():
            if field.role == "state" and field.visibility != "public":
                self._secret.append(slot)
            if field.id in assigned and world.slot_owners[slot] in cards:
                self._on_card.setdefault(world.slot_owners[slot], []).append(slot)
            may_hold = field.type.name in ("list", "text") or (
                field.type.name == "thing" and field.type.kind in kinds
            )
            if field.role == "state" and may_hold and field.id in assigned:
                self._holders.append(slot)
        dealt = _cards_for([z.field for z in world.zones.values() if not z.is_public], world)
        self._on_dealt = [
            s for card, slots in self._on_card.items() if card in dealt for s in slots
        ]
        self._read = _reader(self._on_dealt)
        self._last: tuple[tuple[Any, ...], list[int]] = self._read(world.initial), []

    def deal(self, guess: State, hidden: Sequence[Thing]) -> list[Thing]:
        """The same cards, shuffled within each back. Each is as likely as any to be in a place."""
        is_hidden, dealt = set(hidden).__contains__, list[Thing]()
        while len(dealt) < len(hidden):
            back, luck = hidden[len(dealt)].back, guess.below(2**32)
            cards = [*filter(is_hidden, self._shuffled(back, luck % _SHUFFLES))]
            if len(cards) <= _SHUFFLED_AFRESH:
                guess.shuffle_by_seed(cards)
            cut = luck * len(cards) >> 32
            dealt += cards[cut:]
            dealt += cards[:cut]
        return dealt

    def _shuffled(self, back: str, number: int) -> list[Thing]:
        if (back, number) not in self._shuffles:
            luck = Random(number).random  # Unlike `shuffle`, it is the same in every Python.
            self._shuffles[back, number] = sorted(self._by_back[back], key=lambda _: luck())
        return self._shuffles[back, number]

    def forget(
        self, state: State, guess: State, seat: int, swaps: dict[Thing, Thing], turned: list[Thing]
    ) -> None:
        """Takes what the seat does not know out of the variables. `turned` cards are hidden too."""
        v, world = guess.v, self._world
        first, owners = world.initial, world.slot_owners
        for slot in self._changed(v):
            if owners[slot] in swaps:
                v[slot] = first[slot]
        for card in turned:
            for slot in self._on_card.get(card, ()):
                v[slot] = first[slot]
        for slot in self._secret:
            if v[slot] is not first[slot]:
                seats = audience(state, world.slot_fields[slot].visibility, owners[slot])
                v[slot] = v[slot] if seats >> seat & 1 else first[slot]
        for slot in filter(v.__getitem__, self._holders):
            value = v[slot]
            if value in swaps or (isinstance(value, tuple) and names_any(value, swaps)):
                v[slot] = _any_like(value, state, guess, swaps)

    def _changed(self, v: Values) -> list[int]:
        """Of the slots on cards that can lie in a hidden zone. They seldom change."""
        now, (last, changed) = self._read(v), self._last
        if now != last:
            differ = map(is_not, now, self._read(self._world.initial))
            self._last = now, (changed := [*compress(self._on_dealt, differ)])
        return changed


_guesser = lru_cache(maxsize=4)(_Guesser)


def _reader(slots: list[int]) -> Callable[[Values], tuple[Any, ...]]:
    return itemgetter(*slots, *slots[:1]) if slots else lambda v: ()


def _cards_for(zones: list[g.Field], world: World) -> set[Thing]:
    held = {zone.type.item.kind for zone in zones if zone.type.item}
    return {thing for thing in world.things.values() if not held.isdisjoint(("", *thing.kinds))}


def _any_like(value: Any, state: State, guess: State, swaps: dict[Thing, Thing]) -> Any:
    """A variable may have kept a card through a shuffle, so it does not say where that lies."""
    if type(value) is tuple:
        return tuple([_any_like(each, state, guess, swaps) for each in value])
    if type(value) is Spliced:
        return Spliced(_any_like(value.parts, state, guess, swaps))
    if value not in swaps or ((zone := state.v[value.at]) and zone.is_public):
        return swaps.get(value, value)
    alike = [card for card in swaps.values() if card.back == value.back]
    return alike[guess.below(len(alike))]
