"""A part of a graph as a flat list, by which two versions of it can be compared."""

from __future__ import annotations

from collections.abc import Callable

from questdeck_runtime.graph import nodes as g

_WORDING = frozenset({"title", "wording", "says", "prompt", "text"})
# These take their ids from wording, or from their order.
_UNNAMED = (g.Prose, g.Option, g.Choice, g.Pick, g.Trigger, g.Deferred)


def outline(
    root: object, *, words: bool = False, skip: Callable[[object], bool] | None = None
) -> list[object]:
    """What `root` does, wherever it is written; with `words`, also what it says.

    Claims and tests are no part of it, and nor are the items of a tuple that `skip` picks.
    """
    facts: list[object] = []
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, tuple):
            items = [each for each in value if words or not isinstance(each, g.Prose)]
            items = [each for each in items if not (skip and skip(each))]
            pending += reversed(items)
            value = len(items)
        elif isinstance(value, g.Text) and not words:
            value = "Text"
        elif isinstance(value, g.Node):
            pending += (getattr(value, name) for name in reversed(_fields(value, words)))
            value = type(value).__name__
        facts.append(value)
    return facts


def _fields(node: g.Node, words: bool) -> list[str]:
    left_out = {"origin", "claims", "tests", *(() if words else _WORDING)}
    if isinstance(node, _UNNAMED):
        left_out.add("id")
    return [name for name in node.__struct_fields__ if name not in left_out]
