"""Sets of values as bit masks: one bit for each card, word, zone and stretch of numbers.

All copies of a card share a bit, as do all players, and all zones of one name. A list is the set
of its possible items, plus `LIST`, plus `REPEATS` if one thing may be in it twice. The empty mask
says that no value is ever worked out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from questdeck_compiler.analysis.reach.numbers import Numbers
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

_FIXED = 7
NOTHING, YES, NO, ANY_TEXT, LIST, REPEATS, NESTED = (1 << place for place in range(_FIXED))
EITHER = YES | NO
PLAYER = "player:"
# A field's possible values, each with the things that may have it.
Groups = dict[int, int]
# A field, as whether things have it (or else the table), and its id.
FieldKey = tuple[bool, str]


def field_key(place: g.Variable | g.Member) -> FieldKey:
    return (True, place.field) if isinstance(place, g.Member) else (False, place.id)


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
    return mask if mask & NESTED else mask & ~(LIST | REPEATS)


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


class Atoms:
    """The bits of one edition, and all about its things that never changes."""

    def __init__(self, edition: Edition, written: Iterable[int]) -> None:
        """`written` has the numbers that the game mentions."""
        self.edition = edition
        self.numbers = numbers = Numbers(written, _FIXED)
        self._meanings: list[Any] = [None] * numbers.all.bit_length()
        self._words: dict[str, int] = {}
        self.words = 0
        # The bits that stand for several values.
        self.vague = numbers.wide | ANY_TEXT | LIST | REPEATS | NESTED
        self.things: dict[str, int] = {}
        self.copies: dict[str, int] = {}
        self.kinds: dict[str, int] = dict.fromkeys(edition.kinds, 0)
        self.variables = dict(edition.fields)
        self.members: dict[str, list[tuple[g.Field, int]]] = {}  # declarations, and who has each
        self.initial: dict[str, Groups] = {}
        self.triggers: dict[str, list[tuple[g.Trigger, int]]] = {}  # no bearers on a rule
        self.modifiers: dict[FieldKey, list[tuple[g.Modifier, int]]] = {}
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
        self.modified: dict[str, int] = {}  # by field, the things that a modifier may touch
        for (is_member, name), each in self.modifiers.items():
            if is_member:
                yours = g.Member(g.Local(g.YOU), name)
                only_yours = all(modifier.target == yours for modifier, _ in each)
                self.modified[name] = self.actors if only_yours else self.all_things

    def new(self, meaning: object) -> int:
        self._meanings.append(meaning)
        return 1 << len(self._meanings) - 1

    def meanings(self, mask: int) -> Iterator[Any]:
        while mask:
            place = mask.bit_length() - 1
            mask ^= 1 << place
            yield self._meanings[place]

    def plain(self, value: bool | int | str | None) -> int:
        if type(value) is int:
            return self.numbers.only(value)
        if not isinstance(value, str):
            return NOTHING if value is None else YES if value else NO
        if value not in self._words:
            self._words[value] = self.new(value)
            self.words |= self._words[value]
        return self._words[value]

    def fields_called(self, key: FieldKey) -> list[g.Field]:
        if key[0]:
            return [field for field, _ in self.members.get(key[1], ())]
        return [self.variables[key[1]]] if key[1] in self.variables else []

    def thing(self, key: str) -> int:
        """By the interpreter's key, which tells seats and copies apart."""
        return self.things.get(PLAYER if key.startswith(PLAYER) else key.partition("#")[0], 0)

    def first_values(self, key: FieldKey, owners: int = -1) -> int:
        if key[0]:
            groups = self.initial.get(key[1], {})
            return union(value for value, things in groups.items() if things & owners)
        return union(self.constant(each.initial, each.type) for each in self.fields_called(key))

    def count(self, things: int) -> int:
        """How many there are of these at most, with all their copies."""
        things &= self.all_things
        several = things & self.vague
        return (things ^ several).bit_count() + sum(
            map(self.copies.__getitem__, self.meanings(several))
        )

    def constant(self, value: g.Expression | None, of: g.Type) -> int:
        if isinstance(value, g.Constant):
            return self.plain(value.value)
        if isinstance(value, g.Named):
            return self.things.get(value.id, 0)
        if isinstance(value, g.Items):
            return listed(union(self.constant(item, of) for item in value.items)) | REPEATS
        return LIST if of.name == "list" else NOTHING

    def anything(self, of: g.Type) -> int:
        """Whatever is of this type, leaving out zones and conditions."""
        if of.name == "thing":
            return self.kinds.get(of.kind, self.all_things)
        if of.name == "list" and of.item:
            return listed(self.anything(of.item)) | REPEATS
        words = union(map(self.plain, of.words))
        return {"number": self.numbers.all | words, "flag": EITHER}.get(of.name, words or ANY_TEXT)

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
                    values[self.things[PLAYER]] = self.numbers.between(1, self.edition.players[1])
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
            self.modifiers.setdefault(field_key(modifier.target), []).append((modifier, bearers))
