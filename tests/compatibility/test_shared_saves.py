"""`play`, the table and the API each load what the others wrote, with its past."""

import json
from pathlib import Path

import pytest
from commands import FERRY
from rulesets import MARKET

import questdeck
from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.snapshot import capture
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.table import Table

TALE = 'story tale\n  chapter 1\n    option "Pay"\n      your coins += d6\n    option "Go"\n'
TALE += '    option "Linger"\n      > You linger.\n    end ended\n'
TEXTS = {"story": FERRY, "game": f"{MARKET}\n{TALE}"}
PATH = "played.quest"
SAVE = Path("game.json")


def table_at(**setup):
    return Table([PATH], m.Setup(seed=1, **setup))


def choose_first(table, times=1):
    for _ in range(times):
        table.choose(m.Choose(0))
        while table.bot_is_due:
            table.play_bot()


# Each writer saves a game that waits for a person, and gives the ids of the options on offer.


def by_play(run, sort):
    more = "--choices A" if sort == "story" else "--players 3 --bots 2 --choices A,A,A"
    result = run(f"play {PATH} --seed 1 {more} --save {SAVE} --format json")
    return [option["id"] for option in json.loads(result.stdout)["options"]]


def by_api(run, sort):
    game = questdeck.load(PATH).start(seed=1)
    for _ in range(1 if sort == "story" else 3):
        game.choose("A")
    game.save(SAVE)
    return [option.id for option in game.options]


def by_table(run, sort, designer=False):
    table = table_at(seats=() if sort == "story" else ("random", "person", "greedy"))
    while table.bot_is_due:
        table.play_bot()
    if designer and sort == "story":
        table.intervene(AssignStep("ferry/coins", 3))
        table.intervene(JumpStep("ferry", "1"))
    elif designer:
        table.intervene(AssignStep("player:2.coins", 9))
        table.intervene(JumpStep("tale", "1"))
    if designer:
        table.intervene(RollStep((6, 5)))
    choose_first(table, 1 if sort == "story" else 3)
    SAVE.write_bytes(table.game.dump())
    return [offer.key for offer in table.game.state.choices()]


def by_designer(run, sort):
    return by_table(run, sort, designer=True)


@pytest.fixture(params=TEXTS)
def sort(request, write):
    write(PATH, TEXTS[request.param])
    return request.param


@pytest.fixture(params=[by_play, by_api, by_table, by_designer])
def offered(request, run, sort):
    return request.param(run, sort)


def steps_in(file):
    return json.loads(Path(file).read_bytes())["steps"]


def test_the_table_loads_it_undoes_it_and_writes_it_again(offered):
    table = table_at()
    table.load(SAVE.read_bytes())
    assert table.notice.text == "Loaded the game."
    assert [offer.key for offer in table.game.state.choices()] == offered
    assert table.game.dump() == SAVE.read_bytes()
    table.undo()
    assert table.shown("all", 1).ahead > 0
    table.rewind(0)
    table.rewind(len(steps_in(SAVE)))
    assert table.game.dump() == SAVE.read_bytes()


def test_the_api_loads_it_undoes_it_and_writes_it_again(offered):
    for game in (questdeck.Game.load(SAVE), questdeck.load(PATH).resume(SAVE)):
        assert ([option.id for option in game.options], game.notice) == (offered, "")
        game.save("again.json")
        assert Path("again.json").read_bytes() == SAVE.read_bytes()
        undoable = [step for step in steps_in(SAVE) if step["do"] != "roll"]
        assert len(list(iter(game.undo, False))) == len(undoable)


def test_play_loads_it_undoes_it_and_writes_it_again(offered, run):
    result = run(f"play --load {SAVE} --save again.json --format json")
    assert [option["id"] for option in json.loads(result.stdout)["options"]] == offered
    assert Path("again.json").read_bytes() == SAVE.read_bytes()
    people = json.loads(SAVE.read_bytes())["setup"]
    hand_over = "\n" * (people["players"] - len(people["bots"]) > 1)
    run(f"play {PATH} --load {SAVE}", f"{hand_over}undo\nsave undone.json\nquit\n")
    before = steps_in("undone.json")
    assert len(before) < len(steps_in(SAVE))
    assert before == steps_in(SAVE)[: len(before)]


def test_a_save_inside_a_jump_moves_on_to_reworded_content(write):
    write(PATH, TEXTS["game"])
    table = table_at()
    table.intervene(JumpStep("tale", "1"))
    SAVE.write_bytes(table.game.dump())
    write(PATH, TEXTS["game"].replace("You linger.", "You dawdle."))
    game = questdeck.load(PATH).resume(SAVE)
    game.choose("C")
    assert (game.notice, game.log()[-1].text) == ("", "You dawdle.")


@pytest.fixture
def saved_ferry(write, run):
    write(PATH, FERRY)
    by_play(run, "story")
    return SAVE.read_bytes()


def edit(table, write, text):
    write(PATH, text)
    table.reload()


def test_the_table_moves_a_save_on_to_content_that_fits(saved_ferry, write):
    write(PATH, FERRY.replace("The Gangway", "The Plank"))
    table = table_at()
    table.load(saved_ferry)
    shown = table.shown(None, 99)
    assert (shown.log[-1].text, shown.can_undo, shown.notice.level) == ("The Plank", True, "info")


def test_the_table_stays_on_the_saved_copy_until_an_edit_fits(saved_ferry, write):
    write(PATH, FERRY.replace("story ferry", "story barge"))
    table = table_at()
    table.load(saved_ferry)
    assert "goes on with the content that it was saved with" in table.notice.text
    assert (table.shown(None, 9).story, table.shown(None, 9).can_undo) == ("ferry", True)
    assert [story.id for story in describe(table.playable, *table.drawn).stories] == ["barge"]

    before = capture(table.game.state)
    for text in (FERRY.replace("story ferry", "story punt"), FERRY.replace("goto 2", "goto 9")):
        edit(table, write, text)
        assert (capture(table.game.state), table.notice.level != "info") == (before, True)
    edit(table, write, FERRY.replace("The Gangway", "The Plank"))
    assert (table.notice.text, table.shown(None, 9).log[-1].text) == ("Reloaded.", "The Plank")


def test_a_new_game_after_a_saved_copy_is_of_the_project(saved_ferry, write):
    write(PATH, FERRY.replace("story ferry", "story barge"))
    table = table_at()
    table.load(saved_ferry)
    table.start(m.Setup())
    assert table.shown(None, 9).story == "barge"


def test_a_position_whose_past_no_longer_replays_survives_edits(saved_ferry, write):
    dearer = FERRY.replace("coins -= 1", "coins -= 2")
    write(PATH, dearer)
    table = table_at()
    table.load(saved_ferry)
    assert "Undo stops at step 1" in table.notice.text
    assert not table.shown(None, 9).can_undo
    with pytest.raises(PlayError, match="cannot go back before step 1"):
        table.rewind(0)
    edit(table, write, dearer.replace("Show your ticket", "Wave your ticket"))
    assert table.shown(None, 9).choices[0].text == "Wave your ticket"
    assert table.game.state.variables == {"ticket": True, "coins": 1}
