"""A short digest of how a game plays, by which a stored report is known to be out of date."""

from __future__ import annotations

import hashlib

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

# What is only read or checked: wording, translations, places in files, tests and claims.
_UNPLAYED_FIELDS = frozenset(
    {"origin", "title", "description", "flavour", "says", "wording", "prompt", "claims", "tests"}
)
_UNPLAYED_PROPERTIES = ("art", "number", "ruling", "source")
# These take their ids from wording or from the name of a folder.
_UNPLAYED_IDS = (g.Layer, g.Option, g.Choice, g.Pick, g.Trigger, g.Deferred)


def fingerprint(graph: g.Graph, mission: str | None) -> str:
    """Other missions do not count."""
    digest = hashlib.sha256()
    pending: list[object] = [tuple(Edition(graph, mission).layers)]
    while pending:
        value = pending.pop()
        if isinstance(value, tuple):
            played = [item for item in value if _is_played(item)]
            pending += played
            value = len(played)
        elif isinstance(value, g.Node):
            pending += (getattr(value, name) for name in _played_fields(value))
            value = type(value).__name__
        digest.update(f"{value!a};".encode())
    return digest.hexdigest()[:16]


def _is_played(item: object) -> bool:
    if isinstance(item, g.Property):
        return item.name not in _UNPLAYED_PROPERTIES
    return not isinstance(item, g.Prose)


def _played_fields(node: g.Node) -> list[str]:
    if isinstance(node, g.Text):
        return []
    names = (name for name in node.__struct_fields__ if name not in _UNPLAYED_FIELDS)
    return [name for name in names if name != "id" or not isinstance(node, _UNPLAYED_IDS)]
