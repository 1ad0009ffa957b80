"""The chance of each ending before and after, for the stories where it may have changed."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from questdeck_compiler.analysis.odds.figures import Odds, highest, inexact, lowest
from questdeck_compiler.analysis.odds.rehearsal import characters, ruled_odds, top_level
from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_compiler.load import Opened
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_site.diff.changes import Comparison, StoryPair

# Each story that uses a ruleset can take many seconds.
_MOST_UNASKED = 5

Player = tuple[str, int]  # a character's id, or nothing, and the level
Table = Mapping[Player, Mapping[g.Ending, Odds]]


class OddsChange(Struct, frozen=True):
    """`before` is empty for a new story. If odds could not be worked out, `problem` says why."""

    before: Table = {}
    after: Table = {}
    problem: str = ""

    @property
    def is_exact(self) -> bool:
        return not any(any(inexact(odds)) for odds in (*self.before.values(), *self.after.values()))

    @property
    def has_changed(self) -> bool:
        """Whether that is proved. Bounds that overlap leave it open."""
        if self.before.keys() != self.after.keys():
            return bool(self.before)
        return any(
            highest(was) < lowest(now) or highest(now) < lowest(was)
            for player, odds in self.after.items()
            for ending in g.ENDINGS
            for was, now in zip(
                self.before[player][ending].by_player().values(),
                odds[ending].by_player().values(),
                strict=True,
            )
        )


class AllOdds(Struct, frozen=True):
    by_story: dict[tuple[str, str], OddsChange] = {}  # by mission and id
    left_out: int = 0  # stories that were not edited, but rest on rules or cards that were


def compare_odds(found: Comparison, old: Opened, new: Opened, everything: bool) -> AllOdds:
    game_changed = any(change.alters_play for change in (*found.cards, *found.rules))
    wanted, indirect = [], []
    for pair in found.stories:
        if pair.new and any(change.alters_play for change in pair.changes):
            wanted.append(pair)
        elif pair.new and game_changed and not pair.new.stands_alone:
            indirect.append(pair)
    own = {story.id for story in new.stories}
    few = [pair for pair in indirect if pair.story.id in own]
    extra = indirect if everything else few if len(few) <= _MOST_UNASKED else []
    return AllOdds(
        {(p.mission, p.story.id): _change(p, old, new, everything) for p in wanted + extra},
        len(indirect) - len(extra),
    )


def _change(pair: StoryPair, old: Opened, new: Opened, everything: bool) -> OddsChange:
    try:
        after = _table(new, pair.new, everything)
    except QuestdeckError as error:
        return OddsChange(problem=str(error))
    try:
        return OddsChange(_table(old, pair.old, everything), after)
    except QuestdeckError as error:
        return OddsChange({}, after, f"In the old version: {error}")


def _table(opened: Opened, story: g.Story | None, everything: bool) -> Table:
    if story is None:
        return {}
    if story.stands_alone:
        return {("", 0): story_odds(story)}
    if opened.errors:  # With a faulty line left out, the rules would give the wrong odds.
        raise QuestdeckError("The content has errors.")
    graph = opened.graph
    levels = sorted({0, top_level(graph, story)}) if everything else [0]
    return {
        (who, level): ruled_odds(graph, story, who or None, level)[0]
        for who in [*characters(graph, story)] or [""]
        for level in levels
    }
