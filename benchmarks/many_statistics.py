"""Measure `check` on stories driven by eight statistics: `python benchmarks/many_statistics.py`.

Exits with 1 if a target is missed. Needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from processes import Run, machine, run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from statistics_stories import StatisticsStory

SECONDS = {200: 5, 2_000: 60}
MEGABYTES = 2_000


def misses(story: StatisticsStory, result: Run) -> list[str]:
    found = {(each["code"], each["line"]): each for each in result.output["diagnostics"]}
    errors = {place for place, each in found.items() if each["severity"] == "error"}
    missed = [f"no {place[0]}" for place in story.planted.items() if place not in found]
    missed += [f"a stray {code}" for code, _ in errors - story.planted.items()]
    missed += [f"no witness of the {place[0]}" for place in errors if not found[place]["witness"]]
    return missed + ["`unknown`"] * any(code == "unknown" for code, _ in found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapters", type=int, nargs="+", choices=SECONDS, default=[*SECONDS])
    parser.add_argument("--seeds", type=int, default=10, help="stories of each length")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--harsh", action="store_true", help="longer gates, and scarce gold")
    given, failed = parser.parse_args(), False
    print(machine(), end="\n\n")
    print("| Chapters | Seed | Wall time | CPU time | Peak memory | Missed |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "story.quest")
        path.write_text(StatisticsStory(0, 30).text, encoding="utf-8")
        run("check", path)  # fills the cache of bytecode
        for chapters in given.chapters:
            for seed in range(given.first, given.first + given.seeds):
                story = StatisticsStory(seed, chapters, harsh=given.harsh)
                path.write_text(story.text, encoding="utf-8")
                result = run("check", path)
                missed = misses(story, result)
                missed += ["the time"] * (result.wall > SECONDS[chapters])
                missed += ["the memory"] * (result.megabytes > MEGABYTES)
                failed = failed or bool(missed)
                print(
                    f"| {chapters:,} | {seed} | {result.wall:.1f} s | {result.cpu:.1f} s"
                    f" | {result.megabytes:.0f} MB | {', '.join(missed) or 'nothing'} |",
                    flush=True,
                )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
