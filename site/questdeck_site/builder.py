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


def contents(site: Site) -> Iterator[Page | Asset]:
    """Everything in one game's site. The menu is in the order of the parts."""
    sections = []
    for part in (card_pages, gallery, books, reference, balance):
        for item in part.build(site):
            yield item
            if isinstance(item, Page) and item.in_menu:
                sections.append(item)
    yield from home.build(site, sections)
    yield from site.common_assets()


def write_sites(sites: Mapping[str, Site], folder: Path, report: Report = no_report) -> None:
    """Fill an empty folder. Several sites get a folder each, by their keys, and a front page."""
    first, *others = sites.values()
    if not others:
        _write(first, first.catalogue.title, contents(first), folder, report)
        return
    title = first.gettext("Games")
    _write(first, title, chain(home.front(sites, title), first.common_assets()), folder, no_report)
    for name, site in sites.items():
        _write(site, site.catalogue.title, contents(site), folder / name, report, f"../{HOME}")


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
