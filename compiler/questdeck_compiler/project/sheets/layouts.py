"""The merged cells and hidden rows of a worksheet, and what they mean for its cards."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from typing import IO, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.project.sheets import grids
from questdeck_compiler.project.sheets.tables import MOST_CELLS, MOST_COLUMNS, Cell, too_large
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.text import abridged

_MOST_NAMED = 10
_COLUMN = re.compile("[A-Z]+")


class Area(NamedTuple):
    """Columns count from 0 and rows from 1. The last of each is included."""

    left: int
    top: int
    right: int
    bottom: int


class Layout(Struct):
    merged: list[Area] = []
    hidden: set[int] = set()  # rows, without those that a filter hides for the moment


def read_layout(sheet: IO[bytes]) -> Layout:
    """From the sheet's XML, because openpyxl passes over both when it streams a sheet."""
    from openpyxl.xml.functions import iterparse

    layout, row = Layout(), 0
    for _, element in iterparse(sheet):
        tag = element.tag.rpartition("}")[2]
        if tag == "row":
            row = int(element.get("r", row + 1))
            if element.get("hidden") in ("1", "true"):
                layout.hidden.add(row)
            columns = [_COLUMN.match(cell.get("r", "")) for cell in element]
            order = [(len(found[0]), found[0]) for found in columns if found]
            if order != sorted(set(order)):  # openpyxl would drop cells without a word.
                raise ValueError(f"The cells of row {row} are out of order.")
            element.clear()
        elif tag == "mergeCell":
            layout.merged.append(_area(element.get("ref", "A1")))
        elif tag == "autoFilter" and len(element):
            area = _area(element.get("ref", "A1"))
            layout.hidden = {each for each in layout.hidden if not area.top < each <= area.bottom}
    return layout


def _area(name: str) -> Area:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(name)
    return Area((left or 1) - 1, top or 1, min(right or 1, MOST_COLUMNS) - 1, bottom or 2**20)


def as_meant(lines: list[grids.Line], layout: Layout, faults: list[Diagnostic]) -> list[grids.Line]:
    rows = {_first(line).span.line: line for line in lines}
    numbers = list(rows)
    top = numbers[grids.header_index(lines)]
    merged = [area for area in layout.merged if area.left in rows.get(area.top, ())]
    bottom = max((area.bottom for area in merged if area.top == top), default=top)
    left_out, filled = set(), 0
    for area in (each for each in merged if each.top >= top):
        cell, is_heading = rows[area.top][area.left], area.top <= bottom
        if area.right > area.left and not is_heading and len(rows[area.top]) == 1:
            message = "This row is one merged cell, so it is taken for a heading and left out."
            fix = "If it is a card, unmerge it. To group cards, give them a `kind` column."
            faults.append(Diagnostic.warning("sheet", cell.span, message, fix))
            left_out.add(area.top)
            continue
        if area.right > area.left and not is_heading:
            message = "This cell is merged across columns, and only the first takes its value."
            faults.append(Diagnostic.warning("sheet", cell.span, message, "Unmerge it."))
        columns = range(area.left, (area.right if is_heading and bottom > top else area.left) + 1)
        for row in numbers[bisect_left(numbers, area.top) : bisect_right(numbers, area.bottom)]:
            rows[row] = dict.fromkeys(columns, cell) | rows[row]
            filled += len(rows[row])
            if filled > MOST_COLUMNS * MOST_CELLS // 10:
                raise too_large(MOST_CELLS, "cells")
    for row in (each for each in numbers if top < each <= bottom):
        rows[top] = _stacked(rows[top], rows[row])
        left_out.add(row)
    if hidden := [row for row in numbers if row > bottom and row in layout.hidden]:
        named = abridged([str(row) for row in hidden], _MOST_NAMED)
        message = f"Hidden rows are left out: {named}."
        fix = "Show them to make them cards, or delete them."
        faults.append(Diagnostic.warning("sheet", _first(rows[hidden[0]]).span, message, fix))
    left_out.update(hidden)
    kept = (dict(sorted(line.items())) for row, line in rows.items() if row not in left_out)
    return grids.within_limits(kept)


def _first(line: grids.Line) -> Cell:
    """The first cell that the row holds itself."""
    return max(line.values(), key=lambda cell: (cell.span.line, -cell.span.column))


def _stacked(upper: grids.Line, lower: grids.Line) -> grids.Line:
    """Two rows of headings as one: `Attack` under `Stats` is `Stats Attack`."""
    return upper | {
        column: replace(cell, text=f"{upper[column].text} {cell.text}") if column in upper else cell
        for column, cell in lower.items()
        if upper.get(column) != cell
    }
