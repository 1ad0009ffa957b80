import pickle

import pytest

import questdeck


def test_the_public_names():
    assert sorted(questdeck.__all__) == [
        *("Content", "ContentError", "Diagnostic", "Game", "LogEntry", "Option"),
        *("PlayError", "QuestdeckError", "Question", "Run", "Witness", "check", "load"),
    ]
    assert all(getattr(questdeck, name).__doc__ for name in questdeck.__all__)
    assert not hasattr(questdeck, "Graph")


def test_check_takes_one_path_or_several(ferry, lost):
    assert questdeck.check(ferry) == questdeck.check("ferry.quest") == []
    (fault,) = questdeck.check([ferry, lost.absolute()])
    assert (fault.code, fault.file) == ("unknown-chapter", str(lost.absolute()))
    assert (fault.line, fault.column, fault.end_column) == (3, 10, 16)


def test_a_witness_replays(cave):
    (fault,) = questdeck.check(cave)
    game = questdeck.load(cave).start(fault.witness.story, rolls=fault.witness.rolls)
    for letter in fault.witness.choices:
        game.choose(letter)
    assert (game.status, game.chapter) == ("stuck", "mouth")


def test_load_refuses_errors_and_carries_them(lost):
    with pytest.raises(questdeck.ContentError, match=r"lost\.quest:3:10: error\[") as raised:
        questdeck.load(lost)
    assert list(raised.value.diagnostics) == questdeck.check(lost)
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics == raised.value.diagnostics


@pytest.mark.parametrize("paths", [[], "missing.quest"])
@pytest.mark.parametrize("name", ["check", "load"])
def test_nothing_to_read_is_an_error(name, paths):
    with pytest.raises(questdeck.QuestdeckError):
        getattr(questdeck, name)(paths)


def test_stepping_through_a_game(ferry):
    content = questdeck.load(ferry)
    assert (content.name, content.stories) == ("ferry", ("ferry",))
    game = content.start(rolls=[5])
    assert (game.status, game.seat, game.chapter) == ("waiting", 0, "1")
    assert [option.text for option in game.options] == ["Buy a ticket", "Keep your money"]
    game.choose(game.options[1])
    with pytest.raises(questdeck.PlayError):
        game.choose("A")
    seen = len(game.log())
    game.choose("B")
    assert [entry.kind for entry in game.log(start=seen)] == ["choice", "roll"]
    assert (game.status, game.seat, game.options) == ("completed", None, ())
    assert [game.undo(), game.undo(), game.undo()] == [True, True, False]
    assert game.variables == {"ticket": False, "coins": 2}


def test_saving_and_resuming(ferry):
    content = questdeck.load(ferry)
    game = content.start()
    game.choose("A")
    game.save("s.json")
    for resumed in (content.resume("s.json"), questdeck.Game.load("s.json")):
        assert (resumed.options, resumed.variables) == (game.options, game.variables)
        assert resumed.notice == ""
