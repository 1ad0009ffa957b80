"""Finds the ways to fit a line's terms to the patterns in scope, by their fixed words alone."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler import types
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.vocabulary import Hole, Match, Use, plain_word
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.syntax import Terms


def span_of(terms: Terms) -> Span:
    return terms[0].span._replace(end=terms[-1].span.end)


def as_node(terms: Terms) -> syntax.Expression:
    match terms:
        case (single,):
            return single
        case (syntax.Name(text="your" | "its") as pronoun, syntax.Name() as name):
            return syntax.PronounMember(span_of(terms), pronoun.text, name)
    return syntax.Phrase(span_of(terms), terms)


def is_phrase(context: Context, term: syntax.Name | syntax.PronounMember) -> bool:
    """Whether this is the whole wording of a phrase with no holes."""
    return any(not match.runs for match in matches(context, "value", (term,)))


def matches(context: Context, use: Use, terms: Terms) -> Iterator[Match]:
    spread: list[syntax.Expression] = []
    for term in terms:  # `your turn` may be a field, or two fixed words of the phrase.
        if isinstance(term, syntax.PronounMember):
            spread.append(syntax.Name(term.span._replace(end=term.name.span.column - 1), term.sign))
        spread.append(term.name if isinstance(term, syntax.PronounMember) else term)
    words = [plain_word(term.text) if isinstance(term, syntax.Name) else "" for term in spread]
    for pattern in context.vocabulary.candidates(use, words):
        for cuts in _cuts(pattern.parts, words, 0, 0):
            yield Match(pattern, tuple(tuple(spread[start:end]) for start, end in cuts))


def _cuts(
    parts: tuple[str | Hole, ...], words: list[str], part: int, start: int
) -> Iterator[tuple[tuple[int, int], ...]]:
    """Each way to match `words[start:]` to `parts[part:]`, as the range of words in each hole."""
    if part == len(parts) or start == len(words):
        if part == len(parts) and start == len(words):
            yield ()
        return
    here, before = parts[part], parts[part - 1]
    if isinstance(here, str):
        counted = part > 0 and isinstance(before, Hole) and before.type == types.NUMBER
        if words[start] == here or (counted and f"{words[start]}s" == here):
            yield from _cuts(parts, words, part + 1, start + 1)
        return
    last = start + 1 if here.takes else len(words) - (len(parts) - part - 1)
    for end in range(len(words) if part == len(parts) - 1 else start + 1, last + 1):
        if not (end == start + 1 and words[start] in ("your", "its") and end < len(words)):
            for rest in _cuts(parts, words, part + 1, end):
                yield ((start, end), *rest)


def has_wording(context: Context, use: Use, terms: Terms) -> bool:
    return next(matches(context, use, terms), None) is not None
