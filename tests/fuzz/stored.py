"""Graphs and saves: one that is accepted agrees with its schema, and every command can use it."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from jsonschema import Draft202012Validator
from tests.fuzz import mutating
from tests.fuzz.judging import Reader, chance_of, command, compiled, files, play_on, require
from tests.fuzz.sources import rulesets

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup

_STORIES = ("play-two-routes", "plurals", "options-nest", "cards-of-every-field-type")
_SCHEMA_SHARE = 0.03  # Validating takes longer than all the rest.


@cache
def _graphs() -> list[Graph]:
    texts = files(*(f"tests/cases/{name}.quest" for name in _STORIES)) + rulesets()
    return [compiled(text.decode()).graph for text in texts]


def _saves() -> list[bytes]:
    saves = []
    with TemporaryDirectory() as folder:
        file = Path(folder, "save.json")
        for graph in _graphs():
            for story in [*graph.stories[:1], *[None] * graph.has_rules]:
                game = Session(graph, Setup(story=story and story.id))
                for _ in range(3):
                    if offers := game.state.choices():
                        game.choose(offers[-1].key)
                        game.save(file)
                        saves.append(file.read_bytes())
    return saves


def _agrees_with_schema(data: bytes, written: bytes, name: str, rng: Random) -> None:
    # The reader forgives a missing `node` where only one sort of node can stand.
    if rng.random() < _SCHEMA_SHARE and data.count(b'"node"') == written.count(b'"node"'):
        (schema,) = files(f"schemas/{name}.schema.json")
        fault = next(Draft202012Validator(json.loads(schema)).iter_errors(json.loads(data)), None)
        require(fault is None, "What is accepted fits its schema", fault and fault.json_path)


def _judge_graph(data: bytes, folder: Path) -> str:
    try:
        graph = load_graph(data, "it")
    except QuestdeckError as error:
        return str(error)
    rng, file = chance_of(data), folder / "graph.json"
    _agrees_with_schema(data, dump_graph(graph), "graph", rng)
    file.write_bytes(data)
    uses = [("export", "--to", "json", "--out", "-"), ("play", "--seed", 1, "--max-turns", 9)]
    for story in graph.stories[:1]:
        uses += [(name, f"--story={story.id}") for name in ("play", "odds", "graph")]
    for story in [*graph.stories, *[None] * graph.has_rules]:
        with suppress(QuestdeckError):
            play_on(Session(graph, Setup(story=story and story.id, seed=rng.randrange(100))), rng)
    command(*rng.choice(uses), file)
    return ""


def _judge_save(data: bytes, folder: Path) -> str:
    rng, file = chance_of(data), folder / "save.json"
    file.write_bytes(data)
    try:
        game = Session.load(file)
    except QuestdeckError as error:
        return str(error).replace(str(folder), "")
    _agrees_with_schema(data, dump_graph(game.graph), "save", rng)
    command("play", "--load", file, "--max-turns", 9, "--format", rng.choice(("text", "json")))
    with suppress(QuestdeckError):
        game.play_bot()
        play_on(game, rng)
        game.undo()
    game.save(file)
    try:
        again = Session.load(file)
        require(again.state.choices() == game.state.choices(), "A save resumes where it was made")
    except QuestdeckError as error:
        require(False, "A game that was accepted can be saved and loaded", str(error))
    return ""


READERS = {
    "graph": Reader(
        lambda: [dump_graph(graph) for graph in _graphs()],
        _judge_graph,
        lambda rng, data, _: mutating.of_json(rng, data),
    ),
    # The graph inside a save is read as any other graph is.
    "save": Reader(_saves, _judge_save, lambda rng, data, _: mutating.of_json(rng, data, "graph")),
}
