"""Python for reading and writing fields, with the modifiers in play taken into account."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.codegen.expressions import expression
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.coverage import modifier_mark
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.things import IN_PLAY, InPlay, Thing, bits_of

if TYPE_CHECKING:
    from questdeck_runtime.vm.codegen.program import Program

Place = tuple[str, str, str]  # the code for a slot, and for its bounds ("None" where unbounded)
Source = tuple[g.Modifier, list[Thing]]  # a modifier and the cards that bear it; none for a rule
_SUBJECT = "#subject"
_ARITHMETIC = (g.Constant, g.Local, g.Named, g.Unary, g.Binary)


class Fields:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.world = program.world
        self._getters: dict[tuple[bool, str], str] = {}

    @cached_property
    def _modifiers(self) -> dict[tuple[bool, str], list[Source]]:
        """By whether the field is a member and its id. Any `=` applies before `+=` and `-=`."""
        sources: dict[int, Source] = {}
        for _, rule in sorted(self.world.edition.rules.items()):
            sources |= {id(each): (each, []) for each in rule.behaviour.modifiers}
        for thing in self.world.things.values():
            for behaviour in thing.behaviours:
                for each in behaviour.modifiers:
                    sources.setdefault(id(each), (each, []))[1].append(thing)
        found: dict[tuple[bool, str], list[Source]] = {}
        for source in sorted(sources.values(), key=lambda source: source[0].operator != "="):
            target = source[0].target
            key = (True, target.field) if isinstance(target, g.Member) else (False, target.id)
            found.setdefault(key, []).append(source)
        return found

    def variable(self, field_id: str) -> str:
        field = self.world.variables[field_id]
        if field.role == "zone":
            return self.program.constant(self.world.zones[field_id])
        if field.role == "value":
            return f"{self._getter(False, field_id)}(s, v, None, None, None)"
        return f"v[{self.world.slots[field_id]}]"

    def member(self, owner: str, field_id: str) -> str:
        roles = self._roles(field_id)
        if self._is_stored(field_id):
            attribute = f"{owner}.{self.world.attribute(field_id)}"
            return f"v[{attribute}]" if roles == {"state"} else attribute
        worked_out = f"{self._getter(True, field_id)}(s, v, None, None, {owner})"
        if "printed" not in roles or not owner.isidentifier():
            return worked_out
        attribute = f"{owner}.{self.world.attribute(field_id)}"
        return f"({attribute} if {attribute}_fixed else {worked_out})"

    def _roles(self, field_id: str) -> set[str]:
        return {field.role for field in self.world.members.get(field_id, ())}

    def _is_stored(self, field_id: str) -> bool:
        """Whether a member is simply read, with no getter."""
        roles = self._roles(field_id)
        unmodified = roles <= {"printed", "zone"} and (True, field_id) not in self._modifiers
        return unmodified or roles == {"state"}

    def _pay_for(self, w: Writer, *parts: g.Expression | None) -> None:
        """Sums of stored fields cannot be part of a runaway, so they cost no step."""
        for node in walk(parts):
            is_stored = isinstance(node, g.Member) and self._is_stored(node.field)
            if not (is_stored or isinstance(node, _ARITHMETIC)):
                w.spend()
                return

    def variable_place(self, field_id: str) -> Place:
        field = self.world.variables[field_id]
        return f"v[{self.world.slots[field_id]}]", repr(field.low), repr(field.high)

    def member_place(self, owner: str, field_id: str) -> Place:
        attribute = f"{owner}.{self.world.attribute(field_id)}"
        fields = self.world.members.get(field_id, [])
        if len({(field.role, field.low, field.high) for field in fields}) == 1:
            return f"v[{attribute}]", repr(fields[0].low), repr(fields[0].high)
        # Kinds that share the name differ, so the thing itself must say which it has.
        slot = f"({attribute} if {attribute}_field.role == 'state' else None)"
        return f"v[{slot}]", f"{attribute}_field", ""

    @staticmethod
    def clamped(value: str, low: str, high: str) -> str:
        if not high:
            return f"within({value}, {low})"
        if low == "None":
            return value
        return f"({low} if {value} < {low} else {high} if {value} > {high} else {value})"

    def _getter(self, is_member: bool, field_id: str) -> str:
        key = (is_member, field_id)
        if key not in self._getters:
            fields = self.world.members[field_id] if is_member else [self.world.variables[field_id]]
            routine = Routine(f"value:{field_id}", fields[0].origin, (_SUBJECT,), ())
            routine.suspends = False
            self.program.register(routine, lambda w: self._write_getter(w, key, fields))
            self._getters[key] = routine.name
            if is_member:
                self._mark_fixed(field_id)
        return self._getters[key]

    def _mark_fixed(self, field_id: str) -> None:
        """A modifier of `your` field cannot touch a card that can never be `you`."""
        attribute, yours = self.world.attribute(field_id), g.Member(g.Local(g.YOU), field_id)
        sources = self._modifiers.get((True, field_id), [])
        only_yours = all(modifier.target == yours for modifier, _ in sources)
        for thing in self.world.things.values():
            if field := getattr(thing, f"{attribute}_field", None):
                untouched = not sources or (only_yours and not thing.acts)
                setattr(thing, f"{attribute}_fixed", field.role == "printed" and untouched)

    def _write_getter(self, w: Writer, key: tuple[bool, str], fields: list[g.Field]) -> None:
        subject = w.local(_SUBJECT)
        attribute = f"{subject}.{self.world.attribute(key[1])}"
        if key[0] and any(field.role == "printed" for field in fields):
            w.line(f"if {attribute}_fixed: return {attribute}")
        w.line(f"field = {attribute}_field" if key[0] else f"field = {w.program.constant(*fields)}")
        for field in fields:
            test = f"if field is {w.program.constant(field)}:"
            with w.indented(test) if len(fields) > 1 else nullcontext():
                w.origin = field.origin
                if field.role == "value" and field.initial is not None:
                    self._pay_for(w, field.initial)
                    with w.aliased(g.THIS, subject), w.aliased(g.YOU, f"holder(v, {subject})"):
                        w.line(f"total = {expression(w, field.initial)}")
                else:
                    w.line(
                        f"total = v[{attribute}]"
                        if field.role == "state"
                        else f"total = {attribute}"
                    )
        sources = self._modifiers.get(key, [])
        if bits := bits_of(thing for _, bearers in sources for thing in bearers):
            w.line(f"playing = v[{IN_PLAY}] & {w.program.constant(bits)}")
        only_cards = bits and all(bearers for _, bearers in sources)
        with w.indented("if playing:") if only_cards else nullcontext():
            self._write_modifiers(w, sources, subject)
        bounds = {(repr(field.low), repr(field.high)) for field in fields}
        low, high = bounds.pop() if len(bounds) == 1 else ("field", "")
        w.line(f"return {self.clamped('total', low, high)}")

    def _write_modifiers(self, w: Writer, sources: list[Source], subject: str) -> None:
        this = w.local(g.THIS)
        bonuses = [] if self.program.tracing else [s for s in sources if _is_plain_bonus(*s)]
        for modifier, bearers in (each for each in sources if each not in bonuses):
            w.origin = modifier.origin
            if not bearers:
                self._write_modifier(w, modifier, subject)
                continue
            table = w.program.constant(InPlay((thing, thing) for thing in bearers))
            with w.indented(f"for {this} in {table}[playing]:"):
                w.line(f"{w.you} = v[{this}.at].actor or holder(v, {this})")
                self._write_modifier(w, modifier, subject)
        if bonuses:
            table = w.program.constant(InPlay(_amounts(bonuses)))
            with w.indented(f"for card, amount in {table}[playing]:"):
                w.line(f"if (v[card.at].actor or holder(v, card)) is {subject}: total += amount")

    def _write_modifier(self, w: Writer, modifier: g.Modifier, subject: str) -> None:
        self._pay_for(
            w, modifier.condition, modifier.value, getattr(modifier.target, "owner", None)
        )
        tests = []
        if isinstance(modifier.target, g.Member):
            tests.append(f"{expression(w, modifier.target.owner)} is {subject}")
        if modifier.condition is not None:
            tests.append(expression(w, modifier.condition))
        with w.indented(f"if {' and '.join(tests) or True}:"):
            w.program.write_touch(w, w.program.constant(modifier_mark(modifier)))
            w.line(f"total {modifier.operator} {expression(w, modifier.value)}")


def _is_plain_bonus(modifier: g.Modifier, bearers: list[Thing]) -> bool:
    """Such as `your speed += 1` on a card. They only add up, so their order does not matter."""
    match modifier:
        case g.Modifier(_, g.Member(g.Local(g.YOU)), "+=" | "-=", g.Constant(int()), None):
            return bool(bearers)
    return False


def _amounts(bonuses: list[Source]) -> Iterator[tuple[Thing, tuple[Thing, int]]]:
    for modifier, bearers in bonuses:
        assert isinstance(modifier.value, g.Constant)
        amount = int(modifier.value.value or 0) * (1 if modifier.operator == "+=" else -1)
        yield from ((thing, (thing, amount)) for thing in bearers)


def within(value: int, field: g.Field) -> int:
    if field.low is None or field.high is None:
        return value
    return field.low if value < field.low else field.high if value > field.high else value
