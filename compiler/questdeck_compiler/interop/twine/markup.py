"""Reads what all story formats share: words, links, comments and HTML."""

from __future__ import annotations

import html
import re
from collections.abc import Container, Sequence
from typing import ClassVar

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.expressions import VARIABLE
from questdeck_runtime.graph import nodes as g

# Deeper blocks are kept whole as comments, so that a chapter stays within the language's limit.
DEEPEST = 16

LINK = r"\[\[(?!\[)(?P<inside>(?:(?!\[\[)[^\n]){1,2000}?)\]\]"
NAKED = rf"(?P<variable>{VARIABLE}(?P<member>(?:\.[^\W\d]\w*|\[[^\[\]\n]+\])*))"
_SHARED = (
    r"(?P<comment><!--)",
    r"(?P<code><(?P<language>(?i:script|style))\b)",
    r"""(?P<tag></?(?P<element>[A-Za-z][\w-]*+)(?:"[^"]*+"|'[^']*+'|[^<>"']){0,2000}+>)""",
    rf"(?P<link>{LINK})",
    r"(?P<joint>\\[ \t]*\n|\n[ \t]*\\)",
)
_BREAKS = re.compile(r"</?(p|br|hr|div|h[1-6]|li|[uo]l|blockquote|center)\s*/?>", re.I)
_STYLES = re.compile(r"</?(b|i|u|s|em|strong|span|small|sub|sup)>", re.I)


def link_parts(inside: str) -> tuple[str, str, str]:
    """The words, the target and the setter. The rightmost `->` or the leftmost `<-` divides."""
    inside, _, setter = inside.partition("][")
    if "->" in inside:
        words, _, target = inside.rpartition("->")
    elif "<-" in inside:
        target, _, words = inside.partition("<-")
    else:
        words, bar, target = inside.partition("|")
        target = target if bar else words
    return words.strip(), target.strip(), setter


def is_computed(target: str) -> bool:
    return bool(re.search(r"[$`]|^_|\w\(|\([\w-]+:|[\"']\s*\+|^setup\.|<%", target))


