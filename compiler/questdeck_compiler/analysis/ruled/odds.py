"""Exact odds for a story that uses a ruleset: its rehearsal, played in every way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress, count
from math import lcm
from operator import is_not
from typing import Any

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
from questdeck_runtime.vm.chance import Chance, Odometer
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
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
        if plays.chance.has_shuffled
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


class _EveryRoll(Chance):
    """Follows each die and random pick in every way. Shuffles follow the seed."""

    may_pause = True

    def __init__(self) -> None:
        self.odometer = Odometer()
        self.has_shuffled = False

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        return [self.pick(s, range(1, sides + 1)) for _ in range(count)]

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        if self.odometer.used == _LONGEST_ROLLS:
            raise LimitReached(f"it can roll over {_LONGEST_ROLLS} times in one go")
        return items[self.odometer.outcome(len(items))]

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        self.has_shuffled |= len(pile) > 1
        super().shuffle(s, pile)

    def is_pausing(self) -> bool:
        return self.odometer.used >= _ROLLS_BEFORE_PAUSE


class _Rehearsal:
    """The `Plays` of a rehearsal: each decision, and after each option the chance that follows."""

    def __init__(
        self, machine: Machine, story: g.Story, who: Thing | None, level: int, limits: Limits
    ) -> None:
        self.successors: list[list[int]] = []
        self.chance = _EveryRoll()
        self._weights: dict[int, list[int]] = {}  # only where chance decides
        self._endings: dict[int, g.Ending] = {}
        self._numbers: dict[object, int] = {}
        self._pending: list[tuple[int, State]] = []
        self._first: list[object] = []
        self._most = limits.states // _STATE_COST
        self._budget = limits.work_budget()
        start = State(machine, 0, (), False)
        start.story, start.chance, start.observer = story, self.chance, None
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

    def _chance(self, before: State, advance: Callable[[State], object]) -> int:
        number = len(self.successors)
        self.successors.append([])
        outcomes = [(self._number(after), ways) for after, ways in self._outcomes(before, advance)]
        whole = lcm(*[ways for _, ways in outcomes])
        self.successors[number] = [target for target, _ in outcomes]
        self._weights[number] = [whole // ways for _, ways in outcomes]
        return number

    def _outcomes(
        self, before: State, advance: Callable[[State], object]
    ) -> Iterator[tuple[State, int]]:
        """Play on to the next decision in every way, each with a chance of one in so many."""
        odometer = self.chance.odometer
        for _ in odometer:
            state = before.copy()
            # The same shuffles in every stretch, so that equal tables have equal futures.
            state.generator = 1
            advance(state)
            self._budget.spend(_STRETCH_COST + odometer.used)
            yield state, odometer.rarity

    def _number(self, state: State) -> int:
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

    def _situation(self, state: State) -> object:
        """All that decides what happens next. Most of the table never changes, and is left out."""
        v = state.v
        first = self._first = self._first or v.copy()
        touched = compress(count(), map(is_not, v, first))
        changes = tuple([(slot, v[slot]) for slot in touched if v[slot] != first[slot]])
        frames = tuple(map(tuple, state.frames))
        at = (state.paused_at, state.result) if state.paused_at else (state.site, *state.offered)
        return changes, frames, at, state.phases, state.ended
