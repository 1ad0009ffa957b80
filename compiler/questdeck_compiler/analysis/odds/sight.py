"""What a seat sees of a rehearsal, and which positions may be taken as one.

`Outline` merges all positions with the same futures, and vouches for only part of what the seat
sees. `Detail` keeps apart whatever might ever be shown, and has all that the seat sees.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import compress, count, groupby
from math import lcm
from operator import attrgetter, is_not
from typing import Any, Protocol

from questdeck_compiler.analysis.play.luck import Luck, Outcome, Swapped
from questdeck_compiler.analysis.play.order import Order, declarations
from questdeck_compiler.analysis.play.positions import Positions, Reads
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import sort_of
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.narration import read
from questdeck_runtime.vm.seat_view import hidden_from, view
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone
from questdeck_runtime.vm.visibility import audience, seen_by
from questdeck_runtime.vm.world import World

_at = attrgetter("at")


class Sight(Protocol):
    seat: int | None  # None for a player who looks at nothing
    alike: set[Thing]
    ordered: set[Zone]  # those whose order is followed

    def key(self, outcome: Outcome) -> Iterable[Hashable]: ...

    def signs(self, outcome: Outcome) -> tuple[Hashable, ...]:
        """What the seat saw happen on the way."""

    def read_options(self, state: State) -> None:
        """Called at each decision, before the next two."""

    def view(self, state: State) -> Iterable[Hashable]: ...

    def is_blind(self, state: State) -> bool:
        """Whether the seat might know the position, and still not know which option is which."""


class SeatLuck(Luck):
    """Also settles the order of a shuffled zone when a seat could learn something of it."""

    _sight: Sight

    def follow(self, sight: Sight) -> None:
        self._sight, self.alike = sight, sight.alike

    @property
    def breadth(self) -> int:
        """How many outcomes there are, if the rest branch as this one did."""
        return self._odometer.rarity

    def zone_read(self, s: State, zone: Zone, node: g.Builtin) -> None:
        """A card that is slipped in lies among unsettled ones, and settles none of them."""
        if zone in self._sight.ordered and node.name != "move-at":
            super().zone_read(s, zone, node)

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        self.cards_leaving(s, things)

    def cards_leaving(self, s: State, things: tuple[Thing, ...]) -> None:
        """Decides whether each unsettled one lay above or below any that was slipped in."""
        for card in things:
            if card in self._unsettled:
                zone = s.v[card.at]
                pile = list(s.v[zone.slot])
                runs = groupby(range(len(pile)), [t in self._unsettled for t in pile].__getitem__)
                gaps = [list(places) for is_loose, places in runs if is_loose]
                if len(gaps) > 1 and zone in self._sight.ordered:
                    place = gaps[self._one_of(list(map(len, gaps)))][0]
                    self._draws.append(Swapped(pile[place], card))
                    pile[pile.index(card)], pile[place] = pile[place], card
                    s.v[zone.slot] = tuple(pile)
                self._unsettled -= {card}

    def settle_what_is_seen(self, state: State) -> bool:
        """Whether there was any: a face, or backs that differ."""
        seat, v, before = self._sight.seat, state.v, self._unsettled
        if seat is None or not before:
            return False
        for zone in sorted(set(map(v.__getitem__, map(_at, before))), key=_slot):
            loose = [card for card in v[zone.slot] if card in before]
            if zone in self._sight.ordered and (
                len({card.back for card in loose}) > 1
                or any(v[card.seen] is not None and v[card.seen] >> seat & 1 for card in loose)
                or audience(state, zone.field.visibility, zone.owner) >> seat & 1
            ):
                self.top_read(state, zone, len(v[zone.slot]))
        return self._unsettled != before


def _slot(zone: Zone) -> int:
    return zone.slot


class Outline:
    """Of the seat's log it has only the dice, and of its view only what the rules read."""

    def __init__(self, world: World, order: Order, reads: Reads, seat: int | None) -> None:
        self.seat = seat
        self.alike = order.alike(world)
        self.ordered = {zone for zone in world.zones.values() if order.matters_in(zone.field)}
        self._positions = Positions(world, order, reads)
        self._names = {t: (t.copies[0] if t in self.alike else t).at for t in world.things.values()}
        self._zones = list(world.zones.values())
        self._fields = [
            (slot, field, world.slot_owners[slot])
            for slot, field in world.slot_fields.items()
            if field.role == "state" and field.id in reads.whole and field.type.name != "list"
        ]
        self._initial = world.initial
        self._unnamed = {  # options for each of a list, whose words do not name the item
            node.id
            for node in walk(declarations(world.edition))
            if isinstance(node, g.Option) and node.source and not _names_its_item(node)
        }
        self._words: list[str] = []

    def key(self, outcome: Outcome) -> Iterable[Hashable]:
        key = self._positions.key(outcome.state, outcome.unsettled)
        return key if isinstance(key, tuple) else (key,)

    def signs(self, outcome: Outcome) -> tuple[Hashable, ...]:
        dice = zip(outcome.rolls, outcome.audiences, strict=True)
        return tuple([face if seats >> (self.seat or 0) & 1 else None for face, seats in dice])

    def read_options(self, state: State) -> None:
        self._words = options_and_prompt(state, self.seat or 0)

    def view(self, state: State) -> Iterable[Hashable]:
        v, seat, names = state.v, self.seat or 0, self._names
        hidden = set(hidden_from(state, seat))
        for zone in self._zones:
            if things := v[zone.slot]:
                faces = [0 if thing in hidden else names[thing] for thing in things]
                yield zone.slot, *(faces if zone in self.ordered else sorted(faces))
        for slot, field, owner in self._fields:
            value = v[slot]
            if (
                value != self._initial[slot]
                and (value is None or isinstance(value, int | str | Thing))
                and hidden.isdisjoint((owner, value))
                and value not in self.alike  # Another copy may stand in its place.
                and audience(state, field.visibility, owner) >> seat & 1
            ):
                yield slot, value
        yield len(state.offered)

    def is_blind(self, state: State) -> bool:
        meanings: dict[str, Hashable] = {}
        for (option, item), words in zip(state.offered, self._words, strict=False):
            if option.slot and (
                option.id in self._unnamed
                or type(item) is tuple
                or (isinstance(item, Thing) and not seen_by(state, item) >> (self.seat or 0) & 1)
                or meanings.setdefault(words, (option, item)) != (option, item)
            ):
                return True
        return False


