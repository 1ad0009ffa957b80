"""Plant faults in the bundled games, one at a time, and count those that `check` finds.

A fault is found when a finding of the right code points at the right place. With `--games`,
random bots then try to reach what was called dead or unused, and witnesses are replayed. Places
are not judged by play: those findings speak of steps, and both games also move pieces in other
ways. Exits with 1 if under 95% are found, clean content has a finding, or a finding is refuted.
"""

from __future__ import annotations

import argparse
import gc
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import zip_longest
from random import Random
from typing import NamedTuple

import game_faults
import story_faults
from planting import Fault, mutant, project
from refuting import Watch, replays

from questdeck_compiler.check.findings import check_compilation
from questdeck_compiler.lower.compilation import compile_project
from questdeck_dsl.diagnostics import Diagnostic

PLANTERS = story_faults.PLANTERS | game_faults.PLANTERS
FAULTS = 220
TARGET = 0.95
CLEAN = "clean"
ORIGINALS = {
    "neverland": (None, "cooperative"),
    "ooo": ("dungeon", "wizard-battle", "syrup-flood"),
}


class Outcome(NamedTuple):
    found: bool
    instead: list[str]
    problems: list[str]
    tally: Counter[str]


def chosen(count: int, seed: int, kinds: list[str]) -> list[tuple[str, Fault]]:
    """Each kind in turn gives one of its faults, in a seeded order, while it has any left."""
    piles = []
    for kind in kinds:
        piles.append([(kind, fault) for fault in PLANTERS[kind]()])
        assert piles[-1], f"The content has no place left for this kind of fault: {kind}."
        Random(f"{seed} {kind}").shuffle(piles[-1])
    return [each for row in zip_longest(*piles) for each in row if each][:count]


def shown(finding: Diagnostic) -> str:
    return f"{finding.code} at {finding.span.file}:{finding.span.line}"


def is_right(finding: Diagnostic, fault: Fault) -> bool:
    file, line = finding.span[:2]
    placed = any(file == name and first <= line <= last for name, first, last in fault.places)
    return placed and finding.code in fault.codes.split() and fault.word in finding.message


def judge(kind: str, fault: Fault, seeds: range) -> Outcome:
    gc.collect()  # Once for each fault: collecting as it goes would slow compiling.
    compilation = compile_project(project(fault.game) if kind == CLEAN else mutant(fault))
    findings = check_compilation(compilation)
    problems: list[str] = []
    tally: Counter[str] = Counter()
    if kind == CLEAN:
        problems += [f"clean content has {shown(each)}" for each in findings]
    if compilation.failed:
        problems.append(f"it does not compile: {compilation.diagnostics[0]}")
    elif seeds:
        for finding in findings:
            if finding.witness:
                tally["witnesses replayed"] += 1
                if not replays(compilation.graph, finding):
                    problems.append(f"the witness of {shown(finding)} does not replay")
        watch = Watch(compilation.graph, fault.mission, findings)
        watch.play(seeds)
        tally["games"] += len(seeds)
        tally["games stopped by a planted fault"] += watch.crashes
        tally["findings watched in play"] += len(watch.accused)
        problems += [f"a game refutes {shown(each)}" for each in watch.refuted]
        if kind == CLEAN and watch.crashes:
            problems.append(f"{watch.crashes} games stopped with an error")
    found = any(is_right(each, fault) for each in findings)
    return Outcome(found, [shown(each) for each in findings], problems, tally)


def report(jobs: list[tuple[str, Fault]], outcomes: list[Outcome]) -> bool:
    results = [(kind, fault, o) for (kind, fault), o in zip(jobs, outcomes, strict=True)]
    planted = Counter(kind for kind, _, _ in results if kind != CLEAN)
    found = Counter(kind for kind, _, outcome in results if outcome.found)
    for kind, count in planted.items():
        print(f"{kind:20} {found[kind]:3} of {count}")
    share = found.total() / planted.total()
    print(f"{'all':20} {found.total():3} of {planted.total()} ({share:.1%})")
    for kind, fault, outcome in results:
        if kind != CLEAN and not outcome.found:
            instead = ", ".join(outcome.instead[:3]) or "nothing"
            print(f"MISSED {kind}: {fault.game}, {fault.what}. Reported: {instead}.")
        for problem in outcome.problems:
            print(f"WRONG {kind}: {fault.game}, {fault.what}: {problem}")
    clean = sum(len(outcome.instead) for kind, _, outcome in results if kind == CLEAN)
    print(f"findings in the clean content: {clean}")
    for what, count in sum((outcome.tally for outcome in outcomes), Counter[str]()).items():
        print(f"{what}: {count:,}")
    return share >= TARGET and not any(outcome.problems for outcome in outcomes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=FAULTS, help="how many faults to plant")
    parser.add_argument("--games", type=int, default=0, help="bot games in all")
    parser.add_argument("--kind", action="append", choices=PLANTERS, help="all by default")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.sample < 1 or options.games < 0:
        parser.error("--sample must be at least 1, and --games at least 0")
    began = time.perf_counter()
    jobs = chosen(options.sample, options.seed, options.kind or list(PLANTERS))
    for game, missions in ORIGINALS.items():
        played = missions if options.games else missions[:1]
        jobs += [(CLEAN, Fault(game, mission, "unchanged", {}, "", [])) for mission in played]
    ends = [options.games * index // len(jobs) for index in range(len(jobs) + 1)]
    with ProcessPoolExecutor(initializer=gc.disable) as pool:
        kinds, faults = zip(*jobs, strict=True)
        outcomes = list(pool.map(judge, kinds, faults, map(range, ends, ends[1:])))
    passed = report(jobs, outcomes)
    print(f"{time.perf_counter() - began:.0f} s")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
