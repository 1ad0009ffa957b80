"""Finds the options that are guesses: those whose offer or effect rests on something unknown."""

from __future__ import annotations

from collections.abc import Sequence

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.book import Book
from questdeck_compiler.interop.twine.conditions import Conditions


class Doubts:
    """A variable is in doubt once a guess may decide what it holds."""

    def __init__(self, book: Book, conditions: Conditions) -> None:
        self._variables, self._conditions = book.variables, conditions
        self._names: set[str] = set()
        self._offered: set[p.Link] = set()  # by a guess
        self.links: set[p.Link] = set()
        size = -1
        while size != (size := len(self._names) + len(self._offered)):
            for page in (book.setup, *book.pages.values()):
                self._block(page.pieces, False)
                for link in page.links:
                    is_guess = link.is_guess or link in self._offered
                    if self._block(link.body, is_guess)[0] or is_guess:
                        self.links.add(link)

    def _is_open(self, value: v.Value, is_test: bool) -> bool:
        names = v.names_in(value)
        if self._names.intersection(names) or any(x not in self._variables.sorts for x in names):
            return True
        return is_test and v.holds(self._conditions(value), "unknown")

    def _block(self, block: Sequence[p.Piece], by_guess: bool) -> tuple[bool, bool]:
        """Whether a guess decides what it does, and whether it may leave the page by one."""
        is_open = may_leave = False
        for piece in block:
            match piece:
                case p.Unknown():
                    is_open = True
                case p.Link() if by_guess:
                    self._offered.add(piece)
                case p.Set(_, name, value):
                    sort = self._variables.sorts.get(name)
                    if by_guess or not sort or self._is_open(value, sort == "flag"):
                        self._names.add(name)
                        is_open |= name in self._variables.tested
                case p.Jump() | p.Restart():
                    may_leave |= by_guess
                    is_open |= by_guess or any(
                        self._is_open(x.value, False) for x in p.reads(piece)
                    )
            inside = by_guess
            for index, inner in enumerate(p.blocks_under(piece)):
                if isinstance(piece, p.If):
                    inside |= self._is_open(piece.arms[index].value, True)
                opens, leaves = self._block(inner, inside)
                is_open, may_leave = is_open or opens, may_leave or leaves
            by_guess |= may_leave
        return is_open, may_leave
