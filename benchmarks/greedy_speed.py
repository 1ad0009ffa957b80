"""Decisions a processor-second of the greedy bot, beside another installation of Questdeck.

    python benchmarks/greedy_speed.py OTHER/bin/questdeck [--games 12] [--rounds 2]

The two take turns at `simulate`, with four seats and one job. Each plays its own bundled games.
A run of two games is taken off a longer one, to leave out start-up and the writing of code.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

import click

COMMAND = str(Path(sys.executable).with_name("questdeck"))
TARGET = 3
TABLES = [("neverland", "competitive"), ("ooo", "dungeon"), ("ooo", "wizard-battle")]


def run(command: str, game: str, mission: str, games: int) -> tuple[int, float]:
    options = f"--mission {mission} --games {games} --jobs 1 --max-replays 0 --format json"
    before = sum(os.times()[2:4])
    done = subprocess.run([command, "simulate", game, *options.split()], capture_output=True)
    return json.loads(done.stdout)["decisions"], sum(os.times()[2:4]) - before


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False))
@click.option("--games", type=click.IntRange(min=4), default=12)
@click.option("--rounds", type=click.IntRange(min=1), default=2)
def main(other: str, games: int, rounds: int) -> None:
    print("| Game | This | The other | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for game, mission in TABLES:
        decisions, seconds = [0, 0], [0.0, 0.0]
        for _ in range(rounds):
            for side, command in enumerate((COMMAND, other)):
                short, long = (run(command, game, mission, count) for count in (2, games))
                decisions[side] += long[0] - short[0]
                seconds[side] += long[1] - short[1]
        ours, theirs = (made / spent for made, spent in zip(decisions, seconds, strict=True))
        ratios.append(ours / theirs)
        print(f"| {mission} | {ours:,.0f} | {theirs:,.0f} | {ratios[-1]:.2f} |", flush=True)
    sys.exit(min(ratios) < TARGET)


if __name__ == "__main__":
    main()
