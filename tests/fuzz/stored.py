"""Graphs and saves: one that is accepted agrees with its schema, and every command can use it."""

from __future__ import annotations

import json
import lzma
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from jsonschema import Draft202012Validator
from tests.fuzz import mutating
from tests.fuzz.judging import Reader, chance_of, command, compiled, files, play_on, require
from tests.fuzz.sources import rulesets

from questdeck_compiler.load import Opened, open_graph
from questdeck_compiler.saves.resume import resume
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.saves import load_save
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep, Step

_STORIES = ("play-two-routes", "plurals", "options-nest", "cards-of-every-field-type")
_OLD_FILES = ("bots-and-rolls.save", "own-ruleset.playtest", "rock-pools.playtest")  # of one game
_SCHEMA_SHARE = 0.03  # Validating takes longer than all the rest.


@cache
def _graphs() -> list[Graph]:
    texts = files(*(f"tests/cases/{name}.quest" for name in _STORIES)) + rulesets()
    return [compiled(text.decode()).graph for text in texts]


def _saves() -> list[bytes]:
    saves = []
    for graph in _graphs():
        for story in [*graph.stories[:1], *[None] * graph.has_rules]:
            game = Session(graph, Setup(story=story and story.id))
            for step in _designer_steps(game):
                with suppress(QuestdeckError):
                    game.take(step)
                if offers := game.state.choices():
                    game.choose(offers[-1].key)
                    saves.append(game.dump())
    return saves


def _designer_steps(game: Session) -> Iterator[Step]:
    yield RollStep((1,))
    yield AssignStep(next(reversed(game.state.machine.world.slots), ""), 1)
    for story in game.graph.stories[:1]:
        yield JumpStep(story.id, story.chapters[-1].label)


def _stored(case: str) -> dict[str, Any]:
    (packed,) = files(f"tests/compatibility/fixtures/release-0.1.0/{case}.json.xz")
    return json.loads(lzma.decompress(packed))


def _old_files() -> list[bytes]:
    return [_stored(case)["saved"].encode() for case in _OLD_FILES]


@cache
def _old_project() -> Opened:
    return open_graph(load_save(_stored("bots-and-rolls.save")["saved"].encode(), "it").graph)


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


def _judge_old_file(data: bytes, folder: Path) -> str:
    try:
        game = resume(data, "it", _old_project())
    except QuestdeckError as error:
        return str(error)
    refusal = _judge_save(game.dump(), folder)
    require(not refusal, "A file of 0.1.0 that opens can be saved and loaded", refusal)
    return ""


READERS = {
    "graph": Reader(
        lambda: [dump_graph(graph) for graph in _graphs()],
        _judge_graph,
        lambda rng, data, _: mutating.of_json(rng, data),
    ),
    # The graph inside a save is read as any other graph is.
    "save": Reader(_saves, _judge_save, lambda rng, data, _: mutating.of_json(rng, data, "graph")),
    "old-save": Reader(
        _old_files, _judge_old_file, lambda rng, data, _: mutating.of_json(rng, data, "graph")
    ),
}
