"""One game in progress: its steps, its bots, undo, saves, and following an edit."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec.structs import replace

from questdeck_runtime.atomic import write_atomically
from questdeck_runtime.bots import BOT_NAMES, BOTS, LEARNED
from questdeck_runtime.bots.autoplay import MOST_TURNS, is_stalled
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.formats import read_stored
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.premises import Premises
from questdeck_runtime.session.saves import FORMAT, Save, dump_save, load_save
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import Incompatible, capture, restore, same_position
from questdeck_runtime.session.steps import ChoiceStep, JumpStep, RollStep, Step, question_of
from questdeck_runtime.session.timeline import Record, Timeline
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import read
from questdeck_runtime.vm.seat_view import has_secrets
from questdeck_runtime.vm.state import State, start_game

_MOST_OPTIONS_LISTED = 12
_DEFAULT_SETUP = Setup()


class Session:
    """A step that fails leaves the game as it was."""

    def __init__(
        self, graph: Graph, setup: Setup = _DEFAULT_SETUP, timeline: Timeline | None = None
    ) -> None:
        """Begin a game and run it to its first decision, or go on from `timeline`."""
        if timeline is None:
            timeline = Timeline(_first_state(_machine(graph, setup), setup))
            # Defaults are filled in once, because edited content may have other defaults.
            first = timeline.state
            setup = replace(
                setup,
                story=first.story.id if first.story else None,
                mission=first.machine.mission or "",
                players=first.machine.players,
            )
        self.graph, self.setup, self._timeline = graph, setup, timeline
        self.max_turns = MOST_TURNS  # after which the game counts as stalled
        self.notice = ""  # why a loaded game is not on the content, or at the step, asked for
        self._target = self.position  # of the last replay, which may have stopped short of it
        self._obstacle: QuestdeckError | None = None  # that stopped it

    # Where the game stands

    @property
    def state(self) -> State:
        """Replaced at each step. Change only a copy of it."""
        return self._timeline.state

    @property
    def status(self) -> str:
        return "stalled" if is_stalled(self.state, self.max_turns) else self.state.status

    @property
    def position(self) -> int:
        """How many steps have been played."""
        return self._timeline.position

    @property
    def earliest(self) -> int:
        """How far back undo reaches: 0, unless a loaded game's past no longer replays."""
        return self._timeline.earliest

    @property
    def steps(self) -> Sequence[Step]:
        """Those played, and after `position` those that can be redone."""
        return self._timeline.steps

    @property
    def records(self) -> Sequence[Record]:
        """One for each step played."""
        return self._timeline.records

    @property
    def people(self) -> list[int]:
        """The seats that no bot plays."""
        return [seat for seat in range(self.state.machine.players) if seat not in self.setup.bots]

    @property
    def waits_for_bot(self) -> bool:
        return self.state.seat in self.setup.bots and self.status == "waiting"

    @property
    def waiting_for(self) -> tuple[int, ...]:
        """The seats that can decide now: several where they choose all at once, in any order."""
        return self.state.waiting_for

    def question(self, seat: int) -> State | None:
        """`state` with this seat's prompt and options on offer; None if it is not asked."""
        return self.state.asking(seat)

    @cached_property
    def has_secrets(self) -> bool:
        return has_secrets(self.state.machine)

    # Steps

    def choose(self, letter_or_key: str, seat: int | None = None) -> None:
        """Take an option, and play on to the next decision. `seat` is any of `waiting_for`."""
        self.choose_index(_index_of(question_of(self.state, seat), letter_or_key), seat)

    def choose_index(self, index: int, seat: int | None = None) -> None:
        state = question_of(self.state, seat)
        if not 0 <= index < len(state.offered):
            raise PlayError("That choice is not on offer.")
        early = None if state is self.state else seat
        self.take(ChoiceStep(state.key(index), read(state.answer_words(index), None), early))

    @property
    def needs_policy(self) -> bool:
        return self.waits_for_bot and self.setup.bots[self.state.seat] == LEARNED

    def play_bot(self, policy: Policy | None = None) -> bool:
        """Make one decision, if it is a bot's. With no `policy`, the learned bot is untrained."""
        if not self.waits_for_bot:
            return False
        bot = BOTS.get(self.setup.bots[self.state.seat]) or policy or Policy()
        self.choose_index(bot(self.state, self.setup.seed))
        return True

    def take(self, step: Step) -> None:
        timeline, position, story = self._timeline, self.position, self.state.story
        # Rules that have run to their end cannot go on, so a jump undoes the step that ended them.
        if (
            isinstance(step, JumpStep)
            and self.state.status not in ("waiting", "stuck")
            and position > self.earliest
            and not (story and story.stands_alone)
        ):
            timeline.seek(position - 1)
        try:
            timeline.append(step)
        except QuestdeckError:
            timeline.seek(position)
            raise
        self._target, self._obstacle = self.position, None

    # Undo and redo

    def go_to(self, position: int) -> None:
        """Go back, or forward as far as the steps still fit; see `why_stopped`."""
        if position > len(self.steps):
            raise PlayError(f"There is no step {position}: this game has {len(self.steps)}.")
        if position < self.earliest:
            raise PlayError(
                f"This game cannot go back before step {self.earliest}: "
                "its earlier steps were played on other content."
            )
        self._target, self._obstacle = position, None
        try:
            self._timeline.seek(position)
        except QuestdeckError as error:
            self._obstacle = error

    def at(self, position: int) -> Session:
        """A copy of this game as it was at an earlier step."""
        twin = Session(self.graph, self.setup, self._timeline.copy())
        twin.go_to(position)
        return twin

    def why_stopped(self, explain: Callable[[QuestdeckError], str] = str) -> str:
        """Empty, unless the last replay stopped short."""
        if self._obstacle is None:
            return ""
        reason = explain(self._obstacle)
        return f"The replay stopped after {self.position} of {self._target} steps. {reason}"

    def undo(self, seat: int | None = None) -> bool:
        """Take back the last step, or all since this seat's last choice. False if there is none.

        Forced rolls are passed over: they stay for the choice that they were forced for.
        """
        for at in reversed(range(self.earliest, self.position)):
            if seat in (None, self.records[at].seat) and not isinstance(self.steps[at], RollStep):
                self.go_to(at)
                return True
        return False

    @property
    def before_last_person(self) -> int | None:
        """The position before the last step that no bot took; among bots alone, one step back."""
        bots = self.setup.bots if self.people else {}
        undoable = reversed(range(self.earliest, self.position))
        return next((at for at in undoable if self.records[at].seat not in bots), None)

    # Edited content

    def replay(self, steps: Sequence[Step], position: int) -> None:
        """Give a new game these steps, and play up to `position` as far as they fit."""
        self._timeline.steps = list(steps)
        self.go_to(position)

    def replayed_on(
        self, graph: Graph, setup: Setup, renamed: Callable[[Step], Step] = lambda step: step
    ) -> Session:
        """The same steps on other content, where they may stop short or lead somewhere else."""
        session = Session(graph, setup)
        session.replay(list(map(renamed, self.steps)), self._target)
        return session

    def moved_to(self, graph: Graph) -> Session:
        """The same position on other content. Raises `QuestdeckError` if it does not fit.

        Undo reaches back only if the steps so far lead to that position there too.
        """
        if graph.has_errors and self.state.story is None:
            raise Incompatible("that has errors")
        return _resumed(self._as_save()._replace(graph=graph), self.state.machine)

    def moved_if_it_fits(self, graph: Graph) -> Session:
        """As `moved_to`; or else this game, with a `notice` that says why."""
        if graph == self.graph:
            self.graph = graph
            return self
        try:
            return self.moved_to(graph)
        except QuestdeckError as error:
            self.notice = (
                f"This game goes on with the content that it was saved with, because it does "
                f"not fit the content as it is now: {str(error).rstrip('.')}."
            )
            return self

    # Saves

    def dump(self) -> bytes:
        return dump_save(self._as_save())

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.dump())

    @staticmethod
    def load(path: str | os.PathLike[str], graph: Graph | None = None) -> Session:
        return Session.loads(read_stored(path), str(path), graph)

    @staticmethod
    def loads(data: bytes, name: str, graph: Graph | None = None) -> Session:
        """Resume a save: on `graph` if the game still fits it, and otherwise on its own graph."""
        save = load_save(data, name)
        try:
            session = _resumed(save)
        except QuestdeckError as error:  # A sound save always fits its own graph.
            reason = f"its position does not fit its own content ({str(error).rstrip('.')})"
            raise FORMAT.damaged(name, reason) from None
        return session if graph is None else session.moved_if_it_fits(graph)

    def _as_save(self) -> Save:
        played = tuple(self.steps[: self.position])
        return Save(self.graph, self.setup, played, capture(self.state))


