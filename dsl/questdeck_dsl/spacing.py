"""Puts the standard spaces between the tokens of a line of code.

The formatter writes it, and the compiler uses it wherever code becomes part of the graph (the
wording of a claim, the id of an option), so that formatting a file cannot change its graph.
"""

from __future__ import annotations

from itertools import pairwise
from typing import assert_never, cast

from questdeck_dsl import syntax as s
from questdeck_dsl.faults import Fault
from questdeck_dsl.tokens import Token, tokenize

_SPACED = frozenset({"=", "+=", "-=", "==", "!=", "<", "<=", ">", ">=", "+", "*"})
_NO_SPACE_BEFORE = frozenset({")", ",", ":", "%", "'s"})


def spaced_line(line: s.Line) -> str:
    """The line without its indentation or comment."""
    if isinstance(line, s.Prose):
        opening = f'"{line.speaker.source}" ' if line.speaker else "and " if line.joins else ""
        ending = "" if line.run_on is None else line.run_on + "{and}"
        return f"{opening}> {line.words.source}{ending}".rstrip()
    if isinstance(line, s.Broken):
        return line.text
    if isinstance(line, s.Property) and _is_free_text(line):
        name, _, words = line.text.partition(":")
        return f"{name.rstrip()}: {words.lstrip()}"
    return spaced(line, line.text)


def spaced(node: s.Node, text: str) -> str:
    """`text` is how `node` was written."""
    try:
        tokens = tokenize(text, node.span)
    except Fault:  # A long list of labels such as `1-a` counts here as too many subtractions.
        return text
    if not tokens:
        return text
    first = node.span.column
    words = [_spelling(token, text, first) for token in tokens]
    if words[0] != words[0].lower() and isinstance(node, s.Line) and _has_core_keyword(node):
        words[0] = words[0].lower()
    gaps: dict[int, str] = {}
    if "-" in words or "<" in words:  # Their spacing depends on their role in the tree.
        _note_gaps(node, tokens, gaps)
    parts = words[:1]
    for (left, right), word in zip(pairwise(tokens), words[1:], strict=True):
        gap = gaps.get(right.span.column, _usual_gap(left, right))
        parts += "" if left.text == "(" else gap, word
    return "".join(parts)


def _has_core_keyword(line: s.Line) -> bool:
    """Whether the line opens with a keyword that may be typed with capitals."""
    match cast(s.AnyLine, line):
        case (
            s.Use() | s.Story() | s.Kind() | s.Flags() | s.Counter() | s.Chapter() | s.Option()
            | s.Choose() | s.Switch() | s.If() | s.Elif() | s.Else() | s.Check() | s.Outcome()
            | s.Goto() | s.End() | s.Fixtures() | s.Otherwise() | s.AtRandom()
        ):  # fmt: skip
            return True
        case (
            s.Prose() | s.Assignment() | s.Let() | s.Pick() | s.Repeat() | s.ForEach() | s.Stop()
            | s.Answer() | s.As() | s.Cite() | s.Phase() | s.Leave() | s.Announce() | s.Expect()
            | s.Claim() | s.Command() | s.Broken() | s.TestsOnly() | s.Card() | s.Header()
            | s.Teach()
            | s.KindExtension() | s.CardExtension() | s.Rule() | s.Action() | s.Definition()
            | s.CardRemoval()
            | s.Moment() | s.WordSet() | s.Board() | s.Border() | s.Between() | s.Change()
            | s.Test() | s.PrintedField() | s.OwnBack() | s.Variable() | s.ValueField() | s.Zone()
            | s.When() | s.While() | s.Require() | s.Property() | s.OddsClaim() | s.Says()
            | s.Scene() | s.Constant() | s.Weight()
        ):  # fmt: skip
            return False
        case unhandled:
            assert_never(unhandled)


def _is_free_text(line: s.Property) -> bool:
    """As in `author: A. N. Other`, where the spaces are part of the value."""
    return any(
        isinstance(value, s.String) and value.span.end - value.span.column == len(value.written)
        for value in line.values or ()
    )


def _spelling(token: Token, text: str, first: int) -> str:
    if token.kind == "STRING":
        return f'"{token.text[1:-1]}"'
    if token.kind == "WORD":  # As typed: the token has it in NFC.
        return text[token.span.column - first : token.span.end - first]
    return token.text


def _usual_gap(left: Token, right: Token) -> str:
    if right.text in _NO_SPACE_BEFORE:
        return ""
    if left.text in _SPACED or right.text in _SPACED or left.text in _NO_SPACE_BEFORE:
        return " "
    if left.text == "-" or right.text == "-":  # Perhaps inside a label, such as `2-b`.
        return "" if left.span.end == right.span.column else " "
    return " "


def _note_gaps(node: object, tokens: list[Token], gaps: dict[int, str]) -> None:
    """Fill `gaps` with what goes before the token at each column."""
    if isinstance(node, tuple):
        for item in node:
            _note_gaps(item, tokens, gaps)
    if not isinstance(node, s.Node) or isinstance(node, s.Template):
        return
    for name in node.__struct_fields__[1:]:
        _note_gaps(getattr(node, name), tokens, gaps)
    if isinstance(node, s.Binary) and node.sign == "-":
        gaps[_column_from(node.left.span.end, tokens)] = gaps[node.right.span.column] = " "
    elif isinstance(node, s.Negative) or (isinstance(node, s.Unary) and node.sign == "-"):
        gaps[node.span.column] = " "
        gaps[_column_from(node.span.column + 1, tokens)] = ""
    elif isinstance(node, s.Hole):
        gaps[node.name.span.column] = gaps[node.span.end - 1] = ""


def _column_from(column: int, tokens: list[Token]) -> int:
    return next((token.span.column for token in tokens if token.span.column >= column), 0)
