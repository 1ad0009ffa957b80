"""A seeded generator of tiny rulesets with stories, as the text of their files."""

import re
from random import Random

from random_games.expressions import PLACES, Scope
from random_games.statements import ENDINGS, Statements, under

# The share of games that have each feature. Few have many, which keeps them small.
FEATURES = {
    "cards": 0.65, "coins": 0.4, "holding": 0.25, "secrets": 0.25, "words": 0.2, "values": 0.25,
    "settings": 0.12, "seats": 0.25, "board": 0.15, "triggers": 0.45, "waits": 0.3,
    "epilogues": 0.2, "claims": 0.3, "missions": 0.15, "clock": 0.08, "ending": 0.95,
    "heroes": 0.12, "pockets": 0.1, "holes": 0.15, "asides": 0.1, "long-deck": 0.1,
}  # fmt: skip
_TOP_RANK = 6  # Moments have the ranks 1 to 4, and actions 0 or 5.

_CARD_KINDS = """\
kind card
  worth: number = 1
  cost: number or X = 1
  bonus: optional number
  hue: one of red, blue = red
  flag spent
kind charm is a card
  power: number = 1"""
_WAITS = """\
extend kind story
  variable next: chapter
  variable goal: condition
action goto <page: chapter> later
  page's story's next = page
  page's story's goal = nothing
action goto <page: chapter> once <goal: condition>
  page's story's next = page
  page's story's goal = goal
action go on with <tale: story>
  let page = tale's next
  tale's next = nothing
  read page"""
_EPILOGUE = """\
action end <how: ending> with epilogue <page: chapter>
  end how
  read page"""
_LATE_EPILOGUES = """\
action end <how: ending> with epilogue <page: chapter> later
  page's story's next = page
  page's story's goal = nothing
action end <how: ending> with epilogue <page: chapter> once <goal: condition>
  page's story's next = page
  page's story's goal = goal"""
_STRAIGHT_THROUGH = """\
replace action try <tale: story> alone
  phase game
    set up the game
    as whoever (first of players) plays
      phase turn
        read tale's opening
        repeat while tale's next is not nothing
          go on with tale"""
_HEROES = """\
kind hero is a piece
  wit: number = 1
  variable player: player
hero ann "Ann"
hero bob "Bob"
  wit: 2
variable lead: hero = ann
replace define whoever <someone: player> plays: thing = (lead if someone's seat == 1 else bob)"""
_HEROES_REHEARSE = """\
replace define whoever may read <tale: story>: list of thing = every hero
replace action rehearse <tale: story> with <who: thing> at level <n: number>
  phase game
    set up the game
    as who
      read tale's opening"""
_TEST = """\
test "a test is no play of the game"
  will roll 1
  will ask first of players
  will be offered "Yes"
  will not be offered "No"
  will choose "Yes"
  otherwise choose ""
  set alarm
  expect alarm"""


def random_game(seed, may_seal=True):
    """The text of each file, by its name. With `may_seal`, every fourth has secret choices."""
    return _Game(seed, may_seal).files()


def _without_unused_scenes(lines):
    text = "\n".join(lines)
    for name, use in (("extras", "offer extras"), ("errand", "play errand")):
        if use not in text:
            scene = re.search(rf"scene {name}.*\n(?:  .*\n)+", text)[0]
            text = text.replace(scene, "")
    return text.splitlines()


