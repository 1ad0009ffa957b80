"""Time `questdeck print --what box --duplex` for each bundled game and mission.

    python benchmarks/box_speed.py

Exits with 1 if a target is missed in processor time or memory. Needs Linux or macOS.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from processes import COMMAND, machine, measured
from pypdf import PdfReader

from questdeck_compiler.load import open_paths

SECONDS, MEGABYTES = 30, 1000
GAMES = ("neverland", "ooo", "examples/rock-pools")


def main() -> int:
    print(f"{machine()}\n\n| Box | Pages | Wall time | CPU time | Memory |\n|---|---|---|---|---|")
    met = []
    with tempfile.TemporaryDirectory() as work:
        out = Path(work, "box.pdf")
        for game in GAMES:
            for mission in [each.id for each in open_paths([game]).graph.missions] or [""]:
                options = ("--mission", mission) if mission else ()
                run = measured(
                    COMMAND, "print", game, "--what=box", "--duplex", "-o", out, *options
                )
                times = f"{run.wall:.1f} s | {run.cpu:.1f} s | {run.megabytes:.0f} MB"
                print(f"| {game} {mission} | {len(PdfReader(out).pages)} | {times} |", flush=True)
                met.append(run.cpu < SECONDS and run.megabytes < MEGABYTES)
    verdict = "all" if all(met) else "not all"
    print(f"The targets are {SECONDS} s and {MEGABYTES} MB: {verdict} are met.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
