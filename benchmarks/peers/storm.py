"""`odds` of a long story with loops, beside the exact engine of the Storm model checker."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from importlib.metadata import version

from processes import run, timed
from stories import READERS, long_story

from peers import storm_exact
from peers.lines import Bench, Line, require
from questdeck_runtime.graph.nodes import ENDINGS


def long_model(milestones: int, sort: str) -> str:
    """`long_story(milestones, loops=True)` in PRISM, with commands for each milestone.

    Storm keeps every variable in every state, so a flag for each token would double the states at
    each milestone. It is given only the last few tokens, and one step for a choice and its rolls.
    """
    tokens = [f"t{age}" for age in range(1, READERS + 1)]
    rows = [sort, "module story", f"at : [0..{milestones}] init 1;"]
    rows += [f"{token} : bool init false;" for token in tokens]

    def step(to: int, held: list[str]) -> str:
        pairs = zip(("at", *tokens), (to, *held), strict=True)
        return " & ".join(f"({name}'={value})" for name, value in pairs)

    def onward(at: int, chance: str, token: str) -> str:
        forth = step(at + 1, [token, *tokens[:-1]])
        if at == 1:
            return f"{chance} : {forth}"
        return f"{chance}*5/6 : {forth} + {chance}/6 : {step(at - 1, ['false'] * READERS)}"

    fall = step(0, ["false"] * READERS)
    for at in range(1, milestones):
        rows.append(f"[] at={at} -> {onward(at, '1', 'true')};")
        rows.append(f"[] at={at} -> {onward(at, '5/6', 'false')} + 1/6 : {fall};")
        rows.append(f"[] at={at} & ({' | '.join(tokens)}) -> {onward(at, '1', 'false')};")
    ends = {"completed": f"at={milestones}", "failed": "at=0"}
    labels = [f'label "{ending}" = {ends.get(ending, "false")};' for ending in ENDINGS]
    return "\n".join([*rows, "endmodule", *labels])


def odds(bench: Bench) -> Iterator[Line]:
    milestones = 100 if bench.quick else 501
    text = long_story(milestones, loops=True)
    story = bench.write("loop.quest", text)
    models = [bench.write(sort, long_model(milestones, sort)) for sort in storm_exact.PLAYERS]
    answers = []

    def questdeck() -> float:
        solved = run("odds", story)
        answers.append(solved.output["stories"][0]["outcomes"])
        return solved.wall

    def storm() -> float:
        solved = timed(sys.executable, storm_exact.__file__, *models, *ENDINGS)
        require(solved.output == answers[-1], "Storm gives other fractions")
        return solved.wall

    ours, theirs = bench.in_turn(questdeck, storm)
    measure = f"`odds`, {text.count('  chapter '):,} chapters with loops"
    yield Line(measure, "s", ours, f"Storm (stormpy {version('stormpy')}), exact", theirs, 1 / 3)
