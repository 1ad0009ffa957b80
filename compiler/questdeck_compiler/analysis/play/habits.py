"""Learns from play what options do, since the rules seldom say so in one line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.state import State


class Habits:
    """Options go by their ids."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._passes: Counter[str] = Counter()
        self._departures: Counter[str] = Counter()
        self._waits: Counter[Hashable] = Counter()
        self._openers: dict[Hashable, Counter[str]] = defaultdict(Counter)

    def note_move(self, before: State, option: str, after: State) -> None:
        if before.offered and after.offered:
            self._taken[option] += 1
            if (after.turn, after.seat) != (before.turn, before.seat):
                self._passes[option] += 1
            elif _offers_a_place(after) and not _offers_a_place(before):
                self._departures[option] += 1

    def passes(self, option: str) -> bool:
        """Whether it mostly ends the turn, or leaves the next decision to another seat."""
        return 2 * self._passes[option] > self._taken[option]

    def sets_out(self, option: str) -> bool:
        """Whether it often puts places of the board on offer."""
        return 4 * self._departures[option] > self._taken[option]

    def note_opening(self, wait: g.Call, options: Iterable[str]) -> None:
        """These were the last before a story went on from the wait."""
        self._waits[sort := _sort_of(wait)] += 1
        self._openers[sort].update(options)

    def openers(self, wait: g.Call) -> set[str]:
        """The options that have often ended such a wait."""
        sort = _sort_of(wait)
        return {option for option, n in self._openers[sort].items() if 3 * n > self._waits[sort]}


def _offers_a_place(state: State) -> bool:
    places = state.machine.board.exits
    return any(item in places for _, item in state.offered)


def _sort_of(wait: g.Call) -> Hashable:
    goals = tuple(node.wording for node in walk(wait) if isinstance(node, g.Deferred))
    return goals or wait.procedure
