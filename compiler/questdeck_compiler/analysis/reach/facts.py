"""What is known to be possible so far, and the routines to look at again when that grows."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any

from questdeck_compiler.analysis.reach.atoms import ANY_NUMBER, NOTHING, Atoms, Groups, union
from questdeck_runtime.graph import nodes as g

Locals = dict[str, int]
# Deeper than this, a routine's answer is waited for, to keep Python's stack short.
_DEEPEST = 12
_IN_PLAY = "in play"


class OutOfWork(Exception):
    """The limit was reached, so the facts are incomplete and prove nothing."""


class Routine:
    """An action, trigger, chapter or value, with all that it has been called with."""

    __slots__ = ("given", "look", "result", "subject", "waiting")

    def __init__(self, look: Callable[[Any, Locals], int], subject: Any, given: Locals) -> None:
        self.look = look
        self.subject = subject
        self.given = given
        self.result = 0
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
    def __init__(self, atoms: Atoms, work: int) -> None:
        self.atoms = atoms
        self.work = work
        self.fields: dict[str, Groups] = {name: dict(each) for name, each in atoms.initial.items()}
        self.variables: dict[str, int] = {}
        self.piles: dict[int, Pile] = {}  # by the identity of their declaration
        self.in_play = 0
        self.handled = 0  # drawn, picked, addressed, put somewhere, or kept in a variable
        self.visited = 0  # gone through by a `for each`
        self.routines: dict[Hashable, Routine] = {}
        self.current: Routine | None = None
        self._readers: dict[Hashable, dict[Routine | None, None]] = defaultdict(dict)
        self._fresh: deque[Routine] = deque()
        self._stale: deque[Routine] = deque()
        self._depth = 0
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
        self.zones = union(pile.bit for pile in self.piles.values())

    def settle(self) -> None:
        """New routines go first, so that each second look takes in as much as it can."""
        while self._fresh or self._stale:
            self._look_at((self._fresh or self._stale).popleft())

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
                routine.waiting = True
                self._fresh.append(routine)
        elif self.widen(routine.given, given) and not routine.waiting:
            routine.waiting = True
            self._stale.append(routine)
        if answers:
            self._readers[routine][self.current] = None
        return routine.result

    def widen(self, known: Locals, more: Locals) -> bool:
        """Add to the names that `known` has. A second number makes it any, to finish sooner."""
        grew, numbers = False, self.atoms.numbers
        for name, value in more.items():
            old = known.get(name)
            if old is not None and (new := value & ~old):
                if new & numbers and old & numbers:
                    new = (new & ~numbers | ANY_NUMBER) & ~old
                if new:
                    known[name], grew = old | new, True
        return grew

    def depend_on(self, fact: Hashable) -> None:
        self._readers[fact][self.current] = None

    def is_read(self, field_id: str) -> bool:
        return (True, field_id) in self._readers or (False, field_id) in self._readers

    def changed(self, fact: Hashable) -> None:
        for routine in self._readers.get(fact, ()):
            if routine is not None and not routine.waiting:
                routine.waiting = True
                self._stale.append(routine)

    def playing(self) -> int:
        self.depend_on(_IN_PLAY)
        return self.in_play

    def put(self, cards: int, pile: Pile) -> None:
        if new := cards & self.atoms.all_things & ~pile.cards:
            pile.cards |= new
            self.changed(pile)
            self.changed(Pile)
            if pile.field.in_play and new & ~self.in_play:
                self.in_play |= new
                self.changed(_IN_PLAY)

    def open(self, pile: Pile, owners: int) -> None:
        if owners & ~pile.owners:
            pile.owners |= owners
            self.changed(pile)
            self.changed(Pile)

    def piles_with(self, cards: int) -> list[Pile]:
        self.depend_on(Pile)
        return [pile for pile in self.piles.values() if pile.cards & cards]

    def holders(self, cards: int) -> int:
        """Who may be `you` on these cards."""
        above = newest = cards
        while newest:
            newest = union(pile.owners for pile in self.piles_with(newest)) & ~above
            above |= newest
        return above & self.atoms.actors | NOTHING

    def set_variable(self, name: str, value: int) -> None:
        if value & ~self.variables[name]:
            self.variables[name] |= value
            self.changed((False, name))

    def set_member(self, name: str, owners: int, value: int) -> None:
        groups = self.fields[name]
        for known, things in groups.items():
            if not value & ~known:
                owners &= ~things
        if owners and value:
            for known in [
                k for k, things in groups.items() if not (k & ~value or things & ~owners)
            ]:
                del groups[known]
            groups[value] = groups.get(value, 0) | owners
            self.changed((True, name))

    def _look_at(self, routine: Routine) -> None:
        if self.work < 0:
            raise OutOfWork
        self.work -= 1
        before, self.current, routine.waiting = self.current, routine, False
        self._depth += 1
        result = routine.look(routine.subject, dict(routine.given))
        self._depth -= 1
        self.current = before
        if result & ~routine.result:
            routine.result |= result
            self.changed(routine)
