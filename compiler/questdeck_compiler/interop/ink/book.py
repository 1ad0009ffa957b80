"""A story's files, and the places and variables that they declare."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node, nodes_in, parse
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile, UnreadableSource

MOST_FILES = 200
MOST_CHARACTERS = 2_000_000  # in all of them
NO_LISTS = "Keep a `true` or `false` variable for each item, or a number with a `CONST` for each."


class Place(Struct, eq=False):
    """The top of the story, a knot, a stitch, a function, or a labelled choice or gather."""

    kind: str
    name: str
    at: Span
    parent: Place | None = None
    parameters: list[Node] = []
    body: list[Node] = []
    children: dict[str, Place] = {}
    temporaries: set[str] = set()

    @property
    def path(self) -> str:
        above = self.parent.path if self.parent else ""
        return f"{above}.{self.name}" if above else self.name

    def outwards(self) -> Iterator[Place]:
        yield self
        if self.parent:
            yield from self.parent.outwards()

    def child(self, name: str) -> Place | None:
        """A knot also sees the labels in its stitches."""
        nests = (self, *self.children.values()) if self.kind == "knot" else (self,)
        return next((each.children[name] for each in nests if name in each.children), None)

    def find(self, names: Sequence[str]) -> Place | None:
        found = next(filter(None, (each.child(names[0]) for each in self.outwards())), None)
        for name in names[1:]:
            found = found and found.child(name)
        return found


class Book:
    def __init__(self, source: SourceFile) -> None:
        self.sources = {source.name: source}
        self.faults: list[Diagnostic] = []
        self.top = Place("top", "", Span(source.name, 1, 1, 1))
        self.flows = [self.top]  # with its knots, stitches and functions, as they are written
        self.notes: dict[tuple[str, int], list[str]] = {}
        self.globals: dict[str, Node] = {}
        self.externals: dict[str, Node] = {}
        self.lines = cache(lambda name: self.sources[name].text.split("\n"))
        self._folder = Path(source.path).parent
        self._add(source)
        self.flows[1:] = sorted(self.flows[1:], key=lambda flow: flow.at.file != source.name)
        for flow in self.flows:
            self._declare(flow)

    def _add(self, source: SourceFile) -> None:
        try:
            if sum(len(each.text) for each in self.sources.values()) > MOST_CHARACTERS:
                message = f"A story in ink may hold {MOST_CHARACTERS:,} characters at most."
                raise Refusal(Span(source.name, 1, 1, 1), message, "Split the story.", "limit")
            lines, notes = parse(source)
        except Refusal as refusal:
            self.faults.append(refusal.diagnostic)
            return
        self.notes |= {(source.name, line): each for line, each in notes.items()}
        flow = knot = self.top
        for line in lines:
            if line.kind in ("knot", "stitch"):
                is_function, name, parameters = line.items
                parent = self.top if line.kind == "knot" else knot
                flow = self._place("function" if is_function else line.kind, name, line.at, parent)
                flow.parameters = parameters.items if parameters else []
                knot = flow if line.kind == "knot" else knot
                self.flows.append(flow)
                continue
            if line.kind == "include":
                self._include(line)
            flow.body.append(line)

    def _include(self, line: Node) -> None:
        """Every name is relative to the first file, whose folder none may leave."""
        written = line.items[0].strip()
        name = os.path.normpath(written.replace("\\", "/"))
        path, fix = self._folder / name, "Name a file in the story's folder, or below it."
        try:
            if name in self.sources:
                raise Refusal(line.at, f"`{written}` is included already.", "Remove this line.")
            if len(self.sources) == MOST_FILES:
                message = f"A story in ink may have {MOST_FILES} files at most."
                raise Refusal(line.at, message, "Join some of them.", "limit")
            if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self._folder)):
                raise Refusal(line.at, f"`{written}` is outside the story's folder.", fix)
            self.sources[name] = read_file(path, name, str(path))
        except UnreadableSource as error:
            self.faults.append(Diagnostic.error("not-imported", line.at, str(error), fix))
        except Refusal as refusal:
            self.faults.append(refusal.diagnostic)
        else:
            self._add(self.sources[name])

    def _place(self, kind: str, name: str, at: Span, parent: Place) -> Place:
        place = Place(kind, name, at, parent)
        if (first := parent.children.setdefault(name, place)) is not place:
            self._twice(name, at, first.at)
        return place

    def _twice(self, name: str, at: Span, first: Span) -> None:
        message = f"`{name}` is already a name, on line {first.line} of {first.file}."
        self.faults.append(Diagnostic.error("duplicate", at, message, "Rename one of them."))

    def _declare(self, flow: Place) -> None:
        flow.temporaries = {each.items[2] for each in flow.parameters}
        for node in nodes_in(flow.body):
            if node.kind in ("choice", "gather") and node.items[1]:
                self._place("label", node.items[1], node.at, flow)
            elif node.kind == "temporary":
                flow.temporaries.add(node.items[0])
            elif node.kind in ("variable", "constant"):
                first = self.globals.setdefault(node.items[0], node)
                if first is not node and "variable" in (first.kind, node.kind):
                    self._twice(node.items[0], node.at, first.at)
            elif node.kind == "external":
                self.externals[node.items[0]] = node
            elif node.kind == "list":
                message = "A `LIST` cannot be carried over."
                self.faults.append(Diagnostic.error("not-imported", node.at, message, NO_LISTS))
