"""Files of cards as `.quest` text, checked as a part of the project that they are meant for."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from questdeck_compiler.interop import card_folders
from questdeck_compiler.interop.conversion import Conversion
from questdeck_compiler.interop.request import Request
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project import folders
from questdeck_compiler.project.assets import UnusableFile, read_inside
from questdeck_compiler.project.discovery import Project, bundled_names, project_at
from questdeck_compiler.project.manifest import MANIFEST_NAME, SOURCE_ENDINGS, Source
from questdeck_compiler.project.sheets.reader import MOST_FILE_BYTES, NoCards
from questdeck_compiler.project.sheets.sources import tables_or_fault
from questdeck_compiler.project.sheets.tables import Reading, Table, Unreadable
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted

MOST_CARDS = 100_000  # in a folder


def convert_cards(request: Request) -> Conversion:
    """`request.file` may be a folder, and so may `request.out`."""
    use, out = request.use, request.out
    if use is not None and use not in bundled_names():
        known = ", ".join(bundled_names())
        raise QuestdeckError(f"No bundled ruleset is called `{use}`. They are {known}.")
    real = folders.real_path(request.file)
    files = _files(request.file, real)
    names = card_folders.quest_names(files)
    into_folder = out is not None and out.suffix.lower() != ".quest"
    if out and into_folder:
        place = folders.real_path(out)
        replaced = {place / name for name in (card_folders.KINDS_FILE, *names.values())}
    else:
        place = folders.real_path((out or request.file).parent)
        replaced = {place / (out or request.file).name}
    root = folders.nearest_project(place)
    if request.off_face and (root or not into_folder):
        raise QuestdeckError(
            "--off-face is kept in the project file, so it is only for a new project. Give --out "
            f"a new folder, or list the fields under `off-face` in your {MANIFEST_NAME}."
        )
    project, live = _project_without(root, place, files.values(), replaced)
    # The folder says which mission it is in, and the prefix keeps it apart from live sources.
    prefix = place.relative_to(project.root)
    read = _tables(request, files, {n: f"import:{(prefix / n).as_posix()}" for n in files})
    tables = [table for each in read.values() for table in each]
    heading = f"use {use}\n\n" if use else ""
    own = (*project.files, SourceFile("--use", "--use", heading))
    compilation = compile_project(
        replace(project, files=own, tables=(*project.tables, *tables)), tests=False
    )
    texts = {}
    for name, each in read.items():
        parts = (compilation.converted[n] for n in dict.fromkeys(t.source.name for t in each))
        texts[names[name]] = "\n".join(filter(None, parts))
    sources = {table.source.name: table.source for table in tables}
    faults = [fault for fault in compilation.diagnostics if fault.span.file in sources]
    for name in (name for name in read if out and folders.real_path(files[name]) in live):
        message = "This file is also a live source, so the project will have its cards twice."
        fix = f"Remove it from `sources` in {MANIFEST_NAME}."
        start = Span(read[name][0].source.name, 1, 1, 1)
        faults.append(Diagnostic.warning("sheet", start, message, fix))
    written = card_folders.with_kinds_apart(texts, heading) if into_folder else {}
    cards = [card for layer in compilation.graph.layers for card in layer.cards]
    cards = [card for card in cards if Span(*card.origin).file in sources]
    if into_folder and not root and not any(fault.severity == "error" for fault in faults):
        fields = sorted({each.name for card in cards for each in card.properties})
        written[MANIFEST_NAME] = card_folders.project_file(
            place.name, tables, fields, request.off_face
        )
    text = heading + "\n".join(filter(None, texts.values()))
    summary = counted(sum(len(table.rows) for table in tables), "card")
    first, *others = sources.values()
    return Conversion(text, summary, first, tuple(faults), tuple(others), written)


def _files(given: Path, real: Path) -> dict[str, Path]:
    """By their paths from the folder that was given, or that holds the file that was."""
    if not real.exists():
        raise QuestdeckError(f"There is no file called {given}.")
    if not real.is_dir():
        return {given.name: given}
    return {name: given / name for name in card_folders.card_files(given)}


def _tables(
    request: Request, files: dict[str, Path], names: dict[str, str]
) -> dict[str, list[Table]]:
    columns = Source(
        str(request.file),
        id=request.id,
        title=request.title,
        kind_column=request.kind_column,
        rules=request.rules,
        flavour=request.flavour,
    ).columns
    reading = Reading(request.kind, request.sheet, columns, is_revised=True)
    is_folder = request.file.is_dir()
    read: dict[str, list[Table]] = {}
    rows = 0
    for name, file in files.items():
        real = folders.real_path(file)
        try:
            if is_folder:
                folders.check_loose_link(file)
            data = read_inside(real.parent, real.name, MOST_FILE_BYTES)
            read[name] = tables_or_fault(data, names[name], str(file), reading)
        except UnusableFile as error:
            raise QuestdeckError(f"{file} {error.reason}. {error.fix}") from None
        except Unreadable as error:
            if not (is_folder and isinstance(error, NoCards)):
                raise QuestdeckError(f"Cannot import {file}. {error.message} {error.fix}") from None
            message = "This file holds no cards, so it is left out."
            fault = Diagnostic.warning("sheet", Span(names[name], 1, 1, 1), message, error.fix)
            read[name] = [Table(SourceFile(names[name], str(file), ""), faults=[fault])]
        rows += sum(len(table.rows) for table in read[name])
        if rows > MOST_CARDS:
            raise QuestdeckError(
                f"{request.file} has more than the limit of {MOST_CARDS:,} cards. Split it up."
            )
    if is_folder and not any(t.rows or t.source.text for each in read.values() for t in each):
        raise QuestdeckError(
            f"{request.file} holds no cards. They are read from {', '.join(SOURCE_ENDINGS)} files."
        )
    return read


def _project_without(
    root: Path | None, place: Path, files: Collection[Path], replaced: Collection[Path]
) -> tuple[Project, set[Path]]:
    """The project around `place` less what the import replaces, and which `files` it listed."""
    if root is None:
        return Project("import", place, ()), set()
    project, imported = project_at(root), set(map(folders.real_path, files))
    paths = [folders.real_path(Path(table.source.path)) for table in project.tables]
    tables = tuple(t for t, path in zip(project.tables, paths, strict=True) if path not in imported)
    kept = tuple(each for each in project.files if root / each.name not in replaced)
    return replace(project, files=kept, tables=tables), imported.intersection(paths)
