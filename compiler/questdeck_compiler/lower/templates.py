"""Lowers what stands in the braces of a text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.conversions import fitted
from questdeck_compiler.lower.matching import has_wording
from questdeck_compiler.lower.phrases import Infer
from questdeck_dsl import syntax
from questdeck_dsl.templates import is_line_break
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import composed


def takes_turns(context: Context, words: syntax.Template | None) -> bool:
    """Whether it has alternatives that depend on how often it has come up."""
    for part in words.parts if words else ():
        if isinstance(part, syntax.Styled) and takes_turns(context, part.words):
            return True
        if isinstance(part, syntax.Alternatives) and not _is_plural(context, part):
            inner = (takes_turns(context, form) for form in part.forms)
            if part.manner != "if" or any(inner):
                return True
    return False


def _is_plural(context: Context, part: syntax.Alternatives) -> bool:
    count = part.plural.count if part.plural else None
    return isinstance(count, syntax.Phrase) and has_wording(context, "value", count.terms)


class TemplateReader:
    def __init__(self, context: Context, infer: Infer, showings: g.Expression | None) -> None:
        self._context, self._infer, self._showings = context, infer, showings

    def text(self, lines: Sequence[syntax.Template]) -> g.Text:
        parts = [
            part if isinstance(part, str) else self._placeholder(part)
            for index, line in enumerate(lines)
            for part in ((" ", *line.parts) if index else line.parts)
        ]
        return composed(" ".join([line.source for line in lines]), parts)

    def _placeholder(self, node: syntax.Placeholder) -> g.Placeholder:
        context = self._context
        match node:
            case syntax.Plural():
                return g.Plural(self._value(node.count, types.NUMBER), node.forms)
            case syntax.Alternatives():
                return self._alternatives(node)
            case syntax.Styled():
                style: Any = node.style
                return g.Styled(style, self.text([node.words]))
            case syntax.Icon():
                return g.Icon(node.name, node.may_be_badge)
            case syntax.Phrase(terms=terms) if is_line_break(node) and not has_wording(
                context, "value", terms
            ):
                return g.LineBreak()
        found = self._infer(context, node, None, False)
        if found.type.name == "zone":
            return g.Builtin("contents", (found.value,))
        if "word" in (found.type.name, types.item_of(found.type).name):
            return g.Builtin("in-words", (found.value,))
        return found.value

    def _alternatives(self, node: syntax.Alternatives) -> g.Placeholder:
        if node.plural and _is_plural(self._context, node):
            return self._placeholder(node.plural)
        selector = self._value(node.condition, types.FLAG) if node.condition else self._showings
        if selector is None or (
            self._context.story is None and node.manner not in ("if", "random")
        ):
            message = "Only the prose and the choices of a story count how often they come up."
            fix = "Use `{if …: …}` here, with a flag or a counter."
            return self._context.fault("syntax", node.span, message, fix).value
        manner: Any = node.manner
        return g.Alternatives(manner, selector, tuple(self.text([form]) for form in node.forms))

    def _value(self, node: syntax.Expression, want: g.Type) -> g.Expression:
        found = self._infer(self._context, node, want, False)
        return fitted(self._context, found, want, node.span).value
