"""The bot that takes whichever option does most for the ruleset's `score of <player>`."""

from __future__ import annotations

from collections import deque
from math import inf

from questdeck_runtime.bots.random_bot import choose_at_random, whim
from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.seat_view import resample
from questdeck_runtime.vm.seats import score
from questdeck_runtime.vm.state import State

# Decisions in one turn after which the bot starts to choose at random, more and more often.
PATIENCE = 60
# How many follow-up decisions are looked through, and the most options tried in them.
_DEPTH = 2
_TRIES = 40


def choose_greedily(state: State, seed: int) -> int:
    if len(state.offered) == 1:
        return 0
    luck = whim(state, seed)
    if state.decisions - state.turn_began - PATIENCE > luck % PATIENCE:
        return choose_at_random(state, seed)
    # One guess at the hidden cards and the dice serves every option, so that they compare fairly.
    search = _Search(resample(state, state.seat, luck))
    ranks = [(search.worth(index), mixed(luck + index)) for index in range(len(state.offered))]
    return ranks.index(max(ranks))


class _Search:
    def __init__(self, root: State) -> None:
        self._root = root
        self._depth = len(root.frames)
        self._before = score(root, root.seat)

    def worth(self, index: int) -> tuple[bool, float]:
        """Whether the option gets anywhere, and the best score that it leads to.

        It gets nowhere if it may come back to the same question with no gain and no dice rolled.
        """
        root, tries = self._root, _TRIES
        outcomes: list[tuple[bool, float]] = []  # whether play has moved on, and the score
        circular = False
        pending = deque([(root, index, 0)])
        while pending:
            state, option, depth = pending.popleft()
            after = state.copy()
            asker = after.frames[self._depth - 1]
            try:
                after.apply(option)
            except RuleError:  # Perhaps only in this guess; if not, the real game will say so.
                continue
            if after.stuck:
                continue
            same_turn = after.status == "waiting" and after.turn_began == root.turn_began
            is_mine = same_turn and after.seat == root.seat
            is_back = is_mine and after.site is root.site
            # A follow-up is asked before the action that offered the option is over.
            frames = after.frames
            follows_up = (
                same_turn and len(frames) >= self._depth and frames[self._depth - 1] is asker
            )
            if (
                follows_up
                and is_mine
                and not is_back
                and depth < _DEPTH
                and len(after.offered) <= tries
            ):
                tries -= len(after.offered)
                pending += [(after, each, depth + 1) for each in range(len(after.offered))]
                continue
            reached = score(after, root.seat)
            idle = (
                (is_back or follows_up)
                and reached <= self._before
                and after.generator == root.generator
            )
            circular |= idle and is_back
            outcomes.append((not idle, reached))
        return max(((moved or not circular, n) for moved, n in outcomes), default=(False, -inf))
