"""Random stories with counts, scenes, words and varying text, as `BruteForce` can play them.

What the language counts by itself is spelt out here as variables and assignments.
"""

import re

from random_stories import Line, RandomStory

_MOODS = ("calm", "cross", "sad")
_MOST_VARIABLES = 11  # With more, `BruteForce` takes seconds.
_ENOUGH = 3  # No condition tells higher counts apart.


class RichStory(RandomStory):
    def __init__(self, seed, dice=True):
        self._dice, self._in_chapter = dice, False
        self._named, self._scenes, self._offers, self._scene = [], [], [], ""
        super().__init__(seed)
        for name in ("other", "one", "extras"):
            if not re.search(f"(play|offer) {name}", self.text):
                self.text = re.sub(rf"  scene {name}.*\n(?:    .*\n)+", _blanked, self.text)

    def _prepare(self):
        rng = self._rng
        self._write(1, f"variable mood: one of {', '.join(_MOODS)}")
        self._write(1, 'variable name: text = "Ada"')
        self._write(1, "constant two = 2")
        self.declared.append("mood")
        self.start |= {"mood": "calm", "two": 2}
        self._counted = rng.sample(range(self._count), 1)
        for label in self._counted:
            self._keep(f"visits{label}", _ENOUGH)
        if rng.random() < 0.4:
            self._write(1, "scene extras")
            self._offers = [self._option(2) for _ in range(rng.randint(1, 2))]
        for name in ("one", "other")[: rng.randint(0, 2)]:
            self._write(1, f"scene {name} with <{name}_x: number>")
            self._scene, self.start[f"{name}_x"] = name, 0
            self._scenes.append((name, self._block(2, leaves=0.1)))
        self._scene = ""

    def _keep(self, name, most):
        self.start[name], self.bounds[name] = 0, (0, most)

    def _chapter(self, label):
        self._in_chapter = True
        chapter = super()._chapter(label)
        return _counting(chapter, f"visits{label}") if label in self._counted else chapter

    def _makers(self, depth):
        makers = [*super()._makers(depth + bool(self._scene)), self._feel]
        makers += [self._chance] if self._dice and depth < 4 else []
        makers += [self._play] * 2 if self._scenes else []
        return makers + ([self._stop] if self._scene and depth < 4 else [])

    def _prose(self, depth):
        start = self._rng.choice(["", "", "", "and ", '"{name}" '])
        words = self._words()
        ending = ["", "", "", " {and}", "{and}"][len(words) % 5]
        self._write(depth, f"{start}> It is {words}.{ending}")

    def _words(self, nested=False):
        rng = self._rng
        if nested and rng.random() < 0.8:
            return rng.choice(["red", "old", "dry", "a fox", ""])
        some = [self._words(True) for _ in range(rng.randint(2, 3))]
        some[0] = some[0] or "wet"
        return rng.choice(
            [
                f"{{{rng.choice([*self._counters, 'mood', 'name'])}}}",
                f"{{if {self._condition(False)}: {'|'.join(some[: rng.randint(1, 2)])}}}",
                f"{{{rng.choice(['in sequence', 'in a cycle', 'only once'])}: {'|'.join(some)}}}",
                f"{{{rng.choice(['bold', 'italic'])}: {some[0]}}}",
            ]
        )

    def _feel(self, depth):
        mood = self._rng.choice(_MOODS)
        self._write(depth, f'name = "{self._rng.choice(["Bo", "Cy", "Miss {mood}"])}"')
        return Line(self._write(depth, f"mood = {mood}"), "assign", mood, target="mood")

    def _chance(self, depth):
        number = self._write(depth, "at random")
        weights = [str(self._rng.randint(1, 3)) for _ in range(2)]
        blocks = [self._part(depth + 1, "branch", f"weight {each}", each) for each in weights]
        return Line(number, "chance", parts=tuple(blocks))

    def _play(self, depth):
        name, body = self._rng.choice(self._scenes)
        value = self._number(self._dice and self._rng.random() < 0.3)
        number = self._write(depth, f"play {name} with ({value})")
        given = Line(number, "assign", value, target=f"{name}_x")
        spent = Line(number, "forget", "0", target=given.target)
        return Line(number, "play", parts=(given, *body, Line(number, "return"), spent))

    def _stop(self, depth):
        condition = self._condition(False)
        number = self._write(depth, f"if {condition}")
        stop = Line(self._write(depth + 1, "stop"), "stop")
        return Line(number, "if", parts=(Line(number, "branch", condition, (stop,)),))

    def _option(self, depth):
        rng, name = self._rng, f"way{len(self._lines)}"
        is_once = len(self.start) < _MOST_VARIABLES and rng.random() < 0.3
        is_named = not self._named and self._in_chapter and rng.random() < 0.3
        condition = self._condition(False) if rng.random() < 0.4 else "true"
        words = f" {self._words()}" if rng.random() < 0.2 else ""
        header = f'option "Go{words}"' + " once" * is_once + f" called {name}" * is_named
        header += f" if {condition}" if condition != "true" else ""
        if not (is_once or is_named):
            return self._part(depth, "option", header, condition)
        self._keep(name, _ENOUGH if is_named else 1)
        self._named += [name] * is_named
        condition = f"({condition}) and {name} == 0" if is_once else condition
        return _counting(self._part(depth, "option", header, condition), name)

    def _choice(self, depth):
        self._write(depth, "choose")
        parts = [self._option(depth) for _ in range(self._rng.randint(1, 3))]
        if self._offers and self._rng.random() < 0.4:
            self._write(depth, "offer extras")
            parts += self._offers
        if self._rng.random() < 0.3:
            parts.append(self._part(depth, "branch", "otherwise"))
        return Line(parts[0].number, "choice", parts=tuple(parts))

    def _number(self, dice):
        rng = self._rng
        if dice or rng.random() < 0.7:
            return super()._number(dice)
        name = rng.choice([*self._counters, *[f"{self._scene}_x"] * 3 * bool(self._scene)])
        return rng.choice(
            [
                name,
                f"({name} divided by two rounded {rng.choice(['up', 'down'])})",
                f"(remainder of {name} divided by {rng.choice(['two', '3'])})",
                f"({name} if {rng.choice(self.flags)} else two)",
            ]
        )

    def _condition(self, dice, nested=False):
        rng = self._rng
        if dice or rng.random() < 0.6:
            return super()._condition(dice, nested)
        test = f"{rng.choice(['==', '!=', '<', '>', '>='])} {rng.randint(1, _ENOUGH - 1)}"
        label = rng.choice(self._counted)
        conditions = [f"visited {label}", f"visits to {label} {test}"]
        conditions.append(f"mood {rng.choice(['is', 'is not'])} {rng.choice(_MOODS)}")
        for name in self._named:
            conditions += [f"chose {name}", f"choices of {name} {test}"]
        return rng.choice(["", "", "not "]) + rng.choice(conditions)


def _counting(line, name):
    count = Line(line.number, "assign", f"{name} + 1", target=name)
    return line._replace(parts=(count, *line.parts))


def _blanked(scene):
    return "\n" * scene[0].count("\n")
