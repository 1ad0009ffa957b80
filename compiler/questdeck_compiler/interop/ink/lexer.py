"""Cuts ink into tokens. What a character means depends on where it stands, so this keeps track."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable

from lark import Token

from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_dsl.diagnostics import Span

DEEPEST = 20  # braces inside one another
LONGEST_EXPRESSION = 300  # tokens

_NAME = r"[\w\u0080-\u1fff]+"
_COMMENT = re.compile(r"//([^\n]*)|/\*(.*?)(?:\*/|\Z)", re.DOTALL)
_SPACE = re.compile(r"[ \t]*")
_SIGNS = {
    "FRACTION": r"[0-9]+\.[0-9]+", "NUMBER": r"[0-9]+(?!\w)", "BOOLEAN": r"(?:true|false)\b",
    "LOGIC": r"&&|\|\||(?:and|or)\b", "HOLDS": r"!?\?|\^|has(?:nt)?\b", "MODULO": r"%|mod\b",
    "COMPARE": "[=!<>]=|<(?![->])|>", "NOT": r"!|not\b", "ARROW": "->", "ASSIGN": "[-+]?=",
    "STEP": r"(?:\+\+|--)(?=[ \t]*\n)", "PLUS": r"\+", "MINUS": "-", "TIMES": r"\*", "DIVIDE": "/",
    "_OPEN": r"\(", "_SHUT": r"\)", "_COMMA": ",", "_DOT": r"\.", "_QUOTE": '"', "NAME": _NAME,
}  # fmt: skip
_CODE = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _SIGNS.items()))
_TEXTS = {
    stops: re.compile(rf"(?:\\.|(?!->|<-|<>)[^{{}}|\n\\#{stops}])+") for stops in ("", r"\[\]", '"')
}
_MANNER = r"[!&~$]+|(?:(?:once|cycle|shuffle|stopping)[ \t]*)+(?<![ \t]):"


class Lexer:
    def __init__(self, text: str, file: str, is_expression: Callable[[list[Token]], bool]) -> None:
        self._file, self._is_expression = file, is_expression
        self._comments: list[tuple[int, str]] = []  # those not yet given to a line, the next last
        self._text = self._without_comments(text) + "\n"
        self._starts = [0, *(found.end() for found in re.finditer("\n", self._text))]
        self._at = self._depth = 0
        self._not_code: set[tuple[int, str]] = set()
        self.tokens: list[Token] = []
        # The comments above or beside each line. Those at the foot are under 0.
        self.notes: dict[int, list[str]] = {}

    def read(self) -> None:
        self._statements(inside=False)
        self.notes[0] = [words for _, words in reversed(self._comments)]

    def _without_comments(self, text: str) -> str:
        line, position = 1, 0

        def lift(found: re.Match[str]) -> str:
            nonlocal line, position
            line += text.count("\n", position, found.start())
            position = found.start()
            lines = (found[1] or found[2] or "").strip().split("\n")
            self._comments += ((line, each.strip()) for each in lines)
            return "\n" * found[0].count("\n")

        text = _COMMENT.sub(lift, text)
        self._comments.reverse()
        return text

    def _span(self, length: int = 1) -> Span:
        line = bisect_right(self._starts, min(self._at, len(self._text) - 1))
        column = self._at - self._starts[line - 1] + 1
        return Span(self._file, line, column, column + length)

    def _emit(self, kind: str, length: int = 0, value: str | None = None) -> None:
        _, line, column, _ = self._span()
        text = self._text[self._at : self._at + length] if value is None else value
        self.tokens.append(Token(kind, text, self._at, line, column, line, column + length))
        self._at += length

    def _sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self._text, self._at)

    def _take(self, pattern: str, kind: str = "") -> bool:
        """Without a `kind` it is passed over. A group in the pattern is the token's text."""
        found = self._sees(pattern)
        if found and kind:
            self._emit(kind, len(found[0]), found[found.lastindex or 0])
        elif found:
            self._at = found.end()
        return bool(found)

    def _skip(self) -> None:
        self._take(_SPACE.pattern)

    def _expect(self, pattern: str, kind: str, wanted: str) -> None:
        self._skip()
        if not self._take(pattern, kind):
            fix = "Check the line in Inky. To show a sign as it is, put `\\` before it."
            raise Refusal(self._span(), f"ink expects {wanted} here.", fix, "syntax")

    def _statements(self, inside: bool) -> None:
        while self._take(r"[ \t\n]*") and self._at < len(self._text):
            if inside and self._sees(r"\}|-(?!>)"):
                return
            if self._take(r"\}\s*\Z"):  # ink stops reading at a stray brace.
                return
            line = self._span().line
            while self._comments and self._comments[-1][0] <= line:
                self.notes.setdefault(line, []).append(self._comments.pop()[1])
            if todo := self._sees(r"TODO\b.*"):
                self.notes.setdefault(line, []).append(todo[0].strip())
                self._emit("_TODO", len(todo[0]))
            elif self._take(r"(?:-(?!>)[ \t]*)+", "DASHES"):
                self._label()
            else:
                self._statement(inside)
                self._expect(r"\n", "_NL", "the end of the line")

    def _statement(self, inside: bool) -> None:
        if not inside and (self._take("==+", "_KNOT") or self._take("=", "_STITCH")):
            self._skip()
            self._take(r"function(?=[ \t])", "FUNCTION")
            self._signature()
            self._take(r"[ \t=]*")
        elif self._take(r"(?:\*[ \t]*)+|(?:\+[ \t]*)+", "BULLETS"):
            self._choice()
        elif self._take(r"VAR\b", "_VAR") or self._take(r"CONST\b", "_CONST"):
            self._code()
        elif self._take(r"EXTERNAL\b", "_EXTERNAL"):
            self._signature()
        elif self._take(r"LIST\b", "_LIST"):
            self._take(r"(?:[=,]\s*|\s+(?=,)|.)*", "TEXT")
        elif self._take(r"INCLUDE\b", "_INCLUDE"):
            self._expect(".+", "TEXT", "the name of a file")
        elif self._take(r"~[ \t]*", "_TILDE"):
            if not self._take(r"temp\b", "_TEMP"):
                self._take(r"return\b", "_RETURN")
            self._code()
        else:
            self._words()
            self._diverts()

    def _signature(self) -> None:
        self._expect(_NAME, "NAME", "a name")
        if self._take(r"[ \t]*\(", "_OPEN"):
            while not self._take(r"[ \t]*\)", "_SHUT"):
                self._take(r"[ \t]*,", "_COMMA")
                self._take(r"[ \t]*ref\b", "REF")
                self._take(r"[ \t]*->", "ARROW")
                self._expect(_NAME, "NAME", "the name of a parameter, or `)`")

    def _label(self) -> bool:
        return self._take(rf"\([ \t]*({_NAME})[ \t]*\)[ \t]*", "LABEL")

    def _choice(self) -> None:
        if self._label():
            self._take(r"\n[ \t]*")
        while self._take(r"\{", "_TEST"):
            self._code()
            self._expect(r"\}", "_CLOSE", "a `}` after the choice's condition")
            self._take(r"[ \t]*\n?[ \t]*")
        self._words(r"\[\]")
        if self._take(r"\[", "_SQUARE"):
            self._words(r"\[\]")
            self._expect(r"\]", "_UNSQUARE", "a `]`")
            self._words(r"\[\]")
        self._diverts()

    def _words(self, stops: str = "") -> None:
        while True:
            if found := _TEXTS[stops].match(self._text, self._at):
                self._emit("TEXT", len(found[0]), _unescaped(found[0]))
            elif self._take("#", "_TAG"):
                plain = rf"\\.|(?!->|<-)[^{{}}|\n#{stops}]"
                self._take(rf"(?:{plain}|\{{(?:[^{{}}\n]|\{{[^{{}}\n]*\}})*\}})*", "TEXT")
            elif self._sees(r"\{"):
                self._braces(stops)
            elif not self._take("<>", "_GLUE"):
                return

    def _diverts(self) -> None:
        while any(
            self._take(rf"[ \t]*({sign})[ \t]*", kind)
            for sign, kind in (("<-", "_THREAD"), ("->->", "ONWARD"), ("->", "ARROW"))
        ):
            while self._take(_NAME, "NAME") and self._take(r"[ \t]*\.[ \t]*", "_DOT"):
                pass
            if self._sees(r"[ \t]*\("):
                self._code(to_bracket=True)
            self._skip()

    def _code(self, to_bracket: bool = False) -> None:
        first, depth = len(self.tokens), 0
        self._skip()
        while found := _CODE.match(self._text, self._at):
            kind = found.lastgroup or ""
            self._emit(kind, len(found[0]))
            if kind == "_QUOTE":
                self._words('"')
                self._expect('"', "_UNQUOTE", 'a closing `"`')
            depth += (kind == "_OPEN") - (kind == "_SHUT")
            if to_bracket and not depth:
                return
            if len(self.tokens) - first > LONGEST_EXPRESSION:
                message = f"An expression may hold {LONGEST_EXPRESSION} words and signs at most."
                raise Refusal(self._span(), message, "Split it over several lines.", "limit")
            self._skip()

    def _tries_code(self, closing: str) -> bool:
        """Takes an expression if `closing` comes after it. Otherwise these are words."""
        at, count, depth = self._at, len(self.tokens), self._depth
        if (at, closing) in self._not_code:
            return False
        try:
            self._code()
            if self._sees(closing) and self._is_expression(self.tokens[count:]):
                return True
        except Refusal:
            pass
        self._not_code.add((at, closing))
        self._at, self._depth = at, depth
        del self.tokens[count:]
        return False

    def _braces(self, stops: str) -> None:
        start, self._depth = self._span(), self._depth + 1
        if self._depth > DEEPEST:
            message = f"Braces may be nested {DEEPEST} deep at most."
            raise Refusal(start, message, "Move the inner ones into a knot.", "limit")
        self._emit("_SHOW", 1)
        opening = self.tokens[-1]
        self._skip()
        opening.type = self._inside_braces(stops.replace('"', ""))
        self._skip()
        if not self._take(r"\}", "_CLOSE"):
            fix = "Close it with `}`, or write `\\{` to show the brace itself."
            raise Refusal(start, "ink cannot read these braces.", fix, "syntax")
        self._depth -= 1

    def _inside_braces(self, stops: str) -> str:
        """Gives the kind of the opening brace."""
        if self._take(_MANNER, "MANNER"):
            if self._sees(r"[ \t]*\n"):
                self._branches(has_tests=False)
                return "_BLOCK_TURNS"
            self._forms(stops)
            return "_TURNS"
        has_test = self._tries_code(":") and self._take(":", "_COLON")
        if self._sees(r"[ \t]*\n"):
            self._statements(inside=True)
            self._branches(has_tests=True)
            return "_BLOCK"
        if has_test:
            self._forms(stops)
            return "_IF"
        # Here ink looks for alternatives first, so `{a || b}` is three of them.
        if not self._sees(r'[^{}"\n]*\|') and self._tries_code(r"\}"):
            return "_SHOW"
        self._emit("MANNER")
        if self._forms(stops) < 2 and self._sees(r"\}"):
            fix = "Write a value, a condition and `:`, or alternatives with `|` between them."
            raise Refusal(self._span(), "ink cannot read these braces.", fix, "syntax")
        return "_TURNS"

    def _forms(self, stops: str) -> int:
        count = 0
        while not count or self._take(r"\|", "_BAR"):
            self._words(stops)
            self._diverts()
            count += 1
        return count

    def _branches(self, has_tests: bool) -> None:
        while self._take(r"\s*") and self._take(r"-(?!>)[ \t]*", "_BRANCH"):
            if has_tests and not self._take(r"else[ \t]*:", "ELSE"):
                self._emit("_TEST")
                if not (self._tries_code(":") and self._take(":", "_COLON")):
                    self.tokens.pop()
            self._statements(inside=True)


def _unescaped(written: str) -> str:
    """A form feed and its like are spaces here, since they would not last in a `.quest` file."""
    return re.sub(r"[^\S\xa0\u2000-\u200a\u202f\u3000]", " ", re.sub(r"\\(.)", r"\1", written))
