"""Lowers the statements that leave a block: `goto`, `end`, `stop`, `answer` and `leave`."""

from __future__ import annotations

from typing import Any, assert_never

from questdeck_compiler import types
from questdeck_compiler.lower import expressions
from questdeck_compiler.lower.context import Context, Resolved, Typed
from questdeck_compiler.lower.matching import span_of
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk


def goto_or_end(context: Context, line: syntax.Goto | syntax.End) -> g.Goto | g.End | None:
    word = "goto" if isinstance(line, syntax.Goto) else "end"
    if not context.in_chapter or context.story is None:
        fix = "Use `stop` to leave an action or a trigger."
        context.fault("syntax", line.span, f"`{word}` belongs in a story's chapter.", fix)
        return None
    if line.gate is not None and context.core_only:
        message = "Nothing may follow here in a story that stands alone."
        context.fault("syntax", span_of(line.gate), message, form_of(word))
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
    """The call of the ruleset's action whose wording starts with `goto` or `end`."""
    keyword = syntax.Name(line.span, word)
    terms = (keyword, Resolved(line.span, keyword, first), *(line.gate or ()))
    found = expressions.resolve_phrase(context, "statement", terms)
    return found[1].value if found and isinstance(found[1].value, g.Call) else None


def stop_or_answer(context: Context, line: syntax.Stop | syntax.Answer) -> g.Statement | None:
    result = context.procedure.result if context.procedure else None
    if isinstance(line, syntax.Answer):
        if result is not None:
            found = expressions.checked(context, line.value, result, not context.pure, True)
            return g.Return(line.span, found.value)
        message = "Nothing here is waiting for an answer."
        fix = "Give the action a type after a colon, as in `action roll: number`."
    elif line.repeating:
        if context.loops:
            return g.Break(line.span)
        message, fix = "Nothing is being repeated here.", "Put it inside `repeat` or `for each`."
    elif context.in_chapter:
        message, fix = "A chapter cannot just stop.", "Finish it with `goto` or `end`."
    elif result is not None:
        message, fix = f"This must answer with {types.described(result)}.", "Write `answer …`."
    else:
        return g.Return(line.span)
    context.fault("syntax", line.span, message, fix)
    return None


def leave(context: Context, line: syntax.Leave) -> g.Leave:
    name, phases = line.name.text, context.scope.phases
    if name not in phases:
        fix = f"There are: {', '.join(sorted(phases))}."
        context.report.unknown(line.name.span, name, f"No phase is called `{name}`.", phases, fix)
    return g.Leave(line.span, name)


def always_answers(body: g.Block) -> bool:
    """Whether no path through the block runs off its end."""
    if not body:
        return False
    match last := body[-1]:
        case g.Return() | g.Leave():
            return True
        case g.If(branches=branches):
            has_else = bool(branches) and branches[-1].condition is None
            return has_else and all(always_answers(branch.body) for branch in branches)
        case g.Check():
            return all(each and always_answers(each.body) for each in (last.success, last.failure))
        case g.Choice():
            return all(always_answers(option.body) for option in last.options)
        case g.As():
            return always_answers(last.body)
        case g.Repeat(times=None, condition=None):
            return not any(isinstance(node, g.Break) for node in walk(last.body))
        case (
            g.Prose() | g.Assign() | g.Goto() | g.End() | g.Do() | g.Pick() | g.Repeat()
            | g.ForEach() | g.Break() | g.Cite() | g.Phase() | g.Announce() | g.Expect()
        ):  # fmt: skip
            return False
        case _:
            assert_never(last)
