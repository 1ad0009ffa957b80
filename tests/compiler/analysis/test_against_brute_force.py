"""Set QUESTDECK_STORIES to try more stories than the usual few hundred."""

import os
from collections import Counter
from contextlib import suppress
from functools import cache, partial

import pytest
from analysed import compiled, places
from random_stories import BruteForce, RandomStory
from rich_stories import RichStory

from questdeck_compiler.analysis import packing
from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_compiler.analysis.statistics import samples
from questdeck_compiler.analysis.statistics.engine import explore_sides
from questdeck_compiler.analysis.symbolic import engine, transitions
from questdeck_compiler.check.findings import check_compilation
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

STORIES = int(os.environ.get("QUESTDECK_STORIES", "300"))
SLIPS = {"no-dice", "unset-flag", "unused-variable"}
SLIPS |= {"duplicate-option", "same-outcome", "free-loop", "unpaid-price"}


@cache
def random_story(seed):
    """With its brute force. Every fifth has the newer forms, unless they make it too large."""
    with suppress(OverflowError):
        if seed % 5 == 4:
            return (story := RichStory(seed)), BruteForce(story, most=1_000)
    return (story := RandomStory(seed)), BruteForce(story)


def compare(seed, must_be_shortest=True):
    story, truth = random_story(seed)
    compilation = compiled(story.text)
    found = [each for each in check_compilation(compilation) if each.code not in SLIPS]
    faults = truth.faults()
    assert sorted(places(found)) == sorted(faults.keys() | truth.warnings()), story.text
    for diagnostic, place in zip(found, places(found), strict=True):
        if place not in faults:
            continue
        witness = diagnostic.witness
        assert witness, story.text
        if "may not be the shortest" not in diagnostic.message:
            assert len(witness.choices) == truth.fewest_choices(faults[place]), story.text
        else:
            assert not must_be_shortest, story.text
        reached = truth.follow(witness.choices, witness.rolls)
        assert reached in faults[place], story.text
        state = start_game(Machine(compilation.graph), rolls=witness.rolls)
        for letter in witness.choices:
            state.apply([offer.letter for offer in state.choices()].index(letter))
        if diagnostic.code == "trap":
            assert (state.status, state.stuck) in [("waiting", None), ("stuck", "loop")]
        else:
            assert state.stuck == diagnostic.code
            for name, value in zip(story.declared, reached.values, strict=False):
                assert state.variables[name] == value
    return {diagnostic.code for diagnostic in found}


@pytest.fixture(params=["listed", "as sets", "between bounds"])
def each_engine(request, monkeypatch):
    if request.param == "between bounds":
        monkeypatch.setattr(engine, "_FIRST_SIZE", 1)
        monkeypatch.setattr(engine, "_GROWTH", 2)
        monkeypatch.setattr(transitions.Transitions, "width", lambda *_: 0)
    if request.param != "listed":
        monkeypatch.setattr(
            "questdeck_compiler.check.findings.explore",
            lambda *given: engine.explore_sets(*given)[0],
        )


@pytest.mark.usefixtures("each_engine")
def test_verdicts_and_witnesses_match():
    seen = Counter(code for seed in range(STORIES) for code in compare(seed))
    assert len(seen) == 6 and min(seen.values()) >= 10, "the stories must show every fault"


def test_the_engine_for_statistics_matches(monkeypatch):
    """With hardly any sample plays, so that most verdicts come from working backwards."""
    monkeypatch.setattr("questdeck_compiler.check.findings.explore", explore_sides)
    monkeypatch.setattr(samples, "_MOST", 1)
    seen = Counter(code for seed in range(STORIES) for code in compare(seed, False))
    assert len(seen) == 6 and min(seen.values()) >= 10, "the stories must show every fault"


@pytest.mark.usefixtures("each_engine")
def test_variables_too_long_lived_to_trace_change_no_verdict(monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.liveness._OWN_STEPS", 4)
    for module in (packing, transitions):
        monkeypatch.setattr(module, "find_liveness", partial(module.find_liveness, allowance=0))
    for seed in range(STORIES // 4):
        compare(seed)


def test_odds_match():
    uncertain = 0
    for seed in range(STORIES):
        story, truth = random_story(seed)
        for ending, odds in story_odds(compiled(story.text).graph.stories[0]).items():
            for player in ("best", "worst", "random"):
                expected = truth.chance(ending, player)
                assert getattr(odds, player) == pytest.approx(expected, abs=1e-9), story.text
            uncertain += 0 < odds.best < 1
    assert uncertain >= 10
