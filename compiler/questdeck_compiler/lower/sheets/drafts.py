"""Gives each row its kind, id and title, and each of its cells a field."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_compiler.lower.sheets.columns import FIELD, Columns, is_read, key_of
from questdeck_compiler.project.sheets.tables import REPRINT_HEADINGS, Cell, Row, Table
from questdeck_compiler.project.sheets.values import is_name
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.grammar import RESERVED
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import slug

Kinds = Mapping[str, Mapping[str, g.Field]]  # the printed fields of each declared kind

_USUAL_KIND = "card"
_NOT_KINDS = RESERVED | {"use", "story", "kind"}
_NOT_FIELDS = ("id", "title", "kind", "flavour")
_ONLY_IN_AN_EXPORT = {"text": "rules-text", "mission": "in-mission"}


class Draft(Struct):
    table: Table
    span: Span
    kind: str
    id: str
    title: str
    has_own_id: bool
    flavour: Cell | None
    fields: dict[str, tuple[Cell, Cell]]  # the heading and the cell
    codes: dict[str, Cell] = {}  # its `id` and `code`, by which other cards may name it
    has_title: bool = True
    has_own_kind: bool = False


def card_name(name: str) -> str:
    return f"{name}-card" if name in RESERVED else name or _USUAL_KIND


def _singulars(name: str) -> list[str]:
    return [name, re.sub("ies$", "y", name), name.removesuffix("s"), name.removesuffix("es")]


def _free(name: str, taken: frozenset[str], ending: str) -> str:
    return f"{name}-{ending}" if name in taken or name.isdecimal() else name


class Drafter:
    """For one table."""

    def __init__(
        self, table: Table, kinds: Kinds, faults: list[Diagnostic], has_rules: bool
    ) -> None:
        self._table, self._kinds, self._faults = table, kinds, faults
        self._spelt = {slug(kind): kind for kind in kinds}
        self._declared = {k: {slug(name): name for name in fields} for k, fields in kinds.items()}
        columns = Columns(table)
        self._keys, self._roles, self._code = columns.keys, columns.roles, columns.code
        self._usual_kind = self._kind_of_table()
        self._type = ""
        is_open = self._usual_kind == _USUAL_KIND and _USUAL_KIND not in kinds
        if table.reading.is_revised and is_open and not table.reading.kind:
            key, words = columns.types()
            # A ruleset plays only its own kinds.
            if not has_rules or all(self._kind(word) in kinds for word in words):
                self._type = key

    def drafts(self) -> Iterator[Draft]:
        for row in self._table.rows:
            if draft := self._draft(row):
                yield draft

    def _kind_of_table(self) -> str:
        table = self._table
        if table.reading.kind:
            return self._kind(table.reading.kind)
        stem = PurePosixPath(table.source.name.partition("#")[0].removeprefix("import:")).stem
        for name in (*_singulars(slug(table.name)), *_singulars(slug(stem))):
            if name in self._spelt:
                return self._spelt[name]
        own = {key for key in self._keys if key not in self._roles and key not in EVERY_CARD_HAS}
        fitting = [k for k, names in self._declared.items() if 2 * len(own & {*names}) > len(own)]
        if len(fitting) == 1:
            return fitting[0]
        return self._kind(table.name) if table.is_one_of_several else _USUAL_KIND

    def _kind(self, written: str) -> str:
        name = slug(written) or _USUAL_KIND
        known = (self._spelt[each] for each in _singulars(name) if each in self._spelt)
        return written if written in self._kinds else next(known, _free(name, _NOT_KINDS, "card"))

    def _draft(self, row: Row) -> Draft | None:
        cells = self._sound_cells(row)
        parts = {self._roles[key]: pair[1] for key, pair in cells.items() if key in self._roles}
        codes = {"id": parts["id"]} if "id" in parts else {}
        if self._code in cells:
            codes["code"] = cells[self._code][1]
        named = parts.get("id") or parts.get("title") or codes.get("code")
        if named is None and self._table.reading.is_revised:
            named = next((cells[key][1] for key in REPRINT_HEADINGS if key in cells), None)
        if named is None:
            if cells and not any(cell.fault for _, cell in row.cells):
                self._error(row.span, "This card has no name.", "Give it one, or remove it.")
            return None
        sort = parts.get("kind") or (cells[self._type][1] if self._type in cells else None)
        kind = self._kind(sort.text) if sort else self._usual_kind
        has_own_id = "id" in parts
        name = card_name(named.text if has_own_id and is_name(named.text) else slug(named.text))
        title = parts.get("title", named).text
        draft = Draft(self._table, named.span, kind, name, title, has_own_id, None, {}, codes)
        draft.has_title, draft.has_own_kind = "title" in parts, bool(sort)
        for key, (heading, cell) in cells.items():
            role, declared = self._roles.get(key), self._declared.get(kind, {})
            is_fixed = self._is_derived(key) or (self._table.is_export and role in _NOT_FIELDS)
            is_fixed |= role in self._table.reading.columns
            if key == "text" and "text" in self._table.reading.columns and not role:
                draft.fields["text-field"] = heading, cell
            elif not is_fixed and (own := declared.get(key.removesuffix(FIELD))):
                draft.fields[own] = heading, cell
            elif role == "flavour":
                draft.flavour = cell
            elif key == self._type and kind in self._kinds:
                continue
            elif role not in _NOT_FIELDS and (field := self._field(key, kind, heading)):
                draft.fields[field] = heading, cell
        return draft

    def _is_derived(self, key: str) -> bool:
        return self._table.is_export and key in _ONLY_IN_AN_EXPORT

    def _field(self, key: str, kind: str, heading: Cell) -> str | None:
        if self._is_derived(key) and kind in self._kinds:
            message = f"An export's `{key}` cannot be read back into the kind `{kind}`."
            fix = "Write a card's behaviour in a .quest file, and keep it in its mission's folder."
            self._faults.append(Diagnostic.warning("sheet", heading.span, message, fix))
            return None
        if self._is_derived(key) and key + FIELD in self._keys:
            return _ONLY_IN_AN_EXPORT[key]
        return self._roles.get(key) or _free(key.removesuffix(FIELD), RESERVED, "field")

    def _sound_cells(self, row: Row) -> dict[str, tuple[Cell, Cell]]:
        cells: dict[str, tuple[Cell, Cell]] = {}
        for heading, cell in (pair for pair in row.cells if is_read(pair[0])):
            key = key_of(heading.text)
            if broken := next((each for each in (heading, cell) if each.fault), None):
                self._error(broken.span, broken.fault, "Open the file, mend it, and save it again.")
            if not key:
                fix = "Give it a name with a letter in it."
                self._error(heading.span, f"`{heading.text}` cannot name a field.", fix)
            elif key in cells:
                fix = "Rename or remove one of them."
                self._error(heading.span, f"Two columns are called `{key}`.", fix)
            elif not cell.fault or self._roles.get(key) not in ("id", "title", "kind"):
                cells[key] = heading, cell
        return cells

    def _error(self, span: Span, message: str, fix: str) -> None:
        self._faults.append(Diagnostic.error("sheet", span, message, fix))
