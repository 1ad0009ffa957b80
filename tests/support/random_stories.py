"""Small random stories, and a brute-force player that shares no code with the product.

The player keeps every variable, tries every face of every die, and leaves expressions to Python.
"""

import random
import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import networkx as nx

ENDINGS = ("completed", "ended", "failed")


class Line(NamedTuple):
    """`parts` has a line's block, or the lines of an `if`, a `check` or a choice."""

    number: int
    kind: str
    text: str = ""
    parts: tuple = ()
    target: str = ""


class RandomStory:
    def __init__(self, seed):
        self._rng = rng = random.Random(seed)
        self._lines = ["story random"]
        self.flags = [f"f{index}" for index in range(rng.randint(1, 3))]
        self._write(1, f"flag {', '.join(self.flags)}")
        self.start = dict.fromkeys(self.flags, False)
        self.bounds = {}
        for name in ("m", "n")[: rng.randint(1, 2)]:
            low = rng.randint(-2, 1)
            high = low + rng.randint(0, 4)
            self.bounds[name], self.start[name] = (low, high), rng.randint(low, high)
            self._write(1, f"counter {name} from {low} to {high} = {self.start[name]}")
        self._count = rng.randint(1, 6)
        self._loops = rng.choice([0, 0.3, 0.7])
        self.declared = list(self.start)
        self.chapters = []
        self._prepare()
        for label in range(self._count):
            self.chapters.append(self._chapter(label))
        self.text = "\n".join(self._lines) + "\n"

    def _prepare(self):
        """Writes what stands between the variables and the chapters."""

    def _chapter(self, label):
        return Line(self._write(1, f"chapter {label}"), "chapter", parts=self._block(2, leaves=0.9))

    def _makers(self, depth):
        nesting = [self._choice, self._choice, self._if, self._check]
        return [self._assign, self._assign, *(nesting if depth < 4 else ())]

    def _prose(self, depth):
        self._write(depth, f"> It is {{{self._rng.choice(self._counters)}}}.")

    @property
    def _counters(self):
        return [name for name in self.declared if name in self.bounds]

    def _write(self, depth, text):
        self._lines.append("  " * depth + text)
        return len(self._lines)

    def _block(self, depth, leaves=0.4):
        rng, block = self._rng, []
        makers = self._makers(depth)
        self._prose(depth)
        for _ in range(rng.randint(1, 3) if depth == 2 else rng.randint(0, 1)):
            block.append(rng.choice(makers)(depth))
        if rng.random() < leaves:
            later = range(0 if rng.random() < self._loops else len(self.chapters) + 1, self._count)
            if later and rng.random() < 0.8:
                kind, target = "goto", str(rng.choice(later))
            else:
                kind, target = "end", rng.choice(ENDINGS)
            block.append(Line(self._write(depth, f"{kind} {target}"), kind, target=target))
        return tuple(block)

    def _assign(self, depth):
        rng = self._rng
        name = rng.choice([*self.flags, *self._counters])
        if name in self.flags:
            word, value = rng.choice([("set", "true"), ("set", "true"), ("clear", "false")])
            return Line(self._write(depth, f"{word} {name}"), "assign", value, target=name)
        sign, value = rng.choice(["", "+", "-"]), self._number(rng.random() < 0.4)
        number = self._write(depth, f"{name} {sign}= {value}")
        return Line(number, "assign", f"{name} {sign} ({value})" if sign else value, target=name)

    def _part(self, depth, kind, header, condition="true"):
        return Line(self._write(depth, header), kind, condition, self._block(depth + 1))

    def _choice(self, depth):
        self._write(depth, "choose")
        options = []
        for _ in range(self._rng.randint(1, 3)):
            condition = self._condition(False) if self._rng.random() < 0.45 else "true"
            header = 'option "Go"' + (f" if {condition}" if condition != "true" else "")
            options.append(self._part(depth, "option", header, condition))
        return Line(options[0].number, "choice", parts=tuple(options))

    def _if(self, depth):
        branches = []
        for word in ["if"] + ["elif"] * self._rng.choice([0, 0, 1, 2]):
            condition = self._condition(False)
            branches.append(self._part(depth, "branch", f"{word} {condition}", condition))
        if self._rng.random() < 0.4:
            branches.append(self._part(depth, "branch", "else"))
        return Line(branches[0].number, "if", parts=tuple(branches))

    def _check(self, depth):
        condition = self._condition(True)
        number = self._write(depth, f"check {condition}")
        words = self._rng.sample(["success", "failure"], self._rng.randint(1, 2))
        blocks = [self._part(depth + 1, "branch", word, word) for word in words]
        return Line(number, "check", condition, tuple(blocks))

    def _number(self, dice):
        rng = self._rng
        plain = [*self._counters, "1", "2"]
        value = rng.choice(["d2", "d3", "2d2"] if dice else plain)
        if rng.random() < 0.4:
            value = f"{value} {rng.choice('+-*')} {rng.choice(plain + ['d2'] * dice)}"
        return f"-({value})" if rng.random() < 0.1 else value

    def _condition(self, dice, nested=False):
        rng, form = self._rng, self._rng.random()
        if form < 0.3 and not nested:
            left, right = self._condition(dice, True), self._condition(dice, True)
            joined = f"{left} {rng.choice(['and', 'or'])} {right}"
            return f"not ({joined})" if rng.random() < 0.2 else joined
        if rng.random() < (0.2 if dice else 0.55):
            return rng.choice(["", "not "]) + rng.choice(self.flags)
        comparison = rng.choice(["==", "!=", "<", "<=", ">", ">="])
        return f"{self._number(dice)} {comparison} {rng.randint(0, 3)}"


