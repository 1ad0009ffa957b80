"""Playtests and saves of release 0.1.0 open whole, even after the bundled rules have changed.

Each file in `fixtures/release-0.1.0` holds what that release saved, the user's project if there is
one, and the position and the log that the release itself showed.
"""

import hashlib
import json
import lzma
import re
import shutil
from pathlib import Path

import pytest
from compatibility.add_fixtures import FIXTURES, position

import questdeck
from questdeck_compiler.load import open_paths
from questdeck_compiler.lower import library
from questdeck_compiler.project import resources
from questdeck_compiler.saves.packed_rules import ARCHIVE, original_graph
from questdeck_compiler.saves.resume import resume_file
from questdeck_runtime.session.playtest import FORMAT, Playtest, resume_playtest
from questdeck_runtime.session.session import Session
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.table import Table

STORED = FIXTURES / "release-0.1.0"
CASES = sorted(file.name.removesuffix(".json.xz") for file in STORED.iterdir())
PLAYTESTS = [case for case in CASES if case.endswith(".playtest")]
ON_OLD_RULES = "bundled content of questdeck 0.1.0"


def unpack(case):
    """Write the project, and the saved file as `old.json`, into the current folder."""
    record = json.loads(lzma.decompress((STORED / f"{case}.json.xz").read_bytes()))
    for name, text in record["files"].items():
        Path(record["path"]).mkdir(exist_ok=True)
        Path(record["path"], name).write_text(text, encoding="utf-8")
    Path("old.json").write_text(record["saved"], encoding="utf-8")
    return record


def reword_options(text):
    return re.sub(r'(?m)^( +option ")', r"\1Now: ", text)


def change_decks_and_values(text):
    value = r"(?m)^(  (?:copies|capacity|pearls|strength): )(\d+)"
    return re.sub(value, lambda found: f"{found[1]}{int(found[2]) + 1}", text)


def count_turns_twice(text):
    return text.replace("turn-number += 1", "turn-number += 2")  # in the prelude


def change_everything(text):
    return count_turns_twice(reword_options(change_decks_and_values(text)))


def reword_prose(text):
    return re.sub(r"(?m)^( +> )(?=\w)", r"\1Well. ", text)


@pytest.fixture
def change_bundled(tmp_path, monkeypatch):
    """Have questdeck ship an edited copy of 0.1.0's content and prelude, as a later release may."""

    def change_bundled(edit):
        later = tmp_path / "later"
        shutil.unpack_archive(ARCHIVE, later)
        for file in later.rglob("*.quest"):
            file.write_text(edit(file.read_text(encoding="utf-8")), encoding="utf-8")
        shipped = {"content": later / "content", "schemas": resources.schemas_folder()}
        monkeypatch.setattr(resources, "_shipped", shipped.get)
        monkeypatch.setattr(library, "PRELUDE", next(later.rglob("prelude.quest")))

    return change_bundled


def assert_whole(session, record):
    """It is at its last step, with all of its log, and can go back to its start and return."""
    game = questdeck.Game(session)
    assert (session.position, position(game)) == (record["steps"], record["position"])
    assert len(game.log(seat=0)) == len(record["log"])
    session.go_to(0)
    session.go_to(record["steps"])
    assert position(game) == record["position"]


def table_with(record):
    table = Table([record["path"]], m.Setup())
    table.load(Path("old.json").read_bytes())
    return table


def fields_added_since(record, session):
    """Those that the bundled content of 0.1.0 did not have, each at its starting value."""
    original = original_graph(open_paths([record["path"]]).project)
    if original is None:
        return {}
    old, new = Session(original, session.setup).state.machine.world, session.state.machine.world
    return {key: new.initial[slot] for key, slot in new.slots.items() if key not in old.slots}


@pytest.mark.parametrize("case", CASES)
def test_it_opens_whole_on_this_release(case):
    record = unpack(case)
    session = table_with(record).game
    record["position"]["view"] |= fields_added_since(record, session)
    assert_whole(session, record)


@pytest.mark.parametrize("case", PLAYTESTS)
def test_a_playtest_opens_whole_after_options_decks_values_and_prelude_change(case, change_bundled):
    change_bundled(change_everything)
    record = unpack(case)
    table = table_with(record)
    assert_whole(table.game, record)
    assert [entry.text for entry in table.game.state.read_log(0)] == record["log"]
    assert (table.notice.level, ON_OLD_RULES in table.notice.text) == ("warning", True)
    assert table.shown("all", 10).step == record["steps"]

    Path("new.json").write_bytes(table.game.dump())
    assert_whole(resume_file("new.json", None), record)


