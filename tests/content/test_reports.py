"""The simulations that the bundled games publish."""

import json

import pytest

from questdeck_compiler.load import open_paths
from questdeck_compiler.project.resources import content_folder

REPORTS = sorted(content_folder().glob("*/reports/*.json"))


def test_every_mission_of_ooo_has_a_report():
    missions = {layer.id for layer in open_paths(["ooo"]).graph.missions}
    assert {path.stem for path in REPORTS} == missions | {"competitive"}


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_each_character_wins_within_a_third_of_its_fair_share(path):
    report = json.loads(path.read_bytes())
    assert report["finished"] >= 0.98 * report["games"] >= 0.98 * 2000
    assert len(report["characters"]) >= 5
    for character in report["characters"]:
        assert character["rate"] == pytest.approx(report["fair_share"], rel=1 / 3)
