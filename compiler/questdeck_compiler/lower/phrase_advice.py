"""Messages for words that match no phrase, such as `end turn` or `all cards`, with a likely fix."""

from __future__ import annotations

import math

from questdeck_compiler import types
from questdeck_compiler.lower.context import Context, Typed
from questdeck_compiler.lower.matching import has_wording, span_of
from questdeck_compiler.lower.vocabulary import Pattern, Use
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_dsl.spelling import closest
from questdeck_runtime.graph import nodes as g

_SMALL_WORDS = frozenset({"a", "an", "the", "my", "your"})
_WHERE_TO_LOOK = (
    "`questdeck vocabulary` lists the game's phrases, and with `--builtins` those of every game."
)


def report_unknown(context: Context, use: Use, terms: syntax.Terms) -> None:
    report, span = context.report, span_of(terms)
    if report.trying:
        report.faults += 1
        return
    from rapidfuzz import fuzz

    text = report.quote(span)
    what = {"value": "phrase", "statement": "action"}.get(use, "moment")
    patterns = context.vocabulary.patterns[use]
    said = [term.text for term in terms if isinstance(term, syntax.Name)]

    def likeness(pattern: Pattern) -> float:
        scores = [max((fuzz.ratio(w, each) for each in said), default=0) for w in pattern.words]
        return sum(score - 60 for score in scores) / math.sqrt(len(scores))

    best = max(patterns, key=likeness, default=None)
    fix = f"Did you mean `{best}`?" if best and likeness(best) > 15 else ""
    if use == "statement" and said and not fix:
        fix = form_of(said[0])
    if not fix and (alike := [p for p in patterns if said and p.parts[0] == said[0]]):
        fix = f"Did you mean `{max(alike, key=likeness)}`?"
    if use == "statement":
        fix = _actions_for_card(context, said) or fix
    elif what == "moment" and not fix:
        fix = f"Declare it with `moment {text}`, and write `announce {text}` where it happens."
        fix += " `questdeck vocabulary` lists the moments that there are."
    fix = rewording(context, use, terms) or _misuse(context, use, terms, said) or fix
    if not (said and report.doubtful.issuperset(said)):
        message = f"The rules have no {what} that reads `{text}`."
        report.error("unknown-phrase", span, message, fix or _WHERE_TO_LOOK)
    else:
        report.faults += 1


def _actions_for_card(context: Context, said: list[str]) -> str:
    """For an unknown verb and a card: the verbs that do take such a card."""
    scope = context.scope
    if len(said) != 2 or said[1] not in scope.cards:
        return ""
    card = types.thing(scope.cards[said[1]][1])
    wordings = (action.signature.parts for action in scope.procedures.values())
    verbs = sorted(
        parts[0]
        for parts in wordings
        if len(parts) == 2 and isinstance(parts[1], g.Parameter) and parts[1].type == card
        if isinstance(parts[0], str)
    )
    if meant := closest(said[0], verbs):
        return f"Did you mean `{meant} {said[1]}`?"
    lines = ", ".join(f"`{verb} {said[1]}`" for verb in verbs)
    return lines and f"These take such a card: {lines}."


def narrowing(context: Context, subject: str, name: str) -> str:
    """The condition that a thing is of the kind with this name, or has this word in a field."""
    if name in context.scope.kinds:
        return f"{subject} is {'an' if name[0] in 'aeiou' else 'a'} {name}"
    fields = (field for each in context.scope.members.values() for field in each.values())
    return next((f"{subject}'s {f.name} is {name}" for f in fields if name in f.type.words), "")


def _misuse(context: Context, use: Use, terms: syntax.Terms, said: list[str]) -> str:
    """Advice for words that would be right somewhere else, or with other punctuation."""
    if use == "value" and has_wording(context, "statement", terms):
        return "That is an action with no answer. Put it on a line of its own."
    if use == "statement" and has_wording(context, "value", terms):
        return "That only works something out. Use it after `if`, or in a `let`."
    if use == "value" and len(terms) == len(said) == 2:
        owner, field = said
        if owner == "in":
            return "Did you mean `while in play`?" if context.report.guess(field, ["play"]) else ""
        if any(field in fields for fields in context.scope.members.values()):
            known = owner in context.locals or owner in context.scope.cards
            whose = f"{owner if known else owner.removesuffix('s')}'s"
            return f"A field is written `{'your' if owner == g.YOU else whose} {field}`."
    return ""


