"""Harlowe: `(macro: arguments)[hook]`."""

from __future__ import annotations

import re
from functools import cached_property

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.expressions import (
    STRING,
    VARIABLE,
    assignment,
    expression,
    split,
    string_of,
)
from questdeck_compiler.interop.twine.markup import LINK, Markup
from questdeck_runtime.graph import nodes as g

_CALL = rf"\((?:[^\W\d][\w-]*|{VARIABLE}):"
_BRACKET = re.compile(rf"(?<![\w)])(?:{STRING})|[()]")
_SQUARE = re.compile(rf"`[^`]*`|{LINK}|(?P<call>{_CALL})|[\[\]]")
_HOOK = re.compile(r"\s*(?:\|[\w-]+[>)])?(?=\[)")
_PLUS = re.compile(rf"\s*\+\s*(?:(?={_CALL})|(?P<changer>{VARIABLE}))")
_STYLE = re.compile(
    r"(text)?(colou?r|style|size|rotate.?|indent)|font|align|css|bg|background|b[4o]r(der)?.*"
    r"|t8n.*|transition.*|box|floatbox|opacity|hoverstyle|(char|line|link)style|collapse"
)
_CONDITIONS = ("if", "unless", "elseif", "else")
_LINKS = ("link", "linkreplace", "linkreveal", "linkrepeat", "linkrerun")


