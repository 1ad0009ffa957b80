"""Names for what a story reads, as its author would write them."""

from __future__ import annotations

from questdeck_compiler.analysis.ruled.effects import Surroundings, key_of
from questdeck_runtime.graph import nodes as g


def name_of(node: g.Expression, around: Surroundings) -> str:
    """Empty for anything longer than a name and its fields."""
    if isinstance(node, g.Local):
        return "" if node.name.startswith("#") else node.name
    if isinstance(node, g.Named):
        return "this" if node.id.startswith("story:") else node.id.partition("~")[0]
    if not isinstance(node, g.Variable | g.Member) or not around.fields[key_of(node)]:
        return ""
    name = around.fields[key_of(node)][0].name
    if isinstance(node, g.Variable):
        return name
    owner = name_of(node.owner, around)
    return f"your {name}" if owner == g.YOU else f"{owner or 'a card'}'s {name}"
