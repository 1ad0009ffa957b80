"""`check --coverage`: its report, its exit status, and its cache."""

import json

import pytest

from questdeck.output.check.advice import play_command
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.play import campaign, jobs
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.check.report import check_paths

# Too many cards to list, and a vault that play must be steered to.
RULES = """\
ruleset mine
kind ore
ore coal "Coal"
  copies: 120
hidden zone seam of ore
zone cart of ore
setting depth: number = 3
replace action set up the game
  shuffle every ore into seam
replace action take a turn
  option "Dig"
    move top of seam to cart
  option "Tip the cart"
    remove cards in cart
  option "Explore"
    read cave's opening
"""
STORY = """\
use mine
story cave
  chapter mouth
    option "Sell the coal" if count of cart == 20
      > Sold.
      winners = players
      end the game
    option "Leave"
    end ended
"""


@pytest.fixture
def mine(write):
    write("mine/questdeck.yaml", "")
    write("mine/rules.quest", RULES)
    return write("mine/cave.quest", STORY)


def rows(cache=None):
    report = check_paths(["mine"], cache=cache, coverage=lambda done, total: None)
    return {(row.kind, row.line): row for row in report.coverage if row.file.endswith("cave.quest")}


def test_json_has_a_row_for_each_part_of_a_story_that_stands_alone(run, ferry):
    found = json.loads(run("check ferry.quest --coverage --format json").stdout)["coverage"]
    assert {tuple(row) for row in found} == {("kind", "file", "line", "verdict", "witness")}
    assert {row["verdict"] for row in found} == {"shown"}
    assert len(found) == 11
    failure = next(row for row in found if row["line"] == 22)
    assert failure["kind"] == "ending" and failure["witness"]["rolls"][0] < 5
    assert "coverage" not in json.loads(run("check ferry.quest --format json").stdout)


def test_a_witness_in_a_large_game_replays(run, mine, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(play=400))
    command = play_command("mine", rows()["option", 4].witness)
    assert "Sold." in run(command.removeprefix("questdeck ")).stdout


def test_a_share_that_is_not_reached_fails_the_run(run, write, monkeypatch):
    monkeypatch.setattr(campaign, "_ROUNDS", ((1, 1),))
    turn = "replace action take a turn\n  if depth == 77\n    > Deep.\n  end the game\n"
    write("deep.quest", "ruleset deep\nsetting depth: number = 3\n" + turn)
    shown = run("check deep.quest --coverage").stdout
    assert "deep.quest:4: if depth == 77" in shown and "Decided 0 of 1 part (0%)." in shown
    assert "Less than 50%" in run("check deep.quest --min-decided 50", status=1).stderr
    assert "`--coverage` plays for longer" in run("check deep.quest").stdout


def test_after_an_edit_the_cached_plays_are_played_again(mine, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(play=400))
    cache = Cache()
    before = {key: row.verdict for key, row in rows(cache).items()}
    assert set(before.values()) == {"shown"}
    mine.write_text(mine.read_text().replace("> Sold.", "> Sold for {count of cart}."))
    monkeypatch.setattr(campaign, "_ROUNDS", ())
    monkeypatch.setattr(campaign, "_MENDING", ())
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(play=10))
    assert {key: row.verdict for key, row in rows(cache).items()} == before
    assert rows()["option", 4].verdict == "undecided"


GALLERY = """\
use mine
story cave
  chapter mouth
    option "Go down"
      goto shaft
    option "Go up"
      goto loft
  chapter shaft
    > Dark.
    option "Wade"
      goto lake
    option "Turn back"
      end ended
  chapter loft
    > Dry.
    end ended
  chapter lake
    option "Swim"
      winners = players
      end the game
    option "Row"
    end completed
"""


@pytest.fixture
def edited(mine, monkeypatch):
    """Checks the gallery, and gives a way to check it after an edit, with no search to help."""
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(play=400))
    mine.write_text(GALLERY)
    cache = Cache()
    assert {row.verdict for row in rows(cache).values()} == {"shown"}
    monkeypatch.setattr("questdeck_compiler.analysis.play.search.Search.pursue", lambda *_: None)
    monkeypatch.setattr("questdeck_compiler.analysis.play.search.Search.wander", lambda *_: None)

    def check(old, new, file=mine):
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        return check_paths(["mine"], cache=cache, coverage=lambda done, total: None)

    return check


def verdicts(report):
    return {row.verdict for row in report.coverage}


@pytest.mark.parametrize(
    ("file", "old", "new", "opens_loft"),
    [
        ("cave", "> Dry.", "> Dusty.", set()),
        ("cave", "> Dry.", "move top of seam to cart", {True}),
        ("cave", "story cave", "story cave\n  flag lit", {True, False}),
        ("rules", "copies: 120", "copies: 121", {True, False}),
    ],
)
def test_only_the_plays_that_an_edit_can_change_are_played_again(
    edited, mine, monkeypatch, file, old, new, opens_loft
):
    replayed, evidence = [], jobs.Replayer.evidence

    def noting(self, scripts, **more):
        replayed.extend(scripts)
        return evidence(self, scripts, **more)

    monkeypatch.setattr(jobs.Replayer, "evidence", noting)
    assert verdicts(edited(old, new, mine.with_stem(file))) == {"shown"}
    assert {"cave/loft" in script.chapters() for script in replayed} == opens_loft


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> Dark.", 'pick lamps from (1, 2) asking "How many lamps?"'),
        ('option "Wade"', 'option "Paddle"'),
    ],
    ids=["a new question", "new words"],
)
def test_a_cached_play_is_fitted_to_an_edit(edited, run, old, new):
    report = edited(old, new)
    assert verdicts(report) == {"shown"}
    (row,) = (each for each in report.coverage if '"Row"' in each.source_line)
    assert "Row" in run(play_command("mine", row.witness).removeprefix("questdeck ")).stdout


def test_a_cached_play_finds_a_fault_that_an_edit_brings_in(edited):
    report = edited("> Dark.", "> {1 divided by (count of cart - count of cart) rounded up}")
    assert "play-fails" in {each.code for each in report.diagnostics}
    assert {row.verdict for row in report.coverage if '"Row"' in row.source_line} != {"shown"}


def test_the_number_of_workers_changes_no_row(mine, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(play=40))
    here = rows()
    monkeypatch.setattr(jobs, "_WORTH_SHARING", 0)
    assert rows() == here
