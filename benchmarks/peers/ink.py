"""`check` and random play of a long story, beside inkjs."""

from __future__ import annotations

import json
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from processes import run, timed
from stories import long_story

from peers.lines import Bench, Line, require
from questdeck_compiler.interop.ink_writer import InkSource
from questdeck_compiler.load import open_paths
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State, start_game

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))
import inkjs

PEER = f"inkjs {inkjs.VERSION}"
# The targets for `check`, by chapters, as shares of the time that inkjs takes to compile.
_MOST_OF_INKS_TIME = {1_000: 0.6, 10_000: 1.0}


class _Story:
    """One generated story, in both languages."""

    def __init__(self, bench: Bench, chapters: int) -> None:
        self.bench, self.chapters = bench, chapters
        try:
            self.node = inkjs.driver()
        except inkjs.Unavailable as error:
            sys.exit(str(error))
        self.quest = bench.write("long.quest", long_story(chapters))
        self.graph = open_paths([str(self.quest)]).graph
        self.ink = bench.write("long.ink", InkSource(self.graph.stories[0], bare=True).text())

    def check(self) -> float:
        checked = run("check", self.quest)
        require(not checked.output["diagnostics"], "`check` did not find the story clean")
        return checked.wall

    def compile_ink(self) -> float:
        compiled = timed(*self.node, "compile", self.ink)
        require(compiled.output >= self.chapters, "inkjs did not compile every chapter")
        return compiled.wall

    def compare_plays(self, machine: Machine) -> None:
        """Given the same choices and dice, both must show the same words and options."""
        rng, scripts, shown = random.Random(0), [], []
        for lowest_roll in (2, *[1] * 20):  # The first play is lucky, so it reads every chapter.
            rolls = [rng.randint(lowest_roll, 6) for _ in range(self.chapters)]
            choices, pages = inkjs.pages_of(start_game(machine, rolls=rolls), rng)
            scripts.append({"rolls": rolls, "choices": choices})
            shown.append(pages)
        source = "EXTERNAL roll()\n" + InkSource(self.graph.stories[0], "roll()", bare=True).text()
        file = self.bench.write("plays", json.dumps([{"source": source, "scripts": scripts}]))
        (told,) = timed(*self.node, "replay", file).output
        require([play["pages"] for play in told["plays"]] == shown, "the two stories differ")


def checking(bench: Bench) -> Iterator[Line]:
    run("check", bench.write("small.quest", long_story(10)))  # fills the cache of bytecode
    for chapters in (1_000,) if bench.quick else (1_000, 10_000):
        story = _Story(bench, chapters)
        ours, theirs = bench.in_turn(story.check, story.compile_ink)
        measure, target = f"`check`, {chapters:,} chapters", 1 / _MOST_OF_INKS_TIME[chapters]
        yield Line(measure, "s", ours, f"{PEER}, compiling", theirs, target)


def _choices_a_second(machine: Machine, wanted: int) -> float:
    """Every line and every option is put into words, as inkjs does."""
    rng, choices = random.Random(0), 0
    began = time.perf_counter()
    while choices < wanted:
        state: State = start_game(machine, seed=choices)
        seen = len(state.read_log())
        while offers := state.choices():
            state.apply(int(rng.random() * len(offers)))
            seen += len(state.read_log(start=seen))
        choices += state.decisions
    return choices / (time.perf_counter() - began)


def playing(bench: Bench) -> Iterator[Line]:
    story, wanted = _Story(bench, 1_000), 2_000 if bench.quick else 10_000
    machine = Machine(story.graph)
    story.compare_plays(machine)
    ours, theirs = bench.in_turn(
        lambda: _choices_a_second(machine, wanted * 5),
        lambda: timed(*story.node, "play", story.ink, wanted).output,
    )
    yield Line("Choices in random play, 1,000 chapters", "a second", ours, PEER, theirs, 5)
