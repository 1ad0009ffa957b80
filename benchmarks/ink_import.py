"""Imports your own copies of ink stories, and compares seeded plays with inkjs, word for word.

A folder is taken as ink-proof's cases: each has `story.ink`, `input.txt` and `transcript.txt`.
With no path, it compares random stories. Needs Node.js, except for a folder of cases.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from questdeck_compiler.interop.conversion import Conversion
from questdeck_compiler.interop.ink.reader import convert_ink
from questdeck_runtime.text import counted

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from imported_ink import differences, errors_of, imported, single_spaced, transcript
from random_ink import RandomInk

MOST_CHOICES = 300


def without_luck(made: Conversion) -> Conversion:
    """The two roll different dice, so each shuffle becomes a cycle, and each roll its lowest."""
    with TemporaryDirectory() as folder:
        for source in (made.source, *made.more_sources):
            text = re.sub(r"(\{\s*)~", r"\1&", re.sub(r"\bRANDOM\b", "MIN", source.text))
            text = re.sub(r"(\{\s*)shuffle(?=\s*:)", r"\1cycle", text)
            file = Path(folder, source.name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return convert_ink(Path(folder, made.source.name))


def compare_story(path: Path, plays: int) -> None:
    made = convert_ink(path)
    for fault in made.diagnostics:
        print(f"{fault.span.file}:{fault.span.line}: {fault.severity}: {fault.message}")
    if errors_of(made):
        print(f"{path.name}: refused")
    elif (found := next(differences([without_luck(made)], plays, MOST_CHOICES))) is None:
        print(f"{path.name}: inkjs cannot compile it")
    else:
        print(f"{path.name}: {len(found)} of {counted(plays, 'play')} differ")


def compare_cases(folder: Path) -> None:
    verdicts: Counter[str] = Counter()
    for story in sorted(folder.glob("*/story.ink")):
        made, case = convert_ink(story), story.parent
        choices = [int(each) - 1 for each in (case / "input.txt").read_text("utf-8").split()]
        wanted = (case / "transcript.txt").read_text("utf-8")
        if errors_of(made):
            verdict = "refused"
        elif transcript(made, choices).strip() == wanted.strip():
            verdict = "same"
        else:
            verdict = "differs, with a warning" if made.diagnostics else "differs"
        verdicts[verdict] += 1
        if verdict != "same":
            print(case.name, verdict, *[each.message for each in made.diagnostics][:1], sep=": ")
    print(dict(verdicts))


def compare_random(seeds: range, plays: int) -> None:
    made = {seed: imported(RandomInk(seed).text()) for seed in seeds}
    sound = {seed: each for seed, each in made.items() if not errors_of(each)}
    found = dict(zip(sound, differences([*sound.values()], plays, 20, single_spaced), strict=True))
    print("refused:", [seed for seed in made if seed not in sound])
    print("inkjs cannot compile:", [seed for seed, each in found.items() if each is None])
    print("differ:", [seed for seed, each in found.items() if each])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--plays", type=int, help="of each story: 1,000, or 10 of a random one")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 200), metavar=("FROM", "TO"))
    given = parser.parse_args()
    for path in given.paths:
        if path.is_dir():
            compare_cases(path)
        else:
            compare_story(path, given.plays or 1000)
    if not given.paths:
        compare_random(range(*given.seeds), given.plays or 10)


if __name__ == "__main__":
    main()
