"""Proved bounds on the odds of plays that were not all followed, or are too many to solve.

Unexplored states count once as reaching no ending, and once as reaching any that the story has.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Protocol

from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.odds.figures import Odds, Table, between, highest, lowest
from questdeck_compiler.analysis.odds.solver import Plays, solved
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# Bounds are solved twice, and seldom gain much from far states, so they get this part of a limit.
_SHARE = 10
_SHRINK = 8  # how many times fewer states are kept after running out of arithmetic


class PartialPlays(Plays, Protocol):
    @property
    def limit(self) -> str:
        """Why some states are unexplored, if any are."""

    def is_explored(self, state: int) -> bool: ...


def possible_endings(story: g.Story) -> tuple[g.Ending, ...]:
    written = {node.ending for node in walk(story) if isinstance(node, g.End)}
    return tuple(ending for ending in g.ENDINGS if ending in written)


def bounded(plays: PartialPlays, story: g.Story, limits: Limits) -> Table:
    """Exact if the limits allow, and wherever the bounds meet."""
    reason = plays.limit
    if not reason:
        try:
            return solved(plays, limits.arithmetic)
        except LimitReached as reached:
            reason = str(reached)
    kept = _nearest(plays, limits.states // _SHARE)
    while True:
        try:
            low, high = (
                solved(_Cut(plays, kept, hopes), limits.arithmetic // _SHARE)
                for hopes in ((), possible_endings(story))
            )
        except LimitReached:
            kept = kept[: len(kept) // _SHRINK]
        else:
            return {ending: _spanned(low[ending], high[ending], reason) for ending in g.ENDINGS}


def _spanned(low: Odds, high: Odds, reason: str) -> Odds:
    pairs = zip(low.by_player().values(), high.by_player().values(), strict=True)
    return Odds(*[between(lowest(one), highest(other), reason) for one, other in pairs])


def _nearest(plays: PartialPlays, most: int) -> list[int]:
    """Explored states, in order of their distance from the start."""
    found, met = [0], {0}
    for state in islice(found, most):  # grows as it goes
        for target in plays.successors[state]:
            if target not in met and plays.is_explored(target):
                met.add(target)
                found.append(target)
    return [state for state in found[:most] if plays.is_explored(state)]


class _Cut:
    """The same plays, but from any state that is not kept, play counts towards the `hopes`."""

    def __init__(self, plays: PartialPlays, kept: list[int], hopes: tuple[g.Ending, ...]) -> None:
        self._plays, self._hopes = plays, hopes
        self.successors: list[Sequence[int]] = [()] * len(plays.successors)
        for state in kept:
            self.successors[state] = plays.successors[state]

    def weights(self, state: int) -> Sequence[int]:
        return self._plays.weights(state) if self.successors[state] else ()

    def is_choice(self, state: int) -> bool:
        return self._plays.is_choice(state)

    def endings(self, state: int) -> tuple[g.Ending, ...]:
        stops = self._plays.is_explored(state) and not self._plays.successors[state]
        return self._plays.endings(state) if stops else self._hopes
