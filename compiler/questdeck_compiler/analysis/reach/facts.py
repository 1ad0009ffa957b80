"""What is known to be possible so far, and the routines to look at again when that grows."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any

from questdeck_compiler.analysis.reach.atoms import NOTHING, Atoms, FieldKey, Groups, union
from questdeck_runtime.graph import nodes as g

Locals = dict[str, int]
# Deeper than this, a routine's answer is waited for, to keep Python's stack short.
_DEEPEST = 12
# Numbers that still grow after this many rounds are taken to grow without end.
_ROUNDS = 5
_IN_PLAY, _OWNERS = "in play", "owners"


class OutOfWork(Exception):
    """The limit was reached, so the facts are incomplete and prove nothing."""


class Routine:
    """An action, trigger, chapter or value, with all that it has been called with."""

    __slots__ = ("given", "look", "looks", "result", "subject", "waiting")

    def __init__(self, look: Callable[[Any, Locals], int], subject: Any, given: Locals) -> None:
        self.look = look
        self.subject = subject
        self.given = given
        self.result = self.looks = 0
        self.waiting = False


class Pile:
    """Every zone of one name."""

    __slots__ = ("bit", "cards", "field", "is_owned", "owners")

    def __init__(self, field: g.Field, is_owned: bool, atoms: Atoms) -> None:
        self.field = field
        self.is_owned = is_owned
        self.cards = 0
        self.owners = 0  # those whose zone may be handed a card
        self.bit = atoms.new(self)
        atoms.vague |= self.bit if is_owned else 0


class Facts:
    """Once they are `final`, routines may still be followed, but change no fact."""

    def __init__(self, atoms: Atoms, work: int) -> None:
        self.atoms = atoms
        self.work = work
        self.final = False
        self.fields: dict[str, Groups] = {name: dict(each) for name, each in atoms.initial.items()}
        self.variables: dict[str, int] = {}
        self.piles: dict[int, Pile] = {}  # by the identity of their declaration
        self.in_play = 0
        self.handled = 0  # drawn, picked, addressed, put somewhere, or kept in a variable
        self.visited = 0  # gone through by a `for each`
        self.left: set[str] = set()  # phases
        self.begun: set[str] = set()  # phases
        self._growths: dict[FieldKey, int] = defaultdict(int)
        self.forget_routines()
        for field in atoms.variables.values():
            if field.role == "zone":
                self.piles[id(field)] = Pile(field, False, atoms)
            elif field.role != "value":
                chosen = atoms.anything(field.type) if field.role == "setting" else 0
                self.variables[field.id] = atoms.constant(field.initial, field.type) | chosen
                self.handled |= self.variables[field.id] if field.type.name == "thing" else 0
        for declarations in atoms.members.values():
            for field, _ in declarations:
                if field.role == "zone":
                    self.piles[id(field)] = Pile(field, True, atoms)
        self._owned = [pile for pile in self.piles.values() if pile.is_owned]
        self.zones = union(pile.bit for pile in self.piles.values())

    def forget_routines(self) -> None:
        self.routines: dict[Hashable, Routine] = {}
        self.current: Routine | None = None
        self.statement: g.Statement | None = None  # in hand, if each run of it gets here once
        self._readers: dict[Hashable, dict[Routine | None, None]] = defaultdict(dict)
        # By field, and then by a reader and the things that it asked about: what it was told.
        self._told: dict[str, dict[tuple[Routine | None, int], int]] = defaultdict(dict)
        self._fresh: deque[Routine] = deque()
        # Due for another look: actions, then all else but chapters, then chapters.
        self._stale: list[deque[Routine]] = [deque(), deque(), deque()]
        self._depth = 0

    def settle(self) -> None:
        """New routines go first, so that each second look takes in as much as it can."""
        while True:
            while self._fresh:
                self._look_at(self._fresh.popleft())
            if (batch := next(filter(None, self._stale), None)) is None:
                return
            self._fresh += batch
            batch.clear()

    def _postpone(self, routine: Routine) -> None:
        routine.waiting, subject = True, routine.subject
        if type(subject) is g.Chapter:
            is_led_to = self.current is not None and type(self.current.subject) is g.Chapter
            (self._fresh if is_led_to else self._stale[2]).append(routine)
        elif not routine.looks:
            self._fresh.append(routine)
        else:
            is_action = type(subject) is str or (type(subject) is g.Procedure and not subject.pure)
            self._stale[0 if is_action else 1].append(routine)

    def enter(
        self,
        key: Hashable,
        look: Callable[[Any, Locals], int],
        subject: object,
        given: Locals,
        answers: bool = False,
    ) -> int:
        """Note that a routine may run with these values, and give what it may answer so far."""
        routine = self.routines.get(key)
        if routine is None:
            routine = self.routines[key] = Routine(look, subject, given)
            if answers and self._depth < _DEEPEST:
                self._look_at(routine)
            else:
                self._postpone(routine)
        elif self.widen(routine.given, given, routine.looks > _ROUNDS) and not routine.waiting:
            self._postpone(routine)
        if answers:
            self._readers[routine][self.current] = None
        return routine.result

    def widen(self, known: Locals, more: Locals, boldly: bool) -> bool:
        """Add to the names that `known` has, and say whether any grew."""
        grew = False
        for name, value in more.items():
            old = known.get(name)
            if old is not None and value & ~old:
                known[name] = self.atoms.numbers.widened(old, value) if boldly else old | value
                grew = True
        return grew

    def depend_on(self, fact: Hashable) -> None:
        self._readers[fact][self.current] = None

    def is_read(self, field_id: str) -> bool:
        return field_id in self._told or (False, field_id) in self._readers

    def changed(self, fact: Hashable) -> None:
        for routine in self._readers.get(fact, ()):
            if routine is not None and not routine.waiting:
                self._postpone(routine)

    def playing(self) -> int:
        self.depend_on(_IN_PLAY)
        return self.in_play

    def put(self, cards: int, pile: Pile) -> None:
        if (new := cards & self.atoms.all_things & ~pile.cards) and not self.final:
            pile.cards |= new
            self.changed(pile)
            self.changed(Pile)
            if pile.is_owned:
                self.changed(_OWNERS)
            if pile.field.in_play and new & ~self.in_play:
                self.in_play |= new
                self.changed(_IN_PLAY)

    def put_everywhere(self, cards: int) -> None:
        """In every zone that is for their kind."""
        for pile in self.piles.values():
            kind = pile.field.type.item.kind if pile.field.type.item else ""
            self.put(cards & self.atoms.kinds.get(kind, cards), pile)
            owners = self.atoms.members.get(pile.field.id, ())
            self.open(pile, union(things for field, things in owners if field is pile.field))

    def open(self, pile: Pile, owners: int) -> None:
        if owners & ~pile.owners and not self.final:
            pile.owners |= owners
            self.changed(_OWNERS)
            self.changed(pile)
            self.changed(Pile)

    def piles_with(self, cards: int) -> list[Pile]:
        self.depend_on(Pile)
        return [pile for pile in self.piles.values() if pile.cards & cards]

    def holders(self, cards: int) -> int:
        """Who may be `you` on these cards."""
        return self.enter(("holders", cards), self._holders, cards, {}, True)

    def _holders(self, cards: int, _: Locals) -> int:
        above = newest = cards
        self.depend_on(_OWNERS)
        while newest:
            newest = union([pile.owners for pile in self._owned if pile.cards & newest]) & ~above
            above |= newest
        return above & self.atoms.actors | NOTHING

    def leave(self, phase: str) -> None:
        if phase not in self.left and not self.final:
            self.left.add(phase)
            self.changed(("phase", phase))

    def begin(self, phase: str) -> None:
        if phase not in self.begun and not self.final:
            self.begun.add(phase)
            self.changed(("phase", phase))

    def is_begun(self, phase: str) -> bool:
        self.depend_on(("phase", phase))
        return phase in self.begun

    def is_left(self, phase: str) -> bool:
        self.depend_on(("phase", phase))
        return phase in self.left

    def held(self, key: FieldKey, owners: int = -1) -> int:
        """All that a stored field may hold so far."""
        if not key[0]:
            return self.variables.get(key[1], 0)
        groups = self.fields.get(key[1], {})
        return union([value for value, things in groups.items() if things & owners])

    def watched(self, name: str, owners: int) -> int:
        """What these things may hold in a field. The routine is looked at again if that grows."""
        values = self._told[name][self.current, owners] = self.held((True, name), owners)
        return values

    def hastened(self, key: FieldKey, value: int) -> int:
        """What to store for a value that is worked out, and so may grow with the field itself."""
        if value & self.atoms.numbers.all and value & ~(old := self.held(key)):
            self._growths[key] += 1
            if self._growths[key] > _ROUNDS:
                return self.atoms.numbers.widened(old, value)
        return value

    def set_variable(self, name: str, value: int) -> None:
        if value & ~self.variables[name] and not self.final:
            self.variables[name] |= value
            self.changed((False, name))

    def set_member(self, name: str, owners: int, value: int) -> None:
        groups = self.fields[name]
        for known, things in groups.items():
            if not value & ~known:
                owners &= ~things
        if owners and value and not self.final:
            for known in [
                k for k, things in groups.items() if not (k & ~value or things & ~owners)
            ]:
                del groups[known]
            groups[value] = groups.get(value, 0) | owners
            self.changed((True, name))
            for (routine, asked), told in self._told.get(name, {}).items():
                if asked & owners and value & ~told and routine and not routine.waiting:
                    self._postpone(routine)

    def _look_at(self, routine: Routine) -> None:
        if self.work < 0:
            raise OutOfWork
        self.work -= 1
        routine.looks += 1
        routine.waiting = False
        before = self.current, self.statement
        self.current, self.statement = routine, None
        self._depth += 1
        result = routine.look(routine.subject, dict(routine.given))
        self._depth -= 1
        self.current, self.statement = before
        if result & ~routine.result:
            if routine.looks > 2 * _ROUNDS:
                result = self.atoms.numbers.widened(routine.result, result)
            routine.result |= result
            self.changed(routine)
