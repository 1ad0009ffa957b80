"""Cuts one line into words, numbers, dice, strings and signs."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from msgspec import Struct

from questdeck_dsl.diagnostics import Span, as_span
from questdeck_dsl.faults import Fault

# Every later stage recurses over an expression; these keep that within Python's stack.
MOST_TOKENS = 2000
MOST_OPERATORS = 150
DEEPEST_BRACKETS = 20
MOST_DIGITS = 15


class Token(Struct, gc=False):
    kind: str  # WORD, NUMBER, DICE, STRING, SIGN or COMMENT
    text: str
    span: Span


# `\w` misses the vowel marks of many alphabets, so take all of Unicode here and check after.
LETTER = r"[^\x00-/:-@\[-^`{-\x7f\s“”„’]"
_TEXT = r'"(?:[^"\\]++|\\.)*+"'
_CURLY_TEXT = r'[“„”](?:[^"“”\\]|\\.)*+["“”]|"[^"“”]*+”(?![^"]*")'


@cache
def _pattern(as_names: bool, plain: bool) -> re.Pattern[str]:
    """The patterns for `plain` ASCII are much quicker to compile, and most files need no others."""
    letter, text, apostrophe = LETTER, f"{_TEXT}|{_CURLY_TEXT}", "['’]"
    if plain:
        letter, text, apostrophe = "[0-9A-Z_a-z]", _TEXT, "'"
    numbers = rf"(?P<DICE>[0-9]*d[0-9]+(?!{letter}))|(?P<NUMBER>[0-9]+(?!{letter}))"
    if as_names:  # Where a name is due, `2-b` and `d6` are names, not a subtraction and a die.
        numbers = rf"(?P<NUMBER>[0-9]+(?!-*{letter}))"
    return re.compile(
        rf"\s*(?:{numbers}|(?P<WORD>{letter}+(?:-+{letter}+)*)|(?P<STRING>{text})"
        rf"|(?P<SIGN>[-+=!<>]=|[-+*=<>(),:]|(?<=[0-9])%|(?<=\S){apostrophe}s(?!{letter}))"
        r"|(?P<COMMENT>#.*)|(?P<STRAY>\S))"
    )


# Advice for characters that have no meaning in code.
_STRAYS = {
    "/": "To divide, write `a divided by b rounded up`. A comment starts with `#`.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`. Text needs double quotes round it, or `>` before it.",
    "'": "Text goes in double quotes.",
    "‘": "Text goes in double quotes.",
    ".": "Story text needs `>` before it, and other text double quotes. Numbers are whole.",
    "–": "Use the plain hyphen `-`.",
    "−": "Use the plain hyphen `-`.",
}


def tokenize(text: str, start: Span, names: int = 0) -> list[Token]:
    """`text` begins at `start`. Its first `names` tokens are read as names where they can be."""
    file, line, column, _ = start
    tokens: list[Token] = []
    position = count = 0
    length, plain = len(text), text.isascii()
    pattern = _pattern(names > 0, plain)
    while position < length and (found := pattern.match(text, position)):
        kind = found.lastgroup or ""
        first, position = found.span(kind)
        word, span = text[first:position], as_span((file, line, column + first, column + position))
        if kind == "STRAY":
            raise _stray(word, span, column + length)
        if not plain and not word.isascii() and kind in ("WORD", "SIGN"):
            word = _checked_name(word, span) if kind == "WORD" else "'s"
        tokens.append(Token(kind, word, span))
        count += 1
        if count == names:
            pattern = _pattern(False, plain)
        if count > MOST_TOKENS:
            raise _over_limit(span, f"{MOST_TOKENS:,} words and signs")
    if count > DEEPEST_BRACKETS:
        _check_depth(tokens)
    return tokens


def _over_limit(span: Span, what: str) -> Fault:
    return Fault(span, f"A line may hold {what} at most.", "Split it into several lines.", "limit")


def _check_depth(tokens: list[Token]) -> None:
    depth = operators = 0
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        operators += token.text in ("+", "-", "*", "and", "or", "not", "'s")
        if depth > DEEPEST_BRACKETS:
            raise _over_limit(token.span, f"{DEEPEST_BRACKETS} brackets inside one another")
        if operators > MOST_OPERATORS:
            raise _over_limit(token.span, f"{MOST_OPERATORS} operations")


def _checked_name(word: str, span: Span) -> str:
    for index, character in enumerate(word):
        joiner = character in "\u200c\u200d" and index > 0
        if not (unicodedata.category(character)[0] in "LMN" or character in "_-" or joiner):
            column = span.column + index
            raise _stray(character, span._replace(column=column, end=column + 1), span.end)
    return unicodedata.normalize("NFC", word)


def _stray(character: str, span: Span, line_end: int) -> Fault:
    if character in '"“”„':
        message = "This text has no closing quote."
        return Fault(span._replace(end=line_end), message, 'End it with `"` on the same line.')
    shown = f"`{character}`"
    if not character.isprintable():
        name = unicodedata.name(character, "control character").lower()
        shown = f"An invisible character (U+{ord(character):04X}, {name})"
    fix = "Remove it. Text needs double quotes round it, or `>` before it."
    return Fault(span, f"{shown} has no meaning here.", _STRAYS.get(character, fix))


def unescaped(written: str, span: Span) -> str:
    """`written` begins at `span`."""

    def replace(found: re.Match[str]) -> str:
        if found[1] not in '"\\':
            column = span.column + found.start()
            raise Fault(
                span._replace(column=column, end=column + 2),
                f"`{found[0]}` means nothing in a text.",
                'Write `\\\\` for a backslash and `\\"` for a quote; there are no others.',
            )
        return found[1]

    return re.sub(r"\\(.)", replace, written) if "\\" in written else written
