"""A story as numbered steps that lead to one another, without its prose and its nesting."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.word_codes import with_numbers_for_words
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import sort_of
from questdeck_runtime.graph.story_core import (
    CORE_BUILTINS,
    OutsideStoryCore,
    RulesetExpression,
    RulesetStatement,
)


class Variable(Struct, frozen=True):
    """A flag is a number from 0 to 1, and a word or a text is its place among the `words`.

    One that `is_added` is the compiler's: see `graph/bookkeeping.py`.
    """

    name: str
    is_flag: bool
    low: int
    high: int
    initial: int
    words: tuple[str, ...] = ()
    is_added: bool = False

    def clamp(self, value: int) -> int:
        return self.low if value < self.low else self.high if value > self.high else value


class Inputs(Struct, frozen=True, gc=False):
    """What a step's expressions depend on. `size` is their number of parts."""

    reads: tuple[str, ...] = ()
    rolls: bool = False
    size: int = 0
    has_words: bool = False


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

    def only(self, kept: Container[int], start: int = 0) -> Flow:
        """A copy in which play stops at every other step."""
        stop = Step((), NO_INPUTS)
        steps = [step if index in kept else stop for index, step in enumerate(self.steps)]
        return replace(self, steps=steps, depth=depths(steps, [start]))


NO_INPUTS = Inputs()
# The statements whose steps depend on whether the story uses a ruleset.
Other = g.Assign | g.Goto | g.End | RulesetStatement


def lower(story: g.Story) -> Flow:
    """The story must stand alone, and have no faults. Its steps' nodes may be copies."""
    steps, words = _LoneStory(story).build(), tuple[str, ...]()
    has_words = any(field.type.name in ("word", "text") for field in story.variables)
    if has_words or any(step.inputs.has_words for step in steps):
        numbered, words = with_numbers_for_words(story)
        steps = _LoneStory(numbered).build()
    variables = {field.id: _variable(field, words) for field in story.variables}
    return Flow(story, variables, steps, depths(steps, [0]))


def depths(steps: list[Step], starts: list[int]) -> dict[int, int]:
    order = list(components(starts, lambda index: steps[index].exits))
    return {index: rank for rank, members in enumerate(reversed(order)) for index in members}


def inputs_of(expressions: Iterable[g.Expression | None]) -> Inputs:
    """Does not look inside a text, or an expression that needs a ruleset."""
    reads: dict[str, None] = {}
    rolls, size, has_words = False, 0, False
    pending = [each for each in expressions if each is not None][::-1]
    while pending:
        part = pending.pop()
        size += 1
        if type(part) is g.Variable:
            reads[part.id] = None
        elif type(part) is g.Constant:
            has_words = has_words or type(part.value) is str
        elif type(part) is g.Binary:
            pending += (part.right, part.left)
        elif type(part) is g.Unary:
            pending.append(part.operand)
        elif type(part) is g.Dice:
            rolls = True
        elif isinstance(part, g.Builtin):
            pending += part.arguments[::-1] if part.name in CORE_BUILTINS else ()
        elif not isinstance(part, g.Text | RulesetExpression):
            assert_never(part)
    return Inputs(tuple(reads), rolls, size, has_words)


def _variable(field: g.Field, words: tuple[str, ...]) -> Variable:
    is_flag, is_added = field.type.name == "flag", sort_of(field.id) is not None
    if isinstance(field.initial, g.Constant) and isinstance(start := field.initial.value, str):
        return Variable(field.name, False, 0, len(words) - 1, words.index(start), words, is_added)
    low, high = (0, 1) if is_flag else (field.low, field.high)
    assert low is not None and high is not None
    initial = field.initial.value if isinstance(field.initial, g.Constant) else low
    assert isinstance(initial, int)
    return Variable(field.name, is_flag, low, high, int(initial), (), is_added)


class Builder(ABC):
    """Works backwards through each block, so that a step's exits exist before it does.

    It lowers what is the same in every story, and leaves the rest to a subclass.
    """

    def __init__(self, story: g.Story) -> None:
        self.story = story
        self.entries = {chapter.label: index for index, chapter in enumerate(story.chapters)}
        self.steps: list[Step] = [Step((), NO_INPUTS)] * len(story.chapters)

    def build(self) -> list[Step]:
        for index, chapter in enumerate(self.story.chapters):
            self.steps[index] = Enter((self.chapter(chapter),), NO_INPUTS, chapter)
        return self.steps

    def add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def chapter(self, chapter: g.Chapter) -> int:
        return self.block(chapter.body, self.add(FallOff((), NO_INPUTS, chapter)))

    def block(self, body: g.Block, after: int) -> int:
        for statement in reversed(body):
            after = self.statement(statement, after)
        return after

    def statement(self, node: g.Statement, after: int) -> int:
        if type(node) is g.Prose:
            return after
        if type(node) is g.Goto and node.gate is None:
            return self.entries[node.chapter]
        if type(node) is g.Choice:
            exits = tuple([self.option(option, after) for option in node.options])
            return self.add(Ask(exits, inputs_of([each.condition for each in node.options]), node))
        if type(node) is g.If:
            conditions = tuple([b.condition for b in node.branches if b.condition is not None])
            branches = (*node.branches, None)[: len(conditions) + 1]
            return self._fork(node, conditions, branches, after)
        if type(node) is g.Check:
            return self._fork(node, (node.condition,), (node.success, node.failure), after)
        return self.other(node, after)

    def option(self, option: g.Option, after: int) -> int:
        return self.block(option.body, after)

    @abstractmethod
    def other(self, node: Other, after: int) -> int: ...

    def _fork(
        self,
        node: g.If | g.Check,
        conditions: tuple[g.Expression, ...],
        branches: tuple[g.Branch | None, ...],
        after: int,
    ) -> int:
        exits = tuple([self.block(each.body, after) if each else after for each in branches])
        return self.add(Fork(exits, inputs_of(conditions), node, conditions, branches))


def assigned(node: g.Assign) -> g.Expression:
    """The new value, with `+=` and `-=` written out."""
    if node.operator == "=":
        return node.value
    return g.Binary("+" if node.operator == "+=" else "-", node.target, node.value)


class _LoneStory(Builder):
    def __init__(self, story: g.Story) -> None:
        super().__init__(story)
        self._endings = {ending: self.add(Finish((), NO_INPUTS, ending)) for ending in g.ENDINGS}

    def other(self, node: Other, after: int) -> int:
        if type(node) is g.End:
            return self._endings[node.ending]
        if type(node) is g.Assign:
            assert type(node.target) is g.Variable
            value = assigned(node)
            return self.add(Update((after,), inputs_of([value]), node.target.id, value))
        if isinstance(node, g.Goto | RulesetStatement):
            raise OutsideStoryCore(node)
        assert_never(node)
