"""Trains the learned bot afresh for two players, and plays it against greedy.

    python benchmarks/learned_bot.py [TABLE]... [--games 400] [--keep FOLDER]

It runs `questdeck simulate` twice: for one game, which times the training, and then for the rest.
Shares are of the games with one winner. In a cooperative game, a table of learned seats and one of
greedy seats play the same seeds. Exits with 1 if a share is under 60%, or the learned table wins
less often.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from questdeck_runtime.simulation.statistics import wilson

COMMAND = Path(sys.executable).with_name("questdeck")
TARGET = 0.6
TABLES = {
    "competitive": ["neverland", "--mode", "competitive"],
    "cooperative": ["neverland", "--mode", "cooperative"],
    "dungeon": ["ooo", "--mission", "dungeon"],
    "syrup-flood": ["ooo", "--mission", "syrup-flood"],
    "wizard-battle": ["ooo", "--mission", "wizard-battle"],
    "tin-hill": ["examples/tin-hill"],
    "wreck-sale": ["examples/wreck-sale"],
    "kept-aside": [str(Path(__file__).with_name("kept-aside.quest"))],
}


def simulate(table: str, cache: str, *options: str) -> Any:
    usual = ["--players", "2", "--max-replays", "0", "--format", "json"]
    environment = os.environ | {"XDG_CACHE_HOME": cache, "QUESTDECK_NO_CACHE": ""}
    command = [COMMAND, "simulate", *TABLES[table], *usual, *options]
    return json.loads(subprocess.run(command, capture_output=True, env=environment).stdout)


def measure(table: str, games: int, folder: str) -> bool:
    began, before = time.perf_counter(), os.times()
    training = simulate(table, folder, "--bot", "learned", "--games", "1")["setup"]["training"]
    seconds, spent = time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])
    together = table == "cooperative"
    bots = ["learned", "--cross-check", "greedy"] if together else ["learned,greedy"]
    found = simulate(table, folder, "--games", str(games), "--bot", *bots)
    Path(folder, f"{table}.json").write_text(json.dumps(found), encoding="utf-8")
    if together:
        won, lost = (x["finished"] - x["no_winner"] for x in (found, found["comparison"]["before"]))
        holds, result = won >= lost, f"{won / games:.0%} beside {lost / games:.0%}"
    else:
        won, lost = (bot["wins"] - found["shared_wins"] for bot in found["bots"])
        low, high = wilson(won, won + lost)
        holds = won >= TARGET * (won + lost)
        result = f"{won / (won + lost):.0%} ({low:.0%} to {high:.0%})"
    print(
        f"| {table} | {training['games']:,} | {seconds:.0f} s | {spent:.0f} s | {won} | {lost} "
        f"| {result} | {found['length']['longest']} | {found['stalled']} |",
        flush=True,
    )
    return holds


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)), metavar="[TABLE]...")
@click.option("--games", type=click.IntRange(min=2), default=400)
@click.option("--keep", metavar="FOLDER", help="Keep the bots and the reports here.")
def main(tables: tuple[str, ...], games: int, keep: str | None) -> None:
    print("| Game | Trained on | Time | Processor | Won | Lost | Share | Longest | Stalled |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = str(Path(keep or scratch).absolute())
        results = [measure(table, games, folder) for table in tables or TABLES]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
