"""The files of cards that a project lists under `sources`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

from questdeck_compiler.project.assets import UnusableFile, read_inside
from questdeck_compiler.project.folders import real_path
from questdeck_compiler.project.manifest import SOURCE_ENDINGS, Source
from questdeck_compiler.project.sheets.reader import MOST_FILE_BYTES, read_tables
from questdeck_compiler.project.sheets.tables import Reading, Table, Unreadable
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import UnreadableSource, decode


def read_sources(
    root: Path,
    sources: Iterable[tuple[Source, Span]],
    show: Callable[[Path], str],
    version: int,
    prefix: str = "",
) -> tuple[tuple[Table, ...], tuple[Diagnostic, ...]]:
    """The tables, outermost first, and the faults of the entries that could not be read."""
    tables: list[Table] = []
    faults = []
    for source, span in sources:
        try:
            read = _read(root, source, show, version, prefix)
            if {each.source.name for each in read} & {each.source.name for each in tables}:
                raise UnusableFile("is listed twice", "Remove one of the two.")
            tables += read
        except UnusableFile as error:
            message = f"`{source.file}` {error.reason}."
            faults.append(Diagnostic.error("project", span, message, error.fix))
        except Unreadable as error:
            message = f"`{source.file}` cannot be read. {error.message}"
            faults.append(Diagnostic.error("sheet", span, message, error.fix))
        except UnreadableSource as error:
            faults.append(Diagnostic.error("sheet", span, str(error)))
    tables.sort(key=lambda table: (table.source.name.count("/"), table.source.name))
    return tuple(tables), tuple(faults)


def _read(
    root: Path, source: Source, show: Callable[[Path], str], version: int, prefix: str
) -> list[Table]:
    name = PureWindowsPath(source.file).as_posix()
    data = read_inside(root, name, MOST_FILE_BYTES)
    # Messages quote what is read, so `cards.csv -> .env` would print what that file holds.
    if any(p.suffix.lower() not in SOURCE_ENDINGS for p in (root / name, real_path(root / name))):
        raise UnusableFile("is not a file of cards", f"Use one of {', '.join(SOURCE_ENDINGS)}.")
    reading = Reading(source.kind, source.sheet, source.columns, is_revised=version > 1)
    return tables_or_fault(data, prefix + name, show(root / name), reading)


def tables_or_fault(data: bytes, name: str, path: str, reading: Reading) -> list[Table]:
    """A fault on one line of a text comes back as an empty table that has the fault."""
    try:
        return read_tables(data, name, path, reading)
    except Unreadable as error:
        if not error.line:
            raise
        fault = Diagnostic.error("sheet", Span(name, error.line, 1, 2), error.message, error.fix)
        return [Table(decode(data, name, path), faults=[fault])]
