"""What the chapters of one imported story share: names, variables, expressions and remarks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from questdeck_compiler.interop.infix import RANKS, Names
from questdeck_compiler.interop.quest_text import KEYWORDS, RESERVED, name_from, plain
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import remarks
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.book import Book
from questdeck_compiler.interop.twine.bounds import Bounds, range_of
from questdeck_compiler.interop.twine.conditions import GIVEN, Conditions
from questdeck_compiler.interop.twine.doubts import Doubts
from questdeck_compiler.interop.twine.harlowe import Harlowe
from questdeck_compiler.interop.twine.lines import placed
from questdeck_compiler.interop.twine.unset import Unset
from questdeck_compiler.interop.twine.values import Const, Op, Value, Var, op

GUESS = "# a guess"
# Words that would open a statement or an expression if they were a variable's name.
_TAKEN = re.findall(
    r"\w+",
    "visited visits chose choices remainder play offer stop scene otherwise variable constant at "
    "weight is once called yes no divided",
)
_DIVISIONS = {
    "down": "({} divided by {} rounded down)",
    "up": "({} divided by {} rounded up)",
    "modulo": "(remainder of {} divided by {})",
}
_OPPOSITES = {"==": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def literal(text: str) -> str:
    return (
        re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]", "", text)
        .replace("{", "{{")
        .replace("}", "}}")
    )


def string(template: str) -> str:
    """In quotes, with its spaces kept."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", re.sub(r"\s", " ", template)) + '"'


