"""A part of a graph as a flat list, by which two versions of it can be compared."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from questdeck_runtime.graph import nodes as g

_WORDING = frozenset({"title", "wording", "says", "prompt", "text", "lessons"})
# These take their ids from wording, or from their order.
_UNNAMED = (g.Prose, g.Option, g.Choice, g.Pick, g.Trigger, g.Deferred)


def outline(
    root: object, *, words: bool = False, skip: Callable[[object], bool] | None = None
) -> list[object]:
    """What `root` does, wherever it is written; with `words`, also what it says.

    Claims and tests are no part of it, and nor are the items of a tuple that `skip` picks.
    """

    def keeps(item: object) -> bool:
        return (words or not isinstance(item, g.Prose)) and not (skip and skip(item))

    return flatten(root, lambda node: _fields(node, words), keeps)


def flatten(
    root: object, fields: Callable[[g.Node], Iterable[str]], keeps: Callable[[object], bool]
) -> list[object]:
    """Each node's type and `fields`, and each tuple's length and the items that `keeps` accepts.

    The last child comes first. Stored fingerprints depend on this order.
    """
    facts: list[object] = []
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, tuple):
            items = list(filter(keeps, value))
            pending += items
            value = len(items)
        elif isinstance(value, g.Node):
            pending += (getattr(value, name) for name in fields(value))
            value = type(value).__name__
        facts.append(value)
    return facts


def _fields(node: g.Node, words: bool) -> list[str]:
    if isinstance(node, g.Text) and not words:
        return []
    left_out = {"origin", "claims", "tests", *(() if words else _WORDING)}
    if isinstance(node, _UNNAMED):
        left_out.add("id")
    return [name for name in node.__struct_fields__ if name not in left_out]
