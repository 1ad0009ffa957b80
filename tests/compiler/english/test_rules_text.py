from pathlib import Path
from textwrap import dedent, indent

import pytest
from click.testing import CliRunner
from rulesets import with_market

from questdeck.main import cli
from questdeck_compiler.english import card_lines, card_text
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled, bundled_names
from questdeck_runtime.graph.edition import Edition

DOCS = Path(__file__).parents[3] / "docs"


def graph_with(behaviour):
    compilation = with_market("charm toy\n" + indent(dedent(behaviour).strip(), "  "))
    assert not compilation.diagnostics
    return compilation.graph


@pytest.mark.parametrize(
    ("behaviour", "printed"),
    [
        ("when sold\n  draw 1 wares", ["When sold: Draw 1 ware."]),
        ("when sold\n  > Only told.\n  draw 2 wares", ["When sold: Draw 2 wares."]),
        ("while in play\n  your luck += 2", ["+2 Luck."]),
        (
            "when sold if count of (your hand where it is silk) > 1\n  draw 1 wares",
            ["When sold, if the number of Silk cards in your hand is more than 1: Draw 1 ware."],
        ),
        ("while your hand is empty\n  your luck -= 1", ["While your hand is empty: -1 Luck."]),
        (
            "when you buy silk if not (your coins > 3 or spoilt)\n  your place = well",
            [
                "When you buy Silk, if you have at most 3 coins and this is not spoilt:"
                " Move to Well."
            ],
        ),
        (
            """
            when you buy a prize
              option "Haggle" if prize is a charm
                check luck against 4
                  failure
                    your coins -= 1
              option "Pay"
            """,
            [
                "When you buy a ware:",
                "  Choose one:",
                "  • Haggle (only if that ware is a charm):",
                "    Check luck against 4.",
                "    Failure: Take 1 from your coins.",
                "  • Pay: Nothing happens.",
            ],
        ),
    ],
)
def test_printed_text_comes_from_behaviour(behaviour, printed):
    assert card_text(graph_with(behaviour), "toy") == printed


def test_the_article_suits_the_word_that_fills_the_hole():
    text = """
        words tool: axe, saw
        action lend a <what: tool>
          says "Lend a {what}."
        charm toy
          when sold
            lend an axe
            lend a saw
    """
    assert card_text(with_market(text).graph, "toy") == ["When sold: Lend an axe. Lend a saw."]


def test_words_remember_the_phrase_or_card_they_come_from():
    edition = Edition(graph_with("when you buy silk\n  draw 1 wares"))
    (line,) = card_lines(edition, edition.cards["toy"].behaviour)
    assert {piece.card for piece in line.words} == {"", "silk"}
    assert {piece.phrase for piece in line.words} == {"", "you buy <ware>", "draw <number> wares"}


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_card_with_behaviour_prints_sentences(name):
    graph = compile_project(bundled(name), tests=False).graph
    for layer in graph.layers:
        edition = Edition(graph, layer.id if layer.role == "mission" else None)
        for card in layer.cards:
            for line in map(str, card_lines(edition, card.behaviour)):
                assert line.endswith((".", ":", "!", "?")), card.id
                assert "the the" not in line and "{" not in line, card.id


@pytest.mark.parametrize("page", [DOCS / "builtins.md", *sorted(DOCS.glob("*-vocabulary.md"))])
def test_the_generated_pages_are_current(page):
    name = page.stem.removesuffix("-vocabulary")
    arguments = ["vocabulary", "--builtins" if name == "builtins" else name]
    printed = CliRunner().invoke(cli, arguments, env={"GITHUB_ACTIONS": None}).stdout
    assert page.read_text(encoding="utf-8") == printed, "run `make docs`"
