"""Excel workbooks. Each sheet is shown in diagnostics as a text with one line for each row."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any, NamedTuple

from questdeck_compiler.project.sheets import grids
from questdeck_compiler.project.sheets.tables import (
    MOST_CHARACTERS,
    Cell,
    SheetFile,
    Table,
    Unreadable,
    tidy,
    too_large,
)
from questdeck_dsl.diagnostics import Diagnostic, Span

MOST_UNPACKED_BYTES = 20_000_000  # without pictures, which are never unpacked
MOST_SHEETS = 100
_MOST_CELLS_SCANNED = 1_200_000  # Each empty row counts as one, and a sheet has a million.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".emf", ".wmf", ".tif", ".tiff", ".webp")
_BETWEEN_CELLS = " | "


class _Content(NamedTuple):
    text: str
    fault: str = ""
    is_number: bool = False


def read_workbook(data: bytes, name: str, path: str, wanted: str | None) -> list[Table]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and such, which are not read
            return _Workbook(_without_pictures(data), name, path).tables(wanted)
    except Unreadable:
        raise
    except Exception:  # A damaged file can raise nearly anything from the zip and XML libraries.
        raise Unreadable(
            "It is not an .xlsx workbook, or it is damaged or has a password.",
            "Open it in a spreadsheet program, and save it as .xlsx without a password.",
        ) from None


def _without_pictures(data: bytes) -> io.BytesIO:
    """A copy of just the parts that were counted, since any part may be named as a sheet."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as kept:
        parts = [p for p in archive.infolist() if not p.filename.lower().endswith(_PICTURES)]
        if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
            raise too_large(MOST_UNPACKED_BYTES, "bytes once it is unpacked")
        for part in parts:
            with archive.open(part) as stream:
                kept.writestr(part.filename, stream.read(part.file_size))
    return copy


class _Workbook:
    def __init__(self, archive: io.BytesIO, name: str, path: str) -> None:
        from openpyxl import load_workbook

        # The library gives a cell's formula or its stored value, never both.
        self._values, self._formulas = (
            load_workbook(archive, read_only=True, data_only=stored, keep_links=False)
            for stored in (True, False)
        )
        self._name, self._path = name, path
        self._scanned = self._characters = 0

    def tables(self, wanted: str | None) -> list[Table]:
        sheets = self._values.worksheets
        if len(sheets) > MOST_SHEETS:
            raise too_large(MOST_SHEETS, "sheets")
        titles = [each.title for each in sheets if each.sheet_state == "visible"]
        if wanted is not None:
            titles = [each.title for each in sheets if each.title.casefold() == wanted.casefold()]
            if not titles:
                known = ", ".join(each.title for each in sheets)
                raise Unreadable(f"It has no sheet called `{wanted}`.", f"Its sheets are {known}.")
        read = [each for each in map(self._sheet, titles) if each[1]]
        named = [grids.names_cards(lines[grids.header_index(lines)]) for _, lines in read]
        for (table, lines), has_names in zip(read, named, strict=True):
            if has_names or not any(named):
                grids.fill(table, lines)
            else:
                message = "This sheet has no `name` column, so it is left out."
                fix = "Add the column, hide the sheet, or say which sheet to read."
                span = next(iter(lines[0].values())).span
                table.faults.append(Diagnostic.warning("sheet", span, message, fix))
        return [table for table, _ in read]

    def _sheet(self, title: str) -> tuple[Table, list[grids.Line]]:
        name = f"{self._name}#{title}"
        shown: dict[int, str] = {}
        cells: dict[tuple[int, int], str] = {}

        def lines() -> Iterator[grids.Line]:
            for row, held in self._rows(title):
                line, text = {}, ""
                for column, (words, fault, is_number) in held.items():
                    text += _BETWEEN_CELLS * bool(text)
                    span = Span(name, row, len(text) + 1, len(text) + len(words) + 1)
                    text += words.replace("\n", "↵")
                    line[column] = Cell(words, span, is_number=is_number, fault=fault)
                    cells[row, span.column] = f"Cell {grids.cell_name(row, column)} of {title}"
                shown[row] = text
                self._characters += len(text)
                if self._characters > MOST_CHARACTERS:
                    raise too_large(MOST_CHARACTERS, "characters")
                yield line

        kept = grids.within_limits(lines())
        text = "\n".join(shown.get(row + 1, "") for row in range(max(shown, default=0)))
        return Table(SheetFile(name, self._path, text, cells=cells), name=title), kept

    def _rows(self, title: str) -> Iterator[tuple[int, dict[int, _Content]]]:
        sheets: list[Any] = [self._values[title], self._formulas[title]]
        for sheet in sheets:
            sheet.reset_dimensions()  # The size that a file states is often wrong.
        for row, (values, formulas) in enumerate(zip(*sheets, strict=True), 1):
            self._scanned += len(values) + 1
            if self._scanned > _MOST_CELLS_SCANNED:
                raise too_large(_MOST_CELLS_SCANNED, "cells, counting the empty ones")
            written = (index for index, cell in enumerate(formulas) if cell.value is not None)
            held = {index: _content(values[index], formulas[index]) for index in written}
            if held := {index: content for index, content in held.items() if content.text}:
                yield row, held


def _content(cell: Any, formula: Any) -> _Content:
    if cell.data_type == "e":
        return _Content(tidy(str(cell.value)), f"Its formula gives {cell.value}.")
    if cell.value is not None:
        return _Content(_as_shown(cell.value, cell.number_format or ""), "", cell.data_type == "n")
    if cell.data_type == "str":  # a formula that gives an empty text
        return _Content("")
    written = tidy(str(getattr(formula.value, "text", "") or formula.value))
    return _Content(written, "Its formula has no stored value: no spreadsheet has worked it out.")


def _as_shown(value: object, form: str) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        if form.endswith("%"):
            return f"{value * 100:.15g}%"
        digits = f"{value:.15g}"  # as many as a spreadsheet shows
        return digits.zfill(len(form)) if re.fullmatch("0+", form) else digits
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidy(unescape(str(value)))
