"""Lowers a story that uses a ruleset to a flow, with steps for what only a ruleset can do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import (
    NO_INPUTS,
    Ask,
    Builder,
    FallOff,
    Fork,
    Other,
    Step,
    assigned,
)
from questdeck_compiler.analysis.ruled.effects import (
    EVERYTHING,
    GOALS,
    LEAVES,
    Keys,
    Surroundings,
    key_of,
)
from questdeck_compiler.analysis.ruled.normal_form import Names, exactly, simplified
from questdeck_compiler.analysis.ruled.outside import Outside
from questdeck_compiler.analysis.ruled.terms import (
    ALWAYS,
    Formula,
    Sum,
    Terms,
    any_of,
    is_condition,
)
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# After these words in a gate, a condition is what the chapter waits for.
_WAITING_WORDS = ("once", "when")
_ALONE = g.Call("try <story> alone", ())


class Act(Step, frozen=True):
    """Runs the ruleset's code, and then takes any exit. `leaves` if that code itself may leave."""

    writes: Keys
    leaves: bool = False


class Store(Step, frozen=True):
    target: int
    value: Sum
    writes: Keys


class Split(Step, frozen=True):
    """A fork that is not written as one, such as the test of a loop."""


class Wait(Step, frozen=True):
    """The ruleset opens the chapter when it likes, if the goal holds. An `optional` one may not."""

    goal: Formula = ALWAYS
    written: g.Deferred | None = None
    optional: bool = False


class _Scope(Struct, frozen=True):
    names: Names
    loop_exit: int | None = None
    phases: tuple[tuple[str, int], ...] = ()


