"""Plays seeded bot games of the bundled games, at each number of players and in each mission.

    python benchmarks/bot_games.py [GAME]... [--games 200] [--bot greedy]

Exits with 1 if a game sticks, goes wrong or misplaces a card, or if more than 2% of a row stall.
"""

from __future__ import annotations

import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache, partial
from typing import NamedTuple

import click

from questdeck_compiler.load import open_paths
from questdeck_compiler.project.discovery import bundled_names
from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import misplaced_cards, play_unattended
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State

MOST_STALLED = 0.02
_COLUMNS = ("finished", "stalled", "stuck", "errors", "misplaced")


class Table(NamedTuple):
    game: str
    mission: str | None
    players: int


class Played(NamedTuple):
    status: str
    fault: str = ""
    turns: int = 0
    decisions: int = 0
    characters: tuple[str, ...] = ()
    winners: tuple[str, ...] = ()


class Misplaced(Exception):
    pass


@cache
def graph_of(game: str) -> Graph:
    opened = open_paths([str(content_folder() / game)])
    if opened.errors:
        raise click.ClickException("\n".join(map(str, opened.errors)))
    return opened.graph


@lru_cache(maxsize=1)
def machine_for(table: Table) -> Machine:
    return Machine(graph_of(table.game), mission=table.mission, players=table.players)


def tables(game: str) -> list[Table]:
    graph = graph_of(game)
    found = []
    for mission in [each.id for each in graph.missions] or [None]:
        fewest, most = Edition(graph, mission).players
        found += [Table(game, mission, players) for players in range(fewest, most + 1)]
    return found


def audit(state: State) -> None:
    if faults := misplaced_cards(state):
        raise Misplaced(faults[0])


def play(table: Table, bot: str, seed: int) -> Played:
    try:
        result = play_unattended(machine_for(table), BOTS[bot], seed, watch=audit)
    except Misplaced as error:
        return Played("misplaced", str(error))
    except QuestdeckError as error:
        return Played("errors", str(error))
    state = result.state
    cast = [played_by(state, seat) for seat in range(table.players)]
    names = tuple(each.key if each else f"seat {at + 1}" for at, each in enumerate(cast))
    fault = f"{state.stuck} at {state.stuck_at[0]}:{state.stuck_at[1]}" if state.stuck_at else ""
    won = tuple(names[seat] for seat in result.winners)
    return Played(result.status, fault, result.turns, result.decisions, names, won)


def report(table: Table, games: list[Played], seconds: float) -> bool:
    """Print one row, and say whether it is sound."""
    counts = Counter(game.status for game in games)
    turns = sorted(game.turns for game in games if game.status == "finished") or [0]
    print(
        f"{table.game} {table.mission or ''}, {table.players} players:",
        ", ".join(f"{counts[column]} {column}" for column in _COLUMNS) + ";",
        f"turns {turns[0]}/{turns[len(turns) // 2]}/{turns[-1]} (least/median/most);",
        f"{sum(game.decisions for game in games) / seconds:,.0f} decisions/s",
    )
    seated = Counter(name for game in games for name in game.characters)
    wins = Counter(name for game in games for name in game.winners)
    print("  wins:", ", ".join(f"{name} {wins[name]}/{seated[name]}" for name in sorted(seated)))
    faults = {g.fault or g.status: s for s, g in enumerate(games) if g.status != "finished"}
    for fault, seed in faults.items():
        print(f"  seed {seed}: {fault}")
    sound = counts["finished"] + counts["stalled"] == len(games)
    return sound and counts["stalled"] <= MOST_STALLED * len(games)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(bundled_names()), metavar="[GAME]...")
@click.option("--games", type=click.IntRange(min=1), default=200, help="Games in each row.")
@click.option("--bot", type=click.Choice(list(BOTS)), default="greedy")
@click.option("--mission", help="Only this mission.")
def main(names: tuple[str, ...], games: int, bot: str, mission: str | None) -> None:
    chosen = [name for name in names or bundled_names() if graph_of(name).has_rules]
    rows = [row for name in chosen for row in tables(name) if mission in (None, row.mission)]
    sound = bool(rows)
    with ProcessPoolExecutor() as pool:
        for table in rows:
            began = time.perf_counter()
            played = list(pool.map(partial(play, table, bot), range(games)))
            sound &= report(table, played, time.perf_counter() - began)
            sys.stdout.flush()
    sys.exit(0 if sound else 1)


if __name__ == "__main__":
    main()
