"""The example project is sound, and is all that the README says it is."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from click.testing import CliRunner

import questdeck
from questdeck.main import cli

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def away_from_any_folder_called_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_has_no_faults():
    assert questdeck.check("examples") == []


@pytest.mark.parametrize(
    ("choices", "rolls", "ending"),
    [
        ("A B B C A C A A A F", [6, 6, 6, 6], "completed"),
        ("B", [], "ended"),
        ("A C B B B B", [1, 1, 1, 1], "failed"),
    ],
)
def test_each_ending_has_a_route(choices, rolls, ending):
    game = questdeck.load("examples").start(rolls=rolls)
    for letter in choices.split():
        game.choose(letter)
    assert game.status == ending


def test_a_careful_player_needs_no_luck():
    result = CliRunner().invoke(cli, ["odds", "examples", "--format", "json"])
    (story,) = json.loads(result.stdout)["stories"]
    assert story["outcomes"]["completed"]["best"] == "1"


def test_the_example_game_is_the_one_that_its_page_builds():
    page = (ROOT / "docs" / "first-game.md").read_text(encoding="utf-8")
    built = defaultdict(str)
    for name, body in re.findall(r"^```(?:quest|yaml) (\S+).*?\n(.*?)^```$", page, re.M | re.S):
        built[ROOT / "content" / "examples" / name] += body
    shipped = (ROOT / "content" / "examples" / "rock-pools").iterdir()
    assert built == {file: file.read_text(encoding="utf-8") for file in shipped}
    assert questdeck.check("examples/rock-pools") == []
    assert CliRunner().invoke(cli, ["fmt", "--check", "examples/rock-pools"]).exit_code == 0


@pytest.mark.parametrize("command", [["test"], ["fmt", "--check"]])
@pytest.mark.parametrize("game", ["tin-hill", "wreck-sale"])
def test_the_small_games_are_sound(game, command):
    result = CliRunner().invoke(cli, [*command, f"examples/{game}"])
    assert result.exit_code == 0, result.output
