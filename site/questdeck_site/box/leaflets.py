"""The rulebook, the missions' sheets and the players' aids, as plain data for `leaflet.typ`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.english.pieces import Words, plain, words
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_site.box.components import Token
from questdeck_site.box.cutouts import Cutout
from questdeck_site.box.kit import Kit
from questdeck_site.box.story_cards import REAL_DICE, RECORD, Deck, odd_dice
from questdeck_site.box.wording import Wording
from questdeck_site.catalogue import Entry
from questdeck_site.missions import whole_missions
from questdeck_site.teaching.glossary import Glossary
from questdeck_site.teaching.guide import Guide, Step, for_players, guide_of
from questdeck_site.teaching.lessons import in_number_order
from questdeck_site.teaching.trials import Trials

_MOST_NAMED = 15  # in one row of a list of components


class Block(Struct, frozen=True):
    """A `step` has a number as its `mark`. Each of a `table`'s `rows` is a list of cells."""

    sort: Literal["heading", "text", "step", "entry", "table", "map", "ruler"]
    title: str = ""
    paragraphs: tuple[Words, ...] = ()
    mark: str = ""
    rows: tuple[tuple[str, ...], ...] = ()


class Leaflet(Struct, frozen=True):
    form: Literal["book", "sheet", "aid", "cover"]
    title: str
    subtitle: str
    blocks: tuple[Block, ...]
    copies: int = 1


def text(*paragraphs: str) -> Block:
    return Block("text", paragraphs=tuple(map(words, paragraphs)))


