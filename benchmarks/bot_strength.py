"""Plays search against greedy, and greedy against random, in the bundled games.

    python benchmarks/bot_strength.py [GAME]... [--mission ID] [--players 2] [--games 100]

The stronger bot has one seat and the weaker one all the others. Each seed is played once with the
stronger bot in each seat. Exits with 1 unless, over all the games of each pairing, the 95% interval
of its share of the wins lies above a fair share.
"""

from __future__ import annotations

import gc
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial

import click
from bot_games import Table, graph_of, machine_for, tables

from questdeck_compiler.project.discovery import bundled_names
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.simulation.statistics import wilson
from questdeck_runtime.vm.state import State

RIVALS = {"search": "greedy", "greedy": "random"}
# Where all win or lose together, no bot beats another.
_SHARED = ("cooperative",)


@dataclass
class Record:
    """Of the stronger bot. A game is undecided unless exactly one seat wins it."""

    games: Counter[str] = field(default_factory=Counter)
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def interval(self) -> tuple[float, float]:
        decided = self.games["won"] + self.games["lost"]
        return wilson(self.games["won"], decided) if decided else (0.0, 1.0)

    def row(self, title: str, bot: str, players: int) -> str:
        won, lost, rival = self.games["won"], self.games["lost"], RIVALS[bot]
        low, high = self.interval()
        cost = self.seconds[bot] / self.seconds[rival] * (players - 1)
        return (
            f"| {title} | {bot} against {rival} | {won} | {lost} | {self.games['undecided']} "
            f"| {won / max(won + lost, 1):.0%} ({low:.0%} to {high:.0%}) "
            f"| {self.seconds[bot] / self.games.total():.2f} s | {cost:.0f} |"
        )


def play(table: Table, bot: str, number: int, records: tuple[Record, ...]) -> None:
    def choose(name: str, state: State, seed: int) -> int:
        # Who gets which character, and where they start, is left to chance on both sides.
        if not state.turn:
            return BOTS["random"](state, seed)
        began = time.process_time()
        index = BOTS[name](state, seed)
        spent = time.process_time() - began
        for record in records:
            record.seconds[name] += spent
        return index

    seed, seat = divmod(number, table.players)
    seated = [partial(choose, bot if at == seat else RIVALS[bot]) for at in range(table.players)]
    won = play_unattended(machine_for(table), seated, seed).winners
    for record in records:
        record.games["undecided" if len(won) != 1 else "won" if seat in won else "lost"] += 1


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(bundled_names()), metavar="[GAME]...")
@click.option("--mission", help="Only this mission.")
@click.option("--bot", "only", type=click.Choice(list(RIVALS)), help="Only this stronger bot.")
@click.option("--players", type=click.IntRange(min=2), default=2)
@click.option("--games", type=click.IntRange(min=1), default=100, help="Games in each row.")
def main(
    names: tuple[str, ...], mission: str | None, only: str | None, players: int, games: int
) -> None:
    rows = [
        row
        for name in names or bundled_names()
        if graph_of(name).has_rules
        for row in tables(name)
        if row.players == players and row.mission not in _SHARED and mission in (None, row.mission)
    ]
    if not rows:
        raise click.UsageError("No competitive game has that mission and number of players.")
    if games % players:
        raise click.UsageError(f"--games must be a multiple of {players}, to share out the seats.")
    gc.freeze()
    print("| Game | Bots | Won | Lost | Undecided | Share won | CPU a game | Times the rival's |")
    print("|---" * 8 + "|")
    is_stronger = True
    for bot in [only] if only else RIVALS:
        overall = Record()
        for table in rows:
            record = Record()
            for number in range(games):
                play(table, bot, number, (record, overall))
            print(record.row(f"{table.game} {table.mission}", bot, players), flush=True)
        if len(rows) > 1:
            print(overall.row("All", bot, players), flush=True)
        is_stronger &= overall.interval()[0] > 1 / players
    sys.exit(0 if is_stronger else 1)


if __name__ == "__main__":
    main()
