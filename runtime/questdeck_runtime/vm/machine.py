"""A graph made ready to play, for one mission, number of players and set of settings."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import CAPTION
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.board import Board
from questdeck_runtime.vm.chance import SEEDED, Chance
from questdeck_runtime.vm.codegen.namespace import NOWHERE
from questdeck_runtime.vm.codegen.program import Program
from questdeck_runtime.vm.failures import FAILURES, explain
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import STEP_BUDGET, Position
from questdeck_runtime.vm.things import IN_PLAY, Thing
from questdeck_runtime.vm.world import World

# The prelude's action that runs a whole game.
MAIN = "play the game"


class Machine:
    """Holds nothing that changes in play, so one machine serves any number of games.

    Each of its games starts with this source of `chance`, and reports to this `observer`.
    """

    def __init__(
        self,
        graph: g.Graph,
        *,
        mission: str | None = None,
        players: int | None = None,
        settings: Mapping[str, Any] | None = None,
        tests: str = "",
        chance: Chance = SEEDED,
        observer: Observer | None = None,
    ) -> None:
        self.graph = graph
        self.mission = mission
        self.edition = Edition(graph, mission, tests)
        fewest, most = self.edition.players
        self.players = fewest if players is None else players
        if not fewest <= self.players <= most:
            allowed = f"{fewest} to {most} players" if most > fewest else f"{most} player(s)"
            raise PlayError(f"{graph.name} is for {allowed}, not {self.players}.")
        self.world = World(self.edition, self.players, settings or {})
        self.chance, self.observer = chance, observer
        self.program = Program(self.world, observer, chance.may_pause)
        # Without a ruleset no card is ever in play, so that slot stays 0.
        self.turn_slot = self.world.slots.get("turn-number", IN_PLAY)
        self._questions: dict[g.Expression, str] = {}
        self._slots: dict[tuple[Thing, str], int] = {}

    @cached_property
    def board(self) -> Board:
        return Board(self.world)

    @cached_property
    def chapter_titles(self) -> set[str]:
        return {each.title for story in self.edition.stories.values() for each in story.chapters}

    def story(self, story_id: str | None) -> g.Story:
        stories = self.edition.stories
        if not stories:
            raise PlayError(f"There is no story to play in {self.graph.name}.")
        if story_id is None and len(stories) == 1:
            (story_id,) = stories
        if story_id not in stories:
            problem = (
                f"No story is called `{story_id}`" if story_id else "There are several stories"
            )
            raise PlayError(f"{problem}. Pick one with --story: {', '.join(stories)}.")
        if stories[story_id].faulty:
            raise PlayError(f"The story `{story_id}` has errors; `questdeck check` lists them.")
        return stories[story_id]

    def call(self, function: str, state: Position, *arguments: object) -> Any:
        """Call generated code, and turn its failures into errors that name the rule."""
        try:
            return self.program.names[function](state, state.v, *arguments)
        except FAILURES as error:
            explain(self.program, state.frames, error)

    def evaluate(
        self,
        state: Position,
        value: g.Expression,
        *,
        you: Thing | None = None,
        this: Thing | None = None,
    ) -> Any:
        """Work out an expression that neither rolls nor asks."""
        name = self._questions.get(value)
        if name is None:
            name = self._questions[value] = self.program.question(value, NOWHERE, (g.THIS,))
        return self.work_out(name, state, you, None, this)

    def work_out(self, function: str, state: Position, *arguments: object) -> Any:
        """As `call`, for code that changes nothing."""
        before = state.memory, state.fuel  # A running rule may be the one that asks.
        state.memory, state.fuel = {}, STEP_BUDGET
        try:
            return self.program.names[function](state, state.v, *arguments)
        except FAILURES as error:
            explain(self.program, state.frames, error)
        finally:
            state.memory, state.fuel = before

    def replaces(self, phrase: str) -> bool:
        """Whether the rules have their own version of one of the prelude's phrases."""
        return len(self.edition.procedures.get(phrase, ())) > 1

    def caption(self, state: Position, thing: Thing, you: Thing | None) -> Any:
        """A text, which is empty unless the rules have a better name for it than its title."""
        if not self.replaces(CAPTION):
            return ""
        return self.evaluate(state, g.Call(CAPTION, (g.Local(g.THIS),)), you=you, this=thing)

    def read(self, state: Position, thing: Thing | None, field_id: str) -> Any:
        """A field of a thing (None if it has no such field), or of the table."""
        if thing is None:
            return self.evaluate(state, g.Variable(field_id))
        if slot := self._slots.get((thing, field_id)):
            return state.v[slot]
        attribute = self.world.attribute(field_id)
        field = getattr(thing, f"{attribute}_field", None)
        if field is None:
            return None
        if field.role == "state":
            slot = self._slots[thing, field_id] = getattr(thing, attribute)
            return state.v[slot]
        return self.evaluate(state, g.Member(g.Local(g.THIS), field_id), this=thing)
