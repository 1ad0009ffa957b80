"""Cards as they stand in a file, before anything is known of their kinds."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right

from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile

# Several times the largest games in print; each keeps a file's cost to seconds.
MOST_ROWS = 20_000
MOST_COLUMNS = 200
MOST_CELLS = 300_000
MOST_CHARACTERS = 10_000_000

TITLE_HEADINGS = ("title", "name", "card-name", "card-title", "card")
CODE_HEADINGS = ("code", "card-code", "card-id", "uuid", "sku")
REPRINT_HEADINGS = ("duplicate-of", "reprint-of", "copy-of", "variant-of", "alternate-of")


class Reading(Struct, frozen=True):
    """How the user wants a file read."""

    kind: str | None = None  # of the cards that do not name their own
    sheet: str | None = None
    columns: dict[str, str] = {}  # headings by role: id, title, kind, text or flavour
    is_revised: bool = False  # as `import` and version 2 of the project file read it


class SheetFile(SourceFile, frozen=True, kw_only=True):
    """`cells` has the name of the cell that starts at each line and column."""

    cells: dict[tuple[int, int], str]

    def place(self, line: int, column: int) -> str:
        return self.cells.get((line, column), "")


class Cell(Struct, frozen=True):
    text: str
    span: Span
    is_quoted: bool = False  # the file itself says that it is text
    is_number: bool = False  # or that it is a number, so that a point in it is a decimal point
    items: tuple[Cell, ...] | None = None  # of a list
    fault: str = ""  # why it has no value
    decimal: str = ""  # the decimal sign, if the rest of its column settles it
    is_nested: bool = False  # a map or a list, kept as text
    amount: str = ""  # the whole number that a format shows as, say, `5 gp`


class Row(Struct, frozen=True):
    """One card: its headings, and the cells under them that hold something."""

    span: Span
    cells: list[tuple[Cell, Cell]]


class Table(Struct):
    source: SourceFile
    rows: list[Row] = []
    name: str = ""  # of its sheet or group
    is_one_of_several: bool = False
    notes: list[str] = []  # what stands above the headings
    faults: list[Diagnostic] = []
    decimal: str = "."
    is_export: bool = False  # written by `questdeck export`
    reading: Reading = Reading()


class Unreadable(Exception):
    """No card can be read from the file."""

    def __init__(self, message: str, fix: str, line: int = 0) -> None:
        super().__init__(message)
        self.message, self.fix, self.line = message, fix, line


def too_large(limit: int, what: str) -> Unreadable:
    return Unreadable(
        f"It has more than the limit of {limit:,} {what}.",
        "Remove what is not a card, or split the file up.",
    )


class Places:
    """Turns offsets in a text into spans, which end with their first line."""

    def __init__(self, source: SourceFile) -> None:
        self._name = source.name
        self._starts = [0, *(found.end() for found in re.finditer("\n", source.text + "\n"))]

    def span(self, start: int, end: int) -> Span:
        line = min(bisect_right(self._starts, start), len(self._starts) - 1)
        before = self._starts[line - 1] - 1
        return Span(self._name, line, start - before, min(end, self._starts[line] - 1) - before)


def tidy(text: str) -> str:
    """Remove invisible characters, and make every line break a newline."""
    if not text.isprintable():
        text = re.sub("\r\n|[\r\v\f\x85\u2028\u2029]", "\n", text)
        text = re.sub("[\x00-\x09\x0e-\x1f\x7f-\x9f]", " ", text)
        text = re.sub("[\u200b\ufeff]", "", text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = "\n".join(line.strip() for line in text.split("\n"))
    return unicodedata.normalize("NFC", text).strip()