class Draft:
    def __init__(self, book: Book) -> None:
        self.book, self.variables = book, book.variables
        self.sorts = self.variables.sorts
        is_zero = book.library.markup is Harlowe
        self.unset = Unset(book, is_zero)
        self.test = Conditions(self.variables, self.unset.names, v.ZERO if is_zero else v.UNSET)
        self.doubts = Doubts(book, self.test)
        pages = [book.setup, *book.pages.values()]
        self._pieces = [each for page in pages for each in page.every()]
        self.starts = self._find_starts()
        self.bounds = Bounds(self.variables, self._pieces, self.starts)
        self._ask_ahead()
        self.remarks: dict[p.Place, remarks.Advice] = {}
        # Conditions that are no branch in some place, so that a dead copy proves nothing.
        self.folded = {at for page in pages for at in page.folded}
        self._labels, self._names = Names("-"), Names("-", (*RESERVED, *KEYWORDS, *_TAKEN))
        self.labels = {name: self.new_label(name) for name in book.pages}
        self.lost: dict[str, p.Place] = {}  # the variables that are left out, each where it is set
        self.titles = {label: name for name, label in self.labels.items()}
        self.missing: dict[str, p.Place] = {}
        self.names: dict[str, str] = {}
        self._codes: dict[str, dict[Const, str]] = {}
        self.scenes: dict[tuple[Passage, tuple[str, ...]], str] = {}
        self.anywhere = ""  # the label of the chapter that leads to all others, once it is needed

    def _find_starts(self) -> dict[str, int]:
        """A number that is never read before it is set may as well start as it is first set."""
        starts: dict[str, int] = {}
        for each in self._pieces:
            if isinstance(each, p.Set) and each.name not in self.unset.names:
                match each.value:
                    case Const(int(start), sort) if sort is int and abs(start) < 10**9:
                        starts.setdefault(each.name, start)
                    case Op("roll"):
                        starts.setdefault(each.name, 1)
        return {name: start for name, start in starts.items() if ".?" not in name}

    def _ask_ahead(self) -> None:
        """A chapter must know which flags a later one will ask for."""
        for name in self.unset.names:
            self.test.given(Var(name))
        for each in (x for piece in self._pieces for x in p.reads(piece)):
            for part in v.parts(each.value) if not isinstance(each, p.Arm) else [each.value]:
                if isinstance(each, p.Arm) or (
                    isinstance(part, Op) and self.variables.kinds(part) == {"flag"}
                ):
                    self.test(part)

    def new_label(self, name: str) -> str:
        return self._labels.fresh(name_from(name, "passage"))

    def scene(self, passage: Passage, lines: list[str]) -> list[str]:
        if all(line.startswith("#") for line in lines):
            return lines
        if (key := (passage, tuple(lines))) not in self.scenes:
            self.scenes[key] = self.new_label(f"show {passage.name}")
        return [f"play {self.scenes[key]}"]

    def label(self, name: str, at: p.Place) -> str:
        if name not in self.labels:
            self.labels[name], self.missing[name] = self.new_label(name), at
        return self.labels[name]

    def name(self, key: str) -> str:
        if key not in self.names:
            letters = unicodedata.normalize("NFC", key[1:] if key[0] in "$_%" else key)
            words = "-".join(re.findall(r"\w+", letters))[:80].strip("-") or "v"
            self.names[key] = self._names.fresh(re.sub(r"^(?=\d|d\d)", "v_", words))
        return self.names[key]

    def code(self, name: str, value: Const) -> str:
        """The text that a variable has for a value. Unlike values get unlike texts."""
        codes = self._codes.setdefault(name, {})
        if value not in codes:
            is_named = value == v.UNSET and self.book.library.markup.JUMPS_LATE
            text = re.sub(r"\s", " ", literal(name if is_named else v.shown(value)))
            while text in codes.values():
                text += " "
            codes[value] = text
        return string(codes[value])

    def write(self, value: Value, above: int = 0) -> str:
        """What `Conditions` gave, in brackets if it binds less tightly than `above`."""
        text, rank = self._written(value)
        return f"({text})" if rank < above else text

    def _written(self, value: Value) -> tuple[str, int]:
        write, is_negated = self.write, False
        match value:
            case Op("not", [Op(sign) as opposite]) if sign in _OPPOSITES:
                value, is_negated = opposite, True
        match value:
            case Const():
                return v.shown(value), 4 if v.shown(value)[0] == "-" else 9
            case Var(key):
                return self.name(key), 9
            case Op("roll", [sides]):
                return f"d{write(sides)}", 9
            case Op("visits", [Const(str(name))]):
                return (
                    (f"visits to {self.labels[name]}", 4) if name in self.book.pages else ("0", 9)
                )
            case Op(">", [Op("visits", [Const(str(name))]), v.ZERO]) if name in self.book.pages:
                return "not " * is_negated + f"visited {self.labels[name]}", 2
            case Op("==", [Var(key), Const() as other]) if self.sorts.get(key) == "choice":
                return f"{self.name(key)} {'!=' if is_negated else '=='} {self.code(key, other)}", 3
            case Op("not", [inner]):
                return f"not {write(inner, 3)}", 2
            case Op("if", [test, one, other]):
                return f"({write(one)} if {write(test)} else {write(other)})", 9
            case Op("-", [v.ZERO, inner]):
                return f"-{write(inner, 9)}", 4
            case Op(sign, [left, right]) if sign in RANKS:
                rank, word = RANKS[sign], _OPPOSITES[sign] if is_negated else sign
                ranks = [9 if v.items_of(x, "visits") and rank > 3 else rank for x in (left, right)]
                first, second = ranks[0] + (rank == 3), min(ranks[1] + (rank > 2), 9)
                return f"{write(left, first)} {word} {write(right, second)}", rank
        assert isinstance(value, Op)
        return self._sum(value), 9

    def _sum(self, value: Op) -> str:
        first, *_, last = value.operands
        if value.sign == "clamp":
            return self.write(op("min", op("max", first, value.operands[1]), last), 9)
        if value.sign in ("min", "max"):
            return self.write(
                op("if", op("<" if value.sign == "min" else ">", first, last), first, last), 9
            )
        low, high = range_of(last, self.bounds.ranges)
        if value.sign == "%":  # It has the sign of the first number.
            size = last if low >= 0 else op("max", last, op("-", v.ZERO, last))
            made = op("modulo", first, size)
            if range_of(first, self.bounds.ranges)[0] < 0:
                below = op("-", v.ZERO, op("modulo", op("-", v.ZERO, first), size))
                made = op("if", op("<", first, v.ZERO), below, made)
            return self.write(made, 9)
        if low <= 0 <= high:
            last = op("if", op("not", op("==", last, v.ZERO)), last, v.ONE)
        return _DIVISIONS[value.sign].format(self.write(first, 9), self.write(last, 9))

    def leads_nowhere(self, at: p.Place) -> list[str]:
        mark = placed(f"{GUESS}: it leads nowhere", at, is_own=False)
        return [*self.comment(at, remarks.UNKNOWN), mark]

    def comment(
        self, at: p.Place, remark: remarks.Advice | None = None, is_lost: bool = False
    ) -> list[str]:
        """With a `remark`, it is also reported. What `is_lost` is reported in another way."""
        if remark:
            self.remarks.setdefault(at, remark)
        first, *rest = (plain(line) for line in at.source.strip().split("\n"))
        opening = "not imported" if remark or is_lost else "from Twine"
        return [f"# {opening}: {first}".rstrip(), *(f"# | {line}".rstrip() for line in rest)]

    def all_remarks(self) -> Iterator[remarks.Remark]:
        yield from (remarks.not_understood(*each) for each in self.remarks.items())
        yield from (remarks.missing(*each) for each in self.missing.items())
        for name, at in self.lost.items():
            yield remarks.left_out(name, at, name in self.variables.tested)
        for name, at in self.bounds.capped.items():
            yield remarks.unbounded(name, at, *self.bounds.ranges[name], name in self.bounds.unsure)
        for name, at in self.unset.slips.items():
            if sort := self.sorts.get(name):
                yield remarks.read_early(name, at, self.test.nothing == v.ZERO, sort)

    def declarations(self) -> Iterator[str]:
        library = self.book.library
        places = {x.name: x.at for x in reversed(library.pool) if isinstance(x, p.Set)}
        for key, name in sorted(self.names.items(), key=lambda each: each[0][0] == "%"):
            line, at = self._declaration(key, name), places.get(key)
            yield placed(line, at, library.is_only_set(key)) if at else line

    def _declaration(self, key: str, name: str) -> str:
        sort = self.sorts.get(key)
        if sort == "number":
            low, high = self.bounds.ranges[key]
            first = self.starts.get(key, 0)
            line = f"counter {name} from {low} to {high}" + f" = {first}" * (first != low)
            mark = f"{GUESS}:" if key in self.bounds.unsure else "#"
            return line + f"  {mark} Twine has no such bounds" * (key in self.bounds.capped)
        if sort in ("choice", "text"):
            start = self.code(key, self.test.nothing) if key in self.unset.names else '""'
            return f"variable {name}: text" + f" = {start}" * (start != '""')
        if key.startswith("%guess"):
            return f"counter {name} from 1 to 2"
        return f"flag {name}" + "  # whether Twine has set it" * key.endswith(GIVEN)