def _names_its_item(option: g.Option) -> bool:
    item = g.Local(option.name)
    return any(part in (item, g.Builtin("in-words", (item,))) for part in option.text.parts)


class Detail:
    def __init__(self, world: World, seat: int) -> None:
        self.seat: int | None = seat
        self.alike: set[Thing] = set()  # A view says which copy is which.
        self.ordered = set(world.zones.values())
        self._initial = world.initial
        self._showings = list(_repeating_showings(world))
        self._words: list[str] = []

    def key(self, outcome: Outcome) -> Iterable[Hashable]:
        state, first = outcome.state, self._initial
        v = state.v.copy()
        for slot, settled, period in self._showings:
            v[slot] = min(v[slot], settled + (v[slot] - settled) % period)
        loose = outcome.unsettled
        for zone in {v[card.at] for card in loose}:
            in_order = iter(sorted(loose.intersection(v[zone.slot]), key=_at))
            v[zone.slot] = tuple([next(in_order) if t in loose else t for t in v[zone.slot]])
        touched = compress(count(), map(is_not, v, first))
        changes = tuple([(slot, v[slot]) for slot in touched if v[slot] != first[slot]])
        at: Any = (state.paused_at, state.result) if state.paused_at else tuple(state.offered)
        return changes, loose, tuple(map(tuple, state.frames)), at, state.phases, state.ended

    def signs(self, outcome: Outcome) -> tuple[Hashable, ...]:
        return tuple(outcome.state.read_log(self.seat))

    def read_options(self, state: State) -> None:
        self._words = options_and_prompt(state, self.seat or 0)

    def view(self, state: State) -> Iterable[Hashable]:
        letters = tuple(map(state.letter, range(len(state.offered))))
        return repr(view(state, self.seat or 0)), tuple(self._words), letters

    def is_blind(self, state: State) -> bool:
        return False  # The order of the options is part of the position.


def _repeating_showings(world: World) -> Iterator[tuple[int, int, int]]:
    """The slot of each count of a text's showings, from when its words repeat, and how often."""
    selected: dict[str, list[g.Alternatives]] = defaultdict(list)
    for node in walk(tuple(world.edition.stories.values())):
        if isinstance(node, g.Alternatives):
            for each in walk(node.selector):
                if type(each) is g.Variable and sort_of(each.id) == "showings":
                    selected[each.id].append(node)
    for name, texts in selected.items():
        if name in world.slots and all(each.manner != "random" for each in texts):
            period = lcm(*[len(each.forms) for each in texts if each.manner == "cycle"])
            yield world.slots[name], max(len(each.forms) for each in texts) + 1, period


def is_kept_from(state: State, seat: int | None) -> bool:
    """Whether another seat decides, out of this one's sight. It is taken to do so at random."""
    site = state.site
    return (
        site is not None and seat not in (None, state.seat) and bool(site.secret or site.gathering)
    )


def options_and_prompt(state: State, seat: int) -> list[str]:
    """As the seat reads them, whoever decides."""
    decider, state.seat = state.seat, seat
    words = [read(state.option_words(index), seat) for index in range(len(state.offered))]
    words.append(state.prompt)
    state.seat = decider
    return words
