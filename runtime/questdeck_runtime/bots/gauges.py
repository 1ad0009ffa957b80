"""A position of any game as named numbers, from one seat's side of the table.

Names come from the ruleset's own, so that what was learnt of them outlasts an edit.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import compress
from operator import itemgetter, ne
from typing import Any, NamedTuple

from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values

Reading = dict[str, float]
_COUNTED = ("number", "flag")
_LARGEST = 1000
_SMALL_ZONE = 12  # cards; a larger pile of the table's is only counted
_TURNED = " turned down"
_ACTORS = ("player", "story", "chapter")
_MOST_TALLIES = 40
_LAYOUT = ("copies", "number", "x", "y")


class Dials(NamedTuple):
    """The numbers, flags and zones of the table, of one seat and of its rivals."""

    read: Callable[[Values], tuple[Any, ...]]
    names: list[str]
    shares: list[float]  # the rivals are read as their mean
    own: list[str]  # the names of the seat's, without their side
    cast: list[str]  # whom the seat and its rivals play


class Gauges:
    def __init__(self, machine: Machine) -> None:
        self._world = world = machine.world
        self._dials: dict[tuple[int, tuple[Thing | None, ...]], Dials] = {}
        self._printed: dict[Thing, list[tuple[str, float]]] = {}
        self._of_pile = lru_cache(maxsize=256)(self._pile)  # Most lie still for many decisions.
        self._slots: defaultdict[Thing | None, list[int]] = defaultdict(list)
        self._on_pieces: list[tuple[str, int]] = []
        for slot, field in world.slot_fields.items():
            owner = world.slot_owners[slot]
            is_counted = field.role == "state" and field.type.name in _COUNTED
            # A game's stories have hundreds of flags, which say little of who will win.
            is_storys = owner is None and world.players and field.id not in world.edition.fields
            if field.role == "zone" or (is_counted and not is_storys):
                self._slots[owner].append(slot)
            if is_counted and owner and "piece" in owner.kinds and owner.kinds.isdisjoint(_ACTORS):
                self._on_pieces.append((f"{owner.key} {field.id}", slot))

    def dials(self, state: State, seat: int) -> Dials:
        cast = tuple([played_by(state, each) for each in range(len(self._world.players))])
        if (seat, cast) not in self._dials:
            self._dials[seat, cast] = self._dials_for(seat, cast)
        return self._dials[seat, cast]

    def _dials_for(self, seat: int, cast: tuple[Thing | None, ...]) -> Dials:
        world, rivals = self._world, max(len(cast) - 1, 1)
        owners: list[tuple[str, Thing | None]] = [("table", None)]
        for number, (player, played) in enumerate(zip(world.players, cast, strict=True)):
            side = "my" if number == seat else "their"
            owners += [(side, each) for each in (player, played) if each is not None]
        slots = [(side, slot) for side, owner in owners for slot in self._slots[owner]]
        own = [world.slot_fields[slot] for side, slot in slots if side == "my"]
        return Dials(
            # With fewer than two slots `itemgetter` gives no tuple.
            itemgetter(*(slot for _, slot in slots), *[len(world.initial) - 1] * 2),
            [f"{side} {world.slot_fields[slot].id}" for side, slot in slots],
            [1 / rivals if side == "their" else 1.0 for side, _ in slots],
            [*(each.id for each in own), *(x.id + _TURNED for x in own if x.role == "zone")],
            [f"{side} {t.key}" for side, t in owners if t and (side == "my" or t.seat is None)],
        )

    def tallies(self, ends: list[list[State]]) -> list[list[tuple[str, float]]]:
        """For each option, how far it leaves each counter on a piece from where the others do."""
        found: list[list[tuple[str, float]]] = [[] for _ in ends]
        sound = [(own, states) for own, states in zip(found, ends, strict=True) if states]
        for name, slot in self._on_pieces[:_MOST_TALLIES] if sound else ():
            means = [sum([_size(x.v[slot]) for x in states]) / len(states) for _, states in sound]
            if min(means) != max(means):
                usual = sum(means) / len(means)
                for (own, _), mean in zip(sound, means, strict=True):
                    own.append((name, 4 * softened(mean - usual, 4)))
        return found

    def printed(self, card: Thing) -> list[tuple[str, float]]:
        """The numbers and flags on a card that are not 0."""
        if card not in self._printed:
            fields = self._world.edition.fields_of(card.kind).values()
            values = (
                (field.id, getattr(card, self._world.attribute(field.id)))
                for field in fields
                if field.role == "printed" and field.id not in _LAYOUT
            )
            self._printed[card] = [(n, _size(x)) for n, x in values if isinstance(x, int) and x]
        return self._printed[card]

    def _pile(self, zone: str, cards: tuple[Thing, ...]) -> list[tuple[str, float]]:
        """The totals of what is printed on the cards, and which cards a side has."""
        found: defaultdict[str, float] = defaultdict(float)
        side = zone.partition(" ")[0]
        for card, copies in Counter([card.copies[0] for card in cards]).items():
            if side != "table":
                found[f"{side} card {card.key}"] += copies
            for field, number in self.printed(card):
                found[f"{zone} {field}"] += copies * number
        return [*found.items()]

    def reading(self, state: State, dials: Dials) -> Reading:
        """It reads hidden things too, so a bot gives it a guess."""
        found: defaultdict[str, float] = defaultdict(float, dict.fromkeys(dials.cast, 1.0))
        v = state.v
        for name, share, value in zip(dials.names, dials.shares, dials.read(v), strict=False):
            if not value:
                continue
            found[name] += share * _size(value)
            if type(value) is tuple and (len(value) <= _SMALL_ZONE or not name.startswith("table")):
                for gauge, size in self._of_pile(name, value):
                    found[gauge] += share * size
                if turned := [v[card.seen] for card in value].count(0):
                    found[name + _TURNED] += share * turned
        for name in dials.own:
            if lead := found.get(f"my {name}", 0) - found.get(f"their {name}", 0):
                found[f"lead {name}"] = softened(lead, 3)
        return found


gauges_of = lru_cache(maxsize=4)(Gauges)


def changes(dials: Dials, before: tuple[Any, ...], after: State) -> Iterator[tuple[str, float]]:
    """What has gone up or down since `before` was read."""
    now = dials.read(after.v)
    for index in compress(range(len(dials.names)), map(ne, before, now)):
        change = (_size(now[index]) - _size(before[index])) * dials.shares[index]
        if change:
            way = "more" if change > 0 else "less"
            yield f"change|{way} {dials.names[index]}", 4 * softened(abs(change), 3)


def softened(number: float, scale: float) -> float:
    """From -1 to 1, and halfway there at `scale`."""
    return number / (abs(number) + scale)


def _size(value: Any) -> int:
    if type(value) is tuple:
        return len(value)
    return max(-_LARGEST, min(value, _LARGEST)) if isinstance(value, int) else 0
