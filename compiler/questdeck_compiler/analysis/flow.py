"""A story as numbered steps that lead to one another, without its prose and its nesting."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from msgspec import Struct

from questdeck_compiler.analysis.components import components
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import OutsideStoryCore, RulesetExpression, RulesetStatement


class Variable(Struct, frozen=True):
    """A flag is a number from 0 to 1."""

    name: str
    is_flag: bool
    low: int
    high: int
    initial: int

    def clamp(self, value: int) -> int:
        return self.low if value < self.low else self.high if value > self.high else value


class Inputs(Struct, frozen=True, gc=False):
    """What a step's expressions depend on. `size` is their number of parts."""

    reads: tuple[str, ...] = ()
    rolls: bool = False
    size: int = 0


class Step(Struct, frozen=True, gc=False):
    exits: tuple[int, ...]
    inputs: Inputs


class Enter(Step, frozen=True):
    """The start of a chapter. Every loop passes through one."""

    chapter: g.Chapter


class Update(Step, frozen=True):
    variable: str
    value: g.Expression


class Fork(Step, frozen=True):
    """Takes the exit of the first condition that holds, or else the last exit.

    `branches` has the block written for each exit, where there is one.
    """

    statement: g.If | g.Check
    conditions: tuple[g.Expression, ...]
    branches: tuple[g.Branch | None, ...]


class Ask(Step, frozen=True):
    """Has one exit for each option as written."""

    choice: g.Choice


class Finish(Step, frozen=True):
    ending: g.Ending


class FallOff(Step, frozen=True):
    """The end of a chapter's text."""

    chapter: g.Chapter


class Flow(Struct, frozen=True):
    """Step `n` enters the story's chapter `n`, so play starts at step 0.

    `depth` has the steps that exits lead to from there, whatever the conditions. No exit leads to
    a smaller depth, and only steps in one loop have the same. In a story that uses a ruleset,
    `variables` includes what lies outside it, and `named` has those that each condition reads.
    """

    story: g.Story
    variables: dict[str, Variable]
    steps: list[Step]
    depth: dict[int, int]
    named: dict[g.Expression, tuple[str, ...]] | None = None

    def reads(self, conditions: Iterable[g.Expression | None]) -> tuple[str, ...]:
        if self.named is None:
            return inputs_of(conditions).reads
        names = [name for each in conditions if each for name in self.named.get(each, ())]
        return tuple(dict.fromkeys(names))


_NO_INPUTS = Inputs()


def lower(story: g.Story) -> Flow:
    """The story must stand alone, and have no faults."""
    steps = _Lowering(story).steps
    order = list(components([0], lambda index: steps[index].exits))
    depth = {index: rank for rank, members in enumerate(reversed(order)) for index in members}
    return Flow(story, {field.id: _variable(field) for field in story.variables}, steps, depth)


def inputs_of(expressions: Iterable[g.Expression | None]) -> Inputs:
    """Does not look inside a text, or an expression that needs a ruleset."""
    reads: dict[str, None] = {}
    rolls, size = False, 0
    pending = [each for each in expressions if each is not None][::-1]
    while pending:
        part = pending.pop()
        size += 1
        if type(part) is g.Variable:
            reads[part.id] = None
        elif type(part) is g.Constant:
            continue
        elif type(part) is g.Binary:
            pending += (part.right, part.left)
        elif type(part) is g.Unary:
            pending.append(part.operand)
        elif type(part) is g.Dice:
            rolls = True
        elif not isinstance(part, g.Text | RulesetExpression):
            assert_never(part)
    return Inputs(tuple(reads), rolls, size)


def _variable(field: g.Field) -> Variable:
    is_flag = field.type.name == "flag"
    low, high = (0, 1) if is_flag else (field.low, field.high)
    assert low is not None and high is not None
    initial = field.initial.value if isinstance(field.initial, g.Constant) else low
    assert isinstance(initial, int)
    return Variable(field.name, is_flag, low, high, int(initial))


class _Lowering:
    """Works backwards through each block, so that a step's exits exist before it does."""

    def __init__(self, story: g.Story) -> None:
        self._entries = {chapter.label: index for index, chapter in enumerate(story.chapters)}
        self.steps: list[Step] = [Step((), _NO_INPUTS)] * len(story.chapters)
        self._endings = {ending: self._add(Finish((), _NO_INPUTS, ending)) for ending in g.ENDINGS}
        for index, chapter in enumerate(story.chapters):
            first = self._block(chapter.body, self._add(FallOff((), _NO_INPUTS, chapter)))
            self.steps[index] = Enter((first,), _NO_INPUTS, chapter)

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _block(self, body: g.Block, after: int) -> int:
        for statement in reversed(body):
            after = self._statement(statement, after)
        return after

    def _statement(self, node: g.Statement, after: int) -> int:
        if type(node) is g.Prose:
            return after
        if type(node) is g.Goto:
            return self._entries[node.chapter]
        if type(node) is g.End:
            return self._endings[node.ending]
        if type(node) is g.Assign:
            target, value = node.target, node.value
            assert type(target) is g.Variable
            if node.operator != "=":
                value = g.Binary("+" if node.operator == "+=" else "-", target, value)
            return self._add(Update((after,), inputs_of([value]), target.id, value))
        if type(node) is g.Choice:
            exits = tuple([self._block(option.body, after) for option in node.options])
            inputs = inputs_of([option.condition for option in node.options])
            return self._add(Ask(exits, inputs, node))
        if type(node) is g.If:
            conditions = tuple([b.condition for b in node.branches if b.condition is not None])
            branches = (*node.branches, None)[: len(conditions) + 1]
            return self._fork(node, conditions, branches, after)
        if type(node) is g.Check:
            return self._fork(node, (node.condition,), (node.success, node.failure), after)
        if isinstance(node, RulesetStatement):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _fork(
        self,
        node: g.If | g.Check,
        conditions: tuple[g.Expression, ...],
        branches: tuple[g.Branch | None, ...],
        after: int,
    ) -> int:
        exits = tuple([self._block(each.body, after) if each else after for each in branches])
        return self._add(Fork(exits, inputs_of(conditions), node, conditions, branches))
