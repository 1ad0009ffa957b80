"""Stories driven by statistics. Set QUESTDECK_STORIES to hold more of them to a full listing."""

import os
import random
from fractions import Fraction
from itertools import product

import pytest
from analysed import compiled, findings, places, story_of
from random_stories import BruteForce, RandomStory
from statistics_stories import StatisticsStory

from questdeck_compiler.analysis.checks.proofs import proved
from questdeck_compiler.analysis.evaluation import first_true
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import Budget, Limits
from questdeck_compiler.analysis.listing import summary
from questdeck_compiler.analysis.odds.figures import Bounds
from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_compiler.analysis.queries.why import why_chapter
from questdeck_compiler.analysis.state_space import StateSpace
from questdeck_compiler.analysis.statistics import boxes, samples
from questdeck_compiler.analysis.statistics.arrival import on_arrival
from questdeck_compiler.analysis.statistics.boxes import hull
from questdeck_compiler.analysis.statistics.course import Course
from questdeck_compiler.analysis.statistics.engine import explore_sides
from questdeck_compiler.analysis.statistics.formulas import Grain
from questdeck_compiler.analysis.witnesses import Replayer

STORIES = int(os.environ.get("QUESTDECK_STORIES", "8"))


def verdicts(seen):
    found = list(proved(seen, Replayer(seen.flow, Limits())))
    assert all(each.witness for each in found if each.severity == "error")
    return sorted(places(found))


def from_two_sides(text, **limits):
    return verdicts(explore_sides(lower(story_of(text)), Limits(**limits)))


def test_small_stories_agree_with_a_full_listing(monkeypatch):
    monkeypatch.setattr(samples, "_MOST", 1)  # Or sample plays alone would show nearly everything.
    compared = 0
    for seed in range(STORIES):
        story = StatisticsStory(seed, 8, statistics=5, flags=4, harsh=seed % 2)
        listed = summary(StateSpace(lower(story_of(story.text)), Limits(states=40_000)))
        if listed.complete:
            assert from_two_sides(story.text) == verdicts(listed), seed
            assert story.planted.items() <= set(verdicts(listed)), seed
            compared += 1
    assert compared >= STORIES // 2


@pytest.mark.parametrize(
    "condition",
    [
        "a > b and a > c",
        "a + b <= 3 or c - a >= 4",
        "a - b == c",
        "a + b + c >= 9 and not (b != -c)",
        "a * b > c + a",
        "(a if b > 2 else c) < b",
        "(remainder of (a * 50) divided by 3) + b < c",
        "(a * 90 + b) divided by (c if c != 0 else 1) rounded up > 40",
    ],
)
def test_the_cases_of_a_condition_leave_out_no_state(condition):
    counters = "".join(f"  counter {name} from -3 to 8\n" for name in "abc")
    story = story_of(f"story s\n{counters}  chapter 1\n    if {condition}\n      end ended\n")
    course, rng = Course(lower(story), Budget(10**9, "")), random.Random(1)
    ((step, guards),), layout = course.guards.items(), course.boxes
    for _ in range(2 * STORIES):
        sets = {name: rng.sample(range(-3, 9), rng.randint(1, 6)) for name in layout.fields}
        box = hull(layout.holding(name, value) for name in sets for value in sets[name])
        cases = [guard.cases(box, box, Grain(rng.choice([2, 8, 256]))) for guard in guards]
        for values in product(*sets.values()):
            state = hull(map(layout.holding, sets, values))
            position = first_true(
                course.flow.steps[step].conditions, dict(zip(sets, values, strict=True))
            )
            assert any(state & case == state for case in cases[position]), (sets, values)


