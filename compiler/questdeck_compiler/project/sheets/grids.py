"""Finds the headings and the cards among the rows of a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec.structs import replace

from questdeck_compiler.project.sheets.tables import (
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_ROWS,
    TITLE_HEADINGS,
    Cell,
    Row,
    Table,
    too_large,
)
from questdeck_compiler.project.sheets.values import decimal_sign, is_ambiguous
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.letters import letter
from questdeck_runtime.text import slug

Line = dict[int, Cell]  # the cells of a row that hold something, by column from 0

_ROWS_SEARCHED = 20
_EXPORT_HEADINGS = ["id", "title", "kind", "mission", "copies"]
_TOTALS = ("total", "totals", "grand-total", "sum")


def cell_name(row: int, column: int) -> str:
    return f"{letter(column)}{row}"


def within_limits(lines: Iterable[Line]) -> list[Line]:
    """The rows that hold something. Stops reading as soon as there is too much."""
    kept: list[Line] = []
    cells = 0
    for line in filter(None, lines):
        kept.append(line)
        cells += len(line)
        if len(kept) > MOST_ROWS:
            raise too_large(MOST_ROWS, "rows")
        if max(line) >= MOST_COLUMNS:
            raise too_large(MOST_COLUMNS, "columns")
        if cells > MOST_CELLS:
            raise too_large(MOST_CELLS, "cells")
    return kept


def names_cards(line: Line) -> bool:
    return any(slug(cell.text[:40]) in (*TITLE_HEADINGS, "id") for cell in line.values())


def header_index(lines: list[Line]) -> int:
    """The row of headings. A title above it is passed over, as it fills few columns."""
    first = lines[:_ROWS_SEARCHED]
    widest = max(map(len, first))
    wide = [index for index, line in enumerate(first) if 2 * len(line) > widest]
    named = [index for index, line in enumerate(first) if names_cards(line)]
    best = [i for i in named if i in wide] or [i for i in named if len(first[i]) > 1]
    return (best or [i for i in named if i == 0 and widest <= 2] or wide)[0]


def fill(table: Table, lines: list[Line]) -> Table:
    if not lines:
        return table
    start = header_index(lines)
    header = lines[start]
    table.notes = [" ".join(cell.text for cell in line.values()) for line in lines[:start]]
    headings = [cell.text for cell in header.values()]
    table.is_export = headings[: len(_EXPORT_HEADINGS)] == _EXPORT_HEADINGS
    headless: set[int] = set()
    for line in lines[start + 1 :]:
        first = next(iter(line.values()))
        if [cell.text for cell in line.values()] == headings or _is_a_rule(line):
            continue
        if line is lines[-1] and len(table.rows) > 1 and _is_total(line):
            message = "This row looks like a total, so it is not a card."
            fix = "Remove the row. If it is a card, move it up."
            table.faults.append(Diagnostic.warning("sheet", first.span, message, fix))
            continue
        for column in sorted(line.keys() - header.keys() - headless):
            headless.add(column)
            message = "This column has no heading, so it is left out."
            fix = "Give it one; `# notes` is left out quietly. In CSV, quote text that has commas."
            table.faults.append(Diagnostic.warning("sheet", line[column].span, message, fix))
        if cells := [(header[column], line[column]) for column in line if column in header]:
            table.rows.append(Row(first.span, cells))
    filled = (cell for row in table.rows for _, cell in row.cells)
    table.decimal = decimal_sign(filled, table.decimal)
    if table.reading.is_revised:
        _settle_decimals(table.rows)
    return table


def _settle_decimals(rows: list[Row]) -> None:
    """One `0.5` in a column says that its `1.333` is a fraction too."""
    columns: dict[str, list[Cell]] = {}
    for heading, cell in (pair for row in rows for pair in row.cells):
        columns.setdefault(heading.text, []).append(cell)
    unsure = (name for name, cells in columns.items() if any(map(is_ambiguous, cells)))
    signs = {name: decimal_sign(columns[name], "") for name in unsure}
    for row in rows if signs else ():
        row.cells[:] = [(h, replace(c, decimal=signs.get(h.text, ""))) for h, c in row.cells]


def _is_a_rule(line: Line) -> bool:
    return all(re.fullmatch(r"[-=_~`]{3,}", cell.text) for cell in line.values())


def _is_total(line: Line) -> bool:
    first, *rest = line.values()
    return slug(first.text) in _TOTALS and all(re.fullmatch(r"[-\d.,]*", c.text) for c in rest)
