"""Each ruleset's starter project is sound, tested and playable, away from the checkout."""

import json

import pytest
from click.testing import CliRunner

from questdeck.main import cli
from questdeck_compiler.project.resources import content_folder

RULESETS = sorted(folder.parent.name for folder in content_folder().glob("*/starter"))


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_new_project_checks_tests_and_plays(ruleset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in (
        f"new mine --ruleset {ruleset}",
        "check --strict mine",
        "test mine",
        "play mine --players 2 --bots 2 --seed 1 --format json",
    ):
        result = CliRunner().invoke(cli, command.split())
        assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["status"] == "finished"