def report_outside_core(context: Context, node: syntax.Expression) -> Typed:
    """For a phrase or a field in a story that stands alone, which has neither."""
    terms = node.terms if isinstance(node, syntax.Phrase) else (node,)
    fix = "Join values with `and`, `or`, a comparison or a sum. Phrases need `use` and a ruleset."
    for term in terms:
        if isinstance(term, syntax.Name) and term.text.lower() in ("and", "or", "not", "is"):
            word = term.text.lower()
            fix = f"Write `{word}` in small letters." if word != term.text else fix
        elif isinstance(term, syntax.Name) and term.text in ("divided", "remainder"):
            fix = "Write `a divided by b rounded down`, or `up`; or `remainder of a divided by b`."
    text = context.report.quote(node.span)
    fix = core_rewording(context, text) or fix
    return context.fault("syntax", node.span, f"`{text}` is not a value or a condition.", fix)


def rewording(context: Context, use: Use, terms: syntax.Terms) -> str:
    """A fix that gives the right wording for what was probably meant, if one is known."""
    words = [word for term in terms for word in context.report.quote(term.span).split()]
    meant = _with_other_small_words(context, use, words)
    if not meant and use == "value":
        meant = _as_a_value(context, words)
    return f"Write `{meant}`." if meant else ""


def core_rewording(context: Context, text: str) -> str:
    """Like `rewording`, for a line or a condition of a story that stands alone."""
    variables = context.story.variables if context.story else {}
    match text.split():
        case ["add", amount, "to", name] | ["increase", name, "by", amount] if name in variables:
            return f"Write `{name} += {amount}`."
        case ["subtract" | "take", amount, "from", name] if name in variables:
            return f"Write `{name} -= {amount}`."
        case ["set", name, "to", value] if name in variables:
            return f"Write `{name} = {value}`."
        case ["unset" | "reset", name] if name in variables:
            return f"For a flag, write `clear {name}`. For a counter, `{name} = 0`."
        case ["the" | "The", "end" | "End"]:
            return form_of("end")
        case words if "-".join(words) in variables and len(words) > 1:
            return f"Write `{'-'.join(words)}`."
    return ""


def _with_other_small_words(context: Context, use: Use, words: list[str]) -> str:
    patterns = context.vocabulary.patterns[use]
    wordings = [each.words for each in patterns if len(each.words) == len(each.parts)]
    if words in wordings:
        return ""
    return next(
        (
            " ".join(each)
            for each in wordings
            if _without_small_words(each) == _without_small_words(words)
        ),
        "",
    )


def _without_small_words(words: list[str]) -> list[str]:
    return [word for word in words if word not in _SMALL_WORDS]


def _as_a_value(context: Context, words: list[str]) -> str:
    scope = context.scope
    match words:
        case ["my", field] if field in scope.fields_of(scope.you):
            return f"your {field}"
        case ["the", name] if name in {*context.locals, *scope.fields, *scope.cards, *scope.words}:
            return name
        case ["all" | "each", *between, name] if between in ([], ["the"], ["of", "the"]):
            kinds = (name, name.removesuffix("s"), name.removesuffix("es"), f"{name[:-3]}y")
            return next((f"every {kind}" for kind in kinds if kind in scope.kinds), "")
        case ["player", seat] if seat.isdecimal():
            return f"item {seat} of players"
    return ""


def report_line_outside_core(context: Context, line: syntax.Line) -> None:
    fix = core_rewording(context, line.text) or form_of(line.text.split()[0])
    if line.text.split()[0] in ("play", "offer"):
        fix = "That is for a scene, and this story has none. Write `scene NAME` under `story`."
    elif line.text.lower() in ("otherwise", "at random"):
        fix = "Indent the lines that belong to it."
    elif not isinstance(line, syntax.Command):
        fix = "Lines like this belong to rulesets: start the file with `use` and a ruleset's name."
    context.fault(
        "syntax",
        line.span,
        f"`{line.text}` is not a line that a story can use.",
        fix or "Story text needs `>` at the start of its line. Other phrases come with `use`.",
    )
