"""Times `check` on the bundled games, plain and with `--coverage`, cold and after an edit.

Every witness is then replayed in this process, which took no part in finding it.
Exits with 1 if a target is missed. Needs Linux.
"""

from __future__ import annotations

import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from processes import ENVIRONMENT, Run, machine, run

import questdeck
from questdeck_compiler.load import open_paths
from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.state import start_game

# A file to edit in each game, and a number in it that changes how it plays.
EDITS = {
    "neverland": ("stories/main/the-cracked-laugh.quest", r"(?<=gain )\d(?= point)"),
    "ooo": ("missions/syrup-flood/citizens.quest", r"(?<=draw )\d(?= object)"),
}


class _Lines(Observer):
    """Watches every node, and notes the lines that run."""

    def __init__(self) -> None:
        self.watched, self.lines = self, set()

    def __contains__(self, node: object) -> bool:
        return node != id(None)

    def node_reached(self, s: Any, node: g.Node) -> None:
        self.lines.add(node.origin[:2])


def edit(file: Path, game: str, which: int = -1) -> None:
    text = file.read_text(encoding="utf-8")
    found = list(re.finditer(EDITS[game][1], text))[which]
    changed = text[: found.start()] + str(int(found[0]) % 3 + 1) + text[found.end() :]
    file.write_text(changed, encoding="utf-8")


def failed_replays(folder: Path, rows: list[dict[str, Any]]) -> list[str]:
    """Each choice must be on offer. The part's line must run, or a victory end in a win."""
    graph, seen, machines, failed = open_paths([str(folder)]).graph, _Lines(), {}, []
    for row in (each for each in rows if each["witness"]):
        play, place = (
            row["witness"],
            (str(Path(row["file"]).resolve().relative_to(folder)), row["line"]),
        )
        table = play.get("mission"), play["players"], str(play.get("settings", ()))
        if table not in machines:
            settings = dict(play.get("settings", ()))
            machines[table] = Machine(
                graph, mission=table[0], players=table[1], settings=settings, observer=seen
            )
        seen.lines.clear()
        try:
            luck = {"seed": play["seed"], "rolls": play["rolls"], "draws": play.get("draws", ())}
            state = start_game(machines[table], story=play["story"] or None, log=False, **luck)
            for letter in play["choices"]:
                state.apply([state.letter(n) for n in range(len(state.offered))].index(letter))
            is_won = state.status == "finished" and state.v[state.machine.world.slots["winners"]]
            is_shown = {"card": True, "victory": is_won}.get(row["kind"], place in seen.lines)
        except (ValueError, questdeck.QuestdeckError):
            is_shown = False
        failed += [] if is_shown else [f"{place[0]}:{place[1]}"]
    return failed


def report(what: str, measured: Run, target: float, more: str = "") -> bool:
    times = f"{measured.wall:.1f} s | {measured.cpu:.1f} s | {target:g} s"
    click.echo(f"| {what} | {times} | {more} |")
    return measured.wall <= target


def plain_is_met(game: str, folder: Path) -> bool:
    met = report(f"`check {game}`, cold", run("check", folder), 6)
    edit(folder / EDITS[game][0], game)
    return met & report(f"`check {game}`, after an edit", run("check", folder), 2)


def covered(game: str, folder: Path, when: str, target: float) -> tuple[bool, list[dict[str, Any]]]:
    checked = run("check", folder, "--coverage")
    rows = checked.output["coverage"]
    counts = Counter(row["verdict"] for row in rows)
    said = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
    met = report(f"`check {game} --coverage`, {when}", checked, target, said)
    return met and counts["undecided"] <= len(rows) / 100 and not checked.output[
        "diagnostics"
    ], rows


def coverage_is_met(game: str, folder: Path, every_story: bool) -> bool:
    met, rows = covered(game, folder, "cold", 300)
    left = (f"{row['file']}:{row['line']}" for row in rows if row["verdict"] == "undecided")
    click.echo(f"Undecided: {', '.join(left).replace(f'{folder}/', '')}", err=True)
    failed = failed_replays(folder, rows)
    # The first number in a story has the most plays that go on from it.
    stories = sorted(folder.glob("stories/**/*.quest")) if every_story else []
    # The aim is for an edit to a story. One to a card starts the whole search again.
    usual = [(folder / EDITS[game][0], -1)] if (folder / "stories").is_dir() else []
    for file, which in [*usual, *((story, 0) for story in stories)]:
        edit(file, game, which)
        is_met, rows = covered(game, folder, f"after an edit to {file.stem}", 10)
        met &= is_met
    failed += failed_replays(folder, rows) if usual else []
    click.echo(f"Witnesses that do not replay, cold or after the last edit: {failed}", err=True)
    return met and not failed


@click.command(help=__doc__)
@click.argument("games", nargs=-1, type=click.Choice(list(EDITS)))
@click.option("--plain", is_flag=True, help="Leave `--coverage` out.")
@click.option(
    "--every-story", is_flag=True, help="Time `--coverage` after an edit to each in turn."
)
def main(games: tuple[str, ...], plain: bool, every_story: bool) -> None:
    click.echo(f"{machine()}\n\n| Run | Time | CPU | Target | Parts |\n|---|--:|--:|--:|---|")
    met = True
    with TemporaryDirectory() as scratch:
        ENVIRONMENT.update(QUESTDECK_NO_CACHE="", XDG_CACHE_HOME=str(Path(scratch, "cache")))
        for game in games or EDITS:
            folder = Path(shutil.copytree(content_folder() / game, Path(scratch, game))).resolve()
            met &= plain_is_met(game, folder)
            shutil.copytree(content_folder() / game, folder, dirs_exist_ok=True)
            met &= plain or coverage_is_met(game, folder, every_story)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
