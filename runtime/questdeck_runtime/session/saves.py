"""A game in progress as a JSON file. It holds its own graph, so that it can always resume."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import msgspec

from questdeck_runtime.errors import PlayError
from questdeck_runtime.formats import Format, Migration
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.setup import Setup, bots_in_last_seats
from questdeck_runtime.session.snapshot import Snapshot
from questdeck_runtime.session.steps import Step

SAVE_VERSION = 2


def _from_version_1(save: dict[str, Any]) -> dict[str, Any]:
    """Version 1 gave one sort of bot the last seats, and kept forced rolls inside a choice."""
    setup, steps = save["setup"], []
    bots, bot = setup.get("bots", 0), setup.pop("bot", "greedy")
    try:
        setup["bots"] = bots_in_last_seats(setup["players"] or 1, bots, bot)
    except PlayError as error:
        raise TypeError from error  # `Format` reports this as damage.
    setup["mission"] = setup["mission"] or ""
    for decision in save.pop("history"):
        if (rolls := decision.pop("rolls", None)) is not None:
            steps.append({"do": "roll", "rolls": rolls})
        steps.append({"do": "choose"} | decision)
    return save | {"steps": steps}


# When `SAVE_VERSION` goes from n to n + 1, add under n what rewrites the older document.
MIGRATIONS: dict[int, Migration] = {1: _from_version_1}

FORMAT = Format("save", SAVE_VERSION, MIGRATIONS, "Use another copy, or start a new game.")


class SaveFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A saved game. Its graph is a whole graph file, with a version of its own."""

    format: Literal["questdeck-save"]
    version: int
    setup: Setup
    steps: tuple[Step, ...]
    snapshot: Snapshot
    graph: msgspec.Raw


class Save(NamedTuple):
    """What a save holds. The steps give undo and the log; the snapshot is where they led."""

    graph: Graph
    setup: Setup
    steps: tuple[Step, ...]
    snapshot: Snapshot


def dump_save(save: Save) -> bytes:
    graph = msgspec.Raw(dump_graph(save.graph))
    setup = msgspec.to_builtins(save.setup, str_keys=True)  # msgspec sorts only keys of text.
    file = SaveFile("questdeck-save", SAVE_VERSION, setup, save.steps, save.snapshot, graph)
    return msgspec.json.encode(file, order="deterministic") + b"\n"


def load_save(data: bytes, name: str) -> Save:
    """Read a save, or raise a `QuestdeckError` that says what is wrong with the file `name`."""
    file = FORMAT.decode(data, name, SaveFile)
    graph = load_graph(bytes(file.graph), f"The graph inside {name}", in_save=True)
    return Save(graph, file.setup, file.steps, file.snapshot)
