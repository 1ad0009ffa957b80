"""Visiting the nodes of a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter, is_
from typing import Any, TypeGuard, TypeVar, get_args

from msgspec.structs import replace

from questdeck_runtime.graph.nodes import (
    Choice,
    Expression,
    ForEach,
    Node,
    Pick,
    Statement,
    Variable,
)

# Fields that never hold a statement or an expression.
_LEAVES = frozenset({"origin", "id", "name", "operator", "type", "signature", "result"})
_SCALARS = frozenset({"str", "int", "bool", "bool | int | str | None"})
_CODE = frozenset(get_args(Statement | Expression))
_Root = TypeVar("_Root")


@cache
def _branches(node_type: type[Node]) -> Callable[[Any], Any] | None:
    """Gets a tuple of a node's children, last first."""
    written = node_type.__annotations__
    names = [
        name
        for name in reversed(node_type.__struct_fields__)
        if name not in _LEAVES and written.get(name) not in _SCALARS
    ]
    if len(names) == 1:  # With one name, attrgetter gives no tuple.
        return lambda node: (getattr(node, names[0]),)
    return attrgetter(*names) if names else None


def walk(root: object) -> Iterator[Node]:
    """Yield every graph node in `root` (a node, or a tuple of them), in the order written."""
    pending = [root]
    while pending:
        node = pending.pop()
        if type(node) is tuple:
            pending += node[::-1]
        elif isinstance(node, Node):
            yield node
            if children := _branches(type(node)):
                pending += children(node)


def field_id(node: Node) -> str:
    """Of the variable or member that it is; empty for any other node."""
    return node.id if isinstance(node, Variable) else getattr(node, "field", "")


def opening_of(loop: ForEach) -> Choice | Pick | None:
    """The decision that a loop asks all at once."""
    decisions = (node for node in walk(loop.body) if isinstance(node, Choice | Pick))
    return next((node for node in decisions if node.id == loop.at_once), None)


def children(node: Node) -> Iterator[Node]:
    """The nodes directly inside one, in the order written."""
    branches = _branches(type(node))
    pending = list(branches(node)) if branches else []
    while pending:
        child = pending.pop()
        if type(child) is tuple:
            pending += child[::-1]
        elif isinstance(child, Node):
            yield child


def rebuilt(root: _Root, change: Callable[[Node], Node | None]) -> _Root:
    """A copy in which `change` has replaced nodes. Where it gives None, it is asked of the parts.

    What has not changed is the same object.
    """

    def visit(value: Any) -> Any:
        if type(value) is tuple:
            items = tuple(map(visit, value))
            return value if all(map(is_, items, value)) else items
        if not isinstance(value, Node):
            return value
        if (made := change(value)) is not None:
            return made
        parts = ((name, getattr(value, name)) for name in value.__struct_fields__)
        new = {n: made for n, old in parts if n not in _LEAVES and (made := visit(old)) is not old}
        return replace(value, **new) if new else value

    result: _Root = visit(root)
    return result


def is_code(node: Node) -> TypeGuard[Statement | Expression]:
    """Whether it is a statement or an expression, and not a declaration or a part like `Option`."""
    return type(node) in _CODE


def depth(root: Node) -> int:
    """The most nodes that lie inside one another."""
    deepest = 0
    pending: list[tuple[object, int]] = [(root, 1)]
    while pending:
        node, level = pending.pop()
        if type(node) is tuple:
            pending += ((each, level) for each in node)
        elif isinstance(node, Node):
            deepest = max(deepest, level)
            if children := _branches(type(node)):
                pending.append((children(node), level + 1))
    return deepest
