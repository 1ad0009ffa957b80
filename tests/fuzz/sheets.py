"""Files of cards. Where a library reads one as a plain table, the import must keep each cell."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import openpyxl
from ruamel.yaml import YAML
from tests.fuzz import mutating
from tests.fuzz.judging import Reader, command, compiled, require

from questdeck_site.catalogue import Catalogue

Rows = list[dict[str, Any]]
_FIELDS = ("cost", "effect", "colour", "rare")
_ROWS: Rows = [
    {"name": "Rope", "cost": 2, "effect": 'Climb, or say "no".', "colour": "red", "rare": "yes"},
    {"name": "Café Map", "cost": -1, "effect": "Look {twice}\nthen go", "colour": "red"},
    {"name": "Lamp #2", "cost": 1200, "effect": "a: b \\ c", "colour": "blue", "rare": "no"},
]
_WITH_ROLES: Rows = [
    {"id": "a", "title": "Ash", "kind": "foe", "copies": 2, "flavour": "Hm.", "number": "007"},
    {"id": "b", "title": "Bog", "kind": "place", "copies": 1, "ruling": "No.", "weight": "1,5"},
]
_CELLS = (
    *("", "007", "+1", "1,000", "1.5", "X", "yes", "no", "if", "d6", "nothing", "lines", "=A1"),
    *("name", "kind", "copies", "number", "text", "total", "#N/A", "when", "a, b", "1 to 2"),
    *("formatted", "<b>a</b> [coin]", "<i>{a|b}</i>", "<b> <i>a</b>}</i>", "[[a]] <b>"),
    *mutating.NUMBERS,
)


class _Format(NamedTuple):
    ending: str
    write: Callable[[Rows], bytes]
    read: Callable[[bytes], Any]  # by a library, with none of the importer's guesses
    seeds: tuple[bytes, ...] = ()


def _grid(rows: Rows) -> list[list[Any]]:
    headings = list(dict.fromkeys(key for row in rows for key in row))
    return [list(headings), *([row.get(key) for key in headings] for row in rows)]


def _rows(grid: Sequence[Sequence[Any]]) -> Rows:
    headings, *lines = grid
    shown = [list(map(_visible, line)) for line in grid]
    if len(set(headings)) < len(headings) or shown[0] in shown[1:]:
        raise ValueError("The headings repeat.")
    return [dict(zip(headings, line, strict=True)) for line in lines]


def _write_delimited(separator: str, rows: Rows) -> bytes:
    csv.writer(stream := io.StringIO(), delimiter=separator).writerows(_grid(rows))
    return stream.getvalue().encode()


def _read_delimited(separator: str, data: bytes) -> Rows:
    stream = io.StringIO(data.decode(), newline="")
    return _rows(list(csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=True)))


def _write_workbook(rows: Rows) -> bytes:
    book = openpyxl.Workbook()
    for line in _grid(rows):
        book.active.append(
            [re.sub("[\0-\x08\x0b-\x1f\uffff]", "", c) if isinstance(c, str) else c for c in line]
        )
    book.save(stream := io.BytesIO())
    parts = _parts(stream.getvalue())
    parts["docProps/core.xml"] = b"<coreProperties/>"  # It held the time of day.
    return _zipped(parts)


def _read_workbook(data: bytes) -> Rows:
    (sheet,) = openpyxl.load_workbook(io.BytesIO(data), read_only=True).worksheets
    sheet.reset_dimensions()
    lines = list(sheet.iter_rows(max_row=20, max_col=len(_FIELDS) + 1, values_only=True))
    return _rows([line for line in lines if any(cell is not None for cell in line)])


def _parts(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return stream.getvalue()


def _write_yaml(rows: Rows) -> bytes:
    YAML(typ="safe", pure=True).dump(rows, stream := io.BytesIO())
    return stream.getvalue()


def read_yaml(data: bytes) -> Any:
    with warnings.catch_warnings(action="error"):
        return YAML(typ="safe", pure=True).load(data)


def _from_yaml(data: bytes) -> Any:
    if re.search(rb"\d_", data):
        raise ValueError("The library drops the `_` from a number, and the import keeps the text.")
    return read_yaml(data)


def _from_json(data: bytes) -> Rows:
    def row(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("A key that is given twice can be read in two ways.")
        return dict(pairs)

    return json.loads(data, object_pairs_hook=row)


def _mutate(form: _Format, rng: Random, data: bytes, donors: Sequence[bytes]) -> bytes:
    if rng.random() < 0.5:
        return form.write(_odd_rows(rng))
    if form.ending == "json" and rng.random() < 0.5:
        return mutating.of_json(rng, data)
    if form.ending != "xlsx":
        return mutating.of_text(rng, data, donors)
    if rng.random() < 0.1:
        return mutating.of_bytes(rng, data)
    parts = _parts(rng.choice(donors))
    name = rng.choice([*parts, *["xl/worksheets/sheet1.xml"] * 15])
    tags = parts[name].replace(b"><", b">\n<")
    return _zipped(parts | {name: mutating.of_text(rng, tags, [tags]).replace(b">\n<", b"><")})


def _odd_rows(rng: Random) -> Rows:
    rows = [dict(row) for row in rng.choice((_ROWS, _ROWS, _ROWS[:1], _WITH_ROLES))]
    for _ in range(rng.randint(1, 3)):
        row = rng.choice(rows)
        key, odd = rng.choice(list(row)), rng.choice(mutating.ODDITIES)
        old, cell = str(row[key]), rng.choice(_CELLS)
        at = rng.randint(0, len(old))
        if rng.random() < 0.15:
            row[str(rng.choice((cell, odd, key + odd)))] = row.pop(key)
        else:
            row[key] = rng.choice((cell, odd, old[:at] + odd + old[at:]))
    return rows


def _judge(form: _Format, data: bytes, folder: Path) -> str:
    file = folder / f"cards.{form.ending}"
    file.write_bytes(data)
    result = command("import", file, "--out", "-")
    if result.exit_code:
        return result.stderr.replace(str(folder), "")
    compilation = compiled(result.stdout_bytes.decode())
    require(not compilation.failed, "What is imported compiles", compilation.diagnostics)
    cards = Catalogue(compilation.graph).entries
    for row in () if result.stderr else _plain_table(form, data):
        # Titles may repeat, so any card with the row's title may be the one.
        named = [card for card in cards if _visible(card.title) == _visible(row["name"])]
        require(named, "Each row becomes a card", row)
        kept = [{value.name: value.text for value in card.values} for card in named]
        cells = {name: row[name] for name in _FIELDS if row.get(name) is not None}
        is_kept = (all(_same(cells[name], each.get(name, "")) for name in cells) for each in kept)
        require(any(is_kept), "Each cell is kept", (cells, kept))
    return ""


def _plain_table(form: _Format, data: bytes) -> Rows:
    """The rows, if they have just the usual headings, and cells that can be read in one way."""
    try:
        rows = form.read(data)
        is_plain = all(
            row.keys() <= {"name", *_FIELDS}
            and isinstance(row["name"], str)
            and re.search(r"[A-Za-z]", row["name"])
            and all(isinstance(cell, str | int | None) for cell in row.values())
            for row in rows
        )
    except Exception:  # Each library has many ways to refuse.
        return []
    return list(rows) if is_plain else []


def _visible(cell: object) -> str:
    # Half of a surrogate pair cannot be written to a file, so it becomes the replacement mark.
    letters = unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", "\ufffd", str(cell)))
    return "".join(each for each in letters if unicodedata.category(each)[0] not in "CZM")


def _without_pairs(text: str) -> str:
    """Each `<b>` or `<i>` that is closed becomes emphasis, so it is not in the plain value."""
    pair = re.compile(r"<([bi])>((?:(?!<\1>).)*?)</\1>", re.IGNORECASE | re.DOTALL)
    while pair.search(text):
        text = pair.sub(r"\2", text)
    return _visible(text)


def _same(cell: object, kept: str) -> bool:
    text, kept = _visible(cell), _visible(kept)
    if _without_pairs(str(cell)) == kept:
        return True
    is_numeral = re.fullmatch(r"[-−+]?[\d.,'’]+", text)
    if is_numeral and not re.fullmatch(r"-?[1-9][0-9]{0,14}", text):
        return bool(kept)  # Spelt in a way that the importer may tidy.
    truth = {"true": "yes", "false": "no"}.get(text.lower(), text.lower())
    is_truth = truth in ("yes", "no")
    return kept in (text, text.removeprefix("'")) or (
        kept.lower() in (text.lower(), truth) and is_truth
    )


_GROUPED = b"""\
base: &base {cost: 1, tags: [a, b]}
foes:
  - name: Rat
    <<: *base
    stats: {speed: 2}
    text: |
      Bites.
      Twice.
