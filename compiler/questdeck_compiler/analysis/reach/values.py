"""All that an expression may come to."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import assert_never

from questdeck_compiler.analysis.reach.atoms import (
    ANY_NUMBER,
    ANY_TEXT,
    EITHER,
    LIST,
    NESTED,
    NO,
    NOTHING,
    PLAYER,
    YES,
    Atoms,
    is_single,
    items_of,
    listed,
    union,
)
from questdeck_compiler.analysis.reach.facts import Facts, Locals
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS

# The locals if a condition holds, and if it does not; None for what cannot happen.
Outcomes = tuple[Locals | None, Locals | None]
JUDGED = frozenset({"empty", "any", "contains", "same-card", "in-play", "is-a"})
CHAPTERS_READ = "#chapters read"
_DRAWS = {"first": 0, "last": 0, "random": 0, "nth": 1}  # the place of the list
_REORDERS = frozenset({"distinct", "reverse", "shuffled"})
_MOVES = {"move": 1, "move-top": 1, "move-at": 2, "shuffle-into": 1}  # the place of the zone
_BY_RESULT = {"number": ANY_NUMBER, "numbers": ANY_NUMBER | LIST, "flag": EITHER, "text": ANY_TEXT}


class Values(Facts, ABC):
    def __init__(self, atoms: Atoms, work: int) -> None:
        super().__init__(atoms, work)
        self.asked_about: set[str] = set()  # moments in a `responds to`
        self.variables[CHAPTERS_READ] = NOTHING
        self._goals: dict[str, int] = {}

    @abstractmethod
    def judge(self, condition: g.Expression, names: Locals) -> Outcomes: ...

    @abstractmethod
    def call(self, node: g.Call, names: Locals) -> int: ...

    @abstractmethod
    def read(self, chapter: str, you: int) -> None: ...

    def value(self, node: g.Expression, names: Locals) -> int:
        if type(node) is g.Local:
            return names.get(node.name, NOTHING)
        if type(node) is g.Constant:
            return self.atoms.plain(node.value)
        match node:
            case g.Member():
                return self.member(self.value(node.owner, names), node.field)
            case g.Builtin():
                return self._builtin(node, names)
            case g.Call():
                return self.call(node, names)
            case g.Variable():
                return self._variable(node, names)
            case g.Named():
                return self.atoms.things.get(node.id, 0)
            case g.Binary():
                return self._binary(node, names)
            case g.Each():
                return self._each(node, names)
            case g.OfKind():
                return self._of_kind(node, names)
            case g.Items():
                return listed(union([self.value(item, names) for item in node.items]))
            case g.Unary():
                return self._unary(node, names)
            case g.Dice():
                return self.atoms.between(node.count, node.count * node.sides)
            case g.Text():
                return ANY_TEXT
            case g.Responds():
                return self._verdict(node, names)
            case g.Deferred():
                return self._deferred(node, names)
            case _:
                assert_never(node)

    def certain(self, node: g.Expression, names: Locals) -> int:
        """The things of which a list surely holds every copy."""
        atoms = self.atoms
        if isinstance(node, g.Named):
            return atoms.things.get(node.id, 0) & ~atoms.vague
        if isinstance(node, g.OfKind) and node.source is None:
            return atoms.kinds.get(node.kind, 0)
        if isinstance(node, g.Items):
            return union(self.certain(n, names) for n in node.items if isinstance(n, g.Named))
        if isinstance(node, g.Builtin):
            if node.name in ("just", "joined"):
                return union(self.certain(each, names) for each in node.arguments)
            if node.name == "copies" and isinstance(node.arguments[0], g.Named):
                return self.value(node.arguments[0], names)
        return 0

    def member(self, owners: int, name: str) -> int:
        total = 0
        for field, things in self.atoms.members.get(name, ()):
            if not things & owners:
                continue
            if field.role == "zone":
                pile = self.piles[id(field)]
                self.open(pile, things & owners)
                total |= pile.bit
                continue
            if field.role == "state":
                self.depend_on((True, name))
            if field.role == "value" or (True, name) in self.atoms.modifiers:
                given = {g.THIS: things & owners}
                key = (id(field), owners if is_single(owners) else 0)
                total |= self.enter(key, self._worked_out, (True, field), given, True)
        for value, things in self.fields.get(name, {}).items():
            if things & owners:
                total |= value
        return total

    def _variable(self, node: g.Variable, names: Locals) -> int:
        field = self.atoms.variables[node.id]
        if field.role == "zone":
            return self.piles[id(field)].bit
        if field.role == "value":
            return self.enter(id(field), self._worked_out, (False, field), {g.THIS: NOTHING}, True)
        self.depend_on((False, node.id))
        return self.variables[node.id]

    def _worked_out(self, subject: tuple[bool, g.Field], names: Locals) -> int:
        is_member, field = subject
        total = 0
        modifiers = self.atoms.modifiers.get((is_member, field.id), ())
        if modifiers and field.type.name == "number":
            return self.atoms.between(field.low, field.high)
        if field.role == "value":
            names[g.YOU] = self.holders(names[g.THIS])
            total = self.value(field.initial, names) if field.initial else NOTHING
        for modifier, bearers in modifiers:
            this = bearers & self.playing() if bearers else NOTHING | names[g.THIS]
            inside: Locals | None = {g.THIS: this, g.YOU: self.holders(this)} if this else None
            if inside and modifier.condition:
                inside = self.judge(modifier.condition, inside)[0]
            if inside:
                total |= self.value(modifier.value, inside)
        return self.atoms.clamped(total, field)

    def _verdict(self, node: g.Expression, names: Locals) -> int:
        holds, fails = self.judge(node, names)
        return (0 if holds is None else YES) | (0 if fails is None else NO)

    def _unary(self, node: g.Unary, names: Locals) -> int:
        if node.operator == "not":
            return self._verdict(node, names)
        self.value(node.operand, names)
        return ANY_NUMBER

    def _binary(self, node: g.Binary, names: Locals) -> int:
        if node.operator not in ("+", "-", "*"):
            return self._verdict(node, names)
        both = self.value(node.left, names) | self.value(node.right, names)
        return ANY_NUMBER | (ANY_TEXT if both & (ANY_TEXT | self.atoms.words) else 0)

    def _each(self, node: g.Each, names: Locals) -> int:
        items = items_of(self.value(node.source, names))
        inside: Locals | None = {**names, node.name: items} if items else None
        if inside and node.condition:
            inside = self.judge(node.condition, inside)[0]
        return listed(self.value(node.value, inside)) if inside else LIST

    def _of_kind(self, node: g.OfKind, names: Locals) -> int:
        things = self.atoms.kinds.get(node.kind, 0)
        return LIST | (things & self.value(node.source, names) if node.source else things)

    def _deferred(self, node: g.Deferred, names: Locals) -> int:
        if node.id not in self._goals:
            story = self.atoms.things.get(f"story:{node.id.partition('/')[0]}")
            self._goals[node.id] = self.atoms.new((node, story or self.atoms.kinds["story"]))
        return self._goals[node.id]

    def _contents(self, zone: g.Expression, names: Locals) -> int:
        cards = LIST
        if type(zone) is g.Member:
            declarations = self.atoms.members.get(zone.field, ())
            if all(field.role == "zone" for field, _ in declarations):
                # Looking into someone's zone does not make them an owner of cards.
                owners = self.value(zone.owner, names)
                for field, things in declarations:
                    if things & owners:
                        pile = self.piles[id(field)]
                        self.depend_on(pile)
                        cards |= pile.cards if pile.owners & owners else 0
                return cards
        for pile in self.atoms.meanings(self.value(zone, names) & self.zones):
            self.depend_on(pile)
            cards |= pile.cards
        return cards

    def _builtin(self, node: g.Builtin, names: Locals) -> int:
        name, atoms = node.name, self.atoms
        if name == "contents":
            return self._contents(node.arguments[0], names)
        if name in JUDGED:
            return self._verdict(node, names)
        if name == "either":
            sides = zip(node.arguments[1:], self.judge(node.arguments[0], names), strict=True)
            return union([self.value(side, inside) for side, inside in sides if inside])
        given = [self.value(each, names) for each in node.arguments]
        if name in _MOVES:
            for pile in atoms.meanings(given[_MOVES[name]] & self.zones):
                self.put(given[0], pile)
            return NOTHING
        if name in _DRAWS:
            items = items_of(given[_DRAWS[name]])
            self.handled |= items
            is_sure = name != "nth" and self.certain(node.arguments[0], names)
            return items if is_sure else items | NOTHING
        if name == "without" and not given[0] & NESTED:
            return given[0] & ~self.certain(node.arguments[1], names)
        if name in _REORDERS or name == "without":
            return given[0]
        return self._other_builtin(node, given, names)

    def _other_builtin(self, node: g.Builtin, given: list[int], names: Locals) -> int:
        atoms = self.atoms
        match node.name:
            case "just":
                return listed(given[0] & ~NOTHING)
            case "joined":
                return given[0] | given[1]
            case "firsts":
                self.handled |= given[1]
                return given[1]
            case "copies":
                return listed(given[0] & atoms.all_things)
            case "count":
                return atoms.between(0, self._longest(node.arguments[0], items_of(given[0])))
            case "sum" | "highest" | "lowest" if not items_of(given[0]):
                return atoms.plain(0)
            case "zone":
                return NOTHING | union(pile.bit for pile in self.piles_with(given[0]))
            case "owner":
                return NOTHING | union(pile.owners for pile in self.piles_with(given[0]))
            case "holder":
                return self.holders(given[0])
            case "players" | "players-from":
                return listed(atoms.things[PLAYER])
            case "player-after" | "player-before":
                return atoms.things[PLAYER]
            case "exits" | "neighbours":
                return listed(atoms.kinds.get(atoms.edition.board_kind, 0))
            case "chapter":
                self.depend_on((False, CHAPTERS_READ))
                return self.variables[CHAPTERS_READ]
            case "read":
                for key in atoms.meanings(given[0] & atoms.kinds["chapter"]):
                    self.read(key, names[g.YOU])
            case "holds":
                total = 0
                for goal, story in atoms.meanings(given[0] & union(self._goals.values())):
                    inside = {g.YOU: names[g.YOU], g.THIS: story}
                    total |= self.enter(id(goal), self._verdict, goal.condition, inside, True)
                return total
            case "in-words":
                return given[0] | ANY_TEXT
        result = BUILTINS[node.name].result
        return _BY_RESULT[result] if result else NOTHING

    def _longest(self, source: g.Expression, items: int) -> int | None:
        """A zone holds each copy once at most; any other list may repeat itself."""
        while isinstance(source, (g.Each, g.OfKind)) and source.source is not None:
            if isinstance(source, g.Each) and source.value != g.Local(source.name):
                break
            source = source.source
        if isinstance(source, g.Builtin) and source.name == "contents":
            return sum(map(self.atoms.copies.__getitem__, self.atoms.meanings(items)))
        return None if items else 0
