"""The bot that weighs each option by what self-play has taught it. `learning/` does the teaching.

An option is described by features: which it is, the card that it is for, what it changes in a
guess at what is hidden, and how far it falls short of the best by each of the `yardsticks`.
"""

from __future__ import annotations

from functools import lru_cache
from math import inf
from operator import mul
from typing import Any, NamedTuple

from msgspec import Struct

from questdeck_runtime.bots.gauges import Dials, changes, gauges_of, softened
from questdeck_runtime.bots.greedy import choose_greedily, is_impatient
from questdeck_runtime.bots.random_bot import choose_at_random, whim
from questdeck_runtime.bots.yardsticks import active_seat, looks_ahead, settled, yardsticks
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.routines import OptionSite
from questdeck_runtime.vm.seats import winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

# A name is its sort, a bar, and what it is of.
Features = list[tuple[str, float]]
GUESSES = 4
_GAPS = (4, 40, 400)  # Each ruleset's score has a scale of its own.
# What the bot believes before it has learnt anything, which makes it much like greedy.
_NOWHERE, _WRONG, _DECISIVE = -6.0, -1000.0, 8.0
_BELIEFS = {
    "score": (-1.5, -1.2, -1.2, -1.2),  # of falling short at all, and by each of the gaps
    "settled": (0.0, 0.0, -1.2, -1.2),
    "lead": (0.0, -2.4, -2.4, -2.4),
}
_SHORTFALLS = {
    name: [f"score|{name} behind", *(f"score|{name} behind by {scale}" for scale in _GAPS)]
    for name in _BELIEFS
}
# Weights that cancel the belief in the score.
HEEDLESS = {
    feature: -belief
    for name, beliefs in _BELIEFS.items()
    for feature, belief in zip(_SHORTFALLS[name], beliefs, strict=True)
}
# For a game in which the seats win together.
FRIENDLY = {feature: HEEDLESS[feature] for feature in _SHORTFALLS["lead"]}
_WIDEST = 2.5  # spreads from its mean, for a circumstance
_OVERDUE = 3  # times the usual number of turns


class Circumstance(Struct, frozen=True, array_like=True):
    """A gauge on which the worth of an option may depend."""

    name: str
    mean: float
    spread: float


class Policy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    weights: dict[str, float] = {}
    circumstances: tuple[Circumstance, ...] = ()
    # For a feature that names an option, a further weight for each circumstance.
    leanings: dict[str, list[float]] = {}
    games: int = 0  # that it was trained on
    inherited: int = 0  # those of the policy that it started from, on other content
    tried: dict[str, int] = {}  # how often each option was taken in training, by its features
    usual_turns: int = 0  # of the last training games that ended; 0 if none did

    def __call__(self, state: State, seed: int) -> int:
        if len(state.offered) == 1:
            return 0
        luck = whim(state, seed)
        if is_impatient(state, luck):
            return choose_at_random(state, seed)
        # Seats that each wait for the other to move would wait for ever. Training does not show
        # it, because there they try other options.
        if self.is_overdue(state.turn) and mixed(mixed(seed) + state.turn) % 2:
            return choose_greedily(state, seed)
        merits = self.merits(appraise(state, luck, self, GUESSES))
        return max(range(len(merits)), key=lambda index: (merits[index], mixed(luck + index)))

    def is_overdue(self, turn: int) -> bool:
        return 0 < _OVERDUE * self.usual_turns < turn

    def times_tried(self, option: str, card: str = "") -> int:
        return self.tried.get(f"item|{option}={card}" if card else f"option|{option}", 0)

    def merits(self, appraisal: Appraisal) -> list[float]:
        weight, leaning, found = self.weights.get, self.leanings.get, []
        for merit, names, facts in zip(*appraisal[:3], strict=True):
            for name, size in names:
                leans = sum(map(mul, leaning(name, ()), appraisal.circumstances))
                merit += size * (weight(name, 0.0) + leans)
            for name, size in facts:
                merit += size * weight(name, 0.0)
            found.append(merit)
        return found


class Appraisal(NamedTuple):
    """The first three have an item for each option."""

    instincts: list[float]
    names: list[Features]  # those that lean on the circumstances
    facts: list[Features]
    circumstances: list[float]
    dials: Dials
    tries: int


