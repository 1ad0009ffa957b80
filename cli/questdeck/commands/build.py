"""`questdeck build`."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

import click

from questdeck.options import paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.atomic import (
    names_a_folder,
    portable_stem,
    refuse_to_replace_content,
    write_output,
)
from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen, print_file, print_json


@click.command("build")
@paths_argument
@click.option(
    "--out",
    "-o",
    metavar="FILE",
    help="The file or folder to write to, or - for standard output.  [default: build/NAME.json]",
)
@collector_paused(until_exit=True)
def command(paths: tuple[str, ...], out: str | None) -> None:
    """Write a project as one JSON file, its graph.

    PATH is a project or some loose files; the default is the current folder. `play` and `odds`
    read the graph in place of the source. The same content always gives the same bytes.

    Content with errors of syntax, name or type is refused, with exit status 1. Use `check` to
    find the other faults, such as dead ends.
    """
    from questdeck_compiler.load import open_paths
    from questdeck_runtime.graph.file import dump_graph

    opened = open_paths(paths)
    opened.refuse_errors("Nothing was built")
    graph = opened.graph
    data = dump_graph(graph)
    if out == "-":
        _print_graph(data)
        return
    target = _target(out, graph.name)
    refuse_to_replace_content(target)
    write_output(target, data)
    stories = counted(len(graph.stories), "story", "stories")
    Screen(sys.stdout).say(f"Built {target}: {stories} and {counted(len(graph.cards), 'card')}.")


def _target(out: str | None, name: str) -> Path:
    if out is not None and not names_a_folder(out):
        return Path(out)
    # The name comes from content, which must not be able to steer the file elsewhere.
    stem = re.sub(r"[^\w-]+", "-", name).strip("-") or "graph"
    return Path("build" if out is None else out, f"{portable_stem(stem)}.json")


def _print_graph(data: bytes) -> None:
    if sys.stdout.isatty():
        print_json(json.loads(data))  # Escaped, since a terminal might obey the content.
    else:
        print_file(data)
