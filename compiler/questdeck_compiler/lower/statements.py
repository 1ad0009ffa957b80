"""Lowers a block. Statements with blocks of their own are lowered here, and the rest elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import assert_never

from questdeck_compiler import types
from questdeck_compiler.lower import (
    assignments,
    claims,
    exits,
    expressions,
    fields,
    phrase_advice,
    rule_statements,
    scenes,
    texts,
    together,
)
from questdeck_compiler.lower.choices import ChoiceReader, is_offer
from questdeck_compiler.lower.context import EFFORT, Context
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.layout import DEEPEST
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import ROLL

# Python allows the generated code 20 nested loops, and that code has some of its own.
DEEPEST_LOOPS = 16

# What a story that stands alone may use, and what a definition may. The rest is refused there.
_CORE = frozenset({
    syntax.Prose, syntax.Claim, syntax.Option, syntax.Choose, syntax.If, syntax.Elif, syntax.Else,
    syntax.Switch, syntax.Assignment, syntax.Check, syntax.Goto, syntax.End, syntax.Otherwise,
    syntax.AtRandom,
})  # fmt: skip
_PURE = (
    syntax.Assignment, syntax.Switch, syntax.If, syntax.Let, syntax.Repeat, syntax.ForEach,
    syntax.Stop, syntax.Answer, syntax.As, syntax.Broken,
)  # fmt: skip
# The lines that join the statement of an earlier line, as `else` joins an `if`.
_CONTINUED_BY: dict[type, tuple[type, ...]] = {
    syntax.Prose: (syntax.Prose, syntax.Claim),
    syntax.Option: (syntax.Option, syntax.Otherwise, syntax.Broken),
    syntax.Choose: (syntax.Option, syntax.Otherwise, syntax.Broken),
    syntax.If: (syntax.Elif, syntax.Else, syntax.Broken),
    syntax.Broken: (syntax.Elif, syntax.Else),
}


def routine_body(context: Context, lines: Sequence[syntax.Line]) -> g.Block:
    """The whole of a chapter, action, trigger or test."""
    context.option_names = texts.duplicate_option_names(lines)
    steps = [line for line in lines if type(line) not in (syntax.Property, syntax.Says)]
    return block(context, steps)


def block(context: Context, lines: Sequence[syntax.Line], owner: str = "") -> g.Block:
    statements: list[g.Statement] = []
    outer, start, count = context.locals, 0, len(lines)
    sorts = [type(line) for line in lines]
    if context.story and context.story.scenes:
        sorts = [syntax.Option if is_offer(context, x) else type(x) for x in lines]
    context.depth += 1
    while start < count:
        end, more, stops = start + 1, _CONTINUED_BY.get(sorts[start], ()), context.stops
        while end < count and sorts[end] in more:
            end += 1
            if sorts[end - 1] in (syntax.Else, syntax.Otherwise):
                break
        context.effort = EFFORT
        statements += _statement(context, lines[start:end], owner or context.owner)
        start = end
        if context.stops > stops and start < count:
            statements += _unless_stopped(context, lines[start - 1], lines[start:], owner)
            break
    context.depth -= 1
    context.locals = outer
    return tuple(statements)


def _unless_stopped(
    context: Context, above: syntax.Line, rest: Sequence[syntax.Line], owner: str
) -> Sequence[g.Statement]:
    span = rest[0].span
    if context.depth >= DEEPEST:
        message = f"Blocks may be nested {DEEPEST} deep at most, and each `stop` adds a level."
        context.fault("limit", span, message, "Use `elif` and `else` in place of `stop`.")
        return ()
    if type(above) is syntax.Stop:
        message = f"No player gets to this line: the `stop` on line {above.span.line} comes first."
        fix = "Move it above the `stop`, check its indentation, or remove it."
        warning = Diagnostic.warning("unreachable-statement", span, message, fix)
        context.report.diagnostics.append(warning)
    goes_on = g.Unary("not", scenes.stopped(context, span))
    return [g.If(span, (g.Branch(span, goes_on, block(context, rest, owner), "rest"),))]


def _statement(context: Context, run: Sequence[syntax.Line], owner: str) -> Sequence[g.Statement]:
    """`run` is one line, with those that continue it."""
    line = run[0]
    pure = context.pure
    if pure and line.text.startswith("return "):
        context.fault("syntax", line.span, "A definition has no `return`.", form_of("return"))
        return ()
    if pure and not isinstance(line, _PURE):
        message = "A definition only works out an answer; nothing may happen in it."
        context.fault("syntax", line.span, message, "Make it an `action`, or remove this line.")
        return ()
    if type(line) is syntax.Broken:
        return (_branches(context, run, owner),)
    if type(line) is syntax.Outcome:  # Its `check` line is broken. Look for faults in its block.
        block(context, line.body)
    elif type(line) is syntax.Command and (call := scenes.call_of(context, line)):
        is_played = call.verb == "play"
        return _played(context, call) if is_played else ChoiceReader(context, block).statements(run)
    elif context.scenes and type(line) is syntax.Stop and not line.repeating:
        return [made] if (made := _stop_scene(context, line)) else ()
    elif context.core_only and type(line) not in _CORE:
        phrase_advice.report_line_outside_core(context, line)
    elif syntax.is_statement(line):
        return _lowered(context, line, run, owner)
    return ()


def _lowered(
    context: Context, line: syntax.Statement, run: Sequence[syntax.Line], owner: str
) -> Sequence[g.Statement]:
    made: g.Statement | None = None
    match line:  # The commonest come first, because each failed case takes time.
        case syntax.Prose() | syntax.Claim():
            return texts.narration(context, claims.extract_claims(context, run), owner)
        case syntax.Goto() | syntax.End():
            made = exits.goto_or_end(context, line)
        case syntax.Assignment() | syntax.Switch():
            made = assignments.statement(context, line)
        case syntax.Option() | syntax.Choose():
            return ChoiceReader(context, block).statements(run)
        case syntax.If():
            made = _branches(context, run, owner)
        case syntax.Check():
            made = _check(context, line, owner)
        case syntax.Command():
            made = rule_statements.command(context, line)
        case syntax.Expect():
            condition = expressions.lower(context, line.condition, types.FLAG)
            made = g.Expect(line.span, condition, context.report.wording(line.condition))
        case syntax.Let():
            made = rule_statements.let(context, line)
        case syntax.Pick():
            made = rule_statements.pick(context, line)
        case syntax.Repeat() | syntax.ForEach():
            made = _loop(context, line, owner)
        case syntax.Stop() | syntax.Answer():
            made = exits.stop_or_answer(context, line)
        case syntax.As():
            who = expressions.lower(context, line.who, types.thing(context.scope.you))
            made = g.As(line.span, who, block(context, line.body, owner))
        case syntax.Cite():
            rule = rule_statements.rule_id(context, line.rule)
            made = g.Cite(line.span, rule) if rule else None
        case syntax.Phase():
            made = g.Phase(line.span, line.name.text, block(context, line.body, owner))
        case syntax.Leave():
            made = exits.leave(context, line)
        case syntax.Announce():
            made = rule_statements.announce(context, line)
        case syntax.AtRandom():
            return _at_random(context, line, owner)
        case syntax.Otherwise():
            fix = (
                "Line it up with the options, straight after the last. After an `if`, write `else`."
            )
            context.fault("syntax", line.span, "This `otherwise` follows no option.", fix)
            block(context, line.body)
        case syntax.Elif() | syntax.Else():
            message = f"This `{line.text.split()[0]}` follows no `if`."
            fix = "Line it up with its `if`, with no other line between them; `else` comes last."
            fix += " After options, write `otherwise`." * isinstance(line, syntax.Else)
            context.fault("syntax", line.span, message, fix)
            block(context, line.body)
        case _:
            assert_never(line)
    return (made,) if made else ()


def _branches(context: Context, run: Sequence[syntax.Line], owner: str) -> g.If:
    branches = []
    for line in run:
        condition = None
        if isinstance(line, (syntax.If, syntax.Elif)):
            condition = expressions.lower(context, line.condition, types.FLAG)
        if isinstance(line, syntax.Broken):
            context.report.faults += 1
            if not context.core_only:
                continue  # It may have named a value that its block uses.
        branches.append(g.Branch(line.span, condition, block(context, line.body, owner)))
    return g.If(run[0].span, tuple(branches))


def _check(context: Context, line: syntax.Check, owner: str) -> g.Check:
    condition = expressions.lower(context, line.condition, types.FLAG, chance=True)
    outcomes: dict[str, g.Branch] = {}
    for each in line.body:
        branch = g.Branch(each.span, None, block(context, each.body, owner))
        if isinstance(each, syntax.Outcome) and each.sign in outcomes:
            context.report.duplicate(each.span, f"`{each.sign}`", outcomes[each.sign].origin)
        elif isinstance(each, syntax.Outcome):
            outcomes[each.sign] = branch
    return g.Check(line.span, condition, outcomes.get("success"), outcomes.get("failure"))


def _at_random(context: Context, line: syntax.AtRandom, owner: str) -> list[g.Statement]:
    """One die is rolled, with as many sides as the weights add up to."""
    ways = [each for each in line.body if isinstance(each, syntax.Weight)]
    constants = context.story.constants if context.story else {}
    weights = [fields.amount(context.scope, each.amount, constants, 1) for each in ways]
    bodies = [block(context, each.body, owner) for each in ways]
    if len(ways) < len(line.body) or not ways:  # The parser has reported the line.
        return []
    if len(ways) == 1 or min(weights) < 1 or sum(weights) > expressions.MOST_SIDES:
        message = "`at random` needs two ways or more, each with a weight of at least 1."
        if sum(weights) > expressions.MOST_SIDES:
            message = f"The weights may add up to {expressions.MOST_SIDES:,} at most."
        context.fault("type", line.span, message, "Write them like `weight 3` and `weight 1`.")
        return []
    die = g.Dice(1, sum(weights))
    roll = scenes.held(context, ROLL, types.NUMBER, die, line.span, f"{ROLL}{die.sides}")
    tests = [g.Binary("<=", roll, g.Constant(total)) for total in accumulate(weights[:-1])]
    branches = (
        g.Branch(way.span, test, body, weight=weight)
        for way, test, body, weight in zip(ways, [*tests, None], bodies, weights, strict=True)
    )
    return [g.Assign(line.span, roll, "=", die), g.If(line.span, tuple(branches))]


def _played(context: Context, call: scenes.Call) -> list[g.Statement]:
    def lower(scene: syntax.Scene) -> g.Branch:
        body = block(context, scene.body)
        if context.stops:
            claims.refuse_in_a_scene_that_stops(context, scene)
            flag = scenes.stopped(context, scene.span)
            body = (g.Assign(scene.span, flag, "=", g.Constant(False)), *body)
        return g.Branch(scene.span, g.Constant(True), body, "scene")

    copy = scenes.copied(context, call, lower)
    return [*copy[0], g.If(call.line.span, (copy[1],))] if copy else []


def _stop_scene(context: Context, line: syntax.Stop) -> g.Statement | None:
    if context.loops:
        fix = "Set a flag and write `stop repeating`; then test the flag after the loop."
        context.fault("syntax", line.span, "A scene cannot `stop` inside a loop.", fix)
        return None
    context.stops += 1
    return g.Assign(line.span, scenes.stopped(context, line.span), "=", g.Constant(True))


def _loop(context: Context, line: syntax.Repeat | syntax.ForEach, owner: str) -> g.Statement:
    def body(lines: Sequence[syntax.Line] = line.body, /, **names: g.Type) -> g.Block:
        context.loops += 1
        with context.nested(**names):
            made = block(context, lines, owner)
        context.loops -= 1
        return made

    if context.loops == DEEPEST_LOOPS:
        message = f"Loops may be nested {DEEPEST_LOOPS} deep at most."
        context.fault("limit", line.span, message, "Move the inner ones into an action.")
    if isinstance(line, syntax.ForEach):
        source = expressions.each(context, line.binding, None, not context.pure)
        name = rule_statements.new_local(context, line.binding.name)
        lines = together.asked_of_each(line) if line.at_once else line.body
        faults = context.report.faults
        made = body(lines, **{name: types.item_of(source.type)})
        is_asked = line.at_once and context.report.faults == faults
        opening = together.opening_id(context, lines, made) if is_asked else ""
        return g.ForEach(line.span, name, source.value, made, opening)
    times = condition = None
    if isinstance(line.repetition, syntax.LoopCount):
        times = expressions.lower(context, line.repetition.times, types.NUMBER, not context.pure)
    elif line.repetition is not None:
        condition = expressions.lower(context, line.repetition.condition, types.FLAG)
        condition = g.Unary("not", condition) if line.repetition.sign == "until" else condition
    return g.Repeat(line.span, times, condition, body())
