"""What keeps a story that stands alone from failing in play, and its proofs exact."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.lower.context import Context
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import bounds_of
from questdeck_runtime.graph.walk import walk


def bounds(context: Context, value: g.Expression) -> tuple[int, int]:
    def of_variable(key: str) -> tuple[int, int]:
        assert context.story is not None
        field = context.story.field(key)
        return field.low or 0, 1 if field.high is None else field.high

    return bounds_of(value, of_variable)


def may_be_zero(context: Context, value: g.Expression) -> bool:
    match value:
        case g.Builtin("either", (condition, one, other)):
            is_guarded = condition in [g.Binary(sign, one, g.Constant(0)) for sign in ("!=", ">")]
            return may_be_zero(context, other) or (not is_guarded and may_be_zero(context, one))
    low, high = bounds(context, value)
    return low <= 0 <= high


def refuse_comparing_built_texts(context: Context, root: tuple[g.Node, ...]) -> None:
    """A text with values in it can come out in more ways than the proofs can list."""
    built: set[str] = set()

    def is_built(value: g.Expression) -> bool:
        return any(
            type(n) is g.Text or (type(n) is g.Variable and n.id in built) for n in _results(value)
        )

    changes = [node for node in walk(root) if type(node) is g.Assign]
    while (
        more := {c.target.id for c in changes if type(c.target) is g.Variable and is_built(c.value)}
        - built
    ):
        built |= more
    origin = None
    for node in walk(root):
        origin = getattr(node, "origin", origin)
        if origin and type(node) is g.Binary and (is_built(node.left) or is_built(node.right)):
            message = "This compares a text that may have values filled into it."
            fix = "Compare the values that it is made from, or keep the answer in a flag."
            context.fault("type", Span(*origin), message, fix)


def _results(value: g.Expression) -> Iterator[g.Expression]:
    if type(value) is g.Builtin and value.name == "either":
        for each in value.arguments[1:]:
            yield from _results(each)
    else:
        yield value
