import gc
import json
import random
from pathlib import Path

import pytest

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture
from questdeck_runtime.session.steps import RollStep
from questdeck_runtime.vm.state import State

FERRY = """\
story ferry
  flag wet
  counter coins from 0 to 99999

  chapter quay
    > The ferry waits.
    option "Swim" if wet
      end failed
    option "Wade out"
      set wet
      goto deck

  chapter deck
    > A sailor rattles a cup.
    option "Play dice"
      coins += d6
      goto deck
    option "Go ashore"
      end completed
"""


def graph(*edits):
    text = FERRY
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    compilation = compile_project(Project("ferry", Path(), (SourceFile("f.quest", "f", text),)))
    assert not compilation.failed, compilation.diagnostics
    return compilation.graph


def played(choices, **setup):
    game = Session(graph(), Setup(**setup))
    for choice in choices:
        game.choose(choice)
    return game


def history(game):
    return [step.key for step in game.steps[: game.position]]


def offers(game):
    return [offer.text for offer in game.state.choices()]


@pytest.fixture
def save(tmp_path):
    """On deck, wet, with 4 coins and a scripted 2 to come."""
    played("BA", rolls=[4, 2]).save(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_letters_in_either_case_and_keys_choose_alike():
    game = played("BAB")
    assert game.state.status == "completed"
    for choices in (["b", " a ", "b"], history(game)):
        assert capture(played(choices).state) == capture(game.state)


@pytest.mark.parametrize(
    ("before", "choice", "words"),
    [
        ("", "A", 'not on offer in chapter quay. Choose from: B "Wade out"'),
        ("B", "", "not on offer"),
        ("B", "A", "cannot roll 7"),
        ("BB", "A", "play is over"),
    ],
)
def test_a_refused_choice_changes_nothing(before, choice, words):
    game = played(before, rolls=[7])
    was = (capture(game.state), history(game))
    with pytest.raises(PlayError, match=words):
        game.choose(choice)
    assert (capture(game.state), history(game)) == was


def test_undo_always_gives_back_the_earlier_state():
    game, chance = played("B"), random.Random(0)
    earlier = []
    for _ in range(12):
        for _ in range(chance.randrange(90)):
            earlier.append(capture(game.state))
            game.choose("A")
        for _ in range(chance.randrange(len(earlier) + 1)):
            assert game.undo()
            assert capture(game.state) == earlier.pop()
    assert len(history(game)) == len(earlier) + 1


def test_undo_leaves_an_ending_and_stops_at_the_start():
    game = played("BB")
    assert [game.undo() for _ in range(3)] == [True, True, False]
    assert offers(game) == ["Wade out"]


def test_a_long_game_keeps_few_states():
    game = played("B" + "A" * 3000)
    machine = game.state.machine
    assert sum(type(o) is State and o.machine is machine for o in gc.get_objects()) < 30


def test_a_loaded_game_goes_on_with_the_same_chance_and_log(tmp_path):
    game = played("BAA", seed=2**70)
    game.save(tmp_path / "a.json")
    loaded = Session.load(tmp_path / "a.json")
    loaded.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    for each in (game, loaded):
        for choice in "AAAAB":
            each.choose(choice)
    assert loaded.state.read_log() == game.state.read_log()
    assert (history(loaded), loaded.notice) == (history(game), "")


def test_a_finished_game_loads_and_can_be_undone(tmp_path):
    played("BB").save(tmp_path / "a.json")
    game = Session.load(tmp_path / "a.json")
    assert (game.state.status, game.state.chapter.label) == ("completed", "deck")
    assert game.undo()
    assert offers(game) == ["Play dice", "Go ashore"]


def test_rolls_scripted_part_way_survive_undo_and_saving(save):
    game = Session.load(save)
    game.take(RollStep((6, 5)))
    game.choose("A")
    game.save(save)
    game = Session.load(save)
    assert (game.state.variables["coins"], game.state.rolls) == (10, (5,))
    assert game.undo()
    assert (game.state.variables["coins"], game.state.rolls) == (4, (6, 5))


NO_FLAG = [("  flag wet\n", ""), (" if wet", ""), ("      set wet\n", "")]
NEW_OPTION = '    option "Jump"\n      end failed\n    option "Play dice"'
NEW_CHAPTER = "  chapter hold\n    end ended\n  chapter deck"
NEW_STORY = "story cave\n  chapter 1\n    end ended\nstory ferry"


@pytest.mark.parametrize(
    "edits",
    [
        pytest.param([("A sailor rattles", "The cook\n    > shakes")], id="prose edited"),
        pytest.param([("  chapter deck", NEW_CHAPTER)], id="chapter added"),
        pytest.param([('    option "Play dice"', NEW_OPTION)], id="option inserted"),
        pytest.param([("story ferry", NEW_STORY)], id="story added"),
        pytest.param([("flag wet", "flag cold, wet")], id="variable added"),
        pytest.param(NO_FLAG, id="variable removed"),
    ],
)
def test_a_save_moves_on_to_edited_content(save, edits):
    edited = graph(*edits)
    game = Session.load(save, edited)
    assert (game.graph, game.notice, game.state.chapter.label) == (edited, "", "deck")
    assert game.state.variables["coins"] == 4
    game.choose(history(game)[-1])
    assert game.state.variables["coins"] == 6
    assert [game.undo() for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        pytest.param(
            [(FERRY[FERRY.index("  chapter deck") :], ""), ("goto deck", "end ended")],
            "deck",
            id="chapter deleted",
        ),
        pytest.param([("to 99999", "to 3")], "coins", id="counter narrowed"),
        pytest.param([("story ferry", "story barge")], "ferry", id="story renamed"),
    ],
)
def test_a_save_that_no_longer_fits_stays_on_its_own_graph(save, edits, reason):
    game = Session.load(save, graph(*edits))
    assert game.graph == graph()
    assert reason in game.notice
    game.choose("A")
    assert game.state.variables == {"wet": True, "coins": 6}


