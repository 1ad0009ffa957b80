"""A site's first page with its data files, and the front page of several sites."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from questdeck_site.addresses import DESIGNERS, HOME
from questdeck_site.catalogue import Entry
from questdeck_site.exports import cards_json, cards_schema
from questdeck_site.pages import Asset, Page, Site

_STYLE = "static/home.css"


def build(site: Site, sections: Sequence[Page]) -> Iterator[Page | Asset]:
    catalogue = site.catalogue
    style = site.static(_STYLE)
    yield style
    yield Asset("cards.json", cards_json(catalogue))
    yield Asset("cards.schema.json", cards_schema())
    # A search for a kind also finds the kinds that belong to it.
    counts = Counter(kind for entry in catalogue.entries for kind in entry.kinds)
    body = site.render(
        "home.html",
        HOME,
        hand=[(entry, site.face(entry, HOME)) for entry in _featured_cards(site)],
        sections=sections,
        kinds=sorted({(entry.kind, counts[entry.kind]) for entry in catalogue.entries}),
        designers=DESIGNERS,
        spaced=catalogue.speech.name,
    )
    yield Page(
        HOME, catalogue.title, body, "home", (style.path,), description=catalogue.description
    )


def front(sites: Mapping[str, Site], title: str) -> Iterator[Page | Asset]:
    """The page that lists several sites. The keys of `sites` are their folders."""
    first = next(iter(sites.values()))
    style = first.static(_STYLE)
    yield style
    hands = {
        folder: [site.face(entry, HOME, folder=f"{folder}/") for entry in _featured_cards(site)]
        for folder, site in sites.items()
    }
    body = first.render("front.html", title=title, sites=sites, hands=hands)
    yield Page(HOME, title, body, styles=(style.path,))


def _featured_cards(site: Site) -> list[Entry]:
    """Up to three cards of different kinds, preferring those with art and text."""
    best: dict[str, Entry] = {}
    for entry in sorted(site.catalogue.entries, key=_feature_score, reverse=True):
        best.setdefault(entry.kind, entry)
    return list(best.values())[:3]


def _feature_score(entry: Entry) -> tuple[bool, ...]:
    short_rules = 0 < len(entry.text) < 160
    return bool(entry.art), not entry.is_piece, bool(entry.flavour), short_rules, not entry.mission
