"""What the chapters of one imported story share: names, helper variables and remarks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from questdeck_compiler.interop.infix import RANKS, Infix, Names
from questdeck_compiler.interop.quest_text import KEYWORDS, RESERVED, name_from, plain, quoted
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.pages import TwineStory
from questdeck_compiler.interop.twine.variables import GIVEN, Variables
from questdeck_runtime.graph import nodes as g


class Draft:
    def __init__(self, book: TwineStory, variables: Variables) -> None:
        self.book, self.variables = book, variables
        self.remarks: dict[p.Place, str] = {}
        self._labels, self._names = Names("-"), Names("-", (*RESERVED, *KEYWORDS))
        self.labels = {name: self.new_label(name) for name in book.pages}
        self.missing: dict[str, p.Place] = {}
        self.names: dict[str, str] = {}
        for name in variables.sorts:
            safe = re.sub(r"^(?=d\d)", "v_", unicodedata.normalize("NFC", name))
            self.names[name] = self._names.fresh(safe)
        for name in sorted(variables.needs_given):
            self.names[name + GIVEN] = self._names.fresh(f"{self.names[name]}-given")
        self.write = Infix(self.names, ranks=RANKS)
        self.helpers: dict[str, int] = {}  # with the sides of the die it holds, or 0 for a flag
        self.anywhere = ""  # the label of the chapter that leads to all others, once it is needed

    def new_label(self, name: str) -> str:
        return self._labels.fresh(name_from(name, "passage"))

    def label(self, jump: p.Jump) -> str:
        if jump.target not in self.labels:
            self.labels[jump.target] = self.new_label(jump.target)
            self.missing[jump.target] = jump.at
        return self.labels[jump.target]

    def helper_variable(self, name: str, sides: int = 0) -> g.Variable:
        key = f" {name}"
        if key not in self.names:
            self.names[key], self.helpers[key] = self._names.fresh(name), sides
        return g.Variable(key)

    def comment(self, at: p.Place, remark: str = "") -> list[str]:
        """With a `remark`, it is also reported."""
        if remark:
            self.remarks.setdefault(at, remark)
        first, *rest = (plain(line) for line in at.source.strip().split("\n"))
        opening = "not imported" if remark else "from Twine"
        return [f"# {opening}: {first}", *(f"# | {line}".rstrip() for line in rest)]

    def declarations(self) -> Iterator[str]:
        variables = self.variables
        for key, name in self.names.items():
            if key in variables.bounds:
                (low, high), start = variables.bounds[key], variables.start(key)
                line = f"counter {name} from {low} to {high}" + f" = {start}" * (start != low)
                yield line + "  # Twine has no such bounds" * (key in variables.capped)
            elif words := variables.words.get(key):
                codes = ", ".join(f"{n} is {quoted(word)}" for n, word in enumerate(words, 1))
                yield f"counter {name} from 0 to {len(words)}  # {codes}"
            elif sides := self.helpers.get(key):
                yield f"counter {name} from 1 to {sides}"
            else:
                yield f"flag {name}"
