"""`questdeck site`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from questdeck.errors import INTERRUPTED, error_boundary
from questdeck.options import language_option, paths_argument
from questdeck.publish.catalogue import show_problems
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted
from questdeck_workbench.console.progress import Progress
from questdeck_workbench.console.screen import Screen

_PORT = 8000


@click.command("site")
@paths_argument
@click.option(
    "--out", "-o", metavar="DIR", default="build/site", show_default=True, help="Where to write."
)
@click.option("--serve", is_flag=True, help="Show the site, and build it again on each save.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"The port for --serve.  [default: {_PORT}]",
)
@click.option("--no-spoilers", is_flag=True, help="Leave the stories' secrets out of every file.")
@click.option("--odds", is_flag=True, help="Also work out the stories' odds that take seconds.")
@language_option
def command(
    paths: tuple[str, ...],
    out: str,
    serve: bool,
    port: int | None,
    no_spoilers: bool,
    odds: bool,
    language: str | None,
) -> None:
    """Build a game's web site: its cards, stories, missions and rules.

    PATH is a file, a project or a built graph; the default is the current folder. Several projects
    get a folder each, and a front page. The site works from disk and from any web host.
    """
    if port is not None and not serve:
        raise QuestdeckError("--port does nothing without --serve. Add that, or leave it out.")
    build = partial(_build, paths, Path(out), language, not no_spoilers, odds)
    roots = build()
    if serve:
        _serve(Path(out), roots, build, _PORT if port is None else port)
    else:
        Screen(sys.stdout).say(f"Open {Path(out, 'index.html').resolve().as_uri()}", "accent")


@collector_paused(until_exit=True)
def _build(
    paths: Sequence[str], out: Path, language: str | None, spoilers: bool, odds: bool
) -> list[Path]:
    """Returns where the content is."""
    from questdeck.publish.sites import open_site, paths_by_folder, remembered
    from questdeck_compiler.cache.store import users_cache
    from questdeck_site.builder import write_sites
    from questdeck_site.output import replaced_folder

    projects, cache = paths_by_folder(paths), users_cache("sites")
    sites = {folder: open_site(own, language, spoilers, cache) for folder, own in projects.items()}
    with (
        contextlib.ExitStack() as memory,
        replaced_folder(out) as draft,
        contextlib.ExitStack() as bars,
    ):
        for folder, site in sites.items():
            memory.enter_context(remembered(site, out / folder, cache))
            site.all_odds = odds
            site.report = _stage("Drawing cards", bars)
            site.report_stories = _stage("Writing stories", bars)
        write_sites(sites, out, draft, _stage("Writing pages", bars))
    for folder, site in sites.items():
        show_problems(projects[folder], site.catalogue, list(site.problems))
        for reason in site.left_out:
            errors = Screen(sys.stderr)
            errors.line(errors.paint("warning:", "warning"), " ", errors.paint(reason))
    catalogues = [site.catalogue for site in sites.values()]
    cards = counted(sum(len(each.entries) for each in catalogues), "card")
    stories = counted(sum(len(each.graph.stories) for each in catalogues), "story", "stories")
    screen = Screen(sys.stdout)
    screen.say(f"Built the site in {out}: {cards} and {stories}.")
    screen.flush()
    return [root for each in catalogues for root in each.roots or (Path(paths[0]),)]


def _stage(label: str, bars: contextlib.ExitStack) -> Callable[[int, int], None]:
    """Progress that is timed from its first step, so that a quick stage stays silent."""
    started: list[Progress] = []

    def report(done: int, total: int) -> None:
        if done == 1:
            started.append(bars.enter_context(Progress(label)))
        started[-1](done, total)

    return report


def _serve(out: Path, roots: list[Path], build: Callable[[], object], port: int) -> None:
    from questdeck_site.preview import Preview

    def rebuild() -> None:
        try:
            with error_boundary():
                build()
        except SystemExit as failure:
            # The fault has been shown, and the last good site stays up.
            if failure.code == INTERRUPTED:
                raise

    def announce(address: str) -> None:
        screen = Screen(sys.stdout)
        screen.say(f"Open {address} (Ctrl+C stops the server).", "accent")
        screen.flush()

    preview = Preview(out, roots, rebuild, announce, port)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            preview.serve()  # type: ignore[no-untyped-call]
    finally:
        preview.shutdown()
