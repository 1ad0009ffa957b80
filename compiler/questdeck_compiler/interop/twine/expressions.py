"""Reads expressions and assignments: Harlowe's, and the JavaScript of SugarCube and Chapbook."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import islice
from typing import Literal

from msgspec import Struct, structs

from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.phrases import attribute, call, harlowe_macro, method
from questdeck_compiler.interop.twine.values import UNKNOWN, Const, Op, Value, Var, const, op

STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
VARIABLE = r"\$[^\W\d]\w*"
Assignments = list[tuple[str, Value]]

_DEEPEST, _MOST_STEPS, _MOST_PARTS = 40, 100, 20_000
_SIGNS = r"\.\.\.|[=!]==?|[-+*/%<>]=|\+\+|--|&&|\|\||\S"
_SCRIPT = re.compile(rf"(?s:/\*.*?\*/)|//.*|{STRING}|`[^`]*`|/[\w -]+/g\b|\d*\.\d+|[$\w]+|{_SIGNS}")
_HARLOWE = re.compile(
    rf"(?<=[\w)\"])'s\b|{STRING}|\([\w-]+:|is\s+not\s+in\b|is\s+(?:not|in)\b"
    rf"|does\s+not\s+contain\b|\d*\.\d+\w*|[$?#]?\w+|{_SIGNS}",
    re.S,
)
_SPELLINGS = {
    "is": "===",
    "eq": "==",
    "isnot": "!==",
    "is not": "!==",
    "neq": "!=",
    "to": "=",
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
    "&&": "and",
    "||": "or",
    "!": "not",
}
_TESTS = {
    "===": "==",
    "!==": "==",
    "==": "~=",
    "!=": "~=",
    "contains": "has",
    "is in": "has",
    "does not contain": "has",
    "is not in": "has",
    **{sign: sign for sign in v.ORDERS},
}
_RANKS = {"or": 1, "and": 2, **dict.fromkeys(_TESTS, 3), "+": 4, "-": 4, "*": 5, "/": 5, "%": 5}
# Comparisons with what `indexOf` gives, and whether they ask that the thing is there.
_FOUND: dict[tuple[str, Value], bool] = {
    **{(sign, const(-1)): sign == ">" for sign in ("==", "~=", ">")},
    **{(sign, v.ZERO): sign == ">=" for sign in (">=", "<")},
}
_WORDS = {"true": v.TRUE, "false": v.FALSE, "undefined": v.UNSET, "null": v.NULL}
_ESCAPE = re.compile(r"\\(?:u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})|(.))", re.S)
_MODULO = "((a, b) => (a % b + b) % b)("  # as `export` writes a remainder


class _Unreadable(Exception):
    pass


def string_of(source: str) -> str | None:
    source = source.strip()
    return _unescaped(source[1:-1]) if re.fullmatch(STRING, source, re.S) else None


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda x: chr(int(x[1], 16)) if x[1] else x[2].replace("n", "\n"), text)


def split(source: str, signs: str = ",;") -> Iterator[str]:
    """At the signs that are outside strings and brackets."""
    depth = start = 0
    for found in re.finditer(rf"(?<![\w)])(?:{STRING})|[()\[\]{{}}{signs}]", source):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if depth == 0 and found[0] in signs:
            yield source[start : found.start()]
            start = found.end()
    if source[start:].strip():
        yield source[start:]


class Function(Struct, frozen=True):
    parameters: list[str]
    body: str


class Language(Struct, frozen=True):
    """`bound` has the values of a widget's or a function's own names."""

    dialect: Literal["harlowe", "sugarcube", "chapbook"]
    functions: Mapping[str, Function] = {}
    bound: Mapping[str, Value] = {}

    def value(self, source: str) -> Value:
        parser = _Parser(source, self)
        try:
            value = parser.value()
        except _Unreadable:
            return UNKNOWN
        return UNKNOWN if parser.left else value

    def assignments(self, source: str) -> Assignments | None:
        parser, made = _Parser(source, self), Assignments()
        try:
            while parser.left:
                made += [] if parser.takes(",", ";") else parser.statement()
        except _Unreadable:
            return None
        return made

    def result(self, name: str, arguments: list[Value]) -> Value:
        """Of a story's own function, if it only names some values and returns one."""
        function = self.functions[name]
        others = {key: each for key, each in self.functions.items() if len(each.body) < 400}
        others = {} if self.bound else others  # One function may call another, but no deeper.
        bound = dict(zip(function.parameters, arguments, strict=False)) | {"this": UNKNOWN}
        inner = structs.replace(self, functions=others, bound=bound)
        *steps, last = [*split(function.body, ";")] or [""]
        for step in steps:
            if not (found := re.fullmatch(r"\s*(?:const|let|var)\s+(\w+)\s*=(.*)", step, re.S)):
                return UNKNOWN
            bound[found[1]] = inner.value(found[2])
        for key, value in bound.items():
            uses = len(re.findall(rf"(?<![.\w]){key}\b(?!\s*=[^=])", function.body))
            if uses > 1 and v.holds(value, "random", "either", "pick"):
                return UNKNOWN
        word, _, rest = last.strip().partition(" ")
        return inner.value(rest) if word == "return" else UNKNOWN


