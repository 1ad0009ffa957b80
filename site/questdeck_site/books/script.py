"""A story as the program that static/story-player.js runs. Each node is a list, led by its name.

The page works out all that depends on the story's own variables. Whatever needs the rest of a
game's table is put in words: the reader carries out an instruction, and answers a condition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, assert_never

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, capitalised, plain, words
from questdeck_compiler.english.pieces import gettext_noop as _
from questdeck_compiler.english.statements import Step, block_steps
from questdeck_compiler.english.styles import BookStyle
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_roll, written_condition
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import ends_run_on, varies
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.letters import letter
from questdeck_site.books.kept import Kept, key_of
from questdeck_site.books.text import chapter_name, chapter_numbers

Code = list[Any]


def script_of(story: g.Story, edition: Edition, html: Callable[[Words], str]) -> dict[str, object]:
    writer, numbers, speech = _Writer(story, edition, html), chapter_numbers(story), edition.speech
    texts = {n.value for n in walk(story) if isinstance(n, g.Constant) and type(n.value) is str}
    texts |= {word for field in story.variables for word in field.type.words}
    texts |= {each.replace("-", " ") for each in texts}
    return {
        "variables": [
            [field.id, writer.value(_start(field)), *map(_bound, (field.low, field.high))]
            for field in story.variables
            if field.id in writer.kept.keys
        ],
        "chapters": [
            [
                c.label,
                chapter_name(numbers[c.label], c.title, speech),
                writer.block(c.body),
                bool(c.title),
            ]
            for c in story.chapters
        ],
        "spoken": [[each, said] for each in sorted(texts) if (said := speech.value(each)) != each],
    }


def _start(field: g.Field) -> g.Expression:
    usual: dict[str, bool | int | str] = {"flag": False, "number": field.low or 0}
    return field.initial or g.Constant(usual.get(field.type.name, next(iter(field.type.words), "")))


def _bound(bound: int | None) -> str | None:
    return None if bound is None else str(bound)


class _Writer:
    def __init__(self, story: g.Story, edition: Edition, html: Callable[[Words], str]) -> None:
        self.kept, self._html = Kept(story), html
        self._phrasing = Phrasing(edition, notes=story.variables)
        self._style = BookStyle(chapter_numbers(story))

    def block(self, body: g.Block) -> list[Code]:
        return [code for statement in body for code in self._statement(statement)]

    def value(self, node: g.Expression) -> Code:
        """Of an expression that the page can work out."""
        match node:
            case g.Constant(value):
                # As digits, since a browser reads a long number inexactly.
                return ["number", str(value)] if type(value) is int else ["constant", value]
            case g.Variable() | g.Local():
                return ["variable", key_of(node)]
            case g.Dice(count, sides):
                return ["dice", count, sides]
            case g.Unary(operator, operand):
                return ["not" if operator == "not" else "negative", self.value(operand)]
            case g.Binary(operator, left, right):
                return [operator, self.value(left), self.value(right)]
            case g.Builtin(name, arguments):
                return [name, *map(self.value, arguments)]
            case g.Text():
                return ["text", self._parts(node)]
            case (
                g.Named() | g.Member() | g.Items() | g.Each() | g.OfKind() | g.Call()
                | g.Responds() | g.Deferred()
            ):  # fmt: skip
                raise AssertionError(f"A page cannot work out a {type(node).__name__}")
            case _:
                assert_never(node)

    def _condition(self, node: g.Expression | None) -> Code:
        if node is None or self.kept.settles(node):
            return self.value(node or g.Constant(True))
        if isinstance(node, g.Unary):
            return ["not", self._condition(node.operand)]
        if isinstance(node, g.Binary) and node.operator in ("and", "or"):
            return [node.operator, self._condition(node.left), self._condition(node.right)]
        return ["ask", self._said(capitalised(self._phrasing.condition(node)), node)]

    def _said(self, said: Words, about: object = ()) -> Code:
        """Words, and each value that they name and that only the page knows."""
        named = {
            key_of(node): plain(self._phrasing.of(node))
            for node in walk(about)
            if isinstance(node, g.Variable | g.Local) and self.kept.settles(node)
            if not is_roll(node)
        }
        return [self._html(said), list(named.items())]

    def _steps(self, statement: g.Statement) -> tuple[Step, ...]:
        return block_steps((statement,), self._phrasing, self._style)

    def _heading(self, statement: g.Statement, about: object) -> Code:
        return self._said(capitalised(words(self._steps(statement)[0].words, ":")), about)

    def _statement(self, node: g.Statement) -> Iterator[Code]:
        match node:
            case g.Prose():
                yield ["prose", self._text(node.text), node.joins, node.run_on, ends_run_on(node)]
            case g.Assign(target=g.Variable() | g.Local() as target) if self.kept.settles(target):
                yield ["assign", key_of(target), node.operator, self.value(node.value)]
            case g.Assign() | g.Do() | g.Pick() | g.Announce() | g.Cite() | g.Expect():
                yield from (["tell", self._said(step.words, node)] for step in self._steps(node))
            case g.If():
                ways = [[self._condition(b.condition), self.block(b.body)] for b in node.branches]
                yield ["if", ways]
            case g.Check():
                yield self._check(node)
            case g.Choice():
                yield self._choice(node)
            case g.Goto() | g.End():
                yield from self._exit(node)
            case g.Repeat(times=times) if times and self.kept.settles(times):
                yield ["times", self.value(times), self.block(node.body)]
            case g.Repeat(times=None):
                yield ["while", self._condition(node.condition), self.block(node.body)]
            case g.Repeat(times=amount) | g.ForEach(source=amount):
                yield ["rounds", self._heading(node, amount), self.block(node.body)]
            case g.As():
                yield ["tell", self._heading(node, node.who)]
                yield from self.block(node.body)
                yield ["tell", self._said(self._phrasing.say(_("Now carry on as yourself.")))]
            case g.Phase():
                yield ["phase", node.name, self.block(node.body)]
            case g.Leave():
                yield ["leave", node.name, self._said(self._steps(node)[0].words)]
            case g.Break():
                yield ["break"]
            case g.Return():
                yield ["stop"]
            case _:
                assert_never(node)

    def _check(self, node: g.Check) -> Code:
        bodies = [self.block(each.body if each else ()) for each in (node.success, node.failure)]
        is_own = self.kept.settles(node.condition)
        if is_own and not any(isinstance(each, g.Dice) for each in walk(node.condition)):
            conditions = self.value(node.condition), self._condition(None)
            return ["if", list(zip(conditions, bodies, strict=True))]
        said = self._said(self._style.check(node.condition, self._phrasing), node.condition)
        return ["check", said, self.value(node.condition) if is_own else None, *bodies]

    def _choice(self, node: g.Choice) -> Code:
        phrasing, style, options = self._phrasing, self._style, []
        for index, option in enumerate(node.options):
            notes, condition = [], written_condition(option)
            if option.source:
                notes.append(style.option_source(option.name, phrasing.of(option.source), phrasing))
            if condition and not self.kept.settles(condition):
                notes.append(phrasing.say(style.option_condition, phrasing.condition(condition)))
            # Plain words, since a link cannot stand in a button.
            note = style.between_notes.join(map(plain, notes))
            said = self._said(words(note), (condition, option.source) if note else ())
            test = self._condition(option.condition)
            options.append(
                [letter(index), test, self._text(option.text), said, self.block(option.body)]
            )
        unprompted = g.Choice(node.origin, node.id, (), by=node.by, secret=node.secret)
        who = self._said(self._steps(unprompted)[0].words)
        return ["choice", self._text(node.prompt or g.Text("", ())), who, options]

    def _exit(self, node: g.Goto | g.End) -> Iterator[Code]:
        if isinstance(node, g.Goto) and node.gate is None:
            yield ["goto", node.chapter]
            return
        for step in self._steps(node):
            if step.sort == "end":
                yield ["end", step.mark, self._said(step.words, node)]
                continue
            if step.note:
                yield ["tell", self._said(step.note, node)]
            yield ["turn", step.chapter, step.text]
        yield ["stop"]

    def _text(self, text: g.Text) -> Code:
        return ["trimmed" if varies(text) else "text", self._parts(text)]

    def _parts(self, text: g.Text) -> list[str | Code]:
        return [self._part(part) for part in text.parts]

    def _part(self, part: str | g.Placeholder) -> str | Code:
        if isinstance(part, str):
            return part
        if isinstance(part, g.Styled):
            return ["styled", part.style, self._parts(part.text)]
        if isinstance(part, g.LineBreak):
            return ["line-break"]
        if isinstance(part, g.Alternatives):
            forms = [self._parts(each) for each in part.forms]
            if part.manner == "if":
                return ["alternatives", part.manner, self._condition(part.selector), forms]
            if self.kept.settles(part.selector):
                return ["alternatives", part.manner, self.value(part.selector), forms]
        elif isinstance(part, g.Plural):
            if self.kept.settles(part.count):
                return ["plural", self.value(part.count), part.forms, part.picks]
        elif not isinstance(part, g.Icon) and self.kept.settles(part):
            return ["shown", self.value(part)]
        return ["html", self._html(self._phrasing.text_with_blanks(g.Text("", (part,))))]
