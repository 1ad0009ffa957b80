"""Gives each thing and each changing field of a mission its form on a real table.

| In the rules | On the table |
|---|---|
| a thing that stands at a place | a figure if it can act, or else a marker |
| a zone of the table, or of a player | a place on a mat, or at the edge of their board |
| a variable of the table, or of a player | a track, with a marker |
| a variable of a card or a place | loose tokens |
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.things import Thing
from questdeck_site.box.canvas import Studio
from questdeck_site.box.survey import Loose, Survey, change_for
from questdeck_site.box.wording import Wording
from questdeck_site.faces.icons import suggested_icon
from questdeck_site.faces.palette import Palette
from questdeck_site.faces.tints import COLOURLESS, Tint, plain_tint
from questdeck_site.preferences import preferences_of

OWN_CELLS = 26  # on a player's own track; a longer one is shared
MOST_CELLS = 121  # A longer one is a box to write in.
_FEW = 40  # tokens of a sort; if no play can need more, all are printed
_SPARE = 8
_MOST_CHARACTERS = 12  # with boards of their own
_MOST_PIECES_WITH_PLACES = 4
_TOKENLESS = frozenset(("player", "story", "chapter"))

Form = Literal["figure", "marker", "track marker", "token"]


class Token(NamedTuple):
    form: Form
    title: str
    tint: Tint
    copies: int = 1
    caption: str = ""
    icon: str = ""
    art: str = ""
    origin: g.Origin = ("", 1, 1, 1)

    @property
    def name(self) -> str:
        has_caption = self.caption and self.form != "figure"
        return f"{self.caption}: {self.title}" if has_caption else self.title


class Track(NamedTuple):
    """With no `cells` it is a box to write in. A flag has one."""

    title: str
    cells: tuple[str, ...]
    start: str = ""


class Slot(NamedTuple):
    title: str
    caption: str


class Mat(NamedTuple):
    """The table's own places and tracks, or a player's."""

    title: str
    tint: Tint
    slots: list[Slot]
    tracks: list[Track]
    card: str = ""  # what the place for a character's card says, if there is one


class Components:
    def __init__(self, studio: Studio, mission: str) -> None:
        self.studio, self.mission = studio, mission
        self.edition = edition = studio.catalogue.edition(mission)
        self.players = edition.players[1]
        self._say = Wording(edition.speech, edition.rules.values())
        self._preferences = preferences_of(studio.catalogue)
        self._survey = Survey(studio.catalogue.graph, mission, self.players)
        self._world = self._survey.machine.world
        self._palette = Palette(studio.catalogue)
        self._things = list(self._world.things.values())
        self._characters = [t for t in self._things if t.kind in self._survey.played_kinds]
        code = [node for layer in edition.layers if layer.role != "prelude" for node in walk(layer)]
        targets = [node.target for node in code if isinstance(node, g.Assign | g.Modifier)]
        self._changed = {each.field for each in targets if isinstance(each, g.Member)}
        prelude = {f.id for x in edition.layers if x.role == "prelude" for f in x.fields}
        self._changed |= {each.id for each in targets if isinstance(each, g.Variable)} - prelude
        self._changed |= {"turn-number"} if g.Variable("turn-number") in code else set()

    @cached_property
    def card_places(self) -> set[str]:
        """The places of the board on which cards lie."""
        board, zones = self.edition.board_kind, self._survey.filled
        owners = (z.owner for z in zones if z.owner and not self._holds_pieces(z.field))
        kinds = {owner.kind for owner in owners if board in owner.kinds}
        return {thing.key for thing in self._things if thing.kind in kinds}

    @cached_property
    def player_mats(self) -> list[Mat]:
        """One for each character or, if those are many or none, for each seat."""
        made = []
        for seat, tint in self._seats:
            owners = self._owners(seat)
            slots = [each for owner in owners for each in self._slots(owner)]
            tracks = [t for t in self._tracks_of(seat) if not _is_shared(t)]
            kind = owners[-1].kind
            card = self._say.name(kind) if "piece" not in owners[-1].kinds else ""
            if slots or tracks:
                made.append(Mat(seat.title, tint, slots, tracks, card))
        return made

    @cached_property
    def table(self) -> Mat:
        slots, tracks = list(self._slots(None)), list(self._tracks(None))
        for piece in self._fixtures:
            name = piece.title[:1].upper() + piece.title[1:]
            slots += (s._replace(title=f"{name}: {s.title}") for s in self._slots(piece))
            tracks += (t._replace(title=f"{name}: {t.title}") for t in self._tracks(piece))
        return Mat(self.studio.catalogue.title, plain_tint(COLOURLESS), slots, tracks)

    @cached_property
    def shared_tracks(self) -> list[Track]:
        """Each player has a marker on these."""
        found: dict[str, Track] = {}
        for seat, _ in self._seats:
            for track in filter(_is_shared, self._tracks_of(seat)):
                is_same = found.get(track.title, track).start == track.start
                found[track.title] = track if is_same else track._replace(start="")
        return list(found.values())

    @cached_property
    def tokens(self) -> list[Token]:
        made = Counter[Token]()
        for token in (*self._standing(), *self._track_markers(), *self._loose()):
            made[token._replace(copies=1)] += token.copies
        forms = ("figure", "marker", "token", "track marker")
        counted = [token._replace(copies=copies) for token, copies in made.items() if copies]
        return sorted(counted, key=lambda token: (forms.index(token.form), token.caption))

    @cached_property
    def _seats(self) -> list[tuple[Thing, Tint]]:
        is_few = 0 < len(self._characters) <= max(_MOST_CHARACTERS, self.players)
        seats = self._characters if is_few else self._world.players
        tints = self.studio.tints
        return [(each, self._own_tint(each) or tints.of_seat(n)) for n, each in enumerate(seats)]

    @cached_property
    def _fixtures(self) -> list[Thing]:
        """Pieces that stay where they are and hold things, such as the two sides of a fight."""
        found = [
            thing
            for thing in self._things
            if self._is_token(thing) and thing not in self._survey.moved
            if thing not in self._characters and not self._place_fields(thing)
            if any(self._fields(thing))
        ]
        return found if len(found) <= _MOST_PIECES_WITH_PLACES else []

    def _owners(self, seat: Thing) -> list[Thing]:
        """A player, and a character if they play one."""
        if seat.seat is None:
            return [self._world.players[0], seat]
        return [seat, *self._characters[:1]]

    def _is_token(self, thing: Thing) -> bool:
        return "piece" in thing.kinds and not thing.kinds & {*_TOKENLESS, self.edition.board_kind}

    def _holds_pieces(self, zone: g.Field) -> bool:
        kind = zone.type.item.kind if zone.type.item else ""
        return kind in self.edition.kinds and self.edition.lineage(kind)[0].id == "piece"

    def _fields(self, owner: Thing | None) -> Iterator[g.Field]:
        """Those that change in play."""
        fields = self.edition.fields_of(owner.kind) if owner else self.edition.fields
        for field in fields.values():
            changes = field.role in ("state", "value") and field.id in self._changed
            if (changes or field.role == "zone") and field.name not in self._preferences.off_table:
                yield field

    def _place_fields(self, owner: Thing | None) -> list[g.Field]:
        kinds, board = self.edition.kinds, self.edition.board_kind
        return [
            field
            for field in self._fields(owner)
            if field.role == "state" and field.type.name == "thing" and field.type.kind in kinds
            if any(kind.id == board for kind in self.edition.lineage(field.type.kind))
        ]

    def _is_seat(self, field: g.Field) -> bool:
        """Whether it holds a player, or a character that one plays."""
        seats = (*self._world.players[:1], *self._characters[:1])
        return field.type.name == "thing" and any(field.type.kind in each.kinds for each in seats)

    def _slots(self, owner: Thing | None) -> Iterator[Slot]:
        _, survey = self._say, self._survey
        zones = [each for each in self._fields(owner) if each.role == "zone"]
        # The table's are listed by name, but those written together belong together.
        for field in zones if owner else sorted(zones, key=lambda each: each.origin):
            kind = field.type.item.kind if field.type.item else ""
            alike = {zone for zone in survey.filled if zone.field is field}
            # A zone that only lists who is playing, or that is empty whenever anyone looks.
            if kind in ("story", "chapter", "player", *survey.played_kinds):
                continue
            if (alike and not alike & survey.holding) or field.visibility == "private":
                continue
            lying = _("face down") if field.visibility == "hidden" else _("face up")
            caption = " · ".join(filter(None, (kind and _.name(kind), lying)))
            for label in self._preferences.slots.get(field.name) or ("",):
                named = f": {self.edition.speech.value(label)}" if label else ""
                yield Slot(_.name(field.name) + named, caption)

    def _tracks_of(self, seat: Thing) -> Iterator[Track]:
        for owner in self._owners(seat):
            is_general = owner.seat is None and seat.seat is not None
            for track in self._tracks(owner):
                yield track._replace(start="") if is_general else track

    def _tracks(self, owner: Thing | None) -> Iterator[Track]:
        speech = self.edition.speech
        for field in self._fields(owner):
            title, start = self._say.name(field.name), self._survey.start_of(owner, field)
            if start is None and isinstance(field.initial, g.Constant):
                start = field.initial.value if owner in self._fixtures else None
            span = None if field.low is None or field.high is None else field.high - field.low + 1
            if field.type.name == "number" and field.role != "zone":
                fits = span and span <= (MOST_CELLS if field.role == "state" else OWN_CELLS)
                cells = range(field.low or 0, (field.high or 0) + 1) if fits else range(0)
                if cells or field.role == "state":
                    yield Track(title, tuple(map(str, cells)), "" if start is None else str(start))
            elif field.role == "state" and field.type.name == "flag":
                yield Track(title, (" ",), " " if start else "")
            elif field.role == "state" and field.type.name == "word":
                cells_of = {w: speech.value(w).replace("-", " ") for w in field.type.words}
                yield Track(title, tuple(cells_of.values()), cells_of.get(str(start), ""))
            elif field.role == "state" and field.type.name == "text":
                yield Track(title, ())

    def _own_tint(self, thing: Thing) -> Tint | None:
        catalogue, tints = self.studio.catalogue, self.studio.tints
        if thing.kind == "story":
            story = self.edition.stories[thing.key.removeprefix("story:")]
            return tints.of_story(story, self.mission)
        entry = catalogue.find(thing.copies[0].key, self.mission)
        return tints.of(entry) if entry else None

    def _standing(self) -> Iterator[Token]:
        """Figures, and the markers of all else that is at a place or with a player."""
        _, seats, plain = self._say, dict(self._seats), plain_tint(COLOURLESS)
        for thing in self._things:
            fields = [] if self.edition.board_kind in thing.kinds else self._place_fields(thing)
            if not fields and (not self._is_token(thing) or thing in self._fixtures):
                continue
            tint = seats.get(thing) or self._own_tint(thing)
            if thing.seat is not None:
                tint = tint or self.studio.tints.of_seat(thing.seat)
            tint = tint or (plain if thing.acts else plain_tint(self._palette.colours(thing.kind)))
            entry = self.studio.catalogue.find(thing.copies[0].key, self.mission)
            first = Token("marker", thing.title, tint, 1, _.name(thing.kind), origin=thing.origin)
            if fields and (thing.acts or thing.seat is not None):
                first = first._replace(form="figure", art=entry.art if entry else "")
            yield first
            yield from (first._replace(form="marker", caption=_.name(f.name)) for f in fields[1:])
        for field in (*self._place_fields(None), *filter(self._is_seat, self._fields(None))):
            yield Token("marker", _.name(field.name), plain, origin=field.origin)

    def _track_markers(self) -> Iterator[Token]:
        for seat, tint in self._seats:
            copies = sum(1 for track in self._tracks_of(seat) if track.cells)
            yield Token("track marker", seat.title, tint, copies, origin=seat.origin)
        _, copies = self._say, sum(1 for track in self.table.tracks if track.cells)
        yield Token("track marker", _("Table"), self.table.tint._replace(mark="tiles"), copies)

    def _loose(self) -> Iterator[Token]:
        """Twice what the trial games needed, or all that any game can need if that is few."""
        world, apart = self._world, {*self._characters, *self._world.players, *self._fixtures}
        fields: dict[int, g.Field] = {}
        names: dict[int, str] = {}
        for thing in (each for each in self._things if each not in apart):
            own = [f for f in self._fields(thing) if f.role == "state" and self._is_loose(f, thing)]
            counters = sum(field.type.name == "number" for field in own)
            for field in own:
                slot = world.slots[f"{thing.key}.{field.id}"]
                # A card's text calls its only counter just that.
                is_bare = field.type.name == "number" and counters == 1 and not thing.acts
                is_bare = is_bare and "piece" not in thing.kinds and not suggested_icon(field.name)
                fields[slot], names[slot] = field, "" if is_bare else field.name

        def tokens(slot: int, value: object) -> list[Loose]:
            field, name = fields[slot], names[slot]
            if type(value) is int:
                reach = None if field.high is None else max(field.high, -(field.low or 0))
                return [Loose(name, unit) for unit in change_for(value, reach)]
            if isinstance(value, Thing):
                return [Loose(name, value.title)]
            return [Loose(name, value)] if isinstance(value, str | bool) and value else []

        self._survey.count_tokens(fields, tokens)
        # What a player's board shows, others of the character's kind may never have.
        owners = (*world.players[:1], *self._characters[:1])
        unused = {field.name for owner in owners for field in self._fields(owner)}
        unused -= {sort.field for sort in self._survey.most}
        possible, known = Counter[Loose](), dict[tuple[int, str], Counter[Loose]]()
        for slot, field in fields.items():
            if (key := (id(field), names[slot])) not in known:
                known[key] = Counter()
                for value in self._values(field):
                    known[key] |= Counter(tokens(slot, value))
            possible += known[key]
        for sort in dict.fromkeys([*possible, *self._survey.most]):
            seen, most = self._survey.most[sort], possible[sort]
            ample = max(2 * seen, seen + _SPARE)
            copies = max(most, seen) if 0 < most <= max(_FEW, ample) else ample
            if sort.field not in unused:
                yield self._loose_token(sort, copies)

    def _is_loose(self, field: g.Field, owner: Thing) -> bool:
        if field.type.name == "thing":
            return self._is_seat(field) and "piece" in owner.kinds and owner.kind != "story"
        is_word = field.type.name == "word" and owner.kind != "story"  # Its cards show its state.
        return is_word or field.type.name in ("number", "flag")

    def _values(self, field: g.Field) -> Iterator[object]:
        """Enough of them to call for the most of each token."""
        if field.type.name == "number":
            low, high = field.low or 0, MOST_CELLS if field.high is None else field.high
            yield from (low, high, *range(max(low, -MOST_CELLS), min(high, MOST_CELLS) + 1))
        elif field.type.name == "thing":
            yield from self._world.players if field.type.kind == "player" else self._characters
        else:
            yield from field.type.words or (True,)

    def _loose_token(self, sort: Loose, copies: int) -> Token:
        _, tint = self._say, plain_tint(self._palette.colours(sort.field))
        name = _.name(sort.field) if sort.field else _("Counter")
        if sort.value is True:
            return Token("token", name, tint, copies)
        if isinstance(sort.value, int):
            icon = suggested_icon(sort.field) or ""
            return Token("token", str(sort.value), tint, copies, name, icon)
        seats = {seat.title: own for seat, own in self._seats}
        if sort.value in seats:
            return Token("token", sort.value, seats[sort.value], copies, name)
        shown = self.edition.speech.value(sort.value).replace("-", " ")
        return Token("token", shown, plain_tint(self._palette.colours(sort.value)), copies, name)


def _is_shared(track: Track) -> bool:
    return len(track.cells) > OWN_CELLS and track.cells[-1].lstrip("-").isdecimal()
