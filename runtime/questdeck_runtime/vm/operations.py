"""What generated code calls: the built-in phrases on lists, zones, players and triggers."""

from __future__ import annotations

from collections.abc import Callable
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.things import IN_PLAY, Goal, Listener, Thing, Values, Zone, holder
from questdeck_runtime.vm.visibility import seen_by

Items = tuple[Any, ...]

_REMOVED_SINGLY = 500  # Each copies its zone, so many would take the square of their number.
_name_of_phase = itemgetter(0)


def first(items: Items) -> Any:
    return items[0] if items else None


def firsts(count: int, items: Items) -> Items:
    return items[:count] if count > 0 else ()


def nth(number: int, items: Items) -> Any:
    return items[number - 1] if 1 <= number <= len(items) else None


def position(item: object, items: Items) -> int:
    return items.index(item) + 1 if item in items else 0


def distinct(items: Items) -> Items:
    if len(items) < 2:
        return items
    found: dict[object, object] = {}
    for item in items:
        found.setdefault(item.copies[0] if isinstance(item, Thing) else item, item)
    return tuple(found.values())


def just(item: object) -> Items:
    return () if item is None else (item,)


def without(items: Items, unwanted: Items) -> Items:
    if not (items and unwanted):
        return items
    barred = set(unwanted)
    return items if barred.isdisjoint(items) else tuple(filterfalse(barred.__contains__, items))


def of_kind(kind: str, things: Items) -> Items:
    return tuple([thing for thing in things if kind in thing.kinds])


def offers(option: object, items: Items) -> list[tuple[object, object]]:
    return [(option, item) for item in items]


def in_words(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(in_words, value))
    return value.replace("-", " ") if type(value) is str else value


def is_a(thing: Thing | None, kind: str) -> bool:
    return thing is not None and kind in thing.kinds


def same_card(one: Thing | None, other: Thing | None) -> bool:
    return one is not None and other is not None and one.copies is other.copies


def has_copy(card: Thing, items: Items) -> bool:
    return any(map(items.__contains__, card.copies))


def owner(v: Values, thing: Thing) -> Thing | None:
    zone: Zone | None = v[thing.at]
    return zone.owner if zone else None


def in_play(v: Values, thing: Thing) -> bool:
    zone = v[thing.at]
    return zone is not None and zone.in_play


def face_up(v: Values, thing: Thing) -> bool:
    seen, zone = v[thing.seen], v[thing.at]
    return bool(zone is None or zone.is_public if seen is None else seen == -1)


def knows(s: Position, player: Thing, thing: Thing) -> bool:
    return bool(seen_by(s, thing) >> (player.seat or 0) & 1)


def remove(v: Values, things: Items) -> None:
    if len(things) > _REMOVED_SINGLY:
        for zone in {v[thing.at] for thing in things} - {None}:
            v[zone.slot] = without(v[zone.slot], things)
        for thing in things:
            if thing.bit:
                v[IN_PLAY] &= ~thing.bit
            v[thing.at] = v[thing.seen] = None
        return
    for thing in things:
        zone = v[thing.at]
        if zone is not None:
            held = v[zone.slot]
            if held[0] is thing:
                v[zone.slot] = held[1:]
            else:
                index = held.index(thing)
                v[zone.slot] = held[:index] + held[index + 1 :]
            if zone.in_play and thing.bit:
                v[IN_PLAY] &= ~thing.bit
        v[thing.at] = v[thing.seen] = None


def move(v: Values, things: Items, zone: Zone, index: int | None) -> None:
    if not things:
        return
    slot = zone.slot
    if len(things) > 1:
        things = tuple(dict.fromkeys(things))  # A card named twice is still one card.
    remove(v, things)
    held = v[slot]
    v[slot] = held + things if index is None else held[:index] + things + held[index:]
    for thing in things:
        v[thing.at] = zone
        if zone.in_play and thing.bit:
            v[IN_PLAY] |= thing.bit


def set_seen(v: Values, things: Items, seats: int | None) -> None:
    for thing in things:
        v[thing.seen] = seats


def show(s: Position, things: Items, player: Thing) -> None:
    for thing in things:
        s.v[thing.seen] = seen_by(s, thing) | 1 << (player.seat or 0)


def players_from(s: Position, player: Thing) -> Items:
    players = s.machine.world.players
    return players[player.seat :] + players[: player.seat]


def beside(s: Position, player: Thing, step: int) -> Thing:
    players = s.machine.world.players
    return players[(players.index(player) + step) % len(players)]


def during(s: Position, name: str) -> bool:
    return name in map(_name_of_phase, s.phases)


def recall(s: Position, definition: Callable[..., Any], you: Thing | None) -> Any:
    """Nothing changes while one question is answered, so a definition is worked out just once."""
    assert s.memory is not None
    key = (definition, you)
    if key in s.memory:
        return s.memory[key]
    answer = s.memory[key] = definition(s, s.v, you, None)
    return answer


def holds(s: Position, you: Thing | None, goal: Goal) -> bool:
    return bool(s.machine.program.names[goal.test](s, s.v, you, None, goal.this))


def current_chapter(s: Position) -> Thing | None:
    chapter = s.chapter
    return s.machine.world.things[f"chapter:{chapter.id}"] if chapter else None


def will_roll(s: Position, rolls: Items) -> None:
    s.rolls += rolls


def will(s: Position, what: str, items: Items) -> None:
    s.script += tuple((what, item) for item in items)


def will_default(s: Position, texts: Items) -> None:
    s.fallback = texts


def addressed(things: Items, moment: str) -> Items:
    if len(things) < 2:
        return things[0].listeners.get(moment, ()) if things else ()
    return tuple([each for thing in things for each in thing.listeners.get(moment, ())])


def next_listener(
    s: Position, queue: tuple[Listener, ...], heard_by: str, you: Thing | None, arguments: Items
) -> tuple[Listener | None, tuple[Listener, ...], Thing | None]:
    """The next trigger to run, those still waiting, and who `you` is in it.

    Each is judged when its turn comes, since the one before may have taken it out of play.
    """
    v, names = s.v, s.machine.program.names
    for index, listener in enumerate(queue):
        who, thing = you, listener.thing
        if thing is not None and heard_by != "addressee":
            if not v[IN_PLAY] & thing.bit:
                continue
            who = v[thing.at].actor or holder(v, thing) or you
            if heard_by == "you" and who is not you:
                continue
        if not listener.test or names[listener.test](s, v, who, None, thing, *arguments):
            return listener, queue[index + 1 :], who
    return None, (), None


def responds(s: Position, thing: Thing, moment: str, you: Thing | None, arguments: Items) -> bool:
    queue = thing.listeners.get(moment)
    return queue is not None and next_listener(s, queue, "addressee", you, arguments)[0] is not None
