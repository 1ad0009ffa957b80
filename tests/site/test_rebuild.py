"""A second build keeps what it can, and gives the very site that a first build would."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from questdeck.main import cli

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>'
FILES = {
    "questdeck.yaml": "name: shed\ntitle: The Shed\n",
    "dot.svg": PICTURE,
    "rules.quest": """
ruleset shed "Shed"
  players: 1
kind tool
  weight: number = 1
  mate: optional tool
moment dusk falls
rule S-1 "Rest"
  action rest
    says "Have a rest."
""",
    "cards.quest": """
use shed
tool axe "Axe"
  mate: saw
tool bar "Bar"
  art: "dot.svg"
tool hoe "Hoe"
  art: "missing.png"
tool pin "Pin"
  when dusk falls
    rest
tool saw "Saw"
tool zip "Zip"
  weight: 3
""",
    "dig.quest": """
use shed
story dig
  chapter 1
    > You find {saw}.
    rest
    end completed
""",
}
EDITS = [
    ("cards.quest", '"Saw"', '"Bow Saw"'),
    ("cards.quest", "  weight: 3\n", '  weight: 4\ntool awl "Awl"\n  mate: pin\n'),
    ("cards.quest", 'tool awl "Awl"\n  mate: pin\n', ""),
    ("rules.quest", "S-1", "S-2"),
    ("rules.quest", "kind tool\n", "kind tool\n  > A thing to work with.\n"),
    ("dig.quest", "{saw}", "{zip}"),
    ("dot.svg", 'r="4"', 'r="3.5"'),
    ("questdeck.yaml", "The Shed", "The Barn"),
]


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shed").mkdir()
    for name, text in FILES.items():
        Path("shed", name).write_text(text)

    def run(out, *options, cache=True):
        home = str(tmp_path / "home")
        env = {"QUESTDECK_NO_CACHE": "" if cache else "1", "HOME": home, "XDG_CACHE_HOME": home}
        result = CliRunner().invoke(cli, ["site", "shed", "--out", out, *options], env=env)
        assert result.exit_code == 0, result.output
        files = {f.relative_to(out): f.read_bytes() for f in Path(out).rglob("*") if f.is_file()}
        return files, result.output.count("missing.png")

    return run


def edit(name, old, new):
    file = Path("shed", name)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_each_edit_gives_the_site_and_the_warnings_of_a_first_build(build):
    before = build("out")
    assert before[1]
    for change in EDITS:
        edit(*change)
        shutil.rmtree("fresh", ignore_errors=True)
        after = build("out")
        assert after == build("fresh", cache=False) != before, change
        before = after
    assert build("out", "--no-spoilers") == build("fresh", "--no-spoilers", cache=False)


def test_only_what_changed_or_was_touched_is_written_again(build):
    def times():
        return {file.stem: file.stat().st_mtime_ns for file in Path("out/cards").iterdir()}

    build("out")
    before = times()
    Path("out/cards/axe.html").write_text("scribble")
    Path("out/cards/hoe.html").unlink()
    edit("cards.quest", "weight: 3", "weight: 4")
    assert build("out") == build("fresh", cache=False)
    assert {card for card, time in times().items() if time != before[card]} == {"axe", "hoe", "zip"}


def test_the_odds_of_a_story_in_a_game_are_worked_out_on_request(build):
    page = Path("stories/dig.html")
    assert b"100%" not in build("out")[0][page].partition(b'id="story-odds"')[2]
    assert b">100%<" in build("out", "--odds")[0][page]
