"""The editor on scenes, named options, constants and words that vary."""

import pytest
from lsprotocol import types as lsp

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.project.discovery import find_projects
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.symbols.rename import places_to_rename

STORY = """\
story market
  constant loaf = 2
  counter coins from 0 to 9 = 3
  variable mood: one of calm, cross
  scene pay with <price: number>
    coins -= price
    "Baker" > That is {if price > loaf: {bold: dear}|{mood}}.
  scene idling
    option "Watch" once called watching
      mood = cross
  chapter baker
    option "Buy {if chose watching: late}" if visits to baker < 3
      play pay with loaf
      and > {choices of watching}
      goto baker
    offer idling
    end ended
"""


@pytest.fixture(params=["alone", "in a ruleset"])
def file(request, tmp_path):
    (tmp_path / "questdeck.yaml").write_text("")
    if request.param != "alone":
        (tmp_path / "r.quest").write_text("ruleset r\n")
    (tmp_path / "a.quest").write_text(("\n" if request.param == "alone" else "use r\n") + STORY)
    return tmp_path / "a.quest"


def test_each_name_is_renamed_wherever_it_stands(file):
    (project,) = find_projects([file.parent])
    index = Index(project, Cache(), [source.name for source in project.files])
    declared = {each.text: each for each in index.mentions() if each.declares}
    counts = {"loaf": 3, "mood": 3, "cross": 2, "pay": 2, "price": 3, "idling": 2}
    for name, count in {**counts, "watching": 3, "baker": 3}.items():
        assert len(places_to_rename(index, declared[name], "new-name")) == count, name
    assert not index.file_mentions("a.quest").unclear


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("play pay with loaf", "play ‸", {"pay", "idling"}),
        ("visits to baker < 3", "visits to ‸", {"baker"}),
        ("{choices of watching}", "{choices of ‸", {"watching"}),
        ("{choices of watching}", "{‸", {"loaf", "mood", "in a cycle:", "visited"}),
        ("coins -= price", "coins -= ‸", {"price", "loaf"}),
        ("offer idling", "‸", {"offer", "otherwise", "at random"}),
    ],
)
def test_completion(editor, file, old, new, wanted):
    editor.type(file, file.read_text().replace(old, new))
    offered = editor.at_cursor("completion", lsp.CompletionParams, file).items
    assert wanted <= {each.label for each in offered}
