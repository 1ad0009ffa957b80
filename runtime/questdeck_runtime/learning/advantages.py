"""Learns what each feature of an option adds to the chance of winning, by ridge regression.

A feature with little evidence stays near what the bot started with, so luck teaches it little.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np

from questdeck_runtime.bots.learned import Circumstance, Policy
from questdeck_runtime.learning.episodes import Episode
from questdeck_runtime.learning.tables import Table, Vector, joined

# How much a feature of each sort is expected to matter, as a share of what a decision can.
_EXPECTED = {
    "score": 0.2, "trust": 0.08, "option": 0.12, "item": 0.06, "printed": 0.03, "change": 0.05,
    "end": 0.1, "leaning": 0.025,
}  # fmt: skip
# The share that counts as one unit of merit.
_UNIT = 0.04
_KEPT = 0.85  # of the evidence, from one round to the next
_REMEMBERED = 14  # rounds
_PASSES = 8


class Advantages:
    def __init__(self, start: Policy) -> None:
        self._start = dict(start.weights)
        for name, leans in start.leanings.items():
            self._start |= {f"leaning|{place}|{name}": each for place, each in enumerate(leans)}
        self._names = {name: column for column, name in enumerate(self._start)}
        self._rounds: list[tuple[Table, Vector, Vector]] = []  # with their sums of squares
        self._merits = np.zeros(0)
        self._stake = 0.0

    def learn(self, episodes: Sequence[Episode], circumstances: Sequence[Circumstance]) -> Policy:
        table = joined((each.contrasts for each in episodes), self._names)
        width, rewards = len(self._names), np.array([each.game.rewards for each in episodes])
        choices = max(sum(each.game.decisions for each in episodes) / rewards.size, 1)
        # The more decisions a seat makes, the less of the result can hang on each.
        stake = 2 * float(rewards.std()) / sqrt(choices)
        self._stake = _KEPT * self._stake + (1 - _KEPT) * stake if self._stake else stake
        if table.height and self._stake:
            seen = np.array([advantage for each in episodes for advantage in each.advantages])
            squares = table.by_column(table.values**2, width)
            self._rounds = [(table, seen, squares), *self._rounds][:_REMEMBERED]
        start = np.pad([*self._start.values()], (0, width - len(self._start)))
        self._merits = np.concatenate((self._merits, start[len(self._merits) :]))
        if self._rounds:
            self._solve(start)
        return self._policy(circumstances)

    def _solve(self, start: Vector) -> None:
        """Conjugate gradients, from the last round's answer."""
        width, unit = len(start), _UNIT * self._stake
        expected = np.array([_EXPECTED[name.partition("|")[0]] for name in self._names])
        doubt = (_UNIT / expected) ** 2
        diagonal, residual = doubt.copy(), doubt * (start - self._merits)
        weighted = []
        for age, (table, seen, squares) in enumerate(self._rounds):
            weight = _KEPT**age * unit**2 / max(float(np.mean(seen**2)), 1e-9)
            weighted.append((table, weight))
            diagonal[: len(squares)] += weight * squares
            errors = seen / unit - table.times(self._merits)
            residual += weight * table.by_column(table.values * errors[table.rows], width)
        direction = residual / diagonal
        size = float((residual * direction).sum())
        for _ in range(_PASSES):
            if size < 1e-9:
                break
            moved = doubt * direction
            for table, weight in weighted:
                cells = table.values * table.times(direction)[table.rows]
                moved += weight * table.by_column(cells, width)
            step = size / float((direction * moved).sum())
            self._merits += step * direction
            residual -= step * moved
            before, size = size, float((residual**2 / diagonal).sum())
            direction = residual / diagonal + size / before * direction

    def _policy(self, circumstances: Sequence[Circumstance]) -> Policy:
        weights: dict[str, float] = {}
        leanings: defaultdict[str, list[float]] = defaultdict(lambda: [0.0] * len(circumstances))
        for name, merit in zip(self._names, self._merits.round(2).tolist(), strict=True):
            if merit and name.startswith("leaning|"):
                _, place, feature = name.split("|", 2)
                leanings[feature][int(place)] = merit
            elif merit:
                weights[name] = merit
        return Policy(weights=weights, circumstances=tuple(circumstances), leanings=dict(leanings))
