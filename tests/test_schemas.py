import json
import runpy
import subprocess
import sys

import jsonschema_rs
import pytest
from ruamel.yaml import YAML

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled, bundled_names
from questdeck_compiler.project.resources import schemas_folder
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup


def schema(name):
    return json.loads((schemas_folder() / f"{name}.schema.json").read_bytes())


def validator(name):
    """Not that of `jsonschema`, which takes many seconds over a whole game."""
    return jsonschema_rs.Draft202012Validator(schema(name))


@pytest.mark.parametrize("name", ["project", "graph", "save", "diagnostics", "simulation", "cards"])
def test_each_schema_is_well_formed_and_refuses_something(name):
    jsonschema_rs.meta.validate(schema(name))
    assert not validator(name).is_valid({"format": "other"})


def meaning_of(text):
    """Releases of msgspec differ in the order of `anyOf`, and in how they indent a description."""

    def tidied(part):
        if isinstance(part.get("description"), str):
            part["description"] = part["description"].split()
        return part | {"anyOf": sorted(part["anyOf"], key=str)} if "anyOf" in part else part

    return json.loads(text, object_hook=tidied)


def test_the_generated_schemas_are_current():
    generated = runpy.run_path(str(schemas_folder() / "generate.py"))["schemas"]()
    stale = [
        name
        for name, text in generated.items()
        if meaning_of(text) != meaning_of((schemas_folder() / name).read_bytes())
    ]
    assert not stale, "Run `python schemas/generate.py`."


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_projects_and_their_graphs_are_valid(name):
    project = bundled(name)
    validator("project").validate(YAML(typ="safe").load(project.manifest_source.text))
    graph = compile_project(project).graph
    validator("graph").validate(json.loads(dump_graph(graph)))
    assert load_graph(dump_graph(graph), name) == graph


def test_a_save_is_valid_until_its_graph_is_damaged(tmp_path):
    graph = compile_project(bundled("examples")).graph
    game = Session(graph, Setup(story=graph.stories[0].id, bots={0: "random"}))
    game.choose(game.state.choices()[0].letter)
    game.save(tmp_path / "save.json")
    text = (tmp_path / "save.json").read_text(encoding="utf-8")
    validator("save").validate(json.loads(text))
    assert not validator("save").is_valid(json.loads(text.replace('"ending":', '"end":', 1)))


def test_the_output_of_check_is_valid(tmp_path):
    story = 'story s\n  chapter 1\n    option "Wait"\n  chapter 2\n    end failed\n'
    (tmp_path / "a.quest").write_text(story)
    command = [sys.executable, "-m", "questdeck", "check", tmp_path, "--format", "json"]
    report = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert {bool(fault["witness"]) for fault in report["diagnostics"]} == {True, False}
    validator("diagnostics").validate(report)
