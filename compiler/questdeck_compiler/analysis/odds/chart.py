"""Numbers the states of a play as they are found, the likeliest first, until the work runs out."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from heapq import heappop, heappush
from math import lcm
from typing import Generic, TypeVar

from gmpy2 import mpq

from questdeck_compiler.analysis.limits import Budget, LimitReached
from questdeck_runtime.graph.nodes import ENDINGS, Ending

Point = TypeVar("Point", bound=Hashable)
# Where play stops: at an ending, or at none.
Stop = Ending | None
STOPS: tuple[Stop, ...] = (*ENDINGS, None)

# After this part of the work, the newest state goes first, so that few wait in memory.
_LIKELIEST_FIRST = 20


class Chart(Generic[Point]):
    """`onward` gives, for each option at a point, the chance of each point or stop that follows."""

    def __init__(
        self,
        start: Point,
        onward: Callable[[Point], Sequence[Mapping[Point | Stop, mpq]]],
        budget: Budget,
    ) -> None:
        self.successors: list[list[int]] = [[]]
        self.limit = ""
        self._weights: dict[int, list[int]] = {}  # only where chance decides
        self._stops = {self._new(): stop for stop in STOPS}
        self._numbers: dict[Point | Stop, int] = {stop: n for n, stop in self._stops.items()}
        self._numbers[start] = 0
        self._likeliest: list[tuple[float, int, Point]] = [(-1.0, 0, start)]
        self._newest: list[tuple[float, int, Point]] = []
        self._is_hurried = False
        hurry_at = budget.left - budget.left // _LIKELIEST_FIRST
        try:
            while self._newest or self._likeliest:
                self._is_hurried = budget.left < hurry_at
                rank, state, point = (
                    self._newest.pop() if self._newest else heappop(self._likeliest)
                )
                self._expand(state, onward(point), rank)
        except LimitReached as reached:
            self.limit = str(reached)
        self._numbers, self._likeliest, self._newest = {}, [], []

    def weights(self, state: int) -> list[int]:
        return self._weights.get(state) or [1] * len(self.successors[state])

    def is_choice(self, state: int) -> bool:
        return state not in self._weights and bool(self.successors[state])

    def endings(self, state: int) -> tuple[Ending, ...]:
        stop = self._stops.get(state)
        return (stop,) if stop else ()

    def is_explored(self, state: int) -> bool:
        return bool(self.successors[state]) or state in self._stops

    def _new(self) -> int:
        self.successors.append([])
        return len(self.successors) - 1

    def _expand(self, state: int, ways: Sequence[Mapping[Point | Stop, mpq]], rank: float) -> None:
        for chances in ways:
            rank_of_each = rank / len(ways)
            targets = [self._number(to, rank_of_each * float(p)) for to, p in chances.items()]
            if len(targets) > 1:
                whole = lcm(*[int(chance.denominator) for chance in chances.values()])
                luck = self._new()
                self._weights[luck] = [int(chance * whole) for chance in chances.values()]
                self.successors[luck], targets = targets, [luck]
            self.successors[state] += targets

    def _number(self, point: Point | Stop, rank: float) -> int:
        number = self._numbers.get(point)
        if number is None:
            assert not (point is None or isinstance(point, str))
            number = self._numbers[point] = self._new()
            if self._is_hurried:
                self._newest.append((rank, number, point))
            else:
                heappush(self._likeliest, (rank, number, point))
        return number
