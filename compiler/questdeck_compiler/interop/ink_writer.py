"""A story as ink source, written as an author of ink would write it.

Every option is sticky (`+`). What a story counts, such as an option that is offered once, is kept
in variables, so that the copies of a scene share it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import assert_never

from questdeck_compiler.interop.exported_story import (
    Arm,
    Variables,
    arms,
    cases,
    contains,
    identifier,
    leaves,
    variable_name,
)
from questdeck_compiler.interop.infix import Infix, Names
from questdeck_compiler.interop.story_core import core_statement
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import ends_run_on, icon_words
from questdeck_runtime.graph.walk import walk

_LARGEST = 2**31 - 1
_RESERVED = re.findall(
    r"\w+",
    """true false not and or mod has hasnt return else temp function ref stopping cycle shuffle
    once VAR CONST LIST INCLUDE EXTERNAL TODO END DONE MIN MAX POW FLOOR CEILING INT FLOAT RANDOM
    SEED_RANDOM CHOICE_COUNT TURNS TURNS_SINCE READ_COUNT LIST_VALUE LIST_RANDOM LIST_RANGE
    LIST_COUNT LIST_MIN LIST_MAX LIST_ALL LIST_INVERT""",
)
# Comments are cut out before escapes are read, so it is their second sign that takes the escape.
_MARKUP = re.compile(r"[\\{}|#\[\]<]|-(?=>|$)|(?:(?<=/)|^)[/*]|^[-+=~>]")
_KEYWORD = re.compile(r"VAR|CONST|LIST|INCLUDE|EXTERNAL|TODO")

# ink's own division rounds towards 0, so it serves only for numbers that are never negative.
_SIGNS = {"divide-down": "/", "remainder": "%"}
_FUNCTIONS = {
    "divide-down": "(a, b) ===\n~ return (a - (a % b + b) % b) / b",
    "divide-up": "(a, b) ===\n~ return (a + ((0 - a) % b + b) % b) / b",
    "remainder": "(a, b) ===\n~ return (a % b + b) % b",
    "either": "(test, a, b) ===\n{ test:\n    ~ return a\n}\n~ return b",
}


class InkSource:
    """`die` is ink's call for a roll of `{}` sides.

    `bare` leaves out what a reader of the story never sees: layout, title and kind of ending.
    """

    def __init__(self, story: g.Story, die: str = "RANDOM(1, {})", *, bare: bool = False) -> None:
        self._story, self._bare, self._variables = story, bare, Variables(story)
        self._variables.require_within(_LARGEST, "ink")
        prose = [node for node in walk(story.chapters) if type(node) is g.Prose]
        if any(each.run_on is not None for each in prose) and any(map(ends_run_on, prose)):
            raise QuestdeckError(
                f'The story `{story.id}` takes back an `{{and}}` with `and > {{""}}`, and ink '
                "cannot take back glue. Write the `{and}` only where more words follow."
            )
        self._names = names = Names("_", _RESERVED)
        self._ending = "" if bare else names.fresh("ending")
        variables = {field.id: names.fresh(variable_name(field)) for field in story.variables}
        self._value = Infix(variables, die, special=self._special)
        self._functions: dict[str, str] = {}  # the name that each one in use has
        self._knots = {
            each.label: names.fresh("chapter_" + identifier(each.label)) for each in story.chapters
        }

    def text(self) -> str:
        story, value = self._story, self._value
        lines = [f"VAR {value.names[key]} = {value(at)}" for key, at in self._variables.starts()]
        if not self._bare:
            title = f"# title: {_escaped(story.title or story.id)}"
            lines = [title, "", f'VAR {self._ending} = ""', *lines, ""]
        lines.append(f"-> {self._knots[story.chapters[0].label]}")
        for chapter in story.chapters:
            lines += [] if self._bare else [""]
            lines.append(f"=== {self._knots[chapter.label]} ===")
            lines += [_escaped(chapter.title)] if chapter.title else []
            lines += self._block(chapter.body, 1)
            lines += [] if leaves(chapter.body) else ["-> DONE"]
        for function, name in self._functions.items():
            lines += ["", f"=== function {name}{_FUNCTIONS[function]}"]
        return "\n".join(lines) + "\n"

    def _block(self, body: g.Block, depth: int) -> Iterator[str]:
        for node in map(core_statement, body):
            match node:
                case g.Prose():
                    words = self._words(node.text, opens=not node.joins)
                    ending = "" if node.run_on is None else f"{node.run_on}<>"
                    yield "<>" * node.joins + words + ending
                case g.Goto():
                    yield f"-> {self._knots[node.chapter]}"
                case g.End():
                    if not self._bare:
                        yield f'~ {self._ending} = "{node.ending}"'
                    yield "-> END"
                case g.Assign():
                    key, value, bounds = self._variables.assigned(node)
                    code = self._value(value)
                    code = f"MIN(MAX({code}, {bounds[0]}), {bounds[1]})" if bounds else code
                    yield f"~ {self._value.names[key]} = {code}"
                case g.If(branches=(g.Branch(form="scene") as scene,)):
                    yield from self._block(scene.body, depth)
                case g.If() | g.Check() if contains(node, g.Choice):
                    yield from self._diverted(arms(node), depth)
                case g.If() | g.Check():
                    yield from self._conditional(
                        [(test, self._block(then, depth)) for test, then in arms(node)]
                    )
                case g.Choice():
                    yield from self._choice(node, depth)
                case _:
                    assert_never(node)
            if leaves((node,)):
                return

    def _choice(self, choice: g.Choice, depth: int) -> Iterator[str]:
        for option in choice.options:
            test = f"{{ {self._value(option.condition)} }} " if option.condition else ""
            # With no words at all, ink would take the option by itself.
            words = self._words(option.text).strip() or '{" "}'
            yield f"{'+ ' * depth}{test}[{words}]"
            yield from self._indented(self._block(option.body, depth + 1))
        if not leaves((choice,)):
            yield ("- " * depth).strip()

    def _conditional(self, parts: list[tuple[g.Expression | None, Iterable[str]]]) -> Iterator[str]:
        is_chain = len(parts) > 1 and parts[1][0] is not None
        if is_chain:
            yield "{"
        for index, (test, lines) in enumerate(parts):
            opening = "-" if index or is_chain else "{"
            yield f"{opening} {self._value(test) if test else 'else'}:"
            yield from self._indented(lines)
        yield "}"

    def _diverted(self, parts: list[Arm], depth: int) -> Iterator[str]:
        """Ink cannot gather options inside a conditional, so each block follows under a label."""
        labels = [self._names.fresh("branch") for _ in parts]
        after = self._names.fresh("onward")
        yield from self._conditional(
            [(test, [f"-> {label}"]) for (test, _), label in zip(parts, labels, strict=True)]
        )
        yield f"-> {after}"
        for (_, body), label in zip(parts, labels, strict=True):
            yield f"{'- ' * depth}({label})"
            yield from self._indented(self._block(body, depth))
            if not leaves(body):
                yield f"-> {after}"
        yield f"{'- ' * depth}({after})"
        if parts[-1][0] is None and all(leaves(body) for _, body in parts):
            yield "-> DONE"  # Never reached, but ink would warn that the flow runs out.

    def _indented(self, lines: Iterable[str]) -> Iterable[str]:
        return lines if self._bare else (f"    {line}" for line in lines)

    def _words(self, text: g.Text, opens: bool = True) -> str:
        written = ""
        for part in text.parts:
            match part:
                case str():
                    written += _escaped(part.lstrip() if opens and not written else part)
                case g.Alternatives("random", _, forms):
                    written += "{shuffle:" + "|".join(map(self._form, forms)) + "}"
                case g.Plural() | g.Alternatives():
                    written += self._chain(cases(part))
                case g.Builtin("in-words", (value,)):
                    written += self._chain(self._variables.in_words(value))
                case g.Styled("speaker", inner):
                    written += self._words(inner, False) + "\\:"
                case g.Styled(style, inner):
                    written += f"\\<{style[0]}>{self._words(inner, False)}\\</{style[0]}>"
                case g.Constant(str(words)):
                    written += _escaped(words) or '{""}'
                case g.Icon(name):
                    written += _escaped(icon_words(name))
                case g.LineBreak():
                    written += "\\<br>"
                case _:
                    written += f"{{{self._value(part)}}}"
        return written

    def _form(self, text: g.Text) -> str:
        return self._words(text, False) or '{""}'

    def _chain(self, parts: list[tuple[g.Expression | None, g.Text]]) -> str:
        test, text = parts[0]
        if test is None:
            return self._form(text)
        rest = f"|{self._chain(parts[1:])}" if parts[1:] else ""
        return f"{{{self._value(test)}:{self._form(text)}{rest}}}"

    def _special(self, node: g.Builtin | g.Text) -> str:
        if isinstance(node, g.Text):
            return '"' + self._words(node, False).replace('"', '\\"') + '"'
        if node.name in _SIGNS and all(map(self._variables.is_never_negative, node.arguments)):
            # A name alone in brackets would be a list.
            sides = (re.sub(r"^\((\w+)\)$", r"\1", f"({self._value(x)})") for x in node.arguments)
            return "(" + f" {_SIGNS[node.name]} ".join(sides) + ")"
        if node.name not in self._functions:
            self._functions[node.name] = self._names.fresh(identifier(node.name))
        return f"{self._functions[node.name]}({', '.join(map(self._value, node.arguments))})"


def _escaped(words: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", words)
    return "\\" + escaped if _KEYWORD.match(escaped) else escaped
