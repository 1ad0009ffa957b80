"""One page as the lines of a chapter.

Twine runs a whole passage and then waits on its links, so the links are gathered into one choice
at the foot. Each keeps the conditions that stood over it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from msgspec import structs

from questdeck_compiler.interop.quest_text import plain
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.choices import Offer, any_of, guessed, indented, options
from questdeck_compiler.interop.twine.drafts import Draft
from questdeck_compiler.interop.twine.guesses import Guess
from questdeck_compiler.interop.twine.prose import Paragraphs, inline, literal
from questdeck_compiler.interop.twine.variables import GIVEN, names_in, negated, unclamped
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_LONGEST_CONDITION, _LONGEST_LINE = 25, 100  # in nodes
_ACTS = " acts"  # in a set of later changes, marks a later jump or unknown code

_PRINTS = re.compile(r"<<(?:print\b|[=-])|\(print:|[$_][\w.]+$")

_STYLE = "It has no bearing on play, and is kept as a comment."
_UNKNOWN = "It is kept as a comment."
_LEADS = "It is kept as a comment. Each passage that it may lead to is offered as an option."
_UNTRACKED = "It is kept as a comment, because no flag or counter can stand for the variable."
_ROLLED = "It is kept as a comment, and a roll decides what cannot be worked out."

# The conditions over a piece; `None` if they cannot be tested again at the foot of the chapter.
Path = tuple[g.Expression, ...] | None


class Chapter:
    def __init__(self, draft: Draft, name: str = "") -> None:
        self._draft, self._name, self._variables = draft, name, draft.variables
        self._offers: list[Offer] = []
        self._flags: list[g.Variable] = []
        self._late: list[tuple[g.Variable, p.Jump]] = []
        self._counts: Counter[str] = Counter()
        self._in_link = False
        for guess in draft.book.ambient if name else ():
            self._offers += self._guessed(guess, is_own=False)

    def setup(self, pieces: Sequence[p.Piece], start: str) -> list[str]:
        leaves = p.always_jumps(pieces)
        lines = self._run(pieces, leaves) + [f"goto {start}"] * (not leaves)
        return self._cleared() + lines

    def lines(self, pieces: Sequence[p.Piece], ending: str | None) -> list[str]:
        lines = self._run(pieces, is_whole=p.always_jumps(pieces))
        if not p.always_jumps(pieces):
            lines += self._choice(ending)
        return self._cleared() + lines

    def _cleared(self) -> list[str]:
        return [f"clear {self._draft.write(flag)}" for flag in self._flags]

    def _choice(self, ending: str | None) -> list[str]:
        draft, end = self._draft, f"end {ending or 'ended'}"
        offers = [
            offer
            for offer in dict.fromkeys(self._offers)
            if not (offer.is_guess and self._is_offered(offer))
        ]
        if not offers:
            return [end]
        if ending or not any(offer.is_own for offer in offers):
            offers.append(Offer("The end", None, (end,)))
        if (test := any_of(offers)) is None:
            return options(offers, draft)
        lines: list[str] = []
        if _size(test) > _LONGEST_LINE:
            test = self._flag("open")
            for offer in offers:
                lines += [f"if {draft.write(offer.test or test)}", f"  set {draft.write(test)}"]
        return [*lines, f"if {draft.write(test)}", *indented(options(offers, draft)), end]

    def _is_offered(self, guess: Offer) -> bool:
        return any(not (o.is_guess or o.test) and o.body == guess.body for o in self._offers)

    def _run(self, pieces: Sequence[p.Piece], is_whole: bool) -> list[str]:
        """The pieces, then the jumps that are deferred to the end. The last such jump wins."""
        outer, self._late = self._late, []
        lines, has_left = self._block(pieces, (), set())
        if not has_left:
            for index, (flag, jump) in reversed(list(enumerate(self._late))):
                leaving = self._leave(jump)
                is_sure = is_whole and index == 0
                lines += (
                    leaving if is_sure else [f"if {self._draft.write(flag)}", *indented(leaving)]
                )
        self._late = outer
        return lines

    def _block(
        self, pieces: Sequence[p.Piece], path: Path, after: set[str]
    ) -> tuple[list[str], bool]:
        """Its lines, and whether they always leave the chapter."""
        draft, lines = self._draft, list[str]()
        text, laters = Paragraphs(lines), [after]
        for piece in reversed(pieces):
            changes = _changes(piece)
            laters.append(laters[-1] if changes <= laters[-1] else laters[-1] | changes)
        for index, piece in enumerate(pieces):
            later, waiting = laters[-index - 2], len(self._late)
            if (words := inline(piece, draft)) is not None:
                text.add(words)
                continue
            match piece:
                case p.Note(at, reported):
                    text.statement(draft.comment(at, _STYLE if reported else ""))
                case p.Show():
                    text.add(self._words([piece], text))
                case p.Set():
                    text.statement(self._assign(piece), after_text=text.shows_values)
                case p.Unknown(at, stored):
                    guess = draft.book.guess(at.source)
                    offers = self._guessed(guess, self._is_own(at) and guess.leads_on)
                    text.statement(draft.comment(at, _LEADS if offers else _UNKNOWN))
                    text.add("…" if _PRINTS.match(at.source) else "")
                    text.statement(self._offer([] if stored else offers, path), after_text=False)
                case p.Link():
                    text.add_link(words := self._words(piece.label, text))
                    text.statement(self._link(piece, words, path), after_text=False)
                case p.If():
                    text.statement(self._if(piece, path, later))
                case p.Jump() if draft.book.markup.JUMPS_LATE and later:
                    self._late.append((flag := self._flag("leaving"), piece))
                    text.statement([f"set {draft.write(flag)}"])
                case p.Jump():
                    text.statement(self._leave(piece))
            if p.always_jumps([piece]) and len(self._late) == waiting:
                text.close()
                return self._never_run(pieces[index + 1 :]) + lines, True
        text.close()
        return lines, False

    def _never_run(self, pieces: Sequence[p.Piece]) -> list[str]:
        remark = "It comes after a jump, so no reader meets it. It is kept as a comment."
        lines: list[str] = []
        for piece in p.every(pieces, into_links=False):
            if isinstance(piece, p.Words):
                lines += [f"# after the jump: {plain(piece.text)}"] * (not p.is_blank(piece))
            else:
                for each in piece.arms if isinstance(piece, p.If) else [piece]:
                    lines += self._draft.comment(each.at, remark)
        return lines

    def _leave(self, jump: p.Jump) -> list[str]:
        """A `goto`; or a choice, if code that was not understood may jump elsewhere first."""
        goto = f"goto {self._draft.label(jump)}"
        guesses = [structs.replace(o, test=None) for o in self._offers if o.is_guess]
        if self._in_link or not guesses:
            return [goto]
        offers = [Offer("Go on", None, (goto,)), *dict.fromkeys(guesses)]
        return ["choose", *options(offers, self._draft)]

    def _words(self, pieces: Sequence[p.Piece], text: Paragraphs) -> str:
        words = ""
        for piece in pieces:
            if (written := inline(piece, self._draft)) is not None:
                words += written
            elif isinstance(piece, p.If):
                for arm in piece.arms:
                    text.statement(self._draft.comment(arm.at, _UNKNOWN))
                words += "/".join(self._words(arm.body, text) for arm in piece.arms)
            elif isinstance(piece, p.Show | p.Note):
                text.statement(
                    self._draft.comment(piece.at, "Its value cannot be shown in a text.")
                )
                words += _placeholder(piece)
        return words.replace("\n", " ")

    def _link(self, link: p.Link, words: str, path: Path) -> list[str]:
        self._in_link = True
        body = self._run(link.body, is_whole=True)
        self._in_link = False
        return self._offer([Offer(words, None, tuple(body), self._is_own(link.at))], path)

    def _is_own(self, at: p.Place) -> bool:
        return at.passage.name in self._draft.book.passages

    def _guessed(self, guess: Guess, is_own: bool) -> list[Offer]:
        return [
            Offer(words, None, (f"goto {label}",), is_own, is_guess=True)
            for words, label in guessed(guess, self._name, self._draft)
        ]

    def _offer(self, offers: list[Offer], path: Path) -> list[str]:
        if not offers or not self._name:
            return []
        flag = self._flag("shown") if path is None else None
        test = reduce(lambda one, other: g.Binary("and", one, other), path) if path else flag
        self._offers += [structs.replace(offer, test=test) for offer in offers]
        return [f"set {self._draft.write(flag)}"] if flag else []

    def _assign(self, piece: p.Set) -> list[str]:
        draft, variables = self._draft, self._variables
        if piece.name not in variables.sorts:
            return draft.comment(piece.at, _UNTRACKED)
        name, value = draft.names[piece.name], unclamped(piece.value)[0]
        match value:
            case g.Constant(bool(truth)):
                line = f"{'set' if truth else 'clear'} {name}"
            case g.Constant(str(word)):
                line = f"{name} = {variables.words[piece.name].index(word) + 1}  # {plain(word)}"
            case g.Binary("+" | "-" as sign, g.Variable(piece.name), amount):
                line = f"{name} {sign}= {draft.write(amount)}"
            case _:
                line = f"{name} = {draft.write(value)}"
        needs_given = piece.name in variables.needs_given
        return [line.rstrip(), *([f"set {draft.names[piece.name + GIVEN]}"] if needs_given else [])]

    def _if(self, piece: p.If, path: Path, later: set[str]) -> list[str]:
        draft, changed = self._draft, later | _changes(piece)
        above: list[str] = []
        blocks: list[tuple[str, list[str]]] = []
        for arm in piece.arms:
            inside, header = path, "else"
            if not arm.is_else:
                test = self._variables.condition(arm.test) or g.Local("")
                if any(isinstance(each, g.Local) for each in walk(test)):
                    above += draft.comment(arm.at, _ROLLED)
                test = self._rolled(test, above)
                header = f"{'elif' if blocks else 'if'} {draft.write(test)}"
                if (
                    path is None
                    or names_in(arm.test) & changed
                    or _size((*path, test)) > _LONGEST_CONDITION
                ):
                    inside = path = None
                else:
                    inside, path = (*path, test), (*path, negated(test))
            blocks.append((header, self._block(arm.body, inside, later)[0]))
            if arm.is_else:
                break
        while blocks and all(line.startswith("#") for line in blocks[-1][1]):
            above += blocks.pop()[1]
        for header, body in blocks:
            is_empty = all(line.startswith("#") for line in body)
            above += [header, *indented(body + [">"] * is_empty)]
        return above

    def _rolled(self, test: g.Expression, lines: list[str]) -> g.Expression:
        """A condition cannot roll, so each die is rolled ahead into a counter of its own."""
        match test:
            case g.Local():
                return g.Binary("==", self._die("guess", 2, lines), g.Constant(1))
            case g.Dice(_, sides):
                return self._die(f"roll{sides}", sides, lines)
            case g.Unary(sign, operand):
                return g.Unary(sign, self._rolled(operand, lines))
            case g.Binary(sign, left, right):
                return g.Binary(sign, self._rolled(left, lines), self._rolled(right, lines))
        return test

    def _die(self, name: str, sides: int, lines: list[str]) -> g.Variable:
        counter = self._numbered(name, sides)
        lines.append(f"{self._draft.write(counter)} = d{sides}")
        return counter

    def _flag(self, name: str) -> g.Variable:
        self._flags.append(self._numbered(name))
        return self._flags[-1]

    def _numbered(self, name: str, sides: int = 0) -> g.Variable:
        self._counts[name] += 1
        return self._draft.helper_variable(f"{name}-{self._counts[name]}", sides)


def _changes(piece: p.Piece) -> set[str]:
    return {
        each.name if isinstance(each, p.Set) else _ACTS
        for each in p.every([piece], into_links=False)
        if isinstance(each, p.Set | p.Jump | p.Unknown)
    }


def _placeholder(piece: p.Show | p.Note) -> str:
    match piece:
        case p.Show(_, g.Variable(name)):
            return literal(f"${name}")
    return "…" if isinstance(piece, p.Show) else ""


def _size(nodes: object) -> int:
    return sum(1 for _ in walk(nodes))
