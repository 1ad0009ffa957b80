"""A fingerprint follows the rules and values of a game, and not its words."""

from pathlib import Path

import pytest

from questdeck.options import open_content
from questdeck_compiler.load import open_paths
from questdeck_runtime.simulation.fingerprint import fingerprint

MARKET = (Path(__file__).parents[2] / "runtime" / "market.quest").read_text()


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("kind ware\n", "# A comment.\n\nkind ware\n", True),
        ('"Silk"', '"Fine Silk"', True),
        ('"Take the tip"', '"Accept"', True),
        ('"Play which?"', '"Which?"', True),
        ("  worth: 3\n", '  worth: 3\n  ruling: "It is soft."\n  > From afar.\n', True),
        ("    > {you} draws {card}.\n", "", True),
        ("worth: 3", "worth: 4", False),
        ("copies: 6", "copies: 5", False),
        ("let roll = d6", "let roll = d8", False),
        ("your coins += 2", "your coins -= 2", False),
        ("one-way well", "well", False),
    ],
)
def test_only_an_edit_that_affects_play_changes_it(write, old, new, same):
    def of(text):
        opened = open_paths([str(write("market.quest", text))])
        assert not opened.errors
        return fingerprint(opened.graph, None)

    assert old in MARKET
    assert (of(MARKET) == of(MARKET.replace(old, new))) is same


def test_a_translation_has_the_fingerprint_of_its_original():
    original, polish = open_paths(["examples"]), open_content(["examples"], "pl")
    assert original.graph != polish.graph
    assert fingerprint(original.graph, None) == fingerprint(polish.graph, None)


def test_an_edit_to_one_mission_leaves_the_others_alone(write):
    def of(rounds):
        write("game/market.quest", MARKET)
        write("game/short.quest", f"mission short\nvalue hand-limit = {rounds}\n")
        write("game/long.quest", "mission long\n")
        graph = open_paths(["game"]).graph
        return fingerprint(graph, "short"), fingerprint(graph, "long")

    assert [a == b for a, b in zip(of(1), of(2), strict=True)] == [False, True]


def test_it_is_the_one_that_the_first_release_stored(write):
    story = (
        "story s\n  counter coins from 0 to 2\n  chapter 1\n"
        '    option "Pay" if coins > 1\n      end completed\n    option "Swim"\n      end failed\n'
    )
    assert fingerprint(open_paths([str(write("s.quest", story))]).graph, None) == "c09e67fe29f548a2"
