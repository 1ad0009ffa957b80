"""How options and dice are chosen in one stretch of directed play. All seats play as allies."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from random import Random
from typing import Any

from questdeck_compiler.analysis.play.guide import Guide
from questdeck_compiler.analysis.play.habits import Habits
from questdeck_compiler.analysis.play.replay import LoadedDice
from questdeck_compiler.analysis.play.scripts import Swap
from questdeck_runtime.bots.greedy import choose_greedily
from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

# What a bot's decision costs, in moves.
BOT_COST = 12
_PASSING = 100.0  # the weight of an option that passes, for a seat that is only in the way
_TASTES = (0.02, 0.2, 1.0, 1.0, 1.0, 5.0, 30.0)


class Dice(LoadedDice):
    """Shows its highest face with the chance `high`, its lowest with `low`, and else any."""

    def __init__(self, random: Random) -> None:
        super().__init__()
        self._random = random
        self.high = self.low = 0.0

    def begin(self, faces: Sequence[int], swaps: Sequence[Swap], shuffled: int) -> None:
        """Before a move, in a game that has had so many shuffles."""
        self.load(faces)
        self._swaps, self._shuffled = swaps, shuffled

    def load(self, faces: Sequence[int]) -> None:
        super().load(faces)
        self._swaps = ()
        self.shuffles: tuple[frozenset[Thing], ...] = ()  # in this move

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        super().shuffle(s, pile)
        for swap in self._swaps:
            if swap.shuffle == self._shuffled + len(self.shuffles):
                swap.apply(pile)
        self.shuffles += (frozenset(pile),)

    def spare(self, sides: int) -> int:
        # After many rolls in one move, a loop may be waiting for another face.
        luck = self._random.random() if len(self.rolled) < 40 else 1
        if luck < self.high + self.low:
            return sides if luck < self.high else 1
        return 1 + int(self._random.random() * sides)


class Policy:
    """Each has random tastes for options, so that between them they play in many styles."""

    def __init__(
        self, random: Random, taken: Counter[Any], habits: Habits, guide: Guide | None
    ) -> None:
        self._random, self._taken, self._habits = random, taken, habits
        # Some leave out the nearest options, so as to prepare for them first.
        signed = guide.options.items() if guide else ()
        share = 1 if guide and guide.steps else pick(random, (1, 0.6, 0.3))
        self._options = {option: far for option, far in signed if random.random() < share}
        self._tastes: dict[str, float] = {}
        self._has_tastes = random.random() < 0.7
        self._pull = pick(random, (3.0, 30.0, 30.0, 300.0))
        self.high, self.low = pick(
            random, ((0.9, 0.05), (0.9, 0.05), (0.5, 0.5), (0.0, 0.0), (0.05, 0.9))
        )
        self.bot_share = 0.0
        self.is_solo = False  # whether all seats but the first keep out of the way
        self._wanted: set[Thing] = set()
        self._destination: Thing | None = None
        self._arrived: set[int] = set()  # seats
        self._earlier: deque[str] = deque()
        self._departures = 0
        self.cost = 0

    def vary(self, keys: Sequence[str]) -> None:
        """Make a move or two afresh, and then those of an earlier play as far as they fit."""
        self._departures = pick(self._random, (1, 2))
        self._earlier = deque(keys[pick(self._random, (0, self._departures, self._departures)) :])

    def _as_earlier(self, state: State) -> int | None:
        self._departures -= 1
        if self._departures >= 0:
            return None
        keys = [state.key(index) for index in range(len(state.offered))]
        ahead = next((n for n, key in enumerate(islice(self._earlier, 3)) if key in keys), None)
        if ahead is None:
            return None
        return keys.index([self._earlier.popleft() for _ in range(ahead + 1)][-1])

    def favour(self, options: Iterable[str]) -> None:
        """Take a liking to most of these."""
        self._tastes |= {option: _TASTES[-1] for option in options if self._random.random() < 0.7}

    def aim(
        self, state: State, keys: Iterable[str], urgent: Iterable[str] = (), step: int = 0
    ) -> None:
        """Favour these things, and head for a place that one of them is at, or is.

        The `step` is the last of a story's chapters and jumps that was met.
        """
        world, random = state.machine.world, self._random
        first = [world.things[key] for key in urgent if key in world.things]
        things = [world.things[key] for key in sorted(keys) if key in world.things]
        self._wanted = {copy for thing in (*first, *things) for copy in thing.copies}
        if not world.edition.borders:
            return
        places, self._arrived = state.machine.board.exits, set()
        held = [(world.slot_owners[slot], state.v[slot]) for slot in world.card_slots]
        marked = [
            (owner, place) for owner, place in held if isinstance(place, Thing) and place in places
        ]
        piles = (state.v[copy.at] for thing in first for copy in thing.copies)
        ranked = (
            [zone.owner for zone in piles if zone and zone.owner in places],
            [place for owner, place in marked if owner in self._wanted],
            [thing for thing in first if thing in places],
            [thing for thing in things if thing in places],
            [place for _, place in marked],
        )
        choice = next((each for each in ranked if each and random.random() < 0.8), list(places))
        self._destination = pick(random, choice) if random.random() < 0.9 else None

    def choose(self, state: State) -> int:
        offered, random = state.offered, self._random
        if self._earlier and (index := self._as_earlier(state)) is not None:
            return index
        if len(offered) == 1:
            return 0
        is_signed = any(
            option.id in self._options or item in self._wanted for option, item in offered
        )
        is_idle = self.is_solo and state.seat and state.turn and not is_signed
        if not is_idle and random.random() < self.bot_share * (0.3 if is_signed else 1):
            self.cost += BOT_COST
            try:
                return choose_greedily(state, int(random.random() * 2**30))
            except RuleError:  # The watcher reports a score that fails.
                self.bot_share = 0
        totals = list(accumulate(self._passing(state) if is_idle else self._weights(state)))
        index = min(bisect(totals, random.random() * totals[-1]), len(offered) - 1)
        option, item = offered[index]
        self._taken.update((option.id, (option.id, _label(item))))
        if item is self._destination is not None:
            self._arrived.add(state.seat)
        return index

    def _passing(self, state: State) -> list[float]:
        return [_PASSING if self._habits.passes(option.id) else 1 for option, _ in state.offered]

    def _weights(self, state: State) -> list[float]:
        offered, weights, taken = state.offered, [], self._taken
        nearest = min([self._options.get(option.id, 1e9) for option, _ in offered])
        steps = self._steps(state)
        closest = min(steps.values(), default=0)
        sizes = Counter([option for option, _ in offered])
        for option, item in offered:
            weight = self._tastes.get(option.id, 0)
            if not weight:
                weight = pick(self._random, _TASTES) if self._has_tastes else 1.0
                self._tastes[option.id] = weight
            if option.id in self._options:
                weight = self._pull if self._options[option.id] == nearest else max(weight, 2)
            # An option is no likelier for having many items, and more so for being seldom taken.
            weight *= (1 + 8 / (1 + taken[option.id, _label(item)])) / sizes[option]
            weight /= (50 + taken[option.id]) ** 0.5
            if item in steps:
                is_on_the_way = steps[item] == closest and state.seat not in self._arrived
                weight = max(weight, 0.5) if is_on_the_way else weight * 0.02
            elif item in self._wanted:
                weight = max(weight, 0.1) * self._pull
            weights.append(weight)
        return weights

    def _steps(self, state: State) -> dict[Thing, int]:
        """From each place on offer to the destination."""
        if self._destination is None:
            return {}
        board, goal = state.machine.board, self._destination
        return {item: board.steps(item, goal) for _, item in state.offered if item in board.exits}


def _label(item: object) -> object:
    return item.copies[0].key if isinstance(item, Thing) else None


def pick(random: Random, items: Any) -> Any:
    """Of `Random`'s methods, only `random` gives the same numbers on every version of Python."""
    return items[int(random.random() * len(items))]
