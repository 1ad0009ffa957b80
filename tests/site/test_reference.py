"""Missions and their setup, the board, the deck charts, the rules and the glossary."""

import re
from itertools import combinations
from random import Random
from xml.etree import ElementTree

import pytest
from rulesets import compile_files

from questdeck.publish.catalogue import open_catalogue
from questdeck_runtime.vm.machine import Machine
from questdeck_site import reference
from questdeck_site.addresses import anchor
from questdeck_site.catalogue import Catalogue
from questdeck_site.pages import Page, Site
from questdeck_site.reference.board import board_of, board_svg
from questdeck_site.reference.board_layout import placed
from questdeck_site.reference.changes import Change, changes_of
from questdeck_site.reference.charts import decks_of
from questdeck_site.teaching.setups import PLAYER, TABLE, setup_of
from questdeck_site.teaching.trials import Trials

GAME = """
ruleset grove "Grove <b>"
  players: 2 to 3

kind fruit
  > Hangs on the tree. <b>
  worth: number = 1
  taste: one of sweet, sour = sweet
  note: text = "plain"

kind spot is a piece
  zone heap of fruit

extend kind player
  counter coins from 0 to 9
  zone basket of fruit

hidden zone tree of fruit
value handful = 2

rule G-10 "Wages <b>"
  > Coins come from the bank. <b>
  moment you wake
  action gain <n: number> coins
    says "Gain {n} <b> {n: coin|coins}."
    your coins += n

rule G-2 "Setup"
  action fill the heaps
    move top 1 of tree to gate's heap
  replace action set up the game
    shuffle every fruit into tree
    fill the heaps
    for each someone in players
      move top handful of tree to someone's basket
      someone's coins = someone's seat

fruit apple "Apple <b>"
  copies: 10
fruit quince "Quince"
  worth: 3
  taste: sour
  note: "hard"
  copies: 2
  when you wake
    gain 1 coins

spot gate "Gate <b>"
spot pond "Pond"
spot shed "Shed"
spot moon "Moon"
board of spot
  gate to pond
  one-way pond to shed
  blocked shed to gate
"""
FROST = """
use grove
mission frost "Frost <b>"
  players: 3 to 4
  handful: 1
replace action fill the heaps
fruit sloe "Sloe"
extend card apple
  worth: 2
  when you wake
    gain 2 coins
board of spot
  moon to pond
  shed to gate
"""


def catalogue_of(files):
    compilation = compile_files(files)
    assert not compilation.failed, compilation.diagnostics
    return Catalogue(compilation.graph)


def bodies(catalogue):
    made = reference.build(Site(catalogue))
    return {page.path: str(page.body_html) for page in made if isinstance(page, Page)}


def figures(setup):
    return {(owner, r.name): r.cells for owner, rows in setup.groups.items() for r in rows}


@pytest.fixture(scope="module")
def grove():
    return catalogue_of({"game.quest": GAME, "frost/mission.quest": FROST})


@pytest.fixture(scope="module")
def ooo():
    return open_catalogue(["ooo"])


def test_setup_is_counted_for_each_number_of_players(grove):
    setup = setup_of(Trials(grove.graph))
    assert setup.players == (2, 3)
    assert figures(setup) == {
        (TABLE, "Tree"): ("7", "5"),
        (PLAYER, "Basket"): ("2", "2"),
        (PLAYER, "Coins"): ("1–2", "1–3"),
        ("spot", "Heap"): ("1", "1"),
    }


def test_a_mission_is_set_up_by_its_own_rules(grove):
    setup = setup_of(Trials(grove.graph, "frost"))
    assert setup.players == (3, 4)
    assert figures(setup)[TABLE, "Tree"] == ("10", "9")
    assert "spot" not in setup.groups


def test_a_setup_that_fails_has_no_figures():
    endless = "      if someone's seat == 3\n        repeat\n          someone's coins = 1\n"
    game = GAME.replace("\nfruit apple", endless + "\nfruit apple")
    trials = Trials(catalogue_of({"game.quest": game}).graph)
    assert figures(setup_of(trials))[TABLE, "Tree"] == ("7", "")


def test_what_a_mission_changes(grove):
    changes = changes_of(grove, grove.graph.missions[0])
    assert changes.values == (Change("Handful", "2", "1"),)
    assert [rule.id for rule in changes.overruled] == ["G-2"]
    assert [entry.id for entry in changes.added["fruit"]] == ["sloe"]
    (apple,) = changes.changed
    assert apple.values == (Change("Worth", "1", "2"),)
    assert [str(line) for line in apple.lines] == ["When you wake: Gain 2 <b> coins."]


