"""The chances of a story's endings, as a table or as JSON."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest
from math import ceil, floor
from typing import NamedTuple

from msgspec.structs import asdict

from questdeck_compiler.analysis.odds.figures import (
    PLAYERS,
    Bounds,
    Figure,
    Odds,
    describe_bounds,
    highest,
    inexact,
    lowest,
)
from questdeck_runtime.graph.nodes import ENDINGS, Ending, Story
from questdeck_runtime.text import aligned, describe_chance, percent
from questdeck_workbench.console.screen import Screen, print_json


class Result(NamedTuple):
    """Only a story that uses a ruleset has the fields after `odds`."""

    story: Story
    odds: Mapping[Ending, Odds]
    character: str | None = None
    name: str = ""
    level: int = 0
    assumptions: Sequence[str] = ()


Results = Sequence[Result]

_JSON_PARTS = 10**9  # Bounds with longer fractions are rounded outwards to so many.
_ESTIMATES = (
    "An estimate is from seeded plays, with a 95% interval. For best and worst it is what one"
    " honest strategy achieves, and another may do better."
)


def show_json(results: Results) -> None:
    stories = [
        {
            "id": story.id,
            "title": story.title,
            "outcomes": {ending: _as_json(odds[ending]) for ending in ENDINGS},
        }
        | ({} if story.stands_alone else {"character": who, "level": level, "assumptions": [*said]})
        for story, odds, who, _, level, said in results
    ]
    print_json({"stories": stories})


def _as_json(odds: Odds) -> dict[str, object]:
    """`best`, `worst` and `random` are exact, or left out."""
    figures = odds.by_player().items()
    loose = {player: figure for player, figure in figures if isinstance(figure, Bounds)}
    bounds = {player: _bounds_as_json(figure) for player, figure in loose.items()}
    estimates = {
        player: asdict(figure.estimate) | {"strategy": "random" if player == "random" else "learnt"}
        for player, figure in loose.items()
        if figure.estimate
    }
    return {
        **{player: str(figure) for player, figure in figures if player not in loose},
        **({"bounds": bounds} if bounds else {}),
        **({"estimates": estimates} if estimates else {}),
    }


def _bounds_as_json(bounds: Bounds) -> dict[str, str]:
    low, high = (
        str(end if end.denominator <= _JSON_PARTS else rounded)
        for end, rounded in zip((bounds.low, bounds.high), bounds.rounded(_JSON_PARTS), strict=True)
    )
    return {"low": low, "high": high, "reason": bounds.reason}


def show_tables(results: Results) -> None:
    screen = Screen(sys.stdout)
    for story, odds, _, name, level, _ in results:
        untitled = story.title in ("", story.id)
        heading = story.id if untitled else f"{story.title} ({story.id})"
        if not story.stands_alone:
            heading += f": {name} at level {level}" if name else f": level {level}"
        screen.say(heading, "accent")
        _show_table(screen, odds)
        for reason in dict.fromkeys(bounds.reason for bounds in inexact(odds)):
            screen.say(f"  Some of these are not exact, because {reason}.", "warning")
        at_random = [odds[ending].random for ending in ENDINGS]
        if (unfinished := 1 - sum(map(highest, at_random))) > 0:
            chance = describe_chance(Fraction(unfinished))
            if list(map(lowest, at_random)) != at_random:
                chance = f"at least {percent(floor(unfinished * 1000) / 1000)}"
            screen.say(f"  A random player reaches no ending with chance {chance}.", "warning")
        screen.line()
    if assumptions := dict.fromkeys(each for result in results for each in result.assumptions):
        screen.say("For stories that use a ruleset, this assumes:")
        for assumption in assumptions:
            screen.say(f"  {assumption}")
    screen.say("best: seeking that ending; worst: avoiding it; random: picking evenly.", "faint")
    if any(bounds.estimate for result in results for bounds in inexact(result.odds)):
        screen.say(_ESTIMATES, "faint")
        screen.say("For exact odds, try one --story at a time, or a higher --effort.", "faint")


def _show_table(screen: Screen, odds: Mapping[Ending, Odds]) -> None:
    rows = [["ending", *PLAYERS]]
    for ending in ENDINGS:
        cells = map(_lines_of, odds[ending].by_player().values())
        rows += map(list, zip_longest([ending], *cells, fillvalue=""))
    for number, line in enumerate(aligned(rows)):
        screen.say(line, "plain" if number else "strong")


def _lines_of(figure: Figure) -> list[str]:
    if not isinstance(figure, Bounds):
        return [describe_chance(figure)]
    lines = [f"proved {describe_bounds(figure)}"]
    if found := figure.estimate:
        low, high = floor(found.low * 100), ceil(found.high * 100)
        lines.append(f"estimate {found.share:.0%} ({low}% to {high}%)")
    return lines
