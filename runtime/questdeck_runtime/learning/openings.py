"""Breeds simple lists of preferences against each other, to find where learning should start.

Learning moves in small steps, so it cannot find a plan that pays only when it is kept to for a
whole game, such as building a deck before scoring. Lists need no look ahead, so many can be tried.
It is the cross-entropy method.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from statistics import fmean, pstdev
from typing import NamedTuple

import msgspec

from questdeck_runtime.bots.greedy import is_impatient
from questdeck_runtime.bots.learned import HEEDLESS, Policy, appraise, identity
from questdeck_runtime.bots.random_bot import choose_at_random, whim
from questdeck_runtime.learning.self_play import LONGEST, Played, patience, play, seed_for
from questdeck_runtime.simulation.batches import Job, runners_for
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import seen_by

_GENERATIONS = 14
_POPULATION, _FITTEST = 48, 10
_GAMES_EACH = 6
_SURVEY = 4  # games at random, which show how many features there are
_MOST_FEATURES = 120  # More cannot be searched, and such a game needs its look ahead.
_SPREAD, _LEAST_SPREAD = 3.0, 0.8
_DUEL = 24  # games between the best list and the bot that only follows the score
_FIRST_NUMBER = 10**9  # These games are apart from those that are learnt from.


class _Field(msgspec.Struct, frozen=True):
    """Game `first + n` is between the lists `tables[n]`. None stands for the untrained bot."""

    lists: list[dict[str, float] | None]
    tables: list[list[int]]
    first: int
    longest: int


class Bout(NamedTuple):
    game: Played
    work: int
    names: set[str]  # the features that came up


def opening(
    plan: Plan, run: Callable[[Job[list[Bout]], int, int], list[Bout]], work: int
) -> Policy:
    """`run` plays so many games from a number on. No generation begins after `work` is spent."""
    luck, number, longest = Random(plan.seed), _FIRST_NUMBER, LONGEST * plan.players
    means: dict[str, float] = {}
    spreads: dict[str, float] = {}

    def contest(lists: list[dict[str, float] | None], tables: list[list[int]]) -> list[float]:
        nonlocal number, longest, work
        field = msgspec.msgpack.encode(_Field(lists, tables, number, longest))
        bouts = run(partial(_play_bouts, field=field), number, len(tables))
        number, work = number + len(tables), work - sum(each.work for each in bouts)
        longest = patience([each.game for each in bouts], longest)
        for name in sorted(set().union(*(each.names for each in bouts)) - means.keys()):
            means[name], spreads[name] = 0.0, _SPREAD
        won: list[list[float]] = [[] for _ in lists]
        for table, bout in zip(tables, bouts, strict=True):
            for entrant, reward in zip(table, bout.game.rewards, strict=True):
                won[entrant].append(reward)
        return [fmean(each or [0]) for each in won]

    contest([{}], [[0] * plan.players] * _SURVEY)
    if not 0 < len(means) <= _MOST_FEATURES:
        return Policy()
    for _ in range(_GENERATIONS):
        if work <= 0:
            break
        lists = [
            {name: round(luck.gauss(means[name], spreads[name]), 2) for name in means}
            for _ in range(_POPULATION)
        ]
        fitness = contest([*lists], [*_tables(luck, plan.players)])
        fittest = sorted(range(_POPULATION), key=fitness.__getitem__)[-_FITTEST:]
        for name in lists[0]:
            weights = [lists[index][name] for index in fittest]
            means[name] = round(0.3 * means[name] + 0.7 * fmean(weights), 2)
            spreads[name] = max(0.5 * spreads[name] + 0.5 * pstdev(weights), _LEAST_SPREAD)
    best = dict(means)
    seatings = [[(game + seat) % 2 for seat in range(plan.players)] for game in range(_DUEL)]
    bred, untrained = contest([best, None], seatings)
    return Policy(weights=best | HEEDLESS) if bred > untrained else Policy()


def _tables(luck: Random, players: int) -> Iterator[list[int]]:
    for _ in range(_GAMES_EACH):
        order = luck.sample(range(_POPULATION), _POPULATION)
        for start in range(0, _POPULATION, players):
            yield [order[(start + seat) % _POPULATION] for seat in range(players)]


def _play_bouts(packed: bytes, numbers: range, field: bytes) -> list[Bout]:
    plan, (runner, *_) = runners_for(packed)
    entry, bouts = msgspec.msgpack.decode(field, type=_Field), []
    for number in numbers:
        seated = [entry.lists[index] for index in entry.tables[number - entry.first]]
        chooser = _Chooser(seated, seed_for(plan, number))
        game = play(plan, runner.unwatched, number, entry.longest, chooser)
        bouts.append(Bout(game, game.decisions + chooser.tries, chooser.names))
    return bouts


class _Chooser:
    def __init__(self, lists: list[dict[str, float] | None], seed: int) -> None:
        self._lists, self._seed = lists, seed
        self.names: set[str] = set()
        self.tries = 0

    def __call__(self, state: State) -> int:
        luck, weights = whim(state, self._seed), self._lists[state.seat]
        if len(state.offered) == 1 or is_impatient(state, luck):
            return choose_at_random(state, self._seed)
        if weights is None:
            appraisal = appraise(state, luck, Policy(), 1)
            merits = appraisal.instincts
            self.tries += appraisal.tries
        else:
            merits = [self._merit(state, index, weights) for index in range(len(state.offered))]
        best = max(merits)
        tied = [index for index, merit in enumerate(merits) if merit == best]
        return tied[mixed(luck) % len(tied)]

    def _merit(self, state: State, index: int, weights: dict[str, float]) -> float:
        option, item = state.offered[index]
        is_unseen = isinstance(item, Thing) and not seen_by(state, item) >> state.seat & 1
        merit = 0.0
        for features in identity(state.machine, option, None if is_unseen else item):
            for name, size in features:
                self.names.add(name)
                merit += size * weights.get(name, 0.0)
        return merit
