"""Which column of a table holds the id, the title, the kind and so on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from questdeck_compiler.project.sheets.tables import CODE_HEADINGS, TITLE_HEADINGS, Cell, Table
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.text import abridged, slug

FIELD = " (field)"  # follows a heading that would otherwise have a role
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
_TYPE_HEADINGS = ("card-type", "card-type-id", "supertype", "type", "type-code", "type-id")
_TYPE = re.compile(r"[^\W\d_]\w*(?:[ -]\w+){0,2}\.?")
_MOST_TYPES = 30
_MOST_NAMED = 20


@lru_cache(maxsize=1024)
def key_of(heading: str) -> str:
    if heading.endswith(FIELD):
        return slug(heading.removesuffix(FIELD)) + FIELD
    return "#" if heading == "#" else slug(heading)


def is_read(heading: Cell) -> bool:
    """A heading such as `# notes` is a comment."""
    return bool(heading.fault) or not re.match(r"#\s*\S", heading.text)


class Columns:
    """`keys` are the table's headings in order, and `roles` has the role of some of them."""

    def __init__(self, table: Table) -> None:
        self._cells: dict[str, list[Cell]] = {}
        pairs = (pair for row in table.rows for pair in row.cells if is_read(pair[0]))
        for heading, cell in sorted(pairs, key=lambda pair: pair[0].span):
            self._cells.setdefault(key_of(heading.text), []).append(cell)
        self.keys = list(self._cells)
        self._is_revised = table.reading.is_revised
        chosen = table.reading.columns
        self.roles = {key_of(heading): role for role, heading in chosen.items()}
        for role, names in _ROLES.items():
            free = (name for name in names if name not in self.roles and self._suits(name, role))
            if role not in chosen and (key := next(free, None)):
                self.roles[key] = role
        codes = (name for name in CODE_HEADINGS if name in self._cells and self._is_revised)
        self.code = next(codes, "")
        if not {"id", "title"} & set(self.roles.values()) and not self.code:
            first = next((key for key in self.keys if key not in self.roles), "")
            self.roles[first] = "title"

    def types(self) -> tuple[str, set[str]]:
        """The column that sorts the cards as a `kind` column would, if any, and its words."""
        for key in (name for name in _TYPE_HEADINGS if name not in self.roles):
            words = {cell.text for cell in self._cells.get(key, ())}
            if 0 < len(words) <= _MOST_TYPES and all(map(_TYPE.fullmatch, words)):
                return key, words
        return "", set()

    def nested(self) -> set[str]:
        """The columns that hold maps inside lists, which are data rather than words to print."""
        firsts = {key: (cells[0].items or cells)[0] for key, cells in self._cells.items()}
        return {key for key, cell in firsts.items() if re.fullmatch(r"\{.+: .*\}", cell.text)}

    def _suits(self, key: str, role: str) -> bool:
        if role == "art" and self._is_revised:  # Art is a file of the project, never an address.
            return any("://" not in cell.text for cell in self._cells.get(key, ()))
        return key in self._cells


def unknown_columns(tables: Sequence[Table]) -> Iterator[Diagnostic]:
    """The columns that the user named, and that none of the tables read in that way has."""
    groups: dict[int, list[Table]] = {}
    for table in (each for each in tables if each.rows and each.reading.columns):
        groups.setdefault(id(table.reading), []).append(table)
    for group in groups.values():
        keys = list(dict.fromkeys(key for table in group for key in Columns(table).keys))
        taken: dict[str, str] = {}
        for role, heading in group[0].reading.columns.items():
            span, key = group[0].rows[0].cells[0][0].span, key_of(heading)
            if key not in keys:
                message = f"No column called `{heading}` holds anything to take the {role} from."
                fix = did_you_mean(key, keys) or f"The columns are {abridged(keys, _MOST_NAMED)}."
                yield Diagnostic.error("sheet", span, message, fix)
            elif taken.setdefault(key, role) != role:
                message = f"The column `{heading}` is named as the {taken[key]} and the {role}."
                yield Diagnostic.error("sheet", span, message, "Name it for one of them.")
