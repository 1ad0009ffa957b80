"""`test --mutate`: which breaks are made, and that each is caught just when a test would fail."""

import json
from textwrap import dedent

import pytest
from click.testing import CliRunner

from questdeck.main import cli

HEAD = """\
ruleset r
kind gem
  worth: number = 1
gem opal "Opal"
gem ruby "Ruby"
  worth: 5
zone tray of gem
counter coins from 0 to 99 = 4
flag lucky
"""


@pytest.fixture
def run(tmp_path):
    def run(rules, tests, *options, path=""):
        (tmp_path / "questdeck.yaml").write_text("title: R\n")
        (tmp_path / "r.quest").write_text(HEAD + dedent(rules))
        (tmp_path / "t.quest").write_text("use r\n" + tests)
        arguments = ["test", str(tmp_path / path), *options, "--format", "json"]
        result = CliRunner().invoke(cli, arguments)
        assert result.stdout.startswith("{"), result.output
        return result.exit_code, json.loads(result.stdout)["mutation"]

    return run


@pytest.fixture
def left(run):
    def left(rules, *lines):
        test = 'test "t"\n  as first of players\n' + "".join(f"    {line}\n" for line in lines)
        status, (mutation,) = run(rules, test, "--mutate")
        assert status == 0
        return [each["change"] for each in mutation["survivors"]]

    return left


@pytest.mark.parametrize(
    ("body", "weak", "changes", "strong"),
    [
        (
            "coins += 3",
            ["coins = 0", "act", "expect coins > 0"],
            ["with `=` in place of `+=`", "with 4 in place of 3"],
            ["act", "expect coins == 7"],
        ),
        (
            "if lucky and coins == coins\n    clear lucky",
            ["set lucky", "act", "expect not lucky"],
            ["without `lucky`", "without `coins == coins`"],
            None,
        ),
        (
            "coins = (first of tray)'s worth",
            ["move opal to tray", "act", "expect coins == 1"],
            ["with the last in place of the first"],
            ["move (opal, ruby) to tray", "act", "expect coins == 1"],
        ),
        (
            "coins = coins divided by 2 rounded up",
            ["act", "expect coins == 2"],
            ["rounded down", "with 3 in place of 2"],
            ["coins = 7", "act", "expect coins == 4"],
        ),
        (
            "move ruby to top of tray",
            ["act", "expect ruby is in tray"],
            ["moved to the bottom"],
            ["move opal to tray", "act", "expect top of tray is ruby"],
        ),
    ],
)
def test_a_weak_test_misses_what_a_strong_one_catches(left, body, weak, changes, strong):
    rules = f"action act\n  {body}\n"
    assert left(rules, *weak) == changes
    assert not strong or left(rules, *strong) == []


def test_a_modifier_and_a_trigger_are_broken_too(left):
    rules = """\
        value luck: number = 0
        moment dawn
        rule R-1 "Luck"
          while in play
            luck += 2
          when dawn if lucky
            coins = 9
    """
    lines = ["set lucky", "announce dawn", "expect coins == 9", "expect luck >= 2"]
    assert sorted(left(rules, *lines)) == [
        "as if `lucky` always held",
        "with 1 in place of 0",
        "with 3 in place of 2",
    ]


def test_a_break_that_never_ends_is_caught(left):
    rules = "action drain\n  repeat while coins > 0\n    coins -= 1\n"
    assert left(rules, "drain", "expect coins == 0") == ["with 2 in place of 1"]


def test_a_question_inside_a_sum_is_still_asked_once(left):
    rules = """\
        action bid: number
          option "Low"
            answer 1
          option "High"
            answer 5
        action act
          coins = coins + bid
    """
    assert left(rules, 'will choose "High"', "act", "expect coins == 9") == ["with 2 in place of 1"]


def test_words_and_a_bots_score_are_left_whole(left):
    rules = """\
        define wealth: number = coins * 2
        define boast: number = coins + 1
        replace define score of <someone: player>: number = wealth + 1
        action act
          if coins > 2
            > You have {boast}.
    """
    assert left(rules, "act", "expect coins == 4") == []


def test_a_named_file_is_broken_alone_and_a_share_can_be_demanded(run):
    rules = "action act\n  coins = 7\n"
    tests = 'action rest\n  clear lucky\ntest "t"\n  act\n  expect coins == 7\n'
    assert run(rules, tests, "--min-caught", "100", path="r.quest")[0] == 0
    status, (mutation,) = run(rules, tests, "--min-caught", "70")
    assert (status, mutation["breaks"]) == (1, 3)
    assert [(each["line"], each["run"]) for each in mutation["survivors"]] == [(3, False)]


def test_nothing_is_broken_while_a_test_fails(run):
    assert run("", 'test "t"\n  expect coins == 7\n', "--mutate") == (1, [])
