"""A card's words as paragraphs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from questdeck_compiler.english.pieces import plain, spaced
from questdeck_runtime.text import slug
from questdeck_site.catalogue import Entry, Value
from questdeck_site.faces.typesetting import Paragraph, Run

_LEAD = re.compile(r"[^.:•]+:(?: |$)")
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
        paragraphs.append(Paragraph((Run(text[:cut], "bold"), Run(text[cut:])), line.depth))
    return paragraphs


def flavour(entry: Entry) -> list[Paragraph]:
    return [Paragraph((Run(text, "flavour"),)) for text in entry.flavour]


def facts(values: Iterable[Value]) -> list[Paragraph]:
    """Values run on in one paragraph. A flag that is set needs only its name.

    A text of several lines stands apart, and so does a field called `text`, without its name.
    """
    runs: list[Run] = []
    apart: list[Paragraph] = []
    for value in values:
        if value.name == "text" or "\n" in value.text:
            first, *rest = value.text.split("\n")
            label = () if value.name == "text" else (Run(f"{value.label}: ", "bold"),)
            apart.append(Paragraph((*label, Run(first))))
            apart += [Paragraph((Run(line),)) for line in rest if line]
            continue
        if runs:
            runs[-1] = runs[-1]._replace(text=runs[-1].text + "\xa0· ")
        if value.items[0] is True and len(value.items) == 1:
            runs.append(Run(value.label, "bold"))
        else:
            shown = spaced(value.text) if _is_word(value) else value.text
            runs += Run(f"{value.label}: ", "bold"), Run(shown)
    return [Paragraph(tuple(runs)), *apart] if runs else apart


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
