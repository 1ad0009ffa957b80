"""Which links of a page each change takes away, and which places a link or a change needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.pages import Page


def marks(piece: p.Piece, anchor: str) -> bool:
    """Whether the piece puts that region, or those words, on the page."""
    match piece:
        case p.Region(_, names):
            return anchor in names
        case p.Words(text) | p.Show(_, v.Const(str(text))):
            return anchor[0] == '"' and anchor[1:] in text
    return False


class Layout:
    """`unsure` has the links and changes whose anchor may not be on the page when they are."""

    def __init__(self, page: Page) -> None:
        self._links = set(page.links)
        self._inside: dict[p.Link | str, set[p.Link | str]] = defaultdict(set)
        self.unsure: dict[p.Piece, str] = {}
        self._everything = list(page.every())
        self._note(page.pieces, (), page.pieces)
        for link in page.links:
            self._note(link.body, (link,), page.pieces)
        self._within: dict[str, set[p.Link]] = {}
        self._beside = self._find_neighbours(page)
        self.removable = {
            link
            for each in self._everything
            if isinstance(each, p.Change) and each.clears
            for link in self.within(each.name)
        }

    def _note(
        self, block: Sequence[p.Piece], holders: tuple[p.Link | str, ...], sure: list[p.Piece]
    ) -> None:
        sure = [*sure, *block] if block is not sure else sure
        for piece in block:
            names: Sequence[p.Link | str] = ()
            if isinstance(piece, p.Link) and piece in self._links:
                names = (piece,)
            elif isinstance(piece, p.Region):
                names = piece.names
            for holder in holders:
                self._inside[holder].update(names)
            anchor = piece.anchor if isinstance(piece, p.Link) else ""
            if isinstance(piece, p.Change) and (piece.name[:1] == "?" or piece.reruns):
                anchor = piece.name if self.has(piece.name) else ""
            if anchor and not any(marks(each, anchor) for each in sure):
                self.unsure[piece] = anchor
            for inner in p.blocks_under(piece):
                own = (piece.name,) if isinstance(piece, p.Change) else tuple(names)
                self._note(inner, own or holders, sure)

    def has(self, anchor: str) -> bool:
        return any(marks(each, anchor) for each in self._everything)

    def within(self, name: str) -> set[p.Link]:
        if name not in self._within:
            found = list(self._inside[name]) if name else []
            seen = set(found)
            for each in found:  # grows as it goes
                found += (more := self._inside[each] - seen)
                seen |= more
            self._within[name] = {each for each in found if isinstance(each, p.Link)}
        return self._within[name]

    def beside(self, link: p.Link | None) -> set[p.Link]:
        """The links that may be on the page when this one is."""
        return self._beside[link] if link else set()

    def _find_neighbours(self, page: Page) -> dict[p.Link, set[p.Link]]:
        def shown(block: list[p.Piece]) -> set[p.Link]:
            return {x for x in p.every(block) if isinstance(x, p.Link) and x in self._links}

        first = shown(page.pieces)
        beside = {link: set(first) if link in first else {link} for link in page.links}
        steps = [
            (
                link,
                new,
                set[p.Link]().union(
                    *(
                        self.within(x.name)
                        for x in link.body
                        if isinstance(x, p.Change) and x.clears
                    )
                ),
            )
            for link in page.links
            if (new := shown(link.body))
        ]
        size = -1
        while size != (size := sum(map(len, beside.values()))):
            for link, new, gone in steps:
                kept = beside[link] - gone
                for each in new:
                    beside[each] |= new | kept
                for each in kept:
                    beside[each] |= new
        return beside
