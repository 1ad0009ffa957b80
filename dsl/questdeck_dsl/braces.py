"""Cuts a text into its words and its braces, which may hold braces in turn."""

from __future__ import annotations

import re
from typing import NamedTuple

DEEPEST = 10  # Each level becomes several brackets of Python, which allows 200.
MOST_FORMS = 100

_SIGN = re.compile(r"\{\{|\}\}|[{}]")
_SIGN_IN_A_FORM = re.compile(r"\{\{|[{}|]")  # There `}}` closes two braces.
_HEAD = re.compile(r'((?:"[^"{}]*"|[^{}:])*+)([:}])')


class Form(NamedTuple):
    """A whole text; or what follows a colon, up to a `|`, without the spaces around it."""

    start: int
    source: str
    pieces: tuple[str | Brace, ...]


class Brace(NamedTuple):
    """`{head}`, or `{head: form|form}`."""

    start: int
    end: int
    head: str
    forms: tuple[Form, ...]


class BadBraces(ValueError):
    def __init__(self, position: int, limit: str = "") -> None:
        """Without a `limit`, the brace at `position` has no partner."""
        self.position, self.limit = position, limit


def scan(text: str) -> Form:
    return Form(0, text, tuple(_pieces(text, 0, 0)[0]))


def _pieces(text: str, position: int, depth: int) -> tuple[list[str | Brace], int]:
    """Also where they stop: at the end of the text, or at the `|` or `}` that ends a form."""
    pieces: list[str | Brace] = []
    words, signs = "", _SIGN_IN_A_FORM if depth else _SIGN
    while found := signs.search(text, position):
        words += text[position : found.start()]
        if len(found[0]) == 2:
            words, position = words + found[0][0], found.end()
        elif found[0] == "{":
            pieces += words, (brace := _brace(text, found.start(), depth + 1))
            words, position = "", brace.end
        elif depth:
            return [each for each in (*pieces, words) if each], found.start()
        else:
            raise BadBraces(found.start())
    return [each for each in (*pieces, words + text[position:]) if each], len(text)


def _brace(text: str, start: int, depth: int) -> Brace:
    if depth > DEEPEST:
        raise BadBraces(start, f"{DEEPEST} braces inside one another")
    head = _HEAD.match(text, start + 1)
    if head is None:
        raise BadBraces(start)
    forms, sign = [], head.start(2)
    while text[sign] != "}":
        first = len(text) - len(text[sign + 1 :].lstrip())
        pieces, sign = _pieces(text, first, depth)
        if sign == len(text):
            raise BadBraces(start)
        if pieces and isinstance(last := pieces[-1], str):
            pieces[-1:] = filter(None, [last.rstrip()])
        forms.append(Form(first, text[first:sign].rstrip(), tuple(pieces)))
        if len(forms) > MOST_FORMS:
            raise BadBraces(start, f"{MOST_FORMS} alternatives in one pair of braces")
    return Brace(start, sign + 1, head[1], tuple(forms))
