"""`questdeck diff`."""

from __future__ import annotations

import sys

import click

from questdeck_compiler.gc_pause import collector_paused
from questdeck_workbench.console.screen import Screen


@click.command("diff")
@click.argument("old")
@click.argument("new", required=False)
@click.option(
    "--project",
    metavar="PATH",
    help="The project that a git ref is a version of.  [default: the current folder]",
)
@click.option(
    "--odds",
    type=click.Choice(["edited", "all", "none"]),
    default="edited",
    show_default=True,
    help="Whose odds to compare. With a ruleset, all may take minutes.",
)
@collector_paused(until_exit=True)
def command(old: str, new: str | None, project: str | None, odds: str) -> None:
    """Say which cards, chapters, endings, odds and rules changed.

    OLD and NEW are each a folder, a file, a built graph or a git ref, such as HEAD or main.
    Without NEW, OLD is compared with the project as it is now. The report is Markdown, for a
    pull request.

    Exits with 0 whether or not anything changed, and 1 if NEW has errors of syntax, name or type.
    """
    from questdeck_site.diff.changes import compare
    from questdeck_site.diff.markdown import report
    from questdeck_site.diff.odds import AllOdds, compare_odds
    from questdeck_site.diff.versions import open_versions

    before, after = open_versions(old, new, project)
    after.refuse_errors("The new version cannot be compared yet")
    found = compare(before.graph, after.graph)
    chances = AllOdds() if odds == "none" else compare_odds(found, before, after, odds == "all")
    screen = Screen(sys.stdout)
    for line in report((old, new or project or "."), found, chances, len(before.errors)):
        screen.say(line)
