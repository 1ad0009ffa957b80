"""The things that have names, and the places that name them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from questdeck_compiler.lower.texts import every_line
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span

Sort = Literal[
    "ruleset", "mission", "kind", "card", "story", "chapter", "variable", "field", "local",
    "rule", "phrase", "moment", "builtin", "words", "word", "phase", "scene", "option",
]  # fmt: skip


class Symbol(NamedTuple):
    sort: Sort
    id: str  # as in the graph; just its name, if it is a story's or a block's own
    span: Span | None  # of the name that declares it; a built-in phrase has none


class Mention(NamedTuple):
    """One word. A field of a general kind may stand for those of several special kinds."""

    span: Span
    text: str
    symbols: tuple[Symbol, ...]
    declares: bool = False
    part: int = 0  # which of a phrase's fixed words it is
    follows: bool = False  # whether an earlier word belongs to the same use of the phrase

    @property
    def symbol(self) -> Symbol:
        return self.symbols[0]


def parts_of(node: syntax.Node) -> Iterator[syntax.Node]:
    """The nodes directly in a node, apart from the block of a line."""
    for name in node.__struct_fields__[1:]:
        value = getattr(node, name)
        if isinstance(value, syntax.Node):
            yield value
        elif isinstance(value, tuple):
            yield from (each for each in value if isinstance(each, syntax.Node))


def nodes_in(node: syntax.Node) -> Iterator[syntax.Node]:
    yield node
    for part in parts_of(node):
        yield from nodes_in(part)


def last_line(line: syntax.Line) -> syntax.Line:
    while line.body:
        line = line.body[-1]
    return line


def lines_around(lines: list[syntax.Line], number: int) -> list[syntax.Line]:
    """The last line that starts by line `number`, after the lines that it is inside."""
    chain: list[syntax.Line] = []
    while found := [line for line in lines if line.span.line <= number]:
        chain.append(found[-1])
        lines = found[-1].body
    return chain


def declared_in(story: syntax.Story) -> Iterator[tuple[Sort, syntax.Label, syntax.Line]]:
    """The names that only this story knows, each with its line."""
    for line in story.body:
        if isinstance(line, syntax.Flags):
            yield from (("variable", name, line) for name in line.names)
        elif isinstance(line, syntax.Counter | syntax.Variable | syntax.Constant):
            yield "variable", line.name, line
        elif isinstance(line, syntax.Chapter | syntax.Scene):
            yield "chapter" if isinstance(line, syntax.Chapter) else "scene", line.name, line
    for line in every_line(story.body):
        if isinstance(line, syntax.Option) and line.name:
            yield "option", line.name, line
