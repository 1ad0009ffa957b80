"""Random expressions over the names that `generator` declares."""

from typing import NamedTuple

PLACES = ("gate", "well", "yard")


class Scope(NamedTuple):
    """What a line may mention, and which statements may stand there."""

    you: bool = True
    names: tuple = ()  # of (type, name): locals, holes and a story's variables
    rank: int = 0  # it uses only actions and moments of a lower rank, so few games recurse
    depth: int = 0
    chapters: tuple = ()  # the story's labels
    chapter: int = 0
    asked: bool = False  # inside an option, where a jump back cannot run away
    phases: tuple = ()
    looping: bool = False
    may_stop: bool = False

    def knowing(self, sort, name):
        return self._replace(names=(*self.names, (sort, name)))

    def of(self, sort):
        return [name for each, name in self.names if each == sort]


class Expressions:
    """Each method gives text that is safe inside a phrase. A careless game may fail in play."""

    def __init__(self, rng, features, cards, careless):
        self.rng, self.features, self.cards, self.careless = rng, features, cards, careless
        self.definitions = []  # of (type, phrase)
        self.called = []  # the names of options, in the story that is being written

    def chance(self, share):
        return self.rng.random() < share

    def one(self, *choices):
        return self.rng.choice(choices)

    def any_of(self, *rows):
        """Each row is a weight, the features or condition that it needs, and its text or maker."""
        rows = [row for row in rows if self.has(row[1])]
        (row,) = self.rng.choices(rows, [row[0] for row in rows])
        return row[2]() if callable(row[2]) else row[2]

    def has(self, needs):
        return self.features >= set(needs.split()) if isinstance(needs, str) else bool(needs)

    def slips(self):
        return self.careless and self.chance(0.3)

    def small(self):
        return self.one("0", "1", "1", "2", "2", "3")

    def defined(self, sort, s):
        return [phrase for each, phrase in self.definitions if each == sort and s.you]

    def counter(self, s):
        return self.any_of(
            (3, "", "heat"),
            (3, "coins", lambda: self.field(s, "coins")),
            (4, s.of("counter"), lambda: self.one(*s.of("counter"))),
        )

    def switch(self, s):
        return self.any_of(
            (3, "", "alarm"),
            (1, "coins", lambda: self.field(s, "tired")),
            (1, "cards", lambda: f"{self.card(s)}'s spent"),
            (5, s.of("flag"), lambda: self.one(*s.of("flag"))),
        )

    def field(self, s, name):
        who = self.player(s) if name == "seat" else self.actor(s)
        return f"your {name}" if who == "you" else f"{who}'s {name}"

    def actor(self, s):
        """Someone who can be `you`."""
        if not self.has("heroes"):
            return self.player(s)
        return self.any_of(
            (9, s.you, "you"),
            (3, "", lambda: self.one("ann", "bob")),
            (4, s.of("player"), lambda: f"(whoever {self.one(*s.of('player'))} plays)"),
            (1, self.has("cards") and self.slips(), lambda: f"(holder of {self.card(s)})"),
        )

    def player(self, s):
        if self.has("heroes"):
            return self.one(f"({self.field(s, 'player')})", "(last of players)", *s.of("player"))
        return self.any_of(
            (9, s.you, "you"),
            (1, "", lambda: self.one("(first of players)", "(last of players)")),
            (2, s.you and self.has("seats"), lambda: f"(player {self.one('after', 'before')} you)"),
            (0.3, s.you, "(last of (players from you))"),
            (5, s.of("player"), lambda: self.one(*s.of("player"))),
            (1, self.has("cards") and self.slips(), lambda: f"(holder of {self.card(s)})"),
            (1, self.slips(), "active-player"),
        )

    def zone(self, s):
        return self.any_of(
            (3, "", "deck"),
            (2, "", "pile"),
            (2, "", "shelf"),
            (4, "", lambda: f"({self.field(s, 'hand')})"),
            (3, "pockets", "(bell's pocket)"),
            (9, s.of("zone"), lambda: self.one(*s.of("zone"))),
            (2, "holes", "source"),
            (0.5, self.slips(), lambda: f"(zone of {self.card(s)})"),
        )

    def pile(self, s):
        """A list of cards."""
        return self.any_of(
            (12, "", lambda: self.zone(s)),
            (1, "", "(every card)"),
            (1, "", lambda: f"(every charm in {self.zone(s)})"),
            (2, "", lambda: f"({self.zone(s)} where its worth {self.relation()} {self.small()})"),
            (1, "", lambda: f"({self.zone(s)} where it is not spent)"),
            (1, "", lambda: f"(top {self.one(1, 2)} of {self.zone(s)})"),
            (1, "", lambda: f"({self.one('distinct', 'reverse of', 'cards in')} {self.zone(s)})"),
            (0.5, "", lambda: f"(copies of {self.card(s)})"),
            (0.5, "", lambda: f"({self.card(s)}, {self.card(s)})"),
            (1, "", lambda: f"({self.zone(s)} {self.one('+', '-')} {self.zone(s)})"),
            (0.5, "", lambda: f"((every card) - {self.card(s)})"),
            (2, "holding", "kept"),
            (20, s.of("pile"), lambda: self.one(*s.of("pile"))),
        )

    def card(self, s):
        """One that is there, unless the game is careless."""
        return self.any_of(
            (4, "", lambda: self.one(*self.cards)),
            (8, s.of("card"), lambda: self.one(*s.of("card"))),
            (2, "settings cards", "mascot"),
            (6, self.slips(), lambda: self.maybe_card(s)),
        )

    def maybe_card(self, s):
        return self.any_of(
            (5, "", lambda: f"({self.one('top', 'top', 'bottom')} of {self.pile(s)})"),
            (1, "", lambda: f"(item {self.one(1, 2)} of {self.pile(s)})"),
            (2, "", lambda: self.one(*self.cards)),
            (3, "holding", "held"),
            (9, s.of("maybe"), lambda: self.one(*s.of("maybe"))),
        )

    def place(self, s):
        return self.any_of(
            (3, "", lambda: self.one(*PLACES)),
            (3, "", lambda: f"({self.field(s, 'spot')})"),
            (4, s.of("area"), lambda: self.one(*s.of("area"))),
        )

    def number(self, s, depth=0):
        def inner():
            return self.number(s, depth + 1)

        def divisor():
            return inner() if self.slips() else "2"

        def total():
            worths = f"(each's worth for each each in {self.pile(s)})"
            return f"({self.one('sum', 'highest', 'lowest')} of {worths})"

        def division():
            return f"({inner()} divided by {divisor()} rounded {self.one('up', 'down')})"

        def either():
            return f"({inner()} if {self.condition(s, 2)} else {self.small()})"

        shallow, lax = depth < 1, self.has("cards") and self.slips()
        return self.any_of(
            (8, "", lambda: f"({self.counter(s)})"),
            (1, depth, self.small),
            (8, s.of("number"), lambda: self.one(*s.of("number"))),
            (3, self.defined("number", s), lambda: self.one(*self.defined("number", s))),
            (3, "cards", lambda: f"(count of {self.pile(s)})"),
            (2, "cards", lambda: f"({self.card(s)}'s worth)"),
            (1, "cards", total),
            (0.5, "cards", lambda: f"(position of {self.card(s)} in {self.pile(s)})"),
            (2, lax, lambda: f"({self.card(s)}'s {self.one('bonus', 'power')})"),
            (5, "values", lambda: self.one(f"({self.field(s, 'might')})", "limit")),
            (2, "secrets", lambda: self.one("secret", f"({self.field(s, 'plan')})")),
            (1, "settings", "stake"),
            (4, "heroes", lambda: f"({self.field(s, 'wit')})"),
            (1, "seats", lambda: self.one("(count of players)", f"({self.field(s, 'seat')})")),
            (1, "board", lambda: f"(steps from {self.place(s)} to {self.place(s)})"),
            (0.5, "board", lambda: f"(count of (neighbours of {self.place(s)}))"),
            (1, "clock", "turn-number"),
            (2, shallow, lambda: f"({inner()} {self.one('+', '+', '-', '*')} {inner()})"),
            (0.3, shallow, lambda: f"(-{inner()})"),
            (0.7, shallow, division),
            (0.4, shallow, lambda: f"(remainder of {inner()} divided by {divisor()})"),
            (0.5, shallow, either),
            (0.4, shallow, lambda: f"({self.one('highest', 'lowest')} of ({inner()}, 1))"),
        )

    def luck(self):
        """A number by chance."""
        return self.one(
            "d2", "d2", "d3", "d3", "d4", "2d2", "(d2 - 1)", "(random (numbers from 0 to 2))"
        )

    def relation(self):
        return self.one("<", "<=", ">", ">=", ">=", "==", "==", "!=")

    def condition(self, s, depth=0):
        def inner():
            return self.condition(s, depth + 1)

        def is_():
            return self.one("is", "is", "is not")

        def about_a_card():
            card = self.card(s)
            return self.any_of(
                (4, "", lambda: f"{card} {is_()} in {self.pile(s)}"),
                (3, "", lambda: f"{self.maybe_card(s)} {is_()} {self.one(card, 'nothing')}"),
                (1, "", lambda: f"{self.maybe_card(s)} is a copy of {card}"),
                (1, "", lambda: f"{self.maybe_card(s)} {is_()} a charm"),
                (2, "", lambda: f"{card} is {self.one('in play', 'face up', 'spent')}"),
                (1, "", lambda: f"{self.player(s)} can see {card}"),
                (1, "", lambda: f"({self.one('owner', 'holder')} of {card}) is {self.actor(s)}"),
                (0.5, "", lambda: f"(zone of {card}) is {self.one('nothing', 'deck')}"),
                (1, "", lambda: f"{card}'s hue {is_()} {self.one('red', 'blue')}"),
                (1, "", lambda: f"{card}'s cost {is_()} " + self.one('"X"', "ace's cost")),
                (1, "", lambda: f"{card}'s bonus {is_()} {self.one('nothing', '1')}"),
                (0.4, "", lambda: f'({self.one("title", "flavour")} of {card}) is "Ace"'),
                (1, self.has("triggers") and s.you, lambda: f"{card} responds to it is tapped"),
            )

        def about_a_word():
            return self.any_of(
                (2, "", lambda: f"mood {is_()} {self.one('calm', 'cross')}"),
                (2, "", lambda: f"temper {is_()} {self.one('calm', 'cross', 'sad')}"),
                (2, "", lambda: f"motto {is_()} {self.motto()}"),
            )

        def about_the_past():
            (label,), test = s.of("visit"), f"{self.relation()} {self.one(1, 2)}"
            named = [form for n in self.called for form in (f"chose {n}", f"choices of {n} {test}")]
            return self.one(f"visited {label}", f"visits to {label} {test}", *named)

        def about_a_setting():
            return self.one("hard", "not hard", f"pace is {self.one('slow', 'fast')}")

        text = self.any_of(
            (8, "", lambda: f"{self.number(s)} {self.relation()} {self.one(1, 1, 2, 0)}"),
            (1, "", lambda: f"{self.number(s)} {self.relation()} {self.number(s, 1)}"),
            (6, "", lambda: self.one("", "not ") + self.switch(s)),
            (3, self.defined("flag", s), lambda: self.one(*self.defined("flag", s))),
            (7, s.of("visit"), about_the_past),
            (6, "cards", about_a_card),
            (3, "cards", lambda: self.one("any {}", "{} is empty").format(self.pile(s))),
            (5, "words", about_a_word),
            (3, "settings", about_a_setting),
            (2, "values", lambda: self.field(s, "flies")),
            (4, "board", lambda: f"{self.field(s, 'spot')} {is_()} {self.place(s)}"),
            (1, "board", lambda: f"{self.place(s)} is in (exits of {self.place(s)})"),
            (3, "heroes", lambda: f"{self.actor(s)} {is_()} {self.one('ann', 'bob')}"),
            (1, "seats", lambda: f"{self.player(s)} {is_()} {self.player(s)}"),
            (0.3, "", lambda: f"during {self.one('turn', 'setup')}"),
            (0.3, "", lambda: f"(current chapter) {is_()} nothing"),
            (0.1, "", lambda: self.one("true", "false")),
            (4, depth < 1, lambda: f"{inner()} {self.one('and', 'or')} {inner()}"),
            (0.3, depth < 1, lambda: f"{inner()} {self.one('==', '!=')} {inner()}"),
            (0.5, depth < 1, lambda: f"not {inner()}"),
        )
        return f"({text})" if depth else text

    def motto(self):
        return self.one('"hush"', '"onward"', '"halt"')

    def value_in_text(self, s):
        return self.any_of(
            (3, "", lambda: f"{{{self.number(s, 1)}}}"),
            (1, "", lambda: f"{{{self.counter(s)}: coin|coins}}"),
            (3, "cards", lambda: f"{{{self.one(self.maybe_card, self.pile)(s)}}}"),
            (1, "words", lambda: self.one("{mood}", "{motto}")),
            (2, "secrets", "{secret}"),
            (3, "scenes", lambda: f"{{if {self.switch(s)}: yes|no}}"),
            (2, "scenes secrets", "{if secret == 1: one|two}"),
            (3, s.of("visit") and s.chapters, "{in a cycle: tick|tock}"),
        )
