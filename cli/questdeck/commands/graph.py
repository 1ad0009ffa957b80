"""`questdeck graph`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from questdeck.options import paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.atomic import refuse_to_replace_content
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen, print_file

_ENDINGS = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".mermaid": "mermaid"}


@click.command("graph")
@paths_argument
@click.option("--story", metavar="ID", help="The story to draw, if there are several.")
@click.option(
    "--to",
    type=click.Choice(["svg", "dot", "mermaid"]),
    help="The format.  [default: by the ending of FILE, or else svg]",
)
@click.option("--out", "-o", metavar="FILE", help="Where to write.  [default: standard output]")
@collector_paused(until_exit=True)
def command(paths: tuple[str, ...], story: str | None, to: str | None, out: str | None) -> None:
    """Draw a story's map, with its dead parts marked.

    PATH is a file, a project or a built graph; the default is the current folder. The map has the
    chapters and endings, and the options, checks and gates that lead from one to another.
    """
    from questdeck_compiler.check.findings import story_findings
    from questdeck_compiler.load import open_paths
    from questdeck_compiler.maps.builder import story_map
    from questdeck_compiler.maps.dot import to_dot
    from questdeck_compiler.maps.mermaid import to_mermaid
    from questdeck_compiler.maps.svg import to_svg
    from questdeck_runtime.atomic import write_output

    target = None if out in (None, "-") else Path(out or "")
    if target:
        refuse_to_replace_content(target, ".svg")
        to = to or _ENDINGS.get(target.suffix.lower())
        if to is None:
            raise QuestdeckError(
                f"The name {target} does not say which format to write. "
                "End it in .svg, .dot or .mmd, or give --to."
            )
    opened = open_paths(paths)
    chosen = opened.story(story)
    if not chosen.stands_alone:
        opened.refuse_errors("The map cannot be drawn yet")
    drawn = story_map(chosen, opened.graph, story_findings(chosen, opened.graph))
    data = {"svg": to_svg, "dot": to_dot, "mermaid": to_mermaid}[to or "svg"](drawn).encode()
    if target is None:
        print_file(data)
        return
    write_output(target, data)
    Screen(sys.stdout).say(f"Drew the map of `{chosen.id}` in {target}.")
