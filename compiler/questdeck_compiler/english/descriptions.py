"""Prose that is printed and never played: flavour, and what kinds, rules and missions say."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, words
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import has_markup


def described(paragraphs: Iterable[g.Prose], edition: Edition) -> tuple[Words, ...]:
    return tuple(printed(paragraph.text, edition) for paragraph in paragraphs)


def printed(text: g.Text, edition: Edition) -> Words:
    """A value has none until play. Among plain words it stays as it is written."""
    if has_markup(text):
        return Phrasing(edition).text_with_blanks(text)
    literal = [part for part in text.parts if isinstance(part, str)]
    return words("".join(literal) if len(literal) == len(text.parts) else text.source)
