"""Reads what all story formats share: words, links, comments and HTML."""

from __future__ import annotations

import html
import re
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import ClassVar

from msgspec import Struct, structs

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.expressions import Language, split
from questdeck_compiler.interop.twine.scripts import Scripts, without_comments

_DEEPEST = 60
RUN_ON, CLOSED = "\x01", "\x02"  # among words, where `export` had `{and}`, and took it back

LINK = r"\[\[(?!\[)(?P<inside>(?:(?!\[\[)[^\n]){1,2000}?)\]\]"
_SHARED = (
    r"(?P<comment><!--)",
    r'(?P<exported><span( class="run-on")?></span>)',
    r"(?P<code><(?P<language>(?i:script|style))\b)",
    r"""(?P<tag></?(?P<element>[A-Za-z][\w-]*+)(?:"[^"]*+"|'[^']*+'|[^<>"']){0,2000}+>)""",
    rf"(?P<link>{LINK})",
    r"(?P<joint>\\[ \t]*\n|\n[ \t]*\\)",
    r"(?P<rule>^[ \t]*(?:-{3,}|\*{1,3}(?=[ \t\[<]))[ \t]*)",
)
_BREAKS = re.compile(r"p|br|hr|div|h[1-6]|li|[uo]l|blockquote|center|tr|table|section", re.I)
_ATTRIBUTE = re.compile(r"""([@\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_RESTART = re.compile(r"(?:(?:UI|Engine|state)\.restart|(?:window\.)?location\.reload)\(\)")
_CALL = re.compile(
    r"(Engine\.play|Dialog(?:\.create\([^()]*\))?\.wiki(?:Passage)?)\((.*?)\)(?:\.open\(\))?", re.S
)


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
    return words.strip(), target, setter


def is_computed(target: str) -> bool:
    return bool(re.search(r"[$`]|^_|\w\(|\([\w-]+:|[\"']\s*\+|^setup\.|<%", target))


def is_address(target: str) -> bool:
    return bool(re.match(r"\s*(?:\w+://|mailto:)", target))


class Setting(Struct):
    """What the reading of one passage needs to know of the whole story."""

    names: Mapping[str, Passage]
    scripts: Scripts
    language: Language
    selectors: Container[str] = ()  # the ids and classes that the story changes; in Harlowe, keys
    widgets: dict[str, tuple[p.Place, bool]] = {}  # each with whether it is a container
    calls: dict[object, list[p.Piece]] = {}


@cache
def _signs(signs: tuple[str, ...], marks: str, hashes: str) -> re.Pattern[str]:
    emphasis = rf"(?P<emphasis>(?!(?<=:)//)(?:{marks}))"
    heading = rf"(?P<heading>^{hashes}{{1,6}})"
    return re.compile("|".join((*_SHARED, *signs, emphasis, heading)), re.M)


class Markup:
    """Each named group of `SIGNS` has a method `_on_NAME`, which adds pieces and says where it
    stopped. This class serves the formats whose code is not understood at all."""

    SIGNS: ClassVar[tuple[str, ...]] = (r"(?P<template><%)",)
    EMPHASIS: ClassVar[str] = r"\*\*|\*"
    HEADING: ClassVar[str] = "#"
    JUMPS_LATE: ClassVar[bool] = False  # whether the rest of a passage still runs after a jump

    def __init__(self, passage: Passage, setting: Setting, depth: int = 0) -> None:
        self.passage, self.text, self.setting = passage, passage.text, setting
        self.language, self.depth = setting.language, depth
        self.joins_lines = "nobr" in passage.tags or setting.scripts.joins_lines
        self._open_marks: set[str] = set()

    def pieces(self) -> list[p.Piece]:
        return self.read(0, len(self.text))

    def read(self, start: int, end: int) -> list[p.Piece]:
        if self.depth > _DEEPEST:
            return [p.Unknown(self.at(start, end))]
        self.depth += 1
        made: list[p.Piece] = []
        signs = _signs(self.SIGNS, self.EMPHASIS, self.HEADING)
        while found := signs.search(self.text, start, end):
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

    def quoted(self, text: str, at: p.Place) -> list[p.Piece]:
        """The pieces of markup that stands in a string."""
        line = self.passage.line + self.text.count("\n", 0, at.start)
        inner = type(self)(
            structs.replace(self.passage, text=text, line=line), self.setting, self.depth + 4
        )
        inner.language = self.language
        return inner.read(0, len(text))

    def label(self, words: v.Value | str, at: p.Place) -> list[p.Piece]:
        text = words if isinstance(words, str) else v.text_of(words)
        if text is None:
            return [] if isinstance(words, str) else [p.Show(at, words)]
        # The space keeps a first `#` or `*` from being read as a heading or a list.
        return self.quoted(f"&#32;{text}", at)

    def link_to(
        self, at: p.Place, label: list[p.Piece], target: v.Value, body: Sequence[p.Piece] = ()
    ) -> list[p.Piece]:
        if (name := v.text_of(target) or "") not in self.setting.names and self.leads_out(name):
            return label
        return [p.Link(at, label, [*body, p.Jump(at, target)], fixed=tuple(v.names_in(target)))]

    def leads_out(self, target: str) -> bool:
        return is_address(target)

    def target(self, written: str) -> v.Value:
        if written in self.setting.names:
            return v.const(written)
        name = written.strip()
        is_plain = name in self.setting.names or is_address(name) or not is_computed(name)
        return v.const(name) if is_plain else self.language.value(name)

    def code(self, source: str, at: p.Place) -> list[p.Piece]:
        """JavaScript, or the assignments of a macro."""
        if (sets := self.language.assignments(source)) is not None:
            return [p.Set(at, *each) for each in sets]
        if self.setting.scripts.is_idle(source):
            return [p.Note(at)]
        made: list[p.Piece] = []
        for step in map(str.strip, split(without_comments(source), ";\n")):
            if _RESTART.fullmatch(step):
                made.append(p.Restart(at))
            elif called := _CALL.fullmatch(step):
                value = self.language.value(called[2])
                shows = p.Include(at, value) if called[1].endswith("Passage") else p.Show(at, value)
                made.append(
                    p.Jump(at, value) if called[1] == "Engine.play" else p.Change(at, "", [shows])
                )
            elif (sets := self.language.assignments(step)) is not None:
                made += [p.Set(at, *each) for each in sets]
            elif not self.setting.scripts.is_idle(step):
                return [p.Unknown(at)]
        return made

    def choices(
        self, at: p.Place, name: str, choices: list[tuple[v.Value, v.Value]], keeps: bool
    ) -> list[p.Piece]:
        """A list, or a link that cycles, with the label and the value of each of its choices."""
        values = v.op("list", *(value for _, value in choices))
        if not choices or v.holds(values, "unknown"):
            return [p.Unknown(at)]
        first: p.Piece = p.Set(at, name, v.op("get", values, v.ZERO))
        if keeps:
            is_held = v.op("and", v.op("defined", v.Var(name)), v.op("has", values, v.Var(name)))
            first = p.If([p.Arm(at, v.op("not", is_held), [first])])
        made: list[p.Piece] = [first, p.Show(at, v.Var(name))]
        for words, value in choices:
            if spread := v.items_of(value, "spread"):
                words = value = v.Var("_choice")
            link = p.Link(
                at, self.label(words, at), [p.Set(at, name, value)], in_prose=False, is_input=True
            )
            made.append(p.Each(at, "_choice", spread[0], [link]) if spread else link)
        return made

    def timer(self, at: p.Place, body: list[p.Piece], repeats: bool = False) -> p.Link:
        return p.Link(at, [p.Words("Wait")], body, not repeats, in_prose=False, is_timer=True)

    def unknown(self, at: p.Place, body: list[p.Piece]) -> list[p.Piece]:
        """Code that is not understood still shows the words inside it."""
        return [p.Unknown(at), *(each for each in body if isinstance(each, p.Words))]

    def _words(self, made: list[p.Piece], start: int, end: int) -> None:
        if words := self.text[start:end]:
            words = words.replace("\n", " ") if self.joins_lines else words
            made.append(p.Words(html.unescape(re.sub(f"[{RUN_ON}{CLOSED}]", "", words))))

    def _on_link(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made += self._link(found["inside"], self.at(*found.span()))
        return found.end()

    def _link(self, inside: str, at: p.Place, body: Sequence[p.Piece] = ()) -> list[p.Piece]:
        words, target, setter = link_parts(inside)
        sets = self.code(setter, at) if setter else []
        return self.link_to(at, self.label(words, at), self.target(target), [*sets, *body])

    def _on_variable(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Show(self.at(*found.span()), self.language.value(found[0])))
        return found.end()

    def _on_tag(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at, element = self.at(*found.span()), found["element"]
        given = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(found[0])}
        gap = [p.Words("\n")] if _BREAKS.fullmatch(element) else []
        names = [f"#{given.get('id')}", *(f".{x}" for x in given.get("class", "").split())]
        regions = tuple(name for name in names if name in self.setting.selectors)
        handlers = (code for key, code in given.items() if key.startswith("on"))
        if "@data-passage" in given or not all(map(self.setting.scripts.is_idle, handlers)):
            made.append(p.Unknown(at))
        elif "data-passage" in given or regions:
            inside, stop = self._element(found, end)
            at, body = self.at(at.start, stop), self.read(at.end, inside)
            if "data-passage" in given:
                target = self.target(html.unescape(given["data-passage"]))
                sets = self.code(given["data-setter"], at) if "data-setter" in given else []
                body = self.link_to(at, body or [p.Show(at, target)], target, sets)
            made += [*gap, *([p.Region(at, regions, body)] if regions else body), *gap]
            return stop
        elif element.lower() in ("img", "audio", "video", "iframe") and given:
            made.append(p.Note(at))
        made += gap
        return found.end()

    def _on_exported(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Words(RUN_ON if "run-on" in found[0] else CLOSED))
        return found.end()

    def _element(self, opening: re.Match[str], end: int) -> tuple[int, int]:
        """Where its content ends, and where its closing tag does."""
        depth, name = 1, opening["element"].lower()
        if name in ("img", "area", "input", "br", "hr"):
            return opening.end(), opening.end()
        for tag in re.compile(rf"<(/?){name}\b[^<>]*>", re.I).finditer(
            self.text, opening.end(), end
        ):
            depth += -1 if tag[1] else 1
            if depth == 0:
                return tag.span()
        return end, end

    def _on_comment(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        closing = {"<!--": "-->", "/*": "*/", "/%": "%/"}[found[0]]
        at = self.at(found.start(), self.past(re.escape(closing), found.end(), end))
        made.append(p.Note(at) if at.source.endswith(closing) else p.Unknown(at))
        return at.end

    def _on_code(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(found.start(), self.past(f"</{found['language']}>", found.end(), end))
        code = at.source.partition(">")[2].rpartition("<")[0]
        is_idle = found["language"].lower() == "style" or self.setting.scripts.is_idle(code)
        made.append(p.Note(at) if is_idle and code.strip() else p.Unknown(at))
        return at.end

    def _on_template(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at = self.at(found.start(), self.past("%>", found.end(), end))
        made.append(p.Unknown(at))
        return at.end

    def _on_verbatim(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Words(found["literal"]))
        return found.end()

    def _on_emphasis(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        """Marks that come in pairs are styling, and are left out."""
        mark, rest = found[0], self.text[found.end() : found.end() + 2000]
        if mark in self._open_marks:
            self._open_marks.remove(mark)
        elif (mark in ("//", "''") and mark in rest) or (
            rest[:1].strip() and mark in rest.partition("\n")[0][1:]
        ):
            self._open_marks.add(mark)
        else:
            made.append(p.Words(mark))
        return found.end()

    def _on_joint(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        return found.end()

    _on_heading = _on_rule = _on_joint
