"""Python for reading and writing fields."""

from __future__ import annotations

from functools import cached_property

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.namespace import Namespace
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.things import Thing

Place = tuple[str, str, str]  # the code for a slot, and for its bounds ("None" where unbounded)
Source = tuple[g.Modifier, list[Thing]]  # a modifier and the cards that bear it; none for a rule
SUBJECT = "#subject"


class Getter(Routine):
    """Works a field out from the modifiers in play. `getters.py` writes its code."""

    def __init__(self, is_member: bool, fields: list[g.Field], sources: list[Source]) -> None:
        super().__init__(f"value:{fields[0].id}", fields[0].origin, (SUBJECT,), ())
        self.suspends = False
        self.is_member, self.fields, self.sources = is_member, fields, sources


class Fields:
    def __init__(self, program: Namespace) -> None:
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
        if self.is_stored(field_id):
            attribute = f"{owner}.{self.world.attribute(field_id)}"
            return f"v[{attribute}]" if roles == {"state"} else attribute
        return f"{self._getter(True, field_id)}(s, v, None, None, {owner})"

    def may_be_fixed(self, field_id: str) -> bool:
        """Whether a member has a getter, which some cards do not need."""
        return "printed" in self._roles(field_id) and not self.is_stored(field_id)

    def fixed_member(self, owner: str, again: str, field_id: str) -> str:
        name, worked_out = self.world.attribute(field_id), self.member(again, field_id)
        return f"({again}.{name} if {owner}.{name}_fixed else {worked_out})"

    def is_fixed(self, thing: Thing, field_id: str) -> bool:
        """Whether it is printed, and no modifier can touch it. One of `your` needs a `you`."""
        field = getattr(thing, f"{self.world.attribute(field_id)}_field", None)
        if field is None or field.role != "printed":
            return False
        yours, sources = (
            g.Member(g.Local(g.YOU), field_id),
            self._modifiers.get((True, field_id), []),
        )
        return all(modifier.target == yours and not thing.acts for modifier, _ in sources)

    def _roles(self, field_id: str) -> set[str]:
        return {field.role for field in self.world.members.get(field_id, ())}

    def is_stored(self, field_id: str) -> bool:
        """Whether a member is simply read, with no getter."""
        roles = self._roles(field_id)
        unmodified = roles <= {"printed", "zone"} and (True, field_id) not in self._modifiers
        return unmodified or roles == {"state"}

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
            getter = Getter(is_member, fields, self._modifiers.get(key, []))
            self._getters[key] = self.program.register(getter).name
            if is_member:
                self._mark_fixed(field_id)
        return self._getters[key]

    def _mark_fixed(self, field_id: str) -> None:
        attribute = self.world.attribute(field_id)
        for thing in self.world.things.values():
            if hasattr(thing, f"{attribute}_field"):
                setattr(thing, f"{attribute}_fixed", self.is_fixed(thing, field_id))


def within(value: int, field: g.Field) -> int:
    if field.low is None or field.high is None:
        return value
    return field.low if value < field.low else field.high if value > field.high else value
