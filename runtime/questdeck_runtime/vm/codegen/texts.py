"""Python for a text: a tuple of the parts that `narration` puts into words."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import assert_never
from zlib import crc32

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.terms import plural_form
from questdeck_runtime.graph.texts import varies
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.markup import LINE_BREAK, Spliced, icon_mark, style_marks
from questdeck_runtime.vm.narration import VARIES


class TextWriter:
    def __init__(self, w: Writer, expression: Callable[[Writer, g.Expression], str]) -> None:
        self._w, self._constant = w, w.program.constant
        self._expression = partial(expression, w)

    def parts(self, text: g.Text) -> str:
        opening = f"{self._constant(VARIES)}, " if varies(text) else ""
        return f"({opening}{self.inner_parts(text)[1:]}"

    def inner_parts(self, text: g.Text) -> str:
        return "(" + "".join(f"{code}, " for code in self._codes(text)) + ")"

    def _codes(self, text: g.Text) -> Iterator[str]:
        constant, speech = self._constant, self._w.program.world.edition.speech
        for part in text.parts:
            if isinstance(part, str):
                yield constant(part)
            elif isinstance(part, g.Plural):
                yield self._plural(part)
            elif isinstance(part, g.Alternatives):
                yield self._alternatives(part)
            elif isinstance(part, g.Styled):
                opening, closing = map(constant, style_marks(part.style))
                yield from (opening, *self._codes(part.text), closing)
            elif isinstance(part, g.Icon):
                yield constant(icon_mark(part.name))
            elif isinstance(part, g.LineBreak):
                yield constant(LINE_BREAK)
            elif speech.is_translated:
                yield f"{constant(speech.value)}({self._expression(part)})"
            else:
                yield self._expression(part)

    def _plural(self, part: g.Plural) -> str:
        count = self._expression(part.count)
        if part.picks:
            return f"{self._constant(partial(plural_form, part))}({count})"
        return f"{self._constant((part.forms[0], part.forms[-1]))}[{count} != 1]"

    def _alternatives(self, part: g.Alternatives) -> str:
        forms = [f"{self._constant(Spliced)}({self.inner_parts(each)})" for each in part.forms]
        selector, count = self._expression(part.selector), len(forms)
        forms.append("''")
        match part.manner:
            case "if":
                return f"({forms[0]} if {selector} else {forms[1]})"
            case "sequence" | "once":
                index = f"max(min({selector}, {count + (part.manner == 'once')}), 1) - 1"
            case "cycle":
                index = f"({selector} - 1) % {count}"
            case "random":
                place = crc32(f"{self._w.routine.id} {self._w.numbered('wording')}".encode())
                index = f"s.wording({place} + {selector}, {count})"
            case _:
                assert_never(part.manner)
        return f"({', '.join(forms)})[{index}]"
