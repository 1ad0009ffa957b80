"""The odds that a story's page shows, under tighter limits than those of `questdeck odds`."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.odds.figures import Odds, inexact
from questdeck_compiler.analysis.odds.rehearsal import characters, ruled_odds
from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g

# With `--odds`, one table gets a few seconds.
_THOROUGH = Limits(states=50_000, work=800_000, dice=100_000, arithmetic=2_000_000)
# Otherwise a story gets a tenth of a second, in which few that use a ruleset could be solved.
_QUICK = Limits(states=5_000, work=80_000, dice=10_000, arithmetic=100_000)
# Characters times chapters: a short story has a table for everyone, and a long one for a few.
_MOST_READINGS = 40


class Table(Struct, frozen=True):
    character: str  # a title, or nothing where the story has no characters
    odds: Mapping[g.Ending, Odds]


class Chances(Struct, frozen=True):
    """`whole` is false if a table was left out, for not being exact or for a fault in play."""

    tables: tuple[Table, ...]
    assumptions: tuple[str, ...]
    whole: bool


def chances(graph: g.Graph, story: g.Story, *, thorough: bool = False) -> Chances:
    limits = _THOROUGH if thorough else _QUICK
    tables: list[Table] = []
    assumptions: dict[str, None] = {}
    try:
        if story.stands_alone:
            odds = story_odds(story, limits)
            is_exact = not any(inexact(odds))
            return Chances((Table("", odds),) if is_exact else (), (), is_exact)
        if not thorough:
            return Chances((), (), False)
        cast = characters(graph, story) or {"": ""}
        for who in list(cast)[: max(1, _MOST_READINGS // len(story.chapters))]:
            odds, assumed = ruled_odds(graph, story, who or None, limits=limits)
            if any(inexact(odds)):
                break
            tables.append(Table(cast[who], odds))
            assumptions |= dict.fromkeys(assumed)
        whole = len(tables) == len(cast)
    except QuestdeckError:
        whole = False
    return Chances(tuple(tables), tuple(assumptions), whole)
