"""Files that earlier versions wrote. If one fails, change the code or add a migration."""

import json
import lzma

import pytest
from compatibility.add_fixtures import FIXTURES, TODAY, add, position, shapes

import questdeck
from questdeck_runtime.session.session import Session

RECORDS = sorted(FIXTURES.glob("*/*.record.json.xz"))
WITH_PLAYTESTS = [file for file in RECORDS if "playtest" in file.parent.name]


def name_of(file):
    return f"{file.parent.name}/{file.name.split('.')[0]}"


@pytest.fixture
def stored(request, tmp_path):
    def stored(sort):
        packed = request.param.with_name(request.param.name.replace(".record.", f".{sort}."))
        (tmp_path / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
        return tmp_path / packed.stem

    return stored


@pytest.fixture
def record(stored):
    return json.loads(stored("record").read_bytes())


def played_on(game, choices):
    for choice in choices:
        game.choose(choice)
    return position(game)


@pytest.mark.parametrize("stored", RECORDS, ids=name_of, indirect=True)
def test_a_graph_plays_to_its_recorded_end(stored, record):
    game = questdeck.load(stored("graph")).start(seed=record["seed"])
    assert played_on(game, record["choices"]) == record["end"]


@pytest.mark.parametrize("stored", RECORDS, ids=name_of, indirect=True)
def test_a_save_plays_on_to_its_recorded_end(stored, record):
    game = questdeck.Game.load(stored("save"))
    assert position(game) == record["middle"]
    assert game.undo()
    assert played_on(game, record["choices"][record["saved_at"] - 1 :]) == record["end"]


@pytest.mark.parametrize("stored", WITH_PLAYTESTS, ids=name_of, indirect=True)
def test_a_playtest_replays_on_its_built_graph_to_where_it_was_saved(stored, record):
    game = questdeck.load(stored("graph")).resume(stored("playtest"))
    assert (position(game), game.notice) == (record["middle"], "")


@pytest.mark.parametrize("packed", sorted(FIXTURES.glob("*/designer.save.json.xz")), ids=name_of)
def test_a_save_keeps_its_bot_and_the_designers_steps(packed):
    session = Session.loads(lzma.decompress(packed.read_bytes()), packed.name)
    recorded = lzma.decompress(packed.with_name("designer.position.json.xz").read_bytes())
    assert position(questdeck.Game(session)) == json.loads(recorded)
    assert (session.earliest, session.position, session.people) == (0, 4, [])


def test_a_format_changes_only_with_its_version():
    """An older Questdeck would call the file damaged, when it should ask to be upgraded."""
    assert TODAY.is_dir(), "Run tests/compatibility/add_fixtures.py."
    assert shapes() == (TODAY / "shapes.txt").read_text(encoding="utf-8").splitlines()


def test_fixtures_are_never_written_again(tmp_path):
    with pytest.raises(SystemExit, match="raise its version"):
        add(tmp_path)
