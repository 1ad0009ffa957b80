"""One game at the table, as a setup and the steps taken since."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_dsl.diagnostics import Premise
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import MOST_DECISIONS, is_stalled
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import Words, read
from questdeck_runtime.vm.seat_view import has_secrets
from questdeck_runtime.vm.state import State
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.messages import PERSON, Setup
from questdeck_workbench.table.steps import Chose, Jumped, Step, after
from questdeck_workbench.table.witnesses import Assuming

MOST_STEPS = 2 * MOST_DECISIONS
_FRESH_SEEDS = 1_000_000
_KEPT_EVERY = 50  # steps; the positions between are replayed


class Mark(NamedTuple):
    """What is remembered of a step that has been played."""

    lines: int  # in the log before it
    by_bot: bool
    said: Words  # of a designer's step


class Playthrough:
    """`steps` may go on beyond `position`, with those taken back or that no longer fit."""

    def __init__(self, content: Content, setup: Setup, premises: tuple[Premise, ...] = ()) -> None:
        self.content, self.premises = content, premises
        self.setup = setup = _pinned(content, setup)
        machine = Machine(
            content.graph,
            mission=setup.mission or None,
            players=len(setup.seats),
            settings=setup.settings,
        )
        self.has_secrets = has_secrets(machine)
        self.seed = setup.seed or 0
        self.state = self._first_state(machine)
        self.steps: list[Step] = []
        self.marks: list[Mark] = []
        self.wanted = 0  # the position to return to, once an edit allows it again
        self._kept = [self.state]

    @property
    def position(self) -> int:
        return len(self.marks)

    @property
    def people(self) -> list[int]:
        return [seat for seat, who in enumerate(self.setup.seats) if who == PERSON]

    @property
    def status(self) -> str:
        return "stalled" if is_stalled(self.state) else self.state.status

    @property
    def waits_for_bot(self) -> bool:
        return self.status == "waiting" and self.state.seat not in self.people

    @property
    def undo_position(self) -> int | None:
        """Just before the last thing that a person did; among bots alone, one step back."""
        own = (at for at in reversed(range(self.position)) if not self.marks[at].by_bot)
        return next(own, None) if self.people or not self.marks else self.position - 1

    def take(self, step: Step) -> None:
        """If this fails, nothing has changed."""
        if self.position >= MOST_STEPS:
            raise PlayError(f"A game may have {MOST_STEPS:,} steps at most. Start a new one.")
        self._play(step)
        self.steps[self.position - 1 :] = [step]
        self.wanted = self.position

    def choose(self, index: int) -> None:
        if self.status != "waiting" or index >= len(self.state.offered):
            raise PlayError("That choice is not on offer.")
        text = read(self.state.option_words(index), None)
        self.take(Chose(self.state.key(index), text))

    def jump(self, step: Jumped) -> None:
        """Rules that have run to their end cannot go on, so the step that ended them is undone."""
        position, wanted, story = self.position, self.wanted, self.state.story
        is_over = self.state.status not in ("waiting", "stuck")
        if is_over and position and not (story and story.stands_alone):
            self.go_to(position - 1)
        try:
            self.take(step)
        except QuestdeckError:
            self.go_to(position)
            self.wanted = wanted
            raise

    def play_bot(self) -> None:
        self.choose(BOTS[self.setup.seats[self.state.seat]](self.state, self.seed))

    def go_to(self, position: int) -> str:
        """Back or forward, as far as the steps still fit. Says why, if that is not all the way."""
        if position > len(self.steps):
            raise PlayError(f"There is no step {position}: this game has {len(self.steps)}.")
        if position < self.position:
            del self._kept[position // _KEPT_EVERY + 1 :]
            del self.marks[position - position % _KEPT_EVERY :]
            self.state = self._kept[-1]
        self.wanted = position
        try:
            while self.position < position:
                self._play(self.steps[self.position])
        except QuestdeckError as error:
            reason = self.content.explain(error)
            return f"The replay stopped after {self.position} of {position} steps. {reason}"
        return ""

    def replay(self, steps: Sequence[Step], position: int) -> str:
        self.steps = list(steps)
        return self.go_to(position)

    def _first_state(self, machine: Machine) -> State:
        story, rolls = self.setup.story or None, self.setup.rolls
        if not self.premises:
            return machine.start(story=story, seed=self.seed, rolls=rolls)
        state = Assuming(machine, self.seed, rolls, True)
        state.premises = self.premises
        return machine.start_from(state, story)

    def _play(self, step: Step) -> None:
        before = self.state
        by_bot = isinstance(step, Chose) and before.seat not in self.people
        self.state, said = after(before, step)
        self.marks.append(Mark(before.log[1] if before.log else 0, by_bot, said))
        if self.position % _KEPT_EVERY == 0:
            self._kept.append(self.state)


def _pinned(content: Content, setup: Setup) -> Setup:
    """Defaults are filled in once, because edited content may have other defaults."""
    story = content.story_to_play(setup.story, at_table=len(setup.seats) > 1 or bool(setup.mission))
    mission = setup.mission
    if story is not None and content.mission_of(story):
        mission = content.mission_of(story)
    elif mission is None:
        mission = content.graph.default_mission or ""
    fewest, _ = Edition(content.graph, mission or None).players
    seats = setup.seats or (PERSON, *["greedy"] * (fewest - 1))
    for who in seats:
        if who != PERSON and who not in BOTS:
            raise PlayError(f"`{who}` cannot take a seat. Use {', '.join([PERSON, *BOTS])}.")
    seed = random.randrange(_FRESH_SEEDS) if setup.seed is None else setup.seed
    return replace(setup, story=story.id if story else "", mission=mission, seats=seats, seed=seed)
