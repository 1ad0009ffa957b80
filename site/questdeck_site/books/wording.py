"""A story's expressions in words, for someone who plays it with a pencil."""

from __future__ import annotations

from collections.abc import Callable

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, filled, words
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

Translate = Callable[[str], str]


class ReaderPhrasing(Phrasing):
    """Speaks of a story's flags and counters as notes that the reader keeps."""

    def __init__(self, edition: Edition, story: g.Story, _: Translate) -> None:
        super().__init__(edition)
        self.own = {field.id: f"“{self.speech.name(field.name)}”" for field in story.variables}
        self._ = _

    def of(self, node: g.Expression) -> Words:
        if isinstance(node, g.Variable) and node.id in self.own:
            return words(self.own[node.id])
        return super().of(node)

    def condition(self, node: g.Expression, negated: bool = False) -> Words:
        if isinstance(node, g.Variable) and node.id in self.own:
            _ = self._
            return filled(_("{0} is not ticked") if negated else _("{0} is ticked"), self.of(node))
        return super().condition(node, negated)

    def prose(self, text: g.Text) -> Words:
        """A value that only play can fill in stands in square brackets."""
        parts: list[str | Words] = []
        for part in text.parts:
            if isinstance(part, str | g.Plural):
                parts.append(self.text(g.Text("", (part,))))
            elif isinstance(part, g.Named | g.Constant):
                parts.append(self.of(part))
            elif isinstance(part, g.Variable) and part.id in self.own:
                parts.append(f"[{self.own[part.id][1:-1]}]")
            else:
                parts += ["[", self.of(part), "]"]
        return words(*parts)
