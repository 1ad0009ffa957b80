"""A text to translate, and the placeholders in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from questdeck_dsl.braces import BadBraces, Brace, Form, scan
from questdeck_dsl.templates import CONDITION, ICONS, LINE_BREAK, MANNERS, STYLES
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import composed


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
    """`{value}`, `{value: one|many}`, or the words before the colon of some alternatives."""

    value: str
    forms: tuple[str, ...] = ()

    @property
    def has_alternatives(self) -> bool:
        return bool(self.forms) and (self.value in MANNERS or bool(CONDITION.match(self.value)))

    @property
    def is_markup(self) -> bool:
        """A translation may add it, or leave it out."""
        return len(self.forms) == 1 and self.value in (*STYLES, *ICONS)


def _hole(brace: Brace) -> Hole:
    value = " ".join(brace.head.replace("’", "'").replace('\\"', '"').split())
    return Hole(value, tuple(form.source for form in brace.forms))


def _braces(form: Form) -> Iterator[Brace]:
    for piece in form.pieces:
        if isinstance(piece, Brace):
            yield piece
            for inner in piece.forms:
                yield from _braces(inner)


def holes(text: str) -> list[Hole]:
    """Raises `BadBraces`."""
    return [_hole(brace) for brace in _braces(scan(text))]


def placeholder_fault(message: Message, translated: str, forms: int) -> tuple[str, str] | None:
    """What is wrong and how to fix it, in a language with so many plural `forms`."""
    if not message.has_holes:
        return None
    try:
        given = holes(translated)
    except BadBraces as bad:
        if bad.limit:
            return f"A text may hold {bad.limit} at most.", "Keep to the original's."
        fix = "Write `{{` and `}}` for the braces themselves."
        return f"A `{translated[bad.position]}` has no partner.", fix
    known = [hole for hole in holes(message.source) if not hole.is_markup]
    names = dict.fromkeys(hole.value for hole in known)
    varied = {hole.value for hole in known if hole.has_alternatives}
    for hole in given:
        is_free = hole.is_markup or hole == Hole(LINE_BREAK)
        if is_free and message.id != "fixed" and hole.value not in names:
            continue
        if hole.value not in names:
            listed = ", ".join(f"`{{{name}}}`" for name in names)
            fix = f"Keep the original's, untranslated: {listed}." if names else "Remove it."
            return f"The original has no placeholder `{{{hole.value}}}`.", fix
        if hole.value in varied:
            if not hole.forms or (hole.value not in MANNERS and len(hole.forms) > 2):
                fix = "Put the translated alternatives after a colon, with `|` between them."
                return f"`{{{hole.value}: …}}` has too few or too many alternatives.", fix
        elif hole.forms and message.id == "fixed":
            fix = "Word it so that it suits any number."
            return f"`{{{hole.value}}}` cannot have plural forms here.", fix
        elif hole.forms and len(hole.forms) != forms:
            counts = f"{len(hole.forms)}, and this language has {forms}"
            fix = "Give each form, with `|` between them. `Plural-Forms` sets how many."
            return f"The number of plural forms for `{{{hole.value}}}` is {counts}.", fix
    for hole in known:
        if not hole.forms and hole not in given and hole.value != LINE_BREAK:
            fix = "Put it where the sentence needs it, untranslated."
            return f"The translation leaves out the placeholder `{{{hole.value}}}`.", fix
    return None


def reworded(text: g.Text, translated: str, picks: tuple[int, ...]) -> g.Text:
    """Reuses the original's expressions in the translated words, which are never compiled."""
    meanings = dict(_meanings(text))

    def rebuilt(form: Form) -> g.Text:
        return composed(form.source, (p if isinstance(p, str) else part(p) for p in form.pieces))

    def part(brace: Brace) -> g.Placeholder:
        hole = _hole(brace)
        match meanings.get(hole.value):
            case None if hole.value in ICONS:
                return g.Icon(hole.forms[0], hole.value == "badge")
            case None if hole.forms:
                return g.Styled(cast("g.Style", hole.value), rebuilt(brace.forms[0]))
            case None:
                return g.LineBreak()
            case g.Alternatives() as original:
                return replace(original, forms=tuple(map(rebuilt, brace.forms)))
            case value:
                return g.Plural(value, hole.forms, picks) if hole.forms else value

    return rebuilt(scan(translated))


def _meanings(text: g.Text) -> Iterator[tuple[str, g.Expression | g.Alternatives]]:
    braces = (piece for piece in scan(text.source).pieces if isinstance(piece, Brace))
    values = (part for part in text.parts if not isinstance(part, str))
    for brace, part in zip(braces, values, strict=True):
        if isinstance(part, g.Styled):
            yield from _meanings(part.text)
        elif not isinstance(part, g.Icon | g.LineBreak):
            yield _hole(brace).value, part.count if isinstance(part, g.Plural) else part
            for form in part.forms if isinstance(part, g.Alternatives) else ():
                yield from _meanings(form)
