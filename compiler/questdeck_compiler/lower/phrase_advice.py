"""Advice for everyday English that comes close to a phrase, such as `end turn` or `all cards`."""

from __future__ import annotations

from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.vocabulary import Use
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of

_SMALL_WORDS = frozenset({"a", "an", "the", "my", "your"})


def rewording(context: Context, use: Use, terms: syntax.Terms) -> str:
    """How the language says these same words; or nothing."""
    words = [word for term in terms for word in context.report.quote(term.span).split()]
    meant = _with_other_small_words(context, use, words)
    if not meant and use == "value":
        meant = _as_a_value(context, words)
    return f"Write `{meant}`." if meant else ""


def core_rewording(context: Context, text: str) -> str:
    """The same for a line or a condition of a story that stands alone."""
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
    assert context.scope.vocabulary is not None
    patterns = context.scope.vocabulary.patterns[use]
    wordings = [each.words for each in patterns if len(each.words) == len(each.parts)]
    if words in wordings:
        return ""
    return next((" ".join(each) for each in wordings if _gist(each) == _gist(words)), "")


def _gist(words: list[str]) -> list[str]:
    return [word for word in words if word not in _SMALL_WORDS]


def _as_a_value(context: Context, words: list[str]) -> str:
    scope = context.scope
    match words:
        case ["my", field] if field in scope.fields_of(scope.you):
            return f"your {field}"
        case ["the", name] if name in {*context.locals, *scope.fields, *scope.cards}:
            return name
        case ["all" | "each", *between, name] if between in ([], ["the"], ["of", "the"]):
            kinds = (name, name.removesuffix("s"), name.removesuffix("es"), f"{name[:-3]}y")
            return next((f"every {kind}" for kind in kinds if kind in scope.kinds), "")
        case ["player", seat] if seat.isdecimal():
            return f"item {seat} of players"
    return ""
