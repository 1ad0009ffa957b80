"""Turning values into the words that a seat is allowed to read."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from questdeck_runtime.vm.markup import Mark, Run, Spliced
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.things import Goal, Thing, Zone
from questdeck_runtime.vm.visibility import EVERYONE, seen_by

EntryKind = Literal["chapter", "prose", "roll", "choice"]


class Entry(NamedTuple):
    """One line of the log. `cause` is the rule's id, or the title of the card or story.

    `runs` is the text again, if it has any markup.
    """

    kind: EntryKind
    text: str
    cause: str = ""
    seat: int | None = None  # who made a choice
    runs: tuple[Run, ...] = ()
    picture: str = ""  # of a chapter


class Secret(NamedTuple):
    """Words that only some seats may read, and what the others read instead."""

    seats: int
    text: str
    cover: str


Words = tuple[str | Secret | Mark, ...]
# First among the parts of a text whose alternatives may leave a space at its end, or no words.
VARIES = Mark("close")


def put_in_words(state: Position, parts: tuple[Any, ...]) -> Words:
    """Fix the words now: who may see a card can change before the log is read."""
    if len(parts) == 1 and type(parts[0]) is str:
        return parts
    if parts and parts[0] is VARIES:
        return _without_end_space(put_in_words(state, parts[1:]))
    words: list[str | Secret | Mark] = []
    _ = state.machine.world.edition.speech.fixed
    for part in parts:
        if type(part) is Spliced:
            words += put_in_words(state, part.parts)
        elif type(part) is Mark:
            words.append(part)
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


def without_first_space(words: Words) -> Words:
    while words and type(first := words[0]) is str:
        if kept := first.lstrip(" "):
            return (kept, *words[1:])
        words = words[1:]
    return words


def _without_end_space(words: Words) -> Words:
    while words and type(last := words[-1]) is str:
        if kept := last.rstrip(" "):
            return (*words[:-1], kept)
        words = words[:-1]
    return words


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
        case Mark():
            return value.text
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
    return "".join([word if isinstance(word, str) else _seen(word, bit) for word in words])


def _seen(word: Secret | Mark, bit: int) -> str:
    return word.cover if isinstance(word, Secret) and not word.seats & bit else word.text


def read_runs(words: Words, seat: int | None) -> tuple[Run, ...]:
    """Like `read`, but with the markup; or nothing, if there is none."""
    if len(words) < 2 and not (words and type(words[0]) is Mark):
        return ()
    runs: list[Run] = []
    styles: tuple[Any, ...] = ()
    is_marked, can_grow = False, False
    for word in words:
        text = read((word,), seat)
        is_plain = not isinstance(word, Mark) or word.sort == "close"
        if text and is_plain and can_grow and runs[-1].styles == styles:
            runs[-1] = Run(runs[-1].text + text, styles)
        elif text:
            icon = word.name if isinstance(word, Mark) and word.sort == "icon" else ""
            runs.append(Run(text, styles, icon))
            can_grow = is_plain
        if isinstance(word, Mark) and word.sort != "picture":
            is_marked = True
            styles = {"open": (*styles, word.name), "close": styles[:-1]}.get(word.sort, styles)
    return tuple(runs) if is_marked else ()


def picture_in(words: Words) -> str:
    """The picture that follows a chapter's heading."""
    last = words[-1] if words else ""
    return last.name if type(last) is Mark and last.sort == "picture" else ""


def hides_from(words: Words, seat: int) -> bool:
    return any(isinstance(word, Secret) and not word.seats >> seat & 1 for word in words)


def uncovered(words: Words) -> Words:
    """For a reader who sees every card."""
    return tuple(word.text if isinstance(word, Secret) else word for word in words)
