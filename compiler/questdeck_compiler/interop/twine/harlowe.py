"""Harlowe: `(macro: arguments)[hook]`."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.conditions import LONGEST, size
from questdeck_compiler.interop.twine.expressions import STRING, VARIABLE, split
from questdeck_compiler.interop.twine.markup import LINK, Markup
from questdeck_compiler.interop.twine.phrases import STYLE

_NAME = rf"(?:{VARIABLE}|(?<!\w)_[^\W\d_]\w*+(?<!_))"
_CALL = rf"\((?:[^\W\d][\w-]*|{VARIABLE}):(?!//)"
_BRACKET = re.compile(rf"(?<![\w)])(?:{STRING})|[()]", re.S)
_SQUARE = re.compile(rf"`[^`]*`|{LINK}|(?P<call>{_CALL})|[\[\]]")
_HOOK = re.compile(r"\s*(?=(?:\|[\w-]+[>)])?\[)")
_PLUS = re.compile(rf"\s*\+\s*(?:(?={_CALL})|(?P<changer>{VARIABLE}))")
_CONDITIONS = ("if", "unless", "elseif", "else")
_LINK = re.compile(r"link(replace|reveal|append|repeat|rerun)?")
_CLICK = re.compile(r"(?:click|mouseover|mouseout)(replace|append|prepend|rerun)?")
_CHANGERS = re.compile(
    rf"{STYLE.pattern}|{_LINK.pattern}|{_CLICK.pattern}|{'|'.join(_CONDITIONS)}"
    r"|replace|append|prepend|live|after|event|more|for|loop|hidden|linkrevealgoto"
)
# With Harlowe's own are those of Chapel's audio library.
_IDLE = re.compile(
    r"enchant|change|animate|scroll|openurl|savegame|forgetundos|icon.*|metadata"
    r"|(new)?(track|playlist|group)|masteraudio"
)
_WIDTH = re.compile(r"=*([^=\s])\1*=*")
_PAGE = ("?page", "?passage")


class _Hook(NamedTuple):
    inside: tuple[int, int]
    stop: int
    name: str = ""
    is_hidden: bool = False
    is_closed: bool = True


class Harlowe(Markup):
    SIGNS = (
        r"(?P<verbatim>(?P<ticks>`++)(?P<literal>[^`]+)(?P=ticks))",
        r"(?P<aligner>^[ \t]*(?:==+>|<==+>?|=+><=+|=*\|+=+|=+\|+|\|==\|)[ \t]*$)",
        rf"(?P<macro>{_CALL})",
        rf"(?P<hook>(?P<attached>{_NAME})?(?:\|[\w-]+[>)])?\[)",
        rf"(?P<variable>{_NAME}(?:'s \w+)*)",
        r"(?P<brace>[{}])",
    )
    EMPHASIS = r"''|//|\*\*|\*|~~|\^\^"

    _on_aligner = Markup._on_joint

    @cached_property
    def _last_closing(self) -> int:
        return max(self.text.rfind("]"), self.text.rfind("[="))

    def _on_variable(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        """`$name's hat` is prose, unless the story has such a key."""
        name, *keys = found[0].split("'s ")
        if keys and not (
            re.match(r"\d|last$|length$", keys[0]) or keys[0] in self.setting.selectors
        ):
            made.append(p.Show(self.at(found.start(), found.start() + len(name)), v.Var(name)))
            return found.start() + len(name)
        return super()._on_variable(made, found, end)

    def _on_brace(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        self.joins_lines = found[0] == "{"
        return found.end()

    def _on_hook(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        name = found["attached"] or ""
        start = found.start() + len(name)
        if name and re.compile(LINK).match(self.text, start, end):
            made.append(p.Show(self.at(found.start(), start), v.Var(name)))
            return start
        if found[0] == "[" and found.start() > self._last_closing:
            made.append(p.Words("["))
            return found.end()
        hook = self._hook(start, end)
        at, body = self.at(found.start(), hook.stop), self._body(hook)
        if not hook.is_closed:
            made.append(p.Unknown(at))
        else:  # A style in a variable is read as `true`.
            made += [p.If([p.Arm(at, v.Var(name), body)])] if name else body
        return hook.stop

    def _body(self, hook: _Hook, is_hidden: bool = False) -> list[p.Piece]:
        body = self.read(*hook.inside) if hook.is_closed else []
        if not (hook.name or is_hidden):
            return body
        names = (f"?{hook.name.lower()}",)
        return [p.Region(self.at(*hook.inside), names, body, is_hidden or hook.is_hidden)]

    def _on_macro(self, made: list[p.Piece], found: re.Match[str], end: int) -> int:
        calls, stop = self._calls(found.start(), end)
        at, opening = self.at(found.start(), stop), _HOOK.match(self.text, stop, end)
        if len(calls) == 1 and (plain := self._command(*calls[0], at)) is not None:
            made += plain
            return stop
        is_changer = _CHANGERS.fullmatch(calls[0][0])
        if not opening or ("\n" in opening[0] and not is_changer):
            is_style = all(STYLE.fullmatch(name) for name, _ in calls)
            made.append(p.Note(at) if is_style else p.Unknown(at))
            return stop
        hook = self._hook(opening.end(), end)
        whole = self.at(at.start, hook.stop)
        if not hook.is_closed:
            made.append(p.Unknown(whole))
            return hook.stop
        body = self._body(hook, is_hidden=any(name == "hidden" for name, _ in calls))
        acting = [x for x in calls if not (STYLE.fullmatch(x[0]) or x[0] == "hidden")]
        for name, source in acting:
            if name not in _CONDITIONS:
                changed = self._changed(name, source, whole, body)
                body = self.unknown(whole, body) if changed is None else changed
        conditions = [each for each in acting if each[0] in _CONDITIONS]
        if conditions:
            self._conditional(made, conditions, at, body)
        else:
            made += body
        return hook.stop

    def _values(self, source: str) -> list[v.Value]:
        return [self.language.value(each) for each in split(source, ",")]

    def _anchor(self, source: str) -> str:
        if re.fullmatch(r"\?[\w-]+", source := source.strip()):
            return source.lower()
        return f'"{text}' if (text := v.text_of(self.language.value(source))) else ""

    def _click(self, at: p.Place, anchor: str, body: list[p.Piece], is_once: bool) -> p.Link:
        label: list[p.Piece] = [p.Words(anchor[1:] if anchor[0] == '"' else "Continue")]
        return p.Link(at, label, body, is_once, "" if anchor in _PAGE else anchor, in_prose=False)

    def _changed(
        self, name: str, source: str, at: p.Place, body: list[p.Piece]
    ) -> list[p.Piece] | None:
        anchor, values = self._anchor(source), self._values(source)
        if _LINK.fullmatch(name) and values:
            is_once = name not in ("linkrepeat", "linkrerun")
            return [p.Link(at, self.label(values[0], at), body, is_once)]
        if name == "linkrevealgoto" and values:
            return self.link_to(at, self.label(values[0], at), values[-1], body)
        if (click := _CLICK.fullmatch(name)) and anchor:
            if click[1] == "replace" and anchor[0] == "?":
                body = [p.Change(at, anchor, body, clears=True)]
            return [self._click(at, anchor, body, is_once=click[1] != "rerun")]
        if name in ("replace", "append", "prepend") and anchor:
            return [p.Change(at, anchor, body, clears=name == "replace")]
        if name == "live" or (name == "after" and len(values) == 1):
            return [self.timer(at, body, repeats=name == "live")]
        if name == "event" and re.fullmatch(r"\s*when\s+time\s*>=?\s*[\d.]+m?s\s*", source):
            return [self.timer(at, body)]
        if name in ("for", "loop") and (loop := re.match(r"\s*each\s+(_\w+)\s*,", source)):
            items = self._values(source[loop.end() :])
            spread = v.items_of(items[0], "spread") if len(items) == 1 else None
            return [p.Each(at, loop[1], spread[0] if spread else v.op("list", *items), body)]
        if name == "changer":
            return [p.If([p.Arm(at, v.Var(source), body)])]
        return None

    def _command(self, name: str, source: str, at: p.Place) -> list[p.Piece] | None:
        parts = list(split(source, ","))
        if name in ("set", "put"):
            if name == "put":
                source = ",".join(" to ".join(part.rsplit(" into ", 1)[::-1]) for part in parts)
            sets = self.language.assignments(source)
            return [p.Set(at, *each) for each in sets] if sets else [p.Unknown(at)]
        if _CHANGERS.fullmatch(name):
            return None
        if _IDLE.fullmatch(name) and not re.search(r"\((?:link|click)", source):
            return [p.Note(at)]
        if parts and (bound := re.fullmatch(r"\s*(2?)bind\s+(.*)", parts[0], re.S)):
            variable, values = self.language.value(bound[2]), self._values(source)[1:]
            if isinstance(variable, v.Var):
                return self._input(name, variable.name, values, at, keeps=bool(bound[1]))
            return None
        return self._plain(name, source, at)

    def _plain(self, name: str, source: str, at: p.Place) -> list[p.Piece] | None:
        anchors = [self._anchor(each) for each in split(source, ",")]
        match name, self._values(source):
            case "print", [value]:
                return [p.Show(at, value)]
            case "goto" | "redirect", [target]:
                return [p.Jump(at, target)]
            case "display", [target]:
                return [p.Include(at, target)]
            case "linkgoto", [words, *targets] if len(targets) < 2:
                return self.link_to(at, self.label(words, at), [words, *targets][-1])
            case "clickgoto", [_, target] if anchors[0]:
                return [self._click(at, anchors[0], [p.Jump(at, target)], is_once=True)]
            case "linkundo", [words]:  # It also undoes the last turn, which a story cannot.
                return [p.Link(at, self.label(words, at), [p.Jump(at, v.PREVIOUS)], is_guess=True)]
            case "show" | "rerun" | "hide", [_, *_] if all(anchors):
                return [p.Change(at, x, [], name != "show", name != "hide") for x in anchors]
            case "linkshow", [words, _, *_] if all(anchors[1:]):
                shows: list[p.Piece] = [p.Change(at, x, [], reruns=True) for x in anchors[1:]]
                return [p.Link(at, self.label(words, at), shows, is_once=True)]
            case "dialog" | "alert", [words, *_]:
                return [p.Change(at, "", [p.Words("\n"), p.Show(at, words), p.Words("\n")])]
            case "cyclinglink" | "seqlink", [words, *_]:
                return [p.Show(at, words)]
            case "restart" | "reload", []:
                return [p.Restart(at)]
            case "stop", []:
                return [p.Stop(at)]
        value = self.language.value(at.source)
        return None if value == v.UNKNOWN else [p.Show(at, value)]

    def _input(
        self, name: str, variable: str, values: list[v.Value], at: p.Place, keeps: bool
    ) -> list[p.Piece] | None:
        if name in ("cyclinglink", "dropdown"):
            return self.choices(at, variable, [(each, each) for each in values], keeps)
        if name in ("input", "inputbox"):
            texts = [x for x in values if v.text_of(x) and not _WIDTH.fullmatch(v.text_of(x) or "")]
            start = [] if keeps else [p.Set(at, variable, texts[-1] if texts else v.EMPTY)]
            return [*start, p.Ask(at, variable)]
        return None

    def _conditional(
        self, made: list[p.Piece], calls: list[tuple[str, str]], at: p.Place, body: list[p.Piece]
    ) -> None:
        tests = [(name, self.language.value(source)) for name, source in calls if name != "else"]
        test = v.all_of(v.op("not", each) if name == "unless" else each for name, each in tests)
        if any(name.startswith("else") for name, _ in calls):
            last = len(made) - 1
            while last >= 0 and isinstance(made[last], p.Words | p.Note | p.Show):
                last -= 1
            if last < 0 or not isinstance(above := made[last], p.If):
                test = v.op("and", v.UNKNOWN, test)  # It hangs on some hook that is not at hand.
            elif all(map(p.is_blank, made[last + 1 :])):
                made[last:] = [p.If([*above.arms, p.Arm(at, test, body, True)])]
                return
            else:
                earlier = v.any_of(arm.value for arm in above.arms[:LONGEST])
                is_stable = not (p.acts([above]) or v.holds(earlier, "random", "either"))
                is_stable &= size(earlier) < LONGEST
                test = v.op("and", v.op("not", earlier) if is_stable else v.UNKNOWN, test)
        made.append(p.If([p.Arm(at, test, body, True)]))

    def _calls(self, start: int, end: int) -> tuple[list[tuple[str, str]], int]:
        """The name and arguments of each macro in `(a:) + (b:)`, and where they end."""
        calls = []
        while True:
            stop = self._past_call(start, end)
            name, _, arguments = self.text[start + 1 : stop].partition(":")
            name = re.sub("[-_]", "", name.lower()) if arguments.endswith(")") else "?"
            calls.append((name, arguments[:-1]))
            while (plus := _PLUS.match(self.text, stop, end)) and plus["changer"]:
                calls.append(("changer", plus["changer"]))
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

    def _hook(self, start: int, end: int) -> _Hook:
        """The hook that opens here, perhaps with its name."""
        tag = re.compile(r"(?:\|([\w-]+)([>)]))?").match(self.text, start, end)
        assert tag
        start, name, is_hidden = tag.end(), tag[1] or "", tag[2] == ")"
        if unclosed := re.compile(r"\[=+").match(self.text, start, end):
            return _Hook((unclosed.end(), end), end, name, is_hidden)
        link = re.compile(LINK).match(self.text, start, end)
        if link and "[" not in link["inside"] and not re.search(_CALL, link["inside"]):
            return _Hook(link.span(), link.end(), name, is_hidden)
        depth, position = 1, start + 1
        while found := _SQUARE.search(self.text, position, end):
            position = self._past_call(found.start(), end) if found["call"] else found.end()
            depth += (found[0] == "[") - (found[0] == "]")
            if depth == 0:
                if tag := re.compile(r"([<(])([\w-]+)\|").match(self.text, position, end):
                    position, name, is_hidden = tag.end(), tag[2], tag[1] == "("
                return _Hook((start + 1, found.start()), position, name, is_hidden)
        return _Hook((start + 1, end), end, is_closed=False)