class _Game(Statements):
    def __init__(self, seed, may_seal):
        rng = Random(seed)
        features = {name for name, share in FEATURES.items() if rng.random() < share}
        if seed % 3 == 2:
            features.add("scenes")  # and the other forms that only a story has
        if may_seal and seed % 4 == 1:
            features |= {"sealed", "seats"} if seed % 8 == 1 else {"sealed"}
        if "cards" not in features:
            features -= {"holding", "pockets", "holes"}
        cards = ("ace", "bell", "coin")[: rng.choice((2, 2, 3))]
        super().__init__(rng, features, cards, rng.random() < 0.45)
        self.actors = "hero" if self.has("heroes") else "player"
        self.has_cast = self.has("heroes") and self.chance(0.6)
        self.tales = ["tale", "yarn"][: self.one(1, 1, 1, 2)]
        self.turn = Scope(rank=_TOP_RANK, phases=("turn",))

    def files(self):
        rules = [*self.heading(), *self.fields(), *self.phrases(), *self.things(), *self.rules()]
        files = {"rules.quest": rules}
        files |= {f"{name}.quest": self.story(name) for name in self.tales}
        if self.has("asides"):
            files["aside.quest"] = self.aside()
        for name in self.missions:
            files[f"{name}/{name}.quest"] = self.mission(name)
            if self.chance(0.25):
                files[f"{name}/{name}-tale.quest"] = self.story(f"{name}-tale")
        return {name: "\n".join(lines) + "\n" for name, lines in files.items()}

    def part(self, needs, text):
        return text.splitlines() if self.has(needs) else []

    def heading(self):
        self.missions = ["dusk", "noon"][: self.one(1, 1, 2)] if self.has("missions") else []
        seats = self.one("1 to 2", "1 to 2", "2 to 2") if self.has("seats") else "1 to 1"
        default = self.part(self.missions and self.chance(0.3), "default-mission: dusk")
        actor = self.part("heroes", "you: hero")
        return under("ruleset random", [f"players: {seats}", *default, *actor])

    def fields(self):
        hand = f"{self.one('private ', 'private ', '')}zone hand of card{self.one('', ' in play')}"
        own = [
            *self.part("coins", f"counter coins from 0 to 2 = {self.one(0, 1)}\nflag tired"),
            *self.part("cards", hand),
            *self.part("secrets", "private variable plan: number"),
            *self.part("values", f"value might from 0 to 3 = {self.one(1, 'heat')}"),
            *self.part("values", "value flies = no"),
            *self.part("board", "variable spot: area = gate"),
        ]
        return [
            "flag alarm",
            f"counter heat from {self.one(0, 0, 0, -1)} to 2 = {self.one(0, 0, 1)}",
            *self.part("cards", _CARD_KINDS + self.one("", "", "\n  own back")),
            *self.part("cards", "hidden zone deck of card\nzone pile of card"),
            *self.part("cards", "zone shelf of card in play"),
            *self.part("holding", "variable held: card\nvariable kept: list of card"),
            *self.part("secrets", "hidden variable secret: number"),
            *self.part("words", "words humour: calm, cross, sad\nvariable temper: humour = calm"),
            *self.part("words", "variable mood: one of calm, cross = calm"),
            *self.part("words", 'variable motto: text = "hush"'),
            *self.part("values", "value limit from 0 to 3 = 1"),
            *self.part("settings", "setting hard: yes or no = no\nsetting stake: number = 1"),
            *self.part("settings", "setting pace: one of slow, fast = slow"),
            *self.part("settings cards", "setting mascot: card = ace"),
            *self.part("heroes", _HEROES),
            *self.part("pockets", "extend kind charm\n  zone pocket of card in play"),
            *self.part("holes", "variable source: zone of card"),
            *(under(f"extend kind {self.actors}", own) if own else []),
            *self.part("triggers", "moment the bell rings <n: number>\nmoment your day dawns"),
            *self.part("triggers cards", "moment you gain <prize: card>\nmoment it is tapped"),
            *self.part("waits", _WAITS),
            *self.part("epilogues", _EPILOGUE),
            *self.part("epilogues waits", _LATE_EPILOGUES),
            *self.part(self.chance(0.05), _TEST),
            *self.part(self.chance(0.05), "require count of players > 0"),
        ]

    def phrases(self):
        lines, s = [], Scope()
        if self.chance(0.25):
            lines += [f"define the omens are good: yes or no = {self.condition(s)}"]
            self.definitions.append(("flag", "(the omens are good)"))
        if self.chance(0.2):
            early = under(f"if {self.condition(s)}", [f"answer {self.small()}"])
            lines += under("define the toll: number", [*early, f"answer {self.number(s)}"])
            self.definitions.append(("number", "(the toll)"))
        holed = Scope(names=(("number", "n"),), depth=1, may_stop=True)
        if self.chance(0.35):
            lines += under("action toil for <n: number>", self.block(holed))
            self.actions.append((0, lambda s: f"toil for {self.number(s, 1)}"))
        if self.chance(0.25):
            body = self.block(holed._replace(may_stop=False), 1) if self.chance(0.4) else []
            answer = f"answer {self.luck()} + {self.number(s, 1)} > n"
            lines += under("action dare <n: number>: yes or no", [*body, answer])
            self.trials.append((0, lambda s: f"dare {self.one(1, 2, 2, 3, 5)}"))
        if self.has("holes"):
            holes = holed._replace(names=(("pile", "some"), ("zone", "there")))
            body = [*self.card_change(holes), *self.block(holes, 1)]
            lines += under("action tidy <some: list of card> near <there: zone of card>", body)
            self.actions.append((0, lambda s: f"tidy {self.pile(s)} near {self.zone(s)}"))
        if self.chance(0.3):
            lines += under("action make a fuss", self.block(Scope(rank=5, depth=1, may_stop=True)))
            self.actions.append((5, lambda s: "make a fuss"))
        return lines

    def trigger(self, s):
        cards = self.has("cards")
        rank, head, hole = self.any_of(
            (2, "", (1, "the bell rings n", ("number", "n"))),
            (1, "", (1, f"the bell rings {self.one(0, 1, 2)}", None)),
            (3, cards and s.of("card"), (2, "it is tapped", None)),
            (2, cards, (3, "you gain a prize", ("card", "prize"))),
            (1, cards, (3, f"you gain {self.one(*self.cards)}", None)),
            (3, "", (4, "your day dawns", None)),
        )
        s = (s.knowing(*hole) if hole else s)._replace(rank=rank, depth=1, may_stop=True)
        guard = f" if {self.condition(s)}" if self.chance(0.35) else ""
        echo = self.any_of(
            (12, "", []),
            (2, hole == ("number", "n"), ["if n > 0", "  announce the bell rings (n - 1)"]),
            (1, rank == 4, ["if not alarm", "  set alarm", "  announce your day dawns"]),
            (
                1,
                rank == 4 and self.has("seats"),
                [
                    f"as {'bob' if self.has('heroes') else 'player after you'}",
                    "  announce your day dawns",
                ],
            ),
            (2, self.careless, lambda: self.announcement(s._replace(rank=rank + 1))),
        )
        return under(f"when {head}{guard}", self.block(s) + echo)

    def modifier(self, s):
        """It reads no value, which could depend on itself."""
        features, self.features = self.features, self.features - {"values", "cards"}
        definitions, self.definitions = self.definitions, []
        condition, narrower = self.condition(s), self.condition(s)
        self.features, self.definitions = features, definitions
        line = self.any_of(
            (3, s.you, lambda: f"your might {self.one('+=', '+=', '-=', '=')} {self.one(1, 2)}"),
            (2, s.you, "set your flies"),
            (2, "", lambda: f"limit {self.one('+=', '-=', '=')} {self.one(1, 2, 'heat')}"),
            (1, "cards", lambda: f"{self.one(*self.cards)}'s worth += 1"),
        )
        head = "while in play" if s.you and self.chance(0.6) else f"while {condition}"
        return under(head, under(f"if {narrower}", [line]) if self.chance(0.2) else [line])

    def behaviour(self, s, share):
        lines = self.trigger(s) if self.has("triggers") and self.chance(share) else []
        return lines + (self.modifier(s) if self.has("values") and self.chance(share) else [])

    def printed_card(self, name, kind):
        lines = [
            f"worth: {self.one(0, 1, 2, 2)}",
            *self.part(self.chance(0.4), f"cost: {self.one('X', 2)}"),
            *self.part(self.chance(0.4), "bonus: 1"),
            *self.part(self.chance(0.4), "hue: blue"),
            *self.part(len(self.cards) == 2 and name == "ace" and self.chance(0.5), "copies: 2"),
            *self.part(self.has("long-deck") and name == "bell", "copies: 2"),
            *self.behaviour(Scope(names=(("card", "this"),)), 0.5),
        ]
        return under(f'{kind} {name} "{name.title()}"', lines)

    def things(self):
        lines = []
        for name in self.cards if self.has("cards") else ():
            lines += self.printed_card(name, "charm" if name == "bell" else "card")
        if self.has("cards") and (shared := self.behaviour(Scope(names=(("card", "this"),)), 0.1)):
            lines += under("extend kind charm", shared)
        if self.has("board"):
            borders = ["gate to well", self.one("", "", "one-way ", "blocked ") + "well to yard"]
            lines += ["kind area is a piece", *(f'area {p} "{p.title()}"' for p in PLACES)]
            lines += under("board of area", borders + self.part(self.chance(0.4), "yard to gate"))
        return lines

    def setup(self):
        s = Scope(you=False, depth=2)
        lines = self.part("secrets", "secret = d2") + self.part("holes", "source = deck")
        lines += self.part(
            "heroes", "ann's player = first of players\nbob's player = last of players"
        )
        lines += self.part(self.has("heroes") and self.chance(0.5), "lead = random every hero")
        if self.has("cards"):
            lines += self.one(
                *[["shuffle every card into deck"]] * 4,
                ["move every card to deck"],
                ["shuffle ((every card) - bell) into deck"],
                ["shuffle ((every card) - bell) into deck", "move bell to shelf"],
            )
            deal = under(
                f"for each someone in every {self.actors}", ["move top of deck to someone's hand"]
            )
            lines += deal if self.chance(0.3) else []
        lines += self.part(self.has("waits") and self.chance(0.7), "move every story to library")
        if self.chance(0.15):
            lines += under(f"as first of every {self.actors}", self.block(s._replace(you=True)))
        return lines + (self.block(s, 1) if self.chance(0.25) or not lines else [])

    def reading(self, name):
        """The lines of a turn that may open a story."""
        opening = [f"read {name}'s opening"]
        once = under(f"if not {name}'s begun", [f"set {name}'s begun", *opening])
        if self.has("waits"):
            is_due = f"{name}'s goal is nothing or {name}'s goal holds"
            due = under(f"elif {name}'s next is not nothing and ({is_due})", [f"go on with {name}"])
            return once + due
        return self.any_of(
            (4, "", once),
            (4, "", opening),
            (1, "", lambda: under(f"if {self.condition(self.turn)}", opening)),
            (1, "", lambda: [*under(f'option "{self.fresh("Read ")}"', opening), 'option "Pass"']),
        )

    def a_turn(self, is_endless):
        s = self.turn._replace(depth=1)
        parts = [self.statement(s) for _ in range(self.one(0, 1, 1))]
        if is_endless or self.chance(0.3):
            parts.append(self.choice(s))
        if self.has("triggers"):
            parts += [self.announcement(s) for _ in range(self.one(1, 2))]
        if self.has("cards") and self.chance(0.4):
            parts.append([f"move top of deck to {self.one('your hand', 'shelf')}"])
        if self.missions:
            parts.append(under("for each each in every story", self.reading("each")))
        else:
            parts += [self.reading(name) for name in self.tales if self.chance(0.88)]
        self.rng.shuffle(parts)
        return [line for part in parts for line in part] or ["heat += 1"]

    def finish(self, is_endless):
        if not self.has("ending"):
            return []
        s = self.turn._replace(phases=())
        wins = self.any_of(
            (4, "", ["winners = players"]),
            (2, "", lambda: under(f"if {self.condition(s)}", ["winners = players"])),
            (1, "coins", ["winners = players where (whoever it plays)'s coins >= 2"]),
            (1, "", []),
        )
        wins = [*wins, "end the game"]
        if is_endless:
            return under(f"if {self.condition(s)}", wins)
        turns = self.one(2, 2, 3) if self.has("waits") else self.one(1, 2, 2)
        if self.has("clock"):
            return under(f"if turn-number >= {turns}", wins)
        return ["round += 1", *under(f"if round >= {turns}", wins)]

    def rules(self):
        is_endless = not self.has("ending") or (not self.has("clock") and self.chance(0.25))
        if is_endless:
            self.features.discard("clock")
        s = Scope()
        lines = ["counter round from 0 to 3", *under("extend kind story", ["flag begun"])]
        lines += self.part("waits", "zone library of story in play")
        parts = under("replace action set up the game", self.setup())
        parts += under("replace action take a turn", self.a_turn(is_endless))
        if finish := self.finish(is_endless):
            parts += under("replace action finish the turn", finish)
        parts += self.trigger(s) if self.has("triggers") and self.chance(0.6) else []
        parts += self.modifier(Scope(you=False)) if self.has("values") and self.chance(0.3) else []
        lines += under('rule R-1 "The game"', parts)
        lines += self.part(self.has("waits") and self.chance(0.8), _STRAIGHT_THROUGH)
        seat = Scope(you=False, names=(("player", "someone"),))
        if self.chance(0.15):
            lines += [f"replace define score of <someone: player>: number = {self.number(seat)}"]
        if self.chance(0.1):
            lines += under(
                "replace action describe the table to <someone: player>", [self.prose(seat)]
            )
        if self.chance(0.1):
            lines += under(
                "replace action end <how: ending>", ["if how is completed", "  heat += 1"]
            )
        if self.has("heroes"):
            lines += self.part(self.has_cast, _HEROES_REHEARSE)
        elif self.chance(0.1):
            head = "replace action rehearse <tale: story> with <who: thing> at level <n: number>"
            lines += ["replace define the top level: number = 1"]
            lines += under(head, ["heat += n", "try tale alone"])
        if self.has("waits coins") and self.chance(0.3):
            lines += under("between chapters", ["your coins from 0 to 2"])
        return lines

    def story(self, name):
        names, lines = (), []
        if self.chance(0.5):
            names, lines = (("flag", "lit"),), ["flag lit"]
        if self.chance(0.35):
            names, lines = (*names, ("counter", "luck")), [*lines, "counter luck from 0 to 2"]
        labels = ("a", "b", "c", "d")[: self.one(1, 2, 2, 3, 3, 4)]
        s = self.turn._replace(names=names, chapters=labels)
        if not self.has("waits") and self.chance(0.8):
            s = s._replace(phases=())
        if self.has("claims"):
            lines += [self.claim(s)] if self.chance(0.4) else []
            lines += [self.odds_claim() for _ in range(self.one(0, 1, 2))]
        if self.has("waits"):
            lines += self.behaviour(Scope(names=names), 0.5)
        self.called = []
        if self.has("scenes"):
            s = s.knowing("visit", self.one(*labels))
            lines += self.scenes(s)
        for index, label in enumerate(labels):
            lines += under(f"chapter {label}", self.chapter(s._replace(chapter=index)))
        if self.has("scenes"):
            lines = _without_unused_scenes(lines)
        if self.called and not any(f"called {self.called[0]}" in line for line in lines):
            # The option was among lines that were made and then not chosen.
            lines = [re.sub(r"chose way\d+", "visited a", line) for line in lines]
            lines = [re.sub(r"choices of way\d+", "visits to a", line) for line in lines]
        self.has_scene = self.has_extras = False
        return ["use random", *under(f"story {name}", lines)]

    def scenes(self, s):
        s = s._replace(depth=2, chapters=())
        extras = self.option(s._replace(asked=True), self.block, self.chance(0.3))
        body = self.block(s.knowing("number", "given")._replace(may_stop=True))
        self.has_scene = self.has_extras = True
        return under("scene extras", extras) + under("scene errand with <given: number>", body)

    def aside(self):
        """A story that triggers and the chapters of other stories read."""
        s = Scope(chapters=("a",), rank=1)
        return ["use random", *under("story aside", under("chapter a", self.chapter(s)))]

    def odds_claim(self):
        bound = self.one("1 in 2", "1 in 2", "1 in 3", "2 in 3", "25%", "100%", "0%")
        player = self.one("", "", " with worst play", " with random play")
        side, who = self.one("least", "most"), " for bob" if self.has_cast else ""
        return f"chance of {self.one(*ENDINGS)} at {side} {bound}{who}{player}"

    def mission(self, name):
        lines = ["use random", f'mission {name} "{name.title()}"']
        lines += self.part(self.chance(0.2), "  players: 1 to 2")
        lines += self.part(self.has("values") and self.chance(0.5), "  limit: 2")
        s = self.turn._replace(depth=1)
        action = self.one("take a turn", "take a turn", "finish the turn")
        parts = [
            ["do as usual"],
            self.block(s if action == "take a turn" else s._replace(phases=())),
        ]
        self.rng.shuffle(parts)
        rule = under(f"replace action {action}", parts[0] + parts[1])
        if ("number", "(the toll)") in self.definitions:
            rule += ["replace define the toll: number = usual answer + 1"]
        lines += under(f'rule {name.upper()}-1 "A change"', rule)
        if self.has("cards") and self.chance(0.3):
            lines += under("extend card ace", ["worth: 3"])
        if self.has("cards") and len(self.cards) == 2 and self.chance(0.3):
            lines += self.printed_card(f"{name}-gift", "card")
        return lines
