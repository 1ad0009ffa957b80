"""The chapters and variables of a story, which may stand alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.integrity.shapes import misshapen
from questdeck_runtime.graph.story_core import CORE_BUILTINS, RulesetExpression, RulesetStatement
from questdeck_runtime.graph.walk import is_code, walk


def story_damage(story: g.Story) -> Iterator[str]:
    labels = {chapter.label for chapter in story.chapters}
    if not labels:
        yield "has no chapters"
    if len(labels) < len(story.chapters):
        yield "has two chapters with the same label"
    for chapter in story.chapters:
        if chapter.id != f"{story.id}/{chapter.label}":
            yield f"has a chapter `{chapter.label}` with the id `{chapter.id}`"
    for variable in story.variables:
        if story.stands_alone and variable.role != "state":
            yield f"stands alone, but `{variable.name}` is not a flag or a counter"
        if story.stands_alone and not _is_sound(variable):
            yield f"has impossible bounds or no starting value for `{variable.name}`"
    variables = {variable.id for variable in story.variables}
    if len(variables) < len(story.variables):
        yield "has two variables with the same id"
    claimed = tuple(claim.condition for claim in story.claims if isinstance(claim, g.Claim))
    worded = {each.id for each in story.variables if each.type.name in ("word", "text")}
    for node in walk((*(chapter.body for chapter in story.chapters), claimed)):
        if damage := misshapen(node):
            yield damage
        match node:
            case g.Goto(chapter=label) | g.End(epilogue=str(label)) if label not in labels:
                yield f"leads to a chapter `{label}` that it does not have"
            case _ if not story.stands_alone:
                pass
            case g.Variable(name) if name not in variables:
                yield f"uses a variable `{name}` that it does not have"
            case g.Constant(None):
                yield "uses None as a number or a flag"
            case _ if is_code(node) and _needs_ruleset(node):
                yield "stands alone, but holds something that needs a ruleset"
            case _ if _mixes_sorts(node, worded):
                yield "uses a text as a number or a flag"


def _needs_ruleset(node: g.Statement | g.Expression) -> bool:
    match node:
        case g.Prose() | g.Assign() | g.If() | g.Check() | g.Goto() | g.End():
            return False
        case g.Text() | g.Constant() | g.Variable() | g.Binary() | g.Unary() | g.Dice():
            return False
        case g.Builtin(name, arguments):
            holes = {"either": 3, "in-words": 1}.get(name, 2)
            return name not in CORE_BUILTINS or len(arguments) != holes
        case g.Choice():
            return node.by is not None or any(option.name for option in node.options)
    if isinstance(node, RulesetStatement | RulesetExpression):
        return True
    assert_never(node)


def _mixes_sorts(node: g.Node, worded: set[str]) -> bool:
    """`worded` has the variables that hold a word or a text."""

    def is_text(value: g.Expression | None) -> bool:
        match value:
            case g.Variable(name):
                return name in worded
            case g.Builtin("either", (_, one, _)):
                return is_text(one)
            case g.Constant(str()) | g.Text() | g.Builtin("in-words"):
                return True
        return False

    match node:
        case g.Binary("==" | "!=", one, other) | g.Assign(_, one, "=", other):
            return is_text(one) != is_text(other)
        case g.Binary(_, one, other) | g.Assign(_, one, _, other):
            return is_text(one) or is_text(other)
        case g.Builtin("either", (condition, one, other)):
            return is_text(condition) or is_text(one) != is_text(other)
        case g.Builtin(name, arguments) if name != "in-words":
            return any(map(is_text, arguments))
        case g.Unary(operand=one) | g.Plural(count=one) | g.Alternatives(selector=one):
            return is_text(one)
        case g.Branch() | g.Check() | g.Option():
            return is_text(node.condition)
    return False


def _is_sound(variable: g.Field) -> bool:
    initial = variable.initial
    if variable.type.name in ("word", "text"):
        return isinstance(initial, g.Constant) and type(initial.value) is str and not variable.high
    if not isinstance(initial, g.Constant) or not isinstance(initial.value, int):
        return False
    low, high = variable.low, variable.high
    if variable.type.name == "flag":
        return type(initial.value) is bool and low is None
    if variable.type.name != "number" or type(initial.value) is bool:
        return False
    return low is not None and high is not None and low <= initial.value <= high
