"""What a bundled game tells its players, which a `test` block cannot expect."""

import json

from click.testing import CliRunner

from questdeck.main import cli

# A failure is how a test shows its log.
AXE_BASS = """use ooo
for tests only
extend mission dungeon
use fixtures of dungeon

test "shows its log"
  enter the plain dungeon
  otherwise choose "Stay", "Use Axe Bass"
  as plain-hero
    reach level 2
    gain axe-bass
    reveal plain-cliff here
    fight the foe here
    expect plain-cliff is not in your trophies
"""


def test_the_axe_bass_is_not_said_to_fail(tmp_path):
    (file := tmp_path / "axe.quest").write_text(AXE_BASS, encoding="utf-8")
    report = json.loads(CliRunner().invoke(cli, ["test", str(file), "--format", "json"]).stdout)
    log = " ".join(report["tests"][0]["failure"]["log"])
    assert "Plain Hero strikes first" in log
    assert "Plain Hero defeats Plain Cliff" in log
    assert "fails" not in log
