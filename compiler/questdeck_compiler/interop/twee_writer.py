"""A story as Twee 3 for SugarCube 2.

Twine shows a passage whole, and then waits. So a chapter is cut into passages at each choice, and
`goto` becomes an `<<include>>` at the very end of one: `<<goto>>` would wipe the unread text.
"""

from __future__ import annotations

import json
import re
import uuid
from collections import deque
from collections.abc import Iterator
from typing import assert_never

from questdeck_compiler.interop.exported_story import (
    Variables,
    arms,
    cases,
    contains,
    leaves,
    variable_name,
)
from questdeck_compiler.interop.infix import RANKS, Infix, Names
from questdeck_compiler.interop.story_core import core_statement
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import icon_words
from questdeck_runtime.graph.walk import walk

_LARGEST = 2**53 - 1
_OPERATORS = {"==": "is", "!=": "isnot", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_MARKUP = re.compile(r"""[<>\[\]{}$_\\&@`|]|([/'"=~^-])(?=\1)|/(?=[*%])|:(?=\S)|^[!*#:-]""")
_TAGS = {"italic": "em", "bold": "strong", "speaker": "strong"}
_PHRASES = {
    "divide-down": "Math.floor(({}) / ({}))",
    "divide-up": "Math.ceil(({}) / ({}))",
    "remainder": "((a, b) => (a % b + b) % b)({}, {})",
    "either": "({} ? {} : {})",
    "in-words": '({}).replace(/-/g, " ")',
}
_MAP_COLUMNS, _MAP_STEP = 8, 150


class TweeSource:
    def __init__(self, story: g.Story) -> None:
        self._story, self._variables = story, Variables(story)
        self._variables.require_within(_LARGEST, "Twine")
        names = Names("_")
        variables = {
            field.id: "$" + names.fresh(re.sub("^_", "v_", variable_name(field)))
            for field in story.variables
        }
        self._value = Infix(variables, "random(1, {})", RANKS, _OPERATORS, self._special)
        # A paragraph that may be added to cannot be closed, nor have a space let in after it.
        prose = [node for node in walk(story.chapters) if type(node) is g.Prose]
        self._runs_on = any(each.run_on is not None for each in prose)
        self._joins = self._runs_on or any(each.joins for each in prose)
        self._names = Names(".")
        self._chapters = {c.label: self._names.fresh(f"Chapter {c.label}") for c in story.chapters}
        self._chapter = ""
        self._waiting: deque[tuple[str, g.Block, str | None]] = deque()
        self._endings: dict[str, str] = {}

    def text(self) -> str:
        story = self._story
        data = {
            "ifid": _ifid(story),
            "format": "SugarCube",
            "format-version": "2.37.3",
            "start": self._chapters[story.chapters[0].label],
        }
        starts = [
            f"<<set {self._value.names[key]} to {self._value(value)}>>"
            for key, value in self._variables.starts()
        ]
        title = re.sub("^::", r"\\::", story.title or story.id)
        written = [f":: StoryTitle\n{title}\n", f":: StoryData\n{json.dumps(data, indent=2)}\n"]
        written += [":: Run-on [stylesheet]\n.run-on + p { display: none; }\n"] * self._runs_on
        for index, (header, lines) in enumerate([("StoryInit", starts), *self._passages()]):
            row, column = divmod(index, _MAP_COLUMNS)
            place = f'{{"position":"{(column + 1) * _MAP_STEP},{(row + 1) * _MAP_STEP}"}}'
            text = ["".join(map(str.lstrip, lines))] if self._joins else lines
            written.append("\n".join([f":: {header} {place}", *text, ""]))
        return "\n".join(written)

    def _passages(self) -> Iterator[tuple[str, list[str]]]:
        """With `nobr`, only a `<br>` breaks a line, so the lines of macros leave no gaps."""
        for chapter in self._story.chapters:
            self._chapter = self._chapters[chapter.label]
            heading = [f"<h2>{_escaped(chapter.title)}</h2>"] if chapter.title else []
            yield f"{self._chapter} [nobr]", [*heading, *self._block(chapter.body, None)]
            while self._waiting:
                name, body, after = self._waiting.popleft()
                yield f"{name} [nobr]", list(self._block(body, after))
        for ending, name in self._endings.items():
            yield f"{name} [{ending}]", ["The end."]

    def _passage(self, body: g.Block, after: str | None) -> str:
        """The name of a passage that plays `body`, and then the passage `after`."""
        match body:
            case (g.Goto(chapter=label), *_):
                return self._chapters[label]
            case (g.End(ending=ending), *_):
                return self._endings.setdefault(ending, f"Ending {ending}")
            case () if after:
                return after
        name = self._names.fresh(self._chapter)
        self._waiting.append((name, body, after))
        return name

    def _block(self, body: g.Block, after: str | None) -> Iterator[str]:
        for index, node in enumerate(map(core_statement, body)):
            match node:
                case g.Prose() if self._joins:
                    words = self._words(node.text)
                    yield re.sub("^ ", "&#32;", words) if node.joins else f"<p></p>{words}"
                    if node.run_on is not None:
                        yield "&#32;" * len(node.run_on) + '<span class="run-on"></span>'
                    elif self._runs_on and node.joins:
                        yield "<span></span>"
                case g.Prose():
                    yield f"<p>{self._words(node.text)}</p>"
                case g.Assign():
                    key, value, bounds = self._variables.assigned(node)
                    code = self._value(value)
                    code = f"Math.clamp({code}, {bounds[0]}, {bounds[1]})" if bounds else code
                    yield f"<<set {self._value.names[key]} to {code}>>"
                case g.If() | g.Check() if not contains(node, g.Choice, g.Goto, g.End):
                    yield from self._conditional(node, None)
                case g.If() | g.Check() | g.Choice():
                    rest = body[index + 1 :]
                    if leaves((node,)):
                        after = None
                    elif rest:
                        after = self._passage(rest, after)
                    if isinstance(node, g.Choice):
                        yield from ["<p></p>"] * self._joins
                        yield from (self._link(option, after) for option in node.options)
                    else:
                        yield from self._conditional(node, after)
                    return
                case g.Goto() | g.End():
                    after = self._passage((node,), None)
                    break
                case _:
                    assert_never(node)
        if after:
            yield f'<<include "{after}">>'

    def _conditional(self, node: g.If | g.Check, after: str | None) -> Iterator[str]:
        parts = arms(node)
        if after and parts[-1][0] is not None:
            parts.append((None, ()))
        for index, (test, body) in enumerate(parts):
            yield f"<<{'elseif' if index else 'if'} {self._value(test)}>>" if test else "<<else>>"
            yield from (f"  {line}" for line in self._block(body, after))
        yield "<</if>>"

    def _link(self, option: g.Option, after: str | None) -> str:
        target, words = self._passage(option.body, after), self._words(option.text)
        # SugarCube tries the words of a `[[link]]` as JavaScript, so only plain ones go there.
        if re.fullmatch(r"[A-Z][a-z]*( [\w ,.!?']*\w)?", words) and "  " not in words:
            link = f"[[{words}->{target}]]<br>"
        else:
            link = f'<a data-passage="{target}">{words}</a><br>'
        return f"<<if {self._value(option.condition)}>>{link}<</if>>" if option.condition else link

    def _words(self, text: g.Text) -> str:
        written = ""
        for part in text.parts:
            match part:
                case str():
                    written += _escaped(part)
                case g.Alternatives("random", _, forms):
                    ways = (f"<<case {n}>>{self._words(form)}" for n, form in enumerate(forms, 1))
                    written += f"<<switch random(1, {len(forms)})>>{''.join(ways)}<</switch>>"
                case g.Plural() | g.Alternatives():
                    written += self._chain(cases(part))
                case g.Builtin("in-words", (value,)):
                    written += self._chain(self._variables.in_words(value))
                case g.Styled(style, inner):
                    tag, colon = _TAGS[style], "&#58;" * (style == "speaker")
                    written += f"<{tag}>{self._words(inner)}{colon}</{tag}>"
                case g.Icon(name):
                    written += _escaped(icon_words(name))
                case g.LineBreak():
                    written += "<br>"
                case _:
                    # `<<=` would read a text as markup, and `<<-` does not.
                    sign = "-" if self._variables.is_text(part) else "="
                    written += f"<<{sign} {self._value(part)}>>"
        return written

    def _chain(self, parts: list[tuple[g.Expression | None, g.Text]]) -> str:
        if parts[0][0] is None:
            return self._words(parts[0][1])
        written = ""
        for index, (test, text) in enumerate(parts):
            macro = f"{'elseif' if index else 'if'} {self._value(test)}" if test else "else"
            written += f"<<{macro}>>{self._words(text)}"
        return written + "<</if>>"

    def _special(self, node: g.Builtin | g.Text) -> str:
        if isinstance(node, g.Builtin):
            return _PHRASES[node.name].format(*map(self._value, node.arguments))
        pieces = list(map(self._piece, node.parts))
        is_plain = len(pieces) == 1 and isinstance(node.parts[0], str)
        return pieces[0] if is_plain else "(" + " + ".join(['""', *pieces]) + ")"

    def _piece(self, part: str | g.Placeholder) -> str:
        """Of a text that is kept in a variable, where markup is lost."""
        match part:
            case str():
                return json.dumps(part).replace(">", "\\u003e").replace("<", "\\u003c")
            case g.Plural() | g.Alternatives():
                code = '""'
                for test, text in reversed(cases(part)):
                    words = self._special(text)
                    code = f"({self._value(test)} ? {words} : {code})" if test else words
                return code
            case g.Styled():
                return self._special(part.text)
            case g.Icon() | g.LineBreak():
                return self._piece(icon_words(part.name) if isinstance(part, g.Icon) else " ")
        return f"({self._value(part)})"


def _escaped(words: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", words)


def _ifid(story: g.Story) -> str:
    """The same at each export, so that Twine recognises the story."""
    named = uuid.uuid5(uuid.NAMESPACE_OID, f"{story.id} {story.title}")
    return str(uuid.UUID(bytes=named.bytes, version=4)).upper()
