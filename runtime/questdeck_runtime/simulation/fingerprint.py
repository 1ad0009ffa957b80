"""A short digest of how a game plays, by which a stored report is known to be out of date."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.outline import flatten
from questdeck_runtime.text import digest

# What is only read or checked: wording, translations, places in files, tests and claims.
_UNPLAYED_FIELDS = frozenset(
    {"origin", "title", "description", "flavour", "says", "wording", "prompt", "claims", "tests"}
)
_UNPLAYED_PROPERTIES = ("art", "number", "ruling", "source")
# These take their ids from wording or from the name of a folder.
_UNPLAYED_IDS = (g.Layer, g.Option, g.Choice, g.Pick, g.Trigger, g.Deferred)


def fingerprint(graph: g.Graph, mission: str | None) -> str:
    """Covers the base game and `mission`, so that editing another mission leaves it the same."""
    facts = flatten(tuple(Edition(graph, mission).layers), _played_fields, _is_played)
    return digest("".join(f"{fact!a};" for fact in facts), 16)


def _is_played(item: object) -> bool:
    if isinstance(item, g.Property):
        return item.name not in _UNPLAYED_PROPERTIES
    return not isinstance(item, g.Prose)


def _played_fields(node: g.Node) -> list[str]:
    if isinstance(node, g.Text):
        return []
    names = (name for name in node.__struct_fields__ if name not in _UNPLAYED_FIELDS)
    return [name for name in names if name != "id" or not isinstance(node, _UNPLAYED_IDS)]
