"""The odds of a story that uses a ruleset: its rehearsal, played in every way.

It is first solved for a player who always knows the position. That gives `random`, and the most
and least that anyone could achieve. Only if the seat may be in doubt are its beliefs followed.
"""

from __future__ import annotations

from functools import lru_cache

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, Limits
from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.odds.beliefs import Beliefs, certain, is_open
from questdeck_compiler.analysis.odds.bounds import bounded
from questdeck_compiler.analysis.odds.chart import Chart
from questdeck_compiler.analysis.odds.estimates import with_estimates
from questdeck_compiler.analysis.odds.figures import (
    Odds,
    Table,
    between,
    highest,
    inexact,
    lowest,
    narrowed,
)
from questdeck_compiler.analysis.odds.sight import Detail, Outline, SeatLuck, Sight
from questdeck_compiler.analysis.odds.stretches import Stretches
from questdeck_compiler.analysis.play.order import Order
from questdeck_compiler.analysis.play.positions import Reads
from questdeck_compiler.analysis.ruled.cast import defined, home_mission
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_REHEARSE = "rehearse <story> with <thing> at level <number>"


def characters(graph: g.Graph, story: g.Story, mission: str | None = None) -> dict[str, str]:
    """The title of each character who has odds in the story, by id."""
    cast = defined(_machine(graph, story, mission), "whoever may rehearse <story>", story)
    return {who.key: who.title for who in cast or () if who is not None}


def top_level(graph: g.Graph, story: g.Story, mission: str | None = None) -> int:
    return int(defined(_machine(graph, story, mission), "the top level") or 0)


def ruled_odds(
    graph: g.Graph,
    story: g.Story,
    character: str | None = None,
    level: int = 0,
    mission: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    *,
    estimate: bool = False,
) -> tuple[Table, tuple[str, ...]]:
    """The odds, and sentences that say what they assume.

    `character` is a card's id, and may be left out if the story has no more than one. With
    `estimate`, each figure that is not exact gets one.
    """
    machine = _machine(graph, story, mission)
    who = _character(machine, story, characters(graph, story, mission), character)
    top = top_level(graph, story, mission)
    if not 0 <= level <= top:
        levels = f"Levels go from 0 to {top}" if top else "This ruleset has only level 0"
        raise QuestdeckError(f"There is no level {level}. {levels}.")
    rehearsal = _Rehearsal(_stage(machine), story, who.key if who else None, level, limits)
    odds = rehearsal.odds()
    if estimate and any(inexact(odds)):
        odds = with_estimates(odds, machine, rehearsal.begin, rehearsal.seat, limits)
    assumptions = [
        "The story is played alone, outside a game.",
        plainly(defined(machine, "what a rehearsal assumes")),
        f"Player {rehearsal.seat + 1} makes every choice, and knows only what that seat sees."
        if rehearsal.is_shared
        else "",
        "But what another player chooses in secret, or at the same time, is left to chance."
        if rehearsal.has_rivals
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


class _Stage:
    """What all the rehearsals under one mission's rules share."""

    def __init__(self, plain: Machine) -> None:
        luck = SeatLuck(Order(plain.edition, shown=True))
        self.machine = Machine(plain.graph, mission=plain.mission, chance=luck, observer=luck)
        self._order, self._reads = Order(plain.edition), Reads(plain.edition)
        self._reads.sees_faces = True  # Who has seen a card bears on what is chosen.
        self._outlines: dict[int | None, Outline] = {}

    def outline(self, seat: int | None) -> Outline:
        if seat not in self._outlines:
            self._outlines[seat] = Outline(self.machine.world, self._order, self._reads, seat)
        return self._outlines[seat]


_stage = lru_cache(maxsize=2)(_Stage)


class _Rehearsal:
    def __init__(
        self, stage: _Stage, story: g.Story, who: str | None, level: int, limits: Limits
    ) -> None:
        self._stage, self._story, self._who, self._level = stage, story, who, level
        self._limits = limits
        self.seat = 0  # the first, unless another makes every decision
        self.is_shared = False  # whether several seats decide
        self.has_rivals = False  # whether some do so out of the seat's sight

    def begin(self, state: State) -> None:
        things, state.story = state.machine.world.things, self._story
        arguments = things[f"story:{self._story.id}"], things.get(self._who or ""), self._level
        state.begin(state.machine.program.actions[_REHEARSE], arguments)

    def odds(self) -> Table:
        stretches, chart = self._listed(self.seat)
        self.is_shared = len(stretches.deciders) > 1
        if stretches.deciders and not self.is_shared and self.seat not in stretches.deciders:
            (self.seat,) = stretches.deciders
            stretches, chart = self._listed(self.seat)
        self.has_rivals = stretches.has_rivals
        knowing = bounded(chart, self._story, self._limits)
        if not chart.limit and is_open(stretches):
            return knowing
        if chart.limit and stretches.has_shown_a_shuffle:
            # A player who picks at random has no use for the order of the cards.
            blind = bounded(self._listed(None)[1], self._story, self._limits)
            knowing = {
                ending: Odds(odds.best, odds.worst, narrowed(odds.random, blind[ending].random))
                for ending, odds in knowing.items()
            }
        reason = next((figure.reason for figure in inexact(knowing)), "")
        odds = {ending: _in_doubt(each, reason) for ending, each in knowing.items()}
        if chart.limit:
            return odds if stretches.has_draws else _tightest(knowing, odds)
        return _tightest(odds, self._believed()) if any(inexact(odds)) else odds

    def _stretches(self, sight: Sight) -> Stretches:
        return Stretches(self._stage.machine, self.begin, sight, self._limits)

    def _listed(self, seat: int | None) -> tuple[Stretches, Chart[int]]:
        stretches = self._stretches(self._stage.outline(seat))
        return stretches, Chart(0, stretches.onward, stretches.budget)

    def _believed(self) -> Table:
        stretches = self._stretches(Detail(self._stage.machine.world, self.seat))
        chart = Chart(certain(0), Beliefs(stretches).onward, stretches.budget)
        return bounded(chart, self._story, self._limits)


def _in_doubt(knowing: Odds, reason: str) -> Odds:
    """Anyone can pick at random, and nobody does better than a player who knows the position."""
    return Odds(
        between(lowest(knowing.random), highest(knowing.best), reason),
        between(lowest(knowing.worst), highest(knowing.random), reason),
        knowing.random,
    )


def _tightest(one: Table, other: Table) -> Table:
    return {
        ending: Odds(*map(narrowed, odds.by_player().values(), other[ending].by_player().values()))
        for ending, odds in one.items()
    }
