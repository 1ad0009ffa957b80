"""Lowers a story that uses a ruleset to a flow, with steps for what only a ruleset can do."""

from __future__ import annotations

from itertools import pairwise
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Fork, Inputs, Step
from questdeck_compiler.analysis.ruled import ranges as r
from questdeck_compiler.analysis.ruled.effects import LEAVES, Keys, Surroundings, key_of
from questdeck_compiler.analysis.ruled.normal_form import Names, exactly, simplified
from questdeck_compiler.analysis.ruled.terms import (
    ALWAYS,
    NOTHING,
    Formula,
    Sum,
    Terms,
    any_of,
    is_condition,
)
from questdeck_runtime.graph import nodes as g

_NONE = Inputs()
# After these words in a gate, a condition is what the chapter waits for.
_WAITING_WORDS = ("once", "when")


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
    wording: str = ""
    optional: bool = False


class _Scope(Struct, frozen=True):
    names: Names
    loop_exit: int | None = None
    phases: tuple[tuple[str, int], ...] = ()


class Lowered:
    """Step `n` enters chapter `n`. Play begins at `start`, with a wait.

    `formulas` has the conditions of each fork, split and choice. `marks` has the first step of a
    statement and `ends` the last of a chapter, by `id`. `home` has the chapter of each step.
    `side_doors` are waits for the chapters that other code may open at any time.
    """

    def __init__(self, story: g.Story, around: Surroundings) -> None:
        self.story, self.around, self.terms = story, around, Terms(around, story)
        self.steps: list[Step] = [Step((), _NONE)] * len(story.chapters)
        self.home = list(range(len(story.chapters)))
        self.formulas: dict[int, tuple[Formula, ...]] = {}
        self.written: dict[g.Expression, Formula] = {}
        self.reasons: dict[g.Expression, tuple[str, ...]] = {}
        self.marks: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        self._entries = {chapter.label: index for index, chapter in enumerate(story.chapters)}
        self._chapter = 0
        self._stop = self._add(Step((), _NONE))
        self.start = self._add(Wait((0,), _NONE))
        self.side_doors = [
            self._add(Wait((index,), _NONE))
            for index, chapter in enumerate(story.chapters)
            if around.lists_chapters or chapter.id in around.named_chapters
        ]
        scope = _Scope({g.THIS: g.Named(f"story:{story.id}")})
        for index, chapter in enumerate(story.chapters):
            self._chapter = index
            end = self.ends[id(chapter)] = self._add(FallOff((), _NONE, chapter))
            self.steps[index] = Enter((self._block(chapter.body, end, scope),), _NONE, chapter)

    def _add(self, step: Step, *formulas: Formula) -> int:
        self.steps.append(step)
        self.home.append(self._chapter)
        if formulas:
            self.formulas[len(self.steps) - 1] = formulas
        return len(self.steps) - 1

    def _block(self, body: g.Block, after: int, scope: _Scope) -> int:
        for statement in reversed(body):
            known = len(self.steps)
            after = self._statement(statement, after, scope)
            if after >= known:
                self.marks[id(statement)] = after
        return after

    def _simple(self, node: g.Expression, scope: _Scope) -> g.Expression:
        self.terms.shifting = self.around.writes(node) - {LEAVES}
        return simplified(self.around, node, scope.names)

    def _formula(self, node: g.Expression, scope: _Scope) -> Formula:
        self.terms.reasons.clear()
        formula = self.written[node] = self.terms.formula(self._simple(node, scope))
        self.reasons[node] = tuple(self.terms.reasons)
        return formula

    def _statement(self, node: g.Statement, after: int, scope: _Scope) -> int:
        match node:
            case g.Goto(gate=None):
                return self._entries[node.chapter]
            case g.Goto():
                return self._wait(node.chapter, node.gate, scope, optional=False)
            case g.End(epilogue=str(label)):
                return self._wait(label, node.gate, scope, optional=True)
            case g.End() | g.Return():
                return self._stop
            case g.Assign():
                value = node.value
                if node.operator != "=":
                    value = g.Binary("+" if node.operator == "+=" else "-", node.target, value)
                stored = self._assign(node.target, value, after, scope)
                return self._acting((node.value, node.target), stored, scope)
            case g.Choice():
                exits = tuple([self._option(option, after, scope) for option in node.options])
                offers = [self._offer(option, scope) for option in node.options]
                return self._add(Ask(exits, _NONE, node), *offers)
            case g.If():
                conditions = tuple([b.condition for b in node.branches if b.condition is not None])
                branches = (*node.branches, None)[: len(conditions) + 1]
                return self._fork(node, conditions, branches, after, scope)
            case g.Check():
                outcomes = (node.success, node.failure)
                fork = self._fork(node, (node.condition,), outcomes, after, scope)
                return self._acting(node.condition, fork, scope)
            case g.Do() if self.around.always_leaves(node.action):
                return self._acting(node, self._stop, scope)
            case g.Do() | g.Announce():
                return self._acting(node, after, scope)
            case g.Pick():
                source = self._simple(node.source, scope)
                items = self.terms.item_of(source)
                return self._store(g.Local(node.name), Sum((), items), after)
            case g.Repeat() | g.ForEach():
                return self._loop(node, after, scope)
            case g.Break():
                assert scope.loop_exit is not None
                return scope.loop_exit
            case g.As():
                who = g.Local(f"#as{node.origin[1]}")
                inside = replace(scope, names={**scope.names, g.YOU: who})
                first = self._store(who, Sum((), r.ANYTHING), self._block(node.body, after, inside))
                return self._acting(node.who, first, scope)
            case g.Phase():
                # Steps that write nothing, but `during` must be asked afresh after them.
                done = self._add(Act((after,), _NONE, frozenset()))
                inside = replace(scope, phases=(*scope.phases, (node.name, done)))
                return self._add(Act((self._block(node.body, done, inside),), _NONE, frozenset()))
            case g.Leave():
                return dict(scope.phases).get(node.name, self._stop)
            case g.Prose() | g.Cite() | g.Expect():
                return after
            case _:
                assert_never(node)

    def _acting(self, code: object, after: int, scope: _Scope) -> int:
        writes = self.around.writes(code)
        if not writes:
            return after
        exits = (after, *[done for _, done in scope.phases if LEAVES in writes])
        leaves = LEAVES in self.around.writes(code, triggers=False)
        return self._add(Act(exits, _NONE, writes, leaves))

    def _wait(self, label: str, gate: g.Call | None, scope: _Scope, *, optional: bool) -> int:
        assert gate is not None
        signature = self.around.procedures[gate.procedure][-1].signature
        given = dict(zip(signature.parameters, gate.arguments, strict=True))
        wait = Wait((self._entries[label],), _NONE, optional=optional)
        for word, hole in pairwise(signature.parts):
            goal = given[hole] if isinstance(hole, g.Parameter) else None
            if isinstance(goal, g.Deferred) and word in _WAITING_WORDS:
                opener = _Scope({g.THIS: scope.names[g.THIS]})
                wait = replace(
                    wait, goal=self._formula(goal.condition, opener), wording=goal.wording
                )
        return self._add(wait)

    def _store(self, target: g.Variable | g.Member | g.Local, value: Sum, after: int) -> int:
        writes = frozenset([key_of(target)])
        return self._add(Store((after,), _NONE, self.terms.quantity(target), value, writes))

    def _assign(
        self,
        target: g.Variable | g.Member | g.Local,
        value: g.Expression,
        after: int,
        scope: _Scope,
    ) -> int:
        key = key_of(target)
        if isinstance(target, g.Member):
            target = g.Member(self._simple(target.owner, scope), target.field)
            bounds = {(field.low, field.high) for field in self.around.fields[key]}
            # What is read back may differ from what was written.
            if (
                self.around.modifiers[key]
                or len(bounds) > 1
                or key in self.around.reads(target.owner)
                or not self.around.is_repeatable(target)
            ):
                return self._add(Act((after,), _NONE, frozenset([key])))
        value = exactly(self.around, self._simple(value, scope))
        if not is_condition(value):
            return self._store(target, self.terms.sum(value), after)
        exits = tuple([self._store(target, Sum((), r.only(held)), after) for held in (1, 0)])
        return self._add(Split(exits, _NONE), self.terms.formula(value))

    def _option(self, option: g.Option, after: int, scope: _Scope) -> int:
        first = self._block(option.body, after, scope)
        if option.source is None:
            return first
        items = self.terms.item_of(self._simple(option.source, scope))
        return self._store(g.Local(option.name), Sum((), items), first)

    def _offer(self, option: g.Option, scope: _Scope) -> Formula:
        condition = option.condition
        if option.source is None:
            return self._formula(condition, scope) if condition else ALWAYS
        source = self._simple(option.source, scope)
        if isinstance(source, g.Items) and condition is not None:
            items = [exactly(self.around, item) for item in source.items]
            scopes = [_Scope({**scope.names, option.name: item}) for item in items]
            return any_of(*[self.terms.formula(self._simple(condition, each)) for each in scopes])
        offered = g.Each(option.name, option.source, condition, g.Local(option.name))
        return self._formula(g.Builtin("any", (offered,)), scope)

    def _fork(
        self,
        node: g.If | g.Check,
        conditions: tuple[g.Expression, ...],
        branches: tuple[g.Branch | None, ...],
        after: int,
        scope: _Scope,
    ) -> int:
        exits = tuple([self._block(b.body, after, scope) if b else after for b in branches])
        formulas = [self._formula(condition, scope) for condition in conditions]
        return self._add(Fork(exits, _NONE, node, conditions, branches), *formulas)

    def _loop(self, node: g.Repeat | g.ForEach, after: int, scope: _Scope) -> int:
        top = self._add(Step((), _NONE))
        body = self._block(node.body, top, replace(scope, loop_exit=after))
        times: g.Expression | None
        if isinstance(node, g.ForEach):
            times = g.Builtin("count", (node.source,))
            items = self.terms.item_of(self._simple(node.source, scope))
            body = self._store(g.Local(node.name), Sum((), items or r.only(NOTHING)), body)
            condition = None
        else:
            times, condition = node.times, node.condition
        if times is None:
            first = self._add(Act((top,), _NONE, frozenset()))
        else:
            left = g.Local(f"#left{node.origin[1]}")
            condition = g.Binary(">", left, g.Constant(0))
            body = self._assign(left, g.Binary("-", left, g.Constant(1)), body, scope)
            first = self._acting(times, self._assign(left, times, top, scope), scope)
        self.steps[top] = Split((body, after), _NONE)
        self.formulas[top] = (self._formula(condition, scope) if condition else ALWAYS,)
        return first