class _Parser:
    def __init__(self, source: str, language: Language) -> None:
        self._language, self._is_harlowe = language, language.dialect == "harlowe"
        words = (_HARLOWE if self._is_harlowe else _SCRIPT).findall(
            source.replace(_MODULO, "Math.modulo(")
        )
        self.left: list[str] = [
            word if word[0] in "\"'`" else " ".join(word.split())
            for word in reversed(words)
            if not word.startswith(("//", "/*"))
        ]
        self._it: Value = UNKNOWN
        self._test, self._depth = "", 0

    def _next(self) -> str:
        return _SPELLINGS.get(self.left[-1], self.left[-1]) if self.left else ""

    def takes(self, *words: str) -> str:
        word = self._next()
        return self.left.pop() and word if word in words and self.left else ""

    def _needs(self, word: str) -> None:
        if not self.takes(word):
            raise _Unreadable

    def statement(self) -> Assignments:
        step, is_deleted = self.takes("++", "--"), self.takes("delete")
        target = self._it = self._single()
        if isinstance(target, Op) and target.sign in ("with", "without", "once"):
            bag, items = target.operands
            if isinstance(bag, Var):
                signs = ("without", "with") if target.sign == "once" else (target.sign,)
                return [(bag.name, Op(sign, (bag, items))) for sign in signs]
        if not isinstance(target, Var) or target.name[0] == "%":
            raise _Unreadable
        if is_deleted:
            return [(target.name, v.UNSET)]
        if step := step or self.takes("++", "--"):
            return [(target.name, op(step[0], target, v.ONE))]
        if not (sign := self.takes("=", "+=", "-=", "*=", "/=", "%=")):
            raise _Unreadable
        value = self.value()
        if self._next() in ("=", "++", "--"):
            raise _Unreadable
        return [(target.name, value if sign == "=" else op(sign[0], target, value))]

    def value(self) -> Value:
        value = self._binary(0)
        if self.takes("?"):
            self._deeper()
            one = self.value()
            self._needs(":")
            value, self._depth = op("if", value, one, self.value()), self._depth - 1
        return value

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _Unreadable

    def _rank(self) -> int:
        # Harlowe takes `and` and `or` as they come.
        return 1 if self._is_harlowe and self._next() == "and" else _RANKS.get(self._next(), 0)

    def _binary(self, above: int) -> Value:
        value = self._it if self._is_harlowe and self._next() in _TESTS else self._single()
        for _ in range(_MOST_STEPS):
            _limit(value)
            if (rank := self._rank()) <= above:
                return value
            sign = self.takes(self._next())
            if sign in _TESTS:
                self._it, self._test = value, sign
                value = _compared(sign, value, self._binary(rank))
            else:
                value = self._joined(sign, value, self._binary(rank))
        raise _Unreadable

    def _joined(self, sign: str, left: Value, right: Value) -> Value:
        if sign in ("and", "or") and isinstance(right, Const) and right.sort is not bool:
            if self._is_harlowe and self._test:  # `$a is 1 or 2`
                return op(sign, left, _compared(self._test, self._it, right))
            return op("if", left, *((left, right) if sign == "or" else (right, left)))
        if self._is_harlowe and sign == "+" and left == right == v.TRUE:  # two styles
            return left
        return op(sign, left, right)

    def _single(self) -> Value:
        self._deeper()
        if sign := self.takes("not", "-", "+", "...", "def", "ndef", "typeof"):
            value = _prefixed(sign, self._single())
        else:
            value = self._suffixed(self._atom())
        self._depth -= 1
        return value

    def _suffixed(self, value: Value) -> Value:
        for _ in range(_MOST_STEPS):
            _limit(value)
            if self.takes(".") and self.left:
                name = self.left.pop()
                if not self.takes("("):
                    value = attribute(value, name)
                elif (path := _path(value, name)) in self._language.functions:
                    value = self._language.result(path, self._until(")"))
                else:
                    value = method(value, name, self._until(")"))
            elif self.takes("["):
                value = op("get", value, self.value())
                self._needs("]")
            elif self.takes("'s") or (self._is_harlowe and self._follows_its()):
                is_word = re.fullmatch(r"[^\W_]\w*", self._next())
                key = Op("key", (const(self.left.pop()),)) if is_word else self._atom()
                value = _possessed(value, key)
            else:
                return value
        raise _Unreadable

    def _follows_its(self) -> bool:
        return bool(self.takes("%its"))

    def _until(self, closing: str) -> list[Value]:
        made = []
        while not self.takes(closing):
            made.append(self.value())
            if self._next() != closing:
                self._needs(",")
        return made

    def _atom(self) -> Value:
        if not self.left:
            raise _Unreadable
        word = self.left.pop()
        if word == "(":
            value = self.value()
            self._needs(")")
            return value
        if word == "[":
            return op("list", *self._until("]"))
        if word == "{":
            return self._object()
        if word[0] == "(":
            return harlowe_macro(re.sub("[-_]", "", word[1:-1].lower()), self._until(")"))
        if (text := string_of(word)) is not None:
            return const(text)
        if len(word) > 1 and word[0] == "`":
            pieces = re.split(r"\$\{(.*?)\}", word[1:-1])[:_MOST_STEPS]
            made = (self._language.value(x) if n % 2 else const(x) for n, x in enumerate(pieces))
            return reduce(lambda one, other: op("+", one, other), made)
        if len(word) > 1 and word[0] == "/":
            return Op("everywhere", (const(word[1:-2]),))
        if re.fullmatch(r"[0-9]{1,12}", word):
            return const(int(word))
        if not re.search(r"\w", word):
            raise _Unreadable
        return self._harlowe_name(word) if self._is_harlowe else self._name(word)

    def _object(self) -> Value:
        pairs: list[Value] = []
        while not self.takes("}") and self.left:
            word = self.left.pop()
            self._needs(":")
            pairs += [const(string_of(word) or word), self.value()]
            self.takes(",")
        return Op("map", tuple(pairs))

    def _harlowe_name(self, word: str) -> Value:
        if self.takes("of"):
            return _possessed(self._single(), Op("key", (const(word),)))
        if word == "its":
            self.left.append("%its")
        if word in ("it", "its"):
            return self._it
        if word in ("visit", "visits"):
            return Op("visits", (v.HERE,))
        return Var(word) if word[0] in "$_" else _WORDS.get(word, UNKNOWN)

    def _name(self, word: str) -> Value:
        if self.takes("("):
            is_own = word in self._language.functions
            return (self._language.result if is_own else call)(word, self._until(")"))
        if known := self._language.bound.get(word) or _WORDS.get(word):
            return known
        if word[0] in "$_" or word == "setup":
            return Var(word)
        if word[0].isdigit() or word[0] == ".":
            return UNKNOWN
        is_global = word in ("Math", "random", "passage", "trail", "browser", "now", "engine")
        if self._language.dialect == "chapbook" and not (is_global or word in ("story", "window")):
            return Var(f"${word}")
        return Op("global", (const(word),))


