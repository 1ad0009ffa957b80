"""The reference pages. A project gets only those for which it has something to show."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup

from questdeck_runtime.graph import nodes as g
from questdeck_site.addresses import GLOSSARY, MISSIONS, RULES, mission_path
from questdeck_site.books.pages import books_by_path
from questdeck_site.missions import whole_missions
from questdeck_site.pages import Asset, Page, Site
from questdeck_site.reference.board import Board, board_of, board_svg
from questdeck_site.reference.changes import changes_of, player_range
from questdeck_site.reference.charts import decks_of
from questdeck_site.reference.glossary import kinds_of, rulebook, terms_of
from questdeck_site.reference.setups import setup_of

BOARD = "board.html"
DECKS = "decks.html"
_STYLES = ("assets/reference.css", "assets/zoom.css")


def reference_pages(site: Site) -> Iterator[Page | Asset]:
    catalogue, _ = site.catalogue, site.gettext
    yield from (site.static(f"static/{name}") for name in ("reference.css", "zoom.css", "zoom.js"))
    board = board_of(catalogue)
    yield from _missions(site, board)
    if board:
        yield _page(site, BOARD, _("Board"), board=board, drawing=_drawing(site, BOARD, board))
    if decks := decks_of(catalogue.in_mission("")):
        sizes = [(catalogue.speech.name(deck.kind).capitalize(), deck.cards) for deck in decks]
        yield _page(site, DECKS, _("Decks"), decks=decks, sizes=sizes)
    terms = terms_of(catalogue, site.spoilers)
    if chapters := list(rulebook(catalogue.graph)):
        yield _page(site, RULES, _("Rules"), chapters=chapters, terms=terms)
    if catalogue.graph.has_rules or terms:
        yield _page(site, GLOSSARY, _("Glossary"), terms=terms, kinds=kinds_of(catalogue))


def _page(site: Site, path: str, title: str, **values: object) -> Page:
    """The head of a section, whose template has the page's own name."""
    body = site.render(path, path, title=title, **values)
    scripts = ("assets/zoom.js",) if "drawing" in values else ()
    return Page(path, title, body, path.removesuffix(".html"), _STYLES, scripts, in_menu=True)


def _drawing(site: Site, path: str, board: Board) -> Markup:
    return Markup(board_svg(board, site.gettext("Board"), site.links(path).card))


def _missions(site: Site, base_board: Board | None) -> Iterator[Page]:
    catalogue, _ = site.catalogue, site.gettext
    graph = catalogue.graph
    # With a default mission, the base game is never played by itself.
    setup = setup_of(graph) if graph.has_rules and graph.default_mission is None else None
    missions = whole_missions(graph)
    if missions or setup:
        title = _("Missions") if graph.missions else _("Setup")
        yield _page(
            site, MISSIONS, title, setup=setup, missions=missions, player_range=player_range
        )
    for mission in missions:
        yield _mission(site, mission, base_board)


def _mission(site: Site, mission: g.Layer, base_board: Board | None) -> Page:
    catalogue, path = site.catalogue, mission_path(mission.id)
    board, changes = board_of(catalogue, mission.id), changes_of(catalogue, mission)
    touched = {*changes.added, *(each.entry.kind for each in changes.changed)}
    shelf = books_by_path(site) if mission.stories else {}
    body = site.render(
        "mission.html",
        path,
        mission=mission,
        base=next((each for each in catalogue.graph.missions if each.id == mission.base), None),
        player_range=player_range,
        setup=setup_of(catalogue.graph, mission.id),
        changes=changes,
        rules=[c.rules for c in rulebook(catalogue.graph) if c.layer.id == mission.id],
        stories={at: book for at, book in shelf.items() if book.mission == mission.id},
        board=board,
        drawing=_drawing(site, path, board) if board and board != base_board else "",
        decks=decks_of(e for e in catalogue.in_mission(mission.id) if e.kind in touched),
    )
    about = " ".join(paragraph.text.source for paragraph in mission.description)
    title = mission.title or mission.id
    return Page(path, title, body, "missions", _STYLES, ("assets/zoom.js",), description=about)
