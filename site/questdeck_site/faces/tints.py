"""The colour that a card or a story takes from one of its fields, and the mark of that colour."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces.icons import icon
from questdeck_site.faces.palette import INK, SCHEMES, Colours, seed, shades
from questdeck_site.preferences import preferences_of

# The hue, saturation and lightness of its shades, and the colour itself.
_NAMED = {
    "red": (356, 0.66, 0.38, "#c42530"),
    "orange": (24, 0.80, 0.36, "#f08a24"),
    "yellow": (46, 0.80, 0.28, "#f7d83a"),
    "green": (135, 0.48, 0.28, "#27803f"),
    "blue": (214, 0.66, 0.38, "#1f63bd"),
    "purple": (278, 0.46, 0.38, "#7a3aa3"),
    "violet": (262, 0.46, 0.42, "#6d4bc0"),
    "pink": (330, 0.56, 0.40, "#f4a0c4"),
    "teal": (180, 0.62, 0.25, "#12797c"),
    "cyan": (190, 0.70, 0.28, "#5fd0e6"),
    "brown": (24, 0.42, 0.28, "#744626"),
    "gold": (42, 0.70, 0.30, "#d9ad3c"),
    "silver": (210, 0.06, 0.36, "#c3c8cd"),
    "grey": (210, 0.04, 0.36, "#686c70"),
    "gray": (210, 0.04, 0.36, "#686c70"),
    "black": (240, 0.06, 0.18, "#1c1c20"),
    "white": (210, 0.10, 0.38, "#f4f4f1"),
}
_SEATS = ("red", "blue", "green", "yellow", "purple", "orange", "teal", "pink")
_MARKS = (
    "triangle", "sun", "leaf", "drop", "spark", "diamond", "hexagon", "heart", "bolt", "key",
    "shield", "flame", "tiles", "eye", "peak", "book",
)  # fmt: skip
# For a card with no colour, when others of its kind have one.
COLOURLESS = shades(30, 0.08, 0.34)


class Tint(NamedTuple):
    colours: Colours
    frame: str
    mark: str = ""  # a built-in icon, for those who cannot tell the colours apart
    name: str = ""

    @property
    def ink(self) -> str:
        """For words on the frame."""
        red, green, blue = bytes.fromhex(self.frame[1:])
        return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#fff"

    def badge(self, x: float, y: float, radius: float) -> str:
        """The mark in a disc, about its centre. Empty if there is none."""
        if not self.mark:
            return ""
        side = radius * 1.3
        return (
            f'<circle cx="{x:.5g}" cy="{y:.5g}" r="{radius:.4g}" fill="#fff" stroke="{INK}" '
            f'stroke-width="{radius / 12:.3g}"/>'
        ) + icon(self.mark, x - side / 2, y - side / 2, side, INK)


def plain_tint(colours: Colours) -> Tint:
    return Tint(colours, colours.main)


class Tints:
    """A field that names a card lends that card's colour, or else one that stands for the card."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._fields = preferences_of(catalogue).colour_by
        kinds = [kind for layer in catalogue.graph.content for kind in layer.kinds]
        fields = [field for kind in kinds for field in kind.fields if field.name in self._fields]
        declared = [word for field in fields for word in (field.type.item or field.type).words]
        held = [(e.kind, self._value(e)) for e in (catalogue.entries if self._fields else ())]
        values = dict.fromkeys([*declared, *sorted(found[0] for _, found in held if found)])
        self._order = {value: index for index, value in enumerate(values)}
        self._kinds = {kind for kind, found in held if found}

    def of(self, entry: Entry) -> Tint | None:
        """None leaves it to the card's kind."""
        if found := self._value(entry):
            return self._tint(*found)
        return plain_tint(COLOURLESS) if entry.kind in self._kinds else None

    def of_story(self, story: g.Story, mission: str) -> Tint:
        """Its own colour, or that of a card which it names, such as its hero.

        Failing those, it is the colour of the cards in its chapters, if they have just one.
        """
        speech = self._catalogue.speech
        for each in story.properties:
            if each.name in self._fields and isinstance(each.value, g.Constant):
                return self._tint(str(each.value.value), str(speech.value(each.value.value)))
        named = [each.value.id for each in story.properties if isinstance(each.value, g.Named)]
        cards = [card for key in named if (card := self._catalogue.find(key, mission))]
        if tint := self._first(cards):
            return tint
        inside = {node.id for node in walk(story.chapters) if isinstance(node, g.Named)}
        given = (card for key in inside if (card := self._catalogue.find(key, mission)))
        if len(shared := set(filter(None, map(self._value, given)))) == 1:
            return self._tint(*shared.pop())
        if self._kinds:
            return plain_tint(COLOURLESS)
        owner = next((card.id for card in cards if not card.is_piece), story.id)
        return plain_tint(SCHEMES[seed(owner) % len(SCHEMES)])

    def of_seat(self, index: int) -> Tint:
        """For a player, or a character, that has no colour in the rules."""
        if index < len(_SEATS) and not self._kinds:
            named = _NAMED[_SEATS[index]]
            return Tint(shades(*named[:3]), named[3], _MARKS[index])
        colours = SCHEMES[(index + index // len(_MARKS)) % len(SCHEMES)]
        return Tint(colours, colours.main, _MARKS[-1 - index % len(_MARKS)])

    def _first(self, cards: Iterable[Entry]) -> Tint | None:
        return next((self._tint(*found) for found in map(self._value, cards) if found), None)

    def _value(self, entry: Entry, *, follows: bool = True) -> tuple[str, str] | None:
        """As written, and as shown."""
        for name in self._fields:
            for value in entry.values:
                if value.name == name:
                    written = str(value.items[0])
                    is_card = follows and (value.type.item or value.type).name == "thing"
                    card = self._catalogue.find(written, entry.mission) if is_card else None
                    return (card and self._value(card, follows=False)) or (written, value.shown[0])
        return None

    def _tint(self, written: str, shown: str) -> Tint:
        index = self._order.get(written, seed(written))
        mark = _MARKS[index % len(_MARKS)]
        if named := _NAMED.get(written.lower()):
            return Tint(shades(*named[:3]), named[3], mark, shown)
        # The two lists turn at different rates, so that no pair soon comes round again.
        colours = SCHEMES[(index + index // len(_MARKS)) % len(SCHEMES)]
        return Tint(colours, colours.main, mark, shown)
