"""The chances of a story's endings, as a table or as JSON."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from questdeck_compiler.analysis.odds import Odds
from questdeck_runtime.graph.nodes import ENDINGS, Ending, Story
from questdeck_runtime.text import aligned, describe_chance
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

_PLAYERS = ("best", "worst", "random")


def show_json(results: Results) -> None:
    stories = [
        {
            "id": story.id,
            "title": story.title,
            "outcomes": {
                ending: {player: str(getattr(odds[ending], player)) for player in _PLAYERS}
                for ending in ENDINGS
            },
        }
        | ({} if story.stands_alone else {"character": who, "level": level, "assumptions": [*said]})
        for story, odds, who, _, level, said in results
    ]
    print_json({"stories": stories})


def show_tables(results: Results) -> None:
    screen = Screen(sys.stdout)
    for story, odds, _, name, level, _ in results:
        untitled = story.title in ("", story.id)
        heading = story.id if untitled else f"{story.title} ({story.id})"
        if not story.stands_alone:
            heading += f": {name} at level {level}" if name else f": level {level}"
        screen.say(heading, "accent")
        _show_table(screen, odds)
        if unfinished := 1 - sum(odds[ending].random for ending in ENDINGS):
            chance = describe_chance(Fraction(unfinished))
            screen.say(f"  A random player reaches no ending with chance {chance}.", "warning")
        screen.line()
    if assumptions := dict.fromkeys(each for result in results for each in result.assumptions):
        screen.say("For stories that use a ruleset, this assumes:")
        for assumption in assumptions:
            screen.say(f"  {assumption}")
    screen.say("best: seeking that ending; worst: avoiding it; random: picking evenly.", "faint")


def _show_table(screen: Screen, odds: Mapping[Ending, Odds]) -> None:
    rows = [["ending", *_PLAYERS]]
    for ending in ENDINGS:
        rows.append([ending, *(describe_chance(getattr(odds[ending], who)) for who in _PLAYERS)])
    for number, line in enumerate(aligned(rows)):
        screen.say(line, "plain" if number else "strong")
