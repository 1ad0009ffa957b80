"""`teach` blocks: what a rule or an action tells the players at a real table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from questdeck_compiler.lower import expressions, texts
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


def lessons(scope: Scope, owner: str, line: syntax.Line, in_rule: bool) -> Iterator[g.Lesson]:
    # A context of their own keeps the ids of the owner's other texts as they are.
    context = Context(scope, f"{owner}/lesson")
    context.locals = {}  # They are read when nobody is acting.
    for each in line.body:
        if not isinstance(each, syntax.Teach):
            continue
        if not (each.body or in_rule):
            message = "This `teach` has nothing under it, and no rule whose words it could use."
            context.fault("syntax", each.span, message, "Indent a `>` line under it.")
        part: Any = each.sign
        yield g.Lesson(
            each.span,
            part,
            each.title.text,
            tuple(texts.paragraphs(context, each.body, context.owner)),
            expressions.condition_of(context, each.condition),
        )