class Harlowe(Markup):
    SIGNS = (
        r"(?P<verbatim>(?P<ticks>`++)(?P<literal>[^`]+)(?P=ticks))",
        rf"(?P<macro>{_CALL})",
        rf"(?P<hook>(?:{VARIABLE}|\|[\w-]+[>)])?\[)",
        rf"(?P<variable>{VARIABLE}(?P<member>(?:'s (?:\d\w+|last|length))*))",
        r"(?P<unknown>(?<![\w_])_[^\W\d_]\w*+(?<!_))",
        r"(?P<brace>[{}])",
    )
    EMPHASIS = r"''|//|\*\*|\*|~~|\^\^"

    @cached_property
    def _can_rerun(self) -> bool:
        return "(rerun:" in self.text.lower()

    @cached_property
    def _last_closing(self) -> int:
        return max(self.text.rfind("]"), self.text.rfind("[="))

    def _on_brace(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        self.joins_lines = found[0] == "{"
        return found.end()

    def _on_hook(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        if found[0][0] == "$" and re.compile(LINK).match(self.text, found.end() - 1, end):
            made.append(p.Show(self.at(found.start(), found.end() - 1), g.Variable(found[0][1:-1])))
            return found.end() - 1
        if found[0] == "[" and found.start() > self._last_closing:
            made.append(p.Words("["))
            return found.end()
        inside, stop, is_plain = self._hook(found.end() - 1, end)
        if found[0][0] == "$" or ")" in found[0] or not is_plain or self._can_rerun:
            made.append(p.Unknown(self.at(found.start(), stop)))
        else:
            made += self.read(*inside)
        return stop

    def _on_macro(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        calls, stop = self._calls(found.start(), end)
        at, (name, arguments) = self.at(found.start(), stop), calls[0]
        if len(calls) == 1 and (plain := self._command(name, arguments, at)) is not None:
            made += plain
            return stop
        hook = _HOOK.match(self.text, stop, end)
        is_known = name in (*_CONDITIONS, *_LINKS) or _STYLE.fullmatch(name)
        if not hook or ("\n" in hook[0] and not is_known):
            made.append(p.Unknown(at, stored=name in ("set", "put", "storylet", "metadata")))
            return stop
        inside, stop, is_plain = self._hook(hook.end(), end)
        whole = self.at(at.start, stop)
        acting = [call for call in calls if not _STYLE.fullmatch(call[0])]
        is_named = "|" in hook[0] or self.text[stop - 1] != "]"
        if len(acting) > 1 or ")" in hook[0] or not is_plain or (is_named and self._can_rerun):
            made.append(p.Unknown(whole))
            return stop
        name, arguments = acting[0] if acting else ("", "")
        if name in _CONDITIONS:
            self._conditional(made, name, arguments, at, self.read(*inside))
        elif name in _LINKS and (words := string_of(arguments)) is not None:
            made.append(self.link(whole, self.label(words, at), self.read(*inside)))
        else:
            made += [p.Unknown(whole)] if acting else [p.Note(at), *self.read(*inside)]
            return stop
        if len(calls) > 1:
            made.insert(-1, p.Note(at))
        return stop

    def _command(self, name: str, arguments: str, at: p.Place) -> list[p.Piece] | None:
        parts = list(split(arguments, ","))
        texts = [string_of(part) for part in parts]
        if name in ("set", "put"):
            if name == "put":
                parts = [" to ".join(part.rsplit(" into ", 1)[::-1]) for part in parts]
            sets = [assignment(part, is_harlowe=True) for part in parts]
            if sets and all(sets):
                return [p.Set(at, *each) for each in sets if each]
            return [p.Unknown(at, stored=True)]
        if name == "print" and (value := expression(arguments, is_harlowe=True)):
            return [p.Show(at, value)]
        match name, texts:
            case "goto" | "redirect", [str(target)]:
                return [self.jump(at, target)]
            case "display", [str(target)]:
                return [p.Include(at, target)]
            case "linkgoto", [str(words), *rest] if len(rest) < 2 and None not in rest:
                return [self.link(at, self.label(words, at), [self.jump(at, texts[-1] or words)])]
        return None

    def _conditional(
        self, made: list[p.Piece], name: str, arguments: str, at: p.Place, body: list[p.Piece]
    ) -> None:
        test = expression(arguments, is_harlowe=True)
        arm = p.Arm(at, g.Unary("not", test) if test and name == "unless" else test, body)
        if name.startswith("else"):
            last = len(made) - 1
            while last >= 0 and p.is_blank(made[last]):
                last -= 1
            if last >= 0 and isinstance(above := made[last], p.If) and not above.arms[-1].is_else:
                made[last:] = [p.If([*above.arms, p.Arm(at, test, body, name == "else")])]
                return
            arm = p.Arm(at, None, body)  # It hangs on some earlier hook.
        made.append(p.If([arm]))

    def _calls(self, start: int, end: int) -> tuple[list[tuple[str, str]], int]:
        """The name and arguments of each macro in `(a:) + (b:)`, and where they end."""
        calls = []
        while True:
            stop = self._past_call(start, end)
            name, _, arguments = self.text[start + 1 : stop].partition(":")
            name = re.sub("[-_]", "", name.lower()) if arguments.endswith(")") else "?"
            calls.append((name, arguments[:-1]))
            while (plus := _PLUS.match(self.text, stop, end)) and plus["changer"]:
                calls.append(("?", ""))
                stop = plus.end()
            if not plus:
                return calls, stop
            start = plus.end()

    def _past_call(self, start: int, end: int) -> int:
        depth = 0
        for found in _BRACKET.finditer(self.text, start, end):
            depth += (found[0] == "(") - (found[0] == ")")
            if depth == 0:
                return found.end()
        return end

    def _hook(self, start: int, end: int) -> tuple[tuple[int, int], int, bool]:
        """The inside of the hook that opens here, where it ends, and whether it simply shows."""
        if unclosed := re.compile(r"\[=+").match(self.text, start, end):
            return (unclosed.end(), end), end, True
        link = re.compile(LINK).match(self.text, start, end)
        if link and "[" not in link["inside"] and "(" not in link["inside"]:
            return link.span(), link.end(), True
        depth, position = 1, start + 1
        while found := _SQUARE.search(self.text, position, end):
            position = self._past_call(found.start(), end) if found["call"] else found.end()
            depth += (found[0] == "[") - (found[0] == "]")
            if depth == 0:
                tag = re.compile(r"<[\w-]+\||(\([\w-]+\|)|").match(self.text, position, end)
                assert tag
                return (start + 1, found.start()), tag.end(), not tag[1]
        return (start + 1, end), end, False
