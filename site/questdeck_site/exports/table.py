"""Cards as a CSV table that a spreadsheet opens without running any of it."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Callable, Sequence

from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_site.catalogue import Entry, Plain, Value

Cell = str | int
_Columns = dict[str, Callable[[Entry], Cell]]

_BEFORE_FIELDS: _Columns = {
    "id": lambda entry: entry.id,
    "title": lambda entry: entry.title,
    "kind": lambda entry: entry.kind,
    "mission": lambda entry: entry.mission,
    "copies": lambda entry: entry.copies,
}
_AFTER_FIELDS: _Columns = {
    "text": lambda entry: entry.text,
    "flavour": lambda entry: "\n".join(entry.flavour),
    "ruling": lambda entry: "\n".join(entry.rulings),
    "number": lambda entry: entry.number,
    "art": lambda entry: entry.art,
    "source": lambda entry: entry.source,
}
_FORMULA_STARTS = ("=", "+", "-", "@")


def cards_csv(entries: Sequence[Entry]) -> bytes:
    """A row for each card, and a column for each field that any of them has."""
    by_kind = sorted(entries, key=lambda entry: entry.kinds)
    named = (value.name for entry in by_kind for value in entry.values)
    fields = [name for name in dict.fromkeys(named) if name not in EVERY_CARD_HAS]
    taken = {*_BEFORE_FIELDS, *_AFTER_FIELDS}
    headings = [f"{name} (field)" if name in taken else name for name in fields]
    rows: list[list[Cell]] = [[*_BEFORE_FIELDS, *headings, *_AFTER_FIELDS]]
    for entry in entries:
        held = {value.name: _cell(value) for value in entry.values}
        rows.append(
            [
                *(column(entry) for column in _BEFORE_FIELDS.values()),
                *(held.get(name, "") for name in fields),
                *(column(entry) for column in _AFTER_FIELDS.values()),
            ]
        )
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(_escape_formula, row) for row in rows
    )
    # Without the byte order mark, Excel guesses an encoding and garbles accents.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Value) -> Cell:
    cells = [_item(item) for item in value.items]
    if len(cells) == 1:
        return cells[0]
    has_prose = value.type.item is not None and value.type.item.name == "text"
    return ("\n" if has_prose else ", ").join(map(str, cells))


def _item(item: Plain) -> Cell:
    if isinstance(item, bool):
        return "yes" if item else "no"
    return "" if item is None else item


def _escape_formula(cell: Cell) -> Cell:
    if isinstance(cell, int):
        return cell
    # Some spreadsheets skip leading space, and take a full-width `＝` for `=`.
    start = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if start.startswith(_FORMULA_STARTS) else cell
