"""A card's words as paragraphs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from questdeck_compiler.english.pieces import (
    Piece,
    Words,
    joined,
    plain,
    sliced,
    spaced,
    split_lines,
    words,
)
from questdeck_runtime.text import slug
from questdeck_site.catalogue import Entry, Value
from questdeck_site.faces.typesetting import Paragraph, Run

_LEAD = re.compile(r"[^.:•\n]+:(?: |$)")
_RULES_FIELD = re.compile(
    r"((rules?|card|oracle|game|ability|effect)-)?text|rules|effects?|abilit(y|ies)"
)
_LONGEST_FACT = 120  # characters


def kind_line(kinds: Iterable[str]) -> str:
    return " · ".join(spaced(kind) for kind in kinds).upper()


def rules(entry: Entry) -> list[Paragraph]:
    """The rules text, with each lead-in such as `When defeated:` in bold."""
    paragraphs = []
    for line in entry.lines:
        text = plain(line.words)
        lead = _LEAD.match(text) if line.depth == 0 else None
        cut = lead.end() if lead else 0
        heading, rest = sliced(line.words, 0, cut), sliced(line.words, cut, len(text))
        paragraphs.append(Paragraph((*runs(heading, "bold"), *runs(rest)), line.depth))
    return paragraphs


def flavour(entry: Entry) -> list[Paragraph]:
    return [Paragraph(tuple(runs(each, "flavour"))) for each in entry.flavour_words]


def field(value: Value, font: str = "text") -> list[Paragraph]:
    """A paragraph for each line."""
    lines = split_lines(joined(list(value.words)))
    return [Paragraph(tuple(runs(line, font))) for line in lines]


def facts(values: Iterable[Value]) -> list[Paragraph]:
    """Values run on in one paragraph. A flag that is set needs only its name.

    A text of several lines stands apart, and so does a field called `text`, without its name.
    """
    said: list[Run] = []
    apart: list[Paragraph] = []
    for value in values:
        if value.name == "text" or "\n" in value.text:
            first, *rest = field(value)
            label = () if value.name == "text" else (Run(f"{value.label}: ", "bold"),)
            apart.append(Paragraph((*label, *first.runs)))
            apart += [line for line in rest if line.runs]
            continue
        if said and said[-1].icon:
            said.append(Run(""))
        if said:
            said[-1] = said[-1]._replace(text=said[-1].text + "\xa0· ")
        if value.items[0] is True and len(value.items) == 1:
            said.append(Run(value.label, "bold"))
        else:
            shown = words(spaced(value.text)) if _is_word(value) else joined(list(value.words))
            said += Run(f"{value.label}: ", "bold"), *runs(shown)
    return [Paragraph(tuple(said)), *apart] if said else apart


def runs(said: Words, font: str = "text") -> Iterator[Run]:
    """Emphasis is upright among the italics of flavour, unless all of it is emphasised."""
    all_italic = all("italic" in piece.styles for piece in said if piece.text.strip())

    def look(piece: Piece) -> tuple[str, str, bool]:
        is_italic = "italic" in piece.styles
        is_bold = "bold" in piece.styles or "speaker" in piece.styles
        if font == "flavour" and all_italic:
            is_italic = False
        if not (is_bold or is_italic):
            return font, piece.icon, piece.text == "\n"
        fonts = ("bold", "bold-italic") if is_bold or font == "bold" else ("text", "italic")
        return fonts[is_italic != (font == "flavour")], piece.icon, piece.text == "\n"

    for (used, icon, is_break), group in groupby(said, look):
        if icon or is_break:
            yield from (Run(piece.text, used, icon, is_break) for piece in group)
        else:
            yield Run("".join(piece.text for piece in group), used)


def printed(entry: Entry, off_face: Collection[str]) -> list[Value]:
    """The values for a face. One that only repeats the kind, such as `type`, is left out."""
    return [
        value
        for value in entry.values
        if _is_worth_printing(value)
        and slug(value.name) not in off_face
        and not ("type" in value.name and slug(value.text) == entry.kind.removesuffix("-card"))
    ]


def is_rules(value: Value) -> bool:
    return bool(_RULES_FIELD.fullmatch(value.name))


def is_long(value: Value) -> bool:
    return len(value.text) > _LONGEST_FACT


def _is_worth_printing(value: Value) -> bool:
    """False for a default of 0 or `no`, which the card does not state itself."""
    return not value.is_default or any(value.items)


def _is_word(value: Value) -> bool:
    return (value.type.item or value.type).name == "word"
