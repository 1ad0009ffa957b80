"""All that Twine runs when it shows a passage: its headers, its own text, what those include."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.archives import Archive, Passage
from questdeck_compiler.interop.twine.guesses import Guess, Guesser, goes_back
from questdeck_compiler.interop.twine.harlowe import Harlowe
from questdeck_compiler.interop.twine.markup import DEEPEST, Markup
from questdeck_compiler.interop.twine.sugarcube import SugarCube

# Characters of included text on one page. Nested includes could otherwise fill the memory.
_MOST_INCLUDED = 50_000

_SETUP = ("StoryInit", "startup", "init")
_ABOVE = ("PassageReady", "PassageHeader", "header")
_BELOW = ("PassageFooter", "footer", "PassageDone")
_BESIDE = ("StoryBanner", "StorySubtitle", "StoryCaption", "StoryMenu", "StoryShare")
_CODE = ("script", "widget", "StoryInterface")
_INERT = (
    "stylesheet",
    "StoryAuthor",
    "StoryDisplayTitle",
    "StorySettings",
    "StoryIncludes",
    "Twine.private",
    "debug-header",
    "debug-footer",
    "debug-startup",
)


class Page(Struct):
    passage: Passage
    pieces: list[p.Piece]


class TwineStory:
    """`ambient` is code that may run on any page; `notes` has what is outside all the pages."""

    def __init__(self, archive: Archive) -> None:
        self.markup = _markup(archive)
        self.notes = [p.Note(p.Place.whole(each)) for each in archive.strays]
        self.passages: dict[str, Passage] = {}
        self._special: dict[str, list[Passage]] = {}
        for passage in archive.passages:
            self._file(passage, archive.start or "Start")
        self.notes += [p.Note(p.Place.whole(each)) for each in self._all(_INERT)]
        self.code = [p.Unknown(p.Place.whole(each)) for each in self._all(_CODE)]
        widgets = {
            found[1]: found[2]
            for each in self._all(("widget",))
            for found in re.finditer(r"(?s)<<widget\s+[\"']?([\w-]+)(.*?)<</widget>>", each.text)
        }
        self.guess = Guesser(self.passages, widgets)
        self.start = archive.start or ("Start" if "Start" in self.passages else "")
        self.start = self.start or next(iter(self.passages), "")
        self._parsed: dict[Passage, list[p.Piece]] = {}
        self._included: set[str] = set()
        self._room, self._offers = 0, False
        self._frame = self._all(_ABOVE), self._all((*_BELOW, *_BESIDE))
        # Going back runs the passage that did the including again, so there it is no jump.
        self._may_jump = not any([*self._frame, *(goes_back(e.text) for e in archive.passages)])
        self.setup = self._expanded(self._all(_SETUP), may_jump=False)
        self.pages = {name: self._page(passage) for name, passage in self.passages.items()}
        self.ambient = [self.guess(source) for source in dict.fromkeys(self._ambient())]
        self._ways = {name: set(self._ways_from(page)) for name, page in self.pages.items()}
        self._drop_included_only()

    def pieces(self) -> Iterator[p.Piece]:
        yield from p.every([*self.code, *self.setup])
        for page in self.pages.values():
            yield from p.every(page.pieces)

    def guesses(self, pieces: Sequence[p.Piece]) -> Iterator[Guess]:
        return (self.guess(e.at.source) for e in p.every(pieces) if isinstance(e, p.Unknown))

    def before(self, name: str) -> list[str]:
        """The pages that a reader may have just come from."""
        return [
            other
            for other, page in self.pages.items()
            if self._ways[other] & {name, None}
            or (other in self._ways[name] and any(g.back for g in self.guesses(page.pieces)))
        ]

    def _file(self, passage: Passage, start: str) -> None:
        roles = (*_SETUP, *_ABOVE, *_BELOW, *_BESIDE, *_CODE, *_INERT)
        # These tags are Harlowe's, and mean nothing in SugarCube.
        idle = ("startup", "header", "footer") if self.markup is not Harlowe else ("init",)
        marks = [passage.name] if passage.name[:1].isupper() else []
        role = next((m for m in (*marks, *passage.tags) if m in roles and m not in idle), None)
        if role and passage.name != start:
            self._special.setdefault(role, []).append(passage)
        elif self.passages.setdefault(passage.name, passage) is not passage:
            self._special.setdefault("StoryInterface", []).append(passage)  # a duplicate name

    def _all(self, roles: Sequence[str]) -> list[Passage]:
        return [
            passage
            for role in roles
            for passage in sorted(self._special.get(role, ()), key=lambda each: each.name)
            if passage.text.strip()
        ]

    def _page(self, passage: Passage) -> Page:
        above, below = self._frame
        return Page(passage, self._expanded([*above, passage, *below], self._may_jump))

    def _expanded(self, passages: Sequence[Passage], may_jump: bool) -> list[p.Piece]:
        self._room, self._offers = _MOST_INCLUDED, False
        made: list[p.Piece] = []
        for passage in passages:
            made += [*self._expand(self._parse(passage), (passage,), 0, may_jump), p.Words("\n")]
        return made

    def _parse(self, passage: Passage) -> list[p.Piece]:
        if passage not in self._parsed:
            self._parsed[passage] = self.markup(passage, self.passages).pieces()
        return self._parsed[passage]

    def _expand(
        self, pieces: Sequence[p.Piece], within: tuple[Passage, ...], depth: int, is_last: bool
    ) -> list[p.Piece]:
        """Inlines includes. One with no link above it and nothing below it becomes a jump."""
        made: list[p.Piece] = []
        last = max((i for i, piece in enumerate(pieces) if not p.is_blank(piece)), default=0)
        for index, piece in enumerate(pieces):
            ends = is_last and index == last
            if isinstance(piece, p.If):
                before, after, arms = self._offers, self._offers, []
                for arm in piece.arms:
                    self._offers = before
                    body = self._expand(arm.body, within, depth + 1, ends)
                    arms.append(structs.replace(arm, body=body))
                    after |= self._offers
                self._offers = after
                made.append(p.If(arms))
            elif isinstance(piece, p.Include):
                made += self._include(piece, within, depth, ends)
            else:
                self._offers |= isinstance(piece, p.Link | p.Unknown | p.Jump)
                made.append(piece)
        return made

    def _include(
        self, piece: p.Include, within: tuple[Passage, ...], depth: int, is_last: bool
    ) -> list[p.Piece]:
        passage = self.passages.get(piece.target)
        if passage and is_last and not self._offers:
            return [p.Jump(piece.at, piece.target)]
        if not passage or passage in within or depth > DEEPEST or len(passage.text) > self._room:
            self._offers = True
            return [p.Unknown(piece.at)]
        self._room -= len(passage.text) + 50
        self._included.add(piece.target)
        return self._expand(self._parse(passage), (*within, passage), depth + 1, is_last)

    def _ambient(self) -> Iterator[str]:
        yield from (e.at.source for e in self.code if "widget" not in e.at.passage.tags)
        yield from (e.at.source for e in p.every(self.setup) if isinstance(e, p.Unknown | p.Link))
        yield from (e.at.source for e in self.pieces() if isinstance(e, p.Unknown) and e.stored)

    def _ways_from(self, page: Page) -> Iterator[str | None]:
        """`None` stands for every page."""
        yield from (each.target for each in p.every(page.pieces) if isinstance(each, p.Jump))
        for guess in (*self.guesses(page.pieces), *self.ambient):
            yield from [*guess.targets, None] if guess.anywhere else guess.targets

    def _drop_included_only(self) -> None:
        """A passage that is only ever included has its text in other chapters already."""
        entered = {self.start}.union(*self._ways.values())
        entered |= {each.target for each in p.every(self.setup) if isinstance(each, p.Jump)}
        for name in self._included - entered if None not in entered else ():
            del self.pages[name]


def _markup(archive: Archive) -> type[Markup]:
    name = archive.format.lower()
    if name:
        return Harlowe if "harlowe" in name else SugarCube if "sugar" in name else Markup
    text = "\n".join(passage.text for passage in archive.passages)
    macros = len(re.findall(r"<<[a-z=]", text)), len(re.findall(r"\([a-z-]+:", text))
    return SugarCube if macros[0] > macros[1] else Harlowe
