"""Random stories in ink. Only a choice that a player takes leads backwards, so none spins."""

from random import Random

_KNOTS = 2


class RandomInk:
    def __init__(self, seed):
        self._rng, self._lines, self._count = Random(seed), [], 0
        self._labels, self._temporaries, self._is_offer = [], [], False
        self._lines += ["VAR n = 1", "VAR m = 0", "VAR f = false", 'VAR t = "tea"']
        self._lines += ["CONST TWO = 2", f"VAR where = -> k{_KNOTS - 1}", "Go."]
        self._flow("", "-> k0", onward=0, calls=4)
        for index in range(_KNOTS):
            last = index + 1 == _KNOTS
            leave = "-> END" if last else f"-> k{index + 1}"
            self._flow(f"== k{index}", f"-> k{index}.s", onward=index + 1, calls=4)
            self._flow("= s", leave, onward=index + 1, calls=4)
        self._flow("== tunnel1(p)", "->->", calls=2)
        self._flow("== tunnel0(p)", "->->", calls=0)
        self._flow("== thread1(p)", "-> END", calls=1, is_thread=True)
        self._flow("== thread0(p)", "-> END", calls=0, is_thread=True)
        self._lines += ["== last", "Last {last}.", "-> END", "== back", "Back.", "->->"]
        self._functions()

    def text(self):
        return "\n".join(self._lines) + "\n"

    def _chance(self, chance):
        return self._rng.random() < chance

    def _word(self):
        self._count += 1
        return self._rng.choice(["", "", "", "", "", ", ", '"', "."]) + f"w{self._count}"

    def _flow(self, header, leave, onward=None, calls=0, is_thread=False):
        self._lines += [header]
        self._temporaries = ["p"] * header.endswith("(p)")
        self._local, self._onward, self._calls, self._leave = [], onward, calls, leave
        self._in_function = False
        if onward is not None or self._chance(0.3):
            self._lines += [f"~ temp x = {self._number()}"]
            self._temporaries += ["x"]
        if is_thread and self._chance(0.3):
            self._lines += [f"{{{self._test()}: -> DONE}}"]
        self._weave(1)
        self._lines += [leave]
        name = header.lstrip("= ").partition("(")[0]
        self._knot = name if header.startswith("==") else getattr(self, "_knot", "")
        if header:
            path = name if header.startswith("==") else f"{self._knot}.s"
            self._labels += [path, *(f"{path}.{each}" for each in self._local)]

    def _functions(self):
        self._temporaries, self._local, self._in_function = ["p"], [], True
        self._lines += ["== function say(p)"]
        self._statements(2, self._rng.randint(1, 2))
        self._lines += ["== function work(p)"]
        self._statements(2, self._rng.randint(0, 1))
        self._lines += ["{ p > 1:", f"~ return {self._number()}", "}", f"~ return {self._number()}"]
        self._lines += ["== function bump(ref p)", "~ p = (p + 1) % 4"]
        self._lines += ["== function big(p)", "~ return p > 1"]
        self._lines += ["== function name(p)", "{p > 1:Ada|Bea}"]

    def _label(self):
        if not self._chance(0.35):
            return ""
        self._count += 1
        self._local.append(f"l{self._count}")
        return f"({self._local[-1]}) "

    def _weave(self, depth):
        rng = self._rng
        self._statements(0, rng.randint(0, 2))
        for _ in range(rng.randint(0 if depth == 1 else 1, 1)):
            if self._calls and self._chance(0.3):
                thread = f"<- thread{rng.randrange(min(self._calls, 2))}({self._number()})"
                self._lines += [rng.choice([thread, thread, f"{{{self._test()}: {thread}}}"])]
            if self._chance(0.12):
                self._lines += [f"{{{self._test()}:", f"* {self._word()}", self._leave, "}"]
                self._statements(1, rng.randint(0, 1))
            for _ in range(rng.randint(1, 2)):
                self._choice(depth)
            if self._chance(0.4):
                test = f"{{{self._test()}}} " * self._chance(0.2)
                self._lines += [f"{rng.choice('*+') * depth} {test}->"]
                self._statements(1, rng.randint(0, 1))
            if depth == 1 or self._chance(0.6):
                self._lines += [f"{'- ' * depth}{self._label()}"]
                self._lines += [f"{'- ' * depth}{self._label()}"] if self._chance(0.2) else []
                self._statements(0, rng.randint(0, 2))

    def _choice(self, depth):
        rng = self._rng
        test = f"{{{self._test()}}} " * self._chance(0.3)
        self._is_offer = True
        start, only = self._words(2), self._words(2)
        self._is_offer = False
        after = self._words(2)
        words = rng.choice([f"c{start}", f"[c{only}]", f"c{start}[{only}]{after}"])
        self._lines += [f"{rng.choice('**+') * depth} {self._label()}{test}{words}"]
        self._statements(0, rng.randint(0, 2))
        if depth < 3 and self._chance(0.2):
            self._weave(depth + 1)
        elif self._chance(0.3):
            ways = [*self._local, *self._local, self._leave[3:] or "END", "DONE"]
            if self._onward is not None:
                ways += [*[each for each in self._labels if each[0] == "k"][-6:], "where"]
            way = rng.choice(ways)
            self._lines += [
                f"{self._word() * self._chance(0.3)} {'->->' if way == '>' else '-> ' + way}"
            ]

    def _statements(self, depth, count):
        rng = self._rng
        for _ in range(count):
            pick = rng.random()
            if pick < 0.5:
                glue = [rng.choice(["", "", "", "", "", "<>", "<> ", " <>"]) for _ in range(2)]
                self._lines += [glue[0] + self._words(0) + glue[1]]
            elif pick < 0.72:
                self._lines += ["~ " + self._logic()]
            elif pick < 0.8 and not self._in_function:
                self._lines += [self._jump()]
            elif depth < 3:
                self._block(depth)

    def _jump(self):
        if self._calls > 1 and self._chance(0.7):
            tunnel = f"tunnel{self._rng.randrange(self._calls // 2)}({self._number()})"
            return f"{self._word() * self._chance(0.3)} -> {tunnel} ->"
        if self._leave == "->->" and self._chance(0.5):
            return f"{{{self._test()}: ->-> {'back' if self._calls == 0 else 'last'}}}"
        return f"{{{self._test()}: {self._leave}}}"

    def _block(self, depth):
        heads = self._rng.choice([
            [f"{{ {self._test()}:"],
            [f"{{ {self._test()}:", "- else:"],
            [f"{{\n- {self._test()}:", f"- {self._test()}:", "- else:"],
            [f"{{ {self._number()}:\n- 0:", "- 1:", "- TWO:"],
            [f"{{ {self._rng.choice(['stopping', 'cycle', 'once'])}:\n- {self._word()}", "-"],
        ])  # fmt: skip
        for head in heads:
            self._lines += [head]
            self._statements(depth + 1, self._rng.randint(0, 1))
            self._lines += [self._words(1)] if self._lines[-1] == head else []
        self._lines += ["}"]

    def _logic(self):
        name = self._rng.choice(["n", "m", *self._temporaries])
        ways = [
            f"{name} = ({self._number()} + 1) % 4",
            f"{name}++",
            f"f = not ({self._test()} and true)",
        ]
        ways += [f't = "{self._rng.choice(["tea", "jam"])}"']
        if not self._in_function:
            ways += [f"bump({name})", f"say({self._number()})"]
            ways += [f"where = -> k{self._rng.randrange(_KNOTS)}"]
        return self._rng.choice(ways)

    def _number(self, depth=0):
        rng = self._rng
        if depth < 2 and self._chance(0.25):
            sign = rng.choice(["+", "*", "+"])
            return f"{self._number(depth + 1)} {sign} {self._number(depth + 1)} % 3"
        if not (self._in_function or self._is_offer) and depth < 2 and self._chance(0.08):
            return f"work({self._number(depth + 1)})"
        counts = [*self._local[-2:], *rng.sample(self._labels, min(len(self._labels), 2))]
        return rng.choice(["n", "m", "TWO", "1", "0", *self._temporaries, *counts])

    def _test(self):
        rng = self._rng
        ways = [
            "f",
            "not f",
            't == "tea"',
            f"{self._number()} > {rng.randint(0, 2)}",
            self._number(),
        ]
        ways += [f"n == {self._number()}", f"big({self._number()})", f"f or m < {self._number()}"]
        if not self._in_function and self._chance(0.1):
            ways = ["CHOICE_COUNT() < 2", "TURNS() > 2", f"TURNS_SINCE(-> k{rng.randrange(2)}) > 1"]
        return rng.choice(ways)

    def _words(self, depth):
        rng, made = self._rng, ""
        for _ in range(rng.randint(1, 3 if depth < 1 else 2)):
            pick, gap = rng.random(), rng.choice([" ", " ", " ", ""])
            if pick < 0.66 or depth > 2:
                made += self._word().strip('"' * bool(depth)) + gap
            elif pick < 0.74:
                made += f"{{{rng.choice(['n', 't', 'f', 'm + 1'])}}}{gap}"
            elif pick < 0.8 and not self._in_function:
                called = "name" if self._is_offer else rng.choice(["name", "say", "work"])
                made += f"{{{called}(n)}}{gap}"
            else:
                forms = [rng.choice(["", " "]) + self._words(depth + 1) for _ in range(2)]
                if pick < 0.91:
                    made += f"{{{self._test()}:{'|'.join(forms[: rng.randint(1, 2)])}}}{gap}"
                else:
                    forms.insert(rng.choice([0, 2]), rng.choice(["", "v"]))
                    made += f"{{{rng.choice(['', '&', '!'])}{'|'.join(forms)}}}{gap}"
        return made
