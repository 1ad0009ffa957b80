"""Test results for people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen, Style

if TYPE_CHECKING:
    from questdeck_compiler.testing.coverage import Coverage, Tally
    from questdeck_compiler.testing.mutation import Mutation
    from questdeck_compiler.testing.suite import Problem, Result

_MOST_OPTIONS = 30


def explained(problem: Problem) -> Iterator[str]:
    yield problem.message
    for index, place in enumerate(problem.trail):
        yield f"{'then' if index else '  at'} {place.file}:{place.line}: {place.source_line}"
    if problem.offered:
        yield f"{problem.asked} is asked: {problem.prompt or 'to choose'}"
        yield from (f"  - {text}" for text in problem.offered[:_MOST_OPTIONS])
        if len(problem.offered) > _MOST_OPTIONS:
            yield f"  and {len(problem.offered) - _MOST_OPTIONS:,} more"
    if problem.log:
        yield "The log ends:"
        yield from (f"  {line}" for line in problem.log)


def show(
    screen: Screen,
    results: Sequence[Result],
    coverages: Sequence[Coverage],
    mutations: Sequence[Mutation],
) -> None:
    for result in results:
        if result.failure:
            _show_problem(screen, f'{result.file}:{result.line}: "{result.title}"', result.failure)
    for coverage in coverages:
        _show_coverage(screen, coverage)
    for mutation in mutations:
        _show_mutation(screen, mutation)
    failed = sum(result.failure is not None for result in results)
    if failed:
        screen.say(f"{counted(failed, 'test')} failed, {len(results) - failed:,} passed.", "error")
    elif results:
        screen.say(f"{counted(len(results), 'test')} passed.", "good")


def _show_problem(screen: Screen, heading: str, problem: Problem) -> None:
    screen.line(screen.paint("failed:", "error"), " ", screen.paint(heading, "strong"))
    for line in explained(problem):
        screen.say(f"  {line}")
    screen.line()


def _show_coverage(screen: Screen, coverage: Coverage) -> None:
    for game in coverage.broken_games:
        table = counted(game.players, "player") + (f", {game.mission}" if game.mission else "")
        _show_problem(screen, f"a game of random choices ({table}, seed {game.seed})", game.failure)
    games = counted(coverage.games, "game")
    screen.say(f"Coverage of {coverage.project}, by its tests and {games}", "strong")
    if coverage.unfinished_games:
        screen.say(f"{counted(coverage.unfinished_games, 'game')} did not end.", "warning")
    _show_tally(screen, "Rules that no test covers", coverage.rules_covered)
    _show_tally(screen, "Rules never run", coverage.rules_touched)
    _show_tally(screen, "Cards never touched", coverage.cards_touched)
    _show_tally(screen, "Chapters never read", coverage.chapters_touched)
    screen.line()


def _show_tally(screen: Screen, heading: str, tally: Tally) -> None:
    style: Style = "warning" if tally.missing else "good"
    screen.say(f"{heading}: {len(tally.missing):,} of {tally.total:,}", style)
    for item in tally.missing:
        title = f' "{item.title}"' if item.title not in ("", item.id) else ""
        screen.say(f"  {item.file}:{item.line}: {item.id}{title}")


def _show_mutation(screen: Screen, mutation: Mutation) -> None:
    if mutation.survivors:
        screen.say(f"Breaks of {mutation.project} that no test notices", "strong")
    for _, group in groupby(mutation.survivors, lambda each: (each.file, each.line)):
        first, *_ = survivors = list(group)
        screen.say(f"  {first.file}:{first.line}: {first.source_line}")
        if not any(each.run for each in survivors):
            screen.say("    no test runs this line")
            continue
        for each in survivors:
            screen.say(f"    {each.change}" + " (no test gets this far)" * (not each.run))
    share = f" ({1000 * mutation.caught // mutation.breaks / 10:g}%)" if mutation.breaks else ""
    caught = f"The tests catch {mutation.caught:,} of {counted(mutation.breaks, 'break')}{share}."
    screen.say(caught, "warning" if mutation.survivors else "good")
