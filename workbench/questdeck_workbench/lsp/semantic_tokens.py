"""Semantic tokens. A word's meaning colours it, so a counter called `repeat` is no keyword."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from questdeck_compiler.lower.texts import every_line
from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_workbench.lsp.symbols.model import Sort, nodes_in
from questdeck_workbench.lsp.workspace import View

_SORTS: dict[Sort, str] = {
    "ruleset": "namespace",
    "mission": "namespace",
    "story": "namespace",
    "kind": "class",
    "card": "struct",
    "chapter": "method",
    "scene": "method",
    "option": "enumMember",
    "variable": "variable",
    "field": "property",
    "local": "parameter",
    "rule": "macro",
    "phrase": "function",
    "builtin": "function",
    "moment": "event",
    "words": "enum",
    "word": "enumMember",
    "phase": "enumMember",
}
_TYPES = [*dict.fromkeys(_SORTS.values()), "keyword", "string", "number", "comment", "type"]
LEGEND = lsp.SemanticTokensLegend(_TYPES, ["declaration", "defaultLibrary"])
_DECLARES, _BUILT_IN = 1, 2
_LITERALS = {s.Number: "number", s.Dice: "number", s.String: "string", s.NamedType: "type"}
_OWN_WORDS = frozenset({"you", "this", "it", "yes", "no", "nothing", "not"})
_WORD = re.compile(r"(?<!['’\w])[A-Za-z][\w-]*")

Colour = tuple[Span, str, int]


def colours(view: View) -> lsp.SemanticTokens:
    data: list[int] = []
    before = lsp.Position(0, 0)
    for span, kind, modifiers in _without_overlaps(view):
        where = view.document.range(span)
        start, down = where.start, where.start.line - before.line
        across = start.character - (0 if down else before.character)
        data += (down, across, where.end.character - start.character, _TYPES.index(kind), modifiers)
        before = start
    return lsp.SemanticTokens(data)


def _without_overlaps(view: View) -> Iterator[Colour]:
    """Of two that start together, the one that was found first."""
    reached = (0, 0)
    for colour in sorted(_found(view), key=lambda each: each[0][:3]):
        span = colour[0]
        if span.end > span.column and (span.line, span.column) >= reached:
            reached = span.line, span.end
            yield colour


def _found(view: View) -> Iterator[Colour]:
    for mention in view.index.file_mentions(view.file).mentions:
        sort = mention.symbol.sort
        modifiers = _DECLARES * mention.declares + _BUILT_IN * (sort == "builtin")
        yield mention.span, _SORTS[sort], modifiers
    module = view.index.modules[view.file]
    yield from ((comment.span, "comment", 0) for comment in module.comments)
    for line in every_line(module.lines):
        if not isinstance(line, s.Broken):
            yield from _in_line(line, view.document.line(line.span.line))


def _in_line(line: s.Line, text: str) -> Iterator[Colour]:
    names: set[int] = set()
    for node in nodes_in(line):
        if kind := _LITERALS.get(type(node)):
            written = isinstance(node, s.NamedType) and node.name.text not in ("number", "text")
            yield from () if written else ((node.span, kind, 0),)
        elif isinstance(node, s.Template):
            yield from ((span, "string", 0) for span in _outside_braces(node.span, text))
        elif isinstance(node, s.Name) and node.text not in _OWN_WORDS:
            names.update(range(node.span.column, node.span.end))
    start = line.span.column - 1
    for word in _WORD.finditer(text, start, start + len(line.text)):
        if word.start() + 1 not in names:
            yield line.span._replace(column=word.start() + 1, end=word.end() + 1), "keyword", 0


def _outside_braces(span: Span, text: str) -> Iterator[Span]:
    start = span.column
    values = re.finditer(r"\{\{|\{([^{}:]*)", text[: span.end - 1][start - 1 :])
    for value in (each for each in values if each[1] is not None):
        yield span._replace(column=start, end=span.column + value.start(1))
        start = span.column + value.end(1)
    yield span._replace(column=start)