def test_a_counter_with_too_few_bits_leaves_things_open_but_never_wrong(monkeypatch):
    monkeypatch.setattr(boxes, "_MOST_VALUES", 3)
    monkeypatch.setattr(samples, "_MOST", 1)
    decided = 0
    for seed in range(5 * STORIES):
        story = RandomStory(seed)
        truth, found = BruteForce(story), set(from_two_sides(story.text))
        wanted = truth.faults().keys() | truth.warnings()
        assert found == wanted or found - wanted == {("unknown", 1)}, story.text
        decided += found == wanted
    assert decided >= 4 * STORIES


@pytest.mark.parametrize("seed", [2, 6])
def test_planted_faults_are_found_in_a_story_too_large_to_list(seed):
    story = StatisticsStory(seed, 70)
    found = findings(story.text)
    errors = [each for each in found if each.severity == "error"]
    assert story.planted.items() <= set(places(found))
    assert sorted(each.code for each in errors) == ["dead-end", "trap"]
    assert all(each.witness and "may not be the shortest" in each.message for each in errors)
    assert "unknown" not in {each.code for each in found}


def long_road(*last, chapters=45):
    """Two opposed pairs, a streak and some gold, and then a chapter called `last`."""
    lines = ["story road", "  counter streak from 0 to 99", "  counter gold from 0 to 1000000"]
    lines += [f"  counter {name} from 0 to 100 = 50" for name in ("bold", "shy", "kind", "cruel")]
    for n in range(chapters):
        lines += [f"  chapter {n}", '    option "Dare"', f"      bold += {3 + n % 13}"]
        lines += [f"      shy -= {3 + n % 13}", "      streak += 1", '    option "Hide"']
        lines += [f"      bold -= {15 - n % 7}", f"      shy += {15 - n % 7}", "      streak = 0"]
        for name, sign in (("Help", "+"), ("Rob", "-")):
            lines += [
                f'    option "{name}"',
                f"      kind {sign}= {3 + n % 11}",
                "      streak = 0",
            ]
            lines += ["      cruel = 100 - kind", f"      gold += {7 * (sign == '-')}"]
        lines.append(f"    goto {n + 1 if n + 1 < chapters else 'last'}")
    return "\n".join([*lines, "  chapter last", *(f"    {line}" for line in last), ""])


READ_ALL = ["if bold + shy + kind + cruel + gold + streak > 300", "  end failed"]


@pytest.mark.parametrize(
    ("gate", "is_dead"),
    [
        ("bold >= 60 and shy >= 41", True),
        ("bold >= 60 and shy >= 40", False),
        ("kind + cruel > 100", True),
        ("shy + cruel >= 129 and kind + cruel >= 101", True),
        ("bold > kind and bold > cruel and bold <= 50", True),
        ("bold > kind and bold > cruel and bold <= 51", False),
        ("kind > 55 and kind < cruel", True),
        ("streak >= 40 and kind >= 75", False),
        ("streak >= 40 and kind > 75", True),
        ("streak >= 40 and shy > 0", True),
        ("bold == 37 and cruel == 71 and gold == 140", False),
        ("gold > 315", True),
        ("gold >= 308 and kind > 20", True),
    ],
)
def test_gates_on_opposed_statistics_and_streaks(gate, is_dead):
    text = long_road(f'option "Try" if {gate}', 'option "Pass"', "end ended")
    assert [code for code, _ in from_two_sides(text)] == ["dead-option"] * is_dead


@pytest.mark.parametrize(
    ("way_out", "is_trap"),
    [("bold >= 100 and kind >= 90", False), ("bold + kind >= 180", False), ("gold < 300", True)],
)
def test_a_loop_with_too_many_states_to_list(way_out, is_trap):
    changes = [(name, sign) for name in ("bold", "kind", "shy") for sign in "+-"]
    options = [line for n, s in changes for line in (f'option "{n} {s}"', f"  {n} {s}= d3")]
    reads = ["if bold > 5 and kind > 5 and shy > 5", "  > You are whole."]
    text = long_road(*reads, *options, f'option "Go" if {way_out}', "  end ended", "goto last")
    assert [code for code, _ in from_two_sides(text)] == ["trap"] * is_trap


