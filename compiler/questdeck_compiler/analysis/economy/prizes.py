"""The fields that a player wants more of: those that win, score, buy things or help a roll."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.economy.ledger import (
    Ledger,
    Locals,
    field_of,
    locals_of,
    number,
)
from questdeck_compiler.analysis.economy.purchases import purchases
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_WINNERS = g.Variable("winners")
_YOU = g.Local(g.YOU)
# The built-in phrases whose result grows with what is in their holes.
_GROWING = frozenset({"count", "any", "sum", "highest", "lowest", "contents", "just", "joined"})
# Locals may be worked out from one another, and each one followed takes Python's stack.
_MOST_LOCALS = 40
# A field, and 1 if more of it makes a value larger or truer, or -1 if the reverse.
Leaning = tuple[str, int]


def game_prizes(ledger: Ledger) -> set[str]:
    """Of the fields that each player has. Where the two differ, winning outranks a bot's score."""
    edition = ledger.edition
    held = {
        key
        for kind in ("player", edition.you)
        if kind in edition.kinds
        for key, field in edition.fields_of(kind).items()
        if field.role in ("state", "zone")
    }
    bodies = [each.body for versions in edition.procedures.values() for each in versions]
    owners: list[g.Rule | g.Kind] = [*edition.rules.values(), *edition.kinds.values()]
    bodies += [trigger.body for owner in owners for trigger in owner.behaviour.triggers]
    winning = set(_toward_winning(ledger, bodies))
    scoring = {
        leaning
        for key, versions in edition.procedures.items()
        if [part for part in versions[0].signature.parts if type(part) is str] == ["score", "of"]
        for leaning in _Leanings(ledger, {}).of(g.Call(key, ()), 1)
    }
    buying = {leaning for body in bodies for leaning in _buying(ledger, body)}
    wanted = _only_more(scoring | buying) - {key for key, _ in winning}
    return (wanted & held) | _only_more(winning)


def story_prizes(ledger: Ledger, story: g.Story, blocks: Iterable[g.Block]) -> set[str]:
    """The story's own counters that buy something or help a `check`, and never lose the story."""
    leanings: set[Leaning] = set()
    reader = _Leanings(ledger, {})
    for block in blocks:
        for line in block:
            if type(line) is g.Check and any(type(n) is g.Dice for n in walk(line.condition)):
                sign = -1 if line.success and _fails(line.success.body) else 1
                leanings.update(reader.of(line.condition, sign))
            elif type(line) is g.If:
                for branch in line.branches:
                    if branch.condition and _fails(branch.body):
                        leanings.update(reader.of(branch.condition, -1))
    for chapter in story.chapters:
        leanings.update(_buying(ledger, chapter.body))
    return _only_more(leanings) & {each.id for each in story.variables}


def _buying(ledger: Ledger, body: g.Block) -> Iterator[Leaning]:
    for each in purchases(ledger, body):
        if each.is_paid or each.speaks_of_paying(each.price.amount):
            yield each.price.field, 1


def _fails(body: g.Block) -> bool:
    return any(type(line) is g.End and line.ending == "failed" for line in body)


def _only_more(leanings: set[Leaning]) -> set[str]:
    return {key for key, sign in leanings if sign > 0 and (key, -1) not in leanings}


def _toward_winning(ledger: Ledger, bodies: list[g.Block]) -> Iterator[Leaning]:
    """From the lists that `winners` is given, and from the conditions under which `you` win."""
    wins = {
        key
        for key, versions in ledger.edition.procedures.items()
        if any(map(_makes_you_win, versions[-1].body))
    }

    def is_win(line: g.Statement) -> bool:
        called = type(line) is g.Do and type(line.action) is g.Call and line.action.procedure
        return called in wins or _makes_you_win(line)

    for body in bodies:
        blocks = [body]
        for block in blocks:  # grows as it goes
            for line in block:
                causes: list[g.Expression | None] = []
                if type(line) is g.Assign and line.target == _WINNERS and line.operator != "-=":
                    causes += [each.condition for each in walk(line) if type(each) is g.Each]
                for owner in block_owners(line):
                    blocks.append(owner.body)
                    if isinstance(owner, g.Branch | g.Option) and any(map(is_win, owner.body)):
                        causes.append(owner.condition)
                for cause in filter(None, causes):
                    yield from _Leanings(ledger, locals_of(walk(body))).of(cause, 1)