def _limit(value: Value) -> None:
    """A part may be used twice, as `it` is, so a short text can double a value at each step."""
    if next(islice(v.parts(value), _MOST_PARTS, None), None):
        raise _Unreadable


def _path(value: Value, name: str) -> str:
    return f"setup.{name}" if value == Var("setup") else ""


def _prefixed(sign: str, value: Value) -> Value:
    if sign in ("def", "ndef"):
        return op("defined", value) if sign == "def" else op("not", op("defined", value))
    if sign in ("-", "+"):
        return op("-", v.ZERO, value) if sign == "-" else op("*", value, v.ONE)
    return op("spread" if sign == "..." else sign, value)


def _compared(sign: str, left: Value, right: Value) -> Value:
    left, right = (right, left) if sign.endswith(" in") else (left, right)
    if (typed := v.items_of(left, "typeof")) and right == const("undefined"):
        test = op("not", op("defined", *typed))
    elif (sought := v.items_of(left, "indexOf")) and (_TESTS[sign], right) in _FOUND:
        test = op("has", *sought)
        test = test if _FOUND[_TESTS[sign], right] else op("not", test)
    elif _TESTS[sign] == "has":
        test = method(left, "includes", [right])
    else:
        test = op(_TESTS[sign], left, right)
    return op("not", test) if sign[0] == "!" or " not " in sign else test


def _possessed(value: Value, key: Value) -> Value:
    """`$a's name`, `$a's 2nd` or `$a's ($n)`."""
    if not (named := v.items_of(key, "key")):
        return op("get" if v.text_of(key) else "nth", value, key)
    name = v.text_of(named[0]) or ""
    if place := re.fullmatch(r"([0-9]{1,6})(?:st|nd|rd|th)", name):
        return op("get", value, const(int(place[1]) - 1))
    if name == "last":
        return method(value, "last", [])
    if name == "random":
        return op("pick", value)
    return UNKNOWN if name[0].isdigit() or name in ("any", "all") else attribute(value, name)