def test_charts_count_copies_and_keep_the_gaps(grove):
    (deck,) = decks_of(grove.in_mission(""))
    assert (deck.kind, deck.designs, deck.cards) == ("fruit", 2, 12)
    assert {chart.title: chart.bars for chart in deck.charts} == {
        "Worth": (("1", 10), ("2", 0), ("3", 2)),
        "Taste": (("sweet", 10), ("sour", 2)),
    }


def test_a_wide_range_of_numbers_is_charted_in_stretches():
    cards = "".join(f"gem g{n}\n  price: {n**6}\n" for n in range(30))
    (deck,) = decks_of(catalogue_of({"a.quest": f"kind gem\n  price: number\n{cards}"}).entries)
    (chart,) = deck.charts
    assert len(chart.bars) == 12
    assert sum(count for _, count in chart.bars) == 30


@pytest.mark.parametrize("mission", ["", "frost"])
def test_the_board_has_the_ways_that_play_has(grove, mission):
    exits = Machine(grove.graph, mission=mission or None).board.exits
    assert {
        key: {place.entry.id for place, crossing in ways if crossing != "blocked"}
        for key, ways in board_of(grove, mission).ways().items()
    } == {place.key: {each.key for each in onward} for place, onward in exits.items()}


def test_the_drawing_names_its_places_and_borders(grove):
    groups = list(ElementTree.fromstring(board_svg(board_of(grove), "Board")))
    assert {g.get("data-key") for g in groups} - {None} == {"gate", "moon", "pond", "shed"}
    assert {(g.get("data-from"), g.get("class")) for g in groups if g.get("data-to")} == {
        ("gate", "qd-open"),
        ("pond", "qd-one-way"),
        ("shed", "qd-blocked"),
    }


def test_coordinates_keep_their_shape():
    given = {"a": 10 + 10j, "b": 14 + 10j, "c": 10 + 18j}
    assert placed("abc", given, ["ab"]) == {"a": 0, "b": 1, "c": 2j}


@pytest.mark.parametrize("seed", range(12))
def test_places_never_overlap(seed):
    chance = Random(seed)
    places = [str(n) for n in range(chance.choice([1, 2, 9, 25, 130]))]
    borders = [chance.sample(places, 2) for _ in range(chance.randrange(2 * len(places) - 1))]
    given = {p: complex(chance.randrange(3), 10 ** chance.randrange(9)) for p in places[seed % 2 :]}
    points = placed(places, given, borders)
    assert sorted(points) == sorted(places)
    assert all(abs(a - b) > 0.999 for a, b in combinations(points.values(), 2))
    assert max(map(abs, points.values())) <= 5 * len(places)


@pytest.mark.parametrize("size", [5, 12, 40])
def test_a_ring_without_coordinates_is_laid_out_as_one(size):
    borders = [(str(n), str((n + 1) % size)) for n in range(size)]
    points = placed([start for start, _ in borders], {}, borders)
    assert max(abs(points[a] - points[b]) for a, b in borders) < 1.2


def test_a_term_leads_to_its_rule_and_its_cards(grove):
    pages = bodies(grove)
    term = pages["designers.html"].partition(anchor("phrase", "gain <number> coins"))[2]
    assert re.findall('href="(.*?)"', term.partition("</div>")[0]) == [
        f"rules.html#{anchor('rule', 'G-10')}",
        "cards/quince.html",
        "cards/frost/apple.html",
    ]
    assert re.findall(r">(G-\d+)<", pages["rules.html"]) == ["G-2", "G-10"]


def test_every_term_on_a_bundled_card_has_its_anchor(ooo):
    ids = re.findall(r' id="(.*?)"', bodies(ooo)["designers.html"])
    used = {p.phrase for entry in ooo.entries for line in entry.lines for p in line.words} - {""}
    assert len(ids) == len(set(ids))
    assert used and {anchor("phrase", phrase) for phrase in used} <= set(ids)


def test_markup_stays_text(grove):
    pages = bodies(grove)
    assert len(pages) == 7
    for path, body in pages.items():
        assert body.count("<b>") == body.count("</b>"), path
        assert "&lt;b&gt;" in body or path == "decks.html"


def test_a_list_of_cards_gets_only_its_charts():
    assert list(bodies(catalogue_of({"a.quest": "kind gem\ngem ruby\n"}))) == ["decks.html"]
