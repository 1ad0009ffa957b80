"""What tells pieces apart on the board: a short label for each, and a colour for each seat."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, count

from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, holder
from questdeck_runtime.vm.world import World
from questdeck_workbench.presentation import is_position

# In the order of `data-seat` in the page's styles.
COLOURS = ("red", "blue", "green", "orange", "pink", "teal", "purple", "yellow")


def seat_colours(state: State, played: list[Thing | None]) -> list[int]:
    """The colour that is printed on whom a seat plays, or else the first that is free."""
    taken: dict[int, int] = {}
    for seat, thing in enumerate(played):
        for name in ("colour", "color") if thing else ():
            word = _printed(state, thing).get(name)
            if word in COLOURS and COLOURS.index(word) not in taken.values():
                taken[seat] = COLOURS.index(word)
    free = (at for at in count() if at not in taken.values())
    return [taken[s] if s in taken else next(free) % len(COLOURS) for s in range(len(played))]


def owner_of(state: State, piece: Thing, seats: dict[Thing, int]) -> int | None:
    """The seat that it is, or that holds it, or whose character is printed on it."""
    named = (each for each in _printed(state, piece).values() if isinstance(each, Thing))
    return next((seats[x] for x in (piece, holder(state.v, piece), *named) if x in seats), None)


@lru_cache(maxsize=8)
def labels(world: World) -> dict[str, str]:
    """By title, for all that can be on the board, so that no label changes during a game."""
    edition, board = world.edition, set(world.of_kind(world.edition.board_kind))
    kinds = {kind.id for place in board for kind in edition.lineage(place.kind)}
    titles: list[tuple[int, str]] = []
    for slot, field in world.slot_fields.items():
        owner = world.slot_owners[slot]
        if field.role == "state" and field.type.kind in kinds and is_position(world, slot):
            name = owner.title if owner else field.name.replace("-", " ")
            titles.append((0 if owner and (owner.acts or owner.seat is not None) else 1, name))
    piled = {z.field.type.item for z in world.zones.values() if z.owner in board}
    titles += ((2, thing.title) for item in piled if item for thing in world.of_kind(item.kind))
    words = {title: re.findall(r"\w[\w'’]*", title) or ["?"] for _, title in sorted(titles)}
    # A word that many titles begin with, such as an article, tells none of them apart.
    firsts = Counter(each[0] for each in words.values())
    found, used = {}, set[str]()
    for title, each in words.items():
        telling = each[1:] if firsts[each[0]] > 2 and each[1:] and each[1][0].isalpha() else each
        found[title] = next(x for x in _candidates(telling) if x.casefold() not in used)
        used.add(found[title].casefold())
    return found


def _candidates(words: list[str]) -> Iterator[str]:
    first, letters = words[0][0], "".join(words)[1:]
    yield from (first + word[0].upper() for word in reversed(words[1:]))
    yield from (first + letter for letter in letters)
    yield from (first + one + other for one, other in combinations(letters, 2))
    yield from (f"{first}{number}" for number in count(1))


def _printed(state: State, thing: Thing | None) -> dict[str, object]:
    world = state.machine.world
    fields = world.edition.fields_of(thing.kind).values() if thing else ()
    printed = (field for field in fields if field.role == "printed")
    return {field.name: getattr(thing, world.attribute(field.id)) for field in printed}
