"""A text to translate, and the placeholders in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from questdeck_dsl.templates import BRACES
from questdeck_runtime.graph import nodes as g


class Message(Struct, frozen=True):
    id: str  # `owner/part`; or a sort of term, whose messages are told apart by their wording
    source: str
    note: str = ""  # what a translator needs to know about it
    origin: g.Origin | None = None
    has_holes: bool = False  # otherwise its braces are plain text

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.source


class Hole(NamedTuple):
    """`{value}`, or `{value: one|many}`."""

    value: str
    forms: tuple[str, ...] = ()


class LoneBrace(ValueError):
    pass


def pieces(text: str) -> Iterator[str | Hole]:
    position = 0
    for found in BRACES.finditer(text):
        yield text[position : found.start()]
        position = found.end()
        if found[0] in ("{{", "}}"):
            yield found[0][0]
        elif found["value"] is None:
            raise LoneBrace(found[0])
        else:
            forms = () if found["forms"] is None else found["forms"].split("|")
            value = " ".join(found["value"].replace("’", "'").split())
            yield Hole(value, tuple(form.strip() for form in forms))
    yield text[position:]


def holes(text: str) -> list[Hole]:
    return [piece for piece in pieces(text) if isinstance(piece, Hole)]


def placeholder_fault(message: Message, translated: str, forms: int) -> tuple[str, str] | None:
    """What is wrong and how to fix it, in a language with so many plural `forms`."""
    if not message.has_holes:
        return None
    try:
        given = holes(translated)
    except LoneBrace as brace:
        return f"A `{brace}` has no partner.", "Write `{{` and `}}` for the braces themselves."
    known = holes(message.source)
    names = dict.fromkeys(hole.value for hole in known)
    for hole in given:
        if hole.value not in names:
            listed = ", ".join(f"`{{{name}}}`" for name in names)
            fix = f"Keep the original's, untranslated: {listed}." if names else "Remove it."
            return f"The original has no placeholder `{{{hole.value}}}`.", fix
        if hole.forms and message.id == "fixed":
            fix = "Word it so that it suits any number."
            return f"`{{{hole.value}}}` cannot have plural forms here.", fix
        if hole.forms and len(hole.forms) != forms:
            counts = f"{len(hole.forms)}, and this language has {forms}"
            fix = "Give each form, with `|` between them. `Plural-Forms` sets how many."
            return f"The number of plural forms for `{{{hole.value}}}` is {counts}.", fix
    for hole in known:
        if not hole.forms and hole not in given:
            fix = "Put it where the sentence needs it, untranslated."
            return f"The translation leaves out the placeholder `{{{hole.value}}}`.", fix
    return None


def reworded(text: g.Text, translated: str, picks: tuple[int, ...]) -> g.Text:
    """Reuses the original's expressions in the translated words, which are never compiled."""
    values = (part for part in text.parts if not isinstance(part, str))
    meanings = {
        hole.value: part.count if isinstance(part, g.Plural) else part
        for hole, part in zip(holes(text.source), values, strict=True)
    }
    parts: list[str | g.Plural | g.Expression] = []
    for piece in pieces(translated):
        if isinstance(piece, Hole):
            value = meanings[piece.value]
            parts.append(g.Plural(value, piece.forms, picks) if piece.forms else value)
        elif parts and isinstance(parts[-1], str):
            parts[-1] += piece
        elif piece:
            parts.append(piece)
    return g.Text(translated, tuple(parts))
