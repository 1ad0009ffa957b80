"""The graph as a JSON file."""

from __future__ import annotations

import re
from typing import Literal

import msgspec

from questdeck_runtime.formats import Format, Migration
from questdeck_runtime.graph.integrity import find_damage
from questdeck_runtime.graph.nodes import FORMAT_VERSION, Graph

# When `FORMAT_VERSION` goes from n to n + 1, add under n what rewrites the older document.
# The graphs inside saves pass through here too.
MIGRATIONS: dict[int, Migration] = {
    1: lambda document: document,  # Version 2 only adds nodes, and fields that have defaults.
}

_FORMAT = Format("graph", FORMAT_VERSION, MIGRATIONS, "Make it again with `questdeck build`.")


class GraphFile(msgspec.Struct, frozen=True):
    """A checked project, as `questdeck build` writes it."""

    format: Literal["questdeck-graph"]
    version: int
    graph: Graph


def dump_graph(graph: Graph) -> bytes:
    """The same graph always gives the same bytes, with a line for each statement."""
    data = msgspec.json.encode(GraphFile("questdeck-graph", FORMAT_VERSION, graph))
    # No text can match this, because the quotes inside a JSON string are escaped.
    return re.sub(rb'(?=\{"node":"\w+","origin")', b"\n", data) + b"\n"


def load_graph(data: bytes, name: str, *, in_save: bool = False) -> Graph:
    """Read a graph, or raise a `QuestdeckError` that says what is wrong with the file `name`."""
    graph = _FORMAT.decode(data, name, GraphFile).graph
    if graph.has_errors and not in_save:
        raise _FORMAT.damaged(name, "it is marked as made from content with errors")
    if damage := find_damage(graph):
        raise _FORMAT.damaged(name, damage)
    return graph