_SPELLINGS = {
    r"visits to (\d)": r"visits\1",
    r"visited (\d)": r"(visits\1 > 0)",
    r"choices of (\w+)": r"\1",
    r"chose (\w+)": r"(\1 > 0)",
    r"remainder of (\w+) divided by (\w+)": r"\1 % \2",
    r"(\w+) divided by (\w+) rounded down": r"\1 // \2",
    r"(\w+) divided by (\w+) rounded up": r"-(-\1 // \2)",
    r"\b(calm|cross|sad)\b": r"'\1'",
    r" is not ": " != ",
    r" is ": " == ",
}


@cache
def _python(text):
    for written, meant in _SPELLINGS.items():
        text = re.sub(written, meant, text)
    text = re.sub(r"\b(\d*)d(\d+)", lambda die: f"roll({die[1] or 1}, {die[2]})", text)
    return compile(text.replace("true", "True").replace("false", "False"), "<story>", "eval")


class _AnotherDie(Exception):
    pass


def _outcomes(text, values, faces=(), chance=Fraction(1)):
    """Yield each value, its chance and its faces, for every way that the dice can fall."""
    left = list(faces)

    def roll(count, sides):
        if len(left) < count:
            raise _AnotherDie(sides)
        return sum(left.pop(0) for _ in range(count))

    try:
        yield eval(_python(text), {"roll": roll, **values}), chance, faces
    except _AnotherDie as die:
        for face in range(1, die.args[0] + 1):
            yield from _outcomes(text, values, (*faces, face), chance / die.args[0])


class Position(NamedTuple):
    chapter: int
    todo: tuple  # the numbers and kinds of the lines still to run
    values: tuple


class Move(NamedTuple):
    to: Position
    chance: Fraction = Fraction(1)
    faces: tuple = ()
    letter: str = ""


