"""Gathers the parts of a site, and has MkDocs write them in our theme."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config.defaults import MkDocsConfig

from questdeck_runtime.errors import QuestdeckError
from questdeck_site import books, card_pages, gallery, home, reference
from questdeck_site.addresses import HOME
from questdeck_site.pages import Asset, Page, Report, Site, no_report
from questdeck_site.plugin import PagesPlugin
from questdeck_site.simulation import pages as balance
from questdeck_site.templating import PACKAGE

_THEME = str(PACKAGE / "theme")


def contents(site: Site, output: Path = Path(), front_page: str = "") -> Iterator[Page | Asset]:
    """Everything in one game's site, but for what an earlier build in `output` still has."""
    catalogue, graph = site.catalogue, site.catalogue.graph
    others = [*reference.build(site), *balance.build(site)]
    site.earlier.begin(
        catalogue.roots,
        output,
        (catalogue.title, catalogue.language, graph.translation, site.spoilers, front_page),
        [(each.id, each.title, each.base) for each in graph.missions],
        vars(site.faces.palette),
        # The menu, which every page has.
        (bool(catalogue.entries), bool(graph.stories), [each.path for each in _heads(others)]),
    )
    yield from card_pages.build(site)
    parts = [*gallery.build(site), *books.build(site), *others]
    yield from parts
    yield from home.build(site, _heads(parts))
    yield from site.common_assets()


def _heads(items: Iterable[Page | Asset]) -> list[Page]:
    return [item for item in items if isinstance(item, Page) and item.in_menu]


def write_sites(
    sites: Mapping[str, Site], output: Path, folder: Path, report: Report = no_report
) -> None:
    """Fill the empty `folder`, which is to replace `output`.

    Several sites get a folder each, by their keys, and a front page.
    """
    first, *others = sites.values()
    if not others:
        _write(first, first.catalogue.title, contents(first, output), folder, report)
        first.earlier.finish(folder)
        return
    title = first.gettext("Games")
    _write(first, title, chain(home.front(sites, title), first.common_assets()), folder, no_report)
    for name, site in sites.items():
        items = contents(site, output, front := f"../{HOME}")
        _write(site, site.catalogue.title, items, folder / name, report, front)
        site.earlier.finish(folder / name)


def _write(
    site: Site,
    title: str,
    items: Iterable[Page | Asset],
    folder: Path,
    report: Report,
    front_page: str = "",
) -> None:
    plugin = PagesPlugin()
    plugin.load_config({"folder": ""})
    plugin.contents, plugin.gettext, plugin.report = items, site.gettext, report
    theme = {
        "name": None,
        "custom_dir": _THEME,
        "places_assets": True,
        "language": site.catalogue.language.replace("_", "-"),
    }
    with tempfile.TemporaryDirectory() as no_docs, _without_logging():
        config = MkDocsConfig()
        config.load_dict(
            {
                "site_name": title,
                "docs_dir": no_docs,
                "site_dir": str(folder.absolute()),
                "use_directory_urls": False,
                "theme": theme,
                "plugins": [],
                "extra": {"front_page": front_page},
            }
        )
        for setting, error in config.validate()[0]:
            raise QuestdeckError(f"MkDocs refused its setting `{setting}`: {error}")
        # MkDocs would add a sitemap, which needs an address and holds the date.
        config.theme.static_templates.clear()
        config.theme.dirs = [_THEME]
        config.plugins["questdeck"] = plugin
        build(config)


@contextmanager
def _without_logging() -> Iterator[None]:
    """MkDocs logs each failure as well as raising it."""
    logger, nowhere = logging.getLogger("mkdocs"), logging.NullHandler()
    logger.addHandler(nowhere)
    try:
        yield
    finally:
        logger.removeHandler(nowhere)
