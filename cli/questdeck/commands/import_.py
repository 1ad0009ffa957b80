"""`questdeck import`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from questdeck_compiler.interop.readers import READERS, Reader, Request
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_file


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    metavar="FILE",
    help="The .quest file to write, or - for standard output.  [default: beside FILE]",
)
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@click.option("--kind", metavar="NAME", help="The kind of the cards that do not name their own.")
@click.option("--sheet", metavar="NAME", help="Just this sheet of a workbook.")
@click.option("--use", metavar="RULESET", help="The ruleset that the cards are for.")
def command(file: Path, out: str | None, force: bool, **options: str | None) -> None:
    """Turn a sheet of cards or a Twine story into a .quest file.

    FILE holds cards (.csv, .tsv, .xlsx, .yaml, .json) or a story (.twee, .html). To go on
    editing cards in their sheet, list it under `sources` in questdeck.yaml instead.
    """
    from questdeck.output.check.text import show_diagnostics
    from questdeck_compiler.diagnostics import locate
    from questdeck_compiler.project.folders import check_loose_link
    from questdeck_dsl.source import UnreadableSource

    reader = _reader(file)
    check_loose_link(file)
    for option, value in options.items():
        if value is not None and option not in reader.options:
            raise QuestdeckError(f"--{option} does nothing for a {file.suffix} file. Leave it out.")
    target = None if out == "-" else _target(Path(out or file.with_suffix(".quest")), force)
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
    _write(made.text, target)
    if target:
        notes.say(f"Wrote {made.summary} to {target}.")


def _reader(file: Path) -> Reader:
    if reader := READERS.get(file.suffix.lower()):
        return reader
    raise QuestdeckError(
        f"Questdeck cannot import {file}. Save it as one of these: {', '.join(READERS)}."
    )


def _target(target: Path, force: bool) -> Path:
    if target.suffix.lower() != ".quest":
        raise QuestdeckError(f"--out takes a name that ends in .quest, and {target} does not.")
    if os.path.lexists(target) and not force:
        raise QuestdeckError(f"{target} exists. Give --out another name, or --force to replace it.")
    return target


def _write(text: str, target: Path | None) -> None:
    from questdeck_runtime.atomic import write_output

    if target:
        write_output(target, text.encode())
    else:
        print_file(text.encode())
