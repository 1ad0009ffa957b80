"""Sends every kind of statement and expression through everything that reads content."""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from pypdf import PdfReader

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.load import open_paths
from questdeck_compiler.project.discovery import find_projects
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import RulesetExpression, RulesetStatement
from questdeck_runtime.graph.walk import walk
from questdeck_workbench.lsp.symbols.index import Index

FAIR = Path(__file__).parent / "every_node"
EVERY = set(get_args(g.Statement | g.Expression))


@pytest.fixture(autouse=True)
def fair(in_empty_folder):
    return Path(shutil.copytree(FAIR, "fair"))


def test_the_sample_lacks_no_node_where_it_may_stand():
    graph = open_paths(["fair"]).graph
    stories = {story.id: story for story in graph.stories}

    def lacking(root):
        return EVERY - set(map(type, walk(root)))

    assert lacking(graph.layers[1:]) == set()
    assert lacking(stories["lane"]) == set(get_args(RulesetStatement | RulesetExpression))
    assert lacking(stories["tent"]) == {g.Cite, g.Expect, g.Return}
    assert lacking(graph.cards) == {g.Cite, g.Expect, g.Deferred, g.Goto, g.End}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("check fair --strict", "no faults"),
        ("fmt fair --check", "already tidy"),
        ("test fair --coverage", "1 test passed"),
        ("play fair --seed 1 --bots 1", "The kite tugs"),
        ("play fair --story lane --choices B --rolls 6", "completed"),
        ("simulate fair --games 4 --jobs 1 --bot search", "4 games"),
        ("odds fair", "The Tent"),
        ("why fair door --story tent", "can reach"),
        ("why fair kite", "ends up in `bag`"),
        ("graph fair --story tent --to dot", "toss a coin"),
        ("graph fair --story lane --to svg", "Turn left"),
        ("graph fair --story road --to dot", "Bear right” once"),
        ("play fair --story road --choices C,B --rolls 6", "very fast one"),
        ("vocabulary fair", "wish that"),
        ("export fair --to ink --story lane --out -", "Turn right"),
        ("export fair --to twee --story lane --out -", "Turn right"),
    ],
)
def test_a_command_reads_them(run, command, shown):
    assert shown in run(command).stdout


def test_a_built_graph_plays_as_its_sources_do(run):
    run("build fair --out fair.json")
    plays = [run(f"play {path} --seed 1 --bots 1 --format json") for path in ("fair", "fair.json")]
    assert json.loads(plays[0].stdout) == json.loads(plays[1].stdout)


def test_the_site_and_the_printed_sheets_put_them_into_words(run):
    run("site fair --out site")
    run("print fair --what all --out fair.pdf")
    run("print fair --what box --out box.pdf")
    box = " ".join(" ".join(page.extract_text() for page in PdfReader("box.pdf").pages).split())
    pages = "".join(page.read_text(encoding="utf-8") for page in Path("site").rglob("*.html"))
    printed = "".join(page.extract_text() for page in PdfReader("fair.pdf").pages)
    for words in ("Walk on", "Knock", "Turn left"):
        assert words in pages
        assert words in " ".join(printed.split())
        assert words in box


def test_a_translation_gathers_their_texts(run):
    run("export fair --to po --language pl --out pl.po")
    assert "Haggle for" in Path("pl.po").read_text(encoding="utf-8")


def test_a_diff_shows_them_when_they_are_new(run, write):
    write("before/rules.quest", 'ruleset fair "Fair"\n')
    assert "Kite" in run("diff before fair").stdout


def test_the_editor_knows_the_names_inside_them(fair):
    (project,) = find_projects([fair])
    index = Index(project, Cache(), [source.name for source in project.files])
    used = {mention.text for mention in index.mentions() if not mention.declares}
    assert {"gain", "fee", "ware", "raining", "kite", "drum", "inside", "steps"} <= used
