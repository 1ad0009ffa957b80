"""Claims and `why` on random stories, under each engine."""

from collections import Counter

import pytest
from analysed import compiled
from random_stories import BruteForce, RandomStory

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.queries.claims import false_claims
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_compiler.analysis.queries.why import why_chapter
from questdeck_compiler.analysis.statistics.engine import explore_sides
from questdeck_compiler.analysis.symbolic import engine

STORIES = 40


@pytest.fixture(autouse=True, params=["listed", "as sets", "from two sides"])
def each_engine(request, monkeypatch):
    if request.param == "as sets":
        monkeypatch.setattr(
            "questdeck_compiler.analysis.queries.probes.explore",
            lambda flow, limits, _: engine.explore_sets(flow, limits)[0],
        )
    if request.param == "from two sides":
        monkeypatch.setattr("questdeck_compiler.analysis.queries.probes.explore", explore_sides)
    return request.param != "from two sides"  # whether plays must be the shortest


def opened(text):
    graph = compiled(text).graph
    return graph.stories[0], Setting(graph, None, Limits())


def test_a_claim_on_the_whole_story(each_engine):
    seen = Counter()
    for seed in range(STORIES):
        story = RandomStory(seed)
        truth, m = BruteForce(story), list(story.start).index("m")
        breaking = {at for at in truth.moves if at.values[0] and at.values[m] >= 0}
        found = list(false_claims(*opened(f"{story.text}  never f0 and m >= 0\n")))
        assert [each.code for each in found] == ["false-claim"] * bool(breaking), story.text
        for each in found:
            is_shortest = len(each.witness.choices) == truth.fewest_choices(breaking)
            assert is_shortest or (not each_engine and "may not be the" in each.message), story.text
        seen[bool(breaking)] += 1
    assert min(seen[True], seen[False]) >= 5


def test_why_for_every_chapter(each_engine):
    seen = Counter()
    for seed in range(STORIES):
        story = RandomStory(seed)
        truth, (lowered, setting) = BruteForce(story), opened(story.text)
        for index in range(len(story.chapters)):
            there = {at for at in truth.moves if at.chapter == index}
            why = why_chapter(lowered, str(index), setting)
            assert why.verdict == ("reached" if there else "unreachable"), story.text
            if there and (each_engine or why.shortest):
                assert len(why.play.choices) == truth.fewest_choices(there), story.text
            seen[why.verdict, bool(why.conditions)] += 1
    assert len(seen) == 3 and min(seen.values()) >= 3
