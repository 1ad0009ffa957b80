"""The plain expressions of Harlowe and SugarCube, as the graph's nodes. Others give `None`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from questdeck_compiler.interop.infix import RANKS
from questdeck_runtime.graph import nodes as g

STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
VARIABLE = r"\$[^\W\d]\w*"
CLAMP = "clamp"

# Well inside what one line of a `.quest` file may hold.
_MOST_TOKENS, _MOST_SIDES = 100, 1000
_TOKEN = re.compile(
    rf"{STRING}|{VARIABLE}|\(random:|random\(|Math\.clamp\(|is\s+not\b|[\w.]+"
    r"|[=!]==?|[-+*<>]=|\+\+|--|&&|\|\||\S"
)
_SPELLINGS = {
    **dict.fromkeys(("is", "eq", "==="), "=="),
    **dict.fromkeys(("is not", "isnot", "neq", "!=="), "!="),
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
    "&&": "and",
    "||": "or",
    "!": "not",
    "to": "=",
    "(random:": "random(",
}


class _NotPlain(Exception):
    pass


def string_of(source: str) -> str | None:
    source = source.strip()
    return re.sub(r"\\(.)", r"\1", source[1:-1]) if re.fullmatch(STRING, source) else None


def split(source: str, signs: str = ",;") -> Iterator[str]:
    """At the signs that are outside strings and brackets."""
    depth = start = 0
    for found in re.finditer(rf"(?<!\w)(?:{STRING})|[()\[\]{{}}{signs}]", source):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if depth == 0 and found[0] in signs:
            yield source[start : found.start()]
            start = found.end()
    if source[start:].strip():
        yield source[start:]


def expression(source: str, *, is_harlowe: bool, it: str = "") -> g.Expression | None:
    tokens = [
        word if word[0] in "\"'" else _SPELLINGS.get(" ".join(word.split()), word)
        for word in _TOKEN.findall(source)
    ]
    if len(tokens) > _MOST_TOKENS or tokens.count("(") + tokens.count("not") > 15:
        return None
    # Harlowe takes `and` and `or` as they come.
    parser = _Parser(tokens, {**RANKS, "and": RANKS["or"]} if is_harlowe else RANKS, it)
    try:
        value = parser.binary(0)
    except _NotPlain:
        return None
    return None if parser.left else value


def assignment(source: str, *, is_harlowe: bool) -> tuple[str, g.Expression] | None:
    source = source.strip()
    if found := re.fullmatch(rf"(\+\+|--)?({VARIABLE})(?(1)|(\+\+|--))", source):
        source = f"{found[2]} {(found[1] or found[3])[0]}= 1"
    found = re.fullmatch(rf"({VARIABLE})\s*(?:([-+*])=|=|to\b)(.*)", source, re.S)
    if not found:
        return None
    name, sign, value = found.groups()
    value = f"{name} {sign} ({value})" if sign else value
    parsed = expression(value, is_harlowe=is_harlowe, it=name[1:])
    return (name[1:], parsed) if parsed else None


class _Parser:
    def __init__(self, tokens: list[str], ranks: dict[str, int], it: str) -> None:
        self.left, self._ranks, self._it = tokens[::-1], ranks, it

    def binary(self, above: int) -> g.Expression:
        value = self._single()
        while self.left and (rank := self._ranks.get(self.left[-1], 0)) > above:
            operator = self.left.pop()
            value = g.Binary(operator, value, self.binary(rank))  # type: ignore[arg-type]
        return value

    def _single(self) -> g.Expression:
        word = self.left.pop() if self.left else ""
        if word == "not":
            return g.Unary("not", self._single())
        if word == "-":
            match operand := self._single():
                case g.Constant(int(number)):
                    return g.Constant(-number)
                case g.Unary():
                    raise _NotPlain
            return g.Unary("-", operand)
        if word.endswith("("):
            return self._bracketed(word)
        if re.fullmatch(VARIABLE, word) or (word == "it" and self._it):
            return g.Variable(self._it if word == "it" else word[1:])
        if re.fullmatch(r"[0-9]{1,12}", word):
            return g.Constant(int(word))
        if word in ("true", "false"):
            return g.Constant(word == "true")
        # A string with markup in it acts when it is shown.
        if (text := string_of(word)) is not None and not re.search(r"\[\[|[<$]|\([\w-]+:", text):
            return g.Constant(text)
        raise _NotPlain

    def _bracketed(self, opening: str) -> g.Expression:
        inside = [self.binary(0)]
        while (sign := self.left.pop() if self.left else "") == ",":
            inside.append(self.binary(0))
        match opening, sign, inside:
            case "(", ")", [value]:
                return value
            case "Math.clamp(", ")", [_, g.Constant(int(low)), g.Constant(int(high))] if (
                low <= high
            ):
                return g.Builtin(CLAMP, tuple(inside))
            case "random(", ")", [g.Constant(int(high))]:
                return _between(0, high)
            case "random(", ")", [g.Constant(int(low)), g.Constant(int(high))]:
                return _between(*sorted((low, high)))
        raise _NotPlain


def _between(low: int, high: int) -> g.Expression:
    if not 0 <= high - low < _MOST_SIDES:
        raise _NotPlain
    if low == high:
        return g.Constant(low)
    die = g.Dice(1, high - low + 1)
    return die if low == 1 else g.Binary("+" if low > 1 else "-", die, g.Constant(abs(low - 1)))
