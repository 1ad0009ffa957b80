"""A player who has only the printed story cards, and the interpreter's plays to hold them to.

The reader knows the ink on the paper and nothing else. From the interpreter it takes what a person
would take from the table: the letter chosen, the dice, a check's result, and what the hero holds.
"""

import ctypes
import re
from collections import Counter, defaultdict, deque
from functools import reduce
from itertools import groupby
from random import Random
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.letters import letter
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.state import start_game

MM = 25.4 / 72
CARD, CORNER = (63, 88), (10.5, 16.5)  # poker cards, three by three on A4
HEAD, FOOT, LEFT, INDENT = 11.7, 81.8, 4.8, 2.4
BLACK, WHITE = (0x22, 0x1D, 0x1A), (255, 255, 255)
MOST_CHAPTERS = 60


class Letter(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    colour: tuple


class Row(NamedTuple):
    sort: str  # heading, pointer, text or order
    depth: int
    text: str
    mark: str = ""
    side: str = ""


class Side(NamedTuple):
    title: str
    rows: list
    place: tuple  # page, column and row


def decks_in(pdf):
    """By the story's title at its foot, and then by the number at its head, each side."""
    decks = defaultdict(dict)
    for page_number, page in enumerate(pypdfium2.PdfDocument(pdf)):
        for cell, letters in _cards(page).items():
            head = _phrases([each for each in letters if each.y < HEAD], by_line=False)
            if foot := _phrases([each for each in letters if each.y > FOOT]):
                body = [each for each in letters if HEAD <= each.y <= FOOT]
                number, *title = (_text(each) for each in head)
                deck = decks[_text(foot[0])]
                assert number not in deck
                deck[number] = Side(" ".join(title), _rows(body), (page_number, *cell))
    return decks


def titles_in(document, pages):
    """How many of the cards on these pages have each title."""
    cards = (letters for number in pages for letters in _cards(document[number]).values())
    heads = (_phrases([each for each in letters if each.y < HEAD]) for letters in cards)
    return Counter(reduce(_run_on, map(_text, head)) for head in heads if head)


def _cards(page):
    text, height, cards = page.get_textpage(), page.get_height(), defaultdict(list)
    box, colour = raw.FS_RECTF(), [ctypes.c_uint() for _ in range(4)]
    x, y = ctypes.c_double(), ctypes.c_double()
    space = ""
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        if chr(code).isspace():
            space = " "
        else:
            raw.FPDFText_GetLooseCharBox(text, index, box)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetFillColor(text, index, *colour)
            column, left = divmod(x.value * MM - CORNER[0], CARD[0])
            row, down = divmod((height - y.value) * MM - CORNER[1], CARD[1])
            right = left + (box.right - x.value) * MM
            shown, space = space + ("-" if code == 2 else chr(code)), ""  # 2 ends a line
            ink = tuple(each.value for each in colour[:3])
            cards[column, row].append(Letter(shown, left, right, down, ink))
    return cards


def _phrases(letters, by_line=True):
    """Runs of letters with no gap wider than a space. The head has a number beside its title."""
    found = []
    for each in letters:
        last = found[-1][-1] if found else None
        is_near = last and abs(each.y - last.y) < 0.05 and -6 < each.left - last.right < 1.2
        if is_near:
            found[-1].append(each)
        else:
            found.append([each])
    return found if by_line else sorted(found, key=lambda each: each[0].left > 9)


def _text(letters):
    return "".join(each.text for each in letters).strip()


def _rows(letters):
    lines = []
    for phrase in sorted(_phrases(letters), key=lambda each: each[0].y):
        if lines and phrase[0].y - lines[-1][0][0].y < 0.8:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    rows, hang = [], None
    for line in lines:
        line.sort(key=lambda each: each[0].left)
        start, said = line[0][0], [_text(each) for each in line]
        depth, text = int((start.left - LEFT + 0.2) / INDENT), " ".join(said)
        last = rows[-1] if rows else Row("", 0, "")
        if start.colour == WHITE:
            rows.append(Row("heading", 0, "", text))
        elif said[-1].startswith("→"):
            is_carried = said[0] in ("Continued", "More options")
            mark, words = ("", said[0]) if is_carried else (said[0], " ".join(said[1:-1]))
            rows.append(Row("pointer", 0 if is_carried else depth, words, mark, said[-1][2:]))
            hang = line[1][0].left
        elif last.sort == "pointer" and abs(start.left - hang) < 0.1:
            rows[-1] = last._replace(text=_run_on(last.text, text))
        elif start.colour == BLACK:
            rows.append(Row("text", depth, "  ".join(said)))
        elif last.sort == "order" and not last.text.endswith((".", ":")) and ": " not in last.text:
            rows[-1] = last._replace(text=_run_on(last.text, text))
        else:
            rows.append(Row("order", depth, text))
    return rows


def _run_on(first, second):
    return first + " " * (not re.search(r"\w-$", first)) + second


def passage(deck, number, mark=""):
    """The rows under that mark on that side, and on those that they run over to."""
    rows = deck[number].rows
    if mark:
        (start,) = (n for n, row in enumerate(rows) if (row.sort, row.mark) == ("heading", mark))
        rows = rows[start + 1 :]
    found = []
    for row in rows:
        if row.sort == "heading":
            break
        if row.sort == "pointer" and not row.mark:
            more = passage(deck, row.side, mark and mark.removesuffix(" …") + " …")
            is_cut = found[-1].sort == "order" and not found[-1].text.endswith((".", ":"))
            if is_cut and more[0].sort == "order":
                found[-1] = found[-1]._replace(text=_run_on(found[-1].text, more.pop(0).text))
            return found + more
        found.append(row)
    return found


class Play:
    """What happened in one play, in the order in which it happened."""

    def __init__(self):
        self.route = []  # chapters' titles, and endings
        self.prose = []  # the paragraphs whose words do not vary
        self.choices = deque()  # the letters on offer, and the one taken
        self.dice = deque()
        self.checks = deque()  # of a ruleset: its values, and whether it succeeded
        self.facts = defaultdict(deque)  # by the words for something outside the story
        self.is_whole = True


class Referee(Observer):
    """Plays one story in the interpreter, with choices made at random."""

    def __init__(self, graph, story):
        self._story, self._mission = story, graph.home_of(story) or None
        self._phrasing = Phrasing(Edition(graph, self._mission))
        nodes = list(walk(story.chapters))
        self._checks = {
            id(node.condition)
            for node in nodes
            if isinstance(node, g.Check) and isinstance(node.condition, g.Call)
        }
        calls = (node for node in nodes if id(node) in self._checks)
        self._arguments = {id(each): None for call in calls for each in call.arguments}
        tests = [n.condition for n in nodes if isinstance(n, g.Branch | g.Option | g.Check)]
        self._facts = {
            id(node)
            for node in walk(tuple(tests))
            if isinstance(node, g.Call) or (isinstance(node, g.Builtin) and node.name == "any")
        } - self._checks
        self._choices = {node.id for node in nodes if isinstance(node, g.Choice)}
        seen = (id(node) for node in nodes if isinstance(node, g.Dice | g.Prose))
        self.watched = {*self._checks, *self._arguments, *self._facts, *seen}
        self._machine = Machine(graph, mission=self._mission, observer=self)

    def play(self, seed, most=100):
        self._play, chooser = Play(), Random(seed)
        state = start_game(self._machine, story=self._story.id, seed=seed, log=False)
        while state.status == "waiting" and state.decisions < most:
            index = chooser.randrange(len(state.offered))
            if state.site.id in self._choices:
                letters = [letter(option.position) for option, _ in state.offered]
                self._play.choices.append((letters, letters[index]))
            state.apply(index)
        self._play.is_whole = state.status not in ("waiting", "stuck")
        return self._play

    def chapter_opened(self, s, chapter, you):
        self._play.route.append(chapter.title or f"Chapter {chapter.label}")

    def ending_reached(self, s, node, chapter):
        self._play.route.append(node.ending)

    def node_reached(self, s, node):
        if all(isinstance(part, str) for part in node.text.parts):
            self._play.prose.append("".join(node.text.parts))

    def value_found(self, s, node, value):
        if id(node) in self._arguments:
            self._arguments[id(node)] = value
        if isinstance(node, g.Dice):
            self._play.dice.append((node.count, node.sides, value))
        elif id(node) in self._checks:
            given = [getattr(each, "value", self._arguments[id(each)]) for each in node.arguments]
            self._play.checks.append((given, value))
        elif id(node) in self._facts:
            answers = self._play.facts[plain(self._phrasing.condition(node))]
            self._play.facts[plain(self._phrasing.condition(node, True))] = _Denied(answers)
            answers.append(bool(value))


class _Denied(NamedTuple):
    answers: deque

    def popleft(self):
        return not self.answers.popleft()


_PYTHON = {
    r"“([^”]+)” is not ticked": r"(not “\1”)",
    r" is ticked": "",
    r"\b(\d*)d(\d+)\b": r"roll(\1 + 0 or 1, \2)",
    r"remainder of (\S+|\(.*?\)) divided by": r"\1 %",
    r"divided by (\S+) rounded down": r"// \1",
    r"divided by (\S+) rounded up": r"* -1 // \1 * -1",
    r" is at least ": " >= ",
    r" is at most ": " <= ",
    r" is more than ": " > ",
    r" is less than ": " < ",
    r" is not ": " != ",
    r" is ": " == ",
    r", or else ": " else ",
    r"×": "*",
    r"\byes\b": "True",
    r"\bno\b": "False",
}


class _Words(dict):
    def __missing__(self, word):
        return word


class Reader:
    """Follows a deck through the choices and the luck of `play`."""

    def __init__(self, deck, play):
        self._deck, self._play = deck, play
        self.route, self.text = [], []
        self.record, self._bounds, self._roll = {}, {}, 0
        card = passage(deck, "*")
        self._start = next(m[1] for r in card if (m := re.match(r"Begin at (\w+)\.", r.text)))
        self._fill_in(card)

    def _fill_in(self, card):
        printed = "\n".join(row.text for row in card if row.sort == "text")
        for name, start, rest in re.findall(
            r"(.+) \(starts at (.+?)(\)[\n\d -]*|, from.*)", printed
        ):
            numbers = [int(each) for each in re.findall(r"-?\d+", rest)]
            self.record[name] = int(start) if re.fullmatch(r"-?\d+", start) else start
            self._bounds[name] = (numbers[0], numbers[-1]) if numbers else None
        for row in card:
            if row.sort == "text" and row.depth:  # It is beside a box.
                for label in row.text.split("  "):
                    name = label.removesuffix(" (starts ticked)")
                    self.record.setdefault(name, name != label)

    def read(self):
        onward = self._start, ""
        while onward and len(self.route) < MOST_CHAPTERS:
            if not onward[1]:
                self.route.append(self._deck[onward[0]].title)
            onward = self._follow(passage(self._deck, *onward))
        return self.route

    def _follow(self, rows):
        """The side and the mark to read next, if there is one."""
        at, taken = 0, {}
        while at < len(rows):
            row, at = rows[at], at + 1
            if row.sort == "text":
                self.text.append(row.text)
            elif row.text.endswith(":") and row.sort == "order":
                if not self._enters(row, taken):
                    while at < len(rows) and rows[at].depth > row.depth:
                        at += 1
            elif row.sort == "pointer":
                _, ways = next(groupby(rows[at - 1 :], lambda each: each[:2]))
                ways = list(ways)
                if way := self._way(ways):
                    return (way.side, way.mark) if way.side else None
                at += len(ways) - 1
            elif found := re.match(r"(?:Turn to|Next is chapter) (\w+)\.", row.text):
                return found[1], ""
            elif found := re.match(r"The story is (\w+)\.", row.text):
                self.route.append(found[1])
                _, rest = next(groupby(rows[at - 1 :], lambda each: each[:2]))
                told = " ".join(each.text for each in rest)
                found = re.search(r"The epilogue is chapter (\w+)\.", told)
                return (found[1], "") if found else None
            else:
                self._obey(row.text)
        return None

    def _enters(self, row, taken):
        if row.text == "If there is nothing to choose:":
            return True  # Had there been anything, the reader would not have come this far.
        other, test = re.fullmatch(r"(Otherwise)?(?:(?:, if|If) (.*))?:", row.text).groups()
        if other and taken[row.depth]:
            return False
        taken[row.depth] = test is None or self._value(test)
        return taken[row.depth]

    def _way(self, ways):
        if ways[0].mark.startswith("§"):
            return ways[0]
        for way in ways:
            if found := re.search(r"On (\d+)(?: to (\d+))?$", way.mark):
                if int(found[1]) <= self._roll <= int(found[2] or found[1]):
                    return way
            elif way.mark.endswith("Success" if self._roll else "Failure"):
                return way
        tests = {way: re.search(r"\(only if (.*)\)$", way.text) for way in ways}
        offered = {way.mark: way for way, test in tests.items() if not test or self._value(test[1])}
        if not offered:
            return None
        if not self._play.choices:  # The play was cut short here.
            return ways[0]._replace(side="")
        letters, chosen = self._play.choices.popleft()
        assert list(offered) == letters
        return offered[chosen]

    def _obey(self, order):
        """Other orders are for the table, which the interpreter keeps."""
        if found := re.fullmatch(r"Tick “(.+?)” if (.*), or else untick it\.", order):
            self._write(found[1], bool(self._value(found[2])))
        elif found := re.fullmatch(r"(Tick|Untick) “(.+)”\.", order):
            self._write(found[2], found[1] == "Tick")
        elif found := re.fullmatch(r"(Add|Take) (.+) (?:to|from) “([^”]+)”\.", order):
            change = self._value(found[2]) * (1 if found[1] == "Add" else -1)
            self._write(found[3], self.record[found[3]] + change)
        elif found := re.fullmatch(r"“(.+?)” becomes (.+)\.", order):
            is_text = isinstance(self.record.get(found[1]), str)
            self._write(found[1], found[2] if is_text else self._value(found[2]))
        elif found := re.fullmatch(r"(?:Roll|Check whether) (.*)\.", order):
            self._roll = self._value(found[1])
        elif found := re.fullmatch(r"Check (\w+) against (.*)\.", order):
            asked = [found[1], self._value(found[2])]
            given, self._roll = self._play.checks.popleft()
            assert asked == given

    def _write(self, name, value):
        bounds = self._bounds.get(name)
        self.record[name] = min(max(value, bounds[0]), bounds[1]) if bounds else value

    def _value(self, words):
        facts = sorted(self._play.facts, key=len, reverse=True)
        for index, fact in enumerate(facts):
            words = words.replace(fact, f"fact({index})")
        # What the interpreter never asked, the reader must not need.
        words = re.sub(r"\byou (?:have|do not|travel)[^(),]*?(?= and | or |[),]|$)", "1 / 0", words)
        names = re.findall(r"“([^”]+)”", words)
        for index, name in enumerate(names):
            words = words.replace(f"“{name}”", f"“{index}”", 1)
        for english, python in _PYTHON.items():
            words = re.sub(english, python, words)
        known = _Words(
            noted=lambda index: self.record[names[index]],
            fact=lambda index: self._play.facts[facts[index]].popleft(),
            roll=self._dice,
        )
        return eval(re.sub(r"“(\d+)”", r"noted(\1)", words), {}, known)

    def _dice(self, count, sides):
        *rolled, total = self._play.dice.popleft()
        assert rolled == [count, sides]
        return total


def follow(deck, play):
    """Asserts that a reader of the deck meets the chapters, prose and endings of the play."""
    reader = Reader(deck, play)
    route = reader.read()
    if not play.is_whole or len(play.route) >= MOST_CHAPTERS:
        assert route[:MOST_CHAPTERS] == play.route[:MOST_CHAPTERS]
        return
    assert route == play.route
    assert not (play.choices or play.dice or play.checks)
    read, at = re.sub(r"\s", "", "".join(reader.text)), 0
    for paragraph in play.prose:
        at = read.index(re.sub(r"\s", "", paragraph), at) + 1
