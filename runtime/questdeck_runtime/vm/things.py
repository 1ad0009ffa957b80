"""The fixed objects that a game's state refers to. They never change once a game has begun."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from questdeck_runtime.graph import nodes as g

# A game's state is one flat list of immutable values, so copying it is one list copy.
Values = list[Any]
# The slot with one `Thing.bit` for each card in play, so that most cards need no second look.
IN_PLAY = 0
_MOST_REMEMBERED = 1000  # sets of cards in play, for each `InPlay`; one game sees a few dozen


class Handle:
    """Stands in a save as its `key`, which is made of stable ids."""

    __slots__ = ("key",)
    key: str

    def __repr__(self) -> str:
        return f"<{self.key}>"


class Thing(Handle):
    """One copy of a card, or a player, story or chapter.

    Its fields are attributes named by `World.attribute`. A printed field holds its value, a zone
    its `Zone`, and a field that changes in play the index of its slot in the state.
    """

    # fmt: off
    __slots__ = (
        "acts", "at", "back", "behaviours", "bit", "copies", "flavour", "kind", "kinds",
        "listeners", "origin", "seat", "seen", "title",
    )
    # fmt: on

    def __init__(self, key: str, title: str, lineage: list[g.Kind], origin: g.Origin) -> None:
        self.key = key
        self.title = title
        self.flavour: Any = ""  # a text, as play holds one
        self.origin = origin
        self.kind = lineage[-1].id
        self.kinds = frozenset(kind.id for kind in lineage)
        # Face down, cards with the same back cannot be told apart.
        self.back = next((kind for kind in reversed(lineage) if kind.own_back), lineage[0]).id
        self.copies: tuple[Thing, ...] = (self,)
        self.seat: int | None = None
        self.acts = False  # whether it can be `you`
        self.at = 0  # the slot of the zone it lies in
        self.seen = 0  # the slot of who has seen it, as bits by seat; None leaves it to the zone
        self.bit = 0  # none unless it has a trigger or a modifier
        self.listeners: dict[str, tuple[Listener, ...]] = {}
        self.behaviours = [kind.behaviour for kind in lineage]


class Zone(Handle):
    """A pile, hand or row. Its slot holds a tuple of things, the top one first."""

    def __init__(self, key: str, field: g.Field, slot: int, owner: Thing | None) -> None:
        self.key = key
        self.field = field
        self.slot = slot
        self.owner = owner
        self.in_play = field.in_play
        self.is_public = field.visibility == "public"
        self.actor = owner if owner is not None and owner.acts else None  # `you` on its cards


class Listener(Handle):
    """A trigger on one particular card, or on a rule."""

    def __init__(self, trigger: g.Trigger, thing: Thing | None, cause: Thing | str) -> None:
        self.key = f"trigger:{trigger.id}@{thing.key if thing else ''}"
        self.trigger = trigger
        self.thing = thing
        self.cause = cause
        self.test = ""  # the names of its generated functions
        self.run = ""


class Goal(Handle):
    """A condition that is judged later."""

    def __init__(self, deferred: g.Deferred, this: Thing | None) -> None:
        self.key = f"goal:{deferred.id}"
        self.deferred = deferred
        self.this = this
        self.test = ""


def bits_of(things: Iterable[Thing | None]) -> int:
    return sum({thing.bit for thing in things if thing is not None})


class InPlay(dict[int, tuple[Any, ...]]):
    """From the bits of the cards in play to the items that belong to those cards, or to no card."""

    def __init__(self, items: Iterable[tuple[Thing | None, Any]]) -> None:
        self._items = list(items)
        self.bits = bits_of(thing for thing, _ in self._items)

    def __missing__(self, playing: int) -> tuple[Any, ...]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        found = [item for thing, item in self._items if thing is None or thing.bit & playing]
        self[playing] = tuple(found)
        return self[playing]


def holder(v: Values, thing: Thing | None) -> Thing | None:
    """Who is `you` on this card: whoever owns the zone it is in, or else the card itself."""
    if thing is None:
        return None
    zone = v[thing.at]
    if zone is not None and zone.owner is not None:
        found: Thing | None = zone.owner if zone.owner.acts else holder(v, zone.owner)
        if found is not None:
            return found
    return thing if thing.acts else None
