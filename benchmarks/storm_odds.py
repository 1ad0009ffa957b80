"""Compares `odds` with the Storm model checker, in exact fractions, on seeded random stories.

Needs the `bench` extra. Each story's graph is translated to PRISM here, with none of the analysis's
code: Storm itself finds the states, and works out every condition and assignment.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import stormpy
from peers.storm_exact import PLAYERS, exact_odds

from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_runtime.graph import nodes as g

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from analysed import story_of
from random_stories import RandomStory

OPERATORS = {"and": "&", "or": "|", "==": "=", "not": "!"}
# An expression with its dice filled in, for each way that they can fall.
Outcomes = list[tuple[Fraction, str]]


class LuckyStory(RandomStory):
    """Most chances in a plain random story are 0 or 1. Here each option leads to a roll."""

    def _block(self, depth: int, leaves: float = 0.4) -> tuple[()]:
        rng = self._rng
        for number in range(rng.randint(1, 3)):
            self._write(depth, 'option "Go"' + (f" if {self._condition(False)}" if number else ""))
            self._assign(depth + 1)
            dice, counter = rng.choice(["d6", "2d4", "d8", "d4 + d3"]), rng.choice([*self.bounds])
            self._write(depth + 1, f"check {dice} + {counter} >= {rng.randint(3, 6)}")
            for outcome in ("success", "failure"):
                self._write(depth + 2, outcome)
                self._assign(depth + 3)
                ways = f"goto {rng.randrange(self._count)}", f"end {rng.choice(g.ENDINGS)}"
                self._write(depth + 3, rng.choices(ways, (3, 2))[0])
        return ()


class Prism:
    """`line` is the statement that runs next. Each option on offer is a command of its own."""

    def __init__(self, story: g.Story) -> None:
        self.fields = {field.id: field for field in story.variables}
        self.names = {field.id: f"v{index}" for index, field in enumerate(story.variables)}
        self.chapters = {chapter.label: index for index, chapter in enumerate(story.chapters)}
        self.commands: list[str] = []
        self.lines = len(story.chapters)
        self.endings = {ending: self.new_line() for ending in g.ENDINGS}
        stuck = self.new_line()
        for index, chapter in enumerate(story.chapters):
            self.command(index, "true", f"(line'={self.block(chapter.body, stuck)})")

    def text(self, model: str) -> str:
        """As a `dtmc`, PRISM picks evenly among the commands that are enabled."""
        rows = [model, "module story", f"line : [0..{self.lines}] init 0;"]
        for key, field in self.fields.items():
            is_flag = field.type.name == "flag"
            sort = "bool" if is_flag else f"[{field.low}..{field.high}]"
            start = self.outcomes(field.initial or g.Constant(False if is_flag else field.low))
            rows.append(f"{self.names[key]} : {sort} init {start[0][1]};")
        labels = [f'label "{ending}" = line={line};' for ending, line in self.endings.items()]
        return "\n".join([*rows, *self.commands, "endmodule", *labels])

    def new_line(self) -> int:
        self.lines += 1
        return self.lines

    def command(self, line: int, guard: str, update: str) -> None:
        self.commands.append(f"[] line={line} & {guard} -> {update};")

    def outcomes(self, node: g.Expression) -> Outcomes:
        match node:
            case g.Constant():
                return [(Fraction(1), f"({str(node.value).lower()})")]
            case g.Variable():
                return [(Fraction(1), self.names[node.id])]
            case g.Dice():
                totals = Counter(map(sum, product(range(1, node.sides + 1), repeat=node.count)))
                return [(Fraction(n, totals.total()), str(total)) for total, n in totals.items()]
            case g.Unary():
                sign = OPERATORS.get(node.operator, node.operator)
                return [(p, f"({sign}{value})") for p, value in self.outcomes(node.operand)]
            case g.Binary():
                sign = OPERATORS.get(node.operator, node.operator)
                pairs = product(self.outcomes(node.left), self.outcomes(node.right))
                return [(p * q, f"({left} {sign} {right})") for (p, left), (q, right) in pairs]
        raise NotImplementedError(node)

    def holds(self, condition: g.Expression | None) -> str:
        ((_, text),) = self.outcomes(condition or g.Constant(True))
        return text

    def block(self, body: g.Block, after: int) -> int:
        for statement in reversed(body):
            after = self.statement(statement, after)
        return after

    def statement(self, node: g.Statement, after: int) -> int:
        line = self.new_line()
        match node:
            case g.Prose():
                return after
            case g.Goto():
                return self.chapters[node.chapter]
            case g.End():
                return self.endings[node.ending]
            case g.Choice():
                for option in node.options:
                    to = self.block(option.body, after)
                    self.command(line, self.holds(option.condition), f"(line'={to})")
            case g.If():
                onward = str(after)
                for branch in reversed(node.branches):
                    to = self.block(branch.body, after)
                    onward = f"({self.holds(branch.condition)} ? {to} : {onward})"
                self.command(line, "true", f"(line'={onward})")
            case g.Check():
                blocks = (node.success, node.failure)
                won, lost = (self.block(each.body if each else (), after) for each in blocks)
                rolls = self.outcomes(node.condition)
                updates = [f"{p} : (line'=({test} ? {won} : {lost}))" for p, test in rolls]
                self.command(line, "true", " + ".join(updates))
            case g.Assign(target=g.Variable(id=key)):
                name, field, updates = self.names[key], self.fields[key], []
                for chance, value in self.outcomes(node.value):
                    if node.operator != "=":
                        value = f"{name} {node.operator[0]} {value}"
                    if field.type.name != "flag":
                        value = f"max({field.low}, min({field.high}, {value}))"
                    updates.append(f"{chance} : ({name}'={value}) & (line'={after})")
                self.command(line, "true", " + ".join(updates))
            case _:
                raise NotImplementedError(node)
        return line


def storm_odds(story: g.Story, folder: Path) -> dict[tuple[str, str], Fraction]:
    prism = Prism(story)
    for sort in PLAYERS:
        (folder / sort).write_text(prism.text(sort), encoding="utf-8")
    odds = exact_odds([str(folder / sort) for sort in PLAYERS], g.ENDINGS)
    return {(end, who): Fraction(chance) for end in odds for who, chance in odds[end].items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=300, help="Of each of the two sorts.")
    count = parser.parse_args().stories
    compared: Counter[str] = Counter()
    equal: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for sort, seed in product((RandomStory, LuckyStory), range(count)):
            story = story_of(sort(seed).text)
            odds = story_odds(story)
            for (ending, player), theirs in storm_odds(story, Path(folder)).items():
                ours = getattr(odds[ending], player)
                group = "are strictly between 0 and 1" if 0 < theirs < 1 else "are 0 or 1"
                compared[group] += 1
                equal[group] += ours == theirs
                if ours != theirs:
                    print(f"{sort.__name__} {seed}, {ending}, {player}: {ours}, not {theirs}")
    print(f"{2 * count} stories, stormpy {stormpy.__version__}")
    for group, total in compared.items():
        print(f"{total:,} chances {group}; {equal[group]:,} of those are equal.")
    return 0 if equal == compared else 1


if __name__ == "__main__":
    sys.exit(main())
