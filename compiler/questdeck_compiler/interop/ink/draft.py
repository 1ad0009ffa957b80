"""What one attempt at translating a story has made, and what it has learnt for the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Book
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_dsl.diagnostics import Diagnostic, Span

MOST_STEPS = 500_000
_STEPS_FOR_A_CHARACTER = 5
TOP = "(top)"
TURN = "(turn)"  # the scene that is played after each choice, if the story counts turns


class TooLarge(Exception):
    """Unlike a refusal, it ends the whole attempt."""


class Facts:
    """ink may use a thing above the line that settles it, so attempts go on until none is new."""

    def __init__(self) -> None:
        self.size = 0
        self._known: defaultdict[tuple[str, object], dict[str, None]] = defaultdict(dict)

    def add(self, topic: str, subject: object, *values: str) -> None:
        known = self._known[topic, subject]
        before = len(known)
        known.update(dict.fromkeys(values or ("",)))
        self.size += len(known) - before

    def of(self, topic: str, subject: object) -> list[str]:
        return list(self._known.get((topic, subject), ()))


class Draft:
    def __init__(self, book: Book, facts: Facts) -> None:
        self.book, self.facts = book, facts
        self.pieces: dict[str, s.Piece] = {}
        self.variables: dict[str, s.Variable] = {}
        self.tags: dict[Span, str] = {}
        self.used: set[str] = set()  # the functions that are called
        self.calls: list[str] = []  # the functions that are being translated
        self.properties: dict[str, str] = {}
        self.remarks: dict[tuple[Span, str], Diagnostic] = {}
        self.only_for_import: set[Diagnostic] = set()
        self.counts_turns = bool(facts.of("turns", "") or facts.of("since", ""))
        size = sum(len(each.text) for each in book.sources.values())
        self._steps_left, self._pieces_made = MOST_STEPS + _STEPS_FOR_A_CHARACTER * size, 0

    def spend(self, at: Span) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TooLarge(at)

    def warn(self, at: Span, message: str, fix: str, code: str = "not-imported") -> None:
        self.remarks[at, message] = Diagnostic.warning(code, at, message, fix)

    def tell(self, at: Span, message: str, fix: str) -> None:
        """A warning that has no bearing on what `check` proves."""
        self.warn(at, message, fix)
        self.only_for_import.add(self.remarks[at, message])

    def refuse(self, refusal: Refusal) -> None:
        fault = refusal.diagnostic
        self.remarks[fault.span, fault.message] = fault

    @property
    def failed(self) -> bool:
        return any(each.severity == "error" for each in self.remarks.values())

    def notes(self, at: Span) -> list[str]:
        return self.book.notes.get((at.file, at.line), [])

    def source_line(self, at: Span) -> str:
        return self.book.lines(at.file)[at.line - 1].strip()

    def new_piece(self, at: Span, flow: str, body: list[s.Step]) -> str:
        self._pieces_made += 1
        key = f"({self._pieces_made})"
        self.pieces[key] = s.Piece(at, "", flow, body)
        return key

    def added(self, at: Span, name: str, start: s.Value | None = None, key: str = "") -> s.Var:
        """A variable that the ink has no name for."""
        key = key or f"({name} {len(self.variables)} {at.file} {at.line})"
        self.variables.setdefault(key, s.Variable(at, name, "added", start))
        if start:
            self.holds(key, start)
        return s.Var(key)

    def sort_of(self, value: s.Value) -> s.Sort:
        match value:
            case s.Const(bool()):
                return "flag"
            case s.Const(str()) | s.Built():
                return "text"
            case s.Address():
                return "word"
            case s.Var(key):
                known = self.facts.of("sort", key)
                sorts: tuple[s.Sort, ...] = ("word", "text", "number", "flag")
                return next((each for each in sorts if each in known), "number")
            case s.Op("either", (_, one, _)):
                return self.sort_of(one)
            case s.Op("and" | "or" | "not" | "==" | "!=" | "<" | "<=" | ">" | ">="):
                return "flag"
        return "number"

    def targets(self, value: s.Value) -> list[str]:
        """The pieces that it may name."""
        match value:
            case s.Address(piece):
                return [piece]
            case s.Var(key):
                return self.facts.of("target", key)
            case s.Op("either", (_, one, other)):
                return list(dict.fromkeys(self.targets(one) + self.targets(other)))
        return []

    def holds(self, key: str, value: s.Value) -> None:
        if isinstance(value, s.Var):
            if sorts := self.facts.of("sort", value.key):
                self.facts.add("sort", key, *sorts)
        elif not (isinstance(value, s.Op) and value.sign == "either" and self._is_open(value)):
            self.facts.add("sort", key, self.sort_of(value))
        if targets := self.targets(value):
            self.facts.add("target", key, *targets)

    def _is_open(self, value: s.Value) -> bool:
        """Whether it may be a variable whose sort is not known yet."""
        if isinstance(value, s.Op) and value.sign == "either":
            return any(map(self._is_open, value.operands[1:]))
        return isinstance(value, s.Var) and not self.facts.of("sort", value.key)

    def is_settled(self, *values: s.Value) -> bool:
        return not any(map(self._is_open, values))

    def writes(self, block: Iterable[s.Step]) -> set[str]:
        """With all that its functions and tunnels may change."""
        found: set[str] = set()
        blocks, seen = [block], set()
        for each in blocks:  # grows as it goes
            for step in s.every_step(each):
                is_call = isinstance(step, s.Play | s.Tunnel) or each is not block
                if isinstance(step, s.Set | s.Count):
                    found.add(step.key)
                elif is_call and (piece := getattr(step, "piece", "")) in self.pieces:
                    blocks += [] if piece in seen else [self.pieces[piece].body]
                    seen.add(piece)
        return found

    def reachable(self, roots: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(roots))
        seen = set(found)
        for key in found:  # grows as it goes
            for other in s.pieces_named(self.pieces[key].body):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found
