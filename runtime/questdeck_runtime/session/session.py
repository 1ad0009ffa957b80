"""One play-through of a graph, with undo and saves."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from questdeck_runtime.bots import BOTS
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session import saves
from questdeck_runtime.session.saves import Decision, SaveFile, Setup
from questdeck_runtime.session.snapshot import Incompatible, Snapshot, capture, restore
from questdeck_runtime.session.timeline import Timeline
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State

_MOST_OPTIONS_LISTED = 12


class Game:
    """`state` is replaced at each choice. Only its `rolls` may be changed from outside."""

    graph: Graph
    state: State
    notice: str  # why a loaded game stayed on the graph in its save, if it did

    def __init__(
        self,
        graph: Graph,
        *,
        story: str | None = None,
        seed: int = 0,
        rolls: Iterable[int] = (),
        mission: str | None = None,
        players: int | None = None,
        settings: Mapping[str, bool | int | str] | None = None,
        bots: int = 0,
        bot: str = "greedy",
    ) -> None:
        """The last `bots` seats are played by `bot`, whenever `play_bot` is called."""
        mission = mission or graph.default_mission
        setup = Setup(story, seed, tuple(rolls), mission, players, dict(settings or {}), bots, bot)
        start = _start(_machine(graph, setup), setup)
        # What was left to a default is pinned, because edited content may have another default.
        story = start.story.id if start.story else None
        self._open(replace(setup, story=story, players=start.machine.players), Timeline(start))

    def _open(self, setup: Setup, timeline: Timeline) -> None:
        self._setup = setup
        self._timeline = timeline
        self.state = timeline.latest.copy()
        self.graph = self.state.machine.graph
        self.notice = ""

    @property
    def history(self) -> tuple[str, ...]:
        """The stable keys of the choices made so far."""
        return tuple(decision.key for decision in self._timeline.decisions)

    @property
    def people(self) -> range:
        """The seats that no bot plays."""
        return range(self.state.machine.players - self._setup.bots)

    def play_bot(self) -> bool:
        """Make one decision, if it is a bot's."""
        state = self.state
        if state.status != "waiting" or state.seat in self.people:
            return False
        self._advance(state.key(BOTS[self._setup.bot](state, self._setup.seed)))
        return True

    def choose(self, letter_or_key: str) -> None:
        """Take an option, and play on to the next decision. An error leaves the game as it was."""
        self._advance(self._key(letter_or_key))

    def _advance(self, key: str) -> None:
        rescripted = self.state.rolls != self._timeline.latest.rolls
        rolls = tuple(self.state.rolls) if rescripted else None
        self._timeline.advance(Decision(key, rolls))
        self.state = self._timeline.latest.copy()

    def undo(self) -> bool:
        """Take back the last choice, if one can be. Making it again gives the same rolls."""
        undone = self._timeline.retreat()
        if undone is None:
            return False
        self.state = self._timeline.latest.copy()
        if undone.rolls is not None:
            self.state.rolls = undone.rolls
        return True

    def undo_choice_of(self, seat: int) -> bool:
        """Go back to the seat's previous decision, if it has made one that can be taken back."""
        since = self._timeline.decisions_since(seat)
        for _ in range(since):
            self.undo()
        return since > 0

    def save(self, path: str | os.PathLike[str]) -> None:
        history = tuple(self._timeline.decisions)
        saves.write_save(path, self.graph, self._setup, history, capture(self.state))

    @classmethod
    def load(cls, path: str | os.PathLike[str], graph: Graph | None = None) -> Game:
        """Resume a save: on `graph` if the game still fits it, and otherwise on its own graph."""
        save, embedded = saves.read_save(path)
        state = _restore_own(save, embedded, str(path))
        notice = ""
        if graph is not None and graph != embedded:
            try:
                state = restore(_machine(graph, save.setup), save.snapshot, state.machine)
            except QuestdeckError as error:
                notice = (
                    f"This game goes on with the content that it was saved with, because it does "
                    f"not fit the content as it is now: {str(error).rstrip('.')}."
                )
        game = cls.__new__(cls)
        game._open(save.setup, _replay(save, state) or Timeline(state, save.history))
        game.state.rolls = save.snapshot.rolls
        game.notice = notice
        return game

    def _key(self, letter_or_key: str) -> str:
        offers = self.state.choices()
        wanted = unicodedata.normalize("NFC", letter_or_key.strip())
        for offer in offers:
            if offer.key in (letter_or_key, wanted) or offer.letter == wanted.upper():
                return offer.key
        if not offers:
            why = "is stuck" if self.state.stuck else f"is over ({self.state.status})"
            raise PlayError(f"`{wanted}` cannot be chosen: play {why}, and nothing is on offer.")
        listed = [f'{offer.letter} "{offer.text}"' for offer in offers[:_MOST_OPTIONS_LISTED]]
        listed += [offer.letter for offer in offers[_MOST_OPTIONS_LISTED:]]
        where = f" in chapter {self.state.chapter.label}" if self.state.chapter else ""
        raise PlayError(f"`{wanted}` is not on offer{where}. Choose from: {', '.join(listed)}.")


def _machine(graph: Graph, setup: Setup) -> Machine:
    machine = Machine(graph, mission=setup.mission, players=setup.players, settings=setup.settings)
    if setup.bot not in BOTS:
        raise PlayError(f"There is no bot called `{setup.bot}`. The bots are: {', '.join(BOTS)}.")
    if not 0 <= setup.bots <= machine.players:
        raise PlayError(f"{setup.bots} bots cannot sit at a table for {machine.players}.")
    return machine


def _start(machine: Machine, setup: Setup) -> State:
    return machine.start(story=setup.story, seed=setup.seed, rolls=setup.rolls)


def _restore_own(save: SaveFile, embedded: Graph, name: str) -> State:
    """A sound save always fits its own graph, so any misfit here is damage."""
    try:
        state = restore(_machine(embedded, save.setup), save.snapshot)
        # Edited content may have other variables, so `restore` lets this pass.
        if odd := capture(state).values.keys() ^ save.snapshot.values.keys():
            raise Incompatible(f"`{min(odd)}` is in only one of them")
    except QuestdeckError as error:
        reason = f"its position does not fit its own content ({str(error).rstrip('.')})"
        raise saves.FORMAT.damaged(name, reason) from None
    return state


def _replay(save: SaveFile, restored: State) -> Timeline | None:
    """The whole game again, for undo and the log, if its choices still lead to the same place."""
    try:
        timeline = Timeline(_start(restored.machine, save.setup))
        for decision in save.history:
            timeline.advance(decision)
    except QuestdeckError:
        return None
    return timeline if _position(timeline.latest) == _position(restored) else None


def _position(state: State) -> Snapshot:
    return replace(capture(state), recap=(), rolls=())
