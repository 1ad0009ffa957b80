"""What the writers of ink and of Twee both need to know about a story."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import assert_never

from questdeck_compiler.interop.story_core import CoreStatement, core_statement
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import sort_of
from questdeck_runtime.graph.story_core import bounds_of
from questdeck_runtime.graph.walk import walk

Arm = tuple[g.Expression | None, g.Block]


def identifier(name: str) -> str:
    """In ASCII, which every version of both tools accepts."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = "".join(c if c.isascii() else f"u{ord(c):x}" for c in letters)
    return re.sub(r"\W", "_", plain)


def arms(node: g.If | g.Check) -> list[Arm]:
    """The condition and block of each branch. An `else` has no condition."""
    if isinstance(node, g.If):
        return [(branch.condition, branch.body) for branch in node.branches]
    failure = node.failure.body if node.failure else ()
    if node.success is None:
        return [(g.Unary("not", node.condition), failure)]
    return [(node.condition, node.success.body), *([(None, failure)] if failure else [])]


def contains(node: g.Statement, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in walk(node))


def leaves(body: g.Block) -> bool:
    """Whether every way through the block meets a `goto` or an `end`."""
    return any(_always_leaves(core_statement(node)) for node in body)


def _always_leaves(node: CoreStatement) -> bool:
    match node:
        case g.Goto() | g.End():
            return True
        case g.Choice():
            return all(leaves(option.body) for option in node.options)
        case g.If(branches=(g.Branch(form="scene") as scene,)):
            return leaves(scene.body)
        case g.If() | g.Check():
            return arms(node)[-1][0] is None and all(leaves(body) for _, body in arms(node))
        case g.Prose() | g.Assign():
            return False
        case _:
            assert_never(node)


def variable_name(field: g.Field) -> str:
    """The writer's name for it; or, for one that the compiler added, what it counts."""
    sort = sort_of(field.id)
    return identifier(f"{sort}_{field.name[:30]}" if sort else field.name).rstrip("_") or "v"


def cases(part: g.Plural | g.Alternatives) -> list[tuple[g.Expression | None, g.Text]]:
    """The forms as a chain of conditions, where the last may have none. Not for random ones."""
    if isinstance(part, g.Plural):
        one, many = (g.Text(form, (form,)) for form in (part.forms[0], part.forms[-1]))
        return [(g.Binary("==", part.count, g.Constant(1)), one), (None, many)]
    if part.manner == "if":
        return list(zip((part.selector, None), part.forms, strict=False))
    turn, count = part.selector, len(part.forms)
    if part.manner == "cycle":
        turn = g.Builtin("remainder", (turn, g.Constant(count)))
    tests: list[g.Expression | None] = [
        g.Binary("==", turn, g.Constant(n + 1)) for n in range(count)
    ]
    tests[-1] = tests[-1] if part.manner == "once" else None
    return list(zip(tests, part.forms, strict=True))


class Variables:
    def __init__(self, story: g.Story) -> None:
        self._story = story
        self._fields = {field.id: field for field in story.variables}

    def starts(self) -> Iterator[tuple[str, g.Expression]]:
        for key, field in self._fields.items():
            yield key, field.initial or g.Constant(False if field.low is None else field.low)

    def assigned(self, node: g.Assign) -> tuple[str, g.Expression, tuple[int, int] | None]:
        """The variable, its new value, and the bounds to keep that within."""
        assert isinstance(node.target, g.Variable)
        key, value = node.target.id, node.value
        if node.operator != "=":
            value = g.Binary("+" if node.operator == "+=" else "-", node.target, value)
        low, high = self._bounds(key)
        least, most = bounds_of(value, self._bounds)
        fits = self._fields[key].low is None or low <= least <= most <= high
        return key, value, None if fits else (low, high)

    def in_words(self, value: g.Expression) -> list[tuple[g.Expression | None, g.Text]]:
        """Like `cases`, for a word that is shown with spaces in place of its hyphens."""
        words = {word for field in self._story.variables for word in field.type.words}
        words |= {n.value for n in walk(value) if type(n) is g.Constant and type(n.value) is str}
        return [
            *(
                (g.Binary("==", value, g.Constant(word)), g.Text(word, (word.replace("-", " "),)))
                for word in sorted(words)
                if "-" in word
            ),
            (None, g.Text("", (value,))),
        ]

    def is_text(self, value: g.Expression) -> bool:
        if isinstance(value, g.Builtin) and value.name == "either":
            return self.is_text(value.arguments[1])
        if isinstance(value, g.Variable):
            return self._fields[value.id].type.name in ("word", "text")
        return isinstance(value, g.Text) or isinstance(getattr(value, "value", None), str)

    def is_never_negative(self, value: g.Expression) -> bool:
        return bounds_of(value, self._bounds)[0] >= 0

    def require_within(self, limit: int, tool: str) -> None:
        origin = self._story.origin
        for node in walk(self._story):
            origin = getattr(node, "origin", origin)
            if isinstance(node, g.Field):
                node = g.Variable(node.id)
            elif isinstance(node, g.Assign):
                node = self.assigned(node)[1]
            if (
                isinstance(node, g.Variable | g.Constant | g.Binary)
                and max(map(abs, bounds_of(node, self._bounds))) > limit
            ):
                raise QuestdeckError(
                    f"{origin[0]}:{origin[1]}: A number here can pass {limit:,}, which is the "
                    f"most that {tool} holds. Use smaller numbers or narrower counters."
                )

    def _bounds(self, key: str) -> tuple[int, int]:
        field = self._fields[key]
        return field.low or 0, 1 if field.high is None else field.high