class BruteForce:
    """`moves` has every position that play can reach, and all the ways on from it."""

    def __init__(self, story, most=None):
        """Raises `OverflowError` if there are more positions than `most`."""
        self.story = story
        self._lines = {}
        self._met, self._ran = set(), set()  # options and blocks whose turn came, and that ran
        self.start = self._enter(0, tuple(story.start.values()))
        self.moves, pending = {}, [self.start]
        self.graph = nx.DiGraph()
        self.graph.add_node(self.start)
        while pending:
            here = pending.pop()
            if most and len(self.moves) > most:
                raise OverflowError
            if here not in self.moves:
                self.moves[here] = list(self._moves(here))
                for move in self.moves[here]:
                    self.graph.add_edge(here, move.to, choices=int(bool(move.letter)))
                    pending.append(move.to)

    def line(self, position):
        return self._lines[position.todo[0]] if position.todo else Line(0, "nothing")

    def _keys(self, lines):
        self._lines.update({line[:2]: line for line in lines})
        return tuple(line[:2] for line in lines)

    def _enter(self, chapter, values):
        return Position(chapter, self._keys([self.story.chapters[chapter]]), values)

    def _moves(self, here):
        line, values = self.line(here), dict(zip(self.story.start, here.values, strict=True))

        def into(part):
            if part is None:
                return here._replace(todo=here.todo[1:])
            self._ran.add(part[:2])
            return here._replace(todo=self._keys(part.parts) + here.todo[1:])

        def holding():
            return [part for part in line.parts if eval(_python(part.text), dict(values))]

        if line.kind in ("choice", "if", "check", "chance"):
            self._met.update(part[:2] for part in line.parts)
        if line.kind in ("chapter", "play", "return"):
            yield Move(into(line))
        elif line.kind == "stop":
            kinds = [kind for _, kind in here.todo]
            yield Move(here._replace(todo=here.todo[kinds.index("return") :]))
        elif line.kind == "chance":
            sides = [part for part in line.parts for _ in range(int(part.text))]
            for face, part in enumerate(sides, 1):
                yield Move(into(part), Fraction(1, len(sides)), (face,))
        elif line.kind == "goto":
            yield Move(self._enter(int(line.target), here.values))
        elif line.kind == "if":
            yield Move(into(next(iter(holding()), None)))
        elif line.kind == "choice":
            offered = [part for part in holding() if part.kind == "option"]
            for option in offered:
                letter = "ABCDE"[line.parts.index(option)]
                yield Move(into(option), Fraction(1, len(offered)), (), letter)
            yield from (Move(into(otherwise)) for otherwise in holding() if not offered)
        elif line.kind == "check":
            blocks = {part.text == "success": part for part in line.parts}
            for passed, chance, faces in _outcomes(line.text, values):
                yield Move(into(blocks.get(passed)), chance, faces)
        elif line.kind in ("assign", "forget"):
            for value, chance, faces in _outcomes(line.text, values):
                if line.target in self.story.bounds:
                    value = sorted([value, *self.story.bounds[line.target]])[1]
                changed = tuple({**values, line.target: value}.values())
                yield Move(into(None)._replace(values=changed), chance, faces)

    def faults(self):
        """For each code and line of an error, the positions that show it."""
        found = {}
        for here, moves in self.moves.items():
            if not here.todo:
                place = ("dead-end", self.story.chapters[here.chapter].number)
                found.setdefault(place, set()).add(here)
            elif not moves and self.line(here).kind == "choice":
                found.setdefault(("no-option", self.line(here).number), set()).add(here)
        parts = nx.condensation(self.graph)
        ahead, bottoms = {}, {}  # the chapters and choices, and the last loops, still to come
        for part in reversed(list(nx.topological_sort(parts))):
            members = parts.nodes[part]["members"]
            # A choice in a scene is another for each place that it is played from.
            lines = {(*self.line(here)[:2], here.todo) for here in members}
            own = frozenset(line for line in lines if line[1] in ("chapter", "choice"))
            ahead[part] = own.union(*(ahead[later] for later in parts[part]))
            last = {own if len(members) > 1 else None}
            bottoms[part] = set().union(*(bottoms[later] for later in parts[part])) or last
            if bottoms[part] == {ahead[part]}:
                first = min(number for number, kind, _ in ahead[part] if kind == "chapter")
                found.setdefault(("trap", first), set()).update(members)
        return found

    def warnings(self):
        codes = {"chapter": "unreachable-chapter", "option": "dead-option", "branch": "dead-branch"}
        written = self._met | {chapter[:2] for chapter in self.story.chapters}
        return {(codes[kind], number) for number, kind in written - self._ran}

    def fewest_choices(self, positions):
        counts = nx.single_source_dijkstra_path_length(self.graph, self.start, weight="choices")
        return min(counts[position] for position in positions)

    def follow(self, choices, rolls):
        """Where a script leads: it must be used up, and goes on while nothing more is needed."""
        here, choices, rolls, idle = self.start, list(choices), tuple(rolls), 0
        while idle <= len(self.moves):
            possible = [
                move
                for move in self.moves[here]
                if move.faces == rolls[: len(move.faces)] and move.letter in ("", *choices[:1])
            ]
            if not possible:
                break
            (move,) = possible
            idle = 0 if move.letter or move.faces else idle + 1
            here, choices, rolls = move.to, choices[bool(move.letter) :], rolls[len(move.faces) :]
        assert not choices and not rolls
        return here

    def chance(self, ending, player):
        """By value iteration from zero, in floating point, until nothing moves."""
        order = list(nx.dfs_postorder_nodes(self.graph, self.start))
        number = {here: index for index, here in enumerate(order)}
        value = [float(self.line(here).target == ending) for here in order]
        pick = {"best": max, "worst": min}.get(player)
        rows = [
            (index, pick and moves[0].letter, [(number[m.to], float(m.chance)) for m in moves])
            for index, here in enumerate(order)
            if (moves := self.moves[here])
        ]
        while True:
            before = value.copy()
            for index, chosen, onward in rows:
                if chosen:
                    value[index] = pick(value[to] for to, _ in onward)
                else:
                    value[index] = sum(value[to] * chance for to, chance in onward)
            if all(new - old < 1e-14 for new, old in zip(value, before, strict=True)):
                return value[-1]
