"""Tries each option in a guess at what is hidden, and says what it leads to."""

from __future__ import annotations

from math import inf
from operator import itemgetter
from typing import NamedTuple

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.seats import score
from questdeck_runtime.vm.state import State

# How many follow-up decisions are looked through, and the most options tried in them.
_DEPTH = 2
_TRIES = 40


class Outcome(NamedTuple):
    """The best that an option leads to.

    It gets nowhere if it may come back to the same question with no gain and no dice rolled.
    """

    gets_on: bool
    score: float
    state: State | None  # None if it goes wrong


_WRONG = Outcome(False, -inf, None)
rank, _score_of = itemgetter(0, 1), itemgetter(1)


class Lookahead:
    """One guess at the hidden cards and the dice serves every option, so they compare fairly."""

    def __init__(self, state: State, luck: int, follow_up: bool = True) -> None:
        self.root = root = resample(state, state.seat, luck)
        root.is_glancing = True
        self.before = score(root, root.seat)
        self.tries = 0
        self._follows_up = follow_up
        self._scored, self._score = root, self.before
        self._depth = len(root.frames)
        self._line = root.site.origin[1] if root.site else 0

    def outcomes(self) -> list[Outcome]:
        """A follow-up, which is asked before the option's action is over, is looked through."""
        found = []
        for option in range(len(self.root.offered)):
            outcome, is_back, is_open = self._step(self.root, option, not self._follows_up)
            if outcome.state and is_open and self._follows_up:
                outcome = self._followed(outcome.state)
            elif outcome.state and not (is_back or outcome.gets_on):
                outcome = Outcome(True, outcome.score, outcome.state)
            found.append(outcome)
        return found

    def _step(self, state: State, option: int, judge: bool) -> tuple[Outcome, bool, bool]:
        """Also whether it is back at the same question, and whether a follow-up is asked.

        In that last case the score is worked out only with `judge`.
        """
        root, depth = self.root, self._depth
        self.tries += 1
        after = state.copy()
        asker = after.frames[depth - 1]
        try:
            after.apply(option)
        except RuleError:  # Perhaps only in this guess; if not, the real game will say so.
            return _WRONG, False, False
        if after.stuck:
            return _WRONG, False, False
        frames, site = after.frames, after.site
        is_back = is_within = is_open = False
        if site is not None and after.turn_began == root.turn_began:
            is_mine = after.seat == root.seat
            is_back = is_mine and site is root.site
            is_within = len(frames) >= depth and frames[depth - 1] is asker
            has_looped = len(frames) == depth and site.origin[1] < self._line
            is_open = is_within and is_mine and not is_back and not has_looped
        if is_open and not judge:
            return Outcome(True, -inf, after), False, True
        # The options of a question often come to the same.
        last = self._scored
        if site is not last.site or after.v != last.v or after.phases != last.phases:
            self._scored, self._score = after, score(after, root.seat)
        reached = self._score
        is_idle = (
            (is_back or is_within) and reached <= self.before and after.generator == root.generator
        )
        return Outcome(not is_idle, reached, after), is_back, is_open

    def _followed(self, start: State) -> Outcome:
        tries, circular = _TRIES, False
        found: list[Outcome] = []
        pending = [(start, 0)]
        for state, depth in pending:
            try:
                state.list_options()
            except RuleError:
                continue
            if len(state.offered) > tries:
                reached = score(state, state.seat)
                is_idle = reached <= self.before and state.generator == self.root.generator
                found.append(Outcome(not is_idle, reached, state))
                continue
            tries -= len(state.offered)
            is_last = depth + 1 == _DEPTH
            for option in range(len(state.offered)):
                outcome, is_back, is_open = self._step(state, option, is_last)
                if outcome.state and is_open and not is_last:
                    pending.append((outcome.state, depth + 1))
                elif outcome.state:
                    circular |= is_back and not outcome.gets_on
                    found.append(outcome)
        if circular or not found:
            return max(found, key=rank, default=_WRONG)
        return Outcome(True, *max(found, key=_score_of)[1:])
