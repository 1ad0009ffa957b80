"""What trial games show about a table, where the rules' declarations leave it open."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any, NamedTuple

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State, start_game
from questdeck_runtime.vm.things import Thing, Zone

# Work is counted in slots looked at, so that a large game plays fewer decisions.
_WORK, _MOST_DECISIONS, _FEWEST_DECISIONS = 12_000_000, 12_000, 200
_LONGEST_GAME, _MOST_GAMES = 2_000, 60
_TURN = "start the next turn"
_UNITS = (100, 25, 5, 1)


class Loose(NamedTuple):
    """A sort of token that lies on a card or a place, to show the value of one of its fields."""

    field: str
    value: int | str | bool  # an amount, a word, a seat's title, or True for a flag


class Survey(Observer):
    """Random play at the largest table. The same game always gives the same survey."""

    def __init__(self, graph: g.Graph, mission: str, players: int) -> None:
        self.machine = Machine(graph, mission=mission or None, players=players, observer=self)
        self.played_kinds: set[str] = set()
        self.filled: set[Zone] = set()  # at any moment
        self.holding: set[Zone] = set()  # when somebody had to decide
        self.moved: set[Thing] = set()
        self.most: Counter[Loose] = Counter()  # in use at once
        self._starts: dict[tuple[Thing, str], set[object]] = defaultdict(set)
        self._positions: list[list[Any]] = []
        self._is_set_up = False
        self._play()

    def start_of(self, owner: Thing | None, field: g.Field) -> object:
        """Its value once the game is set up, if that is always the same."""
        seen = self._starts.get((owner or self.machine.world.players[0], field.id), set())
        return next(iter(seen)) if len(seen) == 1 else None

    def count_tokens(self, slots: Iterable[int], tokens: Callable[[int, Any], list[Loose]]) -> None:
        """Fills in `most`, for these slots."""
        initial, slots = self.machine.world.initial, list(slots)
        owners = self.machine.world.slot_owners

        def is_shown(v: list[Any], slot: int) -> bool:
            zone = v[owner.at] if (owner := owners[slot]) else None
            visibility = zone.field.visibility if zone else ""
            return visibility == "public" or (visibility != "hidden" and v[slot] != initial[slot])

        for v in self._positions:
            used = (n for n in slots if v[n] and is_shown(v, n))
            self.most |= Counter(token for slot in used for token in tokens(slot, v[slot]))

    def routine_began(self, s: State, routine: Routine) -> None:
        if not self._is_set_up and _TURN in routine.id:
            self._note_start(s)

    def chapter_opened(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        if not self._is_set_up:  # What an opening chapter gives is not there from the start.
            self._note_start(s)

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        if things:
            self.filled.add(zone)
            self.moved.update(things)

    def _note_start(self, state: State) -> None:
        self._is_set_up = True
        machine, world = self.machine, self.machine.world
        played = [each for seat in range(len(world.players)) if (each := played_by(state, seat))]
        self.played_kinds.update(each.kind for each in played)
        for owner in (None, *world.players, *played):
            fields = machine.edition.fields_of(owner.kind) if owner else machine.edition.fields
            for field in fields.values():
                if field.role in ("state", "value") and field.type.name in (
                    "number",
                    "flag",
                    "word",
                ):
                    with suppress(QuestdeckError):
                        value = machine.read(state, owner, field.id)
                        self._starts[owner or world.players[0], field.id].add(value)

    def _play(self) -> None:
        world = self.machine.world
        left = max(_FEWEST_DECISIONS, min(_MOST_DECISIONS, _WORK // len(world.initial)))
        zones = list(world.zones.values())
        for seed in range(_MOST_GAMES):
            self._is_set_up = False
            # `check` reports a rule that fails. What came before it still counts.
            with suppress(QuestdeckError):
                for state in self._game(seed, min(left, _LONGEST_GAME)):
                    left -= 1
                    v = state.v
                    self.holding.update(zone for zone in zones if v[zone.slot])
                    self._positions.append(v.copy())
            if left <= 0:
                break

    def _game(self, seed: int, most: int) -> Iterator[State]:
        state, chooser = start_game(self.machine, seed=seed, log=False), Random(seed)
        for made in count():
            yield state
            if state.status != "waiting" or made >= most:
                return
            state.apply(chooser.randrange(len(state.offered)))


def change_for(amount: int, limit: int | None) -> Iterator[int]:
    """The fewest tokens that make up an amount. A counter that stays low has no large ones."""
    sign, left = (-1 if amount < 0 else 1), abs(amount)
    for unit in _UNITS:
        if unit == 1 or limit is None or limit >= 2 * unit:
            many, left = divmod(left, unit)
            yield from [sign * unit] * min(many, _UNITS[0])
