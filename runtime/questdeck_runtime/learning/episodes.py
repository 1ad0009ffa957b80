"""Plays the training games, and says how much better than expected each choice turned out."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from itertools import accumulate
from math import exp
from random import Random
from typing import NamedTuple

import msgspec

from questdeck_runtime.bots.gauges import Dials, Reading, gauges_of, softened
from questdeck_runtime.bots.greedy import is_impatient
from questdeck_runtime.bots.learned import Appraisal, Policy, appraise
from questdeck_runtime.bots.random_bot import choose_at_random, whim
from questdeck_runtime.graph.display import SCORE
from questdeck_runtime.learning.self_play import Played, play, seed_for
from questdeck_runtime.simulation.batches import runners_for
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import score
from questdeck_runtime.vm.state import State

# An option is tried at least about e ** -this as often as the favourite.
_FARTHEST = 3.6
_HOPELESS = 100.0
# A choice is set against so many others, drawn with the same chances.
_ALTERNATIVES = 4
# How much of later surprises is laid at a choice's door, for each decision and turn between.
_PER_DECISION, _PER_TURN = 0.98, 0.8
_PER_TURN_FOR_FORECASTS = 0.93
_READ_ONE_IN = 3
_SCALES = (3, 30, 300, 3000)
LATE = "late "
DECISION_WORK = 6  # moves that take as long as a guess and the gauges


class Brief(msgspec.Struct, frozen=True):
    """What the games of one round are played with."""

    policy: Policy
    forecast: dict[str, float]  # from gauges to the log-odds of a win
    pace: float  # the usual number of turns
    longest: int  # decisions, after which a game is cut off


class Rows(NamedTuple):
    """A sparse table, whose columns are numbered by `names`."""

    names: dict[str, int]
    lengths: array[int]
    columns: array[int]
    values: array[float]

    @classmethod
    def empty(cls) -> Rows:
        return cls({}, array("i"), array("i"), array("f"))

    def add(self, row: Reading) -> None:
        names = self.names
        self.lengths.append(len(row))
        self.columns.extend([names.setdefault(name, len(names)) for name in row])
        self.values.extend(row.values())


class Episode(NamedTuple):
    game: Played
    work: int  # in moves tried
    positions: Rows
    forecasts: list[tuple[float, float]]  # for each position: the one made, and a better one
    contrasts: Rows  # how each choice differed from the usual ones
    advantages: list[float]
    tried: Counter[str]  # the features that name the options which were taken


class _Step(NamedTuple):
    turn: int
    forecast: float
    reading: Reading
    contrast: Reading


def play_episodes(packed: bytes, numbers: range, brief: bytes) -> list[Episode]:
    plan, (runner, *_) = runners_for(packed)
    orders = msgspec.msgpack.decode(brief, type=Brief)
    return [_Game(plan, runner.unwatched, orders, number).played() for number in numbers]


class _Game:
    def __init__(self, plan: Plan, machine: Machine, brief: Brief, number: int) -> None:
        self._plan, self._machine, self._brief, self._number = plan, machine, brief, number
        self._seed = seed_for(plan, number)
        self._luck = Random(self._seed)
        self._steps: defaultdict[int, list[_Step]] = defaultdict(list)
        self._tries = 0
        self._tried: Counter[str] = Counter()

    def played(self) -> Episode:
        game = play(self._plan, self._machine, self._number, self._brief.longest, self._choice)
        work = self._tries + DECISION_WORK * game.decisions
        episode = Episode(game, work, Rows.empty(), [], Rows.empty(), [], self._tried)
        for seat, steps in sorted(self._steps.items()):
            self._look_back(steps, game.rewards[seat], episode)
        return episode

    def _choice(self, state: State) -> int:
        luck = whim(state, self._seed)
        if len(state.offered) == 1 or is_impatient(state, luck):
            return choose_at_random(state, self._seed)
        policy = self._brief.policy
        appraisal = appraise(state, luck, policy, 1)
        self._tries += appraisal.tries
        merits = policy.merits(appraisal)
        best = max(merits)
        chances = [exp(max(m - best, -_FARTHEST)) * (best - m < _HOPELESS) for m in merits]
        chosen, *others = self._luck.choices(
            range(len(merits)), cum_weights=[*accumulate(chances)], k=1 + _ALTERNATIVES
        )
        self._tried.update(name for name, _ in appraisal.names[chosen])
        reading = self._reading(state, appraisal.dials)
        weight = self._brief.forecast.get
        odds = sum([weight(name, 0.0) * size for name, size in reading.items()])
        forecast = 1 / (1 + exp(-max(-8, min(odds, 8))))
        step = _Step(state.turn, forecast, reading, _contrast(appraisal, chosen, others))
        self._steps[state.seat].append(step)
        return chosen

    def _reading(self, state: State, dials: Dials) -> Reading:
        """Of the true position: hindsight may judge a choice, though it may not make one."""
        machine = self._machine
        reading = gauges_of(machine).reading(state, dials)
        reading["always"] = 1.0
        if machine.replaces(SCORE):
            scores = [max(-1e15, min(score(state, n), 1e15)) for n in range(machine.players)]
            own = scores.pop(state.seat)
            for scale in _SCALES:
                reading[f"lead score {scale}"] = softened(own - max(scores, default=0), scale)
                reading[f"own score {scale}"] = softened(own, scale)
        # A lead counts for more as the end draws near.
        late = min(state.turn / self._brief.pace, 1.5)
        reading |= {LATE + name: late * n for name, n in reading.items() if name.startswith("lead")}
        return reading

    def _look_back(self, steps: list[_Step], reward: float, episode: Episode) -> None:
        """Generalised advantage estimation, from the last decision of a seat to its first."""
        after, turn, advantage, error = reward, steps[-1].turn, 0.0, 0.0
        for step in reversed(steps):
            is_new_turn, surprise = step.turn != turn, after - step.forecast
            advantage = surprise + advantage * _PER_DECISION * (_PER_TURN if is_new_turn else 1)
            error = surprise + error * (_PER_TURN_FOR_FORECASTS if is_new_turn else 1)
            after, turn = step.forecast, step.turn
            if step.contrast:
                episode.contrasts.add(step.contrast)
                episode.advantages.append(advantage)
            if self._luck.random() * max(_READ_ONE_IN, len(steps) / 40) < 1:
                episode.positions.add(step.reading)
                episode.forecasts.append((step.forecast, step.forecast + error))


def _contrast(appraisal: Appraisal, chosen: int, others: list[int]) -> Reading:
    """Its mean is 0, so a forecast that is wrong teaches nothing about any option."""
    shares: defaultdict[int, float] = defaultdict(float, {chosen: 1.0})
    for other in others:
        shares[other] -= 1 / len(others)
    found: defaultdict[str, float] = defaultdict(float)
    named: defaultdict[str, float] = defaultdict(float)
    for index, share in shares.items():
        for name, size in appraisal.names[index] if share else ():
            named[name] += share * size
        for name, size in appraisal.facts[index] if share else ():
            found[name] += share * size
    for name, size in named.items():
        found[name] += size
        for place, circumstance in enumerate(appraisal.circumstances if size else ()):
            found[f"leaning|{place}|{name}"] = size * circumstance
    return {name: size for name, size in found.items() if abs(size) > 1e-9}
