"""A page for each card."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from questdeck_site.addresses import Links, card_path
from questdeck_site.catalogue import Entry, Value
from questdeck_site.mentions import Mention, Mentions
from questdeck_site.pages import Asset, Page, Site
from questdeck_site.teaching.glossary import Word

_DESCRIPTION_LENGTH = 200


class _About(NamedTuple):
    entry: Entry
    mentions: list[Mention]
    words: list[Word]
    versions: list[Entry]
    before: Entry | None
    after: Entry | None


def build(site: Site) -> Iterator[Page | Asset]:
    catalogue = site.catalogue
    style = site.static("static/card.css")
    yield style
    mentions = Mentions(catalogue)
    missions = {layer.id: layer.title or layer.id for layer in catalogue.graph.missions}
    versions: dict[str, list[Entry]] = defaultdict(list)
    kinds: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(catalogue.entries, key=lambda each: each.title.casefold()):
        versions[entry.id].append(entry)
        kinds[entry.kind].append(entry)
    rows = (zip([None, *row], row, [*row[1:], None], strict=False) for row in kinds.values())
    for done, (before, entry, after) in enumerate(chain.from_iterable(rows), 1):
        path = card_path(entry)
        found = [each for each in mentions.of(entry) if site.spoilers or not each.is_spoiler]
        about = _About(entry, found, site.glossary.on(entry), versions[entry.id], before, after)
        make = partial(_page, site, path, about, missions, style.path)
        yield from site.unless_kept(path, _inputs(site, site.links(path), about), make)
        site.report(done, len(catalogue.entries))


def _page(site: Site, path: str, about: _About, missions: dict[str, str], style: str) -> Page:
    entry = about.entry
    body = site.render(
        "card.html",
        path,
        face=site.face(entry, path),
        sources=[each for each in about.mentions if each.provides],
        referrers=[each for each in about.mentions if not each.provides],
        missions=missions,
        spaced=site.catalogue.speech.name,
        value_link=_value_link,
        mention_link=_mention_link,
        **about._asdict(),
    )
    summary = " ".join((entry.text or " ".join(entry.flavour)).split())
    title = f"{entry.title} ({missions[entry.mission]})" if entry.mission else entry.title
    return Page(path, title, body, "cards", (style,), description=summary[:_DESCRIPTION_LENGTH])


def _inputs(site: Site, links: Links, about: _About) -> object:
    """With where each link leads, since that depends on other cards and on the rules."""
    entry = about.entry
    things = (each for each in entry.values if (each.type.item or each.type).name == "thing")
    return (
        entry,
        [(each, _mention_link(links, each)) for each in about.mentions],
        [(word.key, word.text) for word in about.words],
        [each and (each.key, each.title) for each in (*about.versions, about.before, about.after)],
        [_value_link(site, links, entry, value, item) for value in things for item in value.items],
        [str(links.words(line.words, entry.mission)).encode() for line in entry.lines],
    )


def _value_link(site: Site, links: Links, entry: Entry, value: Value, item: object) -> str:
    """To the card or story that an item names, or to all the cards that share a word."""
    sort = (value.type.item or value.type).name
    if not isinstance(item, str) or sort == "text":
        return ""
    if sort == "word":
        word = "-".join(site.catalogue.speech.value(item).split())
        return links.search(f"{value.name}={word}")
    story = item.removeprefix("story:")
    is_story = story in site.catalogue.edition(entry.mission).stories
    card = links.card(item, entry.mission)
    return card or (links.story(story) if is_story else "") if sort == "thing" else ""


def _mention_link(links: Links, mention: Mention) -> str:
    match mention.sort:
        case "card":
            return links.card(mention.id, mention.mission)
        case "kind":
            return links.search(f"kind:{mention.id}")
        case "story":
            return links.story(mention.id, mention.chapter)
        case "rule":
            return links.rule(mention.id)
        case "phrase":
            return links.phrase(mention.id)
        case "mission":
            return links.mission(mention.id)
        case "deck":
            return ""
