"""Makes a suspected fault happen in the interpreter, by finding the choices and rolls for it.

An observer hears of each statement of the story. So the search sees play leave the route, and sets
assumed values as a chapter opens after a wait: the only time at which the rest of the game is free
to have made them so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, Literal

from msgspec.structs import replace

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Fork
from questdeck_compiler.analysis.ruled.assumptions import Reprints, Table
from questdeck_compiler.analysis.ruled.effects import disturbs
from questdeck_compiler.analysis.ruled.knowledge import Facts
from questdeck_compiler.analysis.ruled.search import Leg, Search
from questdeck_compiler.analysis.ruled.steps import Lowered, Store, Wait
from questdeck_dsl.diagnostics import Premise, Witness
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.chance import Chance, Odometer
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

# Stretches of play, from one decision to the next, tried for one route and for one story.
_TRIES_PER_ROUTE = 150
_TRIES_PER_STORY = 6_000
_LONGEST_ROLLS = 2_000
_LOOP_STEPS = 24  # followed inside a trap, since a line there that fails is another fault
# What a play must do at the end of its route. A ruleset need not go on after a wait, so a loop with
# one is a trap only if play is seen to.
Goal = Literal["stop", "loop", "loop through a wait"]


class _OffRoute(Exception):
    pass


class _Arrived(Exception):
    pass


class _Progress(Observer, Chance):
    """How far one state has come along a route. Its dice show what `odometer` says."""

    on_step: Callable[[State, _Progress, int, Thing | None], None]
    odometer: Odometer
    passed = 0  # marked steps
    letters: tuple[str, ...] = ()
    faces: tuple[int, ...] = ()
    assumes: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    opened = 0  # chapters
    applied: tuple[tuple[int, int], ...] = ()  # the place and quantity of each assumption made
    reprinted: tuple[tuple[Thing, str, Any], ...] = ()
    caught: _Progress | None = None  # as it was on entering the trap
    has_waited = False  # since then

    def __init__(self, lowered: Lowered) -> None:
        self._lowered = lowered
        self._entries = {id(each): step for step, each in enumerate(lowered.story.chapters)}

    def chapter_opened(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        self.opened += 1
        self._pass(s, self._entries.get(id(chapter)), you)

    def chapter_statement(self, s: State, node: g.Statement, you: Thing | None) -> None:
        self._pass(s, self._lowered.marks.get(id(node)), you)

    def chapter_ran_out(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        self._pass(s, self._lowered.ends.get(id(chapter)), you)

    def _pass(self, state: State, step: int | None, you: Thing | None) -> None:
        if step is not None:
            self.on_step(state, self, step, you)

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        if len(self.faces) + count > _LONGEST_ROLLS:
            raise _OffRoute
        faces = tuple(_face(self.odometer.outcome(sides), sides) for _ in range(count))
        self.faces += faces
        return faces


_Outcome = tuple[State, _Progress, bool]  # and whether it shows the fault


def _face(turn: int, sides: int) -> int:
    """The highest first and then the lowest, which between them settle most checks."""
    return sides if turn == 0 else turn


class Replay:
    def __init__(self, search: Search, mission: str | None) -> None:
        self._search, self._lowered, self._mission = search, search.lowered, mission
        lowered = self._lowered
        self._machine = Machine(lowered.around.graph, mission=mission, observer=_Progress(lowered))
        self.marked = {*lowered.marks.values(), *lowered.ends.values()}
        self.marked.update(range(len(lowered.story.chapters)))
        self._left = _TRIES_PER_STORY

    def witness(self, routes: list[list[Leg]], goal: Goal) -> Witness | None:
        """A play along one of the routes; one that assumes nothing, if that can be found."""
        for effort in ("nothing", "conditions", "highest", "lowest"):
            for route in routes:
                assumed = self._assumed(route, effort)
                if route[0].step != self._lowered.start or (effort != "nothing" and not assumed):
                    continue
                found = self._attempt(route, assumed, goal)
                if found is not None:
                    found = self._with_fewer_assumptions(found, route, assumed, goal)
                    story, mission = self._lowered.story.id, self._mission or ""
                    play = Witness(story, found.letters, found.faces, found.assumes, mission)
                    return replace(play, premises=found.premises)
        return None

    def _attempt(self, route: list[Leg], assumed: dict[int, Facts], goal: Goal) -> _Progress | None:
        attempt = _Attempt(self._search, route, self.marked, assumed, goal)
        found = attempt.run(self._machine, min(self._left, _TRIES_PER_ROUTE + len(route)))
        self._left -= attempt.tries
        return found

    def _with_fewer_assumptions(
        self, found: _Progress, route: list[Leg], assumed: dict[int, Facts], goal: Goal
    ) -> _Progress:
        for spare in found.applied:
            if len(found.applied) == 1:
                break
            fewer: dict[int, Facts] = {}
            for place, index in found.applied:
                if (place, index) != spare:
                    fewer.setdefault(place, {})[index] = assumed[place][index]
            found = self._attempt(route, fewer, goal) or found
        return found

    def _assumed(self, route: list[Leg], effort: str) -> dict[int, Facts]:
        """For each chapter that opens after a wait, by its place on the route, what to assume."""
        lowered, known = self._lowered, self._search.knowledge
        assumed: dict[int, Facts] = {}
        wanted: Facts = {}
        stored: set[int] = set()  # by the chapter itself, so later facts are not about its opening
        for place, leg in enumerate(route if effort != "nothing" else ()):
            step = lowered.steps[leg.step]
            if isinstance(step, Wait) and place + 1 < len(route):
                wanted = assumed[place + 1] = {}
                stored.clear()
            elif isinstance(step, Store):
                stored.add(step.target)
            for index, values in leg.facts.items():
                if index in stored:
                    continue
                so_far = wanted.get(index, known.quantities[index].usual)
                wanted[index] = r.common(so_far, values) or so_far
            if isinstance(step, Fork) and effort != "conditions":
                self._to_extremes(step, wanted, -1 if effort == "highest" else 0)
        return assumed if any(assumed.values()) else {}

    def _to_extremes(self, fork: Fork, wanted: Facts, end: int) -> None:
        """What an action answers is not followed, so try the ends of the ranges that it reads."""
        around, terms = self._lowered.around, self._lowered.terms
        for condition in (each for each in fork.conditions if not around.is_repeatable(each)):
            for subject in around.changes:
                index = terms.quantity(subject)
                quantity = terms.quantities[index]
                extreme = wanted.get(index, quantity.usual)[end][end]
                named = isinstance(subject, g.Member) and frozenset([f"field:{subject.field}"])
                if named and abs(extreme) < r.FAR and disturbs(named, around.reads(condition)):
                    wanted[index] = r.only(extreme)


class _Attempt:
    """A depth-first search for one route, which tries the latest roll or choice again first."""

    def __init__(
        self,
        search: Search,
        route: list[Leg],
        marked: set[int],
        assumed: dict[int, Facts],
        goal: Goal,
    ) -> None:
        self._lowered, self._known = search.lowered, search.knowledge
        self._route, self._assumed, self._goal = route, assumed, goal
        self._places = [place for place, leg in enumerate(route) if leg.step in marked]
        self._originals: Reprints = {}
        self.tries = 0

    def run(self, machine: Machine, most: int) -> _Progress | None:
        start = _Progress(self._lowered)
        start.on_step = self._passing
        # With a log, since a text that cannot be worked out stops a real play.
        pending = [self._outcomes(State(machine, 0, (), True), start, None)]
        try:
            while pending and self.tries < most:
                outcome = next(pending[-1], None)
                if outcome is None:
                    pending.pop()
                    continue
                state, progress, arrived = outcome
                if arrived:
                    return progress.caught or progress
                if state.offered:
                    pending.append(self._after_decision(state, progress))
            return None
        finally:
            self._reprint(())

    def _after_decision(self, state: State, progress: _Progress) -> Iterator[_Outcome]:
        passed = 0 if progress.caught else progress.passed
        leg = self._route[self._places[passed - 1] if passed else 0]
        step = self._lowered.steps[leg.step]
        ours = isinstance(step, Ask) and state.site is not None and state.site.id == step.choice.id
        for index, (option, _) in enumerate(state.offered):
            if not ours or option.position == leg.position:
                yield from self._outcomes(state, progress, index)

    def _outcomes(self, before: State, so_far: _Progress, index: int | None) -> Iterator[_Outcome]:
        """Play on to the next decision, once for each way that the dice can fall."""
        odometer = Odometer()
        for _ in odometer:
            self.tries += 1
            state, progress = before.copy(), copy(so_far)
            state.observer, state.chance, progress.odometer = progress, progress, odometer
            self._reprint(progress.reprinted)
            try:
                if index is None:
                    state.begin_game(self._lowered.story.id)
                else:
                    progress.letters += (state.letter(index),)
                    state.apply(index)
                if state.offered:  # Real play stops where a decision cannot be put into words.
                    state.choices(), state.prompt
                arrived = not progress.caught and self._is_stuck_there(state)
            except _Arrived:
                arrived = True
            except (_OffRoute, QuestdeckError):
                state.offered, arrived = [], False
            yield state, progress, arrived

    def _is_stuck_there(self, state: State) -> bool:
        step = self._lowered.steps[self._route[-1].step]
        if isinstance(step, FallOff):
            return (state.stuck, state.stuck_at) == ("dead-end", step.chapter.origin)
        stuck = (state.stuck, state.stuck_at)
        is_empty = isinstance(step, Ask) and stuck == ("no-option", step.choice.origin)
        return is_empty and self._goal == "stop"

    def _passing(self, state: State, progress: _Progress, at: int, you: Thing | None) -> None:
        if progress.caught:
            progress.passed += 1
            if progress.passed > len(self._places) + _LOOP_STEPS:
                if progress.has_waited or self._goal == "loop":
                    raise _Arrived
                if progress.passed > len(self._places) + 3 * _LOOP_STEPS:
                    raise _OffRoute
            progress.has_waited |= isinstance(self._lowered.steps[at], Wait)
            return
        if progress.passed == len(self._places):
            raise _OffRoute
        place = self._places[progress.passed]
        if self._route[place].step != at:
            raise _OffRoute
        progress.passed += 1
        table, step = Table(self._lowered, self._known, state, you), self._lowered.steps[at]
        for index, wanted in self._assumed.get(place, {}).items():
            assert isinstance(step, Enter)
            opens = f" when chapter {step.chapter.label} opens"
            before = state.v.copy()
            if changes := table.assume(index, wanted):
                progress.premises += (table.premise(progress.opened, changes, before),)
                progress.assumes += tuple(change + opens for change in changes)
                progress.applied += ((place, index),)
        self._originals = table.reprints | self._originals
        progress.reprinted += tuple((*key, getattr(*key)) for key in table.reprints)
        if self._goal != "stop" and place == len(self._route) - 1:
            # Only from a state that the search followed is it proved that nothing leads out.
            inside = all(table.has(*fact) for fact in self._route[-1].facts.items())
            if isinstance(step, Wait) and step.written:
                inside &= table.can_judge(self._lowered.simple[step.written.condition])
            if not inside or (isinstance(step, Wait) and self._goal == "loop"):
                raise _Arrived if inside else _OffRoute
            progress.caught, progress.has_waited = copy(progress), isinstance(step, Wait)

    def _reprint(self, changes: tuple[tuple[Thing, str, Any], ...]) -> None:
        for (thing, attribute), value in self._originals.items():
            setattr(thing, attribute, value)
        for thing, attribute, value in changes:
            setattr(thing, attribute, value)
