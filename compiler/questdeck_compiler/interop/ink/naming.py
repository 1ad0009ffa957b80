"""Names for the chapters, scenes and variables, and the language's own form for each count."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from itertools import takewhile

from questdeck_compiler.interop.infix import Names
from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import TOP, TURN, Draft
from questdeck_compiler.interop.ink.values import Out
from questdeck_compiler.interop.quest_text import KEYWORDS, RESERVED


def _legal(name: str, prefix: str, is_label: bool = False) -> str:
    letters = (x if unicodedata.category(x)[0] in "LMN" or x == "_" else " " for x in name)
    name = unicodedata.normalize("NFC", "-".join("".join(letters).split())) or prefix
    is_numeral = re.match(r"\d*d\d+\b|\d+\b" if is_label else r"\d|d\d", name)
    return f"{prefix}-{name}" if is_numeral else name


class Naming:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.steps = [x for piece in draft.pieces.values() for x in s.every_step(piece.body)]
        self._parts = list(s.within(part for step in self.steps for part in s.parts_of(step)))
        self.read = {part.key for part in self._parts if isinstance(part, s.Var)}
        self.labels: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        self.words: dict[str, str] = {}
        self.chapters: dict[str, str] = {}  # whose visits a count is
        self.options: dict[str, s.Option] = {}  # whose choices a count is
        self.called: dict[str, str] = {}
        self.flags: set[str] = set()  # the other counts, if only asked whether they are 0
        self._name_pieces()
        self._place_counts()
        self._name_variables()

    def writers_names(self) -> dict[str, str]:
        """How to speak of each chapter and variable to one who knows only the ink."""
        names = {}
        for key, piece in self._draft.pieces.items():
            is_own = piece.name and not key.startswith("(")
            names[self.labels[key]] = f"`{key}`" if is_own else f"the part at line {piece.at.line}"
        for key, name in self.variables.items():
            variable = self._draft.variables[key]
            own = (
                f"`{variable.name}`" if variable.name else f"the choice at line {variable.at.line}"
            )
            names[name] = own
        return names

    def _name_pieces(self) -> None:
        pieces, names = self._draft.pieces, Names("-", RESERVED)
        uses = Counter(piece.name for piece in pieces.values())
        for key, piece in sorted(pieces.items(), key=lambda x: (not x[1].name, x[0].count("."))):
            flow = self.labels.get(piece.flow or TOP) or piece.flow or "opening"
            wanted = piece.name or flow
            if piece.name and uses[piece.name] > 1 and piece.sort in ("knot", "part"):
                wanted = key
            self.labels[key] = names.fresh(_legal(wanted, "part", is_label=True))

    def _place_counts(self) -> None:
        counts = Counter(step.key for step in self.steps if isinstance(step, s.Count))
        options = [step for step in self.steps if isinstance(step, s.Option)]
        names, offers = Names("-", RESERVED), Counter(each.count for each in options)
        for option in options:
            for key in self._opening_counts(option.body):
                if counts[key] == 1 and offers[key] <= (key == option.count):
                    first = next(
                        (x for x, y in self.options.items() if y is option and x in self.called), ""
                    )
                    self.options[key] = option
                    if key in self.read:
                        wanted = self._draft.variables[key].name.rpartition(".")[2]
                        self.called[key] = self.called.get(first) or names.fresh(
                            _legal(wanted, "option", True)
                        )
        for label, piece in self._draft.pieces.items():
            if piece.sort in ("knot", "part"):
                own = (key for key in self._opening_counts(piece.body) if counts[key] == 1)
                self.chapters |= dict.fromkeys(own, self.labels[label])
        tests = Counter(
            part.operands[0]
            for part in self._parts
            if isinstance(part, s.Op) and part.sign in ("==", "!=") and part.operands[1] == s.ZERO
        )
        uses = Counter(part for part in self._parts if isinstance(part, s.Var))
        self.read |= {x.count for x in options if x.once and self.options.get(x.count) is not x}
        for key in self.read - self.options.keys() - self.chapters.keys():
            if self._draft.variables[key].role == "count" and tests[s.Var(key)] == uses[s.Var(key)]:
                self.flags.add(key)

    def _name_variables(self) -> None:
        names, draft = Names("-", (*RESERVED, *KEYWORDS)), self._draft
        written = {step.key for step in self.steps if isinstance(step, s.Set)}
        for key, variable in draft.variables.items():
            is_own = variable.role in ("variable", "constant", "hole")
            is_used = key in self.read or (key in written and variable.role == "temporary")
            if (is_own or is_used) and key not in self.options and key not in self.chapters:
                name = variable.name
                if variable.role == "count":
                    start = "seen" if key in self.flags else "visits"
                    name = f"{start}-{name.rpartition('.')[2]}" if name else "taken"
                self.variables[key] = names.fresh(_legal(name, "v"))
        starts = (
            variable.start for key, variable in draft.variables.items() if key in self.variables
        )
        for part in (*starts, *self._parts):
            if isinstance(part, s.Address) and part.piece not in self.words:
                self.words[part.piece] = names.fresh(
                    _legal(self.labels.get(part.piece, part.piece), "to")
                )

    def _opening_counts(self, block: Out) -> list[str]:
        """Not those of a knot that the block merely leads to."""
        counts = (step for step in takewhile(_is_unseen, block) if isinstance(step, s.Count))
        return [each.key for each in counts if each.at == self._draft.variables[each.key].at]


def _is_unseen(step: s.Step) -> bool:
    is_fixed = isinstance(step, s.Set) and isinstance(step.value, s.Const | s.Address)
    is_turn = isinstance(step, s.Play) and step.piece == TURN
    return is_fixed or is_turn or isinstance(step, s.Count | s.Note)
