"""`questdeck check`."""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module

import click

from questdeck.errors import HAS_FAULTS
from questdeck.options import format_option, paths_argument
from questdeck.output import check as check_formats
from questdeck_compiler.analysis.limits import MOST_EFFORT
from questdeck_compiler.gc_pause import collector_paused
from questdeck_compiler.interop.foreign import check_files


@click.command("check")
@paths_argument
@format_option("How to report the faults.", *check_formats.FORMATS)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--effort",
    type=click.IntRange(1, MOST_EFFORT),
    metavar="N",
    help="Go N times further than usual before saying `unknown`.",
)
@click.option(
    "--no-cache", is_flag=True, help="Neither use nor keep the results of earlier checks."
)
@click.option("--coverage", is_flag=True, help="Play for longer, and give a verdict on every part.")
@click.option(
    "--min-decided",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Fail if less than this share of the parts is decided. Implies --coverage.",
)
@collector_paused(until_exit=True)
def command(
    paths: tuple[str, ...],
    output_format: str,
    strict: bool,
    effort: int | None,
    no_cache: bool,
    coverage: bool,
    min_decided: float | None,
) -> None:
    """Find every fault in stories and cards.

    Each PATH is a file or a folder; the default is the current folder. Naming one file of a
    project reports that file's faults, and any error elsewhere that stops the project loading.
    A story in ink or Twine is checked as it is, at its own lines.

    Exits with 0 when there are no errors, 1 when there are, and 2 when it could not run.
    """
    from questdeck_compiler.cache.store import users_cache

    cache = None if no_cache else users_cache()
    check = partial(check_files, paths, all_cores=True, effort=effort, cache=cache)
    if coverage or min_decided is not None:
        from questdeck_workbench.console.progress import progress

        with progress("Searching for plays") as report_progress:
            report = check(coverage=report_progress)
    else:
        report = check()
    import_module(f"{check_formats.__name__}.{output_format}").show(report)
    if min_decided and 100 * report.decided < min_decided * report.parts:
        click.echo(f"Less than {min_decided:g}% of the parts are decided.", err=True)
        sys.exit(HAS_FAULTS)
    if report.count("error") or (strict and report.diagnostics):
        sys.exit(HAS_FAULTS)
