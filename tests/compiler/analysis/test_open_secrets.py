"""The `open-secret` warning, and odds that use nothing secret."""

import json

import pytest
from click.testing import CliRunner

import questdeck
from questdeck.main import cli

HEAD = """\
ruleset r
  players: 2
kind card
card ace "Ace"
card king "King"
words sign: rock, paper
hidden variable secret: number
extend kind player
  private zone hand of card
  private variable plan: number
  private variable shape: sign
  private variable target: thing
  counter points from 0 to 9
action note <n: number>
  your plan = n
"""


def lines_warned(tmp_path, turn, head=HEAD):
    body = "".join(f"  {line}\n" for line in turn.splitlines())
    (tmp_path / "r.quest").write_text(f"{head}replace action take a turn\n{body}  end the game\n")
    found = questdeck.check(tmp_path / "r.quest")
    assert not [each for each in found if each.code in ("syntax", "type", "unknown-phrase")]
    return [each.line - head.count("\n") - 1 for each in found if each.code == "open-secret"]


@pytest.mark.parametrize(
    "turn",
    [
        'option "Bid {n}" for each n in (1, 2)\n  your plan = n',
        'option "Rock"\n  your shape = rock\noption "Paper"\n  your shape = paper',
        'option "Low"\n  note 1\noption "High"\n  note 2',
        'option "Keep {your plan}"\noption "Pass"',
        "pick n from (1, 2)\nlet twice = n * 2\nsecret += twice",
        "pick n from (1, 2)\nnote n",
        "pick n from (1, 2)\nif n == 2\n  your shape = paper",
        "pick victim from players\nyour target = victim",
    ],
)
def test_an_open_choice_that_gives_a_secret_away_is_reported_once(tmp_path, turn):
    assert lines_warned(tmp_path, turn) == [1]


@pytest.mark.parametrize(
    "turn",
    [
        'choose, in secret\noption "Bid {n}" for each n in (1, 2)\n  your plan = n',
        "for each one in players, all at once\n  pick n from (1, 2)\n  one's plan = n",
        "pick card from your hand\nyour target = card",
        'option "Roll"\n  your plan = d6\noption "Pass"',
        'option "Forget"\n  your plan = 0\noption "Pass"',
        'option "Copy"\n  your plan = secret\noption "Pass"',
        'choose "You plan {your plan}."\noption "Go"\n  your points = 1\noption "Pass"',
        "pick n from (1, 2)\nyour points = n\nyour plan = 3",
        "pick n from (1, 2)  # allow: open-secret\nyour plan = n",
    ],
)
def test_other_choices_are_not(tmp_path, turn):
    assert lines_warned(tmp_path, turn) == []


def test_a_game_for_one_has_nobody_to_tell(tmp_path):
    alone = HEAD.replace("players: 2", "players: 1")
    assert lines_warned(tmp_path, "pick n from (1, 2)\nyour plan = n", alone) == []


GUESS = "pick said from (1, 2, 3)\nif said == secret\n  end completed\nend failed"


@pytest.mark.parametrize(
    ("lines", "best"),
    [
        (f"secret = d3\n{GUESS}", "1/3"),
        (f"let n = d3\n> It is {{n}}.\nsecret = n\n{GUESS}", "1"),
        (f"your plan = d3\nsecret = your plan\n{GUESS}", "1"),
        (f"pick n from (1, 2, 3) by last of players, in secret\nsecret = n\n{GUESS}", "1/3"),
        (f"pick n from (1, 2, 3), in secret\nsecret = n\n{GUESS}", "1"),
        (
            "for each one in reverse of players, all at once\n  pick n from (1, 2, 3)\n"
            "  one's points = n\nif your points == (last of players)'s points\n"
            "  end completed\nend failed",
            "1/3",
        ),
    ],
)
def test_the_best_player_knows_no_secret(tmp_path, lines, best):
    chapter = "".join(f"    {line}\n" for line in lines.splitlines())
    (tmp_path / "r.quest").write_text(HEAD)
    (tmp_path / "s.quest").write_text(f"use r\nstory s\n  chapter 1\n{chapter}")
    result = CliRunner().invoke(cli, ["odds", str(tmp_path), "--format", "json"])
    (story,) = json.loads(result.stdout)["stories"]
    assert story["outcomes"]["completed"]["best"] == best
