"""SugarCube: `<<macro arguments>>`, some with a body and a `<</macro>>`."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.expressions import (
    STRING,
    assignment,
    expression,
    split,
    string_of,
)
from questdeck_compiler.interop.twine.markup import LINK, NAKED, Markup, link_parts

_MACRO = (
    r"<<(?P<name>/?[A-Za-z][\w-]*+|[=-])"
    rf"(?P<arguments>(?:\[\[[^\n\]]*+\]\]|{STRING}|(?!<<)[^>]|>(?!>))*+)>>"
)
_TAG = re.compile(rf"(?s:/\*.*?\*/|/%.*?%/|<!--.*?-->)|{_MACRO}")
_ARGUMENT = re.compile(rf"{LINK}|{STRING}|\S+")


class SugarCube(Markup):
    SIGNS = (
        r"(?P<remark>/[*%])",
        r'(?P<verbatim>(?:"""|<nowiki>|\{\{\{)(?P<literal>(?s:.{0,5000}?))(?:"""|</nowiki>|\}\}\}))',
        rf"(?P<macro>{_MACRO})",
        r"(?P<dollar>\$\$)",
        NAKED,
        r"(?P<unknown>\[[<>]?img\[[^\n]{1,2000}?\]\]|@@(?:[.#\w-][^;@\n]{0,80};)*"
        r"|(?<![\w_])_[^\W\d_]\w*+(?<!_))",
    )
    EMPHASIS = r"''|//|__|==|~~|\^\^"
    HEADING = "!"
    JUMPS_LATE = True

    _on_remark = Markup._on_comment

    @cached_property
    def _families(self) -> dict[int, list[re.Match[str]]]:
        """For each macro with a body, by where it starts: its tag, any `else`s, and its end."""
        families: dict[int, list[re.Match[str]]] = {}
        unclosed: dict[str, list[list[re.Match[str]]]] = {}
        for tag in _TAG.finditer(self.text):
            name = tag["name"] or ""
            if name in ("else", "elseif") and unclosed.get("if"):
                unclosed["if"][-1].append(tag)
            elif (opened := re.sub("^(/|end)", "", name)) != name and unclosed.get(opened):
                family = unclosed[opened].pop()
                families[family[0].start()] = [*family, tag]
            else:
                unclosed.setdefault(name, []).append([tag])
        return families

    def setter(self, source: str, at: p.Place) -> list[p.Piece]:
        sets = [assignment(part, is_harlowe=False) for part in split(source)]
        if sets and all(sets):
            return [p.Set(at, *each) for each in sets if each]
        return [p.Unknown(at, stored=at.source.startswith("<<set"))]

    def _on_dollar(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Words("$"))
        return found.end()

    def _on_macro(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        name, arguments = found["name"], found["arguments"].strip()
        family = self._families.get(found.start())
        if not family or family[-1].end() > end:
            made += self._command(name, arguments, self.at(*found.span()))
            return found.end()
        whole, inside = self.at(found.start(), family[-1].end()), (found.end(), family[-1].start())
        if name == "if":
            made.append(p.If([self._arm(tag, after.start()) for tag, after in pairwise(family)]))
        elif name == "nobr":
            before, self.joins_lines = self.joins_lines, True
            made += self.read(*inside)
            self.joins_lines = before
        elif name in ("silent", "silently"):
            body = self.read(*inside)
            is_quiet = all(
                isinstance(e, p.Set | p.If | p.Note) or p.is_blank(e) for e in p.every(body)
            )
            made += body if is_quiet else [p.Unknown(whole)]
        elif name in ("link", "button", "click"):
            made.append(self._link(arguments, whole, self.read(*inside)))
        else:
            made.append(p.Unknown(whole, stored=name in ("script", "widget")))
        return whole.end

    def _arm(self, tag: re.Match[str], end: int) -> p.Arm:
        source = re.sub(r"^\s*if\b", "", tag["arguments"])
        test, is_else = expression(source, is_harlowe=False), not source.strip()
        body = self.read(tag.end(), end)
        return p.Arm(self.at(*tag.span()), test, body, is_else and tag["name"] == "else")

    def _command(self, name: str, arguments: str, at: p.Place) -> list[p.Piece]:
        if name in ("set", "run"):
            return self.setter(arguments, at)
        if name in ("print", "=", "-") and (value := expression(arguments, is_harlowe=False)):
            return [p.Show(at, value)]
        link = re.fullmatch(LINK, arguments)
        target = link_parts(link["inside"])[1] if link else string_of(arguments)
        if name == "goto" and target is not None:
            return [self.jump(at, target)]
        if name in ("include", "display") and target is not None:
            return [p.Include(at, target)]
        return [p.Unknown(at)]

    def _link(self, arguments: str, at: p.Place, body: list[p.Piece]) -> p.Piece:
        given = list(_ARGUMENT.finditer(arguments))
        texts = [string_of(each[0]) for each in given]
        if len(given) == 1 and given[0]["inside"] and "][" not in arguments:
            texts = [*link_parts(given[0]["inside"])[:2]]
        match texts:
            case [str(words)]:
                return self.link(at, self.label(words, at), body)
            case [str(words), str(target)]:
                return self.link(at, self.label(words, at), [*body, self.jump(at, target)])
        return p.Unknown(at)
