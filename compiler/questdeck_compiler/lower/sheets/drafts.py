"""Gives each row its kind, id and title, and each of its cells a field."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from msgspec import Struct

from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_compiler.project.sheets.tables import TITLE_HEADINGS, Cell, Row, Table
from questdeck_compiler.project.sheets.values import is_name
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.grammar import RESERVED
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import slug

Kinds = Mapping[str, Mapping[str, g.Field]]  # the printed fields of each declared kind

_USUAL_KIND = "card"
_NOT_KINDS = RESERVED | {"use", "story", "kind"}
# What a column may be called, best first. Only the best that a sheet has takes the role.
_ROLES = {
    "id": ("id",),
    "title": TITLE_HEADINGS,
    "kind": ("kind",),
    "flavour": ("flavour", "flavor", "flavour-text", "flavor-text"),
    "copies": ("copies", "qty", "quantity", "count"),
    "number": ("number", "#", "card-number"),
    "art": ("art", "image", "picture"),
    "ruling": ("ruling", "rulings"),
}
_NOT_FIELDS = ("id", "title", "kind", "flavour")
_FIELD = " (field)"  # follows a heading that would otherwise have a role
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


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    if heading.endswith(_FIELD):
        return slug(heading.removesuffix(_FIELD)) + _FIELD
    return "#" if heading == "#" else slug(heading)


def _singulars(name: str) -> list[str]:
    return [name, re.sub("ies$", "y", name), name.removesuffix("s"), name.removesuffix("es")]


def _free(name: str, taken: frozenset[str], ending: str) -> str:
    return f"{name}-{ending}" if name in taken or name.isdecimal() else name


class Drafter:
    """For one table."""

    def __init__(self, table: Table, kinds: Kinds, faults: list[Diagnostic]) -> None:
        self._table, self._kinds, self._faults = table, kinds, faults
        self._spelt = {slug(kind): kind for kind in kinds}
        self._declared = {k: {slug(name): name for name in fields} for k, fields in kinds.items()}
        headings = (heading for row in table.rows for heading, _ in row.cells)
        used = sorted(filter(_is_read, headings), key=lambda heading: heading.span)
        self._keys = list(dict.fromkeys(_key(heading.text) for heading in used))
        self._roles: dict[str, str] = {}
        for role, names in _ROLES.items():
            if key := next((name for name in names if name in self._keys), None):
                self._roles[key] = role
        if not {"id", "title"} & set(self._roles.values()):
            first = next((key for key in self._keys if key not in self._roles), "")
            self._roles[first] = "title"
        self._usual_kind = self._kind_of_table()

    def drafts(self) -> Iterator[Draft]:
        for row in self._table.rows:
            if draft := self._draft(row):
                yield draft

    def _kind_of_table(self) -> str:
        table = self._table
        if table.kind:
            return self._kind(table.kind)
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
        named = parts.get("id") or parts.get("title")
        if named is None:
            if cells and not any(cell.fault for _, cell in row.cells):
                self._error(row.span, "This card has no name.", "Give it one, or remove it.")
            return None
        kind = self._kind(parts["kind"].text) if "kind" in parts else self._usual_kind
        has_own_id = "id" in parts
        name = named.text if has_own_id and is_name(named.text) else slug(named.text)
        name = f"{name}-card" if name in RESERVED else name or _USUAL_KIND
        title = parts.get("title", named).text
        draft = Draft(self._table, named.span, kind, name, title, has_own_id, None, {})
        for key, (heading, cell) in cells.items():
            role, declared = self._roles.get(key), self._declared.get(kind, {})
            is_fixed = self._is_derived(key) or (self._table.is_export and role in _NOT_FIELDS)
            if not is_fixed and (own := declared.get(key.removesuffix(_FIELD))):
                draft.fields[own] = heading, cell
            elif role == "flavour":
                draft.flavour = cell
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
        if self._is_derived(key) and key + _FIELD in self._keys:
            return _ONLY_IN_AN_EXPORT[key]
        return self._roles.get(key) or _free(key.removesuffix(_FIELD), RESERVED, "field")

    def _sound_cells(self, row: Row) -> dict[str, tuple[Cell, Cell]]:
        cells: dict[str, tuple[Cell, Cell]] = {}
        for heading, cell in (pair for pair in row.cells if _is_read(pair[0])):
            key = _key(heading.text)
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


def _is_read(heading: Cell) -> bool:
    """A heading such as `# notes` is a comment."""
    return bool(heading.fault) or not re.match(r"#\s*\S", heading.text)
