"""CSV and TSV. The `csv` module cannot say where a cell stands, which diagnostics need."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from questdeck_compiler.project.sheets import grids
from questdeck_compiler.project.sheets.tables import (
    MOST_CELLS,
    Cell,
    Places,
    Reading,
    SheetFile,
    Table,
    tidy,
    too_large,
)
from questdeck_dsl.source import SourceFile

_SEPARATORS = ",;\t|"
_ROWS_SAMPLED = 50
# Spreadsheets save their formatted but empty cells too.
_MOST_CELLS_SCANNED = 5 * MOST_CELLS
# An apostrophe keeps a spreadsheet from running a text, and `="007"` from dropping its zeros.
_GUARDED = re.compile(r"""'(?=\s*[-=+@＝＋－＠])(.*)|="([^"]+)\"""", re.DOTALL)
_ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|N/A|NUM!|NULL!|SPILL!|CALC!|ERROR!)|Err:5\d\d")


def read_delimited(source: SourceFile, reading: Reading) -> list[Table]:
    sheet = SheetFile(source.name, source.path, source.text, source.encoding, cells={})
    places = Places(source)
    stated = re.match(r'"?sep=(.)"?\n', source.text, re.IGNORECASE)
    start = stated.end() if stated else 0
    separator = stated[1] if stated else _guess_separator(source, places)
    lines = grids.within_limits(_lines(sheet, places, separator, start))
    table = Table(sheet, decimal="," if separator == ";" else ".", reading=reading)
    return [grids.fill(table, lines)]


def _guess_separator(source: SourceFile, places: Places) -> str:
    """The separator that shows a column of names, or else that gives most rows one width."""
    sample = SheetFile(source.name, source.path, source.text[:50_000], cells={})

    def score(separator: str) -> tuple[bool, int, bool]:
        lines = list(islice(filter(None, _lines(sample, places, separator, 0)), _ROWS_SAMPLED))
        split = [line for line in lines if len(line) > 1]
        if not split and lines and grids.names_cards(lines[0]):
            return True, 0, True
        widths = Counter(max(line) for line in split)
        return any(map(grids.names_cards, split)), max(widths.values(), default=0), separator != ","

    return max(_SEPARATORS, key=score)


def _lines(sheet: SheetFile, places: Places, separator: str, start: int) -> Iterator[grids.Line]:
    sign = re.escape(separator)
    pattern = re.compile(
        rf'(?: *+"(?P<quoted>(?:[^"]++|"")*+)" *+|(?P<bare>[^{sign}\n]*+))(?P<end>{sign}|\n|\Z)'
    )
    line: grids.Line = {}
    row, column = 1, 0
    for count, found in enumerate(pattern.finditer(sheet.text, start)):
        if count > _MOST_CELLS_SCANNED:
            raise too_large(_MOST_CELLS_SCANNED, "cells, counting the empty ones")
        bare = found["bare"]
        text = tidy(found["quoted"].replace('""', '"') if bare is None else bare)
        if text not in ("", '=""'):
            span = places.span(found.start(), found.start("end"))
            sheet.cells[span.line, span.column] = f"Cell {grids.cell_name(row, column)}"
            if bare and text[0] == '"' and text.count('"') % 2:
                line[column] = Cell(text, span, fault="The quote that opens it is never closed.")
            elif guarded := _GUARDED.fullmatch(text):
                line[column] = Cell(guarded[1] or guarded[2], span)
            else:
                fault = f"Its formula gives {text}." if _ERROR.fullmatch(text) else ""
                line[column] = Cell(text, span, fault=fault)
        column += 1
        if found["end"] != separator:
            yield line
            line, row, column = {}, row + 1, 0