def test_undo_stops_at_the_load_when_the_past_would_play_differently(save):
    game = Session.load(save, graph(("+= d6", "+= d6 + 10")))
    assert (game.notice, game.state.variables["coins"]) == ("", 4)
    game.choose("A")
    assert game.state.variables["coins"] == 16
    assert [game.undo(), game.undo()] == [True, False]
    game.save(save)
    assert Session.load(save).state.variables["coins"] == 4


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda save: save.update(version=99), "newer questdeck"),
        (lambda save: save["graph"].update(version=99), "The graph inside .* newer questdeck"),
        (lambda save: save.update(save["graph"]), "is a questdeck graph, not a save"),
        (lambda save: save.pop("steps"), "lacks `steps`"),
        (lambda save: save["setup"].update(seed="x"), r"\$\.setup\.seed"),
        (lambda save: save["setup"].update(players=9), "damaged.*not 9"),
        (lambda save: save["setup"].update(bots={"1": "greedy"}), "damaged.*no seat 2"),
        (lambda save: save["snapshot"].update(frames=[]), "damaged"),
        (lambda save: save["snapshot"]["values"].update({"ferry/coins": -1}), "damaged.*coins"),
        (lambda save: save["snapshot"]["values"].pop("ferry/wet"), "damaged.*wet"),
    ],
)
def test_a_bad_save_says_what_is_wrong(save, damage, words):
    document = json.loads(save.read_bytes())
    damage(document)
    save.write_text(json.dumps(document))
    with pytest.raises(QuestdeckError, match=words):
        Session.load(save, graph())


def test_a_cut_missing_or_misnamed_save(save):
    save.write_bytes(save.read_bytes()[:-40])
    for path, words in [(save, "cut short"), (save.parent, "a folder"), ("gone", "Cannot read")]:
        with pytest.raises(QuestdeckError, match=words):
            Session.load(path)
