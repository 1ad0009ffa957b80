"""`questdeck test`."""

from __future__ import annotations

import sys

import click

from questdeck.errors import HAS_FAULTS
from questdeck.options import format_option, paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_json

GAMES = 20


@click.command("test")
@paths_argument
@click.option(
    "-k",
    "wanted",
    metavar="TEXT",
    default="",
    help="Run only tests with TEXT in their title, or that cover the rule TEXT.",
)
@click.option("--junit", "junit_file", metavar="FILE", help="Also write JUnit XML to FILE.")
@format_option("How to report the results.", "text", "json", "junit")
@click.option("--coverage", is_flag=True, help="List the rules, cards and chapters left untried.")
@click.option(
    "--games",
    type=click.IntRange(0, 100_000),
    metavar="N",
    help=f"How many games bots play for --coverage.  [default: {GAMES}]",
)
def command(
    paths: tuple[str, ...],
    wanted: str,
    junit_file: str | None,
    output_format: str,
    coverage: bool,
    games: int | None,
) -> None:
    """Run the `test` blocks of a game.

    Each PATH is a file or a folder; the default is the current folder. Naming one file of a
    project runs that file's tests.

    Exits with 0 when all pass, 1 when one fails or the content has errors, and 2 when it could
    not run or found no test.
    """
    from msgspec import to_builtins

    from questdeck.output import junit
    from questdeck.output import tests as text
    from questdeck_compiler.project.discovery import find_projects
    from questdeck_compiler.testing.coverage import measure
    from questdeck_compiler.testing.suite import Suite
    from questdeck_runtime.atomic import write_output

    if games is not None and not coverage:
        raise click.UsageError("--games needs --coverage.")
    if coverage and output_format == "junit":
        raise click.UsageError("JUnit XML cannot hold --coverage. Write it with --junit FILE.")
    if junit_file is not None and junit_file.lower().endswith((".quest", ".yaml")):
        raise QuestdeckError(f"--junit would write over {junit_file}. Name a file like tests.xml.")
    with collector_paused():
        suites = [Suite(project) for project in find_projects(paths)]
    results = [suite.run(case) for suite in suites for case in suite.chosen(wanted)]
    if not results and not coverage:
        raise _no_tests(wanted)
    count = GAMES if games is None else games
    coverages = [measure(suite, count) for suite in suites if coverage]
    failed = sum(result.failure is not None for result in results)
    if output_format == "json":
        report = {"passed": len(results) - failed, "failed": failed, "tests": results}
        print_json(to_builtins(report | ({"coverage": coverages} if coverage else {})))
    elif output_format == "junit":
        sys.stdout.write(junit.document(results).decode())
    else:
        text.show(Screen(sys.stdout), results, coverages)
    if junit_file is not None:
        write_output(junit_file, junit.document(results))
    if not results:
        raise _no_tests(wanted)
    if failed or any(each.broken_games for each in coverages):
        sys.exit(HAS_FAULTS)


def _no_tests(wanted: str) -> QuestdeckError:
    if wanted:
        return QuestdeckError(f"No test here has `{wanted}` in its title, or covers such a rule.")
    return QuestdeckError('There are no tests here. One starts with a line like `test "a turn"`.')
