"""SugarCube: `<<macro arguments>>`, some with a body and a `<</macro>>`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from msgspec import structs

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.expressions import STRING, VARIABLE, string_of
from questdeck_compiler.interop.twine.markup import LINK, Markup, link_parts

_MACRO = (
    r"<<(?P<name>/?[A-Za-z][\w-]*+|[=-])"
    rf"(?P<arguments>(?:\[\[[^\n\]]*+\]\]|{STRING}|(?!<<)[^>]|>(?!>))*+)>>"
)
_TAG = re.compile(rf"(?s:/\*.*?\*/|/%.*?%/|<!--.*?-->)|{_MACRO}")
_PICTURE = r"\[[<>]?img\[(?P<picture>[^\n]{1,2000}?)\]\]"
_ARGUMENT = re.compile(rf"{_PICTURE}|{LINK}|{STRING}|`[^`]*`|\S+")
_PARENTS = {
    **dict.fromkeys(("else", "elseif"), ("if",)),
    **dict.fromkeys(("case", "default"), ("switch",)),
    **dict.fromkeys(("option", "optionsfrom"), ("cycle", "listbox")),
    "next": ("timed",),
}
# With SugarCube's own are those of the add-ons by Chapel and Cycy that many stories carry.
_IDLE = re.compile(
    r"(cache|master|waitfor)?audio|(create|remove)(audiogroup|playlist)|playlist|track"
    r"|(add|remove|toggle)class|dialogclose|forget|bookmark"
)
_DOMAIN = re.compile(r"[\w.-]+\.[a-z]{2,}(/\S*)?")
_STYLES = ("type", "fadein", "fadeout", "capture", "done", "nobr")
_COUNTED = re.compile(
    r"(_\w+)\s*(?:to|=)\s*(\d{1,3})\s*;\s*\1\s*(lte?|<=?)\s*([$_\w.]+)\s*;\s*\1\s*\+\+"
)
_LIVE = " live"  # the region that `<<redo>>` shows again; with a tag, one part of it
_MOST_CALLS, _MOST_TURNS = 20_000, 100

Family = list[re.Match[str]]  # a macro's tag, those such as `else` within it, and its end


@lru_cache(maxsize=8)
def _families(text: str) -> dict[int, Family]:
    families: dict[int, Family] = {}
    unclosed: dict[str, list[Family]] = {}
    for tag in _TAG.finditer(text):
        name = tag["name"] or ""
        if parents := [unclosed[x][-1] for x in _PARENTS.get(name, ()) if unclosed.get(x)]:
            max(parents, key=lambda family: family[0].start()).append(tag)
        elif (opened := re.sub("^(/|end)", "", name)) != name and unclosed.get(opened):
            family = unclosed[opened].pop()
            families[family[0].start()] = [*family, tag]
        else:
            unclosed.setdefault(name, []).append([tag])
    return families


def widgets_in(passage: Passage) -> Iterator[tuple[str, tuple[p.Place, bool]]]:
    for opening, *_, closing in _families(passage.text).values():
        if opening["name"] == "widget" and (words := re.findall(r"[\w-]+", opening["arguments"])):
            body = p.Place(passage, opening.end(), closing.start())
            yield words[0], (body, "container" in words[1:])


class SugarCube(Markup):
    SIGNS = (
        r"(?P<remark>/[*%])",
        r'(?P<verbatim>(?:"""|<nowiki>|\{\{\{)(?P<literal>(?s:.{0,5000}?))(?:"""|</nowiki>|\}\}\}))',
        rf"(?P<macro>{_MACRO})",
        r"(?P<dollar>\$\$)",
        r"(?P<contents>_contents\b)",
        rf"(?P<variable>(?:{VARIABLE}|(?<!\w)_[^\W\d_]\w*+(?<!_))"
        r"(?:\.[^\W\d]\w*|\[[^\[\]\n]+\])*)",
        rf"(?P<image>{_PICTURE})",
        r"(?P<style>@@(?:[.#][\w.#-]{1,80};|[\w-]{1,40}:[^;@\n]{1,80};)*)",
    )
    EMPHASIS = r"''|//|__|==|~~|\^\^"
    HEADING = "!"
    JUMPS_LATE = True

    contents: Sequence[p.Piece] = ()  # of the widget that is being read
    within: tuple[str, ...] = ()

    _on_remark = Markup._on_comment

    @cached_property
    def _families(self) -> dict[int, Family]:
        return _families(self.text)

    def label(self, words: v.Value | str, at: p.Place) -> list[p.Piece]:
        """The words of a `[[link]]` are tried as JavaScript first."""
        if isinstance(words, str) and re.match(r"[$_\"']|setup\.|either\(", words):
            value = self.language.value(words)
            words = words if v.holds(value, "unknown", "global") else value
        return super().label(words, at)

    def target(self, written: str) -> v.Value:
        text = None if written in self.setting.names else string_of(written)
        return super().target(written) if text is None else v.const(text)

    def leads_out(self, target: str) -> bool:
        return "://" in target or bool(_DOMAIN.fullmatch(target)) or super().leads_out(target)

    def _on_dollar(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made.append(p.Words("$"))
        return found.end()

    def _on_contents(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        made += self.contents
        return found.end()

    def _on_style(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        names = tuple(x for x in re.findall(r"[.#][\w-]+", found[0]) if x in self.setting.selectors)
        if not names:
            return found.end()
        stop = self.past("@@", found.end(), end)
        made.append(p.Region(self.at(found.start(), stop), names, self.read(found.end(), stop)))
        return stop

    def _on_image(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        at, (_, _, link) = self.at(*found.span()), found["picture"].partition("][")
        made += self._link(link, at) if link else [p.Note(at)]
        return found.end()

    def _on_macro(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        name, source = found["name"], found["arguments"].strip()
        family = self._families.get(found.start())
        if family and family[-1].end() > end:
            family = None
        at = self.at(found.start(), family[-1].end() if family else found.end())
        if name in self.setting.widgets:
            body = self.read(found.end(), family[-1].start()) if family else []
            made += self._widget(name, source, at, body)
        else:
            made += self._block(name, family, at) if family else self._command(name, source, at)
        return at.end

    def _values(self, source: str) -> list[v.Value]:
        return [self._argument(each) for each in _ARGUMENT.finditer(source)]

    def _argument(self, found: re.Match[str]) -> v.Value:
        word = found[0]
        if found["inside"]:
            return self.target(link_parts(found["inside"])[1])
        if re.match(r"[$_\"'`]|set(up|tings)\.|(-?[\d.]+|true|false|null|undefined)$", word):
            return self.language.value(word.strip("`"))
        return v.const(word)

    def _widget(self, name: str, source: str, at: p.Place, body: list[p.Piece]) -> list[p.Piece]:
        """Its text, with the arguments written in. Equal calls share their pieces."""
        (place, _), calls = self.setting.widgets[name], self.setting.calls
        arguments = v.Op("list", tuple(self._values(source)))
        if (
            name in self.within
            or len(calls) > _MOST_CALLS
            or v.holds(arguments, "random", "either")
        ):
            return self.unknown(at, body)
        if (key := (name, arguments, *body)) not in calls:
            inner = SugarCube(place.passage, self.setting, self.depth + 2)
            bound = {"_args": arguments, "$args": arguments}
            inner.language = structs.replace(self.language, bound=bound)
            inner.contents, inner.within = body, (*self.within, name)
            calls[key] = inner.read(place.start, place.end)
        pieces = list(islice(p.every(calls[key], into_links=True), _MOST_CALLS))
        changed = {each.name for each in p.every(calls[key]) if isinstance(each, p.Set)}
        if len(pieces) == _MOST_CALLS or changed.intersection(v.names_in(arguments)):
            return self.unknown(at, body)
        return calls[key]

    def _command(self, name: str, source: str, at: p.Place) -> list[p.Piece]:
        if name in ("set", "run", "remember"):
            return self.code(source, at)
        if name in ("print", "=", "-"):
            is_contents = source == "_contents"
            return (
                [*self.contents]
                if is_contents
                else [p.Show(at, self.language.value(source), name == "-")]
            )
        if name == "unset":
            return [p.Set(at, each, v.UNSET) for each in re.findall(r"[$_]\w+", source)]
        match name, (values := self._values(source)):
            case "goto", [target]:
                return [p.Jump(at, target)]
            case "include" | "display", [target, *_]:
                return [p.Include(at, target)]
            case "popup", [target, *_]:
                return [p.Change(at, "", [p.Words("\n"), p.Include(at, target)])]
            case "back" | "return", _:
                return self._back(name, source, values, at)
            case "remove", [v.Const(str(selector))]:
                return self._change(selector, at, [], clears=True)
            case "update" | "redo", []:
                return [p.Change(at, _LIVE, [], clears=True, reruns=True)]
            case "redo", [v.Const(str(tags))]:
                return [p.Change(at, f"{_LIVE} {x}", [], True, True) for x in tags.split()]
            case "stop", []:
                return [p.Stop(at)]
            case _, [v.Const(str(written)), *rest] if isinstance(
                variable := self.language.value(written), v.Var
            ) and (made := self._input(name, variable, rest, at)):
                return made
        definition = self.setting.scripts.macros.get(name)
        is_idle = _IDLE.fullmatch(name) or (definition and self.setting.scripts.is_idle(definition))
        return [p.Note(at) if is_idle else p.Unknown(at)]

    def _back(self, name: str, source: str, values: list[v.Value], at: p.Place) -> list[p.Piece]:
        """`<<back>>` also undoes the last turn, which a story cannot."""
        if link := re.fullmatch(LINK, source):
            made = self._link(link["inside"], at)
        else:
            label = self.label(values[0] if values else name.title(), at)
            made = self.link_to(at, label, values[1] if values[1:] else v.PREVIOUS)
        for each in made:
            if isinstance(each, p.Link):
                each.is_guess = name == "back"
        return made

    def _input(self, name: str, variable: v.Var, rest: list[v.Value], at: p.Place) -> list[p.Piece]:
        def choice(words: str, value: v.Value) -> p.Link:
            label: list[p.Piece] = [p.Words(words), p.Show(at, value if not words else v.EMPTY)]
            return p.Link(
                at, label, [p.Set(at, variable.name, value)], in_prose=False, is_input=True
            )

        is_checked = v.const("checked") in rest
        match name, [each for each in rest if each != v.const("autofocus")]:
            case "textbox" | "textarea", [start, *targets]:
                sends = [
                    p.Link(at, [p.Words("Enter")], [p.Jump(at, x)], in_prose=False, is_input=True)
                    for x in targets
                ]
                keeps = [] if start == variable else [p.Set(at, variable.name, start)]
                return [*keeps, p.Ask(at, variable.name), *sends]
            case "radiobutton", [value, *_]:
                return [*[p.Set(at, variable.name, value)] * is_checked, choice("", value)]
            case "checkbox", [off, on, *_]:
                title = variable.name[1:]
                start = on if is_checked else off
                if v.const("autocheck") in rest:
                    start = v.op("if", v.op("==", variable, on), on, off)
                ticks = choice(f"Tick {title}", on), choice(f"Untick {title}", off)
                return [p.Set(at, variable.name, start), *ticks]
        return []

    def _block(self, name: str, family: Family, at: p.Place) -> list[p.Piece]:
        source = family[0]["arguments"].strip()
        if name == "script":
            return self.code(self.text[family[0].end() : family[-1].start()], at)
        if name in ("cycle", "listbox"):
            return self._list(source, family, at)
        if name == "for" and (loop := _COUNTED.fullmatch(source)):
            return self._counted(loop, family, at)
        before, self.joins_lines = self.joins_lines, self.joins_lines or name == "nobr"
        parts = [(tag, self.read(tag.end(), after.start())) for tag, after in pairwise(family)]
        self.joins_lines, body = before, parts[0][1]
        if name == "if":
            return [p.If([self._arm(tag, inside) for tag, inside in parts])]
        if name == "switch":
            return self._switch(self.language.value(source), parts[1:], at)
        if name in ("timed", "repeat") and len(parts) < _MOST_TURNS:
            later: list[p.Piece] = []
            for tag, inside in reversed(parts):
                inside = [*inside, *later]
                is_last = tag is not family[0] and not p.acts(inside)
                later = inside if is_last else [self.timer(at, inside, name == "repeat")]
            return later
        if name in _STYLES:
            return body
        return self._holder(name, source, at, body)

    def _counted(self, loop: re.Match[str], family: Family, at: p.Place) -> list[p.Piece]:
        """Over some numbers, or over the places of an array, as in `_i lt $bag.length`."""
        name, first, end = loop[1], int(loop[2]), self.language.value(loop[4])
        language = self.language
        items: v.Value = v.UNKNOWN
        match end, loop[3] in ("lte", "<="):
            case v.Const(int(last)), is_closed if last < _MOST_TURNS:
                items = v.Op("list", tuple(map(v.const, range(first, last + is_closed))))
            case v.Op("length", [array]), False if first == 0:
                bound = {**language.bound, name: v.Op("index", (array, v.Var(name)))}
                self.language, items = structs.replace(language, bound=bound), array
        body = self.read(family[0].end(), family[-1].start())
        self.language = language
        return [p.Each(at, name, items, body)]

    def _holder(self, name: str, source: str, at: p.Place, body: list[p.Piece]) -> list[p.Piece]:
        match name, self._values(source):
            case "silent" | "silently", _:
                return [p.Quiet(at, body)]
            case "link" | "button" | "click", [words, *targets]:
                quiet: list[p.Piece] = [p.Quiet(at, body)]
                first = _ARGUMENT.match(source)
                if first and (
                    inside := first["inside"] or (first["picture"] or "").partition("][")[2]
                ):
                    return self._link(inside, at, quiet)
                label = self.label("Picture" if first and first["picture"] else words, at)
                if targets:
                    return self.link_to(at, label, targets[0], quiet)
                return [p.Link(at, label, quiet)]
            case "linkappend" | "linkprepend" | "linkreplace", [words, *_]:
                return [p.Link(at, self.label(words, at), body, is_once=True)]
            case "cont", _:
                return [p.Link(at, [p.Words("Continue")], body, is_once=True, in_prose=False)]
            case "replace" | "append" | "prepend", [v.Const(str(selector)), *_]:
                return self._change(selector, at, body, clears=name == "replace")
            case "dialog" | "notify", _:
                return [p.Change(at, "", [p.Words("\n"), *body, p.Words("\n")])]
            case "liveblock" | "do", []:
                return [p.Region(at, (_LIVE,), body)]
            case "do", [v.Const("tag"), v.Const(str(tags))]:
                return [p.Region(at, (_LIVE, *(f"{_LIVE} {x}" for x in tags.split())), body)]
            case "for", _ if loop := re.fullmatch(r"(_\w+)\s+range\s+(.*)", source, re.S):
                return [p.Each(at, loop[1], self.language.value(loop[2]), body)]
            case "widget", _:
                return [p.Note(at)]
            case "on" | "event" | "one", _ if not any(
                isinstance(each, p.Set | p.Jump | p.Link) for each in p.every(body)
            ):
                return [p.Note(at)]  # keys for menus
        return [p.Note(at)] if _IDLE.fullmatch(name) else self.unknown(at, body)

    def _change(
        self, selector: str, at: p.Place, body: list[p.Piece], clears: bool
    ) -> list[p.Piece]:
        if not re.fullmatch(r"[.#][\w-]+", selector := selector.strip()):
            return self.unknown(at, body)
        return [p.Change(at, selector, body, clears)]

    def _arm(self, tag: re.Match[str], body: list[p.Piece]) -> p.Arm:
        source = re.sub(r"^\s*if\b", "", tag["arguments"]).strip()
        is_else = tag["name"] == "else" and not source
        test = v.TRUE if is_else else self.language.value(source)
        return p.Arm(self.at(*tag.span()), test, body, is_written=True)

    def _switch(
        self, value: v.Value, parts: list[tuple[re.Match[str], list[p.Piece]]], at: p.Place
    ) -> list[p.Piece]:
        cases = [self._values(tag["arguments"])[:40] for tag, _ in parts]
        if value == v.Op("random", (v.ONE, v.const(len(parts)))) and cases == [
            [v.const(number)] for number in range(1, len(parts) + 1)
        ]:
            return [p.If([p.Arm(at, v.TRUE, body) for _, body in parts], is_random=True)]
        made: list[p.Piece] = []
        if v.holds(value, "random", "either", "pick"):
            made, value = [p.Set(at, "_switch", value)], v.Var("_switch")
        arms = [
            p.Arm(
                self.at(*tag.span()),
                v.any_of(v.op("==", value, x) for x in case) if case else v.TRUE,
                body,
                is_written=True,
            )
            for case, (tag, body) in zip(cases, parts, strict=True)
        ]
        return [*made, p.If(arms)] if arms else made

    def _list(self, source: str, family: Family, at: p.Place) -> list[p.Piece]:
        name, *rest = self._values(source) or [v.UNKNOWN]
        variable, choices = self.language.value(v.text_of(name) or ""), []
        for tag in family[1:-1]:
            if tag["name"] == "optionsfrom":
                items: v.Value = v.Op("spread", (self.language.value(tag["arguments"]),))
                choices.append((items, items))
            elif given := self._values(tag["arguments"]):
                is_first = given[1:] and given[-1] == v.const("selected")
                given = given[:-1] if is_first else given
                choices.insert(0 if is_first else len(choices), (given[0], given[-1]))
        if not isinstance(variable, v.Var):
            return [p.Unknown(at)]
        return self.choices(at, variable.name, choices, v.const("autoselect") in rest)
