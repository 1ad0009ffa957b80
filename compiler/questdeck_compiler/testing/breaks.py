"""Writes every break of a project's rules into one graph, each behind a value of one switch.

So the rules are compiled once, and trying a break costs only the running of its tests.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from questdeck_compiler.testing.played import is_only_words, only_shown
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_count, is_roll
from questdeck_runtime.graph.walk import rebuilt

SWITCH = "#break"  # No name can be spelt so. It holds the number of a break, or 0.

_YES, _NO = g.Constant(True), g.Constant(False)
_OPERATORS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+"}
_PHRASES = {
    "first": ("last", "with the last in place of the first"),
    "last": ("first", "with the first in place of the last"),
    "highest": ("lowest", "with `lowest` in place of `highest`"),
    "lowest": ("highest", "with `highest` in place of `lowest`"),
    "divide-up": ("divide-down", "rounded down"),
    "divide-down": ("divide-up", "rounded up"),
    "move-top": ("move", "moved to the bottom"),
}
_Root = TypeVar("_Root")


class Break(NamedTuple):
    """`change` has a `{}` for its `subject`, if it has one. `switch` is the test for its number."""

    origin: g.Origin
    mission: str
    change: str
    subject: g.Expression | None
    switch: g.Expression


def with_breaks(graph: g.Graph, own: Sequence[g.Layer]) -> tuple[g.Graph, list[Break]]:
    """The first break is number 1. Stories and tests are left whole."""
    breaker = _Breaker(only_shown(graph))
    broken = {id(each): breaker.layer(each) for each in own if each.role != "tests"}
    prelude, *layers = (broken.get(id(each), each) for each in graph.layers)
    switch = g.Field(("", 0, 0, 0), SWITCH, SWITCH, "state", g.Type("number"), g.Constant(0))
    prelude = replace(prelude, fields=(*prelude.fields, switch))
    return replace(graph, layers=(prelude, *layers)), breaker.breaks


class _Breaker:
    def __init__(self, spared: set[str]) -> None:
        self.breaks: list[Break] = []
        self._spared = spared
        self._mission, self._origin = "", ("", 0, 0, 0)
        self._locals: set[str] = set()

    def layer(self, layer: g.Layer) -> g.Layer:
        self._mission = layer.home
        rules = ("procedures", "rules", "kinds", "cards", "fields")
        return replace(layer, **{name: self._all(getattr(layer, name)) for name in rules})

    def _all(self, root: _Root) -> _Root:
        return rebuilt(root, self._node)

    def _switch(self, change: str, subject: g.Expression | None = None) -> g.Expression:
        switch = g.Binary("==", g.Variable(SWITCH), g.Constant(len(self.breaks) + 1))
        self.breaks.append(Break(self._origin, self._mission, change, subject, switch))
        return switch

    def _node(self, node: g.Node) -> g.Node | None:
        """None leaves it to `rebuilt` to look at the parts."""
        self._origin = getattr(node, "origin", self._origin)
        match node:
            case g.Text() | g.Deferred() | g.Property() | g.Lesson() | g.Requirement():
                return node
            case g.Field(role=role) if role != "value":
                return node
            case g.Procedure() if node.id in self._spared:
                return node
            case g.Procedure():
                self._locals = {each.name for each in node.signature.parameters}
            case g.Trigger():
                self._locals = set()
                condition = self._condition(node.condition)
                return replace(node, condition=condition, body=self._all(node.body))
            case g.Modifier():
                applies = g.Unary("not", self._switch("without this line"))
                condition, value = self._condition(node.condition), self._all(node.value)
                both = g.Binary("and", applies, condition) if condition else applies
                return replace(node, condition=both, value=value)
            case g.If() if is_only_words(node):
                return node
            case g.Branch() if node.form or node.weight:  # The compiler wrote its condition.
                return replace(node, body=self._all(node.body))
            case g.Branch() | g.Option():
                tested = replace(node, condition=self._condition(node.condition))
                if isinstance(tested, g.Option):
                    tested = replace(tested, source=self._all(tested.source))
                return replace(tested, body=self._all(node.body))
            case g.Assign() | g.Do() | g.Announce() | g.Leave() | g.Break() | g.Return(value=None):
                return self._line(node)
            case g.Each():
                source, condition = self._all(node.source), self._condition(node.condition)
                return replace(
                    node, source=source, condition=condition, value=self._all(node.value)
                )
            case g.Builtin("either", (condition, *values)):
                return g.Builtin("either", (self._held(condition), *self._all(tuple(values))))
            case g.Binary("and" | "or" as operator, left, right):
                return g.Binary(operator, *(self._clause(each, operator) for each in (left, right)))
            case g.Constant() | g.Binary() | g.Builtin():
                return self._value(node)
        return None

    def _condition(self, condition: g.Expression | None) -> g.Expression | None:
        return condition and self._held(condition)

    def _held(self, condition: g.Expression) -> g.Expression:
        if isinstance(condition, g.Binary) and condition.operator == "and":
            return self._all(condition)  # Each clause has a break of its own.
        return _either(
            self._switch("as if `{}` always held", condition), _YES, self._all(condition)
        )

    def _clause(self, clause: g.Expression, operator: str) -> g.Expression:
        if isinstance(clause, g.Binary) and clause.operator == operator:
            return self._all(clause)
        switch = self._switch("without `{}`", clause)
        return _either(switch, _YES if operator == "and" else _NO, self._all(clause))

    def _value(self, node: g.Constant | g.Binary | g.Builtin) -> g.Expression | None:
        """What stands behind the switch has no further breaks, since only one is on at a time."""
        if isinstance(node, g.Constant) and type(node.value) is int:
            switch = self._switch(f"with {node.value + 1} in place of {node.value}")
            return _either(switch, g.Constant(node.value + 1), node)
        if isinstance(node, g.Binary) and (other := _OPERATORS.get(node.operator)):
            switch = self._switch(f"with `{other}` in place of `{node.operator}` in `{{}}`", node)
            whole = replace(node, left=self._all(node.left), right=self._all(node.right))
            return _either(switch, replace(node, operator=other), whole)
        if isinstance(node, g.Builtin) and node.name in _PHRASES:
            other, change = _PHRASES[node.name]
            switch = self._switch(change)
            arguments = self._all(node.arguments)
            return _either(switch, replace(node, name=other), replace(node, arguments=arguments))
        return None

    def _line(self, line: g.Assign | g.Do | g.Announce | g.Leave | g.Break | g.Return) -> g.Node:
        if isinstance(line, g.Assign) and (is_count(line.target) or is_roll(line.target)):
            return line
        branches = [g.Branch(line.origin, self._switch(c), body) for c, body in self._ways(line)]
        if isinstance(line, g.Do):
            line = replace(
                line, action=replace(line.action, arguments=self._all(line.action.arguments))
            )
        elif isinstance(line, g.Announce):
            line = replace(line, arguments=self._all(line.arguments), to=self._all(line.to))
        elif isinstance(line, g.Assign):
            line = replace(line, target=self._all(line.target), value=self._all(line.value))
        usual = g.Branch(line.origin, None, (line,))
        return g.If(line.origin, (*branches, usual)) if branches else line

    def _ways(self, line: g.Statement) -> Iterator[tuple[str, g.Block]]:
        match line:
            # Without the line that gives a name its first value, the rules would not compile.
            case g.Assign(target=g.Local(name)) if name not in self._locals:
                self._locals.add(name)
                return
            case g.Assign(operator="+="):
                yield "with `=` in place of `+=`", (replace(line, operator="="),)
            case g.Do(action=g.Builtin(name) as action) if name in _PHRASES:
                other, change = _PHRASES[name]
                yield change, (replace(line, action=replace(action, name=other)),)
        yield "without this line", ()


def _either(switch: g.Expression, broken: g.Expression, usual: g.Expression) -> g.Expression:
    return g.Builtin("either", (switch, broken, usual))
