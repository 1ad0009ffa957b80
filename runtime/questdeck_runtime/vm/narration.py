"""Turning values into the words that a seat is allowed to read."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.things import Goal, Thing, Zone
from questdeck_runtime.vm.visibility import EVERYONE, seen_by

EntryKind = Literal["chapter", "prose", "roll", "choice"]


class Entry(NamedTuple):
    """One line of the log. `cause` is the rule's id, or the title of the card or story."""

    kind: EntryKind
    text: str
    cause: str = ""
    seat: int | None = None  # who made a choice


class Secret(NamedTuple):
    """Words that only some seats may read, and what the others read instead."""

    seats: int
    text: str
    cover: str


Words = tuple[str | Secret, ...]


def put_in_words(state: Position, parts: tuple[Any, ...]) -> Words:
    """Fix the words now: who may see a card can change before the log is read."""
    if len(parts) == 1 and type(parts[0]) is str:
        return parts
    words: list[str | Secret] = []
    _ = state.machine.world.edition.speech.fixed
    for part in parts:
        if type(part) is Spliced:
            words += put_in_words(state, part.parts)
        elif type(part) is tuple:
            for index, item in enumerate(part):
                between = f" {_('and')} " if index == len(part) - 1 else ", "
                words.append(between if index else "")
                words += put_in_words(state, (item,))
            words += () if part else (_("nothing"),)
        elif isinstance(part, Thing) and (seats := seen_by(state, part)) != EVERYONE:
            words.append(Secret(seats, part.title, _("a face-down card")))
        elif part is None:
            words.append(_("nothing"))
        else:
            words.append(plainly(part))
    return tuple(words)


class Spliced(NamedTuple):
    """A text with values in it, used as a value in another."""

    parts: tuple[Any, ...]


def as_variable(value: object) -> str:
    """A value as a list of variables shows it."""
    return ("yes" if value else "no") if isinstance(value, bool) else plainly(value)


def plainly(value: object) -> str:
    """A value in words, hiding nothing."""
    match value:
        case None:
            return "nothing"
        case bool():
            return "true" if value else "false"
        case Thing():
            return value.title
        case Zone():
            return value.field.name.replace("-", " ")
        case Goal():
            return value.deferred.wording
        case Spliced():
            return "".join(map(plainly, value.parts))
        case tuple():
            return ", ".join(map(plainly, value)) or "nothing"
    return str(value)


def read(words: Words, seat: int | None) -> str:
    """With no seat, read as an onlooker who sees only what is face up."""
    if not words:
        return ""
    if len(words) == 1 and type(words[0]) is str:
        return words[0]
    bit = 0 if seat is None else 1 << seat
    return "".join(
        word if isinstance(word, str) else word.text if word.seats & bit else word.cover
        for word in words
    )
