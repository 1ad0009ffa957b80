"""Paragraphs and the stable ids of options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from questdeck_compiler.lower import expressions
from questdeck_compiler.lower.context import Context
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.spacing import spaced_line
from questdeck_runtime.graph import nodes as g

_LONGEST_SLUG = 40
_NOT_IN_A_SLUG = re.compile(r"[\W_]+")


def paragraphs(context: Context, lines: Sequence[syntax.Line], owner: str) -> Iterator[g.Prose]:
    """Adjacent `>` lines are one paragraph; a bare `>`, or any other line, ends it."""
    prose: list[syntax.Prose] = []
    for line in (*lines, None):
        if type(line) is syntax.Prose and line.words.source:
            prose.append(line)
        elif prose:
            words = expressions.text(context, *[each.words for each in prose])
            yield g.Prose(prose[0].span, context.numbered(f"{owner}/text"), words)
            prose = []


def every_line(lines: Sequence[syntax.Line]) -> Iterator[syntax.Line]:
    for line in lines:
        yield line
        if line.body:
            yield from every_line(line.body)


def fingerprint(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


@lru_cache(maxsize=1024)  # Each option asks twice.
def slug(text: str) -> str:
    words = _NOT_IN_A_SLUG.sub("-", text.lower()).strip("-")
    if 0 < len(words) <= _LONGEST_SLUG:
        return words
    return f"{words[:_LONGEST_SLUG]}-{fingerprint(text)}".strip("-")


def _twin_wordings(body: Sequence[syntax.Line]) -> set[str]:
    """The slugs that more than one option has."""
    seen: set[str] = set()
    twins: set[str] = set()
    lines = list(body)
    for line in lines:  # grows as it goes
        lines += line.body
        if type(line) is syntax.Option:
            words = slug(line.words.source)
            (twins if words in seen else seen).add(words)
    return twins


def twin_names(body: Sequence[syntax.Line]) -> dict[Span, str]:
    """Names for the options that share their words, such that a new one never takes another's.

    Twins are told apart by what they do and by the option they stand under. Those alike even in
    that are numbered out of their total, so that one more renames them all.
    """
    twins = _twin_wordings(body)
    names: dict[Span, str] = {}
    pending = [(body, "")] if twins else []
    for lines, above in pending:  # grows as it goes
        alike: dict[str, list[syntax.Option]] = {}
        for option in _nearest_options(lines):
            words = slug(option.words.source)
            mark = f"~{fingerprint(above + _deeds(option))}" if words in twins else ""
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


def _deeds(line: syntax.Line) -> str:
    """The line and its block, without prose or claims, whatever the order of its options."""
    steps = (each for each in line.body if not isinstance(each, (syntax.Prose, syntax.Claim)))
    parts = [spaced_line(line)]
    for sort, run in groupby(steps, type):
        deeds = map(_deeds, run)
        parts += sorted(deeds) if sort is syntax.Option else deeds
    return "\n".join([*parts, ""])


def option_id(context: Context, option: syntax.Option) -> str:
    return f"{context.owner}/option:{context.twins.get(option.span) or slug(option.words.source)}"
