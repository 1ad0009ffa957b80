"""Hands finished pages to MkDocs, which puts them in a theme.

The pages never pass through Markdown, and only the heads of sections join the navigation: users'
text stays text, and a page costs the same however many there are.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape
from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page as MkDocsPage
from mkdocs.structure.toc import AnchorLink, TableOfContents

from questdeck_site.addresses import GALLERY, HOME
from questdeck_site.pages import COMMON_STYLES, Asset, Page, Report, no_report


class Options(Config):  # type: ignore[no-untyped-call]
    project = config_options.Type(str, default=".")
    folder = config_options.Type(str, default="game")
    spoilers = config_options.Type(bool, default=True)
    odds = config_options.Type(bool, default=False)
    language = config_options.Optional(config_options.Type(str))


class _FinishedPage(MkDocsPage):
    def __init__(self, page: Page, file: File, config: MkDocsConfig, folder: str) -> None:
        # Themes write a title as it stands.
        super().__init__(escape(page.title), file, config)
        self.edit_url = None
        self.source = page
        self.meta = {
            "description": escape(page.description),
            "questdeck": {
                "section": page.section,
                "gallery": folder + GALLERY,
                "styles": [folder + path for path in (*COMMON_STYLES, *page.styles)],
                "scripts": [folder + path for path in page.scripts],
            },
        }

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        page = self.source
        self.toc = TableOfContents([AnchorLink(escape(page.title), "", 1)])
        self.content = f'<div class="qd-page">\n{page.body_html}\n</div>'
        if not config.theme.get("places_assets"):
            root = "../" * page.path.count("/")
            styles = _tags('<link rel="stylesheet" href="{}">', root, COMMON_STYLES + page.styles)
            scripts = _tags('<script defer src="{}"></script>', root, page.scripts)
            self.content = styles + self.content + scripts


def _tags(tag: str, root: str, paths: Iterable[str]) -> str:
    return "".join(Markup(tag).format(root + path) for path in paths)


def _titles_in(nav: object, title: str = "") -> Iterator[tuple[str, str]]:
    """Each path in the `nav` of mkdocs.yml that is given a title, with that title."""
    if isinstance(nav, dict):
        for name, inside in nav.items():
            yield from _titles_in(inside, name)
    elif isinstance(nav, list):
        for item in nav:
            yield from _titles_in(item)
    elif isinstance(nav, str) and title:
        yield posixpath.normpath(nav), title


class PagesPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Adds `contents` to a site, under the configured folder."""

    supports_multiple_instances = True
    contents: Iterable[Page | Asset] = ()
    gettext: Callable[[str], str] = str

    def __init__(self) -> None:
        self.report: Report = no_report
        self._pages: list[_FinishedPage] = []
        self._written = 0

    @property
    def _folder(self) -> str:
        folder = posixpath.normpath(self.config.folder.strip("/"))
        if ".." in folder.split("/") or set(folder) & set("\\:"):
            raise PluginError(f"questdeck: `folder` must be inside the site, and {folder} is not.")
        return "" if folder == "." else f"{folder}/"

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        folder = self._folder
        taken = {file.dest_uri for file in files}
        self._pages, self._written = [], 0
        for item in self.contents:
            path = folder + item.path
            if path in taken and item.path == HOME:
                continue  # The site's own first page stands in for ours.
            if path in taken:
                raise PluginError(f"questdeck: the site already has {path}. Set another `folder`.")
            if isinstance(item, Asset):
                file = File.generated(
                    config, path, content=item.content, inclusion=InclusionLevel.INCLUDED
                )
            else:
                source = f"{path.removesuffix('.html')}.md"
                file = File.generated(
                    config, source, content="", inclusion=InclusionLevel.NOT_IN_NAV
                )
                # Pages link to one another by file, whatever `use_directory_urls` says.
                file.use_directory_urls = False
                file.dest_uri = path
                self._pages.append(_FinishedPage(item, file, config, folder))
            files.append(file)
        return files

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        if any(isinstance(page, _FinishedPage) for page in nav.pages):
            # The site has placed them itself. MkDocs titles only the pages that it makes.
            titles = dict(_titles_in(config.nav))
            for page in self._pages:
                page.title = titles.get(page.file.src_uri, page.title)
            return nav
        home = [page for page in self._pages if page.source.path == HOME]
        heads = [*home, *(page for page in self._pages if page.source.in_menu)]
        nav.pages += heads
        if self._folder and heads:
            section = Section(str(heads[0].title), list(heads))
            for page in heads:
                page.parent = section
            nav.items.append(section)
        else:
            nav.items += heads
        return nav

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> Environment:
        has_gallery = any(page.source.path == GALLERY for page in self._pages)
        env.globals["questdeck_gallery"] = self._folder + GALLERY if has_gallery else ""
        env.globals["questdeck_styles"] = [self._folder + path for path in COMMON_STYLES]
        env.globals["questdeck_gettext"] = self.gettext
        return env

    def on_post_page(self, output: str, /, **_: Any) -> str:
        self._written += 1
        self.report(self._written, len(self._pages))
        return output
