"""The engine knows no game: its source names no bundled ruleset, nor a card or story of one."""

import os
import re
from pathlib import Path

import pytest

from questdeck_compiler.load import open_paths
from questdeck_compiler.project.discovery import bundled_names

ROOT = Path(__file__).parent.parent
CODE = {".py", ".js", ".css", ".html", ".typ", ".lark", ".json", ".quest", ".txt"}
# What may name a game, and what is not ours.
APART = {"tests", "benchmarks", "content", "docs", "build", "dist", "venv", "node_modules"}


def sources():
    for folder, inner, names in os.walk(ROOT):
        inner[:] = [name for name in inner if name not in APART and name[0] != "."]
        yield from (Path(folder, name) for name in names if Path(name).suffix in CODE)


def words(text):
    return " " + " ".join(re.findall(r"[a-z0-9]+", text.lower())) + " "


def distinctive_names(game):
    """A name of one word, such as Rope, may be plain English; a longer one is the game's own."""
    graph = open_paths([str(ROOT / "content" / game)]).graph
    if not graph.has_rules:
        return set()
    names = {name for each in (*graph.cards, *graph.stories) for name in (each.id, each.title)}
    names |= {rule.id for layer in graph.layers for rule in layer.rules}
    long = (n for n in map(words, names) if len(set(n.split()) - {"the", "a", "an"}) > 1)
    return {words(game), *long}


@pytest.fixture(scope="module")
def texts():
    return {file.relative_to(ROOT): words(file.read_text(encoding="utf-8")) for file in sources()}


def test_every_kind_of_source_is_searched(texts):
    assert {file.suffix for file in texts} == CODE
    assert {file.parts[0] for file in texts} >= {
        "cli",
        "compiler",
        "runtime",
        "site",
        "workbench",
        "editors",
    }


@pytest.mark.parametrize("game", bundled_names())
def test_no_source_names_a_bundled_game(game, texts):
    names = distinctive_names(game)
    assert [(file, name) for file, text in texts.items() for name in names if name in text] == []
