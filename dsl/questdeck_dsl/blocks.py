"""Which lines may stand in which block."""

from __future__ import annotations

from typing import NamedTuple, assert_never, cast

from questdeck_dsl import syntax as s


class Block(NamedTuple):
    start: str  # the grammar's rule for its lines
    where: str  # for messages, as in "This line cannot stand in a chapter"
    lines: frozenset[type]
    required: bool = False  # it may not be empty


def _block(start: str, where: str, *lines: type, required: bool = False) -> Block:
    return Block(start, where, frozenset(lines), required)


_STATE = (s.Flags, s.Counter, s.Variable, s.ValueField, s.Zone, s.Require)
_VOCABULARY = (*_STATE, s.Action, s.Definition, s.Moment, s.WordSet, s.KindExtension, s.Kind)
_BEHAVIOUR = (s.Prose, s.When, s.While)
# fmt: off
FILE = _block(
    "declaration", "at the margin", *_VOCABULARY, s.Use, s.Story, s.Card, s.Header,
    s.CardExtension, s.Rule, s.Board, s.Between, s.Test, s.TestsOnly, s.CardRemoval, s.Fixtures,
)
STORY = _block(
    "story_member", "directly in a story", *_BEHAVIOUR, s.Flags, s.Counter, s.Property, s.Chapter,
    s.Claim, s.OddsClaim, s.Variable, s.Constant, s.Scene,
)
# fmt: on
CHAPTER = _block("statement", "in a chapter", *s.STATEMENTS, s.Property)
# Under a line with a syntax fault the intended block is unknown, so this one accepts any line.
UNKNOWN = _block("statement", "", *CHAPTER.lines, *STORY.lines, s.Outcome, s.Says)
CARD = _block("statement", "directly on a card", *_BEHAVIOUR, s.Property)
KIND = _block("kind_member", "in a kind", *_STATE, *_BEHAVIOUR, s.PrintedField, s.OwnBack)
HEADER = _block("statement", "under this heading", s.Prose, s.Property)
TEST = CHAPTER._replace(where="in a test", required=True)
CHECK = _block("statement", "directly under `check`", s.Outcome, required=True)
_STEPS = _block("statement", "in this block", *s.STATEMENTS, required=True)
_PROCEDURE = _block("statement", "in an action", *s.STATEMENTS, s.Says)

_BY_CLASS: dict[type, Block | None] = {}


def block_under(line: s.Line) -> Block | None:
    """What may be indented under `line`, or None if it takes no block."""
    if type(line) not in _BY_CLASS:  # Asked for every line of a file, so match once for each class.
        _BY_CLASS[type(line)] = _block_under(cast(s.AnyLine, line))
    return _BY_CLASS[type(line)]


def _block_under(line: s.AnyLine) -> Block | None:
    match line:
        case s.Story():
            return STORY
        case s.Chapter():
            return CHAPTER
        case s.Kind() | s.KindExtension():
            return KIND
        case s.Card() | s.CardExtension():
            return CARD
        case s.Header():
            return HEADER
        case s.Rule():
            return _block("declaration", "in a rule", *_VOCABULARY, *_BEHAVIOUR, s.Teach)
        case s.Action():
            return _PROCEDURE._replace(lines=_PROCEDURE.lines | {s.Require, s.Teach})
        case s.Teach():
            return _block("statement", "under `teach`", s.Prose)
        case s.Definition():
            return _PROCEDURE
        case s.When():
            return _PROCEDURE._replace(where="in a trigger", required=True)
        case s.While():
            return _block("statement", "under `while`", s.Assignment, s.Switch, s.If, required=True)
        case s.Moment() | s.Require():
            return _block("statement", "here", s.Says)
        case s.Board():
            return _block("border", "in a board", s.Border, s.Property)
        case s.Between():
            return _block("change", "under `between chapters`", s.Change)
        case s.Test():
            return TEST
        case s.Check():
            return CHECK
        case s.Scene():
            return _STEPS._replace(where="in a scene")
        case s.AtRandom():
            return _block("weight", "directly under `at random`", s.Weight, required=True)
        case s.Option() | s.Weight():
            return _STEPS._replace(required=False)
        case (
            s.If() | s.Elif() | s.Else() | s.Outcome() | s.Repeat() | s.ForEach() | s.As()
            | s.Phase() | s.Otherwise()
        ):  # fmt: skip
            return _STEPS
        case (
            s.Prose() | s.Switch() | s.Assignment() | s.Choose() | s.Goto() | s.End() | s.Let()
            | s.Pick() | s.Stop() | s.Answer() | s.Cite() | s.Leave() | s.Announce() | s.Expect()
            | s.Claim() | s.Command() | s.Broken() | s.Use() | s.TestsOnly() | s.WordSet()
            | s.CardRemoval() | s.Fixtures()
            | s.Border() | s.Change() | s.PrintedField() | s.OwnBack() | s.Flags() | s.Counter()
            | s.Variable() | s.ValueField() | s.Zone() | s.Property() | s.OddsClaim() | s.Says()
            | s.Constant()
        ):  # fmt: skip
            return None
        case _:
            assert_never(line)


_IN_A_STORY = "Indent it one step under its `story` line."
# For a keyword in the wrong block, the advice on where to move its line.
PLACEMENT_ADVICE: dict[str, str] = {
    **dict.fromkeys(("use", "story", "kind"), "Start it at the margin, with no indentation."),
    **dict.fromkeys(("chapter", "flag", "counter"), _IN_A_STORY),
    **dict.fromkeys(("success", "failure"), "Indent it one step under a `check` line."),
    "teach": "Indent it one step under a `rule` or an `action` line.",
    **dict.fromkeys(
        (">", "option", "choose", "set", "clear", "if", "elif", "else", "check", "goto", "end"),
        "Indent it under a `chapter` line.",
    ),
}
