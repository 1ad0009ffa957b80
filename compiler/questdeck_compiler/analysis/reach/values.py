"""All that an expression may come to."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import assert_never

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import (
    ANY_TEXT,
    LIST,
    NO,
    NOTHING,
    REPEATS,
    YES,
    Atoms,
    is_single,
    items_of,
    listed,
    union,
)
from questdeck_compiler.analysis.reach.facts import Facts, Locals
from questdeck_compiler.analysis.reach.notes import Caps, Notes
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import values_in

# The locals if a condition holds, and if it does not; None for what cannot happen.
Outcomes = tuple[Locals | None, Locals | None]
CHAPTERS_READ = "#chapters read"


class Values(Facts, ABC):
    def __init__(self, atoms: Atoms, work: int, caps: Caps) -> None:
        super().__init__(atoms, work)
        self.caps = caps
        self.notes = Notes()
        self._holes: dict[int, list[str]] = {}
        self.goals: dict[str, int] = {}
        self.handed: set[int] = set()  # by identity, what jumps give to the ruleset

    @abstractmethod
    def builtin(self, node: g.Builtin, names: Locals) -> int: ...

    @abstractmethod
    def judge(self, condition: g.Expression, names: Locals) -> Outcomes: ...

    @abstractmethod
    def call(self, node: g.Call, names: Locals) -> int: ...

    def value(self, node: g.Expression, names: Locals) -> int:
        if type(node) is g.Local:
            return names.get(node.name, NOTHING)
        if type(node) is g.Constant:
            return self.atoms.plain(node.value)
        match node:
            case g.Member():
                return self._field(node, names)
            case g.Builtin():
                return self.builtin(node, names)
            case g.Call():
                return self.call(node, names)
            case g.Variable():
                return self._variable(node)
            case g.Named():
                thing = self.atoms.things.get(node.id, 0)
                self.notes.named_chapters |= 0 if id(node) in self.handed else thing
                return thing
            case g.Binary():
                if node.operator not in ("+", "-", "*"):
                    return self.verdict(node, names)
                left, right = self.value(node.left, names), self.value(node.right, names)
                return self.combined(node.operator, left, right)
            case g.Each():
                return self._each(node, names)
            case g.OfKind():
                source = self.value(node.source, names) if node.source else ~REPEATS
                things = self.atoms.kinds.get(node.kind, 0)
                self.notes.named_chapters |= 0 if node.source else things
                return LIST | source & (things | REPEATS)
            case g.Items():
                items = [self.value(item, names) for item in node.items]
                return listed(union(items)) | (0 if sum(items) == union(items) else REPEATS)
            case g.Unary():
                if node.operator == "not":
                    return self.verdict(node, names)
                return self.combined("-", self.atoms.plain(0), self.value(node.operand, names))
            case g.Dice():
                return self.atoms.numbers.between(node.count, node.count * node.sides)
            case g.Text():
                self.say(node, names)
                return ANY_TEXT
            case g.Responds():
                return self.verdict(node, names)
            case g.Deferred():
                return self._deferred(node)
            case _:
                assert_never(node)

    def inspected(self, node: g.Expression, names: Locals) -> int:
        """The value of what is only compared or asked for a field, and so is not passed on."""
        if type(node) is g.Named:
            return self.atoms.things.get(node.id, 0)
        if type(node) is g.Builtin and node.name == "chapter":
            self.depend_on((False, CHAPTERS_READ))
            return self.variables[CHAPTERS_READ]
        return self.value(node, names)

    def holes(self, phrase: g.Procedure | g.Moment) -> list[str]:
        names = self._holes.get(id(phrase))
        if names is None:
            names = self._holes[id(phrase)] = [each.name for each in phrase.signature.parameters]
        return names

    def say(self, text: g.Text | None, names: Locals) -> None:
        """A text's values matter only for the definitions that they run."""
        for part in values_in(text) if text and not self.final else ():
            if type(part) is not g.Local:
                self.value(part, names)

    def verdict(self, node: g.Expression, names: Locals) -> int:
        holds, fails = self.judge(node, names)
        return (0 if holds is None else YES) | (0 if fails is None else NO)

    def combined(self, operator: str, left: int, right: int) -> int:
        """Of `+`, `-` or `*`."""
        atoms, both = self.atoms, left | right
        others = both | REPEATS if both & LIST else 0
        others |= ANY_TEXT if both & (ANY_TEXT | atoms.words) and operator == "+" else 0
        one, other = atoms.numbers.range(left), atoms.numbers.range(right)
        if not (one and other):
            return others
        if operator == "*":
            return others | atoms.numbers.of(r.multiplied(one, other))
        return others | atoms.numbers.of(r.added(one, other, 1 if operator == "+" else -1))

    def context(self, value: int) -> int:
        """What sets one use of a routine apart from others: a particular card, word or number."""
        return value if self.final or is_single(value) else 0

    def _field(self, node: g.Member, names: Locals) -> int:
        name, notes, total = node.field, self.notes, 0
        owners = self.inspected(node.owner, names)
        if name == "opening":
            stories = owners | notes.openings.get(id(node), (0,))[-1]
            notes.openings[id(node)] = self.statement, node, stories
        for field, things in self.atoms.members.get(name, ()):
            if not (these := things & owners):
                continue
            if field.role == "zone":
                pile = self.piles[id(field)]
                self.open(pile, these)
                total |= pile.bit
            elif field.role == "value" or these & self.atoms.modified.get(name, 0):
                key = (id(field), self.context(these))
                total |= self.enter(key, self._worked_out, (True, field), {g.THIS: these}, True)
            else:
                is_state = field.role == "state"
                total |= self.watched(name, these) if is_state else self.held((True, name), these)
        return total

    def _variable(self, node: g.Variable) -> int:
        field = self.atoms.variables[node.id]
        if field.role == "zone":
            return self.piles[id(field)].bit
        if field.role == "value":
            return self.enter(id(field), self._worked_out, (False, field), {g.THIS: NOTHING}, True)
        self.depend_on((False, node.id))
        return self.variables[node.id]

    def _worked_out(self, subject: tuple[bool, g.Field], names: Locals) -> int:
        """Each modifier may apply or not, once for every copy of its card."""
        (is_member, field), numbers, owners = subject, self.atoms.numbers, names[g.THIS]
        if field.role == "value" and field.initial:
            total = self.value(field.initial, {**names, g.YOU: self.holders(owners)})
        else:
            self.depend_on((is_member, field.id))
            total = self.held((is_member, field.id), owners) or NOTHING
        bonus = r.ZERO
        for modifier, bearers in self.atoms.modifiers.get((is_member, field.id), ()):
            this = bearers & self.playing() if bearers else NOTHING | owners
            target = modifier.target
            is_own = isinstance(target, g.Member) and target.owner == g.Local(g.THIS)
            this &= owners if is_own else this
            inside: Locals | None = {g.THIS: this, g.YOU: self.holders(this)} if this else None
            if inside and isinstance(target, g.Member):
                inside = inside if self.value(target.owner, inside) & owners else None
            if inside and modifier.condition:
                inside = self.judge(modifier.condition, inside)[0]
            if not inside:
                continue
            value = self.value(modifier.value, inside)
            if modifier.operator == "=":
                total |= value
            elif amounts := numbers.range(value):
                times = self.atoms.count(inside[g.THIS]) if bearers and not is_own else 1
                sign = 1 if modifier.operator == "+=" else -1
                bonus = r.added(bonus, r.repeated(amounts, times), sign)
            else:
                total |= self.combined("+", total, value)
        return numbers.clamped(total | numbers.of(r.added(numbers.range(total), bonus)), field)

    def _each(self, node: g.Each, names: Locals) -> int:
        source = self.value(node.source, names)
        found = listed(self.for_item(node, items_of(source), names))
        return found | (source & REPEATS if is_filter(node) else REPEATS)

    def for_item(self, node: g.Each, items: int, names: Locals) -> int:
        """What these items may add to the list."""
        inside: Locals | None = {**names, node.name: items} if items else None
        statement, self.statement = self.statement, None
        if inside and node.condition:
            inside = self.judge(node.condition, inside)[0]
        found = self.value(node.value, inside) if inside else 0
        self.statement = statement
        return found

    def _deferred(self, node: g.Deferred) -> int:
        if node.id not in self.goals:
            story = self.atoms.things.get(f"story:{node.id.partition('/')[0]}")
            self.goals[node.id] = self.atoms.new((node, story or self.atoms.kinds["story"]))
        return self.goals[node.id]


def is_filter(node: g.Each) -> bool:
    return type(node.value) is g.Local and node.value.name == node.name