---
cards:
  owl: {cost: !!str 3, note: 'It''s'}
"""
_EXPORTED = b"""{"format": "questdeck-cards", "version": 1, "cards": [
{"id": "a", "title": "A", "kind": "foe", "mission": "m", "copies": 2, "text": "Go.",
"values": {"cost": 1.5, "tags": ["x", "y"], "rare": true}, "flavour": ["Hm."]}]}"""
_TITLED = b"sep=;\nMy cards;;\nname;cost;# notes\nAxe;1.000,5;x\nBow;'=2;\nTotal;3;\n"
_FORMATS = (
    _Format("csv", partial(_write_delimited, ","), partial(_read_delimited, ","), (_TITLED,)),
    _Format("tsv", partial(_write_delimited, "\t"), partial(_read_delimited, "\t")),
    _Format("xlsx", _write_workbook, _read_workbook),
    _Format("yaml", _write_yaml, _from_yaml, (_GROUPED,)),
    _Format("json", lambda rows: json.dumps(rows, indent=1).encode(), _from_json, (_EXPORTED,)),
)


def _seeds(form: _Format) -> list[bytes]:
    return [form.write(_ROWS), form.write(_WITH_ROLES), *form.seeds]


READERS = {
    form.ending: Reader(partial(_seeds, form), partial(_judge, form), partial(_mutate, form))
    for form in _FORMATS
}
