"""`questdeck test`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from questdeck.errors import HAS_FAULTS
from questdeck.options import format_option, paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_json

if TYPE_CHECKING:
    from questdeck_compiler.testing.mutation import Mutation
    from questdeck_compiler.testing.suite import Suite
    from questdeck_runtime.testing.runner import Case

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
@click.option("--mutate", is_flag=True, help="Break the rules, and list what no test notices.")
@click.option(
    "--min-caught",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Fail if the tests catch less than this share of the breaks. Implies --mutate.",
)
def command(
    paths: tuple[str, ...],
    wanted: str,
    junit_file: str | None,
    output_format: str,
    coverage: bool,
    games: int | None,
    mutate: bool,
    min_caught: float | None,
) -> None:
    """Run the `test` blocks of a game.

    Each PATH is a file or a folder; the default is the current folder. Naming one file of a
    project runs that file's tests; with --mutate, all tests run and only that file is broken.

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
    mutate = mutate or min_caught is not None
    if (coverage or mutate) and output_format == "junit":
        option = "--coverage" if coverage else "--mutate"
        raise click.UsageError(f"JUnit XML cannot hold {option}. Write it with --junit FILE.")
    if junit_file is not None and junit_file.lower().endswith((".quest", ".yaml")):
        raise QuestdeckError(f"--junit would write over {junit_file}. Name a file like tests.xml.")
    with collector_paused():
        suites = [Suite(project) for project in find_projects(paths)]
    chosen = [(suite, suite.chosen(wanted, in_any_file=mutate)) for suite in suites]
    results = [suite.run(case) for suite, cases in chosen for case in cases]
    if not results and not coverage:
        raise _no_tests(wanted)
    count = GAMES if games is None else games
    coverages = [measure(suite, count) for suite in suites if coverage]
    failed = sum(result.failure is not None for result in results)
    mutations = _mutations(chosen) if mutate and not failed else []
    if output_format == "json":
        report = {"passed": len(results) - failed, "failed": failed, "tests": results}
        report |= {"coverage": coverages} if coverage else {}
        print_json(to_builtins(report | ({"mutation": mutations} if mutate else {})))
    elif output_format == "junit":
        sys.stdout.write(junit.document(results).decode())
    else:
        text.show(Screen(sys.stdout), results, coverages, mutations)
    if junit_file is not None:
        write_output(junit_file, junit.document(results))
    if not results:
        raise _no_tests(wanted)
    is_weak = any(100 * each.caught < (min_caught or 0) * each.breaks for each in mutations)
    if is_weak:
        Screen(sys.stderr).say(f"The tests catch less than {min_caught:g}% of the breaks.", "error")
    if failed or is_weak or any(each.broken_games for each in coverages):
        sys.exit(HAS_FAULTS)


def _mutations(chosen: list[tuple[Suite, list[Case]]]) -> list[Mutation]:
    from questdeck_compiler.testing.mutation import mutate
    from questdeck_workbench.console.progress import progress

    with progress("Trying breaks") as report:
        return [mutate(s, cases, report) for s, cases in chosen if s.compilation.graph.has_rules]


def _no_tests(wanted: str) -> QuestdeckError:
    if wanted:
        return QuestdeckError(f"No test here has `{wanted}` in its title, or covers such a rule.")
    return QuestdeckError('There are no tests here. One starts with a line like `test "a turn"`.')
