"""The steps of a game, and enough of its past states to go back quickly."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from questdeck_runtime.errors import RuleError
from questdeck_runtime.session.steps import ChoiceStep, Step, after, question_of
from questdeck_runtime.vm.narration import Words
from questdeck_runtime.vm.routines import ChoiceSite
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import EVERYONE, seen_by


class Record(NamedTuple):
    """What undo and the log need to know of a step that has been played."""

    log_length: int = 0  # before the step
    seat: int | None = None  # that chose; None for a designer's step
    description: Words = ()  # of a designer's step
    site: ChoiceSite | None = None  # of a choice
    question: Words = ()  # as the seat that chose was asked it
    is_open: bool = False  # whether the others may know what was asked


class Timeline:
    """`steps` may go on beyond `position`, with those that were taken back or no longer fit.

    Older states are kept ever more sparsely, about 25 of them after 10,000 steps, and the ones
    between are replayed when needed. No state held here is ever changed.
    """

    def __init__(self, first: State, earlier: Iterable[Step] = ()) -> None:
        """`earlier` are the steps that led to `first`. They cannot be taken back."""
        self.steps = list(earlier)
        self.earliest = len(self.steps)
        self.records = [Record()] * self.earliest
        self.state = first
        self._states = {self.earliest: first}  # by position

    @property
    def position(self) -> int:
        """How many steps have been played."""
        return len(self.records)

    def copy(self) -> Timeline:
        twin = copy(self)
        twin.steps, twin.records, twin._states = [*self.steps], [*self.records], {**self._states}
        return twin

    def append(self, step: Step) -> None:
        """Play a step, in place of any that lay ahead. If it fails, nothing has changed."""
        self._play(step)
        self.steps[self.position - 1 :] = [step]

    def seek(self, position: int) -> None:
        """Go back or forward. If a step fails, the timeline stays just before that step."""
        if position < self.position:
            self._states = {at: state for at, state in self._states.items() if at <= position}
            nearest = max(self._states)
            self.state = self._states[nearest]
            del self.records[nearest:]
        while self.position < position:
            self._play(self.steps[self.position])

    def _play(self, step: Step) -> None:
        before = self.state
        self.state, description = after(before, step)
        length = before.log[1] if before.log else 0
        if isinstance(step, ChoiceStep):
            asked = question_of(before, step.seat)
            told = asked.site, _question(asked), _is_open(asked)
            self.records.append(Record(length, asked.seat, (), *told))
        else:
            self.records.append(Record(length, None, description))
        now = self.position
        self._states[now] = self.state
        # A state lasts in proportion to the largest power of two that divides its position.
        self._states = {
            at: state
            for at, state in self._states.items()
            if at == self.earliest or now - at < 4 * (at & -at)
        }


def _question(asked: State) -> Words:
    try:
        return asked.prompt_words()
    except RuleError:  # A bot or a script never reads it, and must still be able to go on.
        return ()


def _is_open(asked: State) -> bool:
    """The question of a card that is not face up would give that card away."""
    cause = asked.frames[-1][2]
    is_unseen = isinstance(cause, Thing) and seen_by(asked, cause) != EVERYONE
    return asked.site is not None and not (asked.site.secret or is_unseen)
