"""`questdeck why`."""

from __future__ import annotations

import sys

import click

from questdeck.options import format_option
from questdeck_compiler.gc_pause import collector_paused

_EXIT_CODES = {"reached": 0, "unreachable": 1, "unknown": 3}


@click.command("why")
@click.argument("path")
@click.argument("target")
@click.option("--story", metavar="ID", help="The story that the chapter or ending is in.")
@click.option("--mission", "--mode", metavar="ID", help="Which variant of the game.")
@format_option("Sentences, or JSON.", "text", "json")
@collector_paused(until_exit=True)
def command(
    path: str, target: str, story: str | None, mission: str | None, output_format: str
) -> None:
    """Show how play gets somewhere, or why it cannot.

    TARGET is a chapter's label, an ending (completed, ended or failed) or a card's id. STORY/LABEL
    and STORY/ENDING name the story too; chapter:NAME, ending:NAME and card:NAME say which is meant.

    Exits with 0 if play gets there, 1 if it cannot, 2 if there is no such target, and 3 if the
    question is undecided.
    """
    from questdeck.output.why import answer, show
    from questdeck.targets import find_target
    from questdeck_compiler.load import open_paths, real_paths
    from questdeck_workbench.console.screen import print_json

    opened = open_paths([path])
    opened.refuse_errors("Nothing can be proved yet")
    with real_paths(opened.files):
        found = answer(opened, path, find_target(opened, target, story, mission))
    (print_json if output_format == "json" else show)(found)
    if caveat := opened.caveat():
        click.echo(caveat, err=True)
    sys.exit(_EXIT_CODES[found["verdict"]])
