"""Exported ink is compiled and played by real inkjs."""

import json
import os
import random
import re

import inkjs
import pytest
from analysed import compiled, story_of
from exported import COUNTING, awkward_story, random_story

from questdeck_compiler.interop.ink_writer import InkSource
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


def compare(replay, texts, plays=6, most=12):
    """Gives how each play finished."""
    rng, stories, expected, statuses = random.Random(0), [], [], []
    for text in texts:
        graph, scripts, plays_here = compiled(text).graph, [], []
        for _ in range(plays):
            state = start_game(Machine(graph))
            choices, pages = inkjs.pages_of(state, rng, most)
            if state.stuck == "loop":  # Ink would never come back.
                continue
            titles = {chapter.title for chapter in graph.stories[0].chapters}
            for page in pages:
                page[0] = [line for line in page[0] if line in titles or "Chapter " not in line]
            ending = state.status if state.status not in ("waiting", "stuck") else ""
            scripts.append({"choices": choices})
            plays_here.append((pages, [ending]))
            statuses.append(state.status)
        source = InkSource(graph.stories[0]).text()
        stories.append({"source": source, "scripts": scripts, "variables": ["ending"]})
        expected.append(plays_here)
    for story, told, wanted in zip(stories, replay(stories), expected, strict=True):
        assert told["faults"] == [], story["source"]
        assert [(p["pages"], p["values"]) for p in told["plays"]] == wanted, story["source"]
    return statuses


def without_emphasis(told):
    """Ink has it as tags."""
    return json.loads(re.sub(r"</?[bi]>", "", json.dumps(told)))


def test_random_stories_take_the_same_path(replay):
    count = int(os.environ.get("QUESTDECK_INK_STORIES", "40"))
    stories = [random_story(seed, dice=False, rich=seed % 2) for seed in range(count)]
    statuses = compare(lambda given: without_emphasis(replay(given)), stories)
    assert set(statuses) == {"completed", "ended", "failed", "waiting", "stuck"}


def test_text_stays_text(replay):
    assert compare(replay, [awkward_story()], plays=1, most=None) == ["completed"]


def test_names_sums_bounds_and_plurals(replay):
    assert "failed" in compare(replay, [COUNTING], plays=30)


def test_dice_give_every_total_and_no_other(replay):
    story = story_of("""
        story dice
          counter n from 0 to 20
          chapter 1
            n = 10 - 2d2 * 2
            option ""
              goto 1
    """)
    scripts = [{"choices": [0]}] * 200
    (told,) = replay([{"source": InkSource(story).text(), "scripts": scripts, "variables": ["n"]}])
    assert {play["values"][0] for play in told["plays"]} == {2, 4, 6}


def test_bare_ink_has_nothing_that_play_does_not_need():
    story = story_of("""
        story lean
          flag a, b
          chapter 1 "One"
            > Words, plain.
            option "Take" if a or b or a
              set a
            option "Jump"
              check d6 >= 2
                failure
                  end failed
            goto 1
    """)
    assert InkSource(story, bare=True).text().splitlines() == [
        *("VAR a = false", "VAR b = false", "-> chapter_1", "=== chapter_1 ===", "One"),
        *("Words, plain.", "+ { a or b or a } [Take]", "~ a = true", "+ [Jump]"),
        *("{ not (RANDOM(1, 6) >= 2):", "-> END", "}", "-", "-> chapter_1"),
    ]


def test_a_number_that_ink_cannot_hold_is_refused():
    story = story_of("""
        story big
          counter n from 0 to 100000
          chapter 1
            n = n * n
            end ended
    """)
    with pytest.raises(QuestdeckError, match=r"story\.quest:4: .*2,147,483,647"):
        InkSource(story)
