"""The `questdeck` plugin for MkDocs, which adds a game's pages to a site of one's own."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import get_plugin_logger

from questdeck.output.check.text import show_diagnostics
from questdeck.publish.sites import open_site
from questdeck_compiler.diagnostics import ContentError
from questdeck_compiler.project.discovery import bundled_names
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import printable
from questdeck_site.builder import contents
from questdeck_site.plugin import PagesPlugin
from questdeck_workbench.console.screen import Screen


class QuestdeckPlugin(PagesPlugin):  # type: ignore[no-untyped-call]
    _watched: tuple[Path, ...] = ()

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        wanted = self.config.project
        path = Path(config.config_file_path or "mkdocs.yml").absolute().parent / wanted
        is_bundled = wanted in bundled_names() and not path.exists()
        try:
            site = open_site(
                [wanted if is_bundled else str(path)], self.config.language, self.config.spoilers
            )
            site.all_odds = self.config.odds
            self.contents = list(contents(site))
        except ContentError as error:
            faults = io.StringIO()
            show_diagnostics(Screen(faults), error.diagnostics)
            raise PluginError(f"questdeck:\n{faults.getvalue()}{error.summary}") from None
        except QuestdeckError as error:
            raise PluginError(f"questdeck: {printable(str(error))}") from None
        self.gettext = site.gettext
        self._watched = site.catalogue.roots or (path,)
        for problem in site.problems:
            said = f"{problem.span.file}:{problem.span.line}: {problem.message}"
            get_plugin_logger("questdeck").warning(printable(said))
        for reason in site.left_out:
            get_plugin_logger("questdeck").warning(printable(reason))

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> LiveReloadServer:
        for folder in self._watched:
            server.watch(str(folder))
        return server
