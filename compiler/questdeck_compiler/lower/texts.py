"""Paragraphs and the stable ids of options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from questdeck_compiler.lower import counts, expressions
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.templates import takes_turns
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.spacing import spaced_line
from questdeck_dsl.tokens import unescaped
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import following
from questdeck_runtime.text import digest

_LONGEST_SLUG = 40
_DIGEST_LENGTH = 6
_NOT_IN_A_SLUG = re.compile(r"[\W_]+")


def paragraphs(context: Context, lines: Sequence[syntax.Line], owner: str) -> Iterator[g.Prose]:
    """Prose that describes something, and is not told in play."""
    for prose in _paragraphs(lines):
        if prose[0].joins:
            message, fix = "`and >` goes on with a paragraph told in play.", "Write just `>` here."
            context.fault("syntax", prose[0].span, message, fix)
        if prose[-1].run_on is not None:
            message = "`{and}` leads into the next paragraph told in play."
            context.fault("syntax", prose[-1].span, message, "Leave it out here.")
        words = expressions.text(context, *_templates(prose))
        yield g.Prose(prose[0].span, context.numbered(f"{owner}/text"), words)


def narration(context: Context, lines: Sequence[syntax.Line], owner: str) -> list[g.Statement]:
    made: list[g.Statement] = []
    for prose in _paragraphs(lines):
        first, key = prose[0], context.numbered(f"{owner}/text")
        templates, showings = _templates(prose), None
        if any(takes_turns(context, each) for each in templates):
            showings, counting = counts.showings(context, key, first.span)
            made += counting
        words = expressions.text(context, *templates, showings=showings)
        words = following(words) if first.joins else words
        run_on: Any = prose[-1].run_on
        made.append(g.Prose(first.span, key, words, first.joins, run_on))
    return made


def _paragraphs(lines: Sequence[syntax.Line]) -> list[list[syntax.Prose]]:
    """Adjacent `>` lines are one. A bare `>` or any other line ends it, and so does a speaker."""
    found: list[list[syntax.Prose]] = []
    is_open = False
    for line in lines:
        if type(line) is not syntax.Prose or not line.words.source:
            is_open = False
        elif is_open and found[-1][-1].run_on is None and not (line.speaker or line.joins):
            found[-1].append(line)
        else:
            found.append([line])
            is_open = True
    return found


def _templates(prose: list[syntax.Prose]) -> list[syntax.Template]:
    templates = [line.words for line in prose]
    if speaker := prose[0].speaker:
        name = syntax.Styled(speaker.span, "speaker", speaker)
        source = f"{{speaker: {unescaped(speaker.source, speaker.span)}}}"
        templates.insert(0, syntax.Template(speaker.span, source, (name,)))
    return templates


def every_line(lines: Sequence[syntax.Line]) -> Iterator[syntax.Line]:
    for line in lines:
        yield line
        if line.body:
            yield from every_line(line.body)


@lru_cache(maxsize=1024)  # Each option asks twice.
def _id_words(text: str) -> str:
    """An option's wording as part of its id. Saves hold these ids, so the rule cannot change."""
    words = _NOT_IN_A_SLUG.sub("-", text.lower()).strip("-")
    if 0 < len(words) <= _LONGEST_SLUG:
        return words
    return f"{words[:_LONGEST_SLUG]}-{digest(text, _DIGEST_LENGTH)}".strip("-")


def _repeated_wordings(body: Sequence[syntax.Line]) -> set[str]:
    """The slugs that more than one option has."""
    seen: set[str] = set()
    repeated: set[str] = set()
    lines = list(body)
    for line in lines:  # grows as it goes
        lines += line.body
        if type(line) is syntax.Option:
            words = _id_words(line.words.source)
            (repeated if words in seen else seen).add(words)
    return repeated


def duplicate_option_names(body: Sequence[syntax.Line]) -> dict[Span, str]:
    """Id suffixes for options with the same words. A new option never takes an old one's id.

    They are told apart by what they do and by the option they stand under. Those alike even in
    that are numbered out of their total, so that one more renames them all.
    """
    repeated = _repeated_wordings(body)
    names: dict[Span, str] = {}
    pending = [(body, "")] if repeated else []
    for lines, above in pending:  # grows as it goes
        alike: dict[str, list[syntax.Option]] = {}
        for option in _nearest_options(lines):
            words = _id_words(option.words.source)
            mark = (
                f"~{digest(above + _effects(option), _DIGEST_LENGTH)}" if words in repeated else ""
            )
            alike.setdefault(words + mark, []).append(option)
        for name, options in alike.items():
            for number, option in enumerate(options, 1):
                own = f"{name}-{number}-of-{len(options)}" if len(options) > 1 else name
                names[option.span] = own
                pending.append((option.body, own))
    return names


def _nearest_options(lines: Sequence[syntax.Line]) -> Iterator[syntax.Option]:
    for line in lines:
        yield from (line,) if type(line) is syntax.Option else _nearest_options(line.body)


def _effects(line: syntax.Line) -> str:
    """The line and its block, without prose or claims, whatever the order of its options."""
    steps = (each for each in line.body if not isinstance(each, (syntax.Prose, syntax.Claim)))
    parts = [spaced_line(line)]
    for sort, run in groupby(steps, type):
        effects = map(_effects, run)
        parts += sorted(effects) if sort is syntax.Option else effects
    return "\n".join([*parts, ""])


def option_id(context: Context, option: syntax.Option) -> str:
    name = context.option_names.get(option.span) or _id_words(option.words.source)
    return f"{context.owner}/option:{name}"
