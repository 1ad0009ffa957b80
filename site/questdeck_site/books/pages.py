"""A page for each story, with its book, map and odds, and a page that lists them."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup
from msgspec.structs import replace

from questdeck_compiler.english.pieces import plain
from questdeck_compiler.maps.builder import story_map
from questdeck_compiler.maps.svg import to_svg
from questdeck_runtime.text import percent
from questdeck_site.addresses import STORIES, anchor, story_path
from questdeck_site.books.odds import chances
from questdeck_site.books.text import Book, books
from questdeck_site.pages import Asset, Page, Site

_STYLES = ("assets/books.css", "assets/zoom.css")
_SCRIPTS = ("assets/books.js", "assets/zoom.js")


def story_pages(site: Site) -> Iterator[Page | Asset]:
    shelf = books_by_path(site)
    if not shelf:
        return
    yield from (site.static(f"static/{name}") for name in ("books.css", "books.js"))
    listed = [(path, book, _blurb(site, book)) for path, book in shelf.items()]
    body = site.render("stories.html", STORIES, shelf=listed)
    yield Page(STORIES, site.gettext("Stories"), body, "stories", _STYLES[:1], in_menu=True)
    for done, (path, book) in enumerate(shelf.items(), 1):
        body = site.render("story.html", path, book=book, **_spoilers(site, book))
        about = " ".join(book.description)
        yield Page(path, book.title, body, "stories", _STYLES, _SCRIPTS, description=about)
        site.report_stories(done, len(shelf))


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


def _spoilers(site: Site, book: Book) -> dict[str, object]:
    if not site.spoilers:
        return {}
    graph = site.catalogue.graph
    return {
        "map": Markup(_map(site, book)),
        "chances": chances(graph, book.story),
        "percent": percent,
    }
