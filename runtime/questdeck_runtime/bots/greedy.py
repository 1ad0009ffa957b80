"""The bot that takes whichever option does most for the ruleset's `score of <player>`."""

from __future__ import annotations

from questdeck_runtime.bots.lookahead import Lookahead, rank
from questdeck_runtime.bots.random_bot import choose_at_random, whim
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.state import State

# Decisions in one turn after which the bot starts to choose at random, more and more often.
PATIENCE = 60


def choose_greedily(state: State, seed: int) -> int:
    if len(state.offered) == 1:
        return 0
    luck = whim(state, seed)
    if is_impatient(state, luck):
        return choose_at_random(state, seed)
    ranks = list(map(rank, Lookahead(state, luck).outcomes()))
    best = max(ranks)
    if ranks.count(best) == 1:
        return ranks.index(best)
    tied = (index for index, each in enumerate(ranks) if each == best)
    return max(tied, key=lambda index: mixed(luck + index))


def is_impatient(state: State, luck: int) -> bool:
    return state.decisions - state.turn_began - PATIENCE > luck % PATIENCE
