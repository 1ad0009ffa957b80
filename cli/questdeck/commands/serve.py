"""`questdeck serve`."""

from __future__ import annotations

import contextlib
import gc
import sys
from pathlib import Path

import click

from questdeck.options import paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_workbench.console.screen import Screen


@click.command("serve")
@paths_argument
@click.option("--story", metavar="ID", help="Begin with this story alone.")
@click.option("--mission", "--mode", metavar="ID", help="Begin with this variant of the game.")
@click.option("--players", type=click.IntRange(1, 50), metavar="N", help="Seats in the first game.")
@click.option("--bots", type=click.IntRange(min=0), metavar="N", help="Bots take the last N seats.")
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
@click.option(
    "--invite",
    is_flag=True,
    help="Give each seat, the watchers and you a link, and let nobody else in.",
)
@click.option("--new-links", is_flag=True, help="As --invite, but the earlier links stop working.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Keep the game and the notes here, and go on from them.  "
    "[default: with --invite, a folder of your own]",
)
@click.option("--open", "open_page", is_flag=True, help="Open the table in your browser.")
def command(
    paths: tuple[str, ...],
    story: str | None,
    mission: str | None,
    players: int | None,
    bots: int | None,
    seed: int | None,
    port: int | None,
    host: str,
    invite: bool,
    new_links: bool,
    keep: Path | None,
    open_page: bool,
) -> None:
    """Playtest a story or a game in the browser, while you edit it.

    PATH is a file, a project or the name of a bundled game; the default is the current folder.
    Whenever you save a file, it is checked and the game so far is replayed on it.
    """
    from questdeck_workbench.table.access import DESIGNER, Invitations, links
    from questdeck_workbench.table.guard import is_loopback
    from questdeck_workbench.table.messages import Setup
    from questdeck_workbench.table.server import Server, address_for_others, listen
    from questdeck_workbench.table.store import Store, usual_folder
    from questdeck_workbench.table.worker import Worker

    def announce(address: str) -> None:
        screen = Screen(sys.stdout)
        if invitations:
            address = address.removesuffix("/") + invitations.path(DESIGNER)
        screen.say(f"Open {address} (Ctrl+C stops the server).", "accent")
        for link in links(invitations, worker.table.game):
            screen.line(f"  {link.title:<10} {address_for_others(listener)}{link.path}")
        if folder:
            screen.say(f"The game and the notes are kept in {folder}.")
        if invitations and is_local:
            screen.say("Only this machine can use the links. For others, add --host 0.0.0.0.")
        screen.flush()
        if open_page:
            click.launch(address)

    if not host.strip():
        raise click.BadParameter("Give an address, such as 127.0.0.1.", param_hint="--host")
    setup = Setup(story, mission, _seats(players, bots), seed)
    invite = invite or new_links
    folder = keep or (usual_folder(paths) if invite else None)
    with listen(host, port) as listener:
        is_local = is_loopback(listener.getsockname()[0])
        if not (is_local or invite):
            errors = Screen(sys.stderr)
            warning = "Anyone who can reach this machine can play, and can see every card."
            errors.line(errors.paint("warning:", "warning"), " ", errors.paint(warning))
        store = Store(folder)
        invitations = Invitations(store.secret(fresh=new_links)) if invite else None
        with collector_paused():
            worker = Worker(paths, setup, store, invitations)
        # A full collection stops every window for 0.2 s, and by default comes every few choices.
        gc.set_threshold(20_000, 20, 100)
        with contextlib.suppress(KeyboardInterrupt):
            Server(worker, host, announce).run([listener])


def _seats(players: int | None, bots: int | None) -> tuple[str, ...]:
    from questdeck_runtime.session.setup import bots_in_last_seats
    from questdeck_workbench.table.messages import PERSON

    if players is None and bots is None:
        return ()
    players = players or (bots or 0) + 1
    seated = bots_in_last_seats(players, bots or 0, "greedy")
    return tuple(seated.get(seat, PERSON) for seat in range(players))
