"""`questdeck vocabulary`."""

from __future__ import annotations

import sys

import click

from questdeck.options import paths_argument
from questdeck_runtime.errors import QuestdeckError


@click.command("vocabulary")
@paths_argument
@click.option("--mission", metavar="ID", help="Include what this mission adds.")
@click.option("--builtins", is_flag=True, help="List the phrases that every ruleset has instead.")
def command(paths: tuple[str, ...], mission: str | None, builtins: bool) -> None:
    """List the phrases, moments and kinds of a ruleset, as Markdown.

    PATH is a project or a bundled game; the default is the current folder.
    """
    from questdeck_compiler.english.vocabulary import builtins_page, vocabulary_page
    from questdeck_compiler.load import open_paths
    from questdeck_runtime.graph.edition import Edition
    from questdeck_workbench.console.screen import Screen

    if builtins:
        page = builtins_page()
    else:
        opened = open_paths(paths)
        opened.refuse_errors("There is no vocabulary yet")
        titles = [layer.title for layer in opened.graph.layers if layer.role == "ruleset"]
        if not titles:
            raise QuestdeckError("There is no ruleset here. A file brings one in with `use NAME`.")
        page = vocabulary_page(Edition(opened.graph, mission), titles[-1])
    screen = Screen(sys.stdout)
    for line in page.splitlines():
        screen.say(line)
