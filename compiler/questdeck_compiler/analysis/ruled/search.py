"""Lists every step that play may reach, with what may be known there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.flow import Ask, FallOff, Fork
from questdeck_compiler.analysis.limits import LimitReached, Limits, too_many_situations
from questdeck_compiler.analysis.ruled.effects import LEAVES
from questdeck_compiler.analysis.ruled.knowledge import Facts, Knowledge
from questdeck_compiler.analysis.ruled.steps import Act, Lowered, Store, Wait
from questdeck_compiler.analysis.ruled.terms import quantities_in
from questdeck_runtime.graph import nodes as g

# A state here costs about as much as this many of a story that stands alone.
_STATE_COST = 8
_MOVE_COST = 20


class Leg(NamedTuple):
    """One step of a route, the exit taken from it, and what is known just after."""

    step: int
    position: int
    facts: Facts


class Search:
    """`stops` has, for each dead end and empty choice, the states that may stop there."""

    def __init__(self, lowered: Lowered, limits: Limits) -> None:
        limits = limits.for_chapters(len(lowered.story.chapters))
        self.lowered = lowered
        self._budget = limits.work_budget()
        self._most = limits.states // _STATE_COST
        self.knowledge = Knowledge(lowered, self._budget)
        self.states: list[tuple[int, Facts]] = []
        self.taken: dict[int, set[int]] = {}
        self.stops: dict[int, list[tuple[int, Facts]]] = defaultdict(list)
        self.limit = ""
        self._arrivals: list[tuple[int, Leg] | None] = []
        self._successors: list[list[int]] = []
        self._numbers: dict[object, int] = {}
        self._open_exits = cache(self._exits_that_may_run)
        self._loops = self._loops_without_waits()
        try:
            self._live = self._liveness()
            self._run()
        except LimitReached as reached:
            self.limit = str(reached)

    def reads(self, at: int) -> list[int]:
        step, formulas = self.lowered.steps[at], self.lowered.formulas.get(at, ())
        if isinstance(step, Wait):
            return [index for index in quantities_in(step.goal) if index in self.knowledge.own]
        return [index for formula in formulas for index in quantities_in(formula)]

    def _liveness(self) -> list[set[int]]:
        """The quantities whose value on arriving at each step a condition may yet depend on."""
        steps = self.lowered.steps
        before: list[list[int]] = [[] for _ in steps]
        for at, step in enumerate(steps):
            for target in step.exits:
                before[target].append(at)
        live: list[set[int]] = [set() for _ in steps]
        pending = [(at, index) for at in range(len(steps)) for index in self.reads(at)]
        while pending:
            at, index = pending.pop()
            if index in live[at]:
                continue
            live[at].add(index)
            self._budget.spend(2)
            for source in before[at]:
                step = steps[source]
                if isinstance(step, Store) and step.target == index:
                    pending += [(source, part) for part, _ in step.value.terms]
                elif index not in self.knowledge.forgotten(source):
                    pending.append((source, index))
        return live

    def _reach(self, at: int, facts: Facts, arrival: tuple[int, Leg] | None) -> int:
        live, quantities = self._live[at], self.knowledge.quantities
        kept = {i: v for i, v in facts.items() if i in live and v != quantities[i].bounds}
        self._budget.spend(_MOVE_COST + len(facts))
        number = self._numbers.setdefault((at, frozenset(kept.items())), len(self.states))
        if number == len(self.states):
            if number >= self._most:
                raise too_many_situations(self._most)
            self.states.append((at, kept))
            self._arrivals.append(arrival)
        return number

    def _moves(self, at: int, facts: Facts) -> Iterator[tuple[int, Facts]]:
        step, known = self.lowered.steps[at], self.knowledge
        for position, after in known.moves(at, facts):
            if position in self._open_exits(at):
                yield position, after
                # A loop may be closed for just some of the values that lie outside the story.
                if isinstance(step, Ask) and step.exits[position] in self._loops.get(at, ()):
                    yield position, known.with_fewest_options(at, position, after)

    def _exits_that_may_run(self, at: int) -> list[int]:
        step = self.lowered.steps[at]
        parts: Sequence[g.Node | None] = ()
        if isinstance(step, Ask | Fork):
            parts = step.choice.options if isinstance(step, Ask) else step.branches
        elif isinstance(step, Wait):
            parts = (self.lowered.story.chapters[step.exits[0]],)
        dead = [
            n for n, part in enumerate(parts) if part and not self.lowered.outside.may_run(part)
        ]
        return [position for position in range(len(step.exits)) if position not in dead]

    def _loops_without_waits(self) -> dict[int, set[int]]:
        steps = self.lowered.steps

        def onward(at: int) -> tuple[int, ...]:
            return () if isinstance(steps[at], Wait) else steps[at].exits

        loops = map(set, components(range(len(self.lowered.story.chapters)), onward))
        return {at: loop for loop in loops for at in loop if len(loop) > 1}

    def _run(self) -> None:
        outside = self.lowered.outside
        self._reach(self.lowered.start, self.knowledge.at_start(), None)
        for door in self.lowered.side_doors:
            self._reach(door, {}, None)
        for state, (at, facts) in enumerate(self.states):  # grows as it goes
            step, onward = self.lowered.steps[at], []
            taken: set[int] = set()
            if isinstance(step, FallOff) and outside.may_run_out(step.chapter):
                self.stops[at].append((state, facts))
            elif isinstance(step, Ask) and outside.may_run(step.choice):
                self.taken.setdefault(at, set())
                self.stops[at] += [(state, f) for f in self.knowledge.without_options(at, facts)]
            for position, after in self._moves(at, facts):
                taken.add(position)
                arrival = (state, Leg(at, position, after))
                onward.append(self._reach(step.exits[position], after, arrival))
            if taken and isinstance(step, Fork | Ask):
                self.taken.setdefault(at, set()).update(taken)
            if isinstance(step, Wait) and not onward and not step.optional:
                onward.append(state)
            self._successors.append(onward)

    def route(self, state: int, facts: Facts) -> list[Leg]:
        legs = [Leg(self.states[state][0], 0, facts)]
        while (arrival := self._arrivals[state]) is not None:
            state, leg = arrival
            legs.append(leg)
        return legs[::-1]

    def closed_loops(self) -> Iterator[list[int]]:
        """Sets of states that lead to each other and nowhere else, whatever the game does."""
        followed = self._successors

        def successors(state: int) -> list[int]:
            return followed[state] if state < len(followed) else []

        for members in components([0] if self.states else [], successors):
            beyond = {target for state in members for target in successors(state)}
            if beyond == set(members) and not self._has_way_out(members):
                yield sorted(members)

    def _has_way_out(self, members: list[int]) -> bool:
        steps = [self.lowered.steps[self.states[state][0]] for state in members]
        waits = [step for step in steps if isinstance(step, Wait)]
        acts = [step for step in steps if isinstance(step, Act)]
        if waits:  # The game goes on meanwhile, so a card that ends a turn frees nobody.
            may_give_up = self.lowered.shared or any(wait.optional for wait in waits)
            return may_give_up or any(act.leaves for act in acts)
        return any(LEAVES in act.writes for act in acts)
