"""Which lines may stand in which block."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_dsl import syntax as s


class Block(NamedTuple):
    start: str  # the grammar's rule for its lines
    where: str
    lines: frozenset[type]
    required: bool = False


def _block(start: str, where: str, *lines: type, required: bool = False) -> Block:
    return Block(start, where, frozenset(lines), required)


_STATE = (s.Flags, s.Counter, s.Variable, s.ValueField, s.Zone, s.Require)
_VOCABULARY = (*_STATE, s.Action, s.Definition, s.Moment, s.WordSet, s.KindExtension, s.Kind)
_BEHAVIOUR = (s.Prose, s.When, s.While)
# fmt: off
FILE = _block(
    "declaration", "at the margin", *_VOCABULARY, s.Use, s.Story, s.Card, s.Header,
    s.CardExtension, s.Rule, s.Board, s.Between, s.Test, s.TestsOnly,
)
STORY = _block(
    "statement", "directly in a story", *_BEHAVIOUR, s.Flags, s.Counter, s.Property, s.Chapter,
    s.Claim, s.OddsClaim,
)
# fmt: on
CHAPTER = _block("statement", "in a chapter", *s.STATEMENTS, s.Property)
# Under a broken line anything may be meant.
UNKNOWN = _block("statement", "", *CHAPTER.lines, *STORY.lines, s.Outcome, s.Says)
_STEPS = _block("statement", "in this block", *s.STATEMENTS, required=True)
_KIND = _block("kind_member", "in a kind", *_STATE, *_BEHAVIOUR, s.PrintedField, s.OwnBack)
_CARD = _block("statement", "directly on a card", *_BEHAVIOUR, s.Property)
_PROCEDURE = _block("statement", "in an action", *s.STATEMENTS, s.Says)
_WORDING = _block("statement", "here", s.Says)

INSIDE: dict[type, Block] = {
    s.Story: STORY,
    s.Chapter: CHAPTER,
    s.Kind: _KIND,
    s.KindExtension: _KIND,
    s.Card: _CARD,
    s.CardExtension: _CARD,
    s.Header: _block("statement", "under this heading", s.Prose, s.Property),
    s.Rule: _block("declaration", "in a rule", *_VOCABULARY, *_BEHAVIOUR),
    s.Action: _PROCEDURE._replace(lines=_PROCEDURE.lines | {s.Require}),
    s.Definition: _PROCEDURE,
    s.When: _PROCEDURE._replace(where="in a trigger", required=True),
    s.While: _block("statement", "under `while`", s.Assignment, s.Switch, s.If, required=True),
    s.Moment: _WORDING,
    s.Require: _WORDING,
    s.Board: _block("border", "in a board", s.Border, s.Property),
    s.Between: _block("change", "under `between chapters`", s.Change),
    s.Test: CHAPTER._replace(where="in a test", required=True),
    s.Check: _block("statement", "directly under `check`", s.Outcome, required=True),
    s.Option: _STEPS._replace(required=False),
    **dict.fromkeys((s.If, s.Elif, s.Else, s.Outcome, s.Repeat, s.ForEach, s.As, s.Phase), _STEPS),
}

_IN_A_STORY = "Indent it one step under its `story` line."
HOMES: dict[str, str] = {
    **dict.fromkeys(("use", "story", "kind"), "Start it at the margin, with no indentation."),
    **dict.fromkeys(("chapter", "flag", "counter"), _IN_A_STORY),
    **dict.fromkeys(("success", "failure"), "Indent it one step under a `check` line."),
    **dict.fromkeys(
        (">", "option", "choose", "set", "clear", "if", "elif", "else", "check", "goto", "end"),
        "Indent it under a `chapter` line.",
    ),
}
