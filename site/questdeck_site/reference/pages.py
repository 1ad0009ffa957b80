"""The reference pages. A project gets only those for which it has something to show."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup
from msgspec.structs import replace

from questdeck_compiler.english.pieces import plain
from questdeck_runtime.graph import nodes as g
from questdeck_site.addresses import DESIGNERS, GLOSSARY, MISSIONS, RULES, mission_path
from questdeck_site.books.pages import books_by_path
from questdeck_site.missions import whole_missions
from questdeck_site.pages import Asset, Page, Site
from questdeck_site.reference.board import Board, board_of, board_svg
from questdeck_site.reference.changes import changes_of, player_range
from questdeck_site.reference.charts import decks_of
from questdeck_site.reference.phrases import kinds_of, terms_of
from questdeck_site.reference.rulebook import rulebook
from questdeck_site.teaching.guide import guide_of
from questdeck_site.teaching.setups import setup_of

BOARD = "board.html"
DECKS = "decks.html"
_STYLES = ("assets/reference.css", "assets/zoom.css")


def reference_pages(site: Site) -> Iterator[Page | Asset]:
    catalogue, _ = site.catalogue, site.gettext
    yield from (site.static(f"static/{name}") for name in ("reference.css", "zoom.css", "zoom.js"))
    board = board_of(catalogue)
    yield from _missions(site)
    if board:
        yield _page(site, BOARD, _("Board"), board=board, drawing=_drawing(site, BOARD, board))
    if decks := decks_of(catalogue.in_mission("")):
        sizes = [(catalogue.speech.name(deck.kind).capitalize(), deck.cards) for deck in decks]
        yield _page(site, DECKS, _("Decks"), decks=decks, sizes=sizes)
    words = site.glossary.words
    if chapters := list(rulebook(catalogue.graph)):
        yield _page(site, RULES, _("Rules"), chapters=chapters, words=words)
    if words:
        missions = {layer.id: layer.title or layer.id for layer in catalogue.graph.missions}
        yield _page(site, GLOSSARY, _("Glossary"), words=words, missions=missions)
    if catalogue.graph.has_rules:
        yield replace(_designers(site), in_menu=False)


def _page(site: Site, path: str, title: str, **values: object) -> Page:
    """The head of a section, whose template has the page's own name."""
    body = site.render(path, path, title=title, **values)
    scripts = ("assets/zoom.js",) if "drawing" in values else ()
    return Page(path, title, body, path.removesuffix(".html"), _STYLES, scripts, in_menu=True)


def _drawing(site: Site, path: str, board: Board, notes: dict[str, str] | None = None) -> Markup:
    return Markup(board_svg(board, site.gettext("Board"), site.links(path).card, notes))


def _how_to_play(site: Site, path: str, mission: str) -> dict[str, object]:
    guide, board = guide_of(site.trials[mission]), board_of(site.catalogue, mission)
    drawing = _drawing(site, path, board, guide.on_the_board) if board else ""
    return {"guide": guide, "board": board, "drawing": drawing}


def _has_base_game(graph: g.Graph) -> bool:
    """With a default mission, the base game is never played by itself."""
    return graph.has_rules and graph.default_mission is None


def _missions(site: Site) -> Iterator[Page]:
    graph = site.catalogue.graph
    missions = whole_missions(graph)
    if graph.has_rules:
        base = _how_to_play(site, MISSIONS, "") if _has_base_game(graph) else {"guide": ""}
        title = site.gettext("How to play")
        yield _page(site, MISSIONS, title, missions=missions, player_range=player_range, **base)
    for mission in missions:
        yield _mission(site, mission)


def _mission(site: Site, mission: g.Layer) -> Page:
    catalogue, path = site.catalogue, mission_path(mission.id)
    changes = changes_of(catalogue, mission)
    touched = {*changes.added, *(each.entry.kind for each in changes.changed)}
    shelf = books_by_path(site) if mission.stories else {}
    body = site.render(
        "mission.html",
        path,
        mission=mission,
        base=next((each for each in catalogue.graph.missions if each.id == mission.base), None),
        player_range=player_range,
        changes=changes,
        rules=[c.rules for c in rulebook(catalogue.graph) if c.layer.id == mission.id],
        stories={at: book for at, book in shelf.items() if book.mission == mission.id},
        decks=decks_of(e for e in catalogue.in_mission(mission.id) if e.kind in touched),
        designers=DESIGNERS,
        **_how_to_play(site, path, mission.id),
    )
    about = " ".join(plain(site.trials[mission.id].words(p.text)) for p in mission.description)
    title = mission.title or mission.id
    return Page(path, title, body, "missions", _STYLES, ("assets/zoom.js",), description=about)


def _designers(site: Site) -> Page:
    catalogue = site.catalogue
    base = setup_of(site.trials[""]) if _has_base_game(catalogue.graph) else None
    editions = [
        (each, setup_of(site.trials[each.id]), changes_of(catalogue, each))
        for each in whole_missions(catalogue.graph)
    ]
    return _page(
        site,
        DESIGNERS,
        site.gettext("For designers"),
        editions=[(None, base, None), *editions] if base else editions,
        player_range=player_range,
        terms=terms_of(catalogue, site.spoilers),
        kinds=kinds_of(catalogue),
    )
