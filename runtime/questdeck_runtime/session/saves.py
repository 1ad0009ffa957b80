"""A game in progress as a JSON file. It holds its own graph, so that it can always resume."""

from __future__ import annotations

import os
from typing import Literal

import msgspec

from questdeck_runtime.atomic import write_atomically
from questdeck_runtime.formats import Format, Migration, read_stored
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.snapshot import Snapshot

SAVE_VERSION = 1

# When `SAVE_VERSION` goes from n to n + 1, add under n what rewrites the older document.
MIGRATIONS: dict[int, Migration] = {}

FORMAT = Format("save", SAVE_VERSION, MIGRATIONS, "Use another copy, or start a new game.")


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the game began."""

    story: str | None
    seed: int
    rolls: tuple[int, ...]
    mission: str | None
    players: int | None
    settings: dict[str, bool | int | str]
    bots: int = 0  # they take the last seats
    bot: str = "greedy"


class Decision(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The stable key of a choice, and the scripted rolls if they were replaced just before it."""

    key: str
    rolls: tuple[int, ...] | None = None


class SaveFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A saved game. Its graph is a whole graph file, with a version of its own."""

    format: Literal["questdeck-save"]
    version: int
    setup: Setup
    history: tuple[Decision, ...]
    snapshot: Snapshot
    graph: msgspec.Raw


def write_save(
    path: str | os.PathLike[str],
    graph: Graph,
    setup: Setup,
    history: tuple[Decision, ...],
    snapshot: Snapshot,
) -> None:
    embedded = msgspec.Raw(dump_graph(graph))
    save = SaveFile("questdeck-save", SAVE_VERSION, setup, history, snapshot, embedded)
    write_atomically(path, msgspec.json.encode(save, order="deterministic") + b"\n")


def read_save(path: str | os.PathLike[str]) -> tuple[SaveFile, Graph]:
    """Read a save and its graph, or raise a `QuestdeckError` that says what is wrong."""
    save = FORMAT.decode(read_stored(path), str(path), SaveFile)
    return save, load_graph(bytes(save.graph), f"The graph inside {path}", in_save=True)
