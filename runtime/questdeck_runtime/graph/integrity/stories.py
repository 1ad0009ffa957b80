"""The chapters and variables of a story, which may stand alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.integrity.shapes import misshapen
from questdeck_runtime.graph.story_core import RulesetExpression, RulesetStatement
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
    shown: set[int] = set()  # the texts that a player reads
    for node in walk((*(chapter.body for chapter in story.chapters), claimed)):
        shown.add(id(getattr(node, "text", None) or getattr(node, "prompt", None)))
        if damage := misshapen(node):
            yield damage
        match node:
            case g.Goto(chapter=label) | g.End(epilogue=str(label)) if label not in labels:
                yield f"leads to a chapter `{label}` that it does not have"
            case _ if not story.stands_alone:
                pass
            case g.Variable(name) if name not in variables:
                yield f"uses a variable `{name}` that it does not have"
            case g.Text() if id(node) not in shown:
                yield "uses a text as a number or a flag"
            case g.Constant(value) if not isinstance(value, int):
                yield f"uses {value!r} as a number or a flag"
            case _ if is_code(node) and _needs_ruleset(node):
                yield "stands alone, but holds something that needs a ruleset"


def _needs_ruleset(node: g.Statement | g.Expression) -> bool:
    match node:
        case g.Prose() | g.Assign() | g.If() | g.Check() | g.Goto() | g.End():
            return False
        case g.Text() | g.Constant() | g.Variable() | g.Binary() | g.Unary() | g.Dice():
            return False
        case g.Choice():
            return node.by is not None or any(option.name for option in node.options)
    if isinstance(node, RulesetStatement | RulesetExpression):
        return True
    assert_never(node)


def _is_sound(variable: g.Field) -> bool:
    initial = variable.initial
    if not isinstance(initial, g.Constant) or not isinstance(initial.value, int):
        return False
    low, high = variable.low, variable.high
    if variable.type.name == "flag":
        return type(initial.value) is bool and low is None
    if variable.type.name != "number" or type(initial.value) is bool:
        return False
    return low is not None and high is not None and low <= initial.value <= high
