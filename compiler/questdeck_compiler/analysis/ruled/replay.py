"""Makes a suspected fault happen in the interpreter, by finding the choices and rolls for it.

The story is played with a silent line before each statement. Through those lines the search sees
play leave the route, and sets assumed values as a chapter opens after a wait: the only time at
which the rest of the game is free to have made them so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Fork
from questdeck_compiler.analysis.ruled import ranges as r
from questdeck_compiler.analysis.ruled.assumptions import Reprints, Table
from questdeck_compiler.analysis.ruled.effects import disturbs
from questdeck_compiler.analysis.ruled.knowledge import Facts
from questdeck_compiler.analysis.ruled.search import Leg, Search
from questdeck_compiler.analysis.ruled.steps import Lowered, Store, Wait
from questdeck_dsl.diagnostics import Premise, Witness
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.letters import letter
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_MARK = "\0step"
# Stretches of play, from one decision to the next, tried for one route and for one story.
_TRIES_PER_ROUTE = 150
_TRIES_PER_STORY = 6_000
_LONGEST_ROLLS = 2_000


class _OffRoute(Exception):
    pass


class _Arrived(Exception):
    pass


class _Watched(State):
    """Reports each mark, and rolls what `plan` says: for each die, its turn in `_face`."""

    watcher: Callable[[_Watched, int, Thing | None], None]
    plan: list[list[int]]
    rolled = 0  # dice of the plan used so far
    passed = 0  # marks
    letters: tuple[str, ...] = ()
    faces: tuple[int, ...] = ()
    assumes: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    opened = 0  # chapters
    applied: tuple[tuple[int, int], ...] = ()  # the place and quantity of each assumption made
    reprinted: tuple[tuple[Thing, str, Any], ...] = ()

    def fork(self) -> _Watched:
        twin = object.__new__(_Watched)
        twin.__dict__ = self.copy().__dict__
        return twin

    def say(self, kind: object, parts: tuple[Any, ...], cause: object) -> None:
        self.opened += kind == "chapter"
        if parts and parts[0] == _MARK:
            self.watcher(self, parts[1], parts[2])

    def roll(self, count: int, sides: int) -> int:
        if len(self.faces) + count > _LONGEST_ROLLS:
            raise _OffRoute
        for _ in range(count):
            if self.rolled == len(self.plan):
                self.plan.append([0, sides])
            self.faces += (_face(self.plan[self.rolled][0], sides),)
            self.rolled += 1
        return sum(self.faces[len(self.faces) - count :])


def _face(turn: int, sides: int) -> int:
    """The highest first and then the lowest, which between them settle most checks."""
    return sides if turn == 0 else turn


class Replay:
    def __init__(self, search: Search, mission: str | None) -> None:
        self._search, self._lowered, self._mission = search, search.lowered, mission
        lowered = self._lowered
        self._machine = Machine(_marked_graph(lowered), mission=mission)
        self.marked = {*lowered.marks.values(), *lowered.ends.values()}
        self.marked.update(range(len(lowered.story.chapters)))
        self._left = _TRIES_PER_STORY

    def witness(self, routes: list[list[Leg]], *, stops: bool) -> Witness | None:
        """A play along one of the routes; one that assumes nothing, if that can be found."""
        for effort in ("nothing", "conditions", "highest", "lowest"):
            for route in routes:
                assumed = self._assumed(route, effort)
                if route[0].step != self._lowered.start or (effort != "nothing" and not assumed):
                    continue
                found = self._attempt(route, assumed, stops)
                if found is not None:
                    found = self._with_fewer_assumptions(found, route, assumed, stops)
                    story, mission = self._lowered.story.id, self._mission or ""
                    play = Witness(story, found.letters, found.faces, found.assumes, mission)
                    return replace(play, premises=found.premises)
        return None

    def _attempt(self, route: list[Leg], assumed: dict[int, Facts], stops: bool) -> _Watched | None:
        attempt = _Attempt(self._search, route, self.marked, assumed, stops)
        found = attempt.run(self._machine, min(self._left, _TRIES_PER_ROUTE + len(route)))
        self._left -= attempt.tries
        return found

    def _with_fewer_assumptions(
        self, found: _Watched, route: list[Leg], assumed: dict[int, Facts], stops: bool
    ) -> _Watched:
        for spare in found.applied:
            if len(found.applied) == 1:
                break
            fewer: dict[int, Facts] = {}
            for place, index in found.applied:
                if (place, index) != spare:
                    fewer.setdefault(place, {})[index] = assumed[place][index]
            found = self._attempt(route, fewer, stops) or found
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
        stops: bool,
    ) -> None:
        self._lowered, self._known = search.lowered, search.knowledge
        self._route, self._assumed, self._stops = route, assumed, stops
        self._places = [place for place, leg in enumerate(route) if leg.step in marked]
        self._originals: Reprints = {}
        self.tries = 0

    def run(self, machine: Machine, most: int) -> _Watched | None:
        start = _Watched(machine, 0, (), True)
        start.watcher, start.story = self._passing, machine.story(self._lowered.story.id)
        pending = [self._outcomes(start, None)]
        try:
            while pending and self.tries < most:
                state, arrived = next(pending[-1], (start, None))
                if arrived is None:
                    pending.pop()
                elif arrived:
                    return state
                elif state.offered:
                    pending.append(self._after_decision(state))
            return None
        finally:
            self._reprint(())

    def _after_decision(self, state: _Watched) -> Iterator[tuple[_Watched, bool]]:
        leg = self._route[self._places[state.passed - 1]] if state.passed else self._route[0]
        step = self._lowered.steps[leg.step]
        ours = isinstance(step, Ask) and state.site is not None and state.site.id == step.choice.id
        for index, (option, _) in enumerate(state.offered):
            if not ours or option.position == leg.position:
                yield from self._outcomes(state, index)

    def _outcomes(self, before: _Watched, index: int | None) -> Iterator[tuple[_Watched, bool]]:
        """Play on to the next decision, once for each way that the dice can fall."""
        plan: list[list[int]] = []
        while True:
            self.tries += 1
            state = before.fork()
            state.plan, state.rolled = plan, 0
            self._reprint(state.reprinted)
            try:
                self._advance(state, index)
                arrived = self._is_stuck_there(state)
            except _Arrived:
                arrived = True
            except (_OffRoute, QuestdeckError):
                state.offered, arrived = [], False
            yield state, arrived
            del plan[state.rolled :]
            while plan and plan[-1][0] == plan[-1][1] - 1:
                plan.pop()
            if not plan:
                return
            plan[-1][0] += 1

    def _advance(self, state: _Watched, index: int | None) -> None:
        if index is None:
            tale = state.machine.world.things[f"story:{self._lowered.story.id}"]
            state.begin(state.machine.program.actions["try <story> alone"], (tale,))
        else:
            fixed = state.site is not None and state.site.fixed
            state.letters += (letter(state.offered[index][0].position if fixed else index),)
            state.apply(index)

    def _is_stuck_there(self, state: _Watched) -> bool:
        step = self._lowered.steps[self._route[-1].step]
        if isinstance(step, FallOff):
            return (state.stuck, state.stuck_at) == ("dead-end", step.chapter.origin)
        stuck = (state.stuck, state.stuck_at)
        return self._stops and isinstance(step, Ask) and stuck == ("no-option", step.choice.origin)

    def _passing(self, state: _Watched, at: int, you: Thing | None) -> None:
        if state.passed == len(self._places):
            raise _OffRoute
        place = self._places[state.passed]
        if self._route[place].step != at:
            raise _OffRoute
        state.passed += 1
        table, step = Table(self._lowered, self._known, state, you), self._lowered.steps[at]
        for index, wanted in self._assumed.get(place, {}).items():
            assert isinstance(step, Enter)
            opens = f" when chapter {step.chapter.label} opens"
            before = state.v.copy()
            if changes := table.assume(index, wanted):
                state.premises += (table.premise(state.opened, changes, before),)
                state.assumes += tuple(change + opens for change in changes)
                state.applied += ((place, index),)
        self._originals = table.reprints | self._originals
        state.reprinted += tuple((*key, getattr(*key)) for key in table.reprints)
        if not self._stops and place == len(self._route) - 1:
            # Only from a state that the search followed is it proved that nothing leads out.
            inside = all(table.has(*fact) for fact in self._route[-1].facts.items())
            raise _Arrived if inside else _OffRoute

    def _reprint(self, changes: tuple[tuple[Thing, str, Any], ...]) -> None:
        for (thing, attribute), value in self._originals.items():
            setattr(thing, attribute, value)
        for thing, attribute, value in changes:
            setattr(thing, attribute, value)


def _marked_graph(lowered: Lowered) -> g.Graph:
    def mark(origin: g.Origin, step: int) -> g.Prose:
        return g.Prose(origin, "", g.Text("", (_MARK, g.Constant(step), g.Local(g.YOU))))

    def block(body: g.Block) -> g.Block:
        marked: list[g.Statement] = []
        for node in body:
            if id(node) in lowered.marks:
                marked.append(mark(node.origin, lowered.marks[id(node)]))
            marked.append(inside(node))
        return tuple(marked)

    def inside(node: Any) -> Any:
        match node:
            case g.If():
                return replace(node, branches=tuple(map(inside, node.branches)))
            case g.Choice():
                return replace(node, options=tuple(map(inside, node.options)))
            case g.Check():
                return replace(node, success=inside(node.success), failure=inside(node.failure))
        return replace(node, body=block(node.body)) if hasattr(node, "body") else node

    story, graph = lowered.story, lowered.around.graph
    chapters = []
    for index, chapter in enumerate(story.chapters):
        first, last = mark(chapter.origin, index), mark(chapter.origin, lowered.ends[id(chapter)])
        chapters.append(replace(chapter, body=(first, *block(chapter.body), last)))
    watched = replace(story, chapters=tuple(chapters))
    layers = [
        replace(layer, stories=tuple(watched if each is story else each for each in layer.stories))
        for layer in graph.layers
    ]
    return replace(graph, layers=tuple(layers))
