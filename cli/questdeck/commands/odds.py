"""`questdeck odds`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from questdeck.options import format_option, paths_argument
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, MOST_EFFORT, Limits
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.errors import QuestdeckError

if TYPE_CHECKING:
    from questdeck.output.odds import Result
    from questdeck_runtime.graph.nodes import Graph, Story

_MANY = 5  # stories that use a ruleset
_SURVEY_SHARE = 8  # Asked for every table of that many stories, each gets this part of the work.


@click.command("odds")
@paths_argument
@click.option("--story", metavar="ID", help="Only this story.")
@click.option("--character", metavar="ID", help="Only this character, in a ruleset's stories.")
@click.option("--level", type=int, metavar="N", help="Only this level.  [default: 0 and the top]")
@click.option("--mission", metavar="ID", help="Under this mission's rules.")
@click.option(
    "--effort",
    type=click.IntRange(1, MOST_EFFORT),
    default=1,
    metavar="N",
    help="Go N times further than usual for exact odds.",
)
@format_option("A table, or JSON with every fraction in full.", "text", "json")
@collector_paused(until_exit=True)
def command(
    paths: tuple[str, ...],
    story: str | None,
    character: str | None,
    level: int | None,
    mission: str | None,
    effort: int,
    output_format: str,
) -> None:
    """Work out the chance of each ending.

    PATH is a file, a project or a built graph; the default is the current folder. Each chance is
    given for a player who seeks that ending (best), one who avoids it (worst), and one who picks
    evenly among the options on offer (random). Play that gets stuck reaches no ending.
    Where a chance cannot be had exactly, it has proved bounds and an estimate, marked as such.
    A story that uses a ruleset has odds for each character who can play it, and for each level.
    """
    from msgspec.structs import replace

    from questdeck.output.odds import show_json, show_tables
    from questdeck_compiler.load import open_paths, real_paths

    opened = open_paths(paths)
    graph = opened.graph
    if caveat := opened.caveat():
        click.echo(caveat.replace("this may", "the odds may"), err=True)
    if story is not None:
        stories = [opened.story(story)]
    else:
        stories = [each for each in opened.stories if not each.faulty]
    if stories and (character, level, mission) != (None, None, None):
        stories = [each for each in stories if not each.stands_alone]
        if not stories:
            raise QuestdeckError(
                "--character, --level and --mission are for stories that use a ruleset."
            )
    if opened.errors:  # With a faulty line left out, the rules would give the wrong odds.
        stories = [each for each in stories if each.stands_alone]
    if story is None and (character or mission):
        stories = _narrowed(graph, stories, character, mission)
    limits = ruled_limits = DEFAULT_LIMITS.times(effort)
    if level is None and sum(not each.stands_alone for each in stories) > _MANY:
        click.echo("This may take minutes. --story, --character or --level shortens it.", err=True)
        if character is None:
            ruled_limits = replace(limits, work=limits.work // _SURVEY_SHARE)
    if stories:
        with real_paths(opened.files):
            results = [
                row
                for each in stories
                for row in _rows(
                    graph,
                    each,
                    character,
                    level,
                    mission,
                    limits if each.stands_alone else ruled_limits,
                )
            ]
        # An exact fraction can have more digits than Python will print unasked.
        sys.set_int_max_str_digits(0)
        (show_json if output_format == "json" else show_tables)(results)
    if story is None or not stories:
        opened.refuse_errors("Stories with errors have no odds")
    if not stories:
        raise QuestdeckError("There is no story here, so there are no odds to work out.")


def _narrowed(
    graph: Graph, stories: list[Story], character: str | None, mission: str | None
) -> list[Story]:
    """Those that the mission has and the character can play; or else one, to say why not."""
    from questdeck_compiler.analysis.odds.rehearsal import characters
    from questdeck_compiler.analysis.ruled.cast import home_mission

    homes = (None, *graph.lineage(mission))
    kept = [each for each in stories if not mission or home_mission(graph, each) in homes]
    kept = [each for each in kept if not character or character in characters(graph, each, mission)]
    return kept or stories[:1]


def _rows(
    graph: Graph,
    story: Story,
    character: str | None,
    level: int | None,
    mission: str | None,
    limits: Limits,
) -> Iterator[Result]:
    from questdeck.output.odds import Result
    from questdeck_compiler.analysis.odds.standalone import story_odds

    if story.stands_alone:
        yield Result(story, story_odds(story, limits, estimate=True))
        return
    from questdeck_compiler.analysis.odds.rehearsal import characters, ruled_odds, top_level

    cast = characters(graph, story, mission)
    levels = sorted({0, top_level(graph, story, mission)}) if level is None else [level]
    named: list[str | None] = [character] if character or not cast else [*cast]
    for who in named:
        for each in levels:
            odds, assumptions = ruled_odds(graph, story, who, each, mission, limits, estimate=True)
            yield Result(story, odds, who, cast.get(who or "", ""), each, assumptions)
