"""The site calls a report out of date unless its fingerprint is the game's."""

import pytest

from questdeck_compiler.load import open_paths
from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.simulation.fingerprint import fingerprint


@pytest.mark.parametrize("game", ["neverland", "ooo"])
def test_the_bundled_reports_are_current(game):
    graph = open_paths([str(content_folder() / game)]).graph
    reports = sorted((content_folder() / game / "reports").glob("*.json"))
    assert reports
    for report in reports:
        assert fingerprint(graph, report.stem) in report.read_text(encoding="utf-8")
