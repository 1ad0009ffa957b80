"""Triggers and modifiers, wherever they are written: on a card, a kind, a story or a rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_compiler import types
from questdeck_compiler.lower import assignments, expressions, statements
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.phrases import ANY_VALUE
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_MODIFIABLE = {"value", "printed"}  # the roles of the fields that `while` can change


def behaviour(context: Context, body: Sequence[syntax.Line]) -> g.Behaviour:
    triggers: list[g.Trigger] = []
    modifiers: list[g.Modifier] = []
    for line in body:
        if not isinstance(line, (syntax.When, syntax.While)):
            continue
        if context.core_only:
            fix = "Start the file with `use` and the ruleset's name."
            context.fault("syntax", line.span, "Behaviour needs a ruleset to act in.", fix)
        elif isinstance(line, syntax.When):
            triggers += _trigger(context, line)
        else:
            always = context.report.quote(line.condition.span).split() == ["in", "play"]
            condition = None if always else expressions.lower(context, line.condition, types.FLAG)
            modifiers += _modifiers(context, line.body, condition)
    return g.Behaviour(tuple(triggers), tuple(modifiers))


def says(context: Context, body: Sequence[syntax.Line]) -> g.Text | None:
    lines = [line for line in body if isinstance(line, syntax.Says)]
    if len(lines) > 1:
        context.report.duplicate(lines[1].span, "`says`", lines[0].span)
    return expressions.text(context, lines[0].words) if lines else None


def _trigger(outer: Context, line: syntax.When) -> Iterator[g.Trigger]:
    found = expressions.resolve_phrase(outer, "moment", line.terms, chance=False)
    if found is None or not isinstance(details := found[1].value, g.Items):
        return
    moment = outer.scope.moments[found[0].pattern.id]
    context = Context(
        outer.scope, outer.numbered(f"{outer.owner}/when {moment.id}"), story=outer.story
    )
    context.locals = outer.locals | {each.name: each.type for each in moment.signature.parameters}
    yield g.Trigger(
        line.span,
        context.owner,
        moment.id,
        tuple(None if detail == ANY_VALUE else detail for detail in details.items),
        expressions.condition_of(context, line.condition),
        statements.routine_body(context, line.body),
        says(context, line.body),
    )


def _modifiers(
    context: Context, body: Sequence[syntax.Line], condition: g.Expression | None
) -> Iterator[g.Modifier]:
    for line in body:
        if isinstance(line, syntax.If):
            inner = expressions.lower(context, line.condition, types.FLAG)
            yield from _modifiers(
                context, line.body, g.Binary("and", condition, inner) if condition else inner
            )
        elif isinstance(line, (syntax.Assignment, syntax.Switch)):
            yield from _modifier(context, line, condition)
        elif not isinstance(line, syntax.Broken):
            message = "Under `while`, a line can only change a value, or be an `if`."
            context.fault("syntax", line.span, message, "Things that happen go under `when`.")


def _modifier(
    context: Context, line: syntax.Assignment | syntax.Switch, condition: g.Expression | None
) -> Iterator[g.Modifier]:
    made = assignments.assignment(context, line, chance=False)
    if made is None:
        return
    target = made.target
    if isinstance(target, g.Local) or not assignments.roles_of(context, target) & _MODIFIABLE:
        message = f"`{context.report.quote(line.target.span)}` is kept, not worked out."
        fix = "`while` changes a `value` or a printed field. Change this one under `when`."
        context.fault("type", line.target.span, message, fix)
    elif target in walk(made.value):
        message = "This value would depend on itself."
        context.fault("type", line.span, message, "Use `+=` or `-=` on a number instead.")
    else:
        yield g.Modifier(line.span, target, made.operator, made.value, condition)