def _makes_you_win(line: g.Statement) -> bool:
    if type(line) is not g.Assign or line.target != _WINNERS or line.operator == "-=":
        return False
    value = line.value
    if type(value) is g.Builtin and value.name == "just":
        value = value.arguments[0]
    return _YOU in (value, value.owner if type(value) is g.Member else None)


class _Leanings:
    def __init__(self, ledger: Ledger, names: Locals, depth: int = 4) -> None:
        self._ledger, self._names, self._depth = ledger, names, depth
        self._followed: set[tuple[str, int]] = set()
        # What each local is lowered by.
        self._taken: dict[str, list[g.Expression]] = {}

    def of(self, node: g.Expression, sign: int) -> Iterator[Leaning]:
        match node:
            case g.Variable() | g.Member():
                yield field_of(node), sign
            case g.Local(name) if (name, sign) not in self._followed and len(
                self._followed
            ) < _MOST_LOCALS:
                self._followed.add((name, sign))
                for value in self._names.get(name, ()):
                    is_taken = any(value is each for each in self._taken.get(name, ()))
                    yield from self.of(value, -sign if is_taken else sign)
            case g.Unary():
                yield from self.of(node.operand, -sign)
            case g.Binary():
                for side, way in zip((node.left, node.right), self._sides(node), strict=True):
                    if way:
                        yield from self.of(side, sign * way)
            case g.Items(parts):
                yield from (each for part in parts for each in self.of(part, sign))
            case g.Builtin(name, parts) if name in _GROWING:
                yield from (each for part in parts for each in self.of(part, sign))
            case g.Each():
                yield from self.of(node.value, sign)
                yield from self.of(node.source, sign)
            case g.Call() if self._depth:
                yield from self._through(node, sign)
            case (
                g.Constant() | g.Dice() | g.Local() | g.Named() | g.OfKind() | g.Builtin()
                | g.Call() | g.Responds() | g.Deferred() | g.Text()
            ):  # fmt: skip
                return
            case _:
                assert_never(node)

    def _sides(self, node: g.Binary) -> tuple[int, int]:
        match node.operator:
            case "and" | "or" | "+":
                return 1, 1
            case "-" | ">" | ">=":
                return 1, -1
            case "<" | "<=":
                return -1, 1
            case "*":
                return _sign(node.right), _sign(node.left)
            case "==":
                return self._extreme(node.right), self._extreme(node.left)
            case "!=":
                return 0, 0
            case _:
                assert_never(node.operator)

    def _extreme(self, node: g.Expression) -> int:
        """To equal the highest of a list, more is better; to equal the lowest, less."""
        if type(node) is g.Local and len(values := self._names.get(node.name, [])) == 1:
            node = values[0]
        return {"highest": 1, "lowest": -1}.get(node.name, 0) if type(node) is g.Builtin else 0

    def _through(self, call: g.Call, sign: int) -> Iterator[Leaning]:
        procedure = self._ledger.edition.procedures[call.procedure][-1]
        nodes = list(walk(procedure.body))
        inner = _Leanings(self._ledger, locals_of(nodes), self._depth - 1)
        for node in nodes:
            if type(node) is g.Assign and node.operator == "-=" and type(node.target) is g.Local:
                inner._taken.setdefault(node.target.name, []).append(node.value)
        for node in nodes:
            if type(node) is g.Return and node.value:
                yield from inner.of(node.value, sign)
        for hole, value in zip(procedure.signature.parameters, call.arguments, strict=False):
            for way in (1, -1):
                if (hole.name, way) in inner._followed:
                    yield from self.of(value, way)


def _sign(factor: g.Expression) -> int:
    return -1 if (number(factor) or 0) < 0 else 1