def _index_of(state: State, letter_or_key: str) -> int:
    offers = state.choices()
    wanted = unicodedata.normalize("NFC", letter_or_key.strip())
    for index, offer in enumerate(offers):
        keys = {offer.key, state.key(index)}  # Older scripts name cards that lie face down.
        if not keys.isdisjoint((letter_or_key, wanted)) or offer.letter == wanted.upper():
            return index
    if not offers:
        why = "is stuck" if state.stuck else f"is over ({state.status})"
        raise PlayError(f"`{wanted}` cannot be chosen: play {why}, and nothing is on offer.")
    listed = [f'{offer.letter} "{offer.text}"' for offer in offers[:_MOST_OPTIONS_LISTED]]
    listed += [offer.letter for offer in offers[_MOST_OPTIONS_LISTED:]]
    where = f" in chapter {state.chapter.label}" if state.chapter else ""
    raise PlayError(f"`{wanted}` is not on offer{where}. Choose from: {', '.join(listed)}.")


def _machine(graph: Graph, setup: Setup) -> Machine:
    mission = graph.default_mission if setup.mission is None else setup.mission or None
    machine = Machine(
        graph,
        mission=mission,
        players=setup.players,
        settings=setup.settings,
        observer=Premises(setup.premises) if setup.premises else None,
    )
    for seat, bot in setup.bots.items():
        if bot not in BOT_NAMES:
            known = ", ".join(BOT_NAMES)
            raise PlayError(f"There is no bot called `{bot}`. The bots are: {known}.")
        if not 0 <= seat < machine.players:
            raise PlayError(f"A table for {machine.players} has no seat {seat + 1} for a bot.")
    return machine