@pytest.mark.parametrize(
    ("case", "edit"),
    [
        ("rock-pools.playtest", count_turns_twice),
        ("own-neverland-story.playtest", change_decks_and_values),
    ],
)
def test_steps_that_run_to_their_end_on_changed_rules_are_not_trusted(case, edit, change_bundled):
    change_bundled(edit)
    record = unpack(case)
    opened = open_paths([record["path"]])
    playtest = FORMAT.decode(record["saved"].encode(), "it", Playtest)
    astray = resume_playtest(playtest, opened.graph, None)
    assert astray.position == record["steps"]
    assert position(questdeck.Game(astray)) != record["position"]
    assert_whole(resume_file("old.json", opened), record)


@pytest.mark.parametrize("case", ["dead-letter.playtest", "own-ooo-mission.playtest"])
def test_a_playtest_moves_on_to_rules_on_which_it_comes_out_the_same(case, change_bundled):
    change_bundled(reword_prose)
    record = unpack(case)
    table = table_with(record)
    assert (table.notice.text, table.game.graph) == ("Loaded the game.", table.latest.graph)
    assert_whole(table.game, record)


@pytest.mark.parametrize("case", ["own-ooo-mission.playtest", "bots-and-rolls.save"])
def test_play_and_the_api_open_it_too(case, change_bundled, run):
    record = unpack(case)
    change_bundled(change_everything if case in PLAYTESTS else reword_prose)
    game = questdeck.load(record["path"]).resume("old.json")
    assert position(game) == record["position"]
    assert game.undo()

    result = run(f"play {record['path']} --load old.json --save new.json --format json")
    offered = [option["id"] for option in json.loads(result.stdout)["options"]]
    assert offered == record["position"]["options"]
    assert (ON_OLD_RULES in result.stderr) == (case in PLAYTESTS)
    assert json.loads(Path("new.json").read_bytes())["version"] > 1
    assert_whole(resume_file("new.json", None), record)


def test_a_project_that_the_changed_rules_break_still_opens_its_playtest(change_bundled):
    change_bundled(lambda text: re.sub(r"\bresistance\b", "defence", text))
    record = unpack("own-ooo-mission.playtest")
    table = table_with(record)
    assert table.latest.opened.errors
    assert_whole(table.game, record)


def test_a_playtest_stops_at_a_choice_that_its_own_project_has_lost():
    record = unpack("own-ruleset.playtest")
    rules = Path("pools/rules.quest")
    rules.write_text(rules.read_text().replace("Go home", "Leave"))
    table = table_with(record)
    assert re.match(r"The replay stopped after \d of 13 steps. .*“Go home”", table.notice.text)
    rules.write_text(record["files"]["rules.quest"])
    table.reload()
    assert_whole(table.game, record)


def test_a_save_keeps_its_bots_its_large_seed_and_its_forced_rolls():
    unpack("bots-and-rolls.save")
    session = resume_file("old.json", None)
    assert (session.setup.bots, session.setup.seed) == ({1: "random", 2: "random"}, 2**70)
    assert session.state.rolls == (5,)
    assert session.undo(seat=0)
    assert session.state.rolls == (3, 4)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"bots":2', '"bots":2000000000'), ('"bots":2', '"bots":"2"'), ('"history"', '"past"')],
)
def test_a_damaged_save_of_version_1_is_refused(old, new):
    Path("old.json").write_text(unpack("bots-and-rolls.save")["saved"].replace(old, new))
    with pytest.raises(questdeck.QuestdeckError, match="not shaped as version 1 should be"):
        questdeck.Game.load("old.json")


def test_a_playtest_without_its_project_says_what_is_needed(refused):
    unpack("dead-letter.playtest")
    assert "holds no content. Name its project too" in refused("play --load old.json")


def test_the_packed_rules_never_change():
    digest = hashlib.sha256(ARCHIVE.read_bytes()).hexdigest()
    assert digest == "509cc258ce54e46de480a3c92d499253953cf4e2ae2acc54e2f41797dff22a50"