class Markup:
    """Each named group of `SIGNS` has a method `_on_NAME`, which adds pieces and says where it
    stopped. This class serves the formats whose code is not understood at all."""

    SIGNS: ClassVar[tuple[str, ...]] = (
        r"(?P<template><%)",
        r"(?P<unknown>\A(?:[^\n]*:[^\n]*\n)+--$|^\[[^\[\n][^\n]*\]$|\{[^{}\n]+\})",
    )
    EMPHASIS: ClassVar[str] = r"\*\*|\*"
    HEADING: ClassVar[str] = "#"
    JUMPS_LATE: ClassVar[bool] = False  # whether the rest of a passage still runs after a jump

    def __init__(self, passage: Passage, names: Container[str]) -> None:
        self.passage, self.text, self.names = passage, passage.text, names
        self.depth, self.joins_lines = 0, "nobr" in passage.tags
        emphasis = rf"(?P<emphasis>(?!(?<=:)//)(?:{self.EMPHASIS}))"
        heading = rf"(?P<heading>^{self.HEADING}{{1,6}})"
        self._signs = re.compile("|".join((*_SHARED, *self.SIGNS, emphasis, heading)), re.M)
        self._open_marks: set[str] = set()

    def pieces(self) -> list[p.Piece]:
        return self.read(0, len(self.text))

    def read(self, start: int, end: int) -> list[p.Piece]:
        if self.depth > DEEPEST:
            return [p.Unknown(self.at(start, end))]
        self.depth += 1
        made: list[p.Piece] = []
        while found := self._signs.search(self.text, start, end):
            self._words(made, start, found.start())
            start = getattr(self, f"_on_{found.lastgroup}")(made, found, end)
        self._words(made, start, end)
        self.depth -= 1
        return made

    def at(self, start: int, end: int) -> p.Place:
        return p.Place(self.passage, start, end)

    def past(self, closing: str, start: int, end: int) -> int:
        found = re.compile(closing, re.I).search(self.text, start, end)
        return found.end() if found else end

    def link(self, at: p.Place, label: Sequence[p.Piece], body: Sequence[p.Piece]) -> p.Piece:
        """Only a link that just leads on can be an option."""
        if (
            p.always_jumps(body)
            and all(isinstance(e, p.Words | p.Show | p.Note | p.If) for e in p.every(label))
            and not any(isinstance(e, p.Link | p.Unknown | p.Include) for e in p.every(body))
        ):
            return p.Link(at, label, body)
        return p.Unknown(at)

    def label(self, words: str, at: p.Place) -> list[p.Piece]:
        return [
            p.Show(at, g.Variable(part[1:])) if index % 2 else p.Words(html.unescape(part))
            for index, part in enumerate(re.split(f"({VARIABLE})", words))
        ]

    def jump(self, at: p.Place, target: str) -> p.Piece:
        if target not in self.names and (is_computed(target) or "://" in target):
            return p.Unknown(at)
        return p.Jump(at, target)

    def setter(self, source: str, at: p.Place) -> list[p.Piece]:
        return [p.Unknown(at)]

    def _words(self, made: list[p.Piece], start: int, end: int) -> None:
        if words := self.text[start:end]:
            words = words.replace("\n", " ") if self.joins_lines else words
            made.append(p.Words(html.unescape(words)))

    def _on_link(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(*found.span())
        words, target, setter = link_parts(found["inside"])
        body = [*(self.setter(setter, at) if setter else []), self.jump(at, target)]
        made.append(self.link(at, self.label(words, at), body))
        return found.end()

    def _on_variable(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(*found.span())
        made.append(p.Unknown(at) if found["member"] else p.Show(at, g.Variable(found[0][1:])))
        return found.end()

    def _on_tag(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        tag, stop = found[0], found.end()
        if _BREAKS.fullmatch(tag):
            made.append(p.Words("\n"))
        elif leads := re.fullmatch(r"""<(a|button) data-passage=(["'])((?:(?!\2).)*)\2>""", tag):
            closing = f"</{leads[1]}>"
            stop = self.past(closing, stop, end)
            at, label = self.at(found.start(), stop), self.read(found.end(), stop - len(closing))
            made.append(self.link(at, label, [self.jump(at, html.unescape(leads[3]))]))
        elif tag.startswith("</") or _STYLES.fullmatch(tag):
            made += [] if _STYLES.fullmatch(tag) else [p.Note(self.at(*found.span()), False)]
        else:
            made.append(p.Unknown(self.at(*found.span())))
        return stop

    def _on_comment(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        closing = {"<!--": "-->", "/*": "*/", "/%": "%/"}[found[0]]
        at = self.at(found.start(), self.past(re.escape(closing), found.end(), end))
        made.append(p.Note(at, reported=False) if at.source.endswith(closing) else p.Unknown(at))
        return at.end

    def _on_code(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(found.start(), self.past(f"</{found['language']}>", found.end(), end))
        made.append(p.Note(at) if found["language"].lower() == "style" else p.Unknown(at, True))
        return at.end

    def _on_template(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(found.start(), self.past("%>", found.end(), end))
        made.append(p.Unknown(at))
        return at.end

    def _on_unknown(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Unknown(self.at(*found.span())))
        return found.end()

    def _on_verbatim(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Words(found["literal"]))
        return found.end()

    def _on_emphasis(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        """Marks that come in pairs on a line are styling, and are left out."""
        mark, rest = found[0], self.text[found.end() : found.end() + 500].partition("\n")[0]
        if mark in self._open_marks:
            self._open_marks.remove(mark)
        elif rest[:1].strip() and mark in rest[1:]:
            self._open_marks.add(mark)
        else:
            made.append(p.Words(mark))
        return found.end()

    def _on_joint(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        return found.end()

    _on_heading = _on_joint
