"""`Diagnostic`, the record of a fault from which every output format is made, and its parts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct


class Span(NamedTuple):
    """A stretch of one line. Lines and columns count characters from 1; `end` is exclusive."""

    file: str
    line: int
    column: int
    end: int


# Makes a `Span` of a tuple in half the time that the class takes, for use on every word of a file.
as_span: Callable[[tuple[str, int, int, int]], Span] = partial(tuple.__new__, Span)


class Premise(Struct, frozen=True):
    """Values that a replay must set when it enters a chapter for the `opening`th time.

    Each is a stable key with its value. A tuple is the contents of a zone.
    """

    opening: int
    text: str
    values: tuple[tuple[str, bool | int | str | tuple[str, ...] | None], ...]


class Witness(Struct, frozen=True):
    """A play that shows a fault: option letters as written, and one roll for each die.

    `assumes` has what the rest of the game must have brought about, one fact to a phrase.
    With no `story` it is a whole game, for so many `players`, whose luck comes from `seed`.
    """

    story: str
    choices: tuple[str, ...]
    rolls: tuple[int, ...]
    assumes: tuple[str, ...] = ()
    mission: str = ""
    players: int | None = None
    seed: int | None = None
    premises: tuple[Premise, ...] = ()  # the facts of `assumes`, as data for a replay
    settings: tuple[tuple[str, str], ...] = ()  # those that are not at their defaults
    draws: tuple[int, ...] = ()  # only where no seed was found that gives the luck needed


class Diagnostic(Struct, frozen=True):
    """A fault: its code, its place, a sentence about it, and a way to fix it."""

    code: str
    severity: Literal["error", "warning"]
    span: Span
    message: str
    suggestion: str = ""
    witness: Witness | None = None

    @classmethod
    def error(
        cls,
        code: str,
        span: Span,
        message: str,
        suggestion: str = "",
        witness: Witness | None = None,
    ) -> Diagnostic:
        return cls(code, "error", span, message, suggestion, witness)

    @classmethod
    def warning(cls, code: str, span: Span, message: str, suggestion: str = "") -> Diagnostic:
        return cls(code, "warning", span, message, suggestion)
