"""A page for each story, with its book, map and odds, and a page that lists them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from markupsafe import Markup
from msgspec.structs import replace

from questdeck_compiler.cache import digests
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain
from questdeck_compiler.maps.builder import story_map
from questdeck_compiler.maps.svg import to_svg
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.text import digest, percent
from questdeck_site.addresses import STORIES, anchor, story_path
from questdeck_site.books.kept import Kept
from questdeck_site.books.odds import chances
from questdeck_site.books.script import script_of
from questdeck_site.books.text import Book, books, notes_on
from questdeck_site.pages import Asset, Page, Site

_STYLES = ("assets/books.css", "assets/zoom.css")
_OWN_SCRIPTS = ("story-player.js", "story-page.js", "books.js")
_SCRIPTS = (*(f"assets/{name}" for name in _OWN_SCRIPTS), "assets/zoom.js")


def story_pages(site: Site) -> Iterator[Page | Asset]:
    shelf = books_by_path(site)
    if not shelf:
        return
    yield from (site.static(f"static/{name}") for name in ("books.css", *_OWN_SCRIPTS))
    listed = [(path, book, _blurb(site, book)) for path, book in shelf.items()]
    body = site.render("stories.html", STORIES, shelf=listed)
    yield Page(STORIES, site.gettext("Stories"), body, "stories", _STYLES[:1], in_menu=True)
    graph = site.catalogue.graph
    game = _game(graph) if graph.has_rules else ""
    for done, (path, book) in enumerate(shelf.items(), 1):
        inputs = book.story, book.mission, site.all_odds, "" if book.story.stands_alone else game
        yield from site.unless_kept(path, inputs, partial(_page, site, path, book))
        site.report_stories(done, len(shelf))


def _page(site: Site, path: str, book: Book) -> Page:
    body = site.render("story.html", path, book=book, **_spoilers(site, path, book))
    about = " ".join(book.description)
    return Page(path, book.title, body, "stories", _STYLES, _SCRIPTS, description=about)


def _game(graph: g.Graph) -> str:
    """A digest of all that the page of a story with a ruleset may depend on."""
    told = [replace(layer, stories=()) for layer in graph.content]
    return digests.of_code(told) + digests.without_prose(graph.stories)


def books_by_path(site: Site) -> dict[str, Book]:
    """Each book by its path. Of several with one id, the first has the plain address."""
    shelf: dict[str, Book] = {}
    for book in books(site.catalogue):
        shelf[story_path(book.key if story_path(book.id) in shelf else book.id)] = book
    return shelf


def _blurb(site: Site, book: Book) -> str:
    opening = book.chapters[0].steps[:1] if site.spoilers and book.chapters else ()
    return " ".join(book.description or (plain(s.words) for s in opening if s.sort == "prose"))


def _map(site: Site, book: Book) -> str:
    """With each chapter under the name that it has in the book."""
    drawn = story_map(book.story, site.catalogue.graph)
    names = {each.label: site.catalogue.speech.chapter(each.number) for each in book.chapters}
    nodes = (
        replace(node, label=names[node.label]) if node.sort == "chapter" else node
        for node in drawn.nodes
    )
    links = {name: f"#{anchor('chapter', label)}" for label, name in names.items()}
    return to_svg(replace(drawn, nodes=tuple(nodes)), links)


def _spoilers(site: Site, path: str, book: Book) -> dict[str, object]:
    if not site.spoilers:
        return {}
    graph, story, links = site.catalogue.graph, book.story, site.links(path)
    edition, kept = site.catalogue.edition(book.mission), Kept(story).keys
    script = script_of(story, edition, lambda words: links.words(words, book.mission))
    by_hand = [field for field in declared(story) if field.id not in kept]
    return {
        "script": script,
        "edition": digest(repr(script), 12),
        "by_hand": notes_on(by_hand, Phrasing(edition, notes=story.variables)),
        "map": Markup(_map(site, book)),
        "chances": chances(graph, story, thorough=site.all_odds),
        "percent": percent,
    }
