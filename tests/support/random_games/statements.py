"""Random statements and blocks, as lists of lines."""

from itertools import count

from random_games.expressions import Expressions

ENDINGS = ("completed", "completed", "failed", "ended")


def under(head, lines):
    return [head, *(f"  {line}" for line in lines)]


class Statements(Expressions):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.actions = []  # of (rank, a maker of the phrase)
        self.trials = []  # the same, of actions that answer yes or no
        self.your_seat = "your player" if self.has("heroes") else "you"
        self.has_scene = self.has_extras = False  # in the story that is being written
        self._numbers = count(1)

    def fresh(self, stem):
        return f"{stem}{next(self._numbers)}"

    def block(self, s, most=2):
        s, lines = s._replace(depth=s.depth + 1), []
        for _ in range(self.rng.randint(1, most)):
            lines += self.statement(s)
        return lines

    def body(self, s):
        """The block of an option or a branch, which may leave."""
        lines = self.block(s, 2 if s.depth < 2 else 1)
        if s.chapters and self.chance(0.45):
            return (lines if self.chance(0.5) else []) + self.way_on(s)
        return lines + self.any_of(
            (12, "", []),
            (1, "turn" in s.phases, ["end the turn"]),
            (4, "bout" in s.phases, ["leave bout"]),
            (0.3, self.slips(), ["end the turn"]),
            (4, s.looping, ["stop repeating"]),
            (1, s.may_stop, ["stop"]),
            (
                0.7,
                s.you and self.has("ending"),
                [f"winners += {self.your_seat}", "end the game"],
            ),
        )

    def statement(self, s):
        nests = s.depth < 3
        return self.any_of(
            (10, "", lambda: self.change(s)),
            (7, "cards", lambda: self.card_change(s)),
            (1, "", lambda: [self.prose(s)]),
            (3, self.usable(self.actions, s), lambda: [self.one(*self.usable(self.actions, s))(s)]),
            (4, self.has("triggers") and s.you and s.rank > 1, lambda: self.announcement(s)),
            (3, nests, lambda: self.fork(s)),
            (2, nests, lambda: self.check(s)),
            (2, nests and s.you, lambda: self.choice(s)),
            (1.5, nests and s.you, lambda: self.pick(s)),
            (4, nests and s.you and self.has("sealed"), lambda: self.together(s)),
            (1, nests, lambda: self.let(s)),
            (1.2, nests, lambda: self.loop(s)),
            (1, nests and (self.has("seats") or self.has("heroes")), lambda: self.acting(s)),
            (2, self.has("asides") and s.you and s.rank > 1, ["read aside's opening"]),
            (0.4, nests, lambda: self.phase(s)),
            (5, self.has_scene and s.chapters, lambda: [f"play errand with ({self.number(s, 1)})"]),
            (2, nests and self.has("scenes"), lambda: self.lottery(s)),
            (0.1, not s.chapters, ["cite R-1"]),
            (2, s.chapters and self.has("claims"), lambda: [self.claim(s)]),
        )

    def usable(self, actions, s):
        return [make for rank, make in actions if s.you and rank < s.rank]

    def prose(self, s):
        return f"> {self.fresh('Line ')}: {self.value_in_text(s)}."

    def claim(self, s):
        """Its condition cannot fail: a claim does nothing in play."""
        careless, self.careless = self.careless, False
        plain = s._replace(names=tuple(n for n in s.names if n[0] in ("flag", "counter")))
        definitions, self.definitions = self.definitions, []
        features, self.features = self.features, self.features - {"values", "triggers"}
        condition = self.condition(plain)
        self.careless, self.definitions, self.features = careless, definitions, features
        return f"{self.one('always', 'never')} {condition}"

    def change(self, s):
        def amount():
            return self.any_of((6, "", "1"), (2, "", lambda: self.number(s)), (2, "", self.luck))

        def word():
            return self.any_of(
                (2, "", lambda: f"mood = {self.one('calm', 'cross')}"),
                (2, "", lambda: f"temper = {self.one('mood', 'cross', 'sad')}"),
                (3, self.slips(), "mood = temper"),
                (2, "", lambda: f"motto = {self.motto()}"),
                (0.3, "", 'motto = "{mood}"'),
            )

        def secret():
            target = self.one("secret", self.field(s, "plan"))
            return f"{target} = {self.one('d2', 'd2', 'random (1, 2, 2)', '1')}"

        line = self.any_of(
            (6, "", lambda: f"{self.counter(s)} {self.one('+=', '+=', '-=', '=')} {amount()}"),
            (4, "", lambda: f"{self.one('set', 'set', 'clear')} {self.switch(s)}"),
            (0.5, "", lambda: f"{self.switch(s)} = {self.condition(s)}"),
            (4, "words", word),
            (1, "secrets", secret),
            (2, "board", lambda: f"{self.field(s, 'spot')} = {self.place(s)}"),
            (0.2, "seats", lambda: f"next-player = {self.player(s)}"),
        )
        return [line]

    def card_change(self, s):
        def some():
            return self.any_of(
                (6, "", lambda: self.maybe_card(s)),
                (4, "", "(top of deck)"),
                (2, "", lambda: self.pile(s)),
                (1, "", lambda: f"(random {self.pile(s)})"),
            )

        def where():
            return self.one("", "", "", "top of ", "position 2 of ") + self.zone(s)

        line = self.any_of(
            (10, "", lambda: f"move {some()} to {where()}"),
            (1, "", lambda: f"remove {some()}"),
            (1, "", lambda: f"shuffle {self.zone(s)}"),
            (1, "", lambda: f"shuffle {some()} into deck"),
            (1, "", lambda: f"turn {some()} face {self.one('up', 'up', 'down')}"),
            (1, "", lambda: f"show {some()} to {self.player(s)}"),
            (0.5, "", lambda: f"move ({self.zone(s)} in random order) to {self.zone(s)}"),
            (3, "holding", lambda: f"held = {self.one(self.maybe_card(s), 'random deck')}"),
            (1, "holding", lambda: f"kept = {self.one(self.pile(s), 'empty list of card')}"),
            (1, "holes", lambda: f"source = {self.zone(s)}"),
            (1, "holding", lambda: f"kept -= {self.card(s)}"),
        )
        return [line]

    def announcement(self, s):
        rank = 9 if self.careless and self.chance(0.15) else s.rank
        return [
            self.any_of(
                (3, rank > 1, lambda: f"announce the bell rings {self.number(s, 1)}"),
                (2, rank > 2 and self.has("cards"), lambda: self.tapping(s)),
                (3, rank > 3 and self.has("cards"), lambda: f"announce you gain {self.card(s)}"),
                (2, rank > 4, "announce your day dawns"),
            )
        ]

    def tapping(self, s):
        return f"announce it is tapped to {self.one(self.pile, self.maybe_card)(s)}"

    def fork(self, s, body=None):
        body = body or self.body
        lines = under(f"if {self.condition(s)}", body(s))
        if self.chance(0.2):
            lines += under(f"elif {self.condition(s)}", body(s))
        return lines + (under("else", body(s)) if self.chance(0.35) else [])

    def trial(self, s):
        trials = self.usable(self.trials, s)
        return self.any_of(
            (4, "", lambda: f"d{self.one(2, 3, 4, 6)} {self.one('>=', '<', '==')} 2"),
            (4, "", lambda: f"{self.luck()} + {self.number(s, 1)} >= {self.one(2, 3, 3, 4)}"),
            (1, "", lambda: f"d2 == 1 {self.one('and', 'or')} {self.condition(s, 1)}"),
            (2, "cards", lambda: f"(random {self.pile(s)}) is {self.one(*self.cards)}"),
            (5, trials, lambda: self.one(*trials)(s)),
        )

    def check(self, s, body=None):
        body = body or self.body
        kept = self.one(("success",), ("failure",), *[("success", "failure")] * 3)
        return under(f"check {self.trial(s)}", [x for w in kept for x in under(w, body(s))])

    def lottery(self, s):
        blocks = under(f"weight {self.one(1, 2)}", self.body(s)) + under("weight 1", self.body(s))
        return under("at random", blocks)

    def secrecy(self):
        return ", in secret" if self.has("sealed") and self.chance(0.35) else ""

    def together(self, s):
        who = self.fresh("x")
        inner = s._replace(looping=True, depth=s.depth + 1).knowing("player", who)
        among = self.one("players", "players", "(reverse of players)", "(players + players)")
        if self.chance(0.5):
            lines = self.pick(inner)
        else:  # Words that take turns are counted by a line ahead of their choice.
            lines = self.choice(
                inner._replace(names=tuple(n for n in inner.names if n[0] != "visit"))
            )
        return under(f"for each {who} in {among}, all at once", lines)

    def choice(self, s, body=None):
        body, s = body or self.body, s._replace(asked=True)
        head = self.any_of(
            (5, "", "choose"),
            (1, "", lambda: f'choose "Which, with {self.value_in_text(s)}?"'),
            (2, "seats", lambda: f'choose "Which?" by {self.player(s)}'),
        )
        options = [self.option(s, body, self.chance(0.45)) for _ in range(self.one(1, 1, 2))]
        options.append(self.option(s, body, self.slips()))
        self.rng.shuffle(options)
        if self.has_extras and s.chapters and self.chance(0.3):
            options.append(["offer extras"])
        if self.has("scenes") and self.chance(0.25):
            options.append(under("otherwise", body(s._replace(asked=False))))
        return [head + self.secrecy(), *(line for option in options for line in option)]

    def option(self, s, body, guarded):
        words, each = self.fresh("Way "), ""
        if guarded and self.chance(0.3):
            sort, source = self.source(s)
            name = self.fresh("x")
            words, each = f"{words}, {{{name}}}", f" for each {name} in {source}"
            s, guarded = s.knowing(sort, name), self.chance(0.3)
        elif self.chance(0.12):
            words += f", {self.value_in_text(s)}"
        guard = f" if {self.condition(s)}" if guarded else ""
        if s.of("visit") and not each:
            each = " once" * self.chance(0.3)
            if s.chapters and not self.called and self.chance(0.4):
                self.called.append(self.fresh("way"))
                each += f" called {self.called[0]}"
        return under(f'option "{words}"{each}{guard}', body(s))

    def source(self, s):
        return self.any_of(
            (5, "cards", lambda: ("card", self.pile(s))),
            (2, "seats", ("player", "players")),
            (4, "board", lambda: ("area", f"(exits of {self.place(s)})")),
            (1, "", ("number", "(1, 2)")),
            (1, "", lambda: ("number", f"(numbers from 1 to ({self.counter(s)}))")),
        )

    def pick(self, s):
        (sort, source), name = self.source(s), self.fresh("x")
        by = f" by {self.player(s)}" if self.has("seats") and self.chance(0.3) else ""
        line = f'pick {name} from {source} asking "Which one?"{by}{self.secrecy()}'
        if self.slips():
            return [line, *self.use(s, sort, name)]
        return [line, *under(f"if {name} is not nothing", self.use(s, sort, name))]

    def use(self, s, sort, name):
        """Lines that do something with a local."""
        s = s.knowing(sort, name)
        if self.chance(0.4):
            return self.block(s)
        return [
            self.any_of(
                (3, sort == "card", lambda: f"move {name} to {self.zone(s)}"),
                (1, sort == "card", lambda: f"{self.counter(s)} += {name}'s worth"),
                (1, sort == "maybe", lambda: f"move {name} to {self.zone(s)}"),
                (1, sort == "number", lambda: f"{self.counter(s)} = {name}"),
                (1, sort == "area", lambda: f"{self.field(s, 'spot')} = {name}"),
                (1, sort == "player", lambda: f"heat = {name}'s seat"),
            )
        ]

    def let(self, s):
        name = self.fresh("x")
        sort, value = self.any_of(
            (2, "", lambda: ("number", self.one(self.number(s), self.luck()))),
            (2, "cards", lambda: ("maybe", self.one(self.maybe_card(s), "random deck"))),
        )
        more = [f"{name} += 1"] if sort == "number" and self.chance(0.3) else []
        return [f"let {name} = {value}", *more, *self.block(s, 1), *self.use(s, sort, name)]

    def loop(self, s):
        inner = s._replace(looping=True, depth=s.depth + 1)

        def each():
            (sort, source), name = self.source(s), self.fresh("x")
            return under(f"for each {name} in {source}", self.use(inner, sort, name))

        def counted():
            head = self.one("repeat while heat < 2", "repeat until heat >= 2")
            return under(head, [self.prose(s), "heat += 1"])

        def asking():
            way_out = f" if {self.condition(s)}" if self.slips() else ""
            again = under(f'option "{self.fresh("Again ")}"', self.block(inner, 1))
            enough = under(f'option "{self.fresh("Enough ")}"{way_out}', ["stop repeating"])
            return under("repeat", again + enough)

        return self.any_of(
            (4, "", each),
            (2, "", lambda: under(f"repeat {self.one(2, 'd2', 'heat')} times", self.body(inner))),
            (1, "", counted),
            (2, s.you, asking),
        )

    def acting(self, s):
        inner = s._replace(you=True, chapters=())
        return under(f"as {self.actor(s)}", self.block(inner))

    def phase(self, s):
        inner = s._replace(phases=(*s.phases, "bout"))
        early = under(f"if {self.condition(s)}", ["leave bout"]) if self.chance(0.6) else []
        return under("phase bout", [*self.block(inner, 1), *early, *self.block(inner, 1)])

    def way_on(self, s):
        """A `goto` or an `end`."""
        later, earlier = s.chapters[s.chapter + 1 :], s.chapters[: s.chapter + 1]
        goals = s._replace(names=tuple(n for n in s.names if n[0] in ("flag", "counter")))

        def wait():
            return self.one("later", f"once ({self.condition(goals)})")

        def epilogue():
            return f"end {self.one(*ENDINGS)} with epilogue {later[-1]}"

        return self.any_of(
            (5, "", lambda: [f"end {self.one(*ENDINGS)}"]),
            (9, later, lambda: [f"goto {self.one(later[0], *later)}"]),
            (2.5, s.asked, lambda: [f"goto {self.one(*earlier)}"]),
            (
                0.3,
                "",
                lambda: ["check d3 == 1", "  success", f"    goto {earlier[-1]}", "end failed"],
            ),
            (0.1, self.slips(), lambda: [f"goto {self.one(*earlier)}"]),
            (9, later and self.has("waits"), lambda: [f"goto {self.one(*later)} {wait()}"]),
            (1, s.asked and self.has("waits"), lambda: [f"goto {self.one(*earlier)} {wait()}"]),
            (4, later and self.has("epilogues"), lambda: [epilogue()]),
            (1, later and self.has("epilogues waits"), lambda: [f"{epilogue()} {wait()}"]),
            (1.5, self.has("waits") and self.slips(), ["end the turn"]),
        )

    def wager(self, s):
        """Lines whose odds depend on what the player has seen."""
        name, peek = self.fresh("x"), f"show (top of deck) to {self.your_seat}"
        hider = " by last of players"
        hints = self.any_of(
            (3, "", []),
            (1, "secrets", ["> It is {secret}."]),
            (2, "secrets", ["check d3 > secret", "  success", "    > A draught."]),
            (1, "secrets", ["heat = secret - 1"]),
            (1, "secrets", ["your plan = secret"]),
            (
                5,
                "secrets sealed",
                [f"pick {name}s from (1, 2){hider}, in secret", f"secret = {name}s"],
            ),
            (1, "cards", [peek]),
            (1, "cards", ["turn (bottom of deck) face up"]),
            (1, "cards", ["move (bottom of deck) to your hand"]),
            (
                1,
                "cards",
                ["move (top of deck) to pile", "> It was {top of pile}.", "shuffle pile into deck"],
            ),
            (
                1,
                "cards",
                [
                    peek,
                    "> It is {top of deck}.",
                    "move (top of deck) to top of deck",
                ],
            ),
        )
        source, test = self.any_of(
            (1, "secrets", ("(1, 2)", f"{name} == secret")),
            (1, "cards", ("(distinct every card)", f"(top of deck) is a copy of {name}")),
            (0.5, "cards", ("deck", f"{name} is {self.one(*self.cards)}")),
        )
        guess = f'pick {name} from {source} asking "Your guess?"'
        return [*hints, guess, *under(f"if {test}", ["end completed"])]

    def chapter(self, s):
        def leaving(s):
            return (self.block(s, 1) if self.chance(0.4) else []) + self.way_on(s)

        inner = s._replace(depth=1)
        lines = self.block(s) if self.chance(0.6) else []
        lines += self.any_of(
            (5, "", lambda: self.choice(inner, self.one(leaving, self.body))),
            (4, "", lambda: self.check(inner, leaving)),
            (2, "", lambda: self.fork(inner, leaving)),
            (6, self.has("cards") or self.has("secrets"), lambda: self.wager(s)),
        )
        return lines if self.slips() else lines + self.way_on(s)
