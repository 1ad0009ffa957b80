import json
from pathlib import Path

import pytest
from commands import cave, ferry, in_empty_folder, lost, refused, run, write  # noqa: F401

DUEL = (Path(__file__).parent / "duel.quest").read_text(encoding="utf-8")


@pytest.fixture
def duel(write):  # noqa: F811
    """Writes the small game, with each old text replaced by the new."""

    def duel(old="", new=""):
        assert old in DUEL
        return write("duel/duel.quest", DUEL.replace(old, new) if old else DUEL)

    duel()
    return duel


@pytest.fixture
def simulate(run, duel):  # noqa: F811
    def simulate(options="", status=0, path="duel"):
        return json.loads(
            run(f"simulate {path} --jobs 1 --format json {options}", "", status).stdout
        )

    return simulate
