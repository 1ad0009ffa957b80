"""One page as the lines of a chapter.

Twine runs a whole passage and then waits on its links, so the links are gathered into one choice
at the foot. Each keeps the conditions that stood over it, or has a flag that says it is shown. If
some link stays on the page, the choice is a chapter of its own, which that link comes back to.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from questdeck_compiler.interop.quest_text import plain, quoted
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import remarks
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.assignments import assignment
from questdeck_compiler.interop.twine.choices import Offer, choice, guessed, options
from questdeck_compiler.interop.twine.conditions import GIVEN, negated, size
from questdeck_compiler.interop.twine.drafts import GUESS, Draft, literal
from questdeck_compiler.interop.twine.guesses import Guess
from questdeck_compiler.interop.twine.layout import Layout, marks
from questdeck_compiler.interop.twine.lines import indented, placed
from questdeck_compiler.interop.twine.pages import Page, typing
from questdeck_compiler.interop.twine.prose import ENDS, Joined, Next, Paragraphs, following, inline

_LONGEST_CONDITION = 25
_ACTS = " acts"  # in a set of later changes, marks a later jump or unknown code

# The conditions over a piece; `None` if they cannot be tested again at the foot of the chapter.
Path = tuple[v.Value, ...] | None


class Chapter:
    def __init__(self, draft: Draft, page: Page) -> None:
        self._draft, self._page, self._layout = draft, page, Layout(page)
        self._live = set(page.links)
        self._flags: dict[object, v.Var] = {}
        self._counts: Counter[str] = Counter()
        self._tests: dict[p.Link, v.Value] = {}
        self._guesses: list[Offer] = []
        self._late: list[tuple[v.Var, p.Jump]] = []
        self._after: set[str] = set()  # what may change once the page has been shown
        self._link: p.Link | None = None  # the one whose body is being written
        self._shown: set[p.Link] = set()  # by the block that is being written
        self._moved: set[p.Link] = set()  # whose target may change once they are shown
        self._staying = {link for link in page.links if not _leaves(link.body)}
        self._uses = Counter(x for x in page.every() if isinstance(x, p.Link))
        self._anchors = set(self._layout.unsure.values())
        self._again = (
            draft.new_label(f"{draft.labels.get(page.name)} links") if self._staying else ""
        )

    def setup(self) -> list[str]:
        lines, has_left = self._run(self._page.pieces, set())
        return self._cleared(lines) + [f"goto {self._draft.labels[self._draft.book.start]}"] * (
            not has_left
        )

    def lines(self, ending: str | None) -> tuple[list[str], str, list[str]]:
        """Of the chapter; and the label and lines of its choice, if that is a chapter too."""
        draft, page = self._draft, self._page
        for at, guess in draft.book.ambient.items() if page.name == draft.book.start else ():
            self._guessed(guess, at, v.TRUE, leads_on=False)
        changed = set[str]().union(*(_changes(x) for link in self._staying for x in link.body))
        at = p.Place.whole(draft.book.library.passages[page.name])
        stale = draft.unset.stale.get(page.name, ())
        resets: list[p.Piece] = [
            p.Set(at, x, draft.test.nothing if draft.sorts[x] != "flag" else v.UNSET)
            for x in stale
            if x in draft.sorts
        ]
        lines, has_left = self._run([*resets, *page.pieces], changed - {_ACTS})
        if has_left:
            return self._cleared(lines), "", []
        bodies = {link: self._body(link) for link in page.links}
        offers = [self._offer(link, body) for link, body in bodies.items() if link in self._tests]
        foot = choice([*offers, *self._guesses], ending, draft)
        if self._again:
            return [*self._cleared(lines), f"goto {self._again}"], self._again, foot
        return self._cleared(lines) + foot, "", []

    def _cleared(self, lines: list[str]) -> list[str]:
        """The lines, after those that clear each flag which they may not set."""
        names, sure = map(self._draft.write, self._flags.values()), set(lines)
        return [*(f"clear {name}" for name in names if f"set {name}" not in sure), *lines]

    def _flag(self, key: object, name: str = "shown") -> v.Var:
        if key not in self._flags:
            self._counts[name] += 1
            self._flags[key] = v.Var(f"%{name}-{self._counts[name]}")
        return self._flags[key]

    def _switch(self, word: str, key: object, name: str = "shown") -> list[str]:
        return [f"{word} {self._draft.write(self._flag(key, name))}"]

    def _body(self, link: p.Link) -> list[str]:
        self._link, self._shown = link, set()
        lines, has_left = self._run(link.body, set())
        used = self._switch("clear", link) if link.is_once and link in self._staying else []
        return used + lines + [f"goto {self._again}"] * (not has_left)

    def _offer(self, link: p.Link, body: list[str]) -> Offer:
        draft, test, label = self._draft, self._tests[link], link.label
        is_unsure = link in self._moved or any(set(link.fixed) & _changes(x) for x in link.body)
        if (anchor := self._layout.unsure.get(link)) and self._layout.has(anchor):
            test = v.op("and", test, self._flag(anchor, "present"))
        elif anchor:
            is_unsure = anchor[0] == '"' and self._may_show(anchor[1:])
            test = test if is_unsure else v.FALSE
        if is_unsure or link.is_guess:
            draft.remarks.setdefault(link.at, remarks.INEXACT)
        if link.anchor.startswith("?"):
            regions = (x for x in self._page.every() if isinstance(x, p.Region))
            label = next((x.body for x in regions if link.anchor in x.names), label)
        leaves = any(isinstance(x, p.Jump | p.Restart) for x in p.every(link.body))
        return Offer(
            placed(self._words(label), link.at, not (link.is_timer or link.is_input)),
            test,
            tuple(body),
            leads_on=leaves and self._page.is_own(link),
            is_guess=is_unsure or link in draft.doubts.links,
            lasts=not (link.is_once and link in self._staying) or link in p.every(link.body),
        )

    def _may_show(self, words: str) -> bool:
        """Whether some value on the page may hold them."""
        variables = self._draft.variables
        shown = [variables.values(x.value) for x in self._page.every() if isinstance(x, p.Show)]
        is_open = None in shown and not variables.typed
        return is_open or any(words in v.shown(x) for each in shown for x in each or ())

    def _words(self, pieces: Sequence[p.Piece]) -> str:
        words = ""
        for piece in pieces:
            if (written := inline([piece], self._draft)) is not None:
                words += written
            elif isinstance(piece, p.Show):
                lost = set(v.names_in(piece.value)) - self._draft.sorts.keys()
                if lost.isdisjoint(self._draft.variables.sets):  # Each of those is reported once.
                    self._draft.remarks.setdefault(piece.at, remarks.UNSHOWN)
                words += literal(piece.value.name) if isinstance(piece.value, v.Var) else "…"
            else:
                ways = [*filter(None, map(self._words, p.blocks_under(piece)))]
                if ways and isinstance(piece, p.If):
                    self._draft.remarks.setdefault(piece.arms[0].at, remarks.ALL_WORDS)
                words += "/".join(ways)
        return plain(words)

    def _run(self, pieces: Sequence[p.Piece], after: set[str]) -> tuple[list[str], bool]:
        """The pieces, then the jumps that are deferred to the end. The last such jump wins."""
        self._late, lines = [], list[str]()
        self._after = after
        text = Joined(lines, True) if self._page.is_joined else Paragraphs(lines)
        has_left = self._block(pieces, None if self._link else (), set(), ENDS, text)
        for index, (flag, jump) in reversed(list(enumerate(self._late))) if not has_left else ():
            if has_left := index == 0 and _leaves(pieces):
                lines += self._leave(jump)
            else:
                lines += [f"if {self._draft.write(flag)}", *indented(self._leave(jump))]
        return lines, has_left

    def _block(
        self, pieces: Sequence[p.Piece], path: Path, after: set[str], then: Next, text: Paragraphs
    ) -> bool:
        """Says whether it always leaves the chapter."""
        pieces = self._flat(pieces)
        laters, nexts = [after], [then]
        for piece in reversed(pieces):
            changes = _changes(piece)
            laters.append(laters[-1] if changes <= laters[-1] else laters[-1] | changes)
            nexts.append(following(piece, nexts[-1]))
        for index, piece in enumerate(pieces):
            waiting = len(self._late)
            self._piece(
                piece, path, laters[-index - 2], (nexts[-index - 1], nexts[-index - 2]), text
            )
            if _leaves([piece]) and len(self._late) == waiting:
                text.statement(self._never_run(pieces[index + 1 :]))
                return True
        text.flush(then)
        return False

    def _flat(self, pieces: Sequence[p.Piece]) -> list[p.Piece]:
        """A region or a change is followed by what it holds."""
        made: list[p.Piece] = []
        for piece in pieces:
            if isinstance(piece, p.Region):
                made += [p.Region(piece.at, piece.names, []), *self._flat(piece.body)]
            elif isinstance(piece, p.Change):
                body = [p.Change(piece.at, piece.name, [], piece.clears), *piece.body]
                if anchor := self._layout.unsure.get(piece):
                    made.append(p.If([p.Arm(piece.at, self._flag(anchor, "present"), body)]))
                else:
                    made += [body[0], *self._flat(piece.body)]
            else:
                made.append(piece)
        return made

    def _piece(
        self,
        piece: p.Piece,
        path: Path,
        later: set[str],
        around: tuple[Next, Next],
        text: Paragraphs,
    ) -> None:
        draft, (before, then) = self._draft, around
        if any(marks(x, anchor) for anchor in self._anchors for x in p.every([piece])):
            for anchor in sorted(x for x in self._anchors if marks(piece, x)):
                text.statement(self._switch("set", anchor, "present"))
            words = None if isinstance(piece, p.If) else inline([piece], draft)
        else:
            words = inline([piece], draft)
        if words is not None:
            draft.folded.update(x.at for each in p.every([piece]) for x in p.reads(each))
            text.add(words)
            return
        match piece:
            case p.Note(at):
                text.statement(draft.comment(at))
            case p.Show(at):
                text.statement(draft.comment(at, is_lost=True))
                text.add(self._words([piece]))
            case p.Set():
                if text.shows_values:
                    text.flush(before)
                text.statement(assignment(piece, draft, self._decided))
            case p.Unknown():
                text.statement(self._unknown(piece, path))
            case p.Link():
                if piece.in_prose:
                    text.add_link(self._words(piece.label))
                text.statement(self._show(piece, path, later) if piece in self._live else [])
            case p.Change(_, name, _, True):
                gone = self._layout.within(name) & (self._layout.beside(self._link) | self._shown)
                for link in (each for each in self._page.links if each in gone):
                    text.statement(self._switch("clear", link))
            case p.Stop() if self._link in self._staying:
                text.statement(self._switch("clear", self._link))
            case p.Jump() if draft.book.library.markup.JUMPS_LATE and later:
                self._late.append((self._flag(key := object(), "leaving"), piece))
                text.statement(self._switch("set", key))
            case p.Jump() | p.Restart() | p.Ask():
                text.flush(ENDS)
                text.statement(self._ask(piece) if isinstance(piece, p.Ask) else self._leave(piece))
            case p.Part(_, passage, body):
                text.flush(before)
                inner = type(text)(lines := list[str](), text.runs_on)
                self._block(body, path, later, then, inner)
                text.runs_on = inner.runs_on
                text.statement(draft.scene(passage, lines))
            case p.If():
                self._if(piece, path, later, around, text)

    def _show(self, link: p.Link, path: Path, later: set[str]) -> list[str]:
        self._shown.add(link)
        self._moved |= {link} if set(link.fixed) & (later | self._after) else set()
        may_go = link in self._layout.removable or (
            link in self._staying and (link.is_once or link.is_timer)
        )
        if path is None or may_go or self._uses[link] > 1:
            self._tests[link] = self._flag(link)
            return self._switch("set", link)
        self._tests[link] = v.all_of(path)
        return []

    def _unknown(self, piece: p.Unknown, path: Path) -> list[str]:
        draft, guess = self._draft, self._draft.book.library.guess(piece.at.source)
        if not (self._page.name and any(guessed(guess, self._page.name, draft))):
            return draft.leads_nowhere(piece.at)
        test = self._flag(piece) if path is None else v.all_of(path)
        self._guessed(guess, piece.at, test, guess.leads_on and self._page.is_own(piece))
        return draft.comment(piece.at, remarks.LEADS) + (
            self._switch("set", piece) if path is None else []
        )

    def _guessed(self, guess: Guess, at: p.Place, test: v.Value, leads_on: bool) -> None:
        for words, label in guessed(guess, self._page.name, self._draft):
            line, body = placed(words, at, is_own=False), tuple(self._goto(label))
            self._guesses.append(Offer(line, test, body, leads_on, is_guess=True))

    def _goto(self, label: str) -> list[str]:
        """It notes where the reader comes from, if the next page may ask."""
        draft, here, key = self._draft, self._page.name, v.PREVIOUS.name
        name, book = draft.titles.get(label), draft.book
        is_asked = name in book.looks_back or (label == draft.anywhere and book.looks_back)
        if not is_asked or (name == here and book.library.markup.JUMPS_LATE):
            return [f"goto {label}"]
        return [f"{draft.name(key)} = {draft.code(key, v.const(here))}", f"goto {label}"]

    def _ask(self, ask: p.Ask) -> list[str]:
        lines = []
        for answer in self._draft.variables.typed[ask.name]:
            change = assignment(p.Set(ask.at, ask.name, answer), self._draft, self._decided)
            lines += [f"option {quoted(literal(typing(answer)))}", *indented(change)]
        return ["choose", *lines, ">"] if lines else []

    def _never_run(self, pieces: Sequence[p.Piece]) -> list[str]:
        lines: list[str] = []
        for piece in p.every(pieces):
            if isinstance(piece, p.Words):
                lines += [f"# after the jump: {plain(piece.text)}"] * (not p.is_blank(piece))
            elif not isinstance(piece, p.If):
                lines += self._draft.comment(piece.at)
        return lines

    def _leave(self, jump: p.Jump | p.Restart) -> list[str]:
        """A `goto`; or a choice, if code that was not understood may jump elsewhere first."""
        lines = ["end ended"] if isinstance(jump, p.Restart) else self._jump(jump)
        guesses = [Offer(x.words, v.TRUE, x.body, is_guess=True) for x in self._guesses]
        if self._link or not guesses:
            return lines
        offers = [Offer("Go on", v.TRUE, tuple(lines)), *dict.fromkeys(guesses)]
        return ["choose", *options(offers, self._draft)]

    def _jump(self, jump: p.Jump) -> list[str]:
        draft, here = self._draft, self._page.name
        names = draft.book.targets(jump, here)
        if jump.value == v.PREVIOUS and draft.book.library.markup.JUMPS_LATE:
            names = [name for name in names if name != here]
        above, chain = list[str](), list[str]()
        for name in names:
            body = self._goto(draft.label(name, jump.at))
            if len(names) == 1:
                return body
            header = "else"
            if name != names[-1]:
                test = self._decided(v.op("~=", jump.value, v.const(name)), jump.at, above)
                header = f"{'elif' if chain else 'if'} {draft.write(test)}"
            chain += [header, *indented(body)]
        return above + chain or [
            *draft.comment(jump.at, remarks.NOWHERE),
            "end ended",
        ]

    def _decided(self, value: v.Value, at: p.Place, lines: list[str]) -> v.Value:
        """The test. A roll decides each part of it that cannot be followed."""
        draft = self._draft
        if isinstance(value, v.Var) and value.name.startswith("%present"):
            return value
        test = draft.test(value)
        if v.holds(test, "unknown"):
            lines += draft.comment(at, remarks.ROLLED)

        def rolled(part: v.Value) -> v.Value:
            if part != v.UNKNOWN:
                return part
            self._counts["guess"] += 1
            die = v.Var(f"%guess-{self._counts['guess']}")
            lines.append(placed(f"{draft.write(die)} = d2  {GUESS}", at, is_own=False))
            return v.op("==", die, v.ONE)

        return v.rewritten(test, rolled)

    def _needed(self, arms: list[p.Arm]) -> list[p.Arm]:
        """An `else` that the import added is left out if the arms above it cover every case."""
        *above, last = arms
        is_added = above and last.value == v.TRUE and not last.is_written
        if is_added and self._draft.test.cover([arm.value for arm in above]):
            return [*above[:-1], p.Arm(above[-1].at, v.TRUE, above[-1].body)]
        return arms

    def _if(
        self, piece: p.If, path: Path, later: set[str], around: tuple[Next, Next], text: Paragraphs
    ) -> None:
        draft, changed = self._draft, later | _changes(piece) | self._after
        is_said = any(
            (isinstance(x, p.Words | p.Show) and not p.is_blank(x))
            or (isinstance(x, p.Words) and "\n" in x.text)
            for x in p.every([piece])
        )
        if is_said or text.shows_values or p.acts([piece]):
            text.flush(around[0])
        above: list[str] = []
        blocks: list[tuple[str, list[str]]] = []
        ends_open = text.runs_on and piece.arms[-1].value != v.TRUE
        arms = piece.arms if piece.is_random else self._needed(piece.arms)
        if len(arms) == 1 and arms[0].value == v.TRUE:
            self._block(arms[0].body, path, later, around[1], text)
            return
        for arm in arms:
            inside, header = (
                None if piece.is_random else path,
                "weight 1" if piece.is_random else "else",
            )
            if arm.value != v.TRUE:
                test = self._decided(arm.value, arm.at, above)
                header = f"{'elif' if blocks else 'if'} {draft.write(test)}"
                names = {name.removesuffix(GIVEN) for name in v.names_in(test)}
                if (
                    path is None
                    or names & changed
                    or any(x.startswith("%present") for x in names)
                    or sum(map(size, (*path, test))) > _LONGEST_CONDITION
                ):
                    inside = path = None
                else:
                    inside, path = (*path, test), (*path, negated(test))
            lines: list[str] = []
            inner = type(text)(lines, text.runs_on)
            self._block(arm.body, inside, later, around[1], inner)
            ends_open |= inner.runs_on
            blocks.append((placed(header, arm.at, arm.is_written), lines))
        text.runs_on = ends_open
        text.statement(above + _branches(blocks, piece.is_random))


def _branches(blocks: list[tuple[str, list[str]]], is_random: bool) -> list[str]:
    """Those at the end that hold only comments are left out."""
    lines: list[str] = []
    is_idle = [all(line.startswith("#") for line in body) for _, body in blocks]
    while blocks and is_idle[len(blocks) - 1] and (all(is_idle) or not is_random):
        lines += blocks.pop()[1]
    chain: list[str] = []
    for (header, body), idle in zip(blocks, is_idle, strict=False):
        chain += [header, *indented(body + [">"] * idle)]
    return lines + (["at random", *indented(chain)] if is_random and chain else chain)


def _leaves(pieces: Sequence[p.Piece]) -> bool:
    """Whether every way through them meets a jump."""
    for piece in pieces:
        blocks = p.blocks_under(piece)
        is_whole = not isinstance(piece, p.If) or piece.arms[-1].value == v.TRUE
        is_sure = not isinstance(piece, p.Change) or not (piece.name[:1] == "?" or piece.reruns)
        if isinstance(piece, p.Jump | p.Restart) or (
            blocks and is_whole and is_sure and all(map(_leaves, blocks))
        ):
            return True
    return False


def _changes(piece: p.Piece) -> set[str]:
    if isinstance(piece, p.Words):
        return set()
    return {
        each.name if isinstance(each, p.Set | p.Ask) else _ACTS
        for each in p.every([piece])
        if isinstance(each, p.Set | p.Ask | p.Jump | p.Unknown)
    }
