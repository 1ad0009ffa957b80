"""The text of a passage, as paragraphs and as the words of options."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from questdeck_compiler.interop.quest_text import plain
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.conditions import negated
from questdeck_compiler.interop.twine.drafts import Draft, literal
from questdeck_compiler.interop.twine.markup import CLOSED, RUN_ON

_LINK_MARK = "\0"
_DEEPEST, _MOST_FORMS, _LONGEST = 6, 12, 400
# What may come next in a paragraph: its end, words after a space, or words at once.
BREAK, SPACED, TIGHT = "break", "spaced", "tight"
Next = frozenset[str]
ENDS = Next([BREAK])


def _form(words: str) -> str:
    """As one alternative, which would lose its bars and the spaces at its ends."""
    depth, made = 0, ""
    for token in re.findall(r"\{\{|\}\}|.", words, re.S) if "|" in words else [words]:
        depth += (token == "{") - (token == "}") - 2 * (token == "}}" and depth > 1)
        made += '{"|"}' if token == "|" and depth <= 0 else token
    return re.sub(r"^\s+|\s+$", '{" "}', made)


def _varying(opening: str, forms: Sequence[str]) -> str:
    said = [each for each in forms if each]
    if not said:
        return ""
    is_whole = len(said) == len(forms)
    before = " " * (is_whole and all(x[0].isspace() for x in said))
    after = " " * (is_whole and all(x[-1].isspace() for x in said))
    forms = [x.lstrip() if before else x for x in forms]
    inside = "|".join(_form(x.rstrip() if after else x) for x in forms)
    inside = inside.removesuffix("|") if opening.startswith("if ") else inside
    return f"{before}{{{opening}: {inside}{' ' * inside.endswith('}')}}}{after}"


def _conditional(test: v.Value, one: str, other: str, draft: Draft) -> str | None:
    if isinstance(test, v.Const):
        return one if test.value else other
    if v.holds(test, "unknown") or (
        '"' in (written := draft.write(test)) and re.search(r"[{}|\\]", written)
    ):
        return None
    if not one:
        return _varying(f"if {draft.write(negated(test))}", [other, ""])
    return _varying(f"if {written}", [one, other])


def template(value: v.Value, draft: Draft, depth: int = 0) -> str | None:
    """The value as a part of a text."""
    variables = draft.variables
    if isinstance(value, v.Const):
        return literal(v.shown(value))
    if number := draft.test.number(value):
        gap = literal(value.name) if isinstance(value, v.Var) else "NaN"
        return _conditional(draft.test.given(value), f"{{{draft.write(number)}}}", gap, draft)
    if isinstance(value, v.Var):
        return f"{{{draft.name(value.name)}}}" if value.name in draft.sorts else None
    if variables.kinds(value) == {"flag"}:
        test = draft.test(value)
        return None if v.holds(test, "unknown") else f"{{{draft.write(test)}}}"
    if value.sign in ("+", "if") and depth < _DEEPEST and "text" in variables.kinds(value):
        one, other = (template(x, draft, depth + (value.sign == "if")) for x in value.operands[-2:])
        if one is None or other is None:
            return None
        return (
            one + other
            if value.sign == "+"
            else _conditional(draft.test(value.operands[0]), one, other, draft)
        )
    if value.sign not in ("replace", *v.CASINGS):
        return None
    cases = variables.values(value) or []
    forms = [
        _conditional(draft.test(v.op("==", value, x)), literal(v.shown(x)), "", draft)
        for x in cases[: _MOST_FORMS + 1]
    ]
    if 0 < len(forms) <= _MOST_FORMS and None not in forms:
        return "".join(filter(None, forms))
    return template(value.operands[0], draft, depth)


def inline(pieces: Iterable[p.Piece], draft: Draft, depth: int = 0) -> str | None:
    """The pieces as a part of a line of prose, if they can be one."""
    made = ""
    for piece in pieces:
        words = None
        if isinstance(piece, p.Words):
            words = piece.text if piece.text in (RUN_ON, CLOSED) else literal(piece.text)
        elif isinstance(piece, p.Show):
            words = template(piece.value, draft)
        elif isinstance(piece, p.If) and depth < _DEEPEST:
            words = _inline_if(piece, draft, depth)
        if words is None:
            return None
        made += words
    return made


def _inline_if(piece: p.If, draft: Draft, depth: int) -> str | None:
    depth += 1 if piece.is_random else len(piece.arms) - (piece.arms[-1].value == v.TRUE)
    forms = []
    for arm in piece.arms if depth <= _DEEPEST else ():
        form = inline(arm.body, draft, depth)
        if form is None or len(form) > _LONGEST or re.search(f"[\n{RUN_ON}{CLOSED}]", form):
            return None
        forms.append(form)
    if piece.is_random or not forms:
        return _varying("at random", forms) if 0 < len(forms) <= 100 else None
    made: str | None = ""
    for arm, form in reversed(list(zip(piece.arms, forms, strict=True))):
        made = None if made is None else _conditional(draft.test(arm.value), form, made, draft)
    return made


def following(piece: p.Piece, after: Next) -> Next:
    """What may come next at the start of the piece, given what may after it."""
    if isinstance(piece, p.Words):
        line, has_break, _ = piece.text.partition("\n")
        if line.strip():
            return Next([SPACED if line[0].isspace() else TIGHT])
        if has_break:
            return ENDS
        return Next(SPACED if x == TIGHT else x for x in after) if line else after
    if isinstance(piece, p.Show):
        return Next([TIGHT])
    ways = [after] if isinstance(piece, p.If) and piece.arms[-1].value != v.TRUE else []
    for block in p.blocks_under(piece):
        ways.append(after)
        for each in reversed(block):
            ways[-1] = following(each, ways[-1])
    return Next().union(*ways) or after


class Paragraphs:
    """Each line of a passage is a paragraph. A link's words stay only where a sentence has them.

    `runs_on` says whether the last paragraph may have been left open with `{and}`."""

    def __init__(self, lines: list[str], runs_on: bool = False) -> None:
        self._lines, self._text, self.runs_on = lines, "", runs_on
        self._follows_prose = False

    @property
    def shows_values(self) -> bool:
        return "{" in self._text

    def add(self, text: str) -> None:
        for index, line in enumerate(text.split("\n")):
            if index:
                self.flush(ENDS, is_break=True)
            self._text += line

    def add_link(self, words: str) -> None:
        self._text += _LINK_MARK + words + _LINK_MARK

    def statement(self, lines: Sequence[str]) -> None:
        self._follows_prose &= all(line.startswith("#") for line in lines)
        self._lines += lines

    def flush(self, after: Next, is_break: bool = False) -> None:
        goes_on, text = bool(after - ENDS), self._text
        line, self._text = plain(self._sentence(keeps=goes_on or self.runs_on)), ""
        if line:
            is_spaced = text.rstrip(_LINK_MARK)[-1:].isspace() or TIGHT not in after
            self._say(line + (" " * is_spaced + "{and}") * goes_on)
            self.runs_on = goes_on
        elif is_break and self.runs_on:
            self._lines.append('and > {""}')
            self.runs_on, self._follows_prose = False, True

    def _say(self, line: str) -> None:
        self._lines += [">"] * self._follows_prose + [f"> {line}"]
        self._follows_prose = True

    def _sentence(self, keeps: bool) -> str:
        parts = self._text.split(_LINK_MARK)
        while len(parts) > 1 and not keeps and not re.search(r"\w", parts[-1]):
            above = "".join(parts[:-2:2])
            if re.search(r"\w", above) and not re.search(r"[.!?:…][\"'”’)]*\W*$", above):
                break
            del parts[-2:]
            if len(parts) == 1 and not re.search(r"\w", parts[0]):
                return ""
        return "".join(parts)


class Joined(Paragraphs):
    """For what `export` wrote, where words go on in the last paragraph, even of another passage,
    until one is opened. `runs_on` says that none has just been."""

    def add(self, text: str) -> None:
        for part in re.split(f"([\n{RUN_ON}{CLOSED}])", text):
            if part in (RUN_ON, CLOSED):
                self._text += "{and}" if part == RUN_ON else '{""}' * (not self._text)
            if part in (RUN_ON, CLOSED, "\n"):
                self.flush(ENDS, is_break=part == "\n")
            else:
                self._text += part

    def add_link(self, words: str) -> None:
        """Its links are never in a sentence."""

    def flush(self, after: Next, is_break: bool = False) -> None:
        text, self._text = self._text, ""
        if line := plain(text) + '{" "}' * text.endswith(" "):
            if self.runs_on:
                self._lines.append("and > " + '{""}' * (not text.startswith(" ")) + line)
                self._follows_prose = True
            else:
                self._say(line)
        self.runs_on = (self.runs_on or bool(line)) and not is_break
