"""Plays one training game, and says what each seat got out of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from questdeck_runtime.bots.autoplay import is_stalled
from questdeck_runtime.errors import RuleError
from questdeck_runtime.simulation.characters import Dealer
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import score, winners
from questdeck_runtime.vm.state import State, start_game

LONGEST = 600  # decisions a seat, until it is known how long a game takes
_OVERTIME = 5  # times the usual length, after which a game is cut off


class Played(NamedTuple):
    number: int
    turns: int
    decisions: int
    is_over: bool
    rewards: list[float]


def seed_for(plan: Plan, number: int) -> int:
    """Never that of a game that is reported."""
    return plan.seed_of(~number)


def play(
    plan: Plan, machine: Machine, number: int, longest: int, choose: Callable[[State], int]
) -> Played:
    dealer = Dealer(plan.seed, number)
    try:
        state = start_game(machine, story=plan.story, seed=seed_for(plan, number), log=False)
        while state.status == "waiting" and not is_stalled(state, plan.max_turns, longest):
            dealt = dealer.deal(state) if machine.world.players and not state.turn else None
            state.apply(choose(state) if dealt is None else dealt)
        is_over = state.status != "waiting"
        return Played(number, state.turn, state.decisions, is_over, _rewards(state))
    except RuleError:  # The games that are reported will show it.
        return Played(number, 0, 1, False, [0.0] * machine.players)


def patience(games: Sequence[Played], before: int) -> int:
    """The decisions after which the next games are cut off."""
    lengths = [each.decisions for each in games if each.is_over]
    if 4 * len(lengths) < len(games):
        return before
    return round(_OVERTIME * median(lengths)) + 20


def _rewards(state: State) -> list[float]:
    """A win is shared among its winners. Leading a game that was cut off is worth half of one."""
    seats = range(state.machine.players)
    if state.story is not None:
        return [float(state.status == "completed") for _ in seats]
    won, prize = winners(state), 1.0
    if state.status == "waiting" and len(seats) > 1:
        scores = [score(state, seat) for seat in seats]
        won, prize = [seat for seat in seats if scores[seat] == max(scores) > min(scores)], 0.5
    return [prize / len(won) if seat in won else 0.0 for seat in seats]
