"""Collects the faults found while lowering, and quotes the source for their messages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from questdeck_compiler.lower.listener import Listener
from questdeck_compiler.types import plain_name
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile
from questdeck_dsl.spacing import spaced
from questdeck_dsl.spelling import closest
from questdeck_dsl.syntax import Label, Node
from questdeck_runtime.graph import nodes as g

# A suggestion costs a pass over all names, so none is made after this many diagnostics.
_MOST_GUESSES = 300


class Report:
    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        self.diagnostics: list[Diagnostic] = []
        self.sources: dict[str, SourceFile] = {}
        self.doubtful: set[str] = set()  # names that a line with a syntax fault may have declared
        self.broken_lines: dict[str, list[int]] = {}  # by file
        self.faults = 0  # also counts those that were suppressed
        self.trying = False  # inside `trial`
        self._lines: dict[str, list[str]] = {}
        self._homes: dict[tuple[str, str], str] = {}  # the mission of each name that one declares

    def error(self, code: str, span: Span, message: str, suggestion: str = "") -> None:
        self.faults += 1
        if not self.trying:
            self.diagnostics.append(Diagnostic.error(code, span, message, suggestion))

    def unknown(
        self,
        span: Span,
        name: str,
        message: str,
        candidates: Iterable[str],
        otherwise: str,
        code: str = "unknown-name",
    ) -> None:
        """Silent about a name that a line with a syntax fault may have meant to declare."""
        if name in self.doubtful or self.trying:
            self.faults += 1
            return
        meant = self.guess(name, candidates)
        self.error(code, span, message, f"Did you mean `{meant}`?" if meant else otherwise)

    def note_home(self, mission: str, layer: g.Layer) -> None:
        names = [("kind", each.id) for each in layer.kinds]
        names += [("card", each.id) for each in layer.cards]
        names += [("name", each.id) for each in layer.fields]
        for sort, name in names:
            self._homes.setdefault((sort, plain_name(name)), mission)

    def elsewhere(self, sort: str, name: str) -> str:
        """The fix for a name that is unknown here, if a mission has it."""
        home = self._homes.get((sort, name))
        if home is None:
            return ""
        return (
            f"It belongs to the mission `{home}`. Add the line `extend mission {home}` to this "
            f"file, or end your own `mission` line with `based on {home}`."
        )

    def unknown_thing(
        self, sort: str, name: Label, message: str, candidates: Iterable[str], otherwise: str
    ) -> None:
        """As `unknown`, for a kind or a card, which may be that of another mission."""
        fix = self.elsewhere(sort, name.text)
        self.unknown(name.span, name.text, message, () if fix else candidates, fix or otherwise)

    @property
    def has_too_many(self) -> bool:
        return len(self.diagnostics) > _MOST_GUESSES

    def guess(self, name: str, candidates: Iterable[str]) -> str | None:
        if self.trying or self.has_too_many:
            return None
        return closest(name, candidates)

    def duplicate(self, span: Span, what: str, first: tuple[str, int, int, int]) -> None:
        where = f"on line {first[1]}" + ("" if first[0] == span.file else f" of {first[0]}")
        message = f"{what} is given twice; the first is {where}."
        fix = "Rename or remove one of them."
        if what.startswith("The phrase"):
            fix += " Only a mission, or a project that uses the ruleset, can `replace` it."
        self.error("duplicate", span, message, fix)

    @contextmanager
    def trial(self) -> Iterator[list[int]]:
        """Try a reading without reporting anything. The list then holds how many faults it had."""
        before, trying, outcome = self.faults, self.trying, list[int]()
        self.trying = True
        yield outcome
        outcome.append(self.faults - before)
        self.faults, self.trying = before, trying

    def wording(self, node: Node) -> str:
        """Code as the graph holds it: the same however it was spaced."""
        return spaced(node, self.quote(node.span))

    def quote(self, span: Span) -> str:
        if span.file not in self._lines:
            self._lines[span.file] = self.sources[span.file].text.split("\n")
        return self._lines[span.file][span.line - 1][span.column - 1 : span.end - 1]
