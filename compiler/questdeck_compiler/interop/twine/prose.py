"""The text of a passage, as paragraphs and as the words of options."""

from __future__ import annotations

import re
from collections.abc import Sequence

from questdeck_compiler.interop.quest_text import plain
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.drafts import Draft
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_LINK_MARK = "\0"


def literal(text: str) -> str:
    return text.replace(_LINK_MARK, "").replace("{", "{{").replace("}", "}}")


def inline(piece: p.Piece, draft: Draft) -> str | None:
    """The piece as part of a line of prose, if it can be one."""
    variables = draft.variables

    def is_value(node: g.Expression | None, *sorts: str) -> bool:
        rolls = any(isinstance(each, g.Dice) for each in walk(node))
        return node is not None and variables.sort(node) in sorts and not rolls

    match piece:
        case p.Words(text) | p.Show(_, g.Constant(str(text))):
            return literal(text)
        case p.Show(_, g.Variable(name)) if len(variables.words.get(name, ())) == 1:
            return literal(variables.words[name][0])
        case p.Show(_, value) if is_value(value, "number", "flag"):
            return f"{{{draft.write(value)}}}"
        case p.If([p.Arm(_, test, one), p.Arm(_, _, other, True)]) if is_value(test, "flag"):
            forms = _form(one), _form(other)
            match test:
                case g.Binary("==", count, g.Constant(1)) if None not in forms and is_value(
                    count, "number"
                ):
                    return f"{{{draft.write(count)}: {forms[0]}|{forms[1]}}}"
    return None


def _form(pieces: Sequence[p.Piece]) -> str | None:
    texts = [each.text for each in pieces if isinstance(each, p.Words)]
    form = "".join(texts)
    is_plain = len(texts) == len(pieces) and form == plain(form) and not re.search("[{}|]", form)
    return form if is_plain else None


class Paragraphs:
    """Each line of a passage is a paragraph. A link's words stay only where a sentence has them."""

    def __init__(self, lines: list[str]) -> None:
        self._lines, self._text = lines, ""
        self._follows_prose = False

    @property
    def shows_values(self) -> bool:
        return "{" in self._text

    def add(self, text: str) -> None:
        self._text += text
        if "\n" in text:
            *whole, rest = self._text.split("\n")
            for self._text in whole:
                self._flush()
            self._text = rest

    def add_link(self, words: str) -> None:
        self._text += _LINK_MARK + words + _LINK_MARK

    def statement(self, lines: Sequence[str], *, after_text: bool = True) -> None:
        if any(not line.startswith("#") for line in lines):
            if after_text:
                self._flush()
            self._follows_prose = False
        self._lines += lines

    def close(self) -> None:
        self._flush()

    def _flush(self) -> None:
        parts, self._text = self._text.split(_LINK_MARK), ""
        while len(parts) > 1 and not re.search(r"\w", parts[-1]):
            above = "".join(parts[:-2:2])
            if re.search(r"\w", above) and not re.search(r"[.!?:…][\"'”’)]*\W*$", above):
                break
            del parts[-2:]
            if len(parts) == 1 and not re.search(r"\w", parts[0]):
                return
        if line := plain("".join(parts)):
            self._lines += [">"] * self._follows_prose + [f"> {line}"]
            self._follows_prose = True
