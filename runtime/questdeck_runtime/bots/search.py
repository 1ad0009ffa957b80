"""The bot that looks ahead: through its turn by the score, and to the end of the game if it can."""

from __future__ import annotations

from math import sqrt

from questdeck_runtime.bots.greedy import PATIENCE, choose_greedily
from questdeck_runtime.bots.planning import Plan
from questdeck_runtime.bots.playouts import Tally, play_out
from questdeck_runtime.bots.random_bot import whim
from questdeck_runtime.vm.state import State

# Moves tried for one decision. Counting work, not time, gives the same choice on every machine.
WORK = 250
# A playout neither copies nor scores, so it gets several moves for the price of one.
_PLAYOUT_MOVES = 4
# Differences in score below this come from the length of a line, not from the ruleset.
_SAME = 0.05
# Standard errors by which playouts must favour an option to overrule the score.
_SURE = 2.5


def choose_by_search(state: State, seed: int, work: int = WORK) -> int:
    instinct = choose_greedily(state, seed)
    # Greedy knows how to get out of a turn that goes round in circles.
    if len(state.offered) == 1 or state.decisions - state.turn_began > PATIENCE:
        return instinct
    luck = whim(state, seed)
    plan = Plan(state, luck, instinct)
    plan.search(work // 2)
    # The second half goes only on making sure of a disagreement.
    if plan.choice() != instinct:
        plan.search(work)
    planned = plan.choice()
    values = [branch.value for branch in plan.root.branches]
    as_good = [at == planned or abs(n - values[planned]) < _SAME for at, n in enumerate(values)]
    if all(as_good):  # The score is no help, so playouts are all there is to go on.
        spare = 2 * work
    elif plan.root.is_open:
        return planned
    else:
        spare = work - plan.work
    tallies = play_out(state, luck, spare * _PLAYOUT_MOVES)
    contenders = [
        index
        for index, tally in enumerate(tallies)
        if as_good[index] or _surely_beats(tally, tallies[planned])
    ]
    best = max(contenders, key=lambda index: tallies[index].wins)
    one, other = tallies[best], tallies[planned]
    return best if one.wins * other.visits > other.wins * one.visits else planned


def _surely_beats(one: Tally, other: Tally) -> bool:
    if not one.visits or not other.visits:
        return False
    variance = sum(each.rate * (1 - each.rate) / each.visits for each in (one, other))
    return one.rate - other.rate > _SURE * sqrt(variance)