class Lowered(Builder):
    """Step `n` enters chapter `n`. Play begins at `start`, with a wait.

    `formulas` has the conditions of each fork, split and choice. `marks` has the first step of a
    statement and `ends` the last of a chapter, by `id`. `home` has the chapter of each step.
    `side_doors` are waits for the chapters that other code may open at any time.

    A story that may be read again leads back to its opening. If one reading may also begin before
    another is over, it is `shared`: nothing is known of its variables after a wait.

    Without `is_read`, the game may never read the story, which is then judged as it plays alone.
    """

    def __init__(self, story: g.Story, around: Surroundings, *, is_read: bool = True) -> None:
        super().__init__(story)
        self._is_read = is_read
        self.around, self.outside = around, Outside(around.graph, story)
        self.terms = Terms(around, self.outside)
        self.home = list(range(len(story.chapters)))
        self.formulas: dict[int, tuple[Formula, ...]] = {}
        self.written: dict[g.Expression, Formula] = {}
        self.simple: dict[g.Expression, g.Expression] = {}
        self.stores: dict[int, set[int]] = {}  # by quantity, the `id` of each assignment to it
        self.deeds: list[g.Do] = []
        self.marks: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        self._chapter = 0
        self._scope = _Scope({g.THIS: g.Named(f"story:{story.id}")})
        self.start = self.add(Wait((0,), NO_INPUTS))
        self.side_doors = [
            self.add(Wait((index,), NO_INPUTS))
            for index, chapter in enumerate(story.chapters)
            if self.outside.is_loose(chapter)
        ]
        is_read_again = not self.outside.is_read_once
        self.shared = is_read_again and (bool(self.side_doors) or self._may_overlap())
        self._restarts = is_read_again and not self.shared
        again = Wait((0,), NO_INPUTS, optional=True) if self._restarts else Step((), NO_INPUTS)
        self._stop = self.add(again)
        self.build()

    def _may_overlap(self) -> bool:
        return EVERYTHING in self.around.writes(self.story.chapters) or any(
            (isinstance(node, g.Goto) and node.gate) or (isinstance(node, g.End) and node.epilogue)
            for node in walk(self.story.chapters)
        )

    def add(self, step: Step, *formulas: Formula) -> int:
        if isinstance(step, Ask):
            formulas = tuple(map(self._offer, step.choice.options))
        elif isinstance(step, Fork):
            formulas = tuple(map(self._formula, step.conditions))
        elif isinstance(step, FallOff):
            self.ends[id(step.chapter)] = len(self.steps)
        self.home.append(self._chapter)
        if formulas:
            self.formulas[len(self.steps)] = formulas
        return super().add(step)

    def chapter(self, chapter: g.Chapter) -> int:
        self._chapter = self.entries[chapter.label]
        return super().chapter(chapter)

    def statement(self, node: g.Statement, after: int) -> int:
        known, first = len(self.steps), super().statement(node, after)
        if isinstance(node, g.Check):
            first = self._acting(node.condition, first)
        if first >= known:
            self.marks[id(node)] = first
            self.deeds += [node] if isinstance(node, g.Do) else []
        return first

    def option(self, option: g.Option, after: int) -> int:
        first = super().option(option, after)
        return self._take_one(option.name, option.source, first) if option.source else first

    def other(self, node: Other, after: int) -> int:
        scope = self._scope
        match node:
            case g.Goto():
                return self._wait(node.chapter, node.gate, optional=False)
            case g.End(epilogue=str(label)):
                return self._wait(label, node.gate, optional=True)
            case g.End() | g.Return():
                return self._stop
            case g.Assign():
                stored = self._assign(node.target, assigned(node), after, node)
                return self._acting((node.value, node.target), stored)
            case g.Do() if self.around.always_leaves(node.action):
                return self._acting(node, self._stop)
            case g.Do() | g.Announce():
                return self._acting(node, after)
            case g.Pick():
                return self._take_one(node.name, node.source, after)
            case g.Repeat() | g.ForEach():
                return self._loop(node, after)
            case g.Break():
                assert scope.loop_exit is not None
                return scope.loop_exit
            case g.As():
                who = g.Local(f"#as{node.origin[1]}")
                with self._within(replace(scope, names={**scope.names, g.YOU: who})):
                    first = self.block(node.body, after)
                return self._acting(node.who, self._store(who, Sum((), r.ANYTHING), first))
            case g.Phase():
                # Steps that write nothing, but `during` must be asked afresh after them.
                done = self.add(Act((after,), NO_INPUTS, frozenset()))
                with self._within(replace(scope, phases=(*scope.phases, (node.name, done)))):
                    first = self.block(node.body, done)
                return self.add(Act((first,), NO_INPUTS, frozenset()))
            case g.Leave():
                return dict(scope.phases).get(node.name, self._stop)
            case g.Cite() | g.Expect():
                return after
            case _:
                assert_never(node)

    @contextmanager
    def _within(self, scope: _Scope) -> Iterator[None]:
        outer, self._scope = self._scope, scope
        yield
        self._scope = outer

    def _simple(self, node: g.Expression) -> g.Expression:
        self.terms.shifting = self.around.writes(node) - {LEAVES}
        return simplified(self.around, node, self._scope.names)

    def _formula(self, node: g.Expression) -> Formula:
        simple = self.simple[node] = self._simple(node)
        formula = self.written[node] = self.terms.formula(simple)
        return formula

    def _acting(self, code: object, after: int) -> int:
        writes = self.around.writes(code)
        if not writes:
            return after
        exits = [after]
        if LEAVES in writes:
            exits += [done for _, done in self._scope.phases] + [self._stop] * self._restarts
        leaves = LEAVES in self.around.writes(code, triggers=False)
        return self.add(Act(tuple(exits), NO_INPUTS, writes, leaves))

    def _wait(self, label: str, gate: g.Call | None, *, optional: bool) -> int:
        assert gate is not None
        signature = self.around.procedures[gate.procedure][-1].signature
        given = dict(zip(signature.parameters, gate.arguments, strict=True))
        wait = Wait((self.entries[label],), NO_INPUTS, optional=optional)
        for word, hole in pairwise(signature.parts):
            goal = given[hole] if isinstance(hole, g.Parameter) else None
            if isinstance(goal, g.Deferred) and word in _WAITING_WORDS and self._is_heeded(goal):
                with self._within(_Scope({g.THIS: self._scope.names[g.THIS]})):
                    wait = replace(wait, goal=self._formula(goal.condition), written=goal)
        return self.add(wait)

    def _is_heeded(self, goal: g.Deferred) -> bool:
        """A ruleset may read a story straight through when it is played alone."""
        may_be_alone = not self._is_read or self.outside.is_only_read_alone()
        if may_be_alone and GOALS not in self.around.reads(_ALONE):
            return False
        return self.outside.tests(goal)

    def _store(self, target: g.Variable | g.Member | g.Local, value: Sum, after: int) -> int:
        writes = frozenset([key_of(target)])
        return self.add(Store((after,), NO_INPUTS, self.terms.quantity(target), value, writes))

    def _take_one(self, name: str, source: g.Expression, after: int) -> int:
        items = self.terms.item_of(self._simple(source))
        return self._store(g.Local(name), Sum((), items), after)

    def _assign(
        self,
        target: g.Variable | g.Member | g.Local,
        value: g.Expression,
        after: int,
        statement: g.Statement,
    ) -> int:
        key = key_of(target)
        if isinstance(target, g.Member):
            target = g.Member(self._simple(target.owner), target.field)
            bounds = {(field.low, field.high) for field in self.around.fields[key]}
            # What is read back may differ from what was written.
            if (
                self.around.modifiers[key]
                or len(bounds) > 1
                or key in self.around.reads(target.owner)
                or not self.around.is_repeatable(target)
            ):
                return self.add(Act((after,), NO_INPUTS, frozenset([key])))
        self.stores.setdefault(self.terms.quantity(target), set()).add(id(statement))
        value = exactly(self.around, self._simple(value))
        if not is_condition(value):
            return self._store(target, self.terms.sum(value), after)
        exits = tuple([self._store(target, Sum((), r.only(held)), after) for held in (1, 0)])
        return self.add(Split(exits, NO_INPUTS), self.terms.formula(value))

    def _offer(self, option: g.Option) -> Formula:
        condition = option.condition
        if option.source is None:
            return self._formula(condition) if condition else ALWAYS
        source = self._simple(option.source)
        if not isinstance(source, g.Items) or condition is None:
            offered = g.Each(option.name, option.source, condition, g.Local(option.name))
            return self._formula(g.Builtin("any", (offered,)))
        formulas = []
        for item in source.items:
            names = {**self._scope.names, option.name: exactly(self.around, item)}
            with self._within(_Scope(names)):
                formulas.append(self.terms.formula(self._simple(condition)))
        return any_of(*formulas)

    def _loop(self, node: g.Repeat | g.ForEach, after: int) -> int:
        top = self.add(Step((), NO_INPUTS))
        with self._within(replace(self._scope, loop_exit=after)):
            body = self.block(node.body, top)
        times: g.Expression | None
        if isinstance(node, g.ForEach):
            times, condition = g.Builtin("count", (node.source,)), None
            body = self._take_one(node.name, node.source, body)
        else:
            times, condition = node.times, node.condition
        if times is None:
            first = self.add(Act((top,), NO_INPUTS, frozenset()))
        else:
            left = g.Local(f"#left{node.origin[1]}")
            condition = g.Binary(">", left, g.Constant(0))
            body = self._assign(left, g.Binary("-", left, g.Constant(1)), body, node)
            first = self._acting(times, self._assign(left, times, top, node))
        self.steps[top] = Split((body, after), NO_INPUTS)
        self.formulas[top] = (self._formula(condition) if condition else ALWAYS,)
        return first
