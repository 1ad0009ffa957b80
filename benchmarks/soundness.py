"""Holds `check` and `odds` against an oracle that lists every play of small random games.

Exits with 1 if they disagree, and writes a shrunk copy of each such game under build/soundness.
"""

from __future__ import annotations

import argparse
import gc
import shutil
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from questdeck_runtime.errors import PlayError

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from random_games.comparison import MODES, Disagreement, Judge
from random_games.expected import ERRORS
from random_games.generator import random_game
from random_games.plays import TooBig
from random_games.shrinking import shrunk

FOLDER = Path(__file__).parents[1] / "build" / "soundness"
Files = dict[str, str]


class Result(NamedTuple):
    seed: int
    tally: Counter[str]
    disagreements: list[Disagreement]
    seconds: float


def disagreements(judge: Judge, mode: str) -> list[Disagreement]:
    try:
        return list(judge.disagreements(mode))
    except TooBig:
        return [Disagreement(mode, "a witness too big to follow", "")]
    except Exception as error:  # A crash is a result too, and the other games are still wanted.
        return [Disagreement(mode, f"crash with {type(error).__name__}", traceback.format_exc(-3))]


def judged(seed: int, modes: list[str]) -> Result:
    began = time.process_time()
    try:
        judge = Judge(random_game(seed))
    except TooBig:
        return Result(seed, Counter(["games skipped as too big"]), [], time.process_time() - began)
    except ValueError as error:
        return Result(seed, Counter(), [Disagreement("exact", "no game", str(error))], 0)
    codes = {code for code, _ in judge.expected.required}
    tally = Counter(["games judged", *(f"  with {code}" for code in codes)])
    tally["games with a fault that stops or traps play"] += bool(
        codes & {*ERRORS, "runaway"} - {"false-claim"}
    )
    tally["games with no fault of any kind"] += not codes
    for odds in (judge.odds(*each) for each in judge.rehearsals()) if "odds" in modes else ():
        figures = [figure for each in (odds or {}).values() for figure in each]
        tally["rehearsals judged" if odds else "rehearsals that fail or are too big"] += 1
        tally["odds compared"] += len(figures)
        tally["odds other than 0 and 1"] += sum(0 < figure < 1 for figure in figures)
    found = [each for mode in modes for each in disagreements(judge, mode)]
    return Result(seed, tally, found, time.process_time() - began)


def like(wanted: Disagreement, files: Files) -> list[Disagreement]:
    try:
        judge = Judge(files)
    except (TooBig, ValueError, PlayError):
        return []
    return [each for each in disagreements(judge, wanted.mode) if each.kind == wanted.kind]


def write_game(seed: int, wanted: Disagreement, shrinks: bool) -> Path:
    files = shrunk(random_game(seed), partial(like, wanted)) if shrinks else random_game(seed)
    folder = FOLDER / f"{seed}-{wanted.mode}-{wanted.kind.replace(' ', '-')}"
    shutil.rmtree(folder, ignore_errors=True)
    notes = "".join(f"{each}\n" for each in like(wanted, files))
    for name, text in {**files, "questdeck.yaml": "title: Random\n", "why.txt": notes}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first game")
    parser.add_argument("--seed", type=int, action="append", help="only these games")
    parser.add_argument("--jobs", type=int, help="processes; one for each core by default")
    parser.add_argument("--mode", action="append", choices=MODES, help="all by default")
    parser.add_argument(
        "--shrink", type=int, default=3, help="the most games to shrink for one kind of fault"
    )
    options = parser.parse_args()
    if options.games < 1 or (options.jobs is not None and options.jobs < 1):
        parser.error("--games and --jobs must be at least 1")
    seeds = options.seed or range(options.first, options.first + options.games)
    tally = Counter[str]()
    kinds, seconds, written = Counter[tuple[str, str]](), 0.0, []
    # By default the collector walks the oracle's positions again and again.
    with ProcessPoolExecutor(options.jobs, None, gc.set_threshold, (300_000,)) as pool:
        for result in pool.map(partial(judged, modes=options.mode or MODES), seeds, chunksize=5):
            tally.update(result.tally)
            seconds += result.seconds
            for each in result.disagreements:
                print(f"seed {result.seed}: {each}", flush=True)
            kinds.update({each[:2] for each in result.disagreements})
            for first in result.disagreements[:1]:
                shrinks = kinds[first[:2]] <= options.shrink
                written.append(pool.submit(write_game, result.seed, first, shrinks))
        for name in sorted(tally, key=lambda name: name.replace("  with", "games with~")):
            print(f"{tally[name]:7,} {name}")
        for (mode, kind), count in sorted(kinds.items()):
            print(f"{count:7,} games disagree: [{mode}] {kind}")
        print(f"{kinds.total():7,} disagreements, in {seconds:.0f} processor-seconds", flush=True)
        for folder in written:
            print(f"Wrote {folder.result()}")
    return int(bool(kinds))


if __name__ == "__main__":
    sys.exit(main())
