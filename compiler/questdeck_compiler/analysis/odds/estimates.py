"""Estimates from seeded plays, for the odds that are not exact.

A strategy is learnt from the plays at random, and then measured on fresh ones. It knows only the
words of the choice before it, so it is honest, and seldom the best.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.odds.figures import Bounds, Estimate, Figure, Odds, Table
from questdeck_compiler.analysis.odds.sight import is_kept_from, options_and_prompt
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.simulation.statistics import tidy, wilson
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.position import RUNS_AWAY, Position
from questdeck_runtime.vm.state import State

# For each figure. The work allowed decides how many there are between these.
_FEWEST_PLAYS, _MOST_PLAYS = 200, 10_000
_SHARE = 16  # The plays for one figure get this part of the work,
_SHARE_OF_ONE = 100  # and one play this part of theirs.
_LEAST_FOR_ONE = 20_000
_FOR_A_CHAPTER = 40
_DECISION_COST = 10
_VALUES_PER_STEP = 8
# How many plays an option's record in all situations counts for, beside its record in this one.
_PRIOR = 8
_MOST_REPEATS = 8  # of one situation in a play; after that the strategy picks at random
_UNFINISHED = "waiting"

Situation = tuple[str, ...]  # the words of each option, and of the prompt
Strategy = Callable[[Situation], int]


class _Play(NamedTuple):
    status: str
    choices: list[tuple[Situation, int]]


def with_estimates(
    table: Table,
    machine: Machine,
    begin: Callable[[State], object],
    seat: int,
    limits: Limits,
    chapters: int = 0,
) -> Table:
    """A play may go on for longer in a story of many `chapters`."""
    work = limits.work // _SHARE
    longest = max(work // _SHARE_OF_ONE, _LEAST_FOR_ONE, chapters * _FOR_A_CHAPTER)
    player = _Player(machine, begin, seat, work, longest)
    at_random = player.plays(None)

    def estimated(figure: Figure, ending: g.Ending, aim: int) -> Figure:
        if not isinstance(figure, Bounds):
            return figure
        plays = at_random
        if aim and any(play.choices for play in at_random):
            plays = player.plays(_learnt(at_random, ending, aim))
        return replace(figure, estimate=_estimate(plays, ending))

    return {
        ending: Odds(
            estimated(odds.best, ending, 1),
            estimated(odds.worst, ending, -1),
            estimated(odds.random, ending, 0),
        )
        for ending, odds in table.items()
    }


def _estimate(plays: Sequence[_Play], ending: g.Ending) -> Estimate:
    """A play that was cut short might have gone either way, and widens the interval."""
    counts, total = Counter(play.status for play in plays), len(plays)
    hits = counts[ending]
    low, high = wilson(hits, total)[0], wilson(hits + counts[_UNFINISHED], total)[1]
    return Estimate(tidy(hits / total), tidy(low), tidy(high), total)


def _learnt(plays: Sequence[_Play], ending: g.Ending, aim: int) -> Strategy:
    """Takes the option after which the ending came most often, or with an `aim` of -1, least."""
    records: dict[Hashable, list[int]] = defaultdict(lambda: [0, 0])  # hits, and tries
    for status, choices in plays:
        keys = {key for seen, index in choices for key in ((seen, index), seen[index], None)}
        for key in keys:
            records[key][0] += status == ending
            records[key][1] += 1

    def worth(seen: Situation, index: int) -> float:
        share = 0.0
        for key in (None, seen[index], (seen, index)):
            hits, tries = records[key]
            share = (hits + _PRIOR * share) / (tries + _PRIOR)
        return aim * share

    chosen: dict[Situation, int] = {}

    def choose(seen: Situation) -> int:
        if seen not in chosen:
            chosen[seen] = max(range(len(seen) - 1), key=lambda index: worth(seen, index))
        return chosen[seen]

    return choose


class _CountedDice(Chance):
    """Each die uses up a step, so that a huge roll counts as the work that it is."""

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        s.fuel -= count
        if s.fuel < 0:
            s.run_away()
        return super().roll(s, count, sides)


class _Player:
    def __init__(
        self, machine: Machine, begin: Callable[[State], object], seat: int, work: int, longest: int
    ) -> None:
        self._machine, self._begin, self._seat, self._work = machine, begin, seat, work
        self._longest = longest
        self._seeds = count()
        self._spent = 0

    def plays(self, strategy: Strategy | None) -> list[_Play]:
        plays: list[_Play] = []
        self._spent = 0
        while len(plays) < (_MOST_PLAYS if self._spent < self._work else _FEWEST_PLAYS):
            plays.append(self._play(strategy))
        return plays

    def _play(self, strategy: Strategy | None) -> _Play:
        state = State(self._machine, next(self._seeds), (), False)
        state.chance, state.observer, state.step_budget = _CountedDice(), None, self._longest
        choices: list[tuple[Situation, int]] = []
        met: Counter[Situation] = Counter()
        spent = _DECISION_COST + len(state.v) // _VALUES_PER_STEP
        try:
            self._begin(state)
            while True:
                spent += _DECISION_COST + len(state.offered) + state.step_budget - state.fuel
                if not state.offered or spent > self._longest:
                    break
                if is_kept_from(state, self._seat):
                    state.apply(state.below(len(state.offered)))
                    continue
                seen = tuple(options_and_prompt(state, self._seat))
                met[seen] += 1
                if strategy is None or met[seen] > _MOST_REPEATS:
                    index = state.below(len(state.offered))
                else:
                    index = strategy(seen)
                choices.append((seen, index))
                state.apply(index)
        except RuleError as error:
            if error.message != RUNS_AWAY:
                raise
            spent += self._longest
        self._spent += spent
        return _Play(state.status, choices)