def appraise(state: State, luck: int, policy: Policy, guesses: int) -> Appraisal:
    """Everything is read from guesses, so none of it depends on what the seat cannot see."""
    machine, seat = state.machine, state.seat
    gauges = gauges_of(machine)
    looks, results = looks_ahead(state, luck, guesses)
    root, guesses = looks[0].root, len(looks)
    dials, site = gauges.dials(root, seat), root.site.id if root.site else ""
    ends, passes = settled(results)
    measures, tallies = yardsticks(root, results, ends), gauges.tallies(ends)
    scores = measures["score"]
    stands = [sum(each.gets_on for each in outcomes) / guesses for outcomes in results]
    gets_on = [each >= 0.5 for each in stands]
    bests = {name: max(zip(gets_on, each, strict=True))[1] for name, each in measures.items()}
    readings, setting = [dials.read(look.root.v) for look in looks], _setting(root)
    instincts, names, facts = [], [], []
    for index, outcomes in enumerate(results):
        option, item = root.offered[index]
        own, printed = identity(machine, option, item)
        found = [*printed, *_in_setting(machine, option, item, setting)]
        instinct = _WRONG
        if scores[index] > -inf:
            gaps = {name: bests[name] - values[index] for name, values in measures.items()}
            belief, shortfalls = _shortfalls(gaps, f"{site} {setting}", f"{option.id} {setting}")
            instinct = belief + _NOWHERE * (1 - stands[index])
            found += shortfalls
        if ends:
            verdict = sum(_verdict(end, seat) for end in ends[index]) / guesses
            instinct += _DECISIVE * verdict
            found += [(f"end|{name} {setting}", size) for name, size in tallies[index]]
        for before, (_, _, after) in zip(readings, outcomes, strict=True):
            if after is not None:
                found += ((name, size / guesses) for name, size in changes(dials, before, after))
                instinct += _DECISIVE * _verdict(after, seat) / guesses
        instincts.append(instinct)
        names.append(own)
        facts.append(found)
    reading = gauges.reading(root, dials) if policy.circumstances else {}
    circumstances = [
        max(-_WIDEST, min((reading.get(each.name, 0) - each.mean) / each.spread, _WIDEST))
        for each in policy.circumstances
    ]
    return Appraisal(
        instincts, names, facts, circumstances, dials, passes + sum(x.tries for x in looks)
    )


def _shortfalls(gaps: dict[str, float], question: str, option: str) -> tuple[float, Features]:
    """What the untrained bot makes of falling so far short of the best, and the features of it."""
    belief, found = 0.0, Features()
    for name, gap in gaps.items():
        if gap > 0:
            depths = [1, *[softened(gap, scale) for scale in _GAPS]]
            belief += sum(map(mul, _BELIEFS[name], depths))
            found += zip(_SHORTFALLS[name], depths, strict=True)
            found.append((f"trust|{name} at {question}", sum(depths[1:]) / 2))
    if gaps["score"] > 0:
        found.append((f"trust|{option}", 1))
    return belief, found


def _setting(state: State) -> str:
    """One question may be put in several phases, and to a seat in its own turn or another's."""
    whose = "in" if active_seat(state) == state.seat else "out of"
    return f"{whose} turn, {state.phases[-1][0] if state.phases else ''}"


@lru_cache(maxsize=20_000, typed=True)
def _in_setting(machine: Machine, option: OptionSite, item: Any, setting: str) -> Features:
    names, printed = identity(machine, option, item)
    is_piece = isinstance(item, Thing) and "piece" in item.kinds
    general = [*names[: 1 + is_piece], *printed]
    return [(f"{name} {setting}", size) for name, size in general]


def _verdict(after: State, seat: int) -> int:
    """1 for a game won outright, -1 for one that the seat has not won, and otherwise 0."""
    if after.status == "waiting":
        return 0
    if after.status != "finished":
        return 1 if after.status == "completed" else -1
    won = winners(after)
    return (won == [seat]) - (seat not in won)


@lru_cache(maxsize=20_000, typed=True)
def identity(machine: Machine, option: OptionSite, item: Any) -> tuple[Features, Features]:
    """The features that name an option, and those of what is printed on its card."""
    names: Features = [(f"option|{option.id}", 1)]
    printed: Features = []
    if isinstance(item, Thing):
        names.append((f"item|{option.id}={item.copies[0].key}", 1))
        numbers = gauges_of(machine).printed(item)
        printed = [(f"printed|{option.id}:{name}", 3 * softened(n, 4)) for name, n in numbers]
        printed.append((f"item|{option.id}:{item.kind}", 1))
    elif type(item) is int:
        names += (f"item|{option.id}={item}", 1), (f"option|{option.id}:n", 6 * softened(item, 12))
    elif isinstance(item, str | Zone):
        names.append((f"item|{option.id}={item.field.id if isinstance(item, Zone) else item}", 1))
    return names, printed
