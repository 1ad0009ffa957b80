import json
from fractions import Fraction

import pytest

from questdeck_runtime.text import describe_chance


def test_tables(run, ferry, cave, snapshot):
    assert run("odds").stdout == snapshot


def test_json_for_one_story_of_a_built_graph(run, ferry, cave):
    run("build -o graph.json")
    (story,) = json.loads(run("odds graph.json --story ferry --format json").stdout)["stories"]
    assert story["id"] == "ferry"
    assert story["outcomes"] == {
        "completed": {"best": "1", "worst": "1/3", "random": "1/2"},
        "ended": {"best": "0", "worst": "0", "random": "0"},
        "failed": {"best": "2/3", "worst": "0", "random": "1/2"},
    }


def test_a_faulty_story_is_reported_beside_the_odds_of_the_rest(run, ferry, lost):
    result = run("odds", status=1)
    assert "The Last Ferry" in result.stdout
    assert "error[unknown-chapter]" in result.stderr
    assert run("odds --story ferry").stderr == ""


def test_cards_alone_have_no_odds(refused, write):
    write("cards.quest", "kind coin\n  worth: number\n")
    assert "no story" in refused("odds")


@pytest.mark.parametrize(
    ("chance", "words"),
    [
        (Fraction(0), "0%"),
        (Fraction(1), "100%"),
        (Fraction(7, 12), "58.3% (7/12)"),
        (Fraction(1, 46656), "<0.1% (1/46656)"),
        (1 - Fraction(1, 6**40), ">99.9%"),
    ],
)
def test_only_certainty_looks_certain(chance, words):
    assert describe_chance(chance) == words
