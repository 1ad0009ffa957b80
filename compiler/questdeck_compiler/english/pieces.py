"""Printed text as pieces, each with the rule or card that it comes from."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.markup import Run

Internal = Literal["flag", "state", "local", "phrase"]


class Piece(NamedTuple):
    text: str
    phrase: str = ""  # the id of the action, definition or moment that says it
    card: str = ""  # the id of the card that it names
    internal: tuple[Internal, str] | None = None  # a name that was not written for players
    styles: tuple[g.Style, ...] = ()
    icon: str = ""  # Its `text` then stands in for it.


Words = tuple[Piece, ...]


class Line(NamedTuple):
    depth: int
    words: Words

    def __str__(self) -> str:
        return "  " * self.depth + plain(self.words)


def words(*parts: str | Words) -> Words:
    return tuple(p for part in parts for p in ((Piece(part),) if isinstance(part, str) else part))


def filled(template: str, *values: str | Words) -> Words:
    """`{0}` stands for the first value."""
    parts = re.split(r"\{(\d)\}", template)
    return words(*(values[int(part)] if at % 2 else part for at, part in enumerate(parts) if part))


def plain(pieces: Words) -> str:
    return "".join(piece.text for piece in pieces)


def runs_of(pieces: Words) -> tuple[Run, ...]:
    """As play gives them: nothing, if there is no markup."""
    if not any(piece.styles or piece.icon or piece.text == "\n" for piece in pieces):
        return ()
    return tuple(Run(piece.text, piece.styles, piece.icon) for piece in pieces if piece.text)


def unlinked(pieces: Words) -> Words:
    """With its markup, but not the rules and cards that it comes from."""
    return tuple(Piece(each.text, styles=each.styles, icon=each.icon) for each in pieces)


def sliced(pieces: Words, start: int, end: int) -> Words:
    """The pieces of `plain(pieces)[start:end]`."""
    kept, at = [], 0
    for piece in pieces:
        if text := piece.text[max(start - at, 0) : max(end - at, 0)]:
            kept.append(piece._replace(text=text))
        at += len(piece.text)
    return tuple(kept)


def split_lines(pieces: Words) -> list[Words]:
    lines: list[list[Piece]] = [[]]
    for piece in pieces:
        first, *rest = (piece._replace(text=text) for text in piece.text.split("\n"))
        lines[-1].append(first)
        lines += ([each] for each in rest)
    return [tuple(piece for piece in line if piece.text) for line in lines]


def exposing(said: Words, sort: Internal, name: str) -> Words:
    return tuple(each if each.internal else each._replace(internal=(sort, name)) for each in said)


def joined(items: list[Words], between: str = ", ", last: str | None = None) -> Words:
    parts: list[str | Words] = []
    for index, item in enumerate(items):
        parts += ["" if not index else last if last and index == len(items) - 1 else between, item]
    return words(*parts)


def capitalised(pieces: Words) -> Words:
    kept = [piece for piece in pieces if piece.text]
    if not kept or kept[0].icon:
        return tuple(kept)
    return (kept[0]._replace(text=kept[0].text[0].upper() + kept[0].text[1:]), *kept[1:])


def sentence(*parts: str | Words) -> Words:
    made = capitalised(words(*parts))
    return made if plain(made).endswith((".", "!", "?")) else words(made, ".")


def without_full_stop(said: Words) -> Words:
    return (*said[:-1], said[-1]._replace(text=said[-1].text.removesuffix("."))) if said else ()


def gettext_noop(template: str) -> str:
    """Imported as `_`, it marks a book's words, which `export --to po` lists for every project."""
    return template


def spaced(name: str) -> str:
    """A name with spaces for its hyphens, and without its `~layer` suffix."""
    return name.partition("~")[0].replace("-", " ")


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {spaced(name)}"
