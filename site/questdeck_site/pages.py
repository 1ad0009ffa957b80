"""`Page`, `Asset` and `Site`: the output and the input of each part of a site.

A part is a function from a `Site` to pages and assets:

    def build(site: Site) -> Iterator[Page | Asset]:
        yield site.static("static/gallery.css")
        yield Page(
            GALLERY,
            site.gettext("Cards"),
            site.render("gallery.html", GALLERY, entries=site.catalogue.entries),
            section="cards",
            styles=("assets/gallery.css",),
            in_menu=True,
        )

A body may stand inside someone else's theme. So it begins with its own `<h1>`, its classes begin
with `qd-`, and its colours are the variables of `static/content.css`, which every page has.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_site.addresses import Links, anchor
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.earlier import Earlier
from questdeck_site.faces import Face, Faces, Picture, font_css, font_files
from questdeck_site.teaching.glossary import Glossary
from questdeck_site.teaching.trials import Trials
from questdeck_site.templating import PACKAGE, templates

_FONT_STYLE = "assets/fonts.css"
COMMON_STYLES = ("assets/content.css", _FONT_STYLE)
_ART = "assets/art/"
_BEFORE_ART = re.compile(rf'<image\b[^<>]*?href="(?={_ART})')

Report = Callable[[int, int], None]  # a progress callback: how many are done, and the total


def no_report(done: int, total: int) -> None:
    """A `Report` that shows no progress."""


class Page(Struct, frozen=True):
    """Paths are from the site's root. `title` and `description` are plain text."""

    path: str
    title: str
    body_html: str
    section: str = ""  # cards, stories, missions, board, rules, glossary...
    styles: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()  # classic scripts, run in order after the body
    in_menu: bool = False  # whether the menu lists it, by its title, as the head of its section
    description: str = ""


class Asset(Struct, frozen=True):
    path: str
    content: bytes


class Site:
    """`spoilers` is false when they must be left out of every file."""

    def __init__(
        self,
        catalogue: Catalogue,
        *,
        spoilers: bool = True,
        gettext: Callable[[str], str] | None = None,
        report: Report = no_report,
    ) -> None:
        self.catalogue = catalogue
        self.spoilers = spoilers
        self.all_odds = False  # whether to work out those that take seconds
        self.earlier = Earlier()
        gettext = gettext or catalogue.speech.fixed
        self.gettext = gettext  # for the site's fixed words; `_` in a template
        self.report = report  # of the cards drawn
        self.report_stories: Report = no_report
        self.problems: dict[Diagnostic, None] = {}  # of the faces drawn so far, each once
        self.reports: dict[str, dict[str, Any]] = {}  # each simulation's JSON, and `is_outdated`
        self.left_out: list[str] = []  # why each other report cannot be shown
        self._art: dict[str, bytes] = {}
        self._drawn: dict[str, Face] = {}
        self._templates = templates()
        self._templates.globals.update(site=self, catalogue=catalogue, anchor=anchor, _=gettext)

    @cached_property
    def trials(self) -> dict[str, Trials]:
        """By mission, with "" for the base game."""
        graph = self.catalogue.graph
        return {key: Trials(graph, key) for key in ("", *(each.id for each in graph.missions))}

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.catalogue, self.trials)

    @cached_property
    def faces(self) -> Faces:
        """Faces whose art is addressed from the site's root. For other pages, use `face`."""
        return Faces(self.catalogue, art_href=self._publish_art)

    def face(self, entry: Entry, path: str = "", folder: str = "") -> Markup:
        """A card's front for the page at `path`. `folder` leads from that page's site to this."""
        if entry.key not in self._drawn:
            self._drawn[entry.key] = self.faces.front(entry)
        face = self._drawn[entry.key]
        self.problems |= dict.fromkeys(face.problems)
        root = self.links(path).to(folder)
        return Markup(_BEFORE_ART.sub(lambda found: found[0] + root, face.svg))

    def unless_kept(
        self, path: str, inputs: object, make: Callable[[], Page | Asset]
    ) -> Iterator[Page | Asset]:
        """What `make` gives, unless the last build made it from the same `inputs`.

        They must hold all that it shows, but for what `builder` says is common to every file.
        """
        key = self.earlier.key(inputs)
        if kept := self.earlier.kept(path, key):
            self.problems |= dict.fromkeys(kept.problems)
            return
        known, self.problems = self.problems, {}
        item = make()
        text = item.body_html if isinstance(item, Page) else item.content.decode()
        self.earlier.add(path, key, text, self.problems)
        known |= self.problems
        self.problems = known
        yield item

    def _publish_art(self, picture: Picture) -> str:
        self._art[_ART + picture.name] = picture.data
        return _ART + picture.name

    def common_assets(self) -> Iterator[Asset]:
        """Styles and fonts, and the art of every face drawn so far."""
        roots = self.catalogue.roots
        yield self.static("static/content.css")
        yield Asset(_FONT_STYLE, font_css("fonts/", *roots).encode())
        for name, font in {font.name: font for font in font_files(*roots)}.items():
            yield Asset(f"assets/fonts/{name}", font.read_bytes())
        yield from (Asset(path, data) for path, data in self._art.items())

    def links(self, path: str) -> Links:
        return Links(self.catalogue, path, self.faces.pictures)

    def render(self, template: str, path: str = "", /, **values: object) -> Markup:
        """Fill a file of `templates/` for the page at `path`.

        It also sees `site`, `catalogue`, `links`, `anchor` and `_`.
        """
        made = self._templates.get_template(template).render({"links": self.links(path), **values})
        return Markup(made)

    def static(self, file: str) -> Asset:
        """A file of this package, published as `assets/` and its name."""
        return Asset(f"assets/{Path(file).name}", (PACKAGE / file).read_bytes())
