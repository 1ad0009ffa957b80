"""Lowers a block. Statements with blocks of their own are lowered here, and the rest elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from questdeck_compiler import types
from questdeck_compiler.lower import (
    assignments,
    claims,
    exits,
    expressions,
    phrase_advice,
    rule_statements,
    texts,
)
from questdeck_compiler.lower.context import EFFORT, Context
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_runtime.graph import nodes as g

# Python allows the generated code 20 nested loops, and that code has some of its own.
DEEPEST_LOOPS = 16

# What a story that stands alone may use, and what a definition may. The rest is refused there.
_CORE = frozenset({
    syntax.Prose, syntax.Claim, syntax.Option, syntax.Choose, syntax.If, syntax.Elif, syntax.Else,
    syntax.Switch, syntax.Assignment, syntax.Check, syntax.Goto, syntax.End,
})  # fmt: skip
_PURE = (
    syntax.Assignment, syntax.Switch, syntax.If, syntax.Let, syntax.Repeat, syntax.ForEach,
    syntax.Stop, syntax.Answer, syntax.As, syntax.Broken,
)  # fmt: skip
# The lines that join the statement of an earlier line, as `else` joins an `if`.
_CONTINUED_BY: dict[type, tuple[type, ...]] = {
    syntax.Prose: (syntax.Prose, syntax.Claim),
    syntax.Option: (syntax.Option, syntax.Broken),
    syntax.Choose: (syntax.Option, syntax.Broken),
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
    while start < count:
        end, more = start + 1, _CONTINUED_BY.get(type(lines[start]), ())
        while end < count and type(lines[end]) in more:
            end += 1
            if type(lines[end - 1]) is syntax.Else:
                break
        context.effort = EFFORT
        statements += _statement(context, lines[start:end], owner or context.owner)
        start = end
    context.locals = outer
    return tuple(statements)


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
    elif context.core_only and type(line) not in _CORE:
        _report_not_core(context, line)
    elif syntax.is_statement(line):
        return _lowered(context, line, run, owner)
    return ()


def _lowered(
    context: Context, line: syntax.Statement, run: Sequence[syntax.Line], owner: str
) -> Sequence[g.Statement]:
    made: g.Statement | None = None
    match line:  # The commonest come first, because each failed case takes time.
        case syntax.Prose() | syntax.Claim():
            return list(texts.paragraphs(context, claims.extract_claims(context, run), owner))
        case syntax.Goto() | syntax.End():
            made = exits.goto_or_end(context, line)
        case syntax.Assignment() | syntax.Switch():
            made = assignments.statement(context, line)
        case syntax.Option() | syntax.Choose():
            made = _choice(context, run)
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
        case syntax.Elif() | syntax.Else():
            message = f"This `{line.text.split()[0]}` follows no `if`."
            fix = "Line it up with its `if`, with no other line between them; `else` comes last."
            context.fault("syntax", line.span, message, fix)
            block(context, line.body)
        case _:
            assert_never(line)
    return (made,) if made else ()


def _report_not_core(context: Context, line: syntax.Line) -> None:
    fix = phrase_advice.core_rewording(context, line.text) or form_of(line.text.split()[0])
    if not isinstance(line, syntax.Command):
        fix = "Lines like this belong to rulesets: start the file with `use` and a ruleset's name."
    context.fault(
        "syntax",
        line.span,
        f"`{line.text}` is not a line that a story can use.",
        fix or "Story text needs `>` at the start of its line. Other phrases come with `use`.",
    )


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


def _choice(context: Context, run: Sequence[syntax.Line]) -> g.Choice | None:
    head = run[0] if isinstance(run[0], syntax.Choose) else None
    choice_id = context.numbered(f"{context.owner}/choice")
    if head is not None and head.by is not None and context.core_only:
        _report_not_core(context, head)
    prompt = expressions.text(context, head.words) if head and head.words else None
    by = rule_statements.decider(context, head.by if head else None, run[0])
    options = []
    for line in run:
        if isinstance(line, syntax.Option):
            options.append(_option(context, line))
        elif isinstance(line, syntax.Broken):
            _branches(context, [line], context.owner)
    if not options:
        if len(run) == 1:
            fix = "Put its `option` lines straight after it, lined up with it."
            context.fault("syntax", run[0].span, "No option follows this `choose`.", fix)
        return None
    return g.Choice(options[0].origin, choice_id, tuple(options), head is not None, prompt, by)


def _option(context: Context, line: syntax.Option) -> g.Option:
    option_id, name, source = texts.option_id(context, line), "", None
    outer = context.locals
    if line.binding is not None and context.core_only:
        _report_not_core(context, line)
    elif line.binding is not None:
        items = expressions.each(context, line.binding, None)
        name, source = rule_statements.new_local(context, line.binding.name), items.value
        context.locals = outer | {name: types.item_of(items.type)}
    words = expressions.text(context, line.words)
    condition = expressions.condition_of(context, line.condition)
    body = block(context, line.body, option_id)
    context.locals = outer
    return g.Option(line.span, option_id, words, condition, body, name, source)


def _loop(context: Context, line: syntax.Repeat | syntax.ForEach, owner: str) -> g.Statement:
    def body(**names: g.Type) -> g.Block:
        context.loops += 1
        with context.nested(**names):
            made = block(context, line.body, owner)
        context.loops -= 1
        return made

    if context.loops == DEEPEST_LOOPS:
        message = f"Loops may be nested {DEEPEST_LOOPS} deep at most."
        context.fault("limit", line.span, message, "Move the inner ones into an action.")
    if isinstance(line, syntax.ForEach):
        source = expressions.each(context, line.binding, None, not context.pure)
        name = rule_statements.new_local(context, line.binding.name)
        return g.ForEach(line.span, name, source.value, body(**{name: types.item_of(source.type)}))
    times = condition = None
    if isinstance(line.repetition, syntax.LoopCount):
        times = expressions.lower(context, line.repetition.times, types.NUMBER, not context.pure)
    elif line.repetition is not None:
        condition = expressions.lower(context, line.repetition.condition, types.FLAG)
        condition = g.Unary("not", condition) if line.repetition.sign == "until" else condition
    return g.Repeat(line.span, times, condition, body())
