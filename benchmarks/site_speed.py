"""Time `questdeck site`: many cards, each story, and a second build after one edit.

    python benchmarks/site_speed.py [--cards N] [--packs FOLDER]

`--packs` imports a folder of cards in place of the made-up ones. Exits with 1 if a target is
missed in processor time. Needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import COMMAND, ENVIRONMENT, Run, machine
from search_speed import card_list
from stories import long_story

from questdeck_compiler.project.resources import content_folder

FIRST_SECONDS, MEGABYTES, STORY_SECONDS, AGAIN_SECONDS = 60, 1000, 0.2, 5
STORIES = 20
TITLE = re.compile(r'^((?!ruleset|mission|rule |story|test)\S+ \S+ ")', re.MULTILINE)
PROSE = re.compile(r"^(    > )", re.MULTILINE)


def build(project: Path, name: str) -> Run:
    """One whole process, with a cache that starts empty for each project."""
    home = f"{project}-home"
    environment = {**ENVIRONMENT, "QUESTDECK_NO_CACHE": "", "HOME": home, "XDG_CACHE_HOME": home}
    words = [str(COMMAND), "site", str(project), "--out", f"{project}-site"]
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(words, stdout=quiet, stderr=quiet, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    run = Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak, None)
    print(f"| {name} | {run.wall:.1f} s | {run.cpu:.1f} s | {peak:.0f} MB |", flush=True)
    return run


def after_edit(project: Path, files: str, place: re.Pattern[str], name: str) -> float:
    """Put a word in at the first such place, and build again."""
    file = next(f for f in sorted(project.glob(files)) if place.search(f.read_text("utf-8")))
    file.write_text(place.sub(r"\1Edited ", file.read_text("utf-8"), count=1), "utf-8")
    seconds = build(project, name).cpu
    if not any("Edited " in f.read_text("utf-8") for f in Path(f"{project}-site").glob("*/*.html")):
        sys.exit("The edit is on no page.")
    return seconds


def project_of(folder: Path, text: str) -> Path:
    folder.mkdir()
    (folder / "questdeck.yaml").write_text("name: made-up\n", "utf-8")
    (folder / "content.quest").write_text(text, "utf-8")
    return folder


def many_cards(work: Path, count: int, packs: str | None) -> list[bool]:
    if packs:
        words = [str(COMMAND), "import", packs, "--out", str(work / "cards")]
        subprocess.run(words, check=True, capture_output=True, env=ENVIRONMENT)
    else:
        project_of(work / "cards", card_list(count))
    first = build(work / "cards", packs or f"{count:,} cards added to a game")
    again = after_edit(work / "cards", "**/*.quest", TITLE, "again, after a card's new title")
    return [first.cpu < FIRST_SECONDS, first.megabytes < MEGABYTES, again < AGAIN_SECONDS]


def stories(work: Path) -> list[bool]:
    texts = (re.sub(r"story \S+", f"story s{n}", long_story(20), count=1) for n in range(STORIES))
    none = build(project_of(work / "none", "kind gem\n"), "no story")
    many = build(project_of(work / "many", "\n".join(texts)), f"{STORIES} stories of 20 chapters")

    game = Path(shutil.copytree(content_folder() / "neverland", work / "game"))
    files = sorted(game.glob("stories/*/*.quest"))
    more = Path(shutil.copytree(game, work / "more"))
    for file in files:  # A second copy of each story, without the cards that come with it.
        story = re.search(r"^story .*\n(?: .*\n|\n)*", file.read_text("utf-8"), re.MULTILINE)
        assert story is not None
        copy = "use neverland\n" + story[0].replace("story ", "story second-", 1)
        (more / file.relative_to(game)).with_stem(f"{file.stem}-2").write_text(copy, "utf-8")
    once, twice = build(game, "Neverland"), build(more, f"with {len(files)} more stories")
    again = [
        after_edit(game, "stories/*/*.quest", PROSE, "Neverland again, after a story's edit"),
        after_edit(game, "cards/**/*.quest", TITLE, "Neverland again, after a card's new title"),
    ]
    each = (many.cpu - none.cpu) / STORIES, (twice.cpu - once.cpu) / len(files)
    print(f"\nA story adds {each[0]:.2f} s if it stands alone, and {each[1]:.2f} s in Neverland.")
    return [max(each) <= STORY_SECONDS, max(again) < AGAIN_SECONDS]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=5900)
    parser.add_argument("--packs", metavar="FOLDER")
    options = parser.parse_args()
    print(f"{machine()}\n\n| Site | Wall time | CPU time | Memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        met = many_cards(Path(work), max(1, options.cards), options.packs) + stories(Path(work))
    print(
        f"The targets are {FIRST_SECONDS} s and {MEGABYTES} MB, {STORY_SECONDS} s for a story, "
        f"and {AGAIN_SECONDS} s after an edit: {'all' if all(met) else 'not all'} are met."
    )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
