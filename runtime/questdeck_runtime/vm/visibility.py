"""Which seats may see a card."""

from __future__ import annotations

from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.things import Thing, Zone, holder

EVERYONE = -1


def seen_by(state: Position, thing: Thing) -> int:
    """One bit for each seat. A card's own setting outranks its zone's."""
    seen: int | None = state.v[thing.seen]
    if seen is not None:
        return seen
    zone: Zone | None = state.v[thing.at]
    return EVERYONE if zone is None else audience(state, zone.field.visibility, zone.owner)


def audience(state: Position, visibility: str, owner: Thing | None) -> int:
    if visibility == "public":
        return EVERYONE
    if visibility == "hidden" or owner is None:
        return 0
    if owner.seat is None:
        owner = owner if owner.acts else holder(state.v, owner)
    if owner is not None and owner.seat is None:
        owner = state.machine.read(state, owner, "player")
    return 0 if owner is None or owner.seat is None else 1 << owner.seat
