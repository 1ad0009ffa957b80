"""Bounds what an action can answer, by running its body on ranges in place of values.

Every option may be taken, every card may be in play at once, and a loop may go round any number of
times. Whatever is not followed may be anything, so the real answer is always within the bounds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import assert_never

from msgspec import Struct

from questdeck_compiler.analysis.ruled import ranges as r
from questdeck_compiler.analysis.ruled.effects import Keys, Surroundings, disturbs, key_of
from questdeck_compiler.analysis.ruled.extents import extents_of
from questdeck_compiler.analysis.ruled.ranges import COMPARISONS, NOTHING, Range
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

Locals = dict[str, Range]  # one that is missing may be anything

_DEEPEST = 12
_MOST_STEPS = 50_000  # for one story; after that, no more actions are opened
_YES, _NO = r.only(1), r.only(0)
_YOU = g.Local(g.YOU)
_ELSEWHO = "#someone-else"  # a local that is there while `you` may not be the reader


class Answer(Struct, frozen=True):
    """`total` is the range of what it last compared with a single number, and that number."""

    values: Range
    total: tuple[Range, int] | None = None


class Answers:
    """For one story. `readers` gives the cards that can be `you` in it, or none for anyone."""

    def __init__(
        self,
        around: Surroundings,
        story: g.Story,
        code: Callable[[g.Constant], int],
        readers: Callable[[], frozenset[str]],
    ) -> None:
        self._around, self._story, self._code, self._readers = around, story, code, readers
        self._extents = extents_of(around)
        self._known: dict[object, Answer] = {}
        self._open: list[object] = []
        self._total: tuple[Range, int] | None = None
        self._left = _MOST_STEPS

    @cached_property
    def readers(self) -> frozenset[str]:
        return self._readers()

    @cached_property
    def _written(self) -> Keys:
        return self._around.writes(self._story.chapters)

    def of(self, call: g.Call, arguments: tuple[Range, ...]) -> Answer:
        return self._call(call, arguments, mine=True)

    def value(self, node: g.Expression, known: Locals) -> Range:
        self._left -= 1
        match node:
            case g.Constant():
                return r.only(self._code(node))
            case g.Dice(count, sides):
                return r.between(count, count * sides)
            case g.Local(name):
                return known.get(name, r.ANYTHING)
            case g.Variable() | g.Member():
                return self._field(node, known)
            case g.Unary("not", operand):
                return r.tested(self.value(operand, known), _NO)
            case g.Unary("-", operand):
                return r.added(_NO, self.value(operand, known), -1)
            case g.Binary(operator, left, right):
                return self._binary(operator, self.value(left, known), self.value(right, known))
            case g.Builtin("either", (condition, then, otherwise)):
                holds = r.tested(self.value(condition, known), COMPARISONS["!="])
                cases = [each for each, when in ((then, _NO), (otherwise, _YES)) if holds != when]
                return r.union(self.value(each, known) for each in cases)
            case g.Builtin("highest" | "lowest", (g.Items(items),)) if items:
                ends, pick = [self.value(each, known) for each in items], _PICKS[node.name]
                return r.between(pick(e[0][0] for e in ends), pick(e[-1][1] for e in ends))
            case g.Builtin("count" | "position" | "steps"):
                return r.between(0, None)
            case g.Call():
                given = tuple([self.value(each, known) for each in node.arguments])
                return self._call(node, given, mine=_ELSEWHO not in known).values
            case (
                g.Unary()
                | g.Builtin()
                | g.Named()
                | g.Items()
                | g.Each()
                | g.OfKind()
                | g.Responds()
                | g.Deferred()
                | g.Text()
            ):
                return r.ANYTHING
            case _:
                assert_never(node)

    def _binary(self, operator: str, left: Range, right: Range) -> Range:
        if operator in COMPARISONS:
            for total, target in ((right, left), (left, right)):
                if (number := r.single(target)) is not None and total[-1][1] < NOTHING:
                    self._total = (total, number)
            return r.tested(r.added(left, right, -1), COMPARISONS[operator])
        if operator in ("+", "-"):
            return r.added(left, right, 1 if operator == "+" else -1)
        if operator == "*":
            corners = [a * b for a in r.ends(left) for b in r.ends(right)]
            return r.clamped(((min(corners), max(corners)),), r.ANYTHING)
        pick = min if operator == "and" else max
        one, other = (r.ends(r.tested(side, COMPARISONS["!="])) for side in (left, right))
        return r.between(pick(one[0], other[0]), pick(one[1], other[1]))

    def _field(self, node: g.Variable | g.Member, known: Locals) -> Range:
        key = key_of(node)
        owner = node.owner if isinstance(node, g.Member) else None
        cards: frozenset[str] = frozenset()
        if owner == _YOU and _ELSEWHO not in known:
            cards = self.readers
        elif isinstance(owner, g.Named):
            cards = frozenset([owner.id])
        values = self._extents.of(key, cards)
        promised = r.union(r.between(c.low, c.high) for c in self._around.changes.get(node, ()))
        # The promise is about a chapter's opening, so it lasts only if no chapter can break it.
        kept = promised and _ELSEWHO not in known and r.common(values, promised) != values
        if kept and not disturbs(self._written, self._around.reads(node)):
            return r.common(values, promised) or values
        return values

    def _call(self, call: g.Call, arguments: tuple[Range, ...], *, mine: bool) -> Answer:
        key = (call.procedure, arguments, mine)
        if key not in self._known:
            if len(self._open) >= _DEEPEST or key in self._open or self._left < 0:
                return Answer(r.ANYTHING)
            self._open.append(key)
            self._total = None
            found: list[Range] = []
            # Which version is in force depends on the mission and on `usual`, so take them all.
            for version in self._around.procedures[call.procedure]:
                names = [hole.name for hole in version.signature.parameters]
                known = dict(zip(names, arguments, strict=True))
                known |= {} if mine else {_ELSEWHO: _YES}
                if self._block(version.body, known, found) is not None:
                    found.append(r.ANYTHING)
            self._open.pop()
            self._known[key] = Answer(r.union(found) or r.ANYTHING, self._total)
        self._total = self._known[key].total
        return self._known[key]

    def _block(self, body: g.Block, known: Locals, found: list[Range]) -> Locals | None:
        """Adds each answer to `found`. Gives the locals at its end, if play can get there."""
        for node in body:
            after = self._statement(node, known, found)
            if after is None:
                return None
            known = after
        return known

    def _statement(self, node: g.Statement, known: Locals, found: list[Range]) -> Locals | None:
        self._left -= 1
        match node:
            case g.Return(value=value):
                found.append(self.value(value, known) if value else r.ANYTHING)
                return None
            case g.Assign(target=g.Local(name)):
                values = self.value(node.value, known)
                if node.operator != "=":
                    values = self._binary(node.operator[0], known.get(name, r.ANYTHING), values)
                return {**known, name: values}
            case g.Pick():
                return _without(known, [node.name])
            case g.If():
                return self._fork([(b.condition, b.body) for b in node.branches], known, found)
            case g.Check(condition=condition, success=success, failure=failure):
                passed, failed = (each.body if each else () for each in (success, failure))
                return self._fork([(condition, passed), (None, failed)], known, found)
            case g.Choice():
                ends = [self._block(o.body, _without(known, [o.name]), found) for o in node.options]
                return _joined([*ends, known])
            case g.Repeat() | g.ForEach() | g.Phase() | g.As():
                # It may be left at any point, so all that it changes may be anything.
                known = _without(known, _changed(node))
                inside = {**known, _ELSEWHO: _YES} if isinstance(node, g.As) else known
                self._block(node.body, inside, found)
                return known
            case g.Assign() | g.Do() | g.Announce() | g.Prose() | g.Cite() | g.Expect():
                return known  # No local changes.
            case g.Break() | g.Leave() | g.Goto() | g.End():
                return known  # Carrying on past a jump can only widen the bounds.
            case _:
                assert_never(node)

    def _fork(
        self, branches: list[tuple[g.Expression | None, g.Block]], known: Locals, found: list[Range]
    ) -> Locals | None:
        ends = []
        for condition, body in branches:
            holds = r.tested(self.value(condition, known), COMPARISONS["!="]) if condition else _YES
            if holds != _NO:
                ends.append(self._block(body, known, found))
            if holds == _YES:
                return _joined(ends)
        return _joined([*ends, known])


_PICKS: dict[str, Callable[[Iterable[int]], int]] = {"highest": max, "lowest": min}


def _changed(root: g.Statement) -> Iterable[str]:
    for node in walk(root):
        if isinstance(node, g.Assign) and isinstance(node.target, g.Local):
            yield node.target.name
        elif isinstance(node, g.ForEach | g.Pick | g.Option):
            yield node.name


def _without(known: Locals, names: Iterable[str]) -> Locals:
    lost = set(names)
    return {name: values for name, values in known.items() if name not in lost}


def _joined(ends: list[Locals | None]) -> Locals | None:
    reached = [each for each in ends if each is not None]
    if not reached:
        return None
    shared = [name for name in reached[0] if all(name in each for each in reached)]
    return {name: r.union(each[name] for each in reached) for name in shared}
