"""A graph's layers as a reader knows them: a mission is one thing, whoever has added to it."""

from __future__ import annotations

from msgspec.structs import asdict, replace

from questdeck_runtime.graph import nodes as g

_LISTS = [name for name, empty in asdict(g.Layer("", "mission")).items() if empty == ()]


def whole_layers(graph: g.Graph) -> list[g.Layer]:
    """For listing only. A game is played with the graph's own layers, whose order matters."""
    layers: dict[str, g.Layer] = {}
    for layer in graph.content:
        if layer.role == "extension":
            mission = layers[layer.home]
            joined = {name: getattr(mission, name) + getattr(layer, name) for name in _LISTS}
            layers[mission.id] = replace(
                mission, players=layer.players or mission.players, **joined
            )
        else:
            layers[layer.id] = layer
    return list(layers.values())


def whole_missions(graph: g.Graph) -> list[g.Layer]:
    return [layer for layer in whole_layers(graph) if layer.role == "mission"]
