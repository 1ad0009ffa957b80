"""A site's Balance pages: one for each of the project's reports, and a list of them."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from questdeck_site.addresses import BALANCE, balance_path
from questdeck_site.pages import Asset, Page, Site
from questdeck_site.simulation.plots import Data
from questdeck_site.simulation.standalone import TOOLS


class Published(Struct, frozen=True):
    path: str
    title: str
    data: Data
    is_outdated: bool


def build(site: Site) -> Iterator[Page | Asset]:
    if not site.reports:
        return
    style = site.static("static/simulation.css")
    yield style
    title = site.gettext("Balance")
    reports = [_published(site, name, data) for name, data in site.reports.items()]
    body = site.render("balance.html", BALANCE, reports=reports, **TOOLS)
    about = site.gettext("Who wins, and how long it takes.")
    yield Page(BALANCE, title, body, "balance", (style.path,), in_menu=True, description=about)
    for each in reports:
        body = site.render("simulation.html", each.path, data=each.data, published=each, **TOOLS)
        yield Page(each.path, f"{title}: {each.title}", body, "balance", (style.path,))


def _published(site: Site, name: str, data: Data) -> Published:
    catalogue, setup = site.catalogue, data["setup"]
    mission = setup["mission"] or ""
    edition = catalogue.edition(mission)
    titles = [edition.stories[setup["story"]].title or setup["story"]] if setup["story"] else []
    titles += (each.title or each.id for each in catalogue.graph.missions if each.id == mission)

    def retitled(rows: list[Data]) -> list[Data]:
        """With the titles that the site has, which may be translated."""
        cards = edition.cards
        return [{**r, "name": cards[r["id"]].title} if r["id"] in cards else r for r in rows]

    shown = {**data, "cards": retitled(data["cards"]), "characters": retitled(data["characters"])}
    if not site.spoilers:
        shown = _without_spoilers(shown)
    return Published(balance_path(name), (*titles, catalogue.title)[0], shown, data["is_outdated"])


def _without_spoilers(data: Data) -> dict[str, object]:
    comparison = data["comparison"]
    if comparison:
        kept = [each for each in comparison["differences"] if each["topic"] != "ending"]
        comparison = {**comparison, "differences": kept}
    options = [each for each in data["options"] if not each["story"]]
    return {**data, "stories": [], "options": options, "ends": [], "comparison": comparison}
