"""`questdeck print`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from questdeck.options import language_option, paths_argument

_MOST_BLEED = 6
_MOST_OFFSET = 10

_Action = Callable[..., None]


def _bleed(_context: click.Context, _option: click.Parameter, text: str) -> float:
    (bleed,) = _lengths(text, 1, 0, _MOST_BLEED, "3")
    return bleed


def _offset(_context: click.Context, _option: click.Parameter, text: str) -> tuple[float, ...]:
    return _lengths(text, 2, -_MOST_OFFSET, _MOST_OFFSET, "0.5,-1")


def _lengths(text: str, count: int, least: int, most: int, example: str) -> tuple[float, ...]:
    try:
        lengths = tuple(float(part.strip().removesuffix("mm")) for part in text.split(","))
    except ValueError:
        lengths = ()
    if len(lengths) != count or not all(least <= length <= most for length in lengths):
        raise click.BadParameter(f"Give millimetres from {least} to {most}, such as {example}.")
    return lengths


def _one_of(name: str, *choices: str, help: str) -> Callable[[_Action], _Action]:
    """An option whose default is its first choice."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=help)


@click.command("print")
@paths_argument
@click.option(
    "--out",
    "-o",
    metavar="FILE",
    default="build/print.pdf",
    show_default=True,
    help="The PDF to write.",
)
@_one_of(
    "--what",
    *("all", "cards", "stories", "story-cards", "board", "rules", "tokens", "box"),
    help="`all` is cards and story booklets. `box` is all that a game needs on a table.",
)
@click.option("--only", metavar="QUERY", help="Just the cards that this search finds.")
@click.option("--story", metavar="ID", multiple=True, help="Just this story. May be repeated.")
@click.option("--mission", metavar="ID", help="The game as this mission has it.")
@click.option("--changed-since", metavar="GIT-REF", help="Just what looks different since then.")
@click.option("--pieces", is_flag=True, help="Also print spaces, markers and tokens, as cards.")
@click.option(
    "--copies",
    type=click.IntRange(min=1),
    metavar="N",
    help="So many of each card.  [default: the card's own `copies`]",
)
@language_option
@_one_of("--paper", "a4", "letter", help="The size of the sheets.")
@_one_of("--size", "poker", "mini", "tarot", help="The size of the cards.")
@click.option(
    "--bleed",
    metavar="MM",
    default="0",
    callback=_bleed,
    help="Draw each card this far past its cut.",
)
@click.option("--crop-marks/--no-crop-marks", default=True, help="Mark the cuts.  [default: on]")
@click.option("--duplex", is_flag=True, help="Follow each sheet with its backs.")
@_one_of("--flip", "long", "short", help="The edge on which the printer turns a sheet.")
@click.option(
    "--offset",
    metavar="RIGHT,DOWN",
    default="0,0",
    callback=_offset,
    help="Move the backs by so many millimetres, to suit a printer.",
)
@click.option("--fold", is_flag=True, help="Half-size booklets, to fold. Implies --duplex.")
@click.option("--ink-saver", is_flag=True, help="No art and no backgrounds, for a prototype.")
@click.option("--one-sheet", is_flag=True, help="The map as one large page, not as tiles.")
@click.option("--strict", is_flag=True, help="Write nothing, and fail, if there is a warning.")
def command(**options: Any) -> None:
    """Write cards, stories or a whole box as a PDF to print.

    PATH is a file, a project or a built graph; the default is the current folder. Text that does
    not fit a card shrinks, and is reported if that is not enough. Print the PDF at actual size.
    """
    from questdeck.publish.pdf import Request, write_pdf
    from questdeck_site.pdf.settings import Settings

    options["duplex"] |= options["fold"]
    settings = Settings(**{name: options.pop(name) for name in Settings.__struct_fields__})
    write_pdf(Request(**options), settings)
