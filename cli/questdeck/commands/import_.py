"""`questdeck import`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

from questdeck_compiler.interop.readers import CARDS, READERS, TWINE, Reader
from questdeck_compiler.interop.request import Request
from questdeck_compiler.interop.twee_folders import twee_files
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_file


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    metavar="FILE",
    help="The .quest file to write, a folder/ for a project of cards, or - for standard output.  "
    "[default: beside FILE]",
)
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@click.option("--kind", metavar="NAME", help="The kind of the cards that do not name their own.")
@click.option("--sheet", metavar="NAME", help="Just this sheet of a workbook.")
@click.option("--use", metavar="RULESET", help="The ruleset that the cards are for.")
@click.option("--id", metavar="COLUMN", help="The column of ids.")
@click.option("--title", metavar="COLUMN", help="The column of titles.")
@click.option("--kind-column", metavar="COLUMN", help="The column of kinds.")
@click.option("--rules", metavar="COLUMN", help="The column of rules text.")
@click.option("--flavour", metavar="COLUMN", help="The column of flavour text.")
@click.option(
    "--off-face",
    metavar="COLUMN",
    multiple=True,
    help="Leave it off a new project's faces. Repeatable.",
)
def command(file: Path, out: str | None, force: bool, **options: Any) -> None:
    """Turn cards, or a Twine or ink story, into a .quest file.

    FILE holds cards (.csv, .tsv, .xlsx, .yaml, .json) or a story (.twee, .html, .ink). A folder of
    Twee files is one story, and a folder of files of cards becomes one project. To go on editing
    cards in their sheet, list it under `sources` in questdeck.yaml instead.
    """
    from questdeck.output.check.text import show_diagnostics
    from questdeck_compiler.diagnostics import locate
    from questdeck_compiler.project.folders import check_loose_link
    from questdeck_dsl.source import UnreadableSource

    reader = _reader(file)
    if not file.is_dir():
        check_loose_link(file)
    for option, value in options.items():
        if value not in (None, ()) and option not in reader.options:
            what = "folder" if file.is_dir() else f"{file.suffix} file"
            flag = option.replace("_", "-")
            raise QuestdeckError(f"--{flag} does nothing for a {what}. Leave it out.")
    target = None if out == "-" else _target(file, out, force, holds_cards=bool(reader.options))
    try:
        made = reader.read(Request(file, target, **options))
    except UnreadableSource as error:
        raise QuestdeckError(str(error)) from None
    notes = Screen(sys.stdout if target else sys.stderr)
    sources = {source.name: source for source in (made.source, *made.more_sources)}
    show_diagnostics(notes, locate(made.diagnostics, sources))
    if any(each.severity == "error" for each in made.diagnostics):
        notes.say("Nothing was written.", "error")
        raise click.exceptions.Exit(1)
    if target and made.files:
        _write_folder(made.files, target, force)
    else:
        _write(made.text, target)
    if target:
        notes.say(f"Wrote {made.summary} to {target}.")


def _reader(file: Path) -> Reader:
    if file.is_dir():
        has_cards = any(READERS.get(x.suffix.lower(), TWINE).options for x in file.iterdir())
        is_story = any(x.parent == file or not has_cards for x in twee_files(file))
        return TWINE if is_story else CARDS
    if reader := READERS.get(file.suffix.lower()):
        return reader
    raise QuestdeckError(
        f"Questdeck cannot import {file}. Save it as one of these: {', '.join(READERS)}."
    )


def _target(file: Path, out: str | None, force: bool, holds_cards: bool) -> Path:
    from questdeck_runtime.atomic import names_a_folder

    if out:
        target = Path(out)
    elif file.is_dir():
        named = file.resolve() if file.name in ("", "..") else file
        target = named.parent / (named.name + ("-project" if holds_cards else ".quest"))
    else:
        target = file.with_suffix(".quest")
    if target.suffix.lower() == ".quest":
        _refuse_to_replace(target, force)
    elif not (holds_cards and (file.is_dir() or names_a_folder(str(out)))):
        raise QuestdeckError(f"--out takes a name that ends in .quest, and {target} does not.")
    return target


def _refuse_to_replace(target: Path, force: bool) -> None:
    if os.path.lexists(target) and not force:
        raise QuestdeckError(f"{target} exists. Give --out another name, or --force to replace it.")


def _write_folder(files: dict[str, str], folder: Path, force: bool) -> None:
    for name in files:
        _refuse_to_replace(folder / name, force)
    for name, text in files.items():
        _write(text, folder / name)


def _write(text: str, target: Path | None) -> None:
    from questdeck_runtime.atomic import write_output

    if target:
        write_output(target, text.encode())
    else:
        print_file(text.encode())
