"""Plays a stretch of a game once for each way that its dice, picks and shuffles can fall.

A shuffled zone is left unsettled, and a card's place in it is decided only when a rule looks. So
drawing one card from forty has forty outcomes, and not one for each order of the deck.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from questdeck_compiler.analysis.limits import LimitReached
from questdeck_compiler.analysis.play.order import Order
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.chance import Chance, Odometer
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone
from questdeck_runtime.vm.visibility import EVERYONE

_MOST_EVENTS = 200  # in one stretch
_MOST_TOTALS = 10_000  # of one roll
# A stretch pauses after this many, so that a loop with no choice in it meets itself again.
_EVENTS_BEFORE_PAUSE = 2


class Picked(NamedTuple):
    item: Any


class Shuffled(NamedTuple):
    pile: tuple[Any, ...]
    is_zone: bool = False


class Swapped(NamedTuple):
    """Two unsettled cards changed places, as if their last shuffle had left them that way."""

    one: Thing
    other: Thing


Draw = Picked | Shuffled | Swapped


class Outcome(NamedTuple):
    """Its chance is `ways` in `out_of`. With an `error`, `state` is of no further use."""

    state: State
    unsettled: frozenset[Thing]
    ways: int
    out_of: int
    rolls: tuple[int, ...]
    draws: tuple[Draw, ...]
    error: RuleError | None
    audiences: tuple[int, ...]  # for each of the rolls, the seats that saw it


class Luck(Chance, Observer):
    """Give it to a `Machine` as both its chance and its observer. Then set `alike`, if wanted."""

    may_pause = True

    def __init__(self, order: Order) -> None:
        self._order = order
        self.alike: set[Thing] = set()  # copies of which only one need be tried
        self._odometer = Odometer()
        self._begin(frozenset())

    def outcomes(
        self, before: State, unsettled: frozenset[Thing], advance: Callable[[State], object]
    ) -> Iterator[Outcome]:
        """Each ends at a decision, at the end, or at a pause, from which `resume` goes on."""
        for _ in (odometer := Odometer()):
            self._odometer = odometer
            self._begin(unsettled)
            state, error = before.copy(), None
            try:
                advance(state)
            except RuleError as failure:
                error = failure
            luck = self._ways, self._out_of, tuple(self._rolls), tuple(self._draws)
            yield Outcome(state, self._unsettled, *luck, error, tuple(self._audiences))

    def forget(self) -> None:
        """Before a play whose luck comes from elsewhere, in which no card is unsettled."""
        self._begin(frozenset())

    def _begin(self, unsettled: frozenset[Thing]) -> None:
        self._unsettled, self._ways, self._out_of = unsettled, 1, 1
        self._rolls: list[int] = []
        self._audiences: list[int] = []
        self._draws: list[Draw] = []

    def _one_of(self, weights: Sequence[int]) -> int:
        if len(weights) == 1:
            return 0
        if self._odometer.used == _MOST_EVENTS:
            raise LimitReached(f"it can call on luck over {_MOST_EVENTS} times in one go")
        index = self._odometer.outcome(len(weights))
        self._ways *= weights[index]
        self._out_of *= sum(weights)
        return index

    def is_pausing(self) -> bool:
        return self._odometer.used >= _EVENTS_BEFORE_PAUSE

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        if count * sides > _MOST_TOTALS:
            raise LimitReached(f"a roll has more than {_MOST_TOTALS:,} totals")
        highs, rest = divmod(self._one_of(_ways_to_roll(count, sides)), max(sides - 1, 1))
        faces = ([sides] * highs + [rest + 1] + [1] * count)[:count]
        self._rolls += faces
        self._audiences += [s.veils[-1] if s.veils else EVERYONE] * count
        return faces

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        self._draws.append(Picked(item := self._any_of(items)))
        return item

    def _any_of(self, items: Sequence[Any]) -> Any:
        counts = Counter(items)
        return list(counts)[self._one_of(list(counts.values()))]

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        left = pile.copy()
        pile[:] = [left.pop(left.index(self._any_of(left))) for _ in pile]
        self._draws.append(Shuffled(tuple(pile)))

    def shuffle_zone(self, s: Position, zone: Zone, pile: list[Any]) -> None:
        self._unsettled = self._unsettled.union(pile)
        self._draws.append(Shuffled(tuple(pile), is_zone=True))

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        if self._unsettled:
            self._unsettled = self._unsettled.difference(things)

    def zone_read(self, s: State, zone: Zone, node: g.Builtin) -> None:
        if self._order.matters_to(node):
            self.top_read(s, zone, len(s.v[zone.slot]))

    def top_read(self, s: State, zone: Zone, count: int) -> None:
        if self._unsettled.isdisjoint(s.v[zone.slot][: max(count, 0)]):
            return
        pile = list(s.v[zone.slot])
        for place in range(min(count, len(pile))):
            if pile[place] in self._unsettled:
                card = self._any_card(s, [each for each in pile if each in self._unsettled])
                self._draws.append(Swapped(pile[place], card))
                pile[pile.index(card)], pile[place] = pile[place], card
                self._unsettled -= {card}
        s.v[zone.slot] = tuple(pile)

    def _any_card(self, s: State, cards: list[Thing]) -> Thing:
        alike = self.alike.intersection(cards)
        alike -= _referred_to(s) if len(alike) > 1 else alike
        sorts: dict[Hashable, list[Thing]] = {}
        for card in cards:
            sorts.setdefault((card.copies, s.v[card.seen]) if card in alike else card, []).append(
                card
            )
        groups = list(sorts.values())
        return groups[self._one_of([len(group) for group in groups])][0]


def _referred_to(state: State) -> set[Any]:
    """The values in variables and locals, and in the lists that they hold."""
    fields = state.machine.world.slot_fields
    found = [state.v[slot] for slot, field in fields.items() if field.role == "state"]
    found += [state.result, *(value for frame in state.frames for value in frame)]
    for value in found:  # grows as it goes
        if isinstance(value, tuple):
            found += value
    return set(found)


@cache
def _ways_to_roll(count: int, sides: int) -> tuple[int, ...]:
    """For each total, from the lowest."""
    ways = [1]
    for _ in range(count):
        running, wider = 0, []
        for total in range(len(ways) + sides - 1):
            running += ways[total] if total < len(ways) else 0
            running -= ways[total - sides] if total >= sides else 0
            wider.append(running)
        ways = wider
    return tuple(ways)
