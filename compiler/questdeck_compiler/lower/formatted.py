"""Lowers `formatted "…"`: the value of a field, with emphasis and icons."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from questdeck_dsl import syntax
from questdeck_dsl.templates import LINE_BREAK, formatted_template
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import Part, composed


def formatted_items(node: syntax.Formatted) -> tuple[g.Text, ...]:
    return tuple(_text(formatted_template(each)) for each in node.texts)


def formatted_lines(node: syntax.Formatted) -> g.Text:
    """One text, with a line for each string."""
    lines = formatted_items(node)
    parts = [part for line in lines for part in (g.LineBreak(), *line.parts)]
    return composed(f"{{{LINE_BREAK}}}".join(line.source for line in lines), parts[1:])


def _text(template: syntax.Template) -> g.Text:
    return composed(template.source, _parts(template))


def _parts(template: syntax.Template) -> Iterator[Part]:
    for part in template.parts:
        if isinstance(part, syntax.Styled):
            style: Any = part.style
            yield g.Styled(style, _text(part.words))
        elif isinstance(part, syntax.Icon):
            yield g.Icon(part.name, part.may_be_badge)
        else:
            yield part if isinstance(part, str) else g.LineBreak()
