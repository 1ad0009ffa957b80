"""Plays a failing script once more, watching every value, to name the one that was empty."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple, assert_never

from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.replay import LoadedDice, steps
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.tables import Dealer
from questdeck_compiler.analysis.play.watcher import Mishap, Watcher
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import children
from questdeck_runtime.vm.failures import DIVIDES_BY_ZERO
from questdeck_runtime.vm.things import Thing

# Phrases that accept nothing.
_TOLERANT = ("either", "is-a", "same-card", "contains", "position", "holder", "in-words")
_DIVISIONS = ("divide-up", "divide-down", "remainder")


class _Use(NamedTuple):
    node: g.Expression
    user: g.Node
    line: g.Origin
    picks: tuple[g.Pick, ...]  # those above it


class Culprits:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._uses: dict[int, _Use] = {}
        self._signatures = {p.id: p.signature for x in game.graph.content for p in x.procedures}
        for layer in game.graph.content:
            for declared in children(layer):
                self._gather(declared)
        self._watcher = Watcher(game, self._uses)
        self._watcher.watches_tools = True
        self._dealer = Dealer(game.graph, LoadedDice(), self._watcher)

    def _gather(self, declared: g.Node) -> None:
        picks: tuple[g.Pick, ...] = ()
        pending: list[tuple[g.Node, g.Origin]] = [(declared, ("", 0, 0, 0))]
        while pending:
            node, line = pending.pop()
            line = getattr(node, "origin", line)
            picks += (node,) if isinstance(node, g.Pick) else ()
            for child in reversed(list(children(node))):
                pending.append((child, line))
                if isinstance(child, g.Expression) and _needs(node, child):
                    self._uses[id(child)] = _Use(child, node, line, picks)

    def sentence(self, mishap: Mishap, script: Script, own_line: g.Origin) -> str:
        """Such as "`prize` is nothing."; or "" if no one value is to blame."""
        watcher = self._watcher
        for _ in steps(self._dealer, watcher, [script]):
            pass
        values = watcher.values_before.get(mishap.kind, ())
        met = [(self._uses[key], value) for key, value in values if key in self._uses]
        divides = mishap.detail == DIVIDES_BY_ZERO
        edition = self._dealer.machine(script.table.mission, script.table.players).edition

        def lacks(thing: Thing, field: str) -> bool:
            return field not in edition.fields_of(thing.kind)

        for place in reversed(range(len(met))):
            use, value = met[place]
            if use.line == mishap.lines[0] and (fault := _fault(use, value, divides, lacks)):
                passed = (
                    u for u, v in reversed(met[: place + 1]) if u.line == own_line and v is value
                )
                named = use if use.line == own_line else next(passed, use)
                return f"`{self._spelt(named.node)}` {fault}.{_source_of(named, value)}"
        return ""

    def _spelt(self, node: g.Expression) -> str:
        """Nearly as the designer typed it."""
        match node:
            case g.Local(name) | g.Variable(name) | g.Named(name):
                return name.rpartition("/")[2]
            case g.Member(g.Local(g.YOU), field):
                return f"your {field}"
            case g.Member(owner, field):
                return f"{self._bracketed(owner)}'s {field}"
            case g.Constant(value):
                return "nothing" if value is None else str(value)
            case g.Binary(operator, left, right):
                return f"{self._spelt(left)} {operator} {self._spelt(right)}"
            case g.Builtin("contents" | "just", (inner,)):
                return self._spelt(inner)
            case g.Builtin(name, arguments) if BUILTINS[name].wordings:
                words = re.split(r"<[^>]+>", BUILTINS[name].wordings[0])
                holes = [*map(self._bracketed, arguments), ""]
                return "".join(word + hole for word, hole in zip(words, holes, strict=False))
            case g.Call(procedure, arguments):
                given = map(self._bracketed, arguments)
                parts = self._signatures[procedure].parts
                return " ".join(part if isinstance(part, str) else next(given) for part in parts)
            case g.OfKind(kind):
                return f"every {kind}"
            case g.Each(_, source):
                return f"{self._spelt(source)} where …"
            case (
                g.Builtin() | g.Dice() | g.Unary() | g.Items() | g.Responds() | g.Deferred()
                | g.Text()
            ):  # fmt: skip
                return "…"
        assert_never(node)

    def _bracketed(self, node: g.Expression) -> str:
        spelt = self._spelt(node)
        is_plain = isinstance(node, g.Member) or " " not in spelt or spelt.startswith("your ")
        return spelt if is_plain else f"({spelt})"


def _needs(user: g.Node, value: g.Node) -> bool:
    """Whether the node can fail for want of the value, or hands it to one that can."""
    if isinstance(user, g.Builtin):
        return user.name not in _TOLERANT
    if isinstance(user, g.Binary):
        return user.operator not in ("==", "!=", "and", "or")
    if isinstance(user, g.Assign | g.Modifier):
        return value is user.value
    return isinstance(user, g.Member | g.Call | g.Unary | g.Repeat | g.Announce | g.As) or (
        isinstance(user, g.Choice | g.Pick) and value is user.by
    )


def _fault(use: _Use, value: Any, divides: bool, lacks: Callable[[Thing, str], bool]) -> str:
    user = use.user
    if divides:
        if isinstance(user, g.Builtin) and user.name in _DIVISIONS:
            return "is 0" if value == 0 and use.node is user.arguments[1] else ""
        return ""
    if value is None:
        return "is nothing"
    if isinstance(value, Thing) and isinstance(user, g.Member) and lacks(value, user.field):
        return f"is {value.title}, which has no `{user.field}`"
    return ""


def _source_of(use: _Use, value: Any) -> str:
    for pick in reversed(use.picks if value is None else ()):
        if use.node == g.Local(pick.name):
            return f" The `pick` on line {pick.origin[1]} had nothing to choose from."
    return ""
