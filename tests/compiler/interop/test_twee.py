"""Exported Twee imports back as a story that plays the same."""

import random

import pytest
from analysed import compiled, story_of
from exported import COUNTING, awkward_story, random_story

from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_compiler.interop.twee_writer import TweeSource
from questdeck_compiler.interop.twine.reader import convert
from questdeck_dsl.source import SourceFile
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


def there_and_back(text):
    made = convert(SourceFile("a.twee", "a.twee", TweeSource(story_of(text)).text()))
    assert made.diagnostics == ()
    return made.text


def page(state, seen):
    prose = [each.text for each in state.read_log(start=seen) if each.kind == "prose"]
    return [line for line in prose if line != "The end."], [each.text for each in state.choices()]


def assert_same_play(text, plays=5, most=12):
    rng = random.Random(0)
    machines = Machine(compiled(text).graph), Machine(compiled(there_and_back(text)).graph)
    for _ in range(plays):
        ours, theirs = states = [start_game(machine) for machine in machines]
        seen = 0, 0
        for _ in range(most):
            if ours.stuck == "loop":
                assert theirs.stuck == "loop"
                break
            assert page(theirs, seen[1]) == page(ours, seen[0])
            # In Twine, a passage with no way on is an ending.
            assert theirs.status == ("ended" if ours.stuck else ours.status)
            if not ours.offered:
                break
            seen, index = [len(s.read_log()) for s in states], rng.randrange(len(ours.offered))
            for state in states:
                state.apply(index)


@pytest.mark.parametrize("seed", range(30))
def test_random_stories_play_the_same(seed):
    assert_same_play(random_story(seed, dice=False))


@pytest.mark.parametrize("seed", range(15))
def test_stories_with_dice_keep_their_odds(seed):
    text = random_story(seed, dice=True)
    ours, theirs = (story_odds(story_of(each)) for each in (text, there_and_back(text)))
    for ending in ("completed", "failed"):
        assert theirs[ending] == ours[ending]


@pytest.mark.parametrize("seed", [2, 7, 8, 9, 11, 12, 13, 21, 22, 26])
def test_scenes_texts_and_words_that_vary_play_the_same(seed):
    assert_same_play(random_story(seed, dice=False, rich=True), plays=2)


def test_text_stays_text():
    assert_same_play(awkward_story(), plays=1, most=100)


def test_names_sums_bounds_and_plurals():
    assert_same_play(COUNTING.replace(' "* A {title}"', ""), plays=20)
