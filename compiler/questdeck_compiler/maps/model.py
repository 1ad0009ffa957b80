"""The nodes and edges of a map, which every format draws, and the wrapping of their labels."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

Links = Mapping[str, str]

_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_LENGTH = 26
_MOST_LINES = 5


class Node(Struct, frozen=True):
    """A chapter, an ending, or the story's `when` blocks.

    Each chapter has endings of its own, so that no line has to cross the whole map.
    """

    sort: Literal["chapter", "ending", "triggers"]
    label: str
    title: str = ""
    start: bool = False
    dead: bool = False
    faults: tuple[str, ...] = ()  # that play can meet here
    notes: tuple[str, ...] = ()  # on dead options and branches that lead nowhere else

    @property
    def heading(self) -> str:
        return f"{self.label}: {self.title}" if self.title else self.label

    @property
    def marks(self) -> tuple[str, ...]:
        unreachable = ("UNREACHABLE",) if self.dead and self.sort == "chapter" else ()
        return (*(("START",) if self.start else ()), *unreachable, *self.faults, *self.notes)

    def link(self, links: Links | None) -> str:
        return printable(links.get(self.label, "")) if links and self.sort == "chapter" else ""


class Edge(Struct, frozen=True):
    """From one of the map's nodes to another, by index, with a label for each `goto` or `end`."""

    source: int
    target: int
    labels: tuple[str, ...] = ()
    dead: bool = False

    @property
    def lines(self) -> list[str]:
        bullet = "• " if len(self.labels) > 1 else ""
        return [line for label in self.labels for line in wrapped(bullet + label)]


class StoryMap(Struct, frozen=True):
    title: str
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    undecided: bool = False  # the analysis was cut short, so dead parts may be unmarked

    @property
    def caption(self) -> str:
        return printable(self.title) + (" (not checked in full)" if self.undecided else "")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " "))


def wrapped(text: str) -> list[str]:
    """A long text is cut in the middle, since a label's end has its check or its gate."""
    lines = textwrap.wrap(printable(text), _LINE_LENGTH)
    if len(lines) > _MOST_LINES:
        return [*lines[:2], lines[2] + "…", *lines[-2:]]
    return lines


def lines_of(node: Node) -> list[str]:
    return [line for text in (node.heading, *node.marks) for line in wrapped(text)]