def test_what_is_left_open_is_named_and_the_rest_is_still_proved():
    text = """
        story count
          counter n from 0 to 1000000
          chapter 1
            option "Count"
              n += 1
              goto 1
            option "Win" if n == 1000000
            option "Cheat" if n < 0
            option "Stop"
            end ended
    """
    unknown, dead = findings(text, **SMALL)
    assert places([unknown, dead]) == [("unknown", 1), ("dead-option", 8)]
    assert 'can be offered "Win" (line 7).' in unknown.message


SMALL = {"states": 100, "set_work": 100, "search": 100_000}
TOLLS = """
    story tolls
      counter n from 0 to 1000000
      scene cheer
        if n == {}
          {}
      chapter 1
        play cheer
        goto 2
      chapter 2
        option "Count"
          n += 1
          goto 2
        option "Stop" if n > 0
        n = 1000000 - n
        play cheer
        end ended
"""


@pytest.mark.parametrize(
    ("value", "line", "codes"),
    [(0, "> Hurrah.", []), (1, "> Hurrah.", ["unknown"]), (0, "stop", [])],
)
def test_a_line_of_a_scene_need_be_shown_in_only_one_copy(value, line, codes):
    found = findings(TOLLS.format(value, line), **SMALL)
    assert [each.code for each in found] == codes


def test_a_copy_of_a_scene_stays_open_if_an_unseen_line_lies_behind_it():
    text = TOLLS.format("0\n          if n > 0\n            > Never.", "> Hurrah.")
    (unknown,) = findings(text.replace("if n == 0", "if n == 0 or n == 7"), **SMALL)
    assert "get into a block (line 5)" in unknown.message


def test_ranges_on_arrival_agree_with_brute_force():
    varied = 0
    for seed in range(8 * STORIES):
        story = RandomStory(seed)
        truth, lowered = BruteForce(story), story_of(story.text)
        for index in range(len(story.chapters)):
            there = [at for at in truth.moves if truth.line(at) is story.chapters[index]]
            values = {name: [at.values[n] for at in there] for n, name in enumerate(story.start)}
            wanted = [(n, min(values[n]), max(values[n]), True) for n in story.bounds if there]
            found = on_arrival(lowered, str(index), Limits(), 100_000)
            assert [(e.name, e.low, e.high, e.exact) for e in found] == wanted, story.text
            varied += any(each.low < each.high for each in found)
    assert varied >= 10


def test_why_gives_a_play_and_ranges_in_a_large_story():
    graph = compiled(
        long_road(*READ_ALL, "goto end-of-it") + "  chapter end-of-it\n    end ended\n"
    ).graph
    why = why_chapter(graph.stories[0], "end-of-it", Setting(graph, None, Limits()))
    assert (why.verdict, why.shortest, len(why.play.choices)) == ("reached", False, 45)
    ranges = {each.name: each.words for each in why.ranges}
    assert (ranges["streak"], ranges["bold"]) == ("0 to 45", "0 to 100")


def test_ranges_that_no_play_has_shown_are_called_bounds():
    streak, *_ = on_arrival(story_of(long_road("end ended")), "last", Limits(), 0)
    assert streak.words == "within 0 to 45 (bounds)"


def test_odds_are_fractions_only_where_they_are_proved():
    gates = ["if streak >= 40", "  end completed", "if bold > 60 and shy > 60", "  end failed"]
    luck = ["check d6 + kind > 90", "  success", "    end ended", "end completed"]
    table = story_odds(
        story_of(long_road(*gates, *luck)), Limits(states=1_000, work=400_000), estimate=True
    )
    assert table["completed"].best == Fraction(1)
    assert table["ended"].worst == table["failed"].best == Fraction(0)
    for figure in (table["ended"].best, table["completed"].worst, table["completed"].random):
        assert isinstance(figure, Bounds) and figure.estimate
