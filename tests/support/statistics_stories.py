"""Seeded stories driven by statistics, each with a dead option, a dead end and a trap planted.

The generator plays one way through its story as it writes, with a taste that lasts for dozens of
chapters. The dead end, the trap and the best ending ask for values that this player has, so play
can reach them, though seldom by chance. No other error is possible. Gates are written blindly, so
some other options and blocks are dead too.
"""

import random
from typing import NamedTuple

STATISTICS = ("nerve", "caution", "mercy", "spite", "wit", "charm", "might", "lore")
OPPOSED = {"nerve": "caution", "caution": "nerve", "mercy": "spite", "spite": "mercy"}
MOODS = ("calm", "cross", "merry")


class Style(NamedTuple):
    unit: int  # Every change is a multiple of it.
    reach: int  # how many chapters an option may jump ahead
    back: float  # the share of chapters with a way back
    is_far_back: bool  # to any hub so far, and not just a few chapters
    is_derived: bool  # An opposed statistic is worked out from its partner.
    is_fair: bool  # Some changes are a share of what is left.
    compares: bool  # Some gates compare or add statistics.
    newer_forms: bool


class Option(NamedTuple):
    changes: dict[str, int]
    flag: str | None
    target: int


class StatisticsStory:
    """`planted` has the line of each planted fault, by its code.

    A `harsh` story joins three tests in a gate, and has gold only behind gates. Whether such a gate
    can be passed may turn on the very best of many choices.
    """

    def __init__(self, seed, chapters, statistics=8, flags=30, harsh=False):
        self._harsh = harsh
        self._rng = rng = random.Random(seed)
        self.style = Style(
            unit=rng.choice([1, 1, 5]),
            reach=rng.choice([2, 3, 6]),
            back=(0, 0.03, 0.1)[seed % 3],
            is_far_back=rng.random() < 0.4,
            is_derived=rng.random() < 0.3,
            is_fair=rng.random() < 0.3,
            compares=rng.random() < 0.6,
            newer_forms=rng.random() < 0.7,
        )
        self._count, self._names = chapters, STATISTICS[:statistics]
        self._flags = [f"f{number}" for number in range(flags)]
        self._lines, self._hubs, self.planted = [], [1], {}
        self._values, self._set = dict.fromkeys(self._names, 50), set()
        self._at, self._taste, self._streak = 1, (rng.choice(self._names), 1), 0
        self._due = {code: rng.randint(chapters // 3, chapters - 1) for code in self._PLANTS}
        self._declare()
        for number in range(1, chapters):
            self._chapter(number)
        self._finale()
        self.text = "\n".join(self._lines) + "\n"

    def _write(self, depth, *lines):
        self._lines += ["  " * depth + line for line in lines]
        return len(self._lines)

    def _declare(self):
        self._write(0, 'story saga "An Invented Saga"')
        self._write(1, f"flag {', '.join(self._flags)}, sworn, outlaw, warned")
        self._write(1, *(f"counter {name} from 0 to 100 = 50" for name in self._names))
        self._write(1, "counter streak from 0 to 60", "counter days from 0 to 9")
        if self.style.newer_forms:
            self._write(1, "constant toll = 4", f"variable mood: one of {', '.join(MOODS)}")
            self._write(1, "counter gold from 0 to 9999 = 20", "scene pay with <price: number>")
            self._write(2, "if gold < price", "  stop", "gold -= price")

    def _test(self):
        rng, form = self._rng, self._rng.random()
        name, other = rng.sample(self._names, 2)
        level = rng.randrange(55, 91, self.style.unit)
        if form < 0.25:
            return rng.choice(["", "", "not "]) + rng.choice(self._flags)
        if form < 0.35 and self.style.compares:
            return rng.choice([f"{name} > {other}", f"{name} + {other} >= {level + 50}"])
        if form < 0.42 and self.style.newer_forms:
            visited = f"visited {rng.randint(1, self._count)}"
            return rng.choice([f"mood is {rng.choice(MOODS)}", f"gold >= {level}", visited])
        if form < 0.48:
            return rng.choice([f"{name} == {level}", f"{name} >= {level} and {name} < {level + 4}"])
        return f"{name} >= {level}" if form < 0.8 else f"{name} <= {100 - level}"

    def _gate(self):
        tests = [self._test() for _ in range(self._rng.choice([1, 1, 2, 2, 2 + self._harsh]))]
        return (" or " if self._rng.random() < 0.15 else " and ").join(tests)

    def _amount(self):
        unit = self.style.unit
        return self._rng.choice([-1, 1]) * self._rng.randrange(max(3, unit), 16, unit)

    def _change(self, depth, name, amount):
        self._write(depth, f"{name} {'+' if amount > 0 else '-'}= {abs(amount)}")
        if name in OPPOSED and self.style.is_derived:
            self._write(depth, f"{OPPOSED[name]} = 100 - {name}")
        elif name in OPPOSED:
            self._write(depth, f"{OPPOSED[name]} {'-' if amount > 0 else '+'}= {abs(amount)}")

    def _apply(self, changes):
        for name, amount in changes.items():
            self._values[name] = min(max(self._values[name] + amount, 0), 100)
            if name in OPPOSED:
                self._values[OPPOSED[name]] = 100 - self._values[name]

    def _ahead(self, number):
        return min(number + self._rng.randint(1, self.style.reach), self._count)

    def _chapter(self, number):
        rng = self._rng
        self._write(1, f"chapter {number}")
        self._write(2, f"> The road goes on past stone {number}.")
        if rng.random() < 0.4:
            self._write(2, f"if {self._gate()}", "  > It goes well.", "else", "  > It goes badly.")
        if rng.random() < 0.2:
            self._bonus(number)
        options = [self._open_option(number, at) for at in range(rng.randint(2, 3))]
        if rng.random() < 0.6:
            self._gated_option(number)
        if rng.random() < self.style.back:
            earlier = (
                rng.choice(self._hubs) if self.style.is_far_back else number - rng.randint(1, 9)
            )
            self._write(2, f'option "Turn back" if {self._gate()}', f"  goto {max(earlier, 1)}")
        has_hub = rng.random() < 0.04
        if has_hub:
            self._write(2, 'option "Stop in town"', "  days = 0", f"  goto town-{number}")
        if number == 1:
            self._write(2, 'option "Swear the oath"', "  set sworn", "  goto 2")
            self._write(2, 'option "Break the law" if not sworn', "  set outlaw", "  goto 2")
        due = [code for code, at in self._due.items() if at <= number == self._at]
        self._plant(due)
        if number == self._at:
            self._play(options)
        if has_hub:
            self._town(number)

    def _bonus(self, number):
        """A change that depends on the state. The generator's player can follow this one."""
        name, other = self._rng.sample(self._names, 2)
        level, amount = self._rng.randint(30, 70), self._amount()
        self._write(2, f"if {name} >= {level}")
        self._change(3, other, amount)
        if number == self._at and self._values[name] >= level:
            self._apply({other: amount})

    def _open_option(self, number, position):
        rng = self._rng
        changes = {name: self._amount() for name in rng.sample(self._names, rng.randint(1, 2))}
        flag = rng.choice(self._flags) if rng.random() < 0.15 else None
        option = Option(changes, flag, number + 1 if position == 0 else self._ahead(number))
        self._write(2, f'option "Way {position}"')
        for name, amount in changes.items():
            self._change(3, name, amount)
        self._write(3, *[f"set {flag}"] * bool(flag), "streak = 0" if position else "streak += 1")
        if self.style.newer_forms and not self._harsh and rng.random() < 0.15:
            self._write(3, rng.choice(["gold += 15", "gold += 2d6", "play pay with 10"]))
        self._write(3, f"goto {option.target}")
        return option

    def _gated_option(self, number):
        rng, name = self._rng, self._rng.choice(self._names)
        once = " once" * (self.style.newer_forms and rng.random() < 0.1)
        self._write(2, f'option "Dare"{once} if {self._gate()}')
        self._write(3, "streak = 0")
        form = rng.random()
        if form < 0.15:
            self._write(3, f"check d20 + {name} >= {rng.randint(40, 110)}", "  failure")
            self._write(5, rng.choice(["end failed", f"clear {rng.choice(self._flags)}"]))
        elif form < 0.3 and self.style.newer_forms:
            self._write(3, f"mood = {rng.choice(MOODS)}", "at random", "  weight 3")
            self._write(5, f"gold += {rng.choice(['d6', '10', '25'])}")
            self._write(4, "weight 1", f"  play pay with (toll + {rng.randint(1, 9)})")
        elif form < 0.6 and self.style.is_fair and name not in OPPOSED:
            self._write(3, f"{name} += ((100 - {name}) * 20) divided by 100 rounded down")
        else:
            self._change(3, name, self._amount())
        if rng.random() < 0.3:
            self._write(3, f"{rng.choice(['set', 'set', 'clear'])} {rng.choice(self._flags)}")
        self._write(3, f"goto {self._ahead(number)}")

    def _town(self, number):
        """A hub that is left when time is up, when it is used up, or when training has told."""
        rng, label, onward = self._rng, f"town-{number}", f"goto {self._ahead(number)}"
        self._hubs.append(number)
        self._write(1, f"chapter {label}")
        form, name = rng.randrange(3 if self.style.newer_forms else 2), rng.choice(self._names)
        if form == 0:
            self._write(2, "days += 1", f"if days > {rng.randint(2, 6)}", f"  {onward}")
        for at, trained in enumerate([name, *rng.sample(self._names, 2)]):
            self._write(2, f'option "Errand {at}"' + " once" * (form == 2))
            self._change(3, trained, self._amount() if at else abs(self._amount()))
        if form == 1:
            self._write(2, f'option "Leave" if {name} >= {rng.randint(60, 100)}', f"  {onward}")
        if form == 2:
            self._write(2, "otherwise", f"  {onward}")
        self._write(2, f"goto {label}")

    def _play(self, options):
        """The player follows one statistic for a long while, and keeps a streak to the end."""
        if self._rng.random() < 0.04:
            self._taste = self._rng.choice(self._names), self._rng.choice([-1, 1])
        name, sign = self._taste
        chosen = max(options, key=lambda option: sign * option.changes.get(name, 0))
        if self._at > self._count - 45:
            chosen = options[0]
        self._apply(chosen.changes)
        self._set |= {chosen.flag} - {None}
        self._streak = min(self._streak + 1, 60) if chosen is options[0] else 0
        self._at = chosen.target

    def _like_the_player(self):
        """A narrow condition that the player meets now."""
        names = sorted(self._names, key=lambda name: -abs(self._values[name] - 50))[:3]
        tests = []
        for name in self._rng.sample(names, min(len(names), self._rng.randint(2, 3))):
            value = self._values[name]
            sign = "==" if not tests and self._rng.random() < 0.3 else ">=" if value > 50 else "<="
            tests.append(f"{name} {sign} {value}")
        flag = self._rng.choice(self._flags)
        return " and ".join([*tests, flag if flag in self._set else f"not {flag}"])

    _PLANTS = ("dead-option", "dead-end", "trap")

    def _plant(self, codes):
        """Adds options to the choice that was just written, and then the chapters they lead to."""
        rng, nerve = self._rng, self._values["nerve"]
        for code in codes:
            del self._due[code]
            if code == "dead-option":
                self._write(2, f'option "Heed the warning" if nerve >= {nerve}', "  set warned")
                self._write(3, "goto warning")
            else:
                self._write(2, f'option "Take the path to the {code}"', f"  goto {code}")
        if "dead-option" in codes:
            self._write(1, "chapter warning")
            gates = ["nerve >= 60 and caution >= 45", "nerve + caution > 100"]
            gates += [f"warned and caution > {100 - nerve}", f"streak > 0 and nerve < {nerve}"]
            self.planted["dead-option"] = self._write(2, f'option "Boast" if {rng.choice(gates)}')
            self._write(3, "end completed")
            self._write(2, 'option "Go home"', "  end ended")
        if "dead-end" in codes:
            self.planted["dead-end"] = self._write(1, "chapter dead-end")
            self._write(2, f"if not ({self._like_the_player()})", "  end ended")
        if "trap" in codes:
            self.planted["trap"] = self._write(1, "chapter trap")
            lock = self._like_the_player()
            self._write(2, 'option "Wander"', "  goto deeper")
            self._write(2, f'option "Leave" if not ({lock})', "  end ended")
            self._write(1, "chapter deeper", '  option "Rest"', "    days += 1")
            self._write(2, 'option "Hurry"', "  days -= 1", "goto trap")

    def _finale(self):
        self._write(1, f"chapter {self._count}")
        if self.style.newer_forms:
            self._write(2, "play pay with toll")
        self._write(2, f"if streak >= {min(self._streak, 40)} and {self._like_the_player()}")
        self._write(3, "> You never wavered.")
        self._write(2, "if sworn and outlaw", "  > They call you an oathbreaker.")
        if self.style.compares:
            first, *others = self._names[::-1][:4]
            self._write(2, f"if {' and '.join(f'{first} > {other}' for other in others)}")
            self._write(3, f"> You are known for your {first}.")
        self._write(2, 'option "Claim the crown" if nerve >= 70 and f0', "  end completed")
        self._write(2, 'option "Retire"', "  end ended")
        self._plant(list(self._due))
