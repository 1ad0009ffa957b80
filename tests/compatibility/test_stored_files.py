"""What a stored file keeps, and what is said of one that cannot be used."""

import json

import pytest

import questdeck
from questdeck_compiler.load import open_paths
from questdeck_runtime.graph.file import dump_graph

STORY = 'story {}\n  chapter 1\n    option "Go"\n      end ended\n'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "questdeck.yaml").write_text("name: p\ntitle: Tides\ndescription: Wet.\nstory: b\n")
    (tmp_path / "stories.quest").write_text(STORY.format("a") + STORY.format("b"))
    return tmp_path


def test_a_built_graph_keeps_what_the_project_file_says(project):
    (project / "built.json").write_bytes(dump_graph(open_paths([str(project)]).graph))
    built = open_paths([str(project / "built.json")])
    assert (built.title, built.description, built.story(None).id) == ("Tides", "Wet.", "b")


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("chance", "-1", "`chance` is not a hexadecimal number"),
        ("frames", [], "`frames` does not say which"),
        ("frames", [{"routine": "chapter:b/9", "point": "", "locals": {}}], "`b/9` is gone"),
        ("frames", [{"routine": "chapter:b/1", "point": "x", "locals": {}}], "cannot wait at `x`"),
        ("phases", [{"name": "dusk", "frame": 7, "point": ""}], "the phase `dusk`"),
        ("ended", ["ended", "9"], "the chapter `9`"),
    ],
)
def test_a_damaged_position_is_named(project, field, value, words):
    file = project / "save.json"
    questdeck.load(project).start().save(file)
    save = json.loads(file.read_bytes())
    save["snapshot"][field] = value
    file.write_text(json.dumps(save))
    with pytest.raises(questdeck.QuestdeckError, match=f"save.json is damaged: .*{words}"):
        questdeck.Game.load(file)


@pytest.mark.parametrize(
    ("noun", "wanted"), [("graph", "graph"), ("save", "save"), ("playtest", "save")]
)
def test_a_newer_file_asks_for_an_upgrade_and_another_sort_is_named(tmp_path, noun, wanted):
    file = tmp_path / "file.json"
    read = questdeck.load if wanted == "graph" else questdeck.Game.load
    for sort, words in [
        (noun, "version 99.*Upgrade"),
        ("simulation", f"simulation, not a {wanted}"),
    ]:
        file.write_text(json.dumps({"format": f"questdeck-{sort}", "version": 99, "new": 1}))
        with pytest.raises(questdeck.QuestdeckError, match=words):
            read(file)
