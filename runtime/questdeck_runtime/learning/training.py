"""Rounds of self-play, each followed by a better forecast and a better policy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from statistics import fmean, median_high
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from questdeck_runtime.bots.learned import FRIENDLY, Policy
from questdeck_runtime.learning.advantages import Advantages
from questdeck_runtime.learning.episodes import Brief, Episode, play_episodes
from questdeck_runtime.learning.forecasts import Forecaster
from questdeck_runtime.learning.openings import Bout, opening
from questdeck_runtime.learning.self_play import LONGEST, patience
from questdeck_runtime.simulation.batches import Batches, Job, pack
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers

# Unless a number of games is asked for, as many are played as fit in so many moves tried.
WORK = 4_500_000
MOST_GAMES = 2000
_ROUNDS = 24
_SMALLEST_ROUND = 12  # games
_OPENING_WORK = 200  # for each game of the training proper

_Game = TypeVar("_Game", Bout, Episode)


def train(
    plan: Plan,
    workers: Workers,
    report: Callable[[float], object],
    *,
    games: int | None = None,
    start: Policy | None = None,
) -> Policy:
    """`report` is told the share that is done."""
    packed, most = pack(plan), games or MOST_GAMES

    def run(job: Job[list[_Game]], first: int, count: int) -> list[_Game]:
        with closing(workers.results(job, packed, Batches(count, first))) as batches:
            played = [game for batch in batches for game in batch]
        return sorted(played, key=lambda each: each.game.number)

    tried: Counter[str] = Counter()
    policy = replace(start, tried={}) if start else opening(plan, run, _OPENING_WORK * most)
    forecaster, advantages = Forecaster(), Advantages(policy)
    brief = Brief(policy, {}, 1e9, LONGEST * plan.players)
    played = work = number = 0
    size, done = min(_SMALLEST_ROUND, most), 0.0
    while done < 1:
        episodes = run(partial(play_episodes, brief=msgspec.msgpack.encode(brief)), played, size)
        for episode in episodes:
            tried.update(episode.tried)
        forecast = forecaster.learn(episodes)
        if number:  # The first games were played with no forecast.
            circumstances = forecaster.circumstances(policy.circumstances, min(number / 8, 1))
            policy = advantages.learn(episodes, circumstances)
        elif start is None and all(len({*each.game.rewards}) == 1 for each in episodes):
            policy = replace(policy, weights=FRIENDLY | policy.weights)
            advantages = Advantages(policy)
        results, spent = [each.game for each in episodes], sum(each.work for each in episodes)
        pace = max(fmean(each.turns for each in results), 1)
        brief = Brief(policy, forecast, pace, patience(results, brief.longest))
        played, work, number = played + size, work + spent, number + 1
        done = played / most if games else max(played / most, work / WORK)
        report(min(done, 1))
        affordable = most if games else round(min(1 / _ROUNDS, 1 - done) * WORK * size / spent)
        size = min(max(min(affordable, most // _ROUNDS), _SMALLEST_ROUND), most - played)
    inherited = start.games + start.inherited if start else 0
    usual = median_high([each.turns for each in results if each.is_over] or [0])
    return replace(policy, games=played, inherited=inherited, tried=dict(tried), usual_turns=usual)
