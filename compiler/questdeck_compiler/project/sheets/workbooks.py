"""Excel workbooks. Each sheet is shown in diagnostics as a text with one line for each row."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from questdeck_compiler.project.sheets import grids, layouts
from questdeck_compiler.project.sheets.number_formats import moment_as_shown, number_as_shown
from questdeck_compiler.project.sheets.tables import (
    MOST_CHARACTERS,
    Cell,
    Reading,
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
    is_quoted: bool = False
    amount: str = ""


def read_workbook(data: bytes, name: str, path: str, reading: Reading) -> list[Table]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and such, which are not read
            return _Workbook(_without_pictures(data), name, path, reading).tables()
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
    def __init__(self, archive: io.BytesIO, name: str, path: str, reading: Reading) -> None:
        from openpyxl import load_workbook

        # The library gives a cell's formula or its stored value, never both.
        self._values, self._formulas = (
            load_workbook(archive, read_only=True, data_only=stored, keep_links=False)
            for stored in (True, False)
        )
        self._name, self._path, self._reading = name, path, reading
        self._scanned = self._characters = 0

    def tables(self) -> list[Table]:
        sheets, wanted = self._values.worksheets, self._reading.sheet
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
                for column, (words, fault, is_number, is_quoted, amount) in held.items():
                    text += _BETWEEN_CELLS * bool(text)
                    span = Span(name, row, len(text) + 1, len(text) + len(words) + 1)
                    text += words.replace("\n", "↵")
                    line[column] = Cell(
                        words, span, is_quoted, is_number, fault=fault, amount=amount
                    )
                    cells[row, span.column] = f"Cell {grids.cell_name(row, column)} of {title}"
                shown[row] = text
                self._characters += len(text)
                if self._characters > MOST_CHARACTERS:
                    raise too_large(MOST_CHARACTERS, "characters")
                yield line

        kept = grids.within_limits(lines())
        text = "\n".join(shown.get(row + 1, "") for row in range(max(shown, default=0)))
        source = SheetFile(name, self._path, text, cells=cells)
        table = Table(source, name=title, reading=self._reading)
        if kept and self._reading.is_revised:
            sheet: Any = self._values[title]
            with sheet._get_source() as xml:
                kept = layouts.as_meant(kept, layouts.read_layout(xml), table.faults)
        return table, kept

    def _rows(self, title: str) -> Iterator[tuple[int, dict[int, _Content]]]:
        sheets: list[Any] = [self._values[title], self._formulas[title]]
        content = _formatted if self._reading.is_revised else _content
        for sheet in sheets:
            sheet.reset_dimensions()  # The size that a file states is often wrong.
        for row, (values, formulas) in enumerate(zip(*sheets, strict=True), 1):
            self._scanned += len(values) + 1
            if self._scanned > _MOST_CELLS_SCANNED:
                raise too_large(_MOST_CELLS_SCANNED, "cells, counting the empty ones")
            written = (index for index, cell in enumerate(formulas) if cell.value is not None)
            held = {index: content(values[index], formulas[index]) for index in written}
            if held := {index: content for index, content in held.items() if content.text}:
                yield row, held


def _formatted(cell: Any, formula: Any) -> _Content:
    value, code = cell.value, cell.number_format or ""
    if isinstance(value, date | time | timedelta) and code != "General":
        return _Content(tidy(moment_as_shown(value, code)), is_quoted=True)
    if cell.data_type != "n" or value is None or code == "General":
        return _content(cell, formula)
    text = tidy(number_as_shown(value, code))
    amount = f"{value:.0f}" if value == int(value) and "%" not in code else ""
    # As a number, `2.50` would lose the zero that the sheet shows.
    return _Content(text, "", True, "." in text, amount)


def _content(cell: Any, formula: Any) -> _Content:
    if cell.data_type == "e":
        return _Content(tidy(str(cell.value)), f"Its formula gives {cell.value}.")
    if cell.value is not None:
        return _Content(_plain(cell.value, cell.number_format or ""), "", cell.data_type == "n")
    if cell.data_type == "str":  # a formula that gives an empty text
        return _Content("")
    written = tidy(str(getattr(formula.value, "text", "") or formula.value))
    return _Content(written, "Its formula has no stored value: no spreadsheet has worked it out.")


def _plain(value: object, form: str) -> str:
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
