"""Chapbook: variables above a `--`, `[modifiers]` on lines of their own, and `{inserts}`."""

from __future__ import annotations

import html
import re

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.expressions import STRING, split
from questdeck_compiler.interop.twine.markup import LINK, Markup, is_address, link_parts

_VARIABLE = re.compile(r"\s*([\w$.]+)\s*(?:\((.*?)\)\s*)?:(.*)")
_MODIFIER = re.compile(r"^\[([^\[\n].*[^\]\n])\][ \t]*$\n?", re.M)
_IDLE = re.compile(r"align \w+|cont(inued?|'d)?|append|after .*|ifalways\b.*")
_UNSEEN = re.compile(r"css|notes?( to \w+)?|n\.b\.|todo|fixme|ifnever\b.*")
_MEDIA = re.compile(r"embed .*(image|video)|(no )?ambient sound|sound effect|theme switcher")
_FRAME = re.compile(r"config\.(header|footer)\.\w+")


class Chapbook(Markup):
    SIGNS = (
        r"(?P<verbatim>(?:\\(?=[^\w\s])|`(?=[^`\n]+`))(?P<literal>(?<=\\).|[^`\n]+)(?:(?<!\\.)`)?)",
        rf"(?P<insert>\{{(?=\S)(?:{STRING}|[^{{}}\n])++\}})",
        r"(?P<fork>^(?:>|[-+](?= ))[ \t]*)",
    )
    EMPHASIS = r"\*\*|\*|~~|(?<![^\W_])__?|__?(?![^\W_])"

    _on_fork = Markup._on_joint

    def pieces(self) -> list[p.Piece]:
        made, start = list[p.Piece](), 0
        if divider := re.search(r"^--[ \t]*$\n?", self.text, re.M):
            for line in re.compile(r".*\S.*").finditer(self.text, 0, divider.start()):
                made += self._variable(self.at(*line.span()))
            start = divider.end()
        marks = list(_MODIFIER.finditer(self.text, start))
        stops = [*(mark.start() for mark in marks), len(self.text)]
        made += self._text(start, stops[0])
        last: p.If | None = None
        for mark, stop in zip(marks, stops[1:], strict=True):
            last = self._modified(made, mark, stop, last)
        return made

    def target(self, written: str) -> v.Value:
        return v.const(written if written in self.setting.names else written.strip())

    def _variable(self, at: p.Place) -> list[p.Piece]:
        found = _VARIABLE.fullmatch(at.source)
        if not found or not isinstance(variable := self.language.value(found[1]), v.Var):
            return [p.Unknown(at)]
        value = self.language.value(found[3])
        if _FRAME.fullmatch(found[1]):
            return self._frame(self.quoted(v.text_of(value) or "", at), at)
        if found[1].startswith(("config.", "sound.")):
            return [p.Note(at)]
        change: list[p.Piece] = [p.Set(at, variable.name, value)]
        return [p.If([p.Arm(at, self.language.value(found[2]), change)])] if found[2] else change

    def _frame(self, pieces: list[p.Piece], at: p.Place) -> list[p.Piece]:
        """A header or a footer is not shown, and matters only if it leads to a passage."""
        named = (v.text_of(x.value) for x in p.every(pieces) if isinstance(x, p.Include))
        texts = [self.setting.names[x].text for x in named if x and x in self.setting.names]
        links = re.findall(rf"{LINK}|\{{(?:link to|back link)", "".join([at.source, *texts]))
        if not all(is_address(link_parts(inside)[1]) for inside in links):
            return [p.Unknown(at)]
        return [p.If([p.Arm(at, v.FALSE, pieces)])]

    def _text(self, start: int, end: int) -> list[p.Piece]:
        return self.read(start, start + len(self.text[start:end].rstrip()))

    def _modified(
        self, made: list[p.Piece], mark: re.Match[str], stop: int, last: p.If | None
    ) -> p.If | None:
        """Returns the condition that a later `[else]` would belong to."""
        at, whole = self.at(*mark.span()), self.at(mark.start(), stop)
        words = [each.strip() for each in split(mark[1], ";")]
        lowered = [each.lower() for each in words]
        if "javascript" in lowered:
            is_idle = self.setting.scripts.is_idle(self.text[mark.end() : stop])
            made.append(p.Note(whole) if is_idle else p.Unknown(whole))
            return last
        if any(map(_UNSEEN.fullmatch, lowered)):
            made.append(p.Note(whole))
            return last
        body = [p.Words(" " if "append" in lowered else "\n"), *self._text(mark.end(), stop)]
        for written, word in zip(words, lowered, strict=True):
            if found := re.fullmatch(r"(if|unless)\s(.*)", written, re.I):
                test = self.language.value(found[2])
                test = v.op("not", test) if word.startswith("unless") else test
                body = [last := p.If([p.Arm(at, test, body, True)])]
            elif (
                word == "else"
                and last
                and made[-1] is last
                and len(words) == 1 + ("append" in lowered)
            ):
                last.arms.append(p.Arm(at, v.TRUE, body, True))
                return last
            elif word == "else":
                test = v.op("not", last.arms[0].value) if last else v.UNKNOWN
                body = [p.If([p.Arm(at, test, body, True)])]
            elif not _IDLE.fullmatch(word):
                body = self.unknown(whole, body)
        made += body
        return last

    def _words(self, made: list[p.Piece], start: int, end: int) -> None:
        """In Markdown, a single break of a line is a space."""

        def gap(found: re.Match[str]) -> str:
            before, after = (
                self.text[max(x, 0) :][:2] for x in (start + found.start() - 2, start + found.end())
            )
            is_break = (
                before == "  " or "\n" in before[1:] + after[:1] or re.match(r"[>#]|[-*+] ", after)
            )
            return "\n" if is_break else " "

        if words := re.sub("\n", gap, self.text[start:end]):
            made.append(p.Words(html.unescape(words)))

    def _on_insert(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at, inside = self.at(*found.span()), found[0][1:-1]
        if re.fullmatch(r"[\w$.\[\]]+", inside):
            made.append(p.Show(at, self.language.value(inside)))
            return found.end()
        pairs = [each.partition(":") for each in split(inside, ",")] or [("", "", "")]
        given = {key.strip().lower(): self.language.value(value) for key, _, value in pairs}
        name = next(iter(given))
        inserted = self._insert(name, given[name], given, at)
        made += (
            [p.Note(at) if _MEDIA.fullmatch(name) else p.Unknown(at)]
            if inserted is None
            else inserted
        )
        return found.end()

    def _insert(
        self, name: str, value: v.Value, given: dict[str, v.Value], at: p.Place
    ) -> list[p.Piece] | None:
        variable = self.language.value(v.text_of(value) or "")
        match name.removesuffix(" for"), variable:
            case "embed passage" | "embed passage named", _:
                return [p.Include(at, value)]
            case "link to", _:
                return self.link_to(at, self.label(given.get("label", value), at), value)
            case "back link", _:
                return self.link_to(at, self.label(given.get("label", "Back"), at), v.PREVIOUS)
            case "restart link", _:
                return [p.Link(at, self.label(given.get("label", "Restart"), at), [p.Restart(at)])]
            case "reveal link", _ if "text" in given or "passage" in given:
                shows = (
                    p.Show(at, given["text"])
                    if "text" in given
                    else p.Include(at, given["passage"])
                )
                return [p.Link(at, self.label(value, at), [shows], is_once=True)]
            case "cycling link" | "dropdown menu", v.Var(key):
                items = v.Op("spread", (given.get("choices", v.UNKNOWN),))
                return self.choices(at, key, [(items, items)], keeps=True)
            case "text input", v.Var(key):
                is_new = v.op("not", v.op("defined", variable))
                return [p.If([p.Arm(at, is_new, [p.Set(at, key, v.EMPTY)])]), p.Ask(at, key)]
            case "cycling link" | "dropdown menu" | "text input", _:
                return [
                    p.Show(at, x) for x in (v.items_of(given.get("choices", v.UNKNOWN)) or ())[:1]
                ]
        return None
