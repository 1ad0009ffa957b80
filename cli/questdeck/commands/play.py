"""`questdeck play`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from questdeck.options import (
    format_option,
    language_option,
    open_content,
    read_choices,
    read_rolls,
    set_option,
)
from questdeck_workbench.console.screen import print_json
from questdeck_workbench.terminal.options import PlayOptions

_FILE = click.Path(path_type=Path, readable=False)


@click.command("play")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--story", metavar="ID", help="Play this story alone.")
@click.option(
    "--players",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many seats, bots included.  [default: the fewest that leave one for you]",
)
@click.option("--bots", type=click.IntRange(min=0), metavar="N", help="Bots take the last N seats.")
@click.option(
    "--bot",
    type=click.Choice(["greedy", "learned", "random", "search"]),
    help="How bots play.  [default: greedy]",
)
@click.option("--mission", "--mode", metavar="ID", help="Which variant of the game.")
@set_option("Fix one of the game's settings. May be repeated.")
@click.option("--character", metavar="NAME", help="Short for --set character=NAME.")
@click.option(
    "--max-turns",
    type=click.IntRange(min=1),
    metavar="N",
    default=1000,
    show_default=True,
    help="Stop a game that is not over by then.",
)
@click.option(
    "--choices", metavar="A,B", default="", callback=read_choices, help="Make these choices first."
)
@click.option(
    "--rolls",
    metavar="4,2",
    default="",
    callback=read_rolls,
    help="What the first dice show, one number for each die.",
)
@click.option(
    "--draws",
    metavar="3,1",
    default="",
    callback=read_rolls,
    help="Which item the first random picks take, and each place in the first shuffles.",
)
@click.option(
    "--seed",
    type=int,
    metavar="N",
    help="The same seed gives the same dice.  [default: a fresh one, or 0 with --format json]",
)
@format_option("With json, never ask: print where play stopped.", "text", "json")
@language_option
@click.option("--save", type=_FILE, metavar="FILE", help="Keep the game saved in this file.")
@click.option("--load", type=_FILE, metavar="FILE", help="Go on from a saved game.")
def command(**given: Any) -> None:
    """Play a story or a game in the terminal, or from a script.

    PATH is a file, a project, a built graph or the name of a bundled game. With --load it is
    optional: a save holds its own content, and moves on to the content in PATH if it still fits.

    Exits with 0 however the story turns out, 1 when it has errors of syntax, name or type, and 2
    for a choice that is not on offer, a roll that a die cannot show or a rule that goes wrong.
    """
    from questdeck_compiler.load import real_paths
    from questdeck_compiler.project.manifest import MANIFEST_NAME
    from questdeck_workbench.terminal.game import begin
    from questdeck_workbench.terminal.hot_seat import HotSeatLoop
    from questdeck_workbench.terminal.loop import StoryLoop
    from questdeck_workbench.terminal.outcome import outcome

    if not given["paths"] and given["load"] is None and Path(MANIFEST_NAME).exists():
        given["paths"] = (".",)
    options = PlayOptions(**given)
    _refuse_conflicts(options)
    opened = open_content(options.paths, options.language) if options.paths else None
    with real_paths(opened.files if opened else {}):
        game = begin(options, opened)
        if options.output_format == "json":
            print_json(outcome(game))
        elif game.is_solo_story:
            StoryLoop(game).run()
        else:
            HotSeatLoop(game).run()


def _refuse_conflicts(options: PlayOptions) -> None:
    if not options.paths and options.load is None:
        raise click.UsageError("Name a file or folder to play, or a saved game with --load.")
    if not options.paths and options.language is not None:
        raise click.UsageError("Name the project too: --language needs its translations.")
    if options.load is not None and (options.story is not None or options.seed is not None):
        raise click.UsageError("A saved game has its own story and seed: give just --load.")
    if options.load is not None and options.draws:
        raise click.UsageError("--draws is for a new game: a saved game has its own luck.")
    if options.load is not None and options.at_table:
        raise click.UsageError(
            "A saved game has its own players, bots, mission and settings: give just --load."
        )
