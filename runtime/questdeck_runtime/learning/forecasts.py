"""Learns to tell from a position who will win, by logistic regression on its gauges."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from questdeck_runtime.bots.learned import Circumstance
from questdeck_runtime.learning.episodes import LATE, Episode
from questdeck_runtime.learning.tables import Vector, joined

_MOST_GAUGES = 500
_MOST_CIRCUMSTANCES, _IN_A_LARGE_GAME = 12, 4
_KEPT = 0.85  # of the evidence, from one round to the next
# The belief that a gauge says nothing. Together the many others may say as much as a few leads.
_DOUBT_OF_A_LEAD, _DOUBT_FOR_EACH_GAUGE = 12.0, 0.5
_FEW_GAUGES = 120
_ALIKE = 0.9  # correlation, above which one of two circumstances is enough


class Forecaster:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._products = np.zeros((0, 0))
        self._targets = np.zeros(0)
        self._weights = np.zeros(0)
        self._sample = np.zeros((0, 0))

    def learn(self, episodes: Sequence[Episode]) -> dict[str, float]:
        """One step of Newton's method, on these games and what is kept of the earlier ones."""
        self._sample = x = self._dense(episodes)
        if not len(x):
            return {}
        made, better = np.array([pair for each in episodes for pair in each.forecasts]).T
        made = made.clip(0.03, 0.97)
        slope = made * (1 - made)
        # The positions of one game are much alike, so together they count as a few.
        weight = slope * min(1.0, 6 * len(episodes) / len(x))
        aim = np.log(made / (1 - made)) + (better - made) / slope
        self._products = _KEPT * self._products + x.T @ (x * weight[:, None])
        self._targets = _KEPT * self._targets + x.T @ (aim * weight)
        always = self._names.index("always")
        moments = self._products / self._products[always, always]
        variances = np.maximum(moments.diagonal() - moments[always] ** 2, 0.05)
        usual = max(_DOUBT_FOR_EACH_GAUGE * len(self._names), _DOUBT_OF_A_LEAD)
        doubts = [_DOUBT_OF_A_LEAD if _is_lead(name) else usual for name in self._names]
        self._weights = np.linalg.solve(self._products + np.diag(doubts * variances), self._targets)
        return dict(zip(self._names, self._weights.round(5).tolist(), strict=True))

    def _dense(self, episodes: Sequence[Episode]) -> Vector:
        """The commonest gauges take the columns that are still free."""
        names = {name: column for column, name in enumerate(self._names)}
        table = joined((each.positions for each in episodes), names)
        every, known = list(names), len(self._names)
        seen = np.bincount(table.columns, minlength=len(every))
        fresh = known + np.argsort(-seen[known:], kind="stable")[: _MOST_GAUGES - known]
        self._names += [every[column] for column in fresh]
        self._products = np.pad(self._products, (0, len(fresh)))
        self._targets = np.pad(self._targets, (0, len(fresh)))
        places = np.full(len(every), len(self._names))
        places[[*range(known), *fresh]] = np.arange(len(self._names))
        x = np.zeros((table.height, len(self._names) + 1))
        x[table.rows, places[table.columns]] = table.values
        return x[:, :-1]

    def circumstances(self, kept: Sequence[Circumstance], room: float) -> tuple[Circumstance, ...]:
        """Adds the gauges that vary most usefully, until this share of the places is taken."""
        x, found = self._sample, list(kept)
        if len(x) < 2:
            return tuple(found)
        means, spreads = x.mean(0), x.std(0)
        scaled = (x - means) / np.maximum(spreads, 1e-6)
        taken = [self._names.index(each.name) for each in kept if each.name in self._names]
        interest = (np.abs(self._weights) * spreads).round(4)
        # What is the table's favours nobody, but may be just what a choice depends on.
        is_small = len(self._names) <= _FEW_GAUGES
        interest += [
            0.15 * (name.startswith("table") if is_small else name == "table turn-number")
            for name in self._names
        ]
        room *= _MOST_CIRCUMSTANCES if is_small else _IN_A_LARGE_GAME
        for column in np.argsort(-interest, kind="stable").tolist():
            name = self._names[column]
            is_gauge = not (name.startswith(LATE) or " score " in name or " card " in name)
            if len(found) < room and is_gauge and spreads[column] > 0.2:
                likeness = np.abs(scaled[:, taken].T @ scaled[:, column]) / len(x)
                if not (likeness > _ALIKE).any():
                    taken.append(column)
                    mean, spread = (round(float(each[column]), 3) for each in (means, spreads))
                    found.append(Circumstance(name, mean, spread))
        return tuple(found)


def _is_lead(name: str) -> bool:
    return name == "always" or name.startswith(("lead ", "own score", f"{LATE}lead score"))
