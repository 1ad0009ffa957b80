"""`questdeck export`."""

from __future__ import annotations

from pathlib import Path

import click

from questdeck.options import language_option, paths_argument
from questdeck.publish.export import FORMATS, Request
from questdeck_runtime.errors import QuestdeckError


@click.command("export")
@paths_argument
@click.option(
    "--to",
    type=click.Choice(list(FORMATS)),
    help="The format.  [default: by the ending of --out]",
)
@click.option(
    "--out",
    "-o",
    metavar="PLACE",
    help="A folder for tts and png; otherwise a file, or - for standard output.  "
    "[default: in build/export]",
)
@click.option("--only", metavar="QUERY", help="Just the cards that this search finds.")
@click.option("--mission", metavar="ID", help="The cards as this mission has them.")
@click.option("--story", metavar="ID", help="The story, for ink and twee, if there are several.")
@language_option
@click.option(
    "--size",
    type=click.Choice(["poker", "mini", "tarot"]),
    help="The size of the cards, for tts and png.  [default: poker]",
)
@click.option(
    "--url",
    metavar="ADDRESS",
    help="Where you will put the images on the web, for tts.  [default: they stay on this machine]",
)
def command(paths: tuple[str, ...], to: str | None, out: str | None, **options: str | None) -> None:
    """Write cards for Tabletop Simulator, as images or a table, stories, or texts to translate.

    PATH is a file, a project or a built graph; the default is the current folder. `tts` writes
    deck sheets and a saved object, `png` one image for each card at 300 dpi, and `csv` and `json`
    every card's values and text. `po` writes every text for a translator; with --language it
    starts or updates the project's translations/CODE.po. `ink` and `twee` write a story that
    stands alone, for Inky or Twine.
    """
    to = to or _format_by_ending(out)
    for option, value in options.items():
        if value is not None and option not in FORMATS[to].options:
            fitting = " or ".join(name for name, each in FORMATS.items() if option in each.options)
            raise QuestdeckError(
                f"--{option} does nothing with --to {to}. Leave it out, or use --to {fitting}."
            )
    FORMATS[to].write(Request(paths, out or FORMATS[to].default_out, **options))


def _format_by_ending(out: str | None) -> str:
    ending = Path(out or "").suffix.lower()
    for name, each in FORMATS.items():
        if ending and Path(each.default_out).suffix == ending:
            return name
    raise QuestdeckError(f"Say which format to write with --to: {', '.join(FORMATS)}.")
