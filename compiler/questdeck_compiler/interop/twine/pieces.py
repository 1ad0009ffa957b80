"""What a passage is made of, whichever story format it is written in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from questdeck_compiler.interop.twine.archives import Passage
from questdeck_runtime.graph import nodes as g


class Place(Struct, frozen=True):
    passage: Passage
    start: int
    end: int

    @property
    def source(self) -> str:
        return self.passage.text[self.start : self.end]

    @classmethod
    def whole(cls, passage: Passage) -> Place:
        return cls(passage, 0, len(passage.text))


class Words(Struct, frozen=True):
    text: str


class Note(Struct, frozen=True):
    """Has no bearing on play. The author's own comment is not `reported`."""

    at: Place
    reported: bool = True


class Unknown(Struct, frozen=True):
    """May do anything that its source hints at. One that is `stored` may do so at any time."""

    at: Place
    stored: bool = False


class Show(Struct, frozen=True):
    at: Place
    value: g.Expression


class Set(Struct, frozen=True):
    at: Place
    name: str
    value: g.Expression


class Link(Struct, frozen=True):
    """`body` runs when it is followed, and ends in a jump."""

    at: Place
    label: Sequence[Piece]
    body: Sequence[Piece]


class Jump(Struct, frozen=True):
    at: Place
    target: str


class Include(Struct, frozen=True):
    at: Place
    target: str


class Arm(Struct, frozen=True):
    """Without a `test`, it is an `else` or has a condition that was not understood."""

    at: Place
    test: g.Expression | None
    body: Sequence[Piece]
    is_else: bool = False


class If(Struct, frozen=True):
    arms: Sequence[Arm]


Piece = Words | Note | Unknown | Show | Set | Link | Jump | Include | If


def every(pieces: Sequence[Piece], *, into_links: bool = True) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if isinstance(piece, If):
            for arm in piece.arms:
                yield from every(arm.body, into_links=into_links)
        elif isinstance(piece, Link) and into_links:
            yield from every([*piece.label, *piece.body])


def is_blank(piece: Piece) -> bool:
    return isinstance(piece, Words) and not piece.text.strip()


def always_jumps(pieces: Sequence[Piece]) -> bool:
    return any(
        isinstance(piece, Jump)
        or (
            isinstance(piece, If)
            and piece.arms[-1].is_else
            and all(always_jumps(arm.body) for arm in piece.arms)
        )
        for piece in pieces
    )
