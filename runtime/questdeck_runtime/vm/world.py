"""Lays an edition out for a number of players: its things, and a slot for all that can change."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import has_markup
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.markup import Spliced, unplayed
from questdeck_runtime.vm.things import (
    IN_PLAY,
    Goal,
    Handle,
    Listener,
    Thing,
    Values,
    Zone,
    bits_of,
)

# Far more than any box holds, and few enough to lay out at once.
MOST_THINGS = 200_000
# Each has a binary digit of its own, so together they take room by the square of their number.
MOST_WITH_BEHAVIOUR = 20_000
# A field's value or slot; its declaration; and whether it is printed and no modifier can touch it.
_SUFFIXES = ("", "_field", "_fixed")


class World:
    def __init__(self, edition: Edition, players: int, settings: Mapping[str, Any]) -> None:
        self.edition = edition
        self.initial: Values = [0]  # IN_PLAY
        self.slots: dict[str, int] = {}  # by stable key
        self.slot_fields: dict[int, g.Field] = {}
        self.slot_owners: dict[int, Thing | None] = {}
        self.card_slots: list[int] = []  # those that can hold a thing
        self.handles: dict[str, Handle] = {}
        self.things: dict[str, Thing] = {}
        self.zones: dict[str, Zone] = {}
        self.players: tuple[Thing, ...] = ()
        self.variables = dict(edition.fields)
        self.members: dict[str, list[g.Field]] = {}  # a name may be declared by several kinds
        self.listeners: dict[str, tuple[Listener, ...]] = {}
        self._attributes: dict[str, str] = {}
        self._of_kind: dict[str, tuple[Thing, ...]] = {}
        if "player" in edition.kinds and edition.layers[0].role == "prelude":
            self._make_things(players)
            self._make_listeners()
        # Each thing's two slots come first: its zone, and who has seen it.
        self.seen_slots = slice(2, 2 * len(self.things) + 1, 2)
        for story in edition.stories.values():
            self.variables |= {field.id: field for field in story.variables}
        for field in self.variables.values():
            self._lay_out(field.id, field, None)
        for name, value in settings.items():
            slot, self.initial[slot] = self.setting(name, value)

    def attribute(self, field_id: str) -> str:
        """Numbered, so that no name from the content is ever part of generated code."""
        return self._attributes.setdefault(field_id, f"a{len(self._attributes)}")

    def of_kind(self, kind: str) -> tuple[Thing, ...]:
        if kind not in self._of_kind:
            self._of_kind[kind] = tuple(t for t in self.things.values() if kind in t.kinds)
        return self._of_kind[kind]

    def note_what_is_in_play(self, v: Values) -> None:
        """Needed after zones are filled other than by `move`."""
        zones = (zone for zone in self.zones.values() if zone.in_play)
        v[IN_PLAY] = bits_of(thing for zone in zones for thing in v[zone.slot])

    def named(self, key: str) -> Thing:
        """A kind's default or a mission can take away every copy of a card that rules name."""
        if key not in self.things:
            raise RuleError(
                f"The game needs `{key}`, but has no copy of it.",
                self.edition.cards[key].origin if key in self.edition.cards else None,
            )
        return self.things[key]

    def constant(self, value: g.Expression | None, value_type: g.Type) -> Any:
        match value:
            case g.Constant():
                return value.value
            case g.Named():
                return self.named(value.id)
            case g.Items():
                return tuple(self.constant(item, value_type) for item in value.items)
        return () if value_type.name == "list" else None

    def _slot(self, value: object) -> int:
        self.initial.append(value)
        return len(self.initial) - 1

    def _lay_out(self, key: str, field: g.Field, owner: Thing | None) -> int | Zone | None:
        if field.role == "value":
            return None
        zone = field.role == "zone"
        slot = self._slot(() if zone else self.constant(field.initial, field.type))
        self.slots[key], self.slot_fields[slot], self.slot_owners[slot] = slot, field, owner
        if field.type.name in ("thing", "list", "zone"):
            self.card_slots.append(slot)
        if not zone:
            return slot
        made = self.zones[key] = Zone(f"zone:{key}", field, slot, owner)
        self.handles[made.key] = made
        return made

    def setting(self, name: str, value: Any) -> tuple[int, Any]:
        """The slot of a setting, and what it holds for this value as a user would type it."""
        settings = {f.name: f for f in self.edition.fields.values() if f.role == "setting"}
        if name not in settings:
            known = f"The settings are: {', '.join(settings)}." if settings else "It has none."
            raise PlayError(f"The game has no setting called `{name}`. {known}")
        field, text = settings[name], str(value)
        allowed: dict[str, Any]
        if field.type.name == "number":
            if not text.removeprefix("-").isdecimal() or len(text) > 18:
                raise PlayError(f"The setting `{name}` takes a whole number, not `{text}`.")
            allowed = {text: int(text)}
        elif field.type.name == "flag":
            allowed = {"yes": True, "no": False}
            text = {"true": "yes", "false": "no"}.get(text.lower(), text)
        elif field.type.name == "thing":
            allowed = {thing.key: thing for thing in self.of_kind(field.type.kind)}
        else:
            allowed = {word: word for word in field.type.words or (text,)}
        if text not in allowed:
            raise PlayError(f"The setting `{name}` may be {', '.join(allowed)}; not `{text}`.")
        return self.slots[field.id], allowed[text]

    def _thing(self, key: str, title: str, kind: str, origin: g.Origin) -> Thing:
        if len(self.things) >= MOST_THINGS:
            raise PlayError(f"A game may hold {MOST_THINGS:,} cards and pieces at most.")
        thing: Thing = self._thing_class(key, title, self.edition.lineage(kind), origin)
        thing.acts = self.edition.you in thing.kinds
        thing.at, thing.seen = self._slot(None), self._slot(None)
        self.things[key] = self.handles[key] = thing
        return thing

    def _make_things(self, players: int) -> None:
        # One class with a slot for every field reads faster than things with differing dicts.
        fields = (field.id for kind in self.edition.kinds.values() for field in kind.fields)
        names = {self.attribute(field) + suffix for field in fields for suffix in _SUFFIXES}
        self._thing_class = type("Thing", (Thing,), {"__slots__": tuple(names)})
        printed: dict[Thing, dict[str, g.Expression]] = {}
        for seat in range(players):
            origin = self.edition.kinds["player"].origin
            title = self.edition.speech.fixed("Player {number}").replace("{number}", str(seat + 1))
            player = self._thing(f"player:{seat + 1}", title, "player", origin)
            player.seat = seat
            printed[player] = {"seat": g.Constant(seat + 1)}
        self.players = tuple(printed)
        for card in sorted(self.edition.cards.values(), key=lambda card: card.id):
            stated = {each.name: each.value for each in card.properties}
            declared = self.edition.fields_of(card.kind).get("copies")
            count = stated.get("copies", declared.initial if declared else None)
            total = count.value if isinstance(count, g.Constant) else 1
            keys = (f"{card.id}#{n + 1}" if n else card.id for n in range(int(total or 0)))
            copies = tuple(self._thing(key, card.title, card.kind, card.origin) for key in keys)
            flavour = _flavour(card)
            for thing in copies:
                thing.copies, printed[thing] = copies, stated
                thing.behaviours.append(card.behaviour)
                thing.flavour = flavour
        for story in sorted(self.edition.stories.values(), key=lambda story: story.id):
            if not story.stands_alone and story.chapters:
                self._make_story(story, printed)
        for thing, stated in printed.items():
            self._give_fields(thing, stated)
        lively = (t for t in printed if any(each != g.Behaviour() for each in t.behaviours))
        for index, thing in enumerate(lively):
            if index == MOST_WITH_BEHAVIOUR:
                raise PlayError(
                    f"A game may hold {index:,} cards with `when` or `while` blocks at most, "
                    "counting copies."
                )
            thing.bit = 1 << index

    def _make_story(self, story: g.Story, printed: dict[Thing, dict[str, g.Expression]]) -> None:
        thing = self._thing(f"story:{story.id}", story.title, "story", story.origin)
        thing.behaviours.append(story.behaviour)
        printed[thing] = {each.name: each.value for each in story.properties}
        printed[thing]["opening"] = g.Named(f"chapter:{story.chapters[0].id}")
        for chapter in story.chapters:
            title = chapter.title or self.edition.speech.chapter(chapter.label)
            part = self._thing(f"chapter:{chapter.id}", title, "chapter", chapter.origin)
            printed[part] = {each.name: each.value for each in chapter.properties}
            printed[part] |= {"story": g.Named(thing.key), "label": g.Constant(chapter.label)}

    def _give_fields(self, thing: Thing, stated: dict[str, g.Expression]) -> None:
        for field in self.edition.fields_of(thing.kind).values():
            declarations = self.members.setdefault(field.id, [])
            if not any(each is field for each in declarations):
                declarations.append(field)
            attribute = self.attribute(field.id)
            if field.role == "printed":
                held = self.constant(stated.get(field.id, field.initial), field.type)
            else:
                held = self._lay_out(f"{thing.key}.{field.id}", field, thing)
            setattr(thing, attribute, held)
            setattr(thing, f"{attribute}_field", field)

    def _make_listeners(self) -> None:
        """Rules hear a moment first, in order of id; then cards, also in order of id."""
        made = [
            Listener(trigger, None, rule.id)
            for _, rule in sorted(self.edition.rules.items())
            for trigger in rule.behaviour.triggers
        ]
        for thing in self.things.values():
            for behaviour in thing.behaviours:
                for trigger in behaviour.triggers:
                    made.append(Listener(trigger, thing, thing))
                    before = thing.listeners.get(trigger.moment, ())
                    thing.listeners[trigger.moment] = (*before, made[-1])
        by_moment: dict[str, list[Listener]] = {}
        for listener in made:
            self.handles[listener.key] = listener
            by_moment.setdefault(listener.trigger.moment, []).append(listener)
        self.listeners = {moment: tuple(each) for moment, each in by_moment.items()}
        for story in self.edition.stories.values():
            for node in () if story.stands_alone else _goals_in(id(story), story):
                goal = Goal(node, self.things[f"story:{story.id}"])
                self.handles[goal.key] = goal


@lru_cache(maxsize=128)
def _goals_in(identity: int, story: g.Story) -> list[g.Deferred]:
    """A check lays one game out many times. An equal story will not do: nodes are watched by id."""
    return [node for node in walk(story) if isinstance(node, g.Deferred)]


def _flavour(card: g.Card) -> str | Spliced:
    texts = [paragraph.text for paragraph in card.flavour]
    if not any(map(has_markup, texts)):
        return " ".join(text.source for text in texts)
    return Spliced(tuple(part for text in texts for part in (" ", *unplayed(text)))[1:])
