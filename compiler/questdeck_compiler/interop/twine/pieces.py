"""What a passage is made of, whichever story format it is written in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.values import Value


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


class Words(Struct, eq=False):
    text: str


class Note(Struct, eq=False):
    """Has no bearing on play: a comment, a style or a sound."""

    at: Place


class Unknown(Struct, eq=False):
    """May do anything that its source hints at."""

    at: Place


class Show(Struct, eq=False):
    at: Place
    value: Value
    is_plain: bool = False  # whether markup in the value is shown as it is


class Set(Struct, eq=False):
    at: Place
    name: str
    value: Value


class Jump(Struct, eq=False):
    at: Place
    value: Value


class Include(Struct, eq=False):
    at: Place
    value: Value


class Ask(Struct, eq=False):
    """The reader may type a text into the variable. A prompt `waits` for it."""

    at: Place
    name: str
    waits: bool = False


class Restart(Struct, eq=False):
    at: Place


class Stop(Struct, eq=False):
    """Ends the timer that it is in."""

    at: Place


class Link(Struct, eq=False):
    """Unless its body jumps, the reader stays on the page. An `anchor` is the name of the region,
    or `"` and the words, that must be on the page to be clicked."""

    at: Place
    label: list[Piece]
    body: list[Piece]
    is_once: bool = False
    anchor: str = ""
    in_prose: bool = True
    is_timer: bool = False
    is_input: bool = False
    is_guess: bool = False
    fixed: tuple[str, ...] = ()  # the variables that Twine reads when it shows the link


class Region(Struct, eq=False):
    """A named hook, or an element with an id or a class."""

    at: Place
    names: tuple[str, ...]
    body: list[Piece]
    is_hidden: bool = False


class Part(Struct, eq=False):
    """An included passage, on a page."""

    at: Place
    passage: Passage
    body: list[Piece]


class Change(Struct, eq=False):
    """Shows its body in a region, or with no `name` in a dialog. `reruns` shows the old one."""

    at: Place
    name: str
    body: list[Piece]
    clears: bool = False
    reruns: bool = False


class Each(Struct, eq=False):
    at: Place
    name: str
    value: Value
    body: list[Piece]


class Quiet(Struct, eq=False):
    """Runs without showing its words."""

    at: Place
    body: list[Piece]
    has_links: bool = False


class Arm(Struct, eq=False):
    """An `else` has the value `TRUE`. One that is not written stands for some other construct."""

    at: Place
    value: Value
    body: list[Piece]
    is_written: bool = False


class If(Struct, eq=False):
    arms: list[Arm]
    is_random: bool = False


Holder = Region | Part | Change | Each | Quiet
Reader = Arm | Show | Set | Jump | Include | Each
Piece = (
    Words | Note | Unknown | Show | Set | Jump | Include | Ask | Restart | Stop | Link | Holder | If
)


def blocks_under(piece: Piece) -> list[list[Piece]]:
    """Those that run with it, and so not a link's."""
    if isinstance(piece, If):
        return [arm.body for arm in piece.arms]
    return [piece.body] if isinstance(piece, Holder) else []


def every(pieces: Iterable[Piece], *, into_links: bool = False) -> Iterator[Piece]:
    """On a page, links may lead round in a circle, so `into_links` is only for a passage."""
    waiting = list(pieces)[::-1]
    while waiting:
        yield (piece := waiting.pop())
        if not isinstance(piece, Words):
            inner = [piece.label, piece.body] if into_links and isinstance(piece, Link) else []
            for block in reversed(inner or blocks_under(piece)):
                waiting += reversed(block)


def reads(piece: Piece) -> Sequence[Reader]:
    """The parts of it that have a value."""
    if isinstance(piece, If):
        return piece.arms
    return [piece] if isinstance(piece, Show | Set | Jump | Include | Each) else []


def is_blank(piece: Piece) -> bool:
    return isinstance(piece, Words) and not piece.text.strip()


def acts(pieces: Iterable[Piece]) -> bool:
    """Whether they do more than show words and links."""
    return any(
        isinstance(each, Set | Jump | Unknown | Restart | Ask)
        or (isinstance(each, Change) and each.clears)
        for each in every(pieces)
    )
