"""Matches words and values side by side against the phrases in scope.

A hole takes a run of terms, which may be a phrase itself. Types settle where each run ends, so
`move top of deck to your hand` needs no brackets.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from questdeck_compiler import types
from questdeck_compiler.lower import expressions, phrase_meanings
from questdeck_compiler.lower import phrase_advice as everyday
from questdeck_compiler.lower.context import FAULTY, Context, Typed
from questdeck_compiler.lower.vocabulary import Hole, Pattern, Use, plain_word
from questdeck_dsl import syntax
from questdeck_dsl.advice import form_of
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.syntax import Terms
from questdeck_runtime.graph import nodes as g

# The ways to cut a phrase grow fast with its length; a sentence this long wants brackets anyway.
LONGEST_PHRASE = 30
_MOST_CUTS = 60
_WHERE_TO_LOOK = (
    "`questdeck vocabulary` lists the game's phrases, and with `--builtins` those of every game."
)


class Match(NamedTuple):
    pattern: Pattern
    runs: tuple[Terms, ...]  # one for each hole

    @property
    def holes(self) -> list[tuple[Hole, Terms]]:
        holes = (part for part in self.pattern.parts if isinstance(part, Hole))
        return list(zip(holes, self.runs, strict=True))


def span_of(terms: Terms) -> Span:
    return terms[0].span._replace(end=terms[-1].span.end)


def as_node(terms: Terms) -> syntax.Node:
    match terms:
        case (single,):
            return single
        case (syntax.Name(text="your" | "its") as pronoun, syntax.Name() as name):
            return syntax.PronounMember(span_of(terms), pronoun.text, name)
    return syntax.Phrase(span_of(terms), terms)


def is_phrase(context: Context, term: syntax.Name | syntax.PronounMember) -> bool:
    """Whether this is the whole wording of a phrase with no holes."""
    return any(not match.runs for match in _matches(context, "value", (term,)))


def value_of(context: Context, terms: Terms, want: g.Type | None, chance: bool) -> Typed:
    for index, term in enumerate(terms):
        if index and isinstance(term, syntax.Name) and term.text == "not":
            rest = as_node(terms[:index] + terms[index + 1 :])
            return Typed(g.Unary("not", expressions.lower(context, rest, types.FLAG)), types.FLAG)
    found = resolve(context, "value", terms, want, chance)
    return found[1] if found else FAULTY


def resolve(
    context: Context, use: Use, terms: Terms, want: g.Type | None = None, chance: bool = True
) -> tuple[Match, Typed] | None:
    """The best reading in which everything fits; or None, after reporting the nearest miss."""
    span, report = span_of(terms), context.report
    if len(terms) > LONGEST_PHRASE:
        message = f"A phrase may have {LONGEST_PHRASE} words at most."
        report.error("limit", span, message, "Story text needs `>` at the start of its line.")
        return None
    context.effort -= 1
    matches = list(islice(_matches(context, use, terms), _MOST_CUTS)) if context.effort > 0 else []
    nearest, fewest = None, (0, 0, 0)
    if len(matches) == 1:
        nearest, matches = matches[0], []
    for match in matches:
        with report.trial() as faults:
            found = _meaning(context, match, use, terms, chance)
        if not faults[0] and (want is None or expressions.converted(context, found, want, True)):
            return match, found
        miss = (min(faults[0], 1), -len(match.pattern.words), faults[0])
        if nearest is None or miss < fewest:
            nearest, fewest = match, miss
    if nearest is None:
        _report_unknown(context, use, terms)
        return None
    before, told = report.faults, len(report.diagnostics)
    found = _meaning(context, nearest, use, terms, chance)
    if report.faults == before:
        return nearest, found
    if len(report.diagnostics) > told and everyday.rewording(context, use, terms):
        # `end turn` fits the wording `end <how>`, but what was meant is `end the turn`.
        del report.diagnostics[told:]
        _report_unknown(context, use, terms)
    return None


def _meaning(context: Context, match: Match, use: Use, terms: Terms, chance: bool) -> Typed:
    if context.report.listener:
        context.report.listener.phrase(context, match, terms)
    return phrase_meanings.meaning(context, match, use, span_of(terms), chance)


def _matches(context: Context, use: Use, terms: Terms) -> Iterator[Match]:
    assert context.scope.vocabulary is not None
    spread: list[syntax.Expression] = []
    for term in terms:  # `your turn` may be a field, or two fixed words of the phrase.
        if isinstance(term, syntax.PronounMember):
            spread.append(syntax.Name(term.span._replace(end=term.name.span.column - 1), term.sign))
        spread.append(term.name if isinstance(term, syntax.PronounMember) else term)
    words = [plain_word(term.text) if isinstance(term, syntax.Name) else "" for term in spread]
    for pattern in context.scope.vocabulary.candidates(use, words):
        for cuts in _cuts(pattern.parts, words, 0, 0):
            yield Match(pattern, tuple(tuple(spread[start:end]) for start, end in cuts))


def _cuts(
    parts: tuple[str | Hole, ...], words: list[str], part: int, start: int
) -> Iterator[tuple[tuple[int, int], ...]]:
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


def _report_unknown(context: Context, use: Use, terms: Terms) -> None:
    report, span = context.report, span_of(terms)
    if report.trying:
        report.faults += 1
        return
    from rapidfuzz import fuzz

    assert context.scope.vocabulary is not None
    text = report.quote(span)
    what = {"value": "phrase", "statement": "action"}.get(use, "moment")
    patterns = context.scope.vocabulary.patterns[use]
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
    fix = everyday.rewording(context, use, terms) or _misuse(context, use, terms, said) or fix
    if not (said and report.doubtful.issuperset(said)):
        message = f"The rules have no {what} that reads `{text}`."
        report.error("unknown-phrase", span, message, fix or _WHERE_TO_LOOK)
    else:
        report.faults += 1


def _misuse(context: Context, use: Use, terms: Terms, said: list[str]) -> str:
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


def has_wording(context: Context, use: Use, terms: Terms) -> bool:
    return next(_matches(context, use, terms), None) is not None


def report_outside_core(context: Context, node: syntax.Node) -> Typed:
    """Without a ruleset there are no phrases, so this is a slip in the core."""
    terms = node.terms if isinstance(node, syntax.Phrase) else (node,)
    fix = "Join values with `and`, `or`, a comparison or a sum. Phrases need `use` and a ruleset."
    for term in terms:
        if isinstance(term, syntax.Name) and term.text.lower() in ("and", "or", "not", "is"):
            word = term.text.lower()
            fix = f"Write `{word}` in small letters." if word != term.text else fix
            fix = "To compare two values, write `==` or `!=`." if word == "is" else fix
    text = context.report.quote(node.span)
    fix = everyday.core_rewording(context, text) or fix
    return context.fault("syntax", node.span, f"`{text}` is not a value or a condition.", fix)
