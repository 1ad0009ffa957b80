"""The search index: one column of values for each field, read by Python and by browsers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from questdeck_runtime.graph.terms import Speech
from questdeck_site.catalogue import Catalogue, Entry, Value

Item = int | str
Sort = Literal["number", "flag", "word", "card", "text"]

# Letters that Unicode does not split into a plain letter and an accent, and look-alike marks.
PLAIN_LETTERS = {
    **dict(zip("ðđħıłøς“”−–‐", 'ddhiloσ""---', strict=True)),
    **dict(zip("ßæœþ", ("ss", "ae", "oe", "th"), strict=True)),
    **dict.fromkeys("'’‘", ""),
}
_PLAIN = str.maketrans({**PLAIN_LETTERS, **dict.fromkeys(map(chr, range(0x300, 0x370)), "")})
_GAP = re.compile(r"(?:[\x00- ]|(?<=[^\x00- ])-)+")  # a hyphen that starts a word is a minus

COMMON_FIELDS: dict[str, Sort] = {
    "name": "text",
    "id": "text",
    "kind": "word",
    "text": "text",
    "flavour": "text",
    "ruling": "text",
    "mission": "word",
    "source": "card",
    "number": "text",
    "copies": "number",
}


class Field(Struct):
    """One column. A `card` column is text that a filter can list. Mixed types give `text`."""

    name: str
    label: str
    sort: Sort
    cells: dict[int, list[Item]] = {}  # by the card's place in the catalogue
    words: list[str] = []  # all that a word or flag may be, or a number's marks; folded
    synonyms: dict[str, str] = {}  # other ways to write them
    has_numbers: bool = False
    is_own: bool = False  # a kind declares it


@lru_cache(maxsize=2**12)
def fold(text: str) -> str:
    """Without case, accents, apostrophes or hyphens. `fold` in query.js must agree."""
    plain = unicodedata.normalize("NFKD", text).lower().translate(_PLAIN)
    return _GAP.sub(" ", plain).strip(" ")


@lru_cache(maxsize=2**12)
def field_name(text: str) -> str:
    return fold(text).replace(" ", "-")


def index_fields(catalogue: Catalogue) -> dict[str, Field]:
    """Cells hold what a card shows, so in a translation they are in its language."""
    speech = catalogue.speech
    fields = {
        name: Field(name, speech.fixed(name.capitalize()), sort)
        for name, sort in COMMON_FIELDS.items()
    }
    kinds = {kind: speech.name(kind) for entry in catalogue.entries for kind in entry.kinds}
    # For each field, its words as they are written in the source and as they are shown.
    words = {"kind": kinds, "mission": {each.id: each.id for each in catalogue.graph.missions}}
    columns: dict[tuple[str, int], Field] = {}  # by each declaration, which many cards share
    for row, entry in enumerate(catalogue.entries):
        for name, items in _common(entry):
            fields[name].cells[row] = [item for item in items if item != ""]
        for value in entry.values:
            if (declared := (value.name, id(value.type))) not in columns:
                name, sort = field_name(value.name.partition("~")[0]), _sort(value)
                columns[declared] = field = fields.setdefault(name, Field(name, value.label, sort))
                field.is_own = True
                if field.sort != sort:
                    field.sort = "text"
                words.setdefault(name, {}).update(_words(value, speech))
            cell = columns[declared].cells.setdefault(row, [])
            cell += [item for item in _items(value) if item != "" and item not in cell]
    for name, field in fields.items():
        field.cells = {row: cell for row, cell in field.cells.items() if cell}
        held = {item for cell in field.cells.values() for item in cell}
        field.has_numbers = field.sort == "number" or any(isinstance(i, int) for i in held)
        if field.sort == "number":
            field.words = sorted({fold(item) for item in held if isinstance(item, str)})
        if field.sort in ("word", "flag"):
            shown = {fold(written): fold(word) for written, word in words[name].items()}
            field.words = sorted({*shown.values(), *(fold(str(item)) for item in held)})
            field.synonyms = {key: word for key, word in shown.items() if key not in field.words}
    return fields


def aliases_of(fields: dict[str, Field]) -> dict[str, str]:
    """Other names for fields, their translated labels among them."""
    labels = {field_name(field.label): name for name, field in fields.items()}
    aliases = {"title": "name", "flavor": "flavour", "rulings": "ruling", **labels}
    return {alias: name for alias, name in aliases.items() if alias not in fields}


def _words(value: Value, speech: Speech) -> dict[str, str]:
    if _sort(value) == "flag":
        yes, no = speech.fixed("yes"), speech.fixed("no")
        return {"yes": yes, "true": yes, "no": no, "false": no}
    return {word: speech.value(word) for word in (value.type.item or value.type).words}


def _common(entry: Entry) -> Iterator[tuple[str, list[Item]]]:
    is_whole = re.fullmatch(r"[0-9]{1,15}", entry.number)
    yield "name", [entry.title]
    yield "id", [entry.id]
    yield "kind", list(entry.kind_names)
    yield "text", [entry.text]
    yield "flavour", list(entry.flavour)
    yield "ruling", list(entry.rulings)
    yield "mission", [entry.mission]
    yield "source", [entry.source]
    yield "number", [int(entry.number) if is_whole else entry.number]
    yield "copies", [entry.copies]


def _items(value: Value) -> list[Item]:
    pairs = zip(value.items, value.shown, strict=True)
    return [item if type(item) is int else shown for item, shown in pairs]


def _sort(value: Value) -> Sort:
    name = (value.type.item or value.type).name
    if name == "number" or name == "flag" or name == "word":
        return name
    return "card" if name == "thing" else "text"
