"""Lowers `set`, `clear`, `=`, `+=` and `-=`, and checks that the target can be changed."""

from __future__ import annotations

from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower import expressions
from questdeck_compiler.lower.context import Context
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


def statement(context: Context, line: syntax.Switch | syntax.Assignment) -> g.Assign | None:
    made = assignment(context, line, chance=not context.pure)
    return _if_changeable(context, made, line) if made else None


def assignment(
    context: Context, line: syntax.Switch | syntax.Assignment, chance: bool
) -> g.Assign | None:
    """Also the lines of a modifier, which are written the same way."""
    is_switch = isinstance(line, syntax.Switch)
    target = expressions.infer(context, line.target, types.FLAG if is_switch else None)
    name = context.report.quote(line.target.span)
    operator: Any = "="
    if name in context.given:
        message, fix = f"`{name}` is the scene's own value.", "Copy it into a counter to change it."
        context.fault("type", line.target.span, message, fix)
        return None
    if isinstance(line, syntax.Switch):
        value: g.Expression = g.Constant(line.sign == "set")
        if not context.scope.fits(target.type, types.FLAG):
            message = f"`{line.sign}` is for flags, and `{name}` is {types.described(target.type)}."
            context.fault("type", line.target.span, message, f"Write `{name} = …` instead.")
    elif line.sign == "=" or target.type.name in ("number", "any"):
        operator = line.sign
        found = expressions.checked(context, line.value, target.type, chance, True)
        value, strays = found.value, set(found.type.words) - set(target.type.words)
        if context.core_only and strays:
            message = f"This may be `{min(strays)}`, which `{name}` cannot hold."
            context.fault("type", line.value.span, message, "Give them the same list of words.")
    elif target.type.name == "list":
        value = expressions.combined(context, target, line.sign[0], line.value).value
    else:
        message = f"`{name}` is {types.described(target.type)}, so it cannot go up or down."
        fix = f"Write `set {name}` or `clear {name}`." if target.type == types.FLAG else ""
        context.fault("type", line.target.span, message, fix or "Use `=`, or `move` for cards.")
        return None
    if isinstance(target.value, (g.Variable, g.Member, g.Local)):
        return g.Assign(line.span, target.value, operator, value)
    if target.type != types.UNKNOWN:
        fix = "Name a flag or a counter on the left."
        if context.story and name in context.story.constants:
            fix = "It is a constant. Make it a `counter` if play may change it."
        context.fault("type", line.target.span, f"`{name}` cannot be changed.", fix)
    return None


def roles_of(context: Context, target: g.Variable | g.Member) -> set[str]:
    if isinstance(target, g.Member):
        declared = (field for kind in context.scope.members.values() for field in kind.values())
        return {field.role for field in declared if field.id == target.field}
    fields = context.scope.fields.values()
    return {field.role for field in fields if field.id == target.id} or {"state"}


def _if_changeable(
    context: Context, made: g.Assign, line: syntax.Switch | syntax.Assignment
) -> g.Assign | None:
    if context.core_only:
        return made
    target, name = made.target, context.report.quote(line.target.span)
    if isinstance(target, g.Local):
        if target.name not in (g.YOU, g.THIS):
            return made
        message, fix = f"`{name}` cannot be changed.", "To act as someone else, use an `as` block."
    elif context.pure:
        message, fix = "A definition cannot change the game.", "Make it an `action`."
    elif "state" in (roles := roles_of(context, target)):
        return made
    elif "setting" in roles:
        message = f"`{name}` is a setting, which is fixed before play."
        fix = "Make it a `flag`, `counter` or `variable` if play may change it."
    elif "zone" in roles:
        message, fix = f"`{name}` is a zone.", f"Write `move … to {name}`."
    else:
        message = f"`{name}` is printed or worked out, so play cannot change it directly."
        fix = "Change it under `while in play` on a card, or make it a `counter` or `variable`."
        fix += " `questdeck vocabulary` may list an action that changes it for a while."
    context.fault("type", line.target.span, message, fix)
    return None
