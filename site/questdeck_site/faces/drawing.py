"""Draws the cards of a catalogue, each from its kind's template or else in the standard way."""

from __future__ import annotations

from collections.abc import Callable

from questdeck_compiler.check.art import art_warning
from questdeck_compiler.project.assets import UnusableFile
from questdeck_compiler.project.discovery import off_face_fields
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces import paragraphs, standard
from questdeck_site.faces.custom import Canvas, card_values
from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.model import SIZES, Face, Picture
from questdeck_site.faces.palette import Palette
from questdeck_site.faces.pictures import Pictures
from questdeck_site.faces.surface import Surface
from questdeck_site.faces.templates import Template, Templates
from questdeck_site.faces.tints import Tints, plain_tint
from questdeck_site.faces.typesetting import Typesetter, printable


class Faces:
    """`bleed` is in millimetres. A template with a fault raises `QuestdeckError`.

    `art_href` is called once for each picture in use, and returns the address at which it will
    be published. Without it, art is embedded. A face that `saves_ink` has no art, template or
    background.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        size: str = "poker",
        bleed: float = 0.0,
        *,
        art_href: Callable[[Picture], str] | None = None,
        saves_ink: bool = False,
    ) -> None:
        if size not in SIZES:
            raise QuestdeckError(f"No size of card is called `{size}`. Use {', '.join(SIZES)}.")
        self.catalogue = catalogue
        self.size = SIZES[size]
        self.bleed = bleed
        self.palette = Palette(catalogue)
        self.tints = Tints(catalogue)
        self._saves_ink = saves_ink
        self.pictures = Pictures(catalogue, art_href)
        self._setter = Typesetter(Fonts(*catalogue.roots), self.pictures.icon)
        self._templates = Templates(*catalogue.roots)
        self._off_face = frozenset[str]().union(*map(off_face_fields, catalogue.roots))
        self._backs: dict[tuple[str, Template | None], Face] = {}

    def front(self, entry: Entry) -> Face:
        surface = self._surface(entry.title or entry.id, entry)
        art = None if self._saves_ink else self._art(entry, surface)
        template = None if self._saves_ink else self._template(entry, "")
        tint = self.tints.of(entry) or plain_tint(self.palette.colours(entry.kind))
        printed = paragraphs.printed(entry, self._off_face)
        if template is None:
            look = standard.Look(tint, self.palette, self._saves_ink)
            return surface.finish(standard.front(surface, entry, printed, look, art))
        canvas = Canvas(surface, self.pictures, tint.colours, entry.id, art)
        values = card_values(entry, printed) | self._common_values(entry.kind)
        return surface.finish(canvas.draw(template, values))

    def back(self, entry: Entry) -> Face | None:
        """Cards that share a back get the very same face, which tells nothing else about them."""
        template = self._template(entry, ".back")
        if entry.is_piece or (template and template.is_empty):
            return None
        if (entry.back, template) not in self._backs:
            self._backs[entry.back, template] = self._back(entry, template)
        return self._backs[entry.back, template]

    def _back(self, entry: Entry, template: Template | None) -> Face:
        kind, game = entry.back, self.catalogue.title
        name = self.catalogue.speech.name(kind)
        surface, colours = self._surface(name, entry), self.palette.colours(kind)
        if self._saves_ink:
            return surface.finish(standard.bare_back(surface, name, game, colours))
        if template is None:
            return surface.finish(standard.back(surface, name, game, colours))
        canvas = Canvas(surface, self.pictures, colours, kind)
        return surface.finish(canvas.draw(template, self._common_values(kind)))

    def _common_values(self, kind: str) -> dict[str, str]:
        name, game = self.catalogue.speech.name(kind), self.catalogue.title
        return {"kind": kind, "kind_name": printable(name), "game": printable(game)}

    def _surface(self, name: str, entry: Entry) -> Surface:
        return Surface(self.size, self.bleed, self._setter, name, Span(*entry.origin))

    def _template(self, entry: Entry, ending: str) -> Template | None:
        return self._templates.find(entry.kinds, ending)

    def _art(self, entry: Entry, surface: Surface) -> str | None:
        if not entry.art:
            return None
        edition = self.catalogue.edition(entry.mission)
        card = edition.cards[entry.id]
        stated = next((each.origin for each in card.properties if each.name == "art"), None)
        default = edition.fields_of(card.kind).get("art")
        root = self.catalogue.root_of(stated or (default or entry).origin)
        try:
            return self.pictures.address(entry.art, root)
        except UnusableFile as fault:
            surface.problems.append(art_warning(entry.art, stated or entry.origin, fault))
            return None
