"""Which of a story's variables its page can keep, without knowing the rest of the game."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import CORE_BUILTINS, RulesetExpression
from questdeck_runtime.graph.walk import walk


def key_of(node: g.Variable | g.Local) -> str:
    return node.id if isinstance(node, g.Variable) else f" {node.name}"


class Kept:
    """All of them, in a story that stands alone. The reader keeps the others."""

    def __init__(self, story: g.Story) -> None:
        inside = list(walk(story.chapters))
        changes = [
            (key_of(node.target), node.value)
            for node in inside
            if isinstance(node, g.Assign) and not isinstance(node.target, g.Member)
        ]
        self.keys = {key for key, _ in changes if key.startswith(" ")}
        self.keys |= {
            field.id
            for field in story.variables
            if field.role == "state" and field.type.name in ("flag", "number", "word", "text")
            if field.initial is None or isinstance(field.initial, g.Constant)
        }
        self.keys -= {f" {n.name}" for n in inside if isinstance(n, g.Pick | g.ForEach | g.Option)}
        # A `when` block runs between chapters, unseen by the page.
        self.keys -= {
            node.target.id
            for node in walk(story.behaviour)
            if isinstance(node, g.Assign | g.Modifier) and isinstance(node.target, g.Variable)
        }
        while lost := self.keys & {key for key, value in changes if not self.settles(value)}:
            self.keys -= lost

    def settles(self, value: g.Expression) -> bool:
        """Whether the page can work it out."""
        return all(map(self._knows, walk(value)))

    def _knows(self, node: g.Node) -> bool:
        if isinstance(node, g.Variable | g.Local):
            return key_of(node) in self.keys
        if isinstance(node, g.Builtin):
            return node.name in CORE_BUILTINS
        return not isinstance(node, RulesetExpression)
