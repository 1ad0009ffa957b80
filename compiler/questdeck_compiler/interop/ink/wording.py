"""Values and words, as the language writes them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from questdeck_compiler.interop.infix import COMPARISONS
from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.bounds import Bounds
from questdeck_compiler.interop.ink.draft import Draft
from questdeck_compiler.interop.ink.naming import Naming
from questdeck_compiler.interop.ink.spacing import spelling
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.templates import MANNERS

_RANKS = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6}
_PHRASE, _ATOM = 7, 8
_HEADS = {manner: head for head, manner in MANNERS.items()}


def in_quotes(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


class Wording:
    def __init__(self, draft: Draft, naming: Naming, bounds: Bounds) -> None:
        self._draft, self._naming, self._bounds = draft, naming, bounds
        self.at = Span("", 0, 0, 0)  # of the step that is being written

    def words(self, parts: Iterable[s.Part], is_inner: bool = False) -> str:
        made = ""
        for part in parts:
            if isinstance(part, str):
                text = part.replace("{", "{{")
                made += text.replace("|", '{"|"}') if is_inner else text.replace("}", "}}")
            elif isinstance(part, s.Forms):
                forms = [self.words(form, True) for form in part.forms]
                forms = forms[:1] if part.test and forms[1:] == [""] else forms
                head = f"if {self.value(part.test)}" if part.test else _HEADS[part.manner]
                made += f"{{{head}: {'|'.join(forms)}}}"
            else:
                made += f"{{{self.value(part)}}}"
        return re.sub(r"^[^\S ]+|[^\S ]+$", r'{"\g<0>"}', made)  # A wide space is no mere layout.

    def value(self, value: s.Value, above: int = 0) -> str:
        """In brackets, unless it binds more tightly than `above`."""
        text, rank = self._ranked(value)
        return text if rank > above else f"({text})"

    def operand(self, value: s.Value) -> str:
        return self.value(value, _PHRASE)

    def _ranked(self, value: s.Value) -> tuple[str, int]:
        naming = self._naming
        match value:
            case s.Const(str(text)):
                return in_quotes(self.words([text]) if "{" in text else text), _ATOM
            case s.Const(number):
                return str(number).lower(), _PHRASE if int(number) < 0 else _ATOM
            case s.Address(piece):
                return naming.words[piece], _ATOM
            case s.Built(parts):
                return in_quotes(self._built(parts)), _ATOM
            case s.Var(key) if key in naming.chapters:
                return f"visits to {naming.chapters[key]}", _PHRASE
            case s.Var(key) if key in naming.called:
                return f"choices of {naming.called[key]}", _PHRASE
            case s.Var(key):
                return naming.variables[key], _ATOM
            case s.Op("==" | "!=" as sign, (s.Var(key), s.ZERO)) if seen := self._seen(key):
                return (seen, _PHRASE) if sign == "!=" else (f"not {seen}", _RANKS["not"])
        return self._operation(value)

    def _built(self, parts: tuple[s.Part, ...]) -> str:
        """Unlike a paragraph, it keeps the spaces at its ends."""
        chosen = spelling(("x", *parts, "x")).parts
        return self.words(chosen)[1:-1]

    def _seen(self, key: str) -> str:
        naming = self._naming
        if key in naming.chapters:
            return f"visited {naming.chapters[key]}"
        if key in naming.called:
            return f"chose {naming.called[key]}"
        return naming.variables[key] if key in naming.flags else ""

    def _operation(self, value: s.Op) -> tuple[str, int]:
        sign, operands = value.sign, value.operands
        if sign == "roll":
            return f"d{self.value(operands[0])}", _ATOM
        if sign == "negative":
            return f"-{self.operand(operands[0])}", _RANKS["*"]
        if sign == "not":
            return f"not {self.value(operands[0], _RANKS['not'])}", _RANKS["not"]
        if sign in ("min", "max"):
            operands = s.Op("<" if sign == "min" else ">", operands), *operands
        if len(operands) == 3:
            test, one, other = map(self.value, operands)
            return f"({one} if {test} else {other})", _ATOM
        if sign in ("/", "%"):
            return self._division(sign, *operands)
        rank = _RANKS[sign]
        left = self.value(operands[0], rank if sign in COMPARISONS else rank - 1)
        return f"{left} {sign} {self.value(operands[1], rank)}", rank

    def _division(self, sign: str, top: s.Value, bottom: s.Value) -> tuple[str, int]:
        (least, _), (low, high) = self._bounds.of(top), self._bounds.of(bottom)
        a, b = self.operand(top), self.operand(bottom)
        if low <= 0 <= high:
            message = "This may divide by 0, which is an error in ink."
            self._draft.warn(self.at, message, "It divides by 1 then.")
        if low <= 0 <= high or not isinstance(bottom, s.Const):
            b = f"({b} if {b} != 0 else 1)"
        if sign == "/":
            if least < 0 or low < 0:
                message = (
                    "This may divide a negative number, which ink's engines round differently."
                )
                self._draft.warn(
                    self.at, message, "It is rounded down, as in inkjs and Inky's web export."
                )
            return f"{a} divided by {b} rounded down", _RANKS["*"]
        if least >= 0 and low >= 0:
            return f"remainder of {a} divided by {b}", _RANKS["*"]
        rest = f"(remainder of {a} divided by {b})"  # In ink it has the sign of what is divided.
        return f"({rest} if {rest} == 0 or ({a} < 0) == ({b} < 0) else {rest} - {b})", _ATOM
