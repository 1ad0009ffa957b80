"""The guide to a game and its glossary, as plain data."""

import re

import pytest
from rulesets import compile_files

from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.english.pieces import plain
from questdeck_site.catalogue import Catalogue
from questdeck_site.pages import Site
from questdeck_site.teaching.guide import guide_of

ORCHARD = """
ruleset orchard "Orchard"
  players: 2 to 3

kind fruit
  > It grows on the tree. Give it a `worth`.

fruit apple "Apple"
  copies: 20

extend kind player
  zone basket of fruit

hidden zone tree of fruit
value handful = 6 - count of players

replace action set up the game
  teach setup "Make the tree"
    > Shuffle the {bold: {count of every fruit}} cards {if handful > 9: twice|once}.
  shuffle every fruit into tree
  fill the baskets
  teach setup "Crowd round" if count of players == 3
    > Sit closer.

rule O-1 "Baskets"
  > Give each player {handful} cards.
  teach term "Basket"
    > The cards in front of a player.
  teach winning "Hoard"
    > Have the most.
  action fill the baskets
    teach setup "Fill the baskets"
    for each someone in players
      move top handful of tree to someone's basket
"""
MISSIONS = {
    "frost/mission.quest": """
use orchard
mission frost
replace action fill the baskets
  teach setup "Go without"
    > Deal nothing.
""",
    "thaw/mission.quest": "use orchard\nmission thaw based on frost\n",
}


def site_of(files):
    compilation = compile_files(files)
    assert not compilation.failed, compilation.diagnostics
    return Site(Catalogue(compilation.graph))


def told(steps):
    return [(step.title, step.only, " ".join(map(plain, step.paragraphs))) for step in steps]


@pytest.fixture(scope="module")
def orchard():
    return site_of({"game.quest": ORCHARD, **MISSIONS})


def test_steps_come_in_the_order_of_play_with_their_real_figures(orchard):
    guide = guide_of(orchard.trials[""])
    assert told(guide.setup) == [
        ("Make the tree", "", "Shuffle the 20 cards once."),
        ("Fill the baskets", "", "Give each player 4 (2 players) or 3 (3 players) cards."),
        ("Crowd round", "3 players", "Sit closer."),
    ]
    assert told(guide.winning) == [("Hoard", "", "Have the most.")]


@pytest.mark.parametrize("mission", ["frost", "thaw"])
def test_a_replaced_action_takes_its_steps_with_it(orchard, mission):
    titles = [step.title for step in guide_of(orchard.trials[mission]).setup]
    assert titles == ["Make the tree", "Go without", "Crowd round"]


def test_the_glossary_leaves_out_what_is_meant_for_designers(orchard):
    assert {word.text: plain(word.meaning[0]) for word in orchard.glossary.words} == {
        "Basket": "The cards in front of a player.",
        "Fruit": "It grows on the tree.",
    }


def test_rules_that_teach_nothing_still_say_what_to_lay_out():
    silent = re.sub(r" +teach .*\n( +> .*\n)?|  > Give.*\n", "", ORCHARD)
    setup = guide_of(site_of({"game.quest": silent}).trials[""]).setup
    assert [text for _, _, text in told(setup)] == [
        "Make a face-down pile of 12 (2 players) or 11 (3 players) fruit cards.",
        "Give each player 4 (2 players) or 3 (3 players) fruit cards, face up.",
    ]


@pytest.mark.parametrize("game", ["ooo", "neverland", "examples/rock-pools"])
def test_each_bundled_game_is_taught_whole_and_in_plain_words(game):
    site = Site(open_catalogue([game]))
    texts = [plain(each) for word in site.glossary.words for each in word.meaning]
    for mission, trials in site.trials.items():
        if mission or site.catalogue.graph.default_mission is None:
            guide = guide_of(trials)
            assert guide.setup and guide.turn and guide.winning, mission
            texts += [text for _, _, text in told((*guide.setup, *guide.turn, *guide.winning))]
    assert [text for text in texts if not text or re.search(r"[][`{}<>]", text)] == []
