"""Parses one file of ink into a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer as LarkLexer

from questdeck_compiler.interop.ink.lexer import Lexer
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.source import SourceFile


class Node(NamedTuple):
    """`kind` is a rule of `ink.lark`, and `items` what it holds: nodes, texts and `None`."""

    kind: str
    items: list[Any]
    at: Span


class _Given(LarkLexer):
    """Lark insists on a lexer, though it is fed tokens."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("ink.lark").read_text(encoding="utf-8")
    starts = ["file", "expression"]
    return Lark(grammar, parser="lalr", lexer=_Given, start=starts, propagate_positions=True)


def _parsed(tokens: list[Token], start: str) -> Any:
    parser: Any = _parser().parse_interactive("", start)
    for token in tokens:
        parser.feed_token(token)
    return parser.feed_eof(tokens[-1] if tokens else None)


def _is_expression(tokens: list[Token]) -> bool:
    try:
        _parsed(tokens, "expression")
    except UnexpectedToken:
        return False
    return True


def parse(source: SourceFile) -> tuple[list[Node], dict[int, list[str]]]:
    """Its lines, and the comments that go with each."""
    lexer = Lexer(source.text, source.name, _is_expression)
    lexer.read()
    try:
        tree = _parsed(lexer.tokens, "file")
    except UnexpectedToken as error:
        at = Span(source.name, error.line, error.column, error.column + max(len(error.token), 1))
        what = f"`{error.token.strip()}`" if error.token.strip() else "the line to end"
        message = f"ink does not expect {what} here."
        raise Refusal(at, message, "Check the line in Inky.", "syntax") from None
    lengths = [len(line.rstrip()) for line in source.text.split("\n")]
    return _node(tree, Span(source.name, 1, 1, 1), lengths).items, lexer.notes


def _node(tree: Tree[Token], at: Span, lengths: list[int]) -> Node:
    if not (meta := tree.meta).empty:
        last = lengths[meta.line - 1] + 1
        end = min(meta.end_column, last) if meta.end_line == meta.line else last
        at = Span(at.file, meta.line, meta.column, end)
    items = [
        _node(each, at, lengths) if isinstance(each, Tree) else each if each is None else str(each)
        for each in tree.children
    ]
    return Node(str(tree.data), items, at)


def nodes_in(items: Iterable[Any]) -> Iterator[Node]:
    for each in items:
        if isinstance(each, Node):
            yield each
            yield from nodes_in(each.items)
