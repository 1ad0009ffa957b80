"""What is noted while the rules are followed, for those who ask afterwards."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import FieldKey
from questdeck_compiler.analysis.reach.facts import Locals, Pile
from questdeck_runtime.graph import nodes as g


class Write(NamedTuple):
    """All that an assignment may store in a field. One that `adds` has the amounts instead."""

    statement: g.Assign
    owners: int
    values: int
    adds: bool


class Move(NamedTuple):
    """All the cards that a statement may put in a pile, and the most at a time."""

    statement: g.Do
    cards: int
    most: int


class Caps(NamedTuple):
    """Known beforehand: the values that adding can give a field, and the most cards in a zone."""

    fields: dict[FieldKey, r.Range]
    zones: dict[int, int]  # by the identity of the declaration


class Notes:
    """Nodes are keyed by identity. A statement of None may get there any number of times."""

    def __init__(self) -> None:
        self.reached: dict[int, Locals] = {}  # statements, with the locals last seen there
        self.started: set[int] = set()  # procedures, triggers, chapters, branches and options
        self.heard: set[int] = set()  # triggers that their moment reaches, whatever their `if`
        self.tested: set[int] = set()  # the conditions of goals in a `holds`
        self.asked_about: set[str] = set()  # moments in a `responds to`
        self.announcements: dict[str, dict[int, g.Announce]] = defaultdict(dict)
        self.calls: dict[int, dict[int, g.Statement | None]] = defaultdict(dict)  # by procedure
        self.writes: dict[FieldKey, dict[int, Write]] = defaultdict(dict)
        self.moves: dict[Pile, dict[int, Move]] = defaultdict(dict)
        self.measured: set[Pile] = set()  # whose number of cards matters
        self.rounds: dict[int, int] = defaultdict(int)  # the most, for each run of a loop
        self.repeating: set[int] = set()  # loops and announcements that may meet a thing twice
        # Each use of a story's `opening`, and the stories that it may be of.
        self.openings: dict[int, tuple[g.Statement | None, g.Member, int]] = {}
        self.named_chapters = 0  # by anything but the jump that leads to them
        self.asked_in_play = 0  # things
        self.removals: dict[int, int] = defaultdict(int)  # the cards, by statement
        self.compared: r.Range = ()  # last, with a single number
