"""Finds the variables that may be read before they are set."""

from __future__ import annotations

from collections.abc import Sequence

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.book import Book
from questdeck_compiler.interop.twine.pages import Page
from questdeck_compiler.interop.twine.structures import ITEM

Known = frozenset[str]


class Unset:
    """`slips` has the first place that reads such a variable without asking whether it is set.
    `stale` has, by page, the temporary variables that it may read before it sets them."""

    def __init__(self, book: Book, is_zero: bool) -> None:
        self._book, self._is_zero = book, is_zero
        self.names: set[str] = set()
        self.slips: dict[str, p.Place] = {}
        self.stale: dict[str, dict[str, None]] = {}
        self._page = book.setup
        self._entries: dict[str, Known] = {}
        self._waiting: dict[str, None] = {}
        self._enter(book.start, self._block(book.setup.pieces, frozenset()))
        while self._waiting:
            name = next(iter(self._waiting))
            del self._waiting[name]
            self._follow(book.pages[name], self._entries[name])

    def _enter(self, name: str, known: Known) -> None:
        known = frozenset(x for x in known & self._entries.get(name, known) if x[0] != "_")
        if name in self._book.pages and known != self._entries.get(name):
            self._entries[name], self._waiting[name] = known, None

    def _follow(self, page: Page, known: Known) -> None:
        self._page, self._jumps = page, list[tuple[p.Jump, Known]]()
        self._shown: dict[p.Link, Known] = {}
        known = self._block(page.pieces, known)
        undone = {
            each.name
            for link in page.links
            for each in p.every(link.body)
            if isinstance(each, p.Set) and each.value == v.UNSET and not _leaves(link)
        }
        unsets = undone | {
            x.name for x in p.every(page.pieces) if isinstance(x, p.Set) and x.value == v.UNSET
        }
        for link in page.links:
            start = (known | (self._shown.get(link, known) - unsets)) - undone
            self._block(link.label, start)
            self._block(link.body, start)
        for jump, there in self._jumps:
            for name in self._book.targets(jump, page.name):
                self._enter(name, there - (unsets - undone - known))
        for guess in self._book.guesses(page):
            for name in self._book.pages if guess.anywhere else guess.targets:
                self._enter(name, known - undone)

    def _block(self, block: Sequence[p.Piece], known: Known) -> Known:
        for piece in block:
            if isinstance(piece, p.If):
                known = self._if(piece, known)
                continue
            for each in p.reads(piece):
                self._read(each, known)
            if isinstance(piece, p.Set):
                is_sure = self._is_zero or all(
                    self._is_set(x, known) for x in v.names_in(piece.value)
                )
                is_set = piece.value != v.UNSET and (
                    is_sure
                    or (
                        self._book.variables.kinds(piece.value) == {"flag"}
                        and not isinstance(piece.value, v.Var)
                    )
                )
                known = known | {piece.name} if is_set else known - {piece.name}
            elif isinstance(piece, p.Jump) and self._page.name:
                self._jumps.append((piece, known))
            elif isinstance(piece, p.Link) and self._page.name:
                self._shown[piece] = known & self._shown.get(piece, known)
            for inner in p.blocks_under(piece):
                known = self._block(inner, known)
        return known

    def _if(self, piece: p.If, known: Known) -> Known:
        ends = []
        for arm in piece.arms:
            self._read(arm, known)
            ends.append(self._block(arm.body, known | _proved(arm.value, True)))
            known |= _proved(arm.value, False)
        ends += [known] if piece.arms[-1].value != v.TRUE else []
        return ends[0].intersection(*ends[1:])

    def _is_set(self, name: str, known: Known) -> bool:
        return name in known or name[0] == "%" or ITEM in name

    def _read(self, reader: p.Reader, known: Known) -> None:
        for name in v.names_in(reader.value):
            if not self._is_set(name, known):
                self.names.add(name)
                if name[0] == "_":
                    self.stale.setdefault(self._page.name, {})[name] = None
                if v.Op("defined", (v.Var(name),)) not in v.parts(reader.value):
                    self.slips.setdefault(name, reader.at)


def _leaves(link: p.Link) -> bool:
    return any(isinstance(each, p.Jump) for each in link.body)


def _proved(test: v.Value, result: bool) -> Known:
    """The variables that must be set, if the test has that result."""
    match test:
        case v.Op("not", [inner]):
            return _proved(inner, not result)
        case v.Op("and" | "or" as sign, [one, other]) if result == (sign == "and"):
            return _proved(one, result) | _proved(other, result)
        case v.Var(name) | v.Op("defined", [v.Var(name)]) if result:
            return frozenset([name])
    return frozenset()