def _first_state(machine: Machine, setup: Setup) -> State:
    return start_game(
        machine, story=setup.story, seed=setup.seed, rolls=setup.rolls, draws=setup.draws
    )


def _timeline_of(save: Save, saved_on: Machine | None = None) -> Timeline:
    """With its whole past if the steps lead to the snapshot, and otherwise from the snapshot on.

    `saved_on` is the machine that the snapshot was taken on, if its content was different.
    """
    machine = _machine(save.graph, save.setup)
    replayed = _replay(machine, save)
    if replayed and not saved_on and same_position(capture(replayed.state), save.snapshot):
        return replayed
    state = restore(machine, save.snapshot, saved_on)
    restored = capture(state)
    # Only edited content may have other variables than the snapshot.
    if not saved_on and (odd := restored.values.keys() ^ save.snapshot.values.keys()):
        raise Incompatible(f"`{min(odd)}` is in only one of them")
    if replayed and same_position(capture(replayed.state), restored):
        return replayed
    return Timeline(state, save.steps)


def _replay(machine: Machine, save: Save) -> Timeline | None:
    """The saved steps played again from the start, or None if one of them fails."""
    try:
        timeline = Timeline(_first_state(machine, save.setup))
        for step in save.steps:
            timeline.append(step)
    except QuestdeckError:
        return None
    return timeline


def _resumed(save: Save, saved_on: Machine | None = None) -> Session:
    timeline = _timeline_of(save, saved_on)
    if timeline.state.rolls != save.snapshot.rolls:
        timeline.append(RollStep(save.snapshot.rolls))
    return Session(save.graph, save.setup, timeline)
