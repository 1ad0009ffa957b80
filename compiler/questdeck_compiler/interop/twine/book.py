"""The pages of a story, and the ways between them."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Archive
from questdeck_compiler.interop.twine.guesses import Guess
from questdeck_compiler.interop.twine.library import Library
from questdeck_compiler.interop.twine.pages import Page, pages_of


class Book:
    """`ambient` is code that belongs to no page. The first page offers the ways it may open."""

    def __init__(self, archive: Archive) -> None:
        self.library = library = Library(archive)
        self.start, self.variables = library.start, library.variables
        self.setup = Page(library, None, 50_000, may_jump=False)
        self.pages = pages_of(library)
        self.ambient = {p.Place.whole(key): guess for key, guess in library.scripts.items()}
        unread = (x for x in p.every(self.setup.pieces) if isinstance(x, p.Unknown | p.Link))
        self.ambient |= {each.at: library.guess(each.at.source) for each in unread}
        self._ways = {name: set(self._ways_from(page)) for name, page in self.pages.items()}
        self._sources: dict[str | None, list[str]] = {}
        for name, ways in self._ways.items():
            for way in ways:
                self._sources.setdefault(way, []).append(name)
        self.looks_back = {name for name, page in self.pages.items() if _looks_back(page)}
        self._goes_back = {name for name in self.pages if v.PREVIOUS.name in self._ways[name]}
        self.parts = self._drop_included_only()

    def guesses(self, page: Page) -> Iterator[Guess]:
        yield from (
            self.library.guess(x.at.source) for x in page.every() if isinstance(x, p.Unknown)
        )
        yield from self.ambient.values() if page.name == self.start else ()

    def targets(self, jump: p.Jump, page: str) -> list[str]:
        if jump.value == v.PREVIOUS:
            return self.before(page)
        names = [v.shown(each) for each in self.variables.values(jump.value) or ()]
        return names if isinstance(jump.value, v.Const) else [x for x in names if x in self.pages]

    def before(self, name: str) -> list[str]:
        """The pages that a reader may have just come from."""
        found = {*self._sources.get(name, ()), *self._sources.get(None, ())}
        found |= self._goes_back & self._ways.get(name, set())
        return [each for each in self.pages if each in found]

    def _ways_from(self, page: Page) -> Iterator[str | None]:
        """`None` stands for every page."""
        for each in page.every():
            if isinstance(each, p.Jump):
                yield from [v.PREVIOUS.name] if each.value == v.PREVIOUS else self.targets(each, "")
        for guess in self.guesses(page):
            yield from [*guess.targets, None] if guess.anywhere else guess.targets
            yield from [v.PREVIOUS.name] * guess.back

    def _drop_included_only(self) -> list[Page]:
        """Gives those that no page shows. The text of the others is in their chapters already."""
        entered = {self.start, *self._sources, *self._ways_from(self.setup)}
        named = (v.text_of(x.value) for x in self.library.pool if isinstance(x, p.Include))
        self.included = included = {*named}.union(*(page.included for page in self.pages.values()))
        unused = [x for x in self.pages if x in included and x not in entered]
        dropped = [self.pages.pop(name) for name in unused if None not in entered]
        pages = (self.setup, *self.pages.values())
        shown = {x.text for page in pages for x in page.every() if isinstance(x, p.Words)}
        return [
            page
            for page in dropped
            if any(
                isinstance(x, p.Words) and x.text.strip() and x.text not in shown
                for x in p.every(self.library.pieces(page.passage) or (), into_links=True)
            )
        ]


def _looks_back(page: Page) -> bool:
    values = (each.value for piece in page.every() for each in p.reads(piece))
    return any(v.PREVIOUS.name in v.names_in(value) for value in values)
