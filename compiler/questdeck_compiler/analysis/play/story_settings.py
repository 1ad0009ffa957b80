"""The settings that decide whether a story comes into a game."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from questdeck_compiler.analysis.evaluation import conjuncts
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk


def story_settings(graph: g.Graph) -> dict[str, list[str]]:
    """By story, the names of the settings that are tested along with it, or with a field it gives.

    It is a hint for a search, and may name too many or too few.
    """
    layers = graph.content
    settings = {f.id: f.name for layer in layers for f in layer.fields if f.role == "setting"}
    fields = {f.id: f.name for layer in layers for kind in layer.kinds for f in kind.fields}
    stories = [story for layer in layers for story in layer.stories]
    rules = tuple((*layer.procedures, *layer.rules) for layer in layers if settings and stories)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for test, governed in _tests(rules):
        names = [settings[n.id] for n in walk(test) if type(n) is g.Variable and n.id in settings]
        nodes = list(walk(governed)) if names else []
        named = {node.id for node in nodes if type(node) is g.Named}
        read = {fields.get(node.field) for node in nodes if type(node) is g.Member}
        for story in stories if names else ():
            keys = {f"story:{story.id}", *(f"chapter:{each.id}" for each in story.chapters)}
            if named & keys or any(each.name in read for each in story.properties):
                found[story.id] |= dict.fromkeys(names)
    return {story: list(names) for story, names in found.items()}


def _tests(root: object) -> Iterator[tuple[g.Expression, g.Node]]:
    """Each condition, with the part of the rules that it decides."""
    for node in walk(root):
        if type(node) is g.Each and node.condition:
            yield from ((each, each) for each in conjuncts(node.condition))
        elif type(node) is g.If:
            yield from ((each.condition, node) for each in node.branches if each.condition)
        elif type(node) is g.Option and node.condition:
            yield node.condition, node
