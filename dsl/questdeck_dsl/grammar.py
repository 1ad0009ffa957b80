"""Loads Lark's parser for `quest.lark`, and parses the terminals of one line with it.

The parser is read from `parser.json`, which `dsl/generate.py` writes. Lark is imported inside the
functions, so that a command which parses nothing does not load it.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

if TYPE_CHECKING:
    from lark import Lark, ParseTree

RESERVED = frozenset({"and", "or", "not", "if", "true", "false"})
# Each try reads one more keyword as a plain word. The limit bounds the work on a faulty line.
_MOST_TRIES = 40

# A line's tokens, with each keyword and sign as written and each other token as its kind.
Shape = tuple[str, ...]


class Mismatch(NamedTuple):
    """The grammar refuses the token at `position`, which is one past the last if more is due."""

    position: int


@cache
def lark_parser() -> Lark:
    from lark import Lark

    def numbered(items: dict[str, Any]) -> dict[int, Any]:  # JSON's keys are strings
        return {int(key): item for key, item in items.items()}

    saved = msgspec.json.decode(Path(__file__).with_name("parser.json").read_bytes())
    table = saved["data"]["parser"]["parser"]
    saved["memo"], table["tokens"] = numbered(saved["memo"]), numbered(table["tokens"])
    table["states"] = {int(state): numbered(row) for state, row in table["states"].items()}
    return Lark.load(saved)


@cache
def keywords() -> dict[str, str]:
    """The terminal of each word and sign that the grammar quotes."""
    return {terminal.pattern.value: terminal.name for terminal in lark_parser().terminals}


def parse_shape(shape: Shape, start: str, opening: str) -> ParseTree | Mismatch:
    """Lark's tree, whose positions count tokens. A keyword that leads nowhere is tried as a word.

    `opening` is how to read the first word: as a `keyword`, as a `word`, or as `either`.
    """
    as_words = [0] if opening == "word" and shape[0] not in RESERVED else []
    furthest = 0
    for _ in range(_MOST_TRIES):
        result, as_keywords = _attempt(shape, start, as_words)
        if not isinstance(result, Mismatch):
            return result
        furthest = max(furthest, result.position)
        if not as_keywords or (as_keywords == [0] and opening == "keyword"):
            break
        as_words = [index for index in as_words if index < as_keywords[-1]] + as_keywords[-1:]
    return Mismatch(furthest)


def _attempt(
    shape: Shape, start: str, as_words: list[int]
) -> tuple[ParseTree | Mismatch, list[int]]:
    """Read a word as a keyword wherever the parser expects one, except at `as_words`.

    Also returns the positions of the words that were read as keywords.
    """
    from lark import Token, UnexpectedToken

    parser, terminals = lark_parser().parse_interactive(start=start), keywords()
    as_keywords: list[int] = []
    for index, item in enumerate((*shape, "$END")):
        terminal = terminals.get(item, item)
        if item in terminals and item[0].isalpha() and item not in RESERVED:
            if index in as_words or terminal not in parser.choices():  # type: ignore[no-untyped-call]
                terminal = "WORD"
            else:
                as_keywords.append(index)
        try:
            tree = parser.feed_token(Token(terminal, item, index, end_pos=index + 1))
        except UnexpectedToken:
            return Mismatch(index), as_keywords
    return tree, as_keywords
