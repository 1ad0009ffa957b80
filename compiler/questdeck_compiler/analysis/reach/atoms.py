"""Sets of values as bit masks: one bit for each card, word, zone and range of numbers.

All copies of a card share a bit, as do all players, and all zones of one name. A list is the set
of its possible items, plus `LIST`. The empty mask says that no value is ever worked out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

NOTHING, YES, NO, ANY_NUMBER, ANY_TEXT, LIST, NESTED = (1 << place for place in range(7))
EITHER = YES | NO
PLAYER = "player:"
# A field's possible values, each with the things that may have it.
Groups = dict[int, int]


def union(masks: Iterable[int]) -> int:
    total = 0
    for mask in masks:
        total |= mask
    return total


def is_single(mask: int) -> bool:
    return mask & (mask - 1) == 0 and mask != 0


def listed(items: int) -> int:
    return items | LIST | (NESTED if items & LIST else 0)


def items_of(mask: int) -> int:
    return mask if mask & NESTED else mask & ~LIST


class Atoms:
    """The bits of one edition, and all about its things that never changes."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self._meanings: list[Any] = [None, True, False, (-inf, inf), None, None, None]
        self._constants: dict[object, int] = {}
        self.numbers, self.words = ANY_NUMBER, 0
        self.vague = ANY_NUMBER | ANY_TEXT | LIST | NESTED  # bits that stand for several values
        self.things: dict[str, int] = {}
        self.copies: dict[str, int] = {}
        self.kinds: dict[str, int] = dict.fromkeys(edition.kinds, 0)
        self.variables = dict(edition.fields)
        self.members: dict[str, list[tuple[g.Field, int]]] = {}  # declarations, and who has each
        self.initial: dict[str, Groups] = {}
        self.triggers: dict[str, list[tuple[g.Trigger, int]]] = {}  # no bearers on a rule
        self.modifiers: dict[tuple[bool, str], list[tuple[g.Modifier, int]]] = {}
        self._stated: dict[str, dict[int, g.Expression]] = {}
        self._exactly: dict[str, int] = {}
        self._add_things()
        self._add_fields()
        self.all_things = union(self.things.values())
        self.actors = self.kinds.get(edition.you, 0)
        for rule in edition.rules.values():
            self._add_behaviour(rule.behaviour, 0)
        for kind in edition.kinds.values():
            if self.kinds[kind.id]:
                self._add_behaviour(kind.behaviour, self.kinds[kind.id])

    def new(self, meaning: object) -> int:
        self._meanings.append(meaning)
        return 1 << len(self._meanings) - 1

    def meanings(self, mask: int) -> Iterator[Any]:
        while mask:
            place = mask.bit_length() - 1
            mask ^= 1 << place
            yield self._meanings[place]

    def plain(self, value: bool | int | str | None) -> int:
        if value is None or isinstance(value, bool):
            return NOTHING if value is None else YES if value else NO
        if isinstance(value, int):
            return self.between(value, value)
        if value not in self._constants:
            self._constants[value] = self.new(value)
            self.words |= self._constants[value]
        return self._constants[value]

    def between(self, low: float | None, high: float | None) -> int:
        span = (-inf if low is None else low, inf if high is None else high)
        if span not in self._constants:
            bit = self._constants[span] = self.new(span)
            self.numbers |= bit
            self.vague |= bit if span[0] != span[1] else 0
        return self._constants[span]

    def hull(self, mask: int) -> tuple[float, float]:
        if mask & ANY_NUMBER or not mask & self.numbers:
            return -inf, inf
        lows, highs = zip(*self.meanings(mask & self.numbers), strict=True)
        return min(lows), max(highs)

    def clamped(self, mask: int, field: g.Field) -> int:
        if field.low is None or field.high is None or not mask & self.numbers:
            return mask
        low, high = self.hull(mask)
        inside = field.low <= low and high <= field.high
        return mask if inside else self.between(field.low, field.high)

    def constant(self, value: g.Expression | None, of: g.Type) -> int:
        if isinstance(value, g.Constant):
            return self.plain(value.value)
        if isinstance(value, g.Named):
            return self.things.get(value.id, 0)
        if isinstance(value, g.Items):
            return listed(union(self.constant(item, of) for item in value.items))
        return LIST if of.name == "list" else NOTHING

    def anything(self, of: g.Type) -> int:
        """Whatever a setting of this type may be given."""
        if of.name == "thing":
            return self.kinds.get(of.kind, self.all_things)
        if of.words:
            return union(map(self.plain, of.words))
        return {"number": ANY_NUMBER, "flag": EITHER}.get(of.name, ANY_TEXT)

    def _add_things(self) -> None:
        edition = self.edition
        self._add_thing(PLAYER, "player", (), edition.players[1])
        usual = {kind: edition.fields_of(kind).get("copies") for kind in edition.kinds}
        for card in edition.cards.values():
            declared = usual[card.kind]
            count = declared.initial if declared else None
            count = next((each.value for each in card.properties if each.name == "copies"), count)
            if total := int(count.value or 0) if isinstance(count, g.Constant) else 1:
                bit = self._add_thing(card.id, card.kind, card.properties, total)
                self._add_behaviour(card.behaviour, bit)
        for story in edition.stories.values():
            self.variables |= {field.id: field for field in story.variables}
            if story.chapters and not story.stands_alone:
                self._add_story(story)

    def _add_story(self, story: g.Story) -> None:
        key, origin = f"story:{story.id}", story.origin
        opening = g.Property(origin, "opening", g.Named(f"chapter:{story.chapters[0].id}"))
        bit = self._add_thing(key, "story", (*story.properties, opening), 1)
        self._add_behaviour(story.behaviour, bit)
        parent = g.Property(origin, "story", g.Named(key))
        for chapter in story.chapters:
            label = g.Property(origin, "label", g.Constant(chapter.label))
            stated = (*chapter.properties, parent, label)
            self._add_thing(f"chapter:{chapter.id}", "chapter", stated, 1)

    def _add_thing(self, key: str, kind: str, stated: Iterable[g.Property], copies: int) -> int:
        bit = self.things[key] = self.new(key)
        self.copies[key] = copies
        self.vague |= bit if copies > 1 else 0
        self._exactly[kind] = self._exactly.get(kind, 0) | bit
        for each in stated:
            self._stated.setdefault(each.name, {})[bit] = each.value
        return bit

    def _add_fields(self) -> None:
        owners: dict[int, tuple[g.Field, int]] = {}
        for kind, things in self._exactly.items():
            for each in self.edition.lineage(kind):
                self.kinds[each.id] |= things
            for field in self.edition.fields_of(kind).values():
                owners[id(field)] = field, owners.get(id(field), (field, 0))[1] | things
        for field, things in owners.values():
            self.members.setdefault(field.id, []).append((field, things))
            groups = self.initial.setdefault(field.id, {})
            if field.role == "printed":
                stated = self._stated.get(field.id, {})
                values = {bit: self.constant(stated[bit], field.type) for bit in stated}
                if field.id == "seat":
                    values[self.things[PLAYER]] = self.between(1, self.edition.players[1])
                for bit, value in values.items():
                    if bit & things:
                        groups[value] = groups.get(value, 0) | bit
                        things ^= bit
            if things and field.role in ("printed", "state"):
                value = self.constant(field.initial, field.type)
                groups[value] = groups.get(value, 0) | things

    def _add_behaviour(self, behaviour: g.Behaviour, bearers: int) -> None:
        for trigger in behaviour.triggers:
            self.triggers.setdefault(trigger.moment, []).append((trigger, bearers))
        for modifier in behaviour.modifiers:
            target = modifier.target
            key = (True, target.field) if isinstance(target, g.Member) else (False, target.id)
            self.modifiers.setdefault(key, []).append((modifier, bearers))
