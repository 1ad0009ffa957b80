"""A file of cards as one `.quest` text, checked as a part of the project that it is meant for."""

from __future__ import annotations

from pathlib import Path

from msgspec.structs import replace

from questdeck_compiler.interop.conversion import Conversion
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project import folders
from questdeck_compiler.project.assets import UnusableFile, read_inside
from questdeck_compiler.project.discovery import Project, bundled_names, project_at
from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_compiler.project.sheets.reader import MOST_FILE_BYTES
from questdeck_compiler.project.sheets.sources import tables_or_fault
from questdeck_compiler.project.sheets.tables import Table, Unreadable
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted


def convert_cards(
    file: Path, out: Path | None, kind: str | None, sheet: str | None, use: str | None
) -> Conversion:
    if use is not None and use not in bundled_names():
        known = ", ".join(bundled_names())
        raise QuestdeckError(f"No bundled ruleset is called `{use}`. They are {known}.")
    place = folders.real_path((out or file).parent) / (out or file).name
    project, was_live = _project_without(folders.real_path(file), place)
    # The folder says which mission it is in, and the prefix keeps it apart from live sources.
    name = f"import:{(place.parent / file.name).relative_to(project.root).as_posix()}"
    tables = _tables(file, name, kind, sheet)
    heading = f"use {use}\n\n" if use else ""
    files = (*project.files, SourceFile("--use", "--use", heading))
    compilation = compile_project(
        replace(project, files=files, tables=(*project.tables, *tables)), tests=False
    )
    sources = {table.source.name: table.source for table in tables}
    text = heading + "\n".join(filter(None, (compilation.converted[name] for name in sources)))
    count = sum(len(table.rows) for table in tables)
    first, *others = sources.values()
    faults = tuple(fault for fault in compilation.diagnostics if fault.span.file in sources)
    if was_live and out:
        message = "This file is also a live source, so the project will have its cards twice."
        fix = f"Remove it from `sources` in {MANIFEST_NAME}."
        faults += (Diagnostic.warning("sheet", Span(first.name, 1, 1, 1), message, fix),)
    return Conversion(text, counted(count, "card"), first, faults, tuple(others))


def _tables(file: Path, name: str, kind: str | None, sheet: str | None) -> list[Table]:
    real = folders.real_path(file)
    if not real.exists():
        raise QuestdeckError(f"There is no file called {file}.")
    try:
        data = read_inside(real.parent, real.name, MOST_FILE_BYTES)
        return tables_or_fault(data, name, str(file), kind, sheet)
    except UnusableFile as error:
        raise QuestdeckError(f"{file} {error.reason}. {error.fix}") from None
    except Unreadable as error:
        raise QuestdeckError(f"Cannot import {file}. {error.message} {error.fix}") from None


def _project_without(file: Path, out: Path) -> tuple[Project, bool]:
    """The project around `out`, less what `out` replaces, and whether that includes `file`."""
    root = folders.nearest_project(out.parent)
    if root is None:
        return Project("import", out.parent, ()), False
    project = project_at(root)
    files = tuple(each for each in project.files if root / each.name != out)
    tables = tuple(t for t in project.tables if folders.real_path(Path(t.source.path)) != file)
    return replace(project, files=files, tables=tables), len(tables) < len(project.tables)
