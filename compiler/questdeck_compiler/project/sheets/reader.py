"""From the bytes of a file to its tables of cards."""

from __future__ import annotations

from pathlib import PurePosixPath

from questdeck_compiler.project.sheets import records, trees
from questdeck_compiler.project.sheets.delimited import read_delimited
from questdeck_compiler.project.sheets.tables import (
    MOST_CHARACTERS,
    Reading,
    Table,
    Unreadable,
    too_large,
)
from questdeck_compiler.project.sheets.workbooks import read_workbook
from questdeck_dsl.source import decode

MOST_FILE_BYTES = 50 * 2**20  # A workbook may hold pictures.


class NoCards(Unreadable):
    """The file is sound, but empty."""


def read_tables(data: bytes, name: str, path: str, reading: Reading) -> list[Table]:
    """`name` is for spans, and `path` for the user. Raises `Unreadable` or `UnreadableSource`."""
    ending = PurePosixPath(name).suffix.lower()
    if ending == ".xlsx":
        tables = read_workbook(data, name, path, reading)
    elif reading.sheet is not None:
        raise Unreadable("Only an .xlsx workbook has sheets.", "Leave `sheet` out.")
    elif len(data) > MOST_CHARACTERS:
        raise too_large(MOST_CHARACTERS, "bytes")
    else:
        source = decode(data, name, path)
        if ending in (".csv", ".tsv"):
            tables = read_delimited(source, reading)
        else:
            parse = trees.json_documents if ending == ".json" else trees.yaml_documents
            tables = records.tables_of(source, parse(source), reading)
    if not any(table.rows or table.faults for table in tables):
        raise NoCards(
            "It holds no cards.", "Give it headings such as `name` and `cost`, and cards below."
        )
    several = len({table.name for table in tables if table.rows}) > 1
    for table in tables:
        table.is_one_of_several = several
    return tables
