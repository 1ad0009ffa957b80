"""`questdeck simulate`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from questdeck.errors import HAS_FAULTS, INTERRUPTED
from questdeck.options import format_option, set_option
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_json

_COUNT = click.IntRange(min=1)
_MOST_JOBS = 512


@click.command("simulate", context_settings={"show_default": True})
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--mission", "--mode", metavar="ID", help="Which variant of the game.")
@click.option("--story", metavar="ID", help="Play this story alone.")
@click.option(
    "--players", type=_COUNT, metavar="N", help="How many seats.  [default: 4, or the nearest]"
)
@click.option("--games", type=_COUNT, default=200, metavar="N", help="How many games to play.")
@click.option(
    "--seed",
    type=click.IntRange(0, 10**15),
    default=0,
    metavar="N",
    help="The same seed gives the same results.",
)
@click.option(
    "--bot",
    metavar="NAME[,NAME...]",
    help="random, greedy, search or learned: one for all seats, or one for each.  "
    "[default: greedy]",
)
@click.option(
    "--training-games",
    type=_COUNT,
    metavar="N",
    help="How many games the learned bot trains on.  [default: as many as fit a fixed effort]",
)
@click.option("--train-on", is_flag=True, help="After an edit, start from what it learnt before.")
@click.option(
    "--cross-check", metavar="BOT", help="Play every game with this bot too, and compare."
)
@click.option(
    "--sweep",
    metavar="NAME=LOW..HIGH",
    help="Also play with each of these values of a setting, value, counter or CARD.FIELD.",
)
@set_option("Fix a setting; or, as CARD.FIELD=VALUE, change a card and compare. May be repeated.")
@click.option("--compare", "ref", metavar="GIT-REF", help="Compare with the content as it was.")
@click.option(
    "--max-turns", type=_COUNT, default=1000, metavar="N", help="A longer game has stalled."
)
@click.option(
    "--jobs",
    type=click.IntRange(1, _MOST_JOBS),
    metavar="N",
    help="How many processes play.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@format_option("A summary, or everything as JSON.", "text", "json")
@click.option(
    "--report",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    metavar="FILE",
    help="Also write an HTML report with plots.",
)
@click.option(
    "--replays",
    type=click.Path(path_type=Path, file_okay=False),
    default="replays",
    metavar="FOLDER",
    help="Where games that do not finish are written.",
)
@click.option(
    "--max-replays",
    type=click.IntRange(min=0),
    default=25,
    metavar="N",
    help="The most replays of one and the same fault.",
)
def command(output_format: str, report: Path | None, **given: Any) -> None:
    """Have bots play many games, and say how fair and how long they are.

    PATH is a file, a project, a built graph or the name of a bundled game. Ctrl-C reports on the
    games that have finished.

    Exits with 1 when the content has errors, a game failed or got stuck, or a figure is outside the
    project's `balance`; and with 130 after Ctrl-C.
    """
    from msgspec import json

    from questdeck.output.simulation import show_simulation
    from questdeck.simulation import Request, simulate

    request = Request(**given)
    if request.jobs is not None and request.scheduler is not None:
        raise click.UsageError("A cluster has its own workers: give --jobs or --scheduler.")
    if sum(map(bool, (request.ref or request.changes, request.cross_check, request.sweep))) > 1:
        raise click.UsageError(
            "Ask one question at a time: a comparison of content, --cross-check or --sweep."
        )
    if report is not None:
        _check_report(report)
    found = simulate(request)
    data = json.decode(json.encode(found))
    if output_format == "json":
        print_json({"format": found.format, "version": found.version, "setup": None} | data)
    else:
        show_simulation(Screen(sys.stdout), found)
    if report is not None:
        _write_report(report, data)
    is_out = any(bound.verdict == "fails" for bound in found.bounds)
    if found.interrupted or found.failed or found.stuck or is_out:
        sys.exit(INTERRUPTED if found.interrupted else HAS_FAULTS)


def _check_report(report: Path) -> None:
    """Before the games, which may take an hour."""
    from questdeck_runtime.atomic import refuse_to_replace_content

    refuse_to_replace_content(report, ".html")
    if not report.parent.is_dir():
        raise QuestdeckError(f"Cannot write {report}: there is no folder {report.parent}.")


def _write_report(report: Path, data: dict[str, Any]) -> None:
    from questdeck_runtime.atomic import write_output
    from questdeck_site.simulation import report_html

    write_output(report, report_html(data).encode())
    Screen(sys.stderr).say(f"Wrote {report}.")
