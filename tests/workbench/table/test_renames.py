"""The table keeps its place through renames, its map through errors, and its game from others."""

import re
from pathlib import Path

import pytest
from rulesets import MARKET

from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.steps import AssignStep, JumpStep
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.notes import listed
from questdeck_workbench.table.table import Table

WOOD = """\
story wood "The Wood"
  counter nuts from 0 to 9
  chapter edge "The Edge"
    option "Gather" once
      nuts += 1
      goto edge
    option "Go on"
      goto glade
    option "Turn back"
      end ended
  chapter glade "The Glade"
    option "Go on"
      goto cave
    option "Rest"
      end ended
  chapter cave "The Cave"
    option "Sleep"
      end completed
"""


def played(path, *texts):
    table = Table([str(path)], m.Setup(seed=1))
    for text in texts:
        table.choose(m.Choose([x.text for x in table.shown("all", 0).choices].index(text)))
    return table


def edit(table, path, **changes):
    text = path.read_text()
    for old, new in changes.items():
        text = re.sub(old.replace("_", " "), new, text)
    assert text != path.read_text()
    path.write_text(text)
    table.reload()
    return table.shown("all", 0)


@pytest.mark.parametrize(
    "changes",
    [
        {"glade": "clearing"},
        {"cave": "den", "Cave": "Den"},
        {"wood": "forest", "Wood": "Forest"},
        {"Gather": "Pick nuts"},
        {"Go_on": "Walk on"},
        {"wood": "forest", "edge": "rim", "glade": "lawn", "Gather": "Pick", "Go_on": "Onward"},
    ],
    ids=lambda changes: "+".join(changes),
)
def test_an_edit_that_renames_or_rewords_keeps_the_place(write, changes):
    path = write("wood.quest", WOOD)
    table = played(path, "Gather", "Go on")
    table.intervene(AssignStep("wood/nuts", 5))
    table.intervene(JumpStep("wood", "glade"))
    table.choose(m.Choose(0))
    seen = edit(table, path, **changes)
    assert seen.notice.text == "Reloaded, and replayed 5 steps."
    assert ([x.text for x in seen.choices], seen.counters[0].value) == (["Sleep"], 5)


@pytest.mark.parametrize(
    "changes",
    [
        {'"Gather" once': '"Burn"\n      end failed\n    option "Dig"'},
        {
            r'option "Gather" once\n.*\n.*\n': r"\g<0>    \g<0>",
            "Gather(?=[^$]*Gather)": "Pick",
            "Gather": "Pluck",
        },
        {'"Gather" once': '"Gather" once if nuts > 0\n      goto edge\n    option "Pick" once'},
    ],
    ids=["other deeds", "two alike", "still there"],
)
def test_an_edit_that_could_mean_something_else_stops_the_replay(write, changes):
    path = write("wood.quest", WOOD)
    table = played(path, "Gather", "Go on")
    seen = edit(table, path, **changes)
    assert (seen.step, seen.errors) == (0, [])
    assert "“Gather” is no longer on offer" in seen.notice.text
    table.choose(m.Choose(0))
    table.open_shelved(listed(table.store, table.latest).games[0].number)
    assert table.shown("all", 0).chapter == "glade"


def test_an_option_of_the_rules_and_a_story_within_them_can_be_renamed(write):
    tale = 'story tale "Tale"\n  chapter one\n    option "Nod"\n    option "Bow"\n      end ended\n'
    path = write("market.quest", f"{MARKET}\n{tale}    end ended\n")
    table = played(path, "Walk to Well")
    table.intervene(JumpStep("tale", "one"))
    table.choose(m.Choose(1))
    seen = edit(table, path, Walk_to="Run to", story_tale="story yarn", chapter_one="chapter first")
    assert seen.notice.text == "Reloaded, and replayed 3 steps."


@pytest.mark.parametrize("broken", [{"goto_cave": "goto cove"}, {"story_wood": "stroy wood"}])
def test_the_last_good_map_is_kept_while_the_story_has_errors(write, broken):
    path = write("wood.quest", WOOD)
    table = played(path)
    edit(table, path, The_Cave="The Grotto")
    assert edit(table, path, **broken).errors
    drawn = table.map("wood")
    assert (drawn.is_old, "The Grotto" in drawn.svg) == (True, True)
    path.write_text(WOOD)
    table.reload()
    assert not table.map("wood").is_old


def test_a_save_of_another_game_is_refused_even_under_the_same_name(write, ferry):
    others = [MARKET, MARKET.replace("ruleset market", "ruleset bazaar"), WOOD, ferry.read_text()]
    tables = [played(write(f"{at}/game.quest", source)) for at, source in enumerate(others)]
    for table in tables:
        table.choose(m.Choose(0))
    for table in tables:
        game = table.game
        for other in set(tables) - {table}:
            with pytest.raises(PlayError, match="is a save of another game"):
                table.load(other.game.dump())
        assert table.game is game
    saved = tables[2].game.dump()
    edit(tables[2], Path("2/game.quest"), wood="forest")
    tables[2].load(saved)
    assert tables[2].game.position == 1
