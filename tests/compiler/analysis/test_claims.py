"""`always`, `never` and bounds on odds."""

from pathlib import Path

import pytest
from analysed import compiled, findings, places, story_of
from rulesets import compile_files

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.check.findings import check_compilation
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture

HEATH = (Path(__file__).parent / "heath.quest").read_text(encoding="utf-8")
WELL = """\
story well
  counter depth from 0 to 3
  {story}
  chapter top
    > You look down.
    {top}
    > It is dark.
    option "Climb"
      depth += 1
      {climbed}
      check d6 >= 3
        failure
          end failed
      if depth < 2
        goto top
      end completed
    {between}
    option "Go home"
      end ended
"""


def well(story="", top="", climbed="", between=""):
    return WELL.format(story=story, top=top, climbed=climbed, between=between)


def ruled(head, chapter):
    lines = "".join(f"    {line}\n" for line in chapter.split("\n"))
    text = f"use heath\nstory tale\n  counter n from 0 to 3\n  {head}\n  chapter one\n{lines}"
    compilation = compile_files({"heath.quest": HEATH, "tale.quest": text})
    found = check_compilation(compilation, Limits(listing=500, play=1_000))
    return [each for each in found if each.span.file == "tale.quest"]


def test_true_claims_are_silent():
    assert not findings(well("always depth <= 2", "never depth == 2", "always depth > 0"))


def test_each_false_claim_has_its_own_shortest_play():
    text = well("never depth == 2", "always depth == 0", "never depth > 0")
    found = findings(text)
    assert places(found) == [("false-claim", 3), ("false-claim", 6), ("false-claim", 10)]
    assert [each.witness.choices for each in found] == [("A", "A"), ("A",), ("A",)]
    assert "past line 9 when `depth` is 2" in found[0].message
    game = Session(compiled(text).graph, Setup(rolls=found[0].witness.rolls))
    for letter in found[0].witness.choices:
        game.choose(letter)
    assert game.state.variables == {"depth": 2}


def test_a_story_claim_covers_the_start_and_passing_values():
    assert findings(well("always depth > 0"))[0].witness.choices == ()
    text = "story s\n  flag a\n  never a\n  chapter 1\n    set a\n    clear a\n    end ended\n"
    assert places(findings(text)) == [("false-claim", 3)]


def test_claims_change_nothing_that_is_played_or_saved():
    plain, claimed = well(), well("always depth < 9", "never depth == 0", "always depth > 0")
    assert story_of(plain).chapters == story_of(claimed).chapters
    first, second = (capture(Session(compiled(text).graph).state) for text in (plain, claimed))
    assert first == second


def test_a_false_claim_hides_no_other_fault():
    text = "story s\n  flag a\n  chapter 1\n    always a\n    goto 2\n  chapter 2\n    > Oh.\n"
    assert places(findings(text)) == [("false-claim", 4), ("dead-end", 6)]


def test_the_words_are_still_names():
    assert not findings("""
        story s
          flag never
          counter always from 0 to 3
          counter chance from 0 to 3
          chapter 1
            set never
            always += 1
            chance = always
            always never
            never always > chance
            end ended
    """)


@pytest.mark.parametrize(
    ("claim", "figure"),
    [
        ("completed at least 4 in 9", None),
        ("completed at most 4 in 9", None),
        ("completed at least 45%", "exactly 4/9"),
        ("completed at most 44%", "exactly 4/9"),
        ("completed at least 1% with worst play", "exactly 0%"),
        ("completed at least 12% with random play", "exactly 1/9"),
    ],
)
def test_bounds_on_odds(claim, figure):
    found = findings(well(f"chance of {claim}"))
    assert places(found) == [("false-claim", 3)] * bool(figure)
    assert all(figure in each.message for each in found)


@pytest.mark.parametrize(
    ("where", "line"),
    [
        ({"story": "chance of completed at least 101%"}, 3),
        ({"story": "chance of completed at least 60"}, 3),
        ({"story": "chance of completed at least 0 in 0"}, 3),
        ({"story": "chance of completed at least 6% for wendy"}, 3),
        ({"story": "chance of winning at least 6%"}, 3),
        ({"story": "always"}, 3),
        ({"story": "always depth"}, 3),
        ({"top": "chance of completed at least 6%"}, 6),
        ({"top": "always d6 > 0"}, 6),
        ({"between": "always depth < 9"}, 17),
    ],
)
def test_a_malformed_claim_is_an_error_on_its_line(where, line):
    (fault,) = compile_files({"well.quest": well(**where)}).diagnostics
    assert (fault.severity, fault.span.line) == ("error", line)
    assert fault.suggestion


def test_a_claim_past_the_limits_is_unknown():
    found = findings(well("chance of completed at least 1%"), arithmetic=1)
    assert places(found) == [("unknown", 3)]


def test_claims_in_a_ruleset_story():
    chapter = "n += 2\nif your health > 3\n  always your health > 2\nend completed"
    assert not ruled("never n == 1", chapter)
    (found,) = ruled("never n == 2", chapter)
    assert (found.code, found.span.line, found.witness.assumes) == ("false-claim", 4, ())
    (found,) = ruled("always n == 0", "always your health > 1\nend completed")
    assert (found.code, found.span.line) == ("false-claim", 6)
    assert not found.witness.assumes  # The game itself is played until it hurts the reader.


def test_odds_in_a_ruleset_story():
    chapter = "check d6 + n > 4\n  success\n    end completed\nend failed"
    assert not ruled("chance of completed at least 1 in 3", chapter)
    (found,) = ruled("chance of completed at least 34%", chapter)
    assert found.code == "false-claim"
    assert "exactly 1/3" in found.message
