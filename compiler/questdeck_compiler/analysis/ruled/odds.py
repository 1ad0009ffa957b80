"""Exact odds for a story that uses a ruleset: its rehearsal, played in every way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, count
from math import lcm, prod
from operator import is_not

from questdeck_compiler.analysis.limits import (
    DEFAULT_LIMITS,
    LimitReached,
    Limits,
    too_many_situations,
)
from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.odds import Odds, solved
from questdeck_compiler.analysis.ruled.cast import defined, home_mission
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.routines import Block
from questdeck_runtime.vm.state import DEEPEST, State
from questdeck_runtime.vm.things import Thing

_REHEARSE = "rehearse <story> with <thing> at level <number>"
# A state and a stretch of play here cost about as much as this many of a story that stands alone.
_STATE_COST = 5
_STRETCH_COST = 20
_LONGEST_ROLLS = 200  # in one stretch
# A stretch ends after this many rolls, so that a loop with no choice in it meets itself again.
_ROLLS_BEFORE_PAUSE = 2


def characters(graph: g.Graph, story: g.Story, mission: str | None = None) -> dict[str, str]:
    """The title of each character who has odds in the story, by id."""
    cast = defined(_machine(graph, story, mission), "whoever may rehearse <story>", story)
    return {who.key: who.title for who in cast if who is not None}


def top_level(graph: g.Graph, story: g.Story, mission: str | None = None) -> int:
    return int(defined(_machine(graph, story, mission), "the top level"))


def ruled_odds(
    graph: g.Graph,
    story: g.Story,
    character: str | None = None,
    level: int = 0,
    mission: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> tuple[dict[g.Ending, Odds], tuple[str, ...]]:
    """The odds, and sentences that say what they assume.

    `character` is a card's id, and may be left out if the story has no more than one.
    """
    machine = _machine(graph, story, mission)
    who = _character(machine, story, characters(graph, story, mission), character)
    top = top_level(graph, story, mission)
    if not 0 <= level <= top:
        levels = f"Levels go from 0 to {top}" if top else "This ruleset has only level 0"
        raise QuestdeckError(f"There is no level {level}. {levels}.")
    try:
        plays = _Rehearsal(machine, story, who, level, limits)
        odds = solved(plays, limits)
    except LimitReached as reached:
        raise QuestdeckError(
            f"The story `{story.id}` is too big for exact odds, because {reached}. Narrow the"
            " range of its counters, or let the ruleset's `rehearse` leave more out."
        ) from None
    assumptions = [
        "The story is played alone, outside a game.",
        plainly(defined(machine, "what a rehearsal assumes")),
        "Every roll and random pick is followed, but each shuffle falls in one fixed order."
        if plays.shuffles
        else "",
    ]
    return odds, tuple(filter(None, assumptions))


def _machine(graph: g.Graph, story: g.Story, mission: str | None) -> Machine:
    if not graph.has_rules or story.stands_alone:
        raise QuestdeckError(
            f"The story `{story.id}` stands alone: it has no characters or levels."
        )
    machine = table(graph, mission or home_mission(graph, story) or graph.default_mission)
    machine.story(story.id)
    if _REHEARSE not in machine.program.actions:
        raise QuestdeckError("This graph is too old to give odds. Build it again.")
    return machine


def _character(
    machine: Machine, story: g.Story, cast: dict[str, str], wanted: str | None
) -> Thing | None:
    if wanted is None and len(cast) < 2:
        return machine.world.things[next(iter(cast))] if cast else None
    if wanted in cast:
        return machine.world.things[wanted]
    if not cast:
        raise QuestdeckError(f"The ruleset names no characters for the story `{story.id}`.")
    problem = f"`{wanted}` cannot play" if wanted else "Several characters can play"
    raise QuestdeckError(f"{problem} the story `{story.id}`. Name one of: {', '.join(cast)}.")


class _Planned(State):
    """Chance falls as `plan` says: for each die or pick, which of how many results."""

    plan: list[list[int]]
    used = 0
    shuffled = False
    paused_at: Block | None = None

    def fork(self, plan: list[list[int]]) -> _Planned:
        twin = object.__new__(_Planned)
        twin.__dict__ = self.copy().__dict__
        # The same luck in every stretch, so that equal tables have equal futures.
        twin.plan, twin.used, twin.chance, twin.paused_at = plan, 0, 1, None
        return twin

    def _run(self, block: Block) -> None:
        while self.used < _ROLLS_BEFORE_PAUSE:
            block = block(self, self.v, self.frames[-1])
            if block is None:
                return
            self.fuel -= 1
            if self.fuel < 0 or len(self.frames) > DEEPEST:
                self.run_away()
        self.paused_at = block

    def below(self, limit: int) -> int:
        self.shuffled = True
        return super().below(limit)

    def one_of(self, limit: int) -> int:
        if self.used == len(self.plan):
            if self.used == _LONGEST_ROLLS:
                raise LimitReached(f"it can roll over {_LONGEST_ROLLS} times in one go")
            self.plan.append([0, limit])
        self.used += 1
        return self.plan[self.used - 1][0]

    def roll(self, count: int, sides: int) -> int:
        return sum([self.one_of(sides) + 1 for _ in range(count)])


class _Rehearsal:
    """The `Plays` of a rehearsal: each decision, and after each option the chance that follows."""

    def __init__(
        self, machine: Machine, story: g.Story, who: Thing | None, level: int, limits: Limits
    ) -> None:
        self.successors: list[list[int]] = []
        self.shuffles = False
        self._weights: dict[int, list[int]] = {}  # only where chance decides
        self._endings: dict[int, g.Ending] = {}
        self._numbers: dict[object, int] = {}
        self._pending: list[tuple[int, _Planned]] = []
        self._first: list[object] = []
        self._most = limits.states // _STATE_COST
        self._budget = limits.work_budget()
        start = _Planned(machine, 0, (), False)
        start.story = story
        arguments = (machine.world.things[f"story:{story.id}"], who, level)
        self._chance(start, lambda s: s.begin(machine.program.actions[_REHEARSE], arguments))
        while self._pending:
            number, state = self._pending.pop()
            ways = [partial(State.apply, index=index) for index in range(len(state.offered))]
            if state.paused_at is not None:
                ways = [partial(State.resume, block=state.paused_at)]
            self.successors[number] = [self._chance(state, advance) for advance in ways]

    def weights(self, state: int) -> list[int]:
        return self._weights.get(state) or [1] * len(self.successors[state])

    def is_choice(self, state: int) -> bool:
        return state not in self._weights and bool(self.successors[state])

    def ending(self, state: int) -> g.Ending | None:
        return self._endings.get(state)

    def _chance(self, before: _Planned, advance: Callable[[_Planned], object]) -> int:
        number = len(self.successors)
        self.successors.append([])
        outcomes = [(self._number(after), ways) for after, ways in self._outcomes(before, advance)]
        whole = lcm(*[ways for _, ways in outcomes])
        self.successors[number] = [target for target, _ in outcomes]
        self._weights[number] = [whole // ways for _, ways in outcomes]
        return number

    def _outcomes(
        self, before: _Planned, advance: Callable[[_Planned], object]
    ) -> Iterator[tuple[_Planned, int]]:
        """Play on to the next decision in every way, each with a chance of one in so many."""
        plan: list[list[int]] = []
        while True:
            self._budget.spend(_STRETCH_COST + len(plan))
            state = before.fork(plan)
            advance(state)
            self.shuffles |= state.shuffled
            yield state, prod([results for _, results in plan])
            while plan and plan[-1][0] == plan[-1][1] - 1:
                plan.pop()
            if not plan:
                return
            plan[-1][0] += 1

    def _number(self, state: _Planned) -> int:
        goes_on = state.offered or state.paused_at
        key = self._situation(state) if goes_on else state.status
        number = self._numbers.setdefault(key, len(self.successors))
        if number == len(self.successors):
            if len(self._numbers) > self._most:
                raise too_many_situations(self._most)
            self.successors.append([])
            if goes_on:
                self._pending.append((number, state))
            for ending in g.ENDINGS:
                if ending == state.status:
                    self._endings[number] = ending
        return number

    def _situation(self, state: _Planned) -> object:
        """All that decides what happens next. Most of the table never changes, and is left out."""
        v = state.v
        first = self._first = self._first or v.copy()
        touched = compress(count(), map(is_not, v, first))
        changes = tuple([(slot, v[slot]) for slot in touched if v[slot] != first[slot]])
        frames = tuple(map(tuple, state.frames))
        at = (state.paused_at, state.result) if state.paused_at else (state.site, *state.offered)
        return changes, frames, at, state.phases, state.ended
