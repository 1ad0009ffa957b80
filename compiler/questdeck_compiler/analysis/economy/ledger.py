"""Which fields a line reads, raises and lowers, through the phrases that it uses.

A field is known by its id alone, whoever owns it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from questdeck_compiler.analysis.evaluation import conjuncts
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

# Stands among the fields for whatever may differ each time it is worked out. No name has a space.
LUCK = "the luck"
MOVES = frozenset({"move", "move-top", "move-at", "shuffle-into"})
# Every value that each local of a block is given.
Locals = Mapping[str, list[g.Expression]]


class Minimum(NamedTuple):
    """A test that a field holds at least so much. `amount` is `None` unless it is a constant."""

    field: str
    amount: int | None


class Ledger:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.fields = {
            field.id: field for kind in edition.kinds.values() for field in kind.fields
        } | edition.fields
        self._contents: dict[str, list[g.Node]] = {}
        self._read: dict[str, frozenset[str]] = {}

    def contents(self, procedure: str) -> list[g.Node]:
        """The nodes of an action or definition, and of those that it replaces."""
        if procedure not in self._contents:
            versions = self.edition.procedures.get(procedure, ())
            self._contents[procedure] = list(walk(tuple(each.body for each in versions)))
        return self._contents[procedure]

    def within(self, root: object, depth: int = -1) -> Iterator[g.Node]:
        """The nodes of `root` and of the phrases that it uses, at most `depth` phrases deep."""
        seen: set[str] = set()
        level = list(walk(root))
        while level:
            yield from level
            called = {each.procedure: None for each in level if type(each) is g.Call and depth}
            level = [node for name in called if name not in seen for node in self.contents(name)]
            seen.update(called)
            depth -= 1

    def reads(self, root: object, names: Locals) -> frozenset[str]:
        found: set[str] = set()
        followed: set[str] = set()
        pending = [root]
        while pending:
            for node in walk(pending.pop()):
                found.update(self._read_by(node))
                if type(node) is g.Call:
                    found |= self._read_in(node.procedure)
                elif type(node) is g.Local and node.name not in followed:
                    followed.add(node.name)
                    pending += (values := names.get(node.name, ()))
                    if len(values) > 1:
                        found.add(local_key(node.name))
        return frozenset(found)

    def _read_in(self, procedure: str) -> frozenset[str]:
        if procedure not in self._read:
            nodes = self.within(g.Call(procedure, ()))
            self._read[procedure] = frozenset(key for node in nodes for key in self._read_by(node))
        return self._read[procedure]

    def _read_by(self, node: g.Node) -> Iterator[str]:
        if key := field_of(node):
            yield key
            field = self.fields.get(key)
            if field and field.role == "value":
                yield from filter(None, map(field_of, self.within(field.initial)))
        elif type(node) is g.Dice or (
            type(node) is g.Builtin and BUILTINS[node.name].effect == "chance"
        ):
            yield LUCK

    def minimums(self, condition: g.Expression | None, depth: int = 3) -> Iterator[Minimum]:
        """The tests of that form which must all pass, also those inside a one-line `define`."""
        for part in conjuncts(condition):
            if type(part) is g.Binary and part.operator in (">=", ">", "<=", "<"):
                more, less = part.left, part.right
                if part.operator[0] == "<":
                    more, less = less, more
                if key := field_of(more):
                    least = number(less)
                    strict = len(part.operator) == 1
                    yield Minimum(key, None if least is None else least + strict)
            elif type(part) is g.Call and depth:
                body = self.edition.procedures[part.procedure][-1].body
                if len(body) == 1 and type(body[0]) is g.Return:
                    yield from self.minimums(body[0].value, depth - 1)

    def lowered(self, root: object, depth: int = -1) -> set[str]:
        """The fields that may come out smaller."""
        return {
            field_of(node.target)
            for node in self.within(root, depth)
            if type(node) is g.Assign and may_lower(node)
        } - {""}


def field_of(node: object) -> str:
    """Empty for anything but a field."""
    return node.id if type(node) is g.Variable else node.field if type(node) is g.Member else ""


def local_key(name: str) -> str:
    """A local that is given several values counts among the fields."""
    return f"let {name}"


def name_of(field: str) -> str:
    return field.rpartition("/")[2]


def number(node: g.Expression) -> int | None:
    if type(node) is g.Unary and node.operator == "-":
        inner = number(node.operand)
        return inner and -inner
    return node.value if type(node) is g.Constant and type(node.value) is int else None


def _subtracts(value: g.Expression) -> bool:
    return any(
        (type(node) is g.Binary or type(node) is g.Unary) and node.operator == "-"
        for node in walk(value)
    ) or ((number(value) or 0) < 0)


def may_lower(line: g.Assign) -> bool:
    if line.operator == "+=":
        return _subtracts(line.value)
    is_switch = type(line.value) is g.Constant and type(line.value.value) is bool
    return not is_switch


def raises(line: g.Assign, reads_itself: bool = False) -> bool:
    """For `x += n`, and for `x = x + n` with or without a ceiling."""
    if line.operator == "-=" or _subtracts(line.value) or number(line.value) == 0:
        return False
    adds = (type(node) is g.Binary and node.operator == "+" for node in walk(line.value))
    return line.operator == "+=" or (reads_itself and any(adds))


def locals_of(nodes: Iterable[g.Node]) -> Locals:
    found: dict[str, list[g.Expression]] = {}
    for node in nodes:
        if type(node) is g.Assign and type(node.target) is g.Local:
            found.setdefault(node.target.name, []).append(node.value)
        elif isinstance(node, g.Pick | g.ForEach | g.Option) and node.source:
            found.setdefault(node.name, []).append(node.source)
    return found
