"""`questdeck serve`."""

from __future__ import annotations

import contextlib
import sys

import click

from questdeck.options import paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_workbench.console.screen import Screen


@click.command("serve")
@paths_argument
@click.option("--story", metavar="ID", help="Begin with this story alone.")
@click.option("--mission", "--mode", metavar="ID", help="Begin with this variant of the game.")
@click.option("--seed", type=int, metavar="N", help="Of the first game.  [default: a fresh one]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 takes any that is free.  [default: 8700, or the next that is free]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Listen here, so that other machines can join.  [default: this machine only]",
)
@click.option("--open", "open_page", is_flag=True, help="Open the table in your browser.")
def command(
    paths: tuple[str, ...],
    story: str | None,
    mission: str | None,
    seed: int | None,
    port: int | None,
    host: str,
    open_page: bool,
) -> None:
    """Playtest a story or a game in the browser, while you edit it.

    PATH is a file, a project or the name of a bundled game; the default is the current folder.
    Whenever you save a file, it is checked and the game so far is replayed on it.
    """
    from questdeck_workbench.table.guard import is_loopback
    from questdeck_workbench.table.messages import Setup
    from questdeck_workbench.table.server import Server, listen
    from questdeck_workbench.table.worker import Worker

    def announce(address: str) -> None:
        screen = Screen(sys.stdout)
        screen.say(f"Open {address} (Ctrl+C stops the server).", "accent")
        screen.flush()
        if open_page:
            click.launch(address)

    if not host.strip():
        raise click.BadParameter("Give an address, such as 127.0.0.1.", param_hint="--host")
    with listen(host, port) as listener:
        if not is_loopback(listener.getsockname()[0]):
            errors = Screen(sys.stderr)
            warning = "Anyone who can reach this machine can play, and can see every card."
            errors.line(errors.paint("warning:", "warning"), " ", errors.paint(warning))
        with collector_paused():
            worker = Worker(paths, Setup(story, mission, seed=seed))
        with contextlib.suppress(KeyboardInterrupt):
            Server(worker, host, announce).run([listener])