class Leaflets:
    """For the kit's mission, which has these decks."""

    def __init__(self, kit: Kit, decks: Sequence[Deck], *, two_sided: bool) -> None:
        self._kit, self._decks, self._two_sided = kit, decks, two_sided
        self._catalogue = kit.studio.catalogue
        self.speech = self._catalogue.speech
        self._say = Wording(self.speech, kit.edition.rules.values())
        self._trials = Trials(self._catalogue.graph, kit.mission)

    @property
    def title(self) -> str:
        mission = self._mission
        return self._catalogue.title + (f": {mission.title or mission.id}" if mission else "")

    def rulebook(self) -> Leaflet:
        _, guide, layers = self._say, self._guide, self._kit.edition.layers
        about = [p for x in layers if x.role in ("ruleset", "mission") for p in x.description]
        told = self._prose(about) or (words(self._catalogue.description),)
        rules = sorted(self._kit.edition.rules.values(), key=self._order)
        blocks = (
            Block("text", paragraphs=told),
            *self._section(_("Components"), self._components()),
            *self._section(_("Setup"), self._setup()),
            *self._section(_("A turn"), self._entries(guide.turn)),
            *self._section(_("The end of the game"), self._entries(guide.winning)),
            *self._section(_("Story cards"), self.story_help()),
            *self._section(_("The rules in detail"), self._rules(rules)),
            *self._section(_("Glossary"), self._glossary()),
        )
        subtitle = " · ".join(filter(None, (_("Rulebook"), self.players)))
        return Leaflet("book", self.title, subtitle, blocks)

    def mission_sheet(self, base: Leaflets, *, is_whole: bool) -> Leaflet:
        """All its setup and how to win it, and whatever else differs from the base game.

        One that `is_whole` has its own rules and words too, for want of a rulebook that has them.
        """
        _, mission, guide = self._say, self._mission, self._guide
        assert mission is not None
        homes = self._catalogue.graph.lineage(mission.id)
        own = [entry for entry in self._cards if entry.mission]
        changed = [step for step in guide.turn if step not in base._guide.turn]
        rules = [rule for x in self._kit.edition.layers if x.home in homes for rule in x.rules]
        blocks = (
            Block("text", paragraphs=self._prose(mission.description)),
            *self._section(_("Its own cards"), self._card_table(own)),
            *self._section(_("Setup"), self._steps(guide.setup)),
            *self._section(_("How to win"), self._entries(guide.winning)),
            *self._section(_("What differs in a turn"), self._entries(changed)),
        )
        if is_whole:
            known = set(base._glossary())
            blocks += (
                *self._section(_("Its own rules"), self._rules(sorted(rules, key=self._order))),
                *self._section(_("Glossary"), (x for x in self._glossary() if x not in known)),
            )
        subtitle = " · ".join((self._catalogue.title, _("Mission sheet"), self.players))
        return Leaflet("sheet", mission.title or mission.id, subtitle, blocks)

    def aid(self) -> Leaflet | None:
        _, guide = self._say, self._guide
        blocks = (
            *self._section(_("A turn"), self._entries(guide.turn)),
            *self._section(_("The end of the game"), self._entries(guide.winning)),
        )
        copies = self._kit.edition.players[1]
        return Leaflet("aid", self.title, _("Player aid"), blocks, copies) if blocks else None

    @property
    def players(self) -> str:
        _, (fewest, most) = self._say, self._kit.edition.players
        if not self._catalogue.graph.has_rules:
            return ""
        if fewest == most:
            return self._trials.players([most])
        return _("{0} to {1} players", fewest, most)

    def to_bring(self) -> Iterator[Block]:
        """What cannot be printed."""
        _, found = self._say, self._kit.components
        layers = self._kit.edition.layers if found else []
        code = (*layers, *(deck.book.story for deck in self._decks))
        rolls = (node for node in walk(code) if isinstance(node, g.Dice))
        needed = [f"{count} × d{sides}" for sides, count in _dice_for(rolls)]
        tracks = [t for m in (*found.player_mats, found.table) for t in m.tracks] if found else []
        if any(deck.book.story.variables for deck in self._decks) or not all(
            t.cells for t in tracks
        ):
            needed.append(_("a pencil"))
        if needed:
            yield text(" ".join((_("You also need: {0}.", ", ".join(needed)), *odd_dice(code, _))))

    def story_help(self) -> Iterator[Block]:
        """How to read the decks, and a list of them."""
        if not self._decks:
            return
        _ = self._say
        deck = (
            _("Each story is a deck. Keep it in order, and do not read ahead."),
            _("Its record card, marked {0}, says where to begin.", RECORD),
            _("It also keeps what the story remembers: the names in “quotes”."),
        )
        chapter = (
            _("A chapter starts on the side that has its number alone, such as 4."),
            _("Read down it, and choose an option that is open to you."),
            _("The arrow beside it names a side, such as 4.2: the back, or a later card."),
            _("Read only the part under the same letter there. A check leads on likewise."),
        )
        lines = (
            _("Indented lines count only if the line above them holds."),
            _("Stop at the first line that sends you to a chapter, a side or the end."),
            _("Where words stand in [brackets], read out the value or the ones that apply."),
        )
        yield text(*map(" ".join, (deck, chapter, lines)))
        rows = sorted(
            (
                " · ".join(f"{name}: {plain(value)}" for name, value in each.facts),
                each.book.title,
                str(len(each.cards(two_sided=self._two_sided))),
            )
            for each in self._decks
        )
        yield Block("table", _("Cards in each deck"), rows=tuple(row[::-1] for row in rows))

    def other_missions(self) -> list[str]:
        others = (x for x in whole_missions(self._catalogue.graph) if x.id != self._kit.mission)
        return [each.title or each.id for each in others]

    @cached_property
    def _mission(self) -> g.Layer | None:
        missions = whole_missions(self._catalogue.graph)
        return next((each for each in missions if each.id == self._kit.mission), None)

    @cached_property
    def _guide(self) -> Guide:
        return guide_of(self._trials)

    @cached_property
    def _cards(self) -> list[Entry]:
        entries = self._catalogue.in_mission(self._kit.mission)
        return [entry for entry in entries if entry.copies and not entry.is_piece]

    def _order(self, rule: g.Rule) -> tuple[bool, list[tuple[int, str]]]:
        is_missions = any(rule in x.rules for x in self._kit.edition.layers if x.home)
        return is_missions, in_number_order(rule.id)

    def _section(self, title: str, blocks: Iterable[Block]) -> list[Block]:
        found = [replace(each, title="") if each.title == title else each for each in blocks]
        return [Block("heading", title), *found] if found else []

    def _prose(self, paragraphs: Iterable[g.Prose]) -> tuple[Words, ...]:
        return tuple(filter(None, (for_players(self._trials.words(p.text)) for p in paragraphs)))

    def _entries(self, steps: Iterable[Step]) -> Iterator[Block]:
        return (Block("entry", _titled(step), step.paragraphs) for step in steps)

    def _steps(self, steps: Iterable[Step]) -> Iterator[Block]:
        for number, step in enumerate(steps, 1):
            yield Block("step", _titled(step), step.paragraphs, str(number))

    def _rules(self, rules: Iterable[g.Rule]) -> Iterator[Block]:
        """Without those that the steps have given word for word."""
        guide = self._guide
        given = {step.paragraphs for step in (*guide.setup, *guide.turn, *guide.winning)}
        for rule in rules:
            if (told := self._prose(rule.description)) and told not in given:
                yield Block("entry", rule.title, told, rule.id)

    def _glossary(
        self,
    ) -> Iterator[Block]:
        found = Glossary(self._catalogue, {self._kit.mission: self._trials}).words
        return (Block("entry", word.text, word.meaning) for word in found)

    def _setup(self) -> Iterator[Block]:
        _, kit, guide = self._say, self._kit, self._guide
        before = [_("Put the map in the middle.")] * bool(kit.map)
        if kit.table:
            before.append(_("Lay out the table mats. Each pile goes on the place with its name."))
        if any(token.form == "token" for token in self._tokens):
            before.append(_("Keep the tokens within reach, to lay on whatever they count."))
        if any(token.form in ("figure", "marker") for token in self._tokens) and kit.map:
            before.append(_("Whatever is put on the map is shown by its figure or marker."))
        if kit.player_boards:
            before.append(
                _("Each player will have a board. Their cards lie round it, by its labels.")
            )
        if any(token.form == "track marker" for token in self._tokens):
            before.append(
                _("On each track, put its owner's marker on the space with a heavy outline.")
            )
        first = [Step(_("Prepare the table"), tuple(map(words, before)))] if before else []
        yield from self._steps([*first, *guide.setup])
        if guide.counts:
            yield Block("entry", _("When play begins"), tuple(map(words, guide.counts)))
        if kit.map:
            yield Block("map")

    @property
    def _tokens(self) -> list[Token]:
        return self._kit.components.tokens if self._kit.components else []

    def _components(self) -> Iterator[Block]:
        _, kit = self._say, self._kit
        yield from self._card_table(self._cards)
        cards = sum(len(deck.cards(two_sided=self._two_sided)) for deck in self._decks)
        rows = [
            (cards, _("Story cards"), _("Decks: {0}", len(self._decks))),
            (int(bool(kit.map)), _("Map"), ""),
            (len(kit.table), _("Places and tracks on the table mats"), _named(kit.table)),
            (len(kit.player_boards), _("Player boards"), _named(kit.player_boards)),
        ]
        groups: dict[str, Counter[str]] = {}
        for token in self._tokens:
            heading = {
                "figure": _("Figures: {0}", token.caption),
                "marker": _("Markers: {0}", token.caption) if token.caption else _("Markers"),
                "token": _("Tokens: {0}", token.caption or token.title),
                "track marker": _("Track markers"),
            }[token.form]
            groups.setdefault(heading, Counter())[token.title] += token.copies
        for heading, counts in groups.items():
            names = (f"{name} (×{n})" if n > 1 else name for name, n in counts.items())
            rows.append((counts.total(), heading, _listed(names) if len(counts) > 1 else ""))
        if cells := tuple((str(count), *rest) for count, *rest in rows if count):
            yield Block("table", _("Other parts"), rows=cells)
        yield from self.to_bring()

    def _card_table(self, cards: Iterable[Entry]) -> Iterator[Block]:
        _, tints = self._say, self._kit.studio.tints
        kinds: dict[tuple[str, ...], Counter[str]] = {}
        titles: dict[tuple[str, ...], list[str]] = {}
        for entry in cards:
            titles.setdefault(entry.kinds, []).append(entry.title)
            tint = tints.of(entry)
            colour = "" if tint is None else tint.name or _("no colour")
            kinds.setdefault(entry.kinds, Counter())[colour] += entry.copies
        rows = []
        for lineage, colours in sorted(kinds.items()):
            note = _listed(f"{name} {count}" for name, count in colours.most_common() if name)
            if not note and len(titles[lineage]) <= _MOST_NAMED:
                note = _listed(titles[lineage])
            general = _.name(lineage[-2]) if len(lineage) > 1 else ""
            name = f"{general} · {_.name(lineage[-1])}" if general else _.name(lineage[-1])
            rows.append((str(colours.total()), name, note))
        if rows:
            yield Block("table", _("Cards"), rows=tuple(rows))


def _dice_for(rolls: Iterable[g.Dice]) -> list[tuple[int, int]]:
    """Sides and count. One that nobody owns is rolled on a die that is needed anyway, if it can."""
    most = dict(sorted((each.sides, each.count) for each in rolls))
    owned = Counter({sides: count for sides, count in most.items() if sides in REAL_DICE})
    for sides in sorted(most.keys() - REAL_DICE, reverse=True):
        # On a much larger die, most rolls would have to be made again.
        near = [each for each in sorted(owned) if each <= 3 * sides]
        die = next((each for each in (*near, *REAL_DICE) if each >= sides), sides)
        owned[die] = max(owned[die], most[sides])
    return sorted(owned.items())


def _titled(step: Step) -> str:
    return f"{step.title} ({step.only})".strip() if step.only else step.title


def _named(cutouts: Iterable[Cutout]) -> str:
    return _listed(dict.fromkeys(each.name for each in cutouts))


def _listed(names: Iterable[str]) -> str:
    found = list(names)
    return ", ".join(found[:_MOST_NAMED]) + ", …" * (len(found) > _MOST_NAMED)
