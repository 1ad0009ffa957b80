"""The exact chance of each ending, worked out backwards from the endings, one loop at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, Protocol

from gmpy2 import mpq

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.odds.equations import ONE, ZERO, Row, add, cost
from questdeck_compiler.analysis.odds.figures import Odds, Table
from questdeck_compiler.analysis.odds.loops import Loop, Shares
from questdeck_runtime.graph.nodes import ENDINGS, Ending


class _Odds(NamedTuple):
    best: mpq
    worst: mpq
    random: mpq


# The odds of each of `ENDINGS`, from one state.
Prospects = tuple[_Odds, ...]


class Plays(Protocol):
    """Numbered states, from 0. At a choice the player picks the successor, and elsewhere chance."""

    @property
    def successors(self) -> Sequence[Sequence[int]]: ...
    def weights(self, state: int) -> Sequence[int]: ...
    def is_choice(self, state: int) -> bool: ...
    def endings(self, state: int) -> tuple[Ending, ...]:
        """Those that a state with no successors counts towards."""


_MERGE_COST = 4  # of looking at one state, in the units of `cost`
_NEVER, _ALWAYS = _Odds(ZERO, ZERO, ZERO), _Odds(ONE, ONE, ONE)


def solved(plays: Plays, steps: int) -> Table:
    """Play that is stuck, or never ends, reaches no ending."""
    reason = f"its fractions take more than {steps:,} steps to work out"
    prospects = _Solver(plays, Budget(steps, reason)).from_start()
    return {
        ending: Odds(*[Fraction(int(chance.numerator), int(chance.denominator)) for chance in odds])
        for ending, odds in zip(ENDINGS, prospects, strict=True)
    }


@lru_cache(maxsize=1024)
def _share(weight: int, total: int) -> mpq:
    return ONE if weight == total else mpq(weight, total)


class _Solver:
    """States that lead to the same prospects in the same way share one entry of `_distinct`."""

    def __init__(self, space: Plays, budget: Budget) -> None:
        self._space = space
        self._budget = budget
        self._distinct: list[Prospects] = []
        self._entry: dict[int, int] = {}
        self._by_shape: dict[object, int] = {}

    def from_start(self) -> Prospects:
        successors = self._space.successors
        parts = list(components([0], successors.__getitem__))
        entrances = {0}
        for members in parts:
            entrances |= {to for state in members for to in successors[state]}.difference(members)
        for members in parts:
            state = members[0]
            if len(members) > 1 or state in successors[state]:
                self._solve_loop(members, entrances.intersection(members))
            else:
                self._entry[state] = self._solve_state(state)
        return self._distinct[self._entry[0]]

    def _add(self, prospects: Prospects) -> int:
        self._distinct.append(prospects)
        return len(self._distinct) - 1

    def _weights(self, state: int, targets: Sequence[int]) -> dict[int, int]:
        weights: dict[int, int] = {}
        for target, weight in zip(targets, self._space.weights(state), strict=True):
            weights[target] = weights.get(target, 0) + weight
        return weights

    def _solve_state(self, state: int) -> int:
        space = self._space
        weights = self._weights(state, [self._entry[each] for each in space.successors[state]])
        if len(weights) == 1:
            return next(iter(weights))
        endings, chosen = () if weights else space.endings(state), space.is_choice(state)
        shape = (endings, chosen, *sorted(weights.items()))
        if shape not in self._by_shape:
            if weights:
                onward = zip(*[self._distinct[entry] for entry in weights], strict=True)
                prospects = [self._mix(each, list(weights.values()), chosen) for each in onward]
            else:
                prospects = [_ALWAYS if each in endings else _NEVER for each in ENDINGS]
            self._by_shape[shape] = self._add(tuple(prospects))
        return self._by_shape[shape]

    def _mix(self, onward: Sequence[_Odds], weights: list[int], chosen: bool) -> _Odds:
        best, worst = [odds.best for odds in onward], [odds.worst for odds in onward]
        random = self._average([odds.random for odds in onward], weights)
        if chosen:
            return _Odds(max(best), min(worst), random)
        return _Odds(self._average(best, weights), self._average(worst, weights), random)

    def _average(self, chances: list[mpq], weights: list[int]) -> mpq:
        if all(chance is chances[0] for chance in chances):
            return chances[0]
        terms = [c if w == 1 else c * w for c, w in zip(chances, weights, strict=True) if c]
        average = sum(terms[1:], terms[0]) / sum(weights) if terms else ZERO
        self._budget.spend(len(terms) * cost(average))
        return average

    def _merge(self, members: list[int]) -> tuple[dict[int, Shares], Callable[[int], int]]:
        """Leave out states that lead one way only, or just where another does.

        Returns the rest, and a function that gives the state that stands for any other.
        """
        same: dict[int, int] = {}

        def standing_for(state: int) -> int:
            while state in same:
                same[state] = onward = same.get(same[state], same[state])
                state = onward
            return state

        while True:
            shares: dict[int, Shares] = {}
            shapes: dict[object, int] = {}
            for state in members:
                targets = list(map(standing_for, self._space.successors[state]))
                weights = self._weights(state, targets)
                shape = (self._space.is_choice(state), *sorted(weights.items()))
                twin = targets[0] if len(weights) == 1 else shapes.setdefault(shape, state)
                if standing_for(twin) != state:
                    same[state] = twin
                else:
                    total = sum(weights.values())
                    shares[state] = {to: _share(weight, total) for to, weight in weights.items()}
            self._budget.spend(len(members) * _MERGE_COST)
            merged, members = len(members) - len(shares), list(shares)
            if merged * 10 <= len(members):  # another round would not repay its cost
                break
        for state, onward in shares.items():
            row: Row = {}
            add(row, [(standing_for(target), share) for target, share in onward.items()])
            shares[state] = row
        return shares, standing_for

    def _solve_loop(self, members: list[int], entrances: set[int]) -> None:
        shares, standing_for = self._merge(members)
        wanted = {state: standing_for(state) for state in entrances}
        choices = {
            state for state in shares if len(shares[state]) > 1 and self._space.is_choice(state)
        }
        loop = Loop(shares, choices, self._budget)
        outside = [
            {state: self._distinct[self._entry[state]][ending] for state in loop.exits}
            for ending in range(len(ENDINGS))
        ]
        random = loop.at_random(
            [{s: odds.random for s, odds in each.items()} for each in outside], wanted.values()
        )
        best = [
            loop.played({s: odds.best for s, odds in each.items()}, seeking=True)
            for each in outside
        ]
        worst = [
            loop.played({s: odds.worst for s, odds in each.items()}, seeking=False)
            for each in outside
        ]
        for entrance, state in wanted.items():
            columns = zip(best, worst, random, strict=True)
            prospects = tuple([_Odds(b[state], w[state], r[state]) for b, w, r in columns])
            self._entry[entrance] = self._add(prospects)
