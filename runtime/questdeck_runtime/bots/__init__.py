"""Bots for any ruleset, and games played with nobody watching.

Invariants: a bot keeps nothing between decisions, so its seed and the position settle its choice,
also after an undo or a load. It uses only what its seat may see.
"""

from __future__ import annotations

from collections.abc import Callable

from questdeck_runtime.bots.greedy import choose_greedily
from questdeck_runtime.bots.random_bot import choose_at_random
from questdeck_runtime.bots.search import choose_by_search
from questdeck_runtime.vm.state import State

# From a waiting game and a seed to the index of an option.
Bot = Callable[[State, int], int]

BOTS: dict[str, Bot] = {
    "greedy": choose_greedily,
    "random": choose_at_random,
    "search": choose_by_search,
}
# This one is a `Policy`, which has to be trained for the game first.
LEARNED = "learned"
BOT_NAMES = tuple(sorted((*BOTS, LEARNED)))
