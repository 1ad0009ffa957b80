"""All that can ever happen in one mission, and perhaps more: what is left out cannot happen.

Facts are only ever added, starting from a bare table. So whatever is provided only by lines that
already need it is never provided.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.reach.atoms import (
    ANY_TEXT,
    EITHER,
    PLAYER,
    Atoms,
    union,
)
from questdeck_compiler.analysis.reach.facts import OutOfWork
from questdeck_compiler.analysis.reach.statements import Flow
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

if TYPE_CHECKING:
    from questdeck_compiler.analysis.reach.reasons import Reasons

# Statements looked at. A large game takes a fiftieth of this.
WORK = 1_000_000


class Reach:
    """If it is not `complete`, the work ran out, and every answer is "it may"."""

    def __init__(
        self,
        graph: g.Graph,
        mission: str | None,
        work: int = WORK,
        suppose: Callable[[Flow], None] | None = None,
    ) -> None:
        self.graph = graph
        self.mission = mission
        self.edition = Edition(graph, mission)
        self.atoms = Atoms(self.edition)
        self.flow = Flow(self.atoms, work)
        self.complete = True
        try:
            if suppose:
                suppose(self.flow)
            self.flow.play()
        except (OutOfWork, RecursionError):
            self.complete = False

    def may_lie_in(self, thing_key: str, zone_field_id: str) -> bool:
        piles = (pile for pile in self.flow.piles.values() if pile.field.id == zone_field_id)
        return not self.complete or any(pile.cards & self._bit(thing_key) for pile in piles)

    def possible_values(self, field_id: str) -> frozenset[str] | None:
        """The keys of the things, or the words, that a state field may hold besides nothing."""
        atoms, flow = self.atoms, self.flow
        fields = [field for field, _ in atoms.members.get(field_id, ())]
        fields += [atoms.variables[field_id]] if field_id in atoms.variables else []
        mask = flow.variables.get(field_id, 0) | union(flow.fields.get(field_id, ()))
        if not (self.complete and fields) or mask & (atoms.numbers | ANY_TEXT | EITHER):
            return None
        if any(field.role != "state" or field.type.name == "condition" for field in fields):
            return None
        keys = [
            f"{key}{n + 1}" if key == PLAYER else f"{key}#{n + 1}" if n else key
            for key in atoms.meanings(mask & atoms.all_things)
            for n in range(atoms.copies[key])
        ]
        return frozenset((*keys, *atoms.meanings(mask & atoms.words)))

    def enters_play(self, card_id: str) -> bool:
        """Whether it may do more than lie in the box, or untouched in one pile on the table."""
        return not self.complete or bool(self._used & self._bit(card_id))

    def why_not(self, card_id: str) -> str:
        """Sentences on why a card never enters play; none if it may."""
        return "" if self.enters_play(card_id) else self.reasons.of_card(card_id)

    @cached_property
    def reasons(self) -> Reasons:
        from questdeck_compiler.analysis.reach.reasons import Reasons

        return Reasons(self.flow, self.enters_play)

    @cached_property
    def _used(self) -> int:
        used, placed = self.flow.handled, 0
        for pile in self.flow.piles.values():
            used |= pile.cards if pile.is_owned or pile.field.in_play else pile.cards & placed
            placed |= pile.cards
        return used | placed & self.flow.visited

    def _bit(self, key: str) -> int:
        return self.atoms.things.get(PLAYER if key.startswith(PLAYER) else key.partition("#")[0], 0)


# For one graph at a time. Graphs are told apart by identity, since hashing one is slow.
_known: dict[str | None, Reach] = {}


def reach(graph: g.Graph, mission: str | None) -> Reach:
    if any(each.graph is not graph for each in _known.values()):
        _known.clear()
    if mission not in _known:
        _known[mission] = Reach(graph, mission)
    return _known[mission]
