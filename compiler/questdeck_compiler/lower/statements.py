"""Lowers the statements of the story core, and hands the rest to `rule_statements`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower import claims, expressions, names, phrases, rule_statements
from questdeck_compiler.lower import phrase_advice as everyday
from questdeck_compiler.lower import texts as wording
from questdeck_compiler.lower.context import EFFORT, Context, Resolved, Typed
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_runtime.graph import nodes as g

_CHANGES_NOTHING = (syntax.Assignment, syntax.Switch, syntax.If, syntax.Let, syntax.Repeat)
_PURE = (*_CHANGES_NOTHING, syntax.ForEach, syntax.Stop, syntax.Answer, syntax.As, syntax.Broken)
# What may carry on a statement that an earlier line began.
_CONTINUED_BY: dict[type, tuple[type, ...]] = {
    syntax.Prose: (syntax.Prose, syntax.Claim),
    syntax.Option: (syntax.Option, syntax.Broken),
    syntax.Choose: (syntax.Option, syntax.Broken),
    syntax.If: (syntax.Elif, syntax.Else, syntax.Broken),
    syntax.Broken: (syntax.Elif, syntax.Else),
}


def routine_body(context: Context, lines: Sequence[syntax.Line]) -> g.Block:
    """The whole of a chapter, action, trigger or test."""
    context.twins = wording.twin_names(lines)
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
    line = run[0]
    pure = context.pure
    if pure and line.text.startswith("return "):
        context.fault("syntax", line.span, "A definition has no `return`.", form_of("return"))
        return ()
    if pure and not isinstance(line, _PURE):
        message = "A definition only works out an answer; nothing may happen in it."
        context.fault("syntax", line.span, message, "Make it an `action`, or remove this line.")
        return ()
    made: g.Statement | None = None
    # Several times quicker than `match`, which is slow to reject a Struct.
    if type(line) is syntax.Prose or type(line) is syntax.Claim:
        return list(wording.paragraphs(context, claims.set_aside(context, run), owner))
    if type(line) is syntax.Option or type(line) is syntax.Choose:
        made = _choice(context, run)
    elif type(line) is syntax.If or type(line) is syntax.Broken:
        made = _branches(context, run, owner)
    elif type(line) is syntax.Elif or type(line) is syntax.Else:
        message = f"This `{line.text.split()[0]}` follows no `if`."
        fix = "Line it up with its `if`, with no other line between them; `else` comes last."
        context.fault("syntax", line.span, message, fix)
        block(context, line.body)
    elif type(line) is syntax.Switch or type(line) is syntax.Assignment:
        if assign := assignment(context, line, chance=not pure):
            made = _changeable(context, assign, line)
    elif type(line) is syntax.Check:
        made = _check(context, line, owner)
    elif type(line) is syntax.Goto or type(line) is syntax.End:
        made = _exit(context, line)
    elif type(line) is syntax.Outcome:  # Only under a broken line.
        block(context, line.body)
    elif context.core_only:
        report_not_core(context, line)
    else:
        made = rule_statements.lower(context, line, owner)
    return (made,) if made else ()


def report_not_core(context: Context, line: syntax.Line) -> None:
    fix = everyday.core_rewording(context, line.text) or form_of(line.text.split()[0])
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
        report_not_core(context, head)
    prompt = expressions.text(context, head.words) if head and head.words else None
    by = decider(context, head.by if head else None, run[0])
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


def decider(context: Context, who: syntax.Node | None, line: syntax.Line) -> g.Expression | None:
    """The player who decides: the one named, or the one who plays whoever is named, or `you`."""
    if context.core_only:
        return None
    found = expressions.checked(context, who or syntax.Name(line.span, g.YOU), types.THING)
    if found.type.kind != "player":
        found = names.member(context, found, syntax.Name((who or line).span, "player"))
    return expressions.fitted(context, found, types.thing("player"), (who or line).span).value


def _option(context: Context, line: syntax.Option) -> g.Option:
    option_id, name, source = wording.option_id(context, line), "", None
    outer = context.locals
    if line.binding is not None and context.core_only:
        report_not_core(context, line)
    elif line.binding is not None:
        items = expressions.each(context, line.binding, None)
        name, source = rule_statements.new_local(context, line.binding.name), items.value
        context.locals = outer | {name: types.item_of(items.type)}
    words = expressions.text(context, line.words)
    condition = expressions.condition_of(context, line.condition)
    body = block(context, line.body, option_id)
    context.locals = outer
    return g.Option(line.span, option_id, words, condition, body, name, source)


def assignment(
    context: Context, line: syntax.Switch | syntax.Assignment, chance: bool
) -> g.Assign | None:
    """Also the lines of a modifier, which are written the same way."""
    is_switch = isinstance(line, syntax.Switch)
    target = expressions.infer(context, line.target, types.FLAG if is_switch else None)
    name = context.report.quote(line.target.span)
    operator: Any = "="
    if isinstance(line, syntax.Switch):
        value: g.Expression = g.Constant(line.sign == "set")
        if not context.scope.fits(target.type, types.FLAG):
            message = f"`{line.sign}` is for flags, and `{name}` is {types.described(target.type)}."
            context.fault("type", line.target.span, message, f"Write `{name} = …` instead.")
    elif line.sign == "=" or target.type.name in ("number", "any"):
        operator = line.sign
        value = expressions.checked(context, line.value, target.type, chance, True).value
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
        context.fault("type", line.target.span, f"`{name}` cannot be changed.", fix)
    return None


def roles_of(context: Context, target: g.Variable | g.Member) -> set[str]:
    if isinstance(target, g.Member):
        declared = (field for kind in context.scope.members.values() for field in kind.values())
        return {field.role for field in declared if field.id == target.field}
    fields = context.scope.fields.values()
    return {field.role for field in fields if field.id == target.id} or {"state"}


def _changeable(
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
    context.fault("type", line.target.span, message, fix)
    return None


def _exit(context: Context, line: syntax.Goto | syntax.End) -> g.Goto | g.End | None:
    word = "goto" if isinstance(line, syntax.Goto) else "end"
    if not context.in_chapter or context.story is None:
        fix = "Use `stop` to leave an action or a trigger."
        context.fault("syntax", line.span, f"`{word}` belongs in a story's chapter.", fix)
        return None
    if line.gate is not None and context.core_only:
        message = "Nothing may follow here in a story that stands alone."
        context.fault("syntax", phrases.span_of(line.gate), message, form_of(word))
        return None
    if isinstance(line, syntax.Goto):
        label = context.chapter_label(line.label)
        if label is None or line.gate is None:
            return g.Goto(line.span, label) if label else None
        chapter = Typed(g.Named(f"chapter:{context.story.id}/{label}"), types.thing("chapter"))
        return g.Goto(line.span, label, _gate(context, line, word, chapter))
    ending: Any = line.sign
    if context.core_only:
        return g.End(line.span, ending)
    context.in_ending = True
    gate = _gate(context, line, word, Typed(g.Constant(ending), g.Type("word", words=(ending,))))
    context.in_ending = False
    named = (each.id for each in (gate.arguments if gate else ()) if isinstance(each, g.Named))
    labels = [key.rpartition("/")[2] for key in named if key.startswith("chapter:")]
    if len(labels) > 1:
        context.fault("type", line.span, "An ending has one epilogue at most.", "Name one chapter.")
    return g.End(line.span, ending, labels[0] if labels else None, gate)


def _gate(
    context: Context, line: syntax.Goto | syntax.End, word: str, first: Typed
) -> g.Call | None:
    keyword = syntax.Name(line.span, word)
    terms = (keyword, Resolved(line.span, keyword, first), *(line.gate or ()))
    found = phrases.resolve(context, "statement", terms)
    return found[1].value if found and isinstance(found[1].value, g.Call) else None
