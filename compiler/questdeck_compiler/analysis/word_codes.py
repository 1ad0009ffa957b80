"""Numbers a story's words and texts, so that the engines meet only numbers."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import rebuilt


def with_numbers_for_words(story: g.Story) -> tuple[g.Story, tuple[str, ...]]:
    """A copy whose conditions and assignments have the places of words in the list beside it."""
    codes: dict[str, int] = {}
    for field in story.variables:
        start = field.initial.value if isinstance(field.initial, g.Constant) else None
        for word in (*field.type.words, *([start] if isinstance(start, str) else [])):
            codes.setdefault(word, len(codes))

    def in_a_value(node: g.Node) -> g.Node | None:
        if type(node) is g.Constant and type(node.value) is str:
            return g.Constant(codes.setdefault(node.value, len(codes)))
        # The compiler lets no condition compare a text that has values filled into it.
        return g.Constant(0) if type(node) is g.Text else None

    def change(node: g.Node) -> g.Node | None:
        if type(node) in (g.Assign, g.Binary, g.Builtin):
            return rebuilt(node, in_a_value)
        return node if type(node) is g.Text else None

    return replace(story, chapters=rebuilt(story.chapters, change)), tuple(codes)
