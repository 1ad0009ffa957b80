"""All that Twine runs when it shows a passage: its headers, its own text, what those include, and
what each of its links does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.library import ABOVE, BELOW, SETUP, Library, has_markup
from questdeck_compiler.interop.twine.variables import OTHER

# Of one page, and of a whole story. Nested includes could otherwise fill the memory.
_MOST_PIECES, _MOST_IN_ALL = 50_000, 1_500_000
_DEEPEST, _MOST_WITHIN = 20, 30
_SHORT = 600  # characters of a passage
_NEVER = re.compile(r"\W+if:?\s*false\W+")  # as a writer shuts off a part, which `check` reports
_CODE = re.compile(r"\[\[|<<|\([\w-]+:|data-passage")


class _Within(NamedTuple):
    sources: tuple[object, ...]  # the passages and strings that are being shown
    depth: int = 0
    has_words: bool = True
    has_links: bool = True
    is_last: bool = False  # whether nothing follows on the page


class Page:
    """With no `passage`, it is what runs before the story starts."""

    def __init__(
        self, library: Library, passage: Passage | None, room: int, may_jump: bool
    ) -> None:
        self._library, self.passage = library, passage
        self.name = passage.name if passage else ""
        self.is_joined = library.is_joined and passage is not None and "nobr" in passage.tags
        self.included: set[str] = set()
        self.folded: set[p.Place] = set()  # conditions that are sure to hold here
        self.size, self._room = 0, min(room, _MOST_PIECES)
        self._links: dict[p.Piece, p.Link] = {}
        self._waiting: list[tuple[p.Link, list[p.Piece]]] = []
        self._regions: list[p.Region] = []
        self._has_offers = False
        keys: list[object] = [*library.all(SETUP)]
        if passage:
            keys = [ABOVE, *library.all(ABOVE), passage, *library.all(BELOW), BELOW]
        self.pieces: list[p.Piece] = []
        self._own: set[p.Piece] = set()
        for key in keys:
            within = _Within((key,), is_last=may_jump)
            if made := self._expand(library.pieces(key) or [], within):
                self.pieces += [*made, p.Words("\n")]
                self._own.update(p.every(made) if key is passage else ())
        for link, body in self._waiting:  # grows as it goes
            link.body = self._expand(body, _Within(()))
            self._own.update(p.every(link.body) if link in self._own else ())
        self._fill_reruns()
        self.links = self._live_links()
        self._skip_lone_timer()
        blocks = [self.pieces, *(x.body for x in self.links), *(x.label for x in self.links)]
        self._every = [each for block in blocks for each in p.every(block)]

    def every(self) -> Sequence[p.Piece]:
        return self._every

    def is_own(self, piece: p.Piece) -> bool:
        """Whether it is in the passage, and not in a header or a sidebar."""
        return piece in self._own

    def _here(self, value: v.Value) -> v.Value:
        def change(each: v.Value) -> v.Value:
            match each:
                case v.HERE:
                    return v.const(self.name)
                case v.Op("tags", [v.Const(str(name))]) if name in self._library.passages:
                    return v.Op("list", tuple(map(v.const, self._library.passages[name].tags)))
            return each

        return v.rewritten(value, change) if _is_of_page(value) else value

    def _expand(self, pieces: Sequence[p.Piece], within: _Within) -> list[p.Piece]:
        made: list[p.Piece] = []
        last = max((i for i, piece in enumerate(pieces) if not p.is_blank(piece)), default=0)
        self.size += len(pieces)
        for index, piece in enumerate(pieces):
            inner = within._replace(is_last=index == last) if within.is_last else within
            made += self._piece(piece, inner)
        return made

    def _piece(self, piece: p.Piece, within: _Within) -> list[p.Piece]:
        inner = within._replace(is_last=False)
        self._has_offers |= isinstance(piece, p.Link | p.Unknown | p.Jump | p.Ask)
        match piece:
            case p.Words():
                return [piece] if within.has_words else []
            case p.Show():
                return self._show(replace(piece, value=self._here(piece.value)), inner)
            case p.Set(at, name, value):
                is_hidden = self._library.variables.domains[name] is None
                stored = [p.Unknown(at)] if is_hidden and _has_code(value) else []
                return [p.Set(at, name, self._here(value)), *stored]
            case p.Jump(at, value):
                is_known = self._library.variables.values(value := self._here(value)) is not None
                return [p.Jump(at, value) if is_known else p.Unknown(at)]
            case p.Include(at, value):
                return self._include(at, self._here(value), within)
            case p.If():
                return self._if(piece, within)
            case p.Link():
                return self._link(piece, inner)
            case p.Ask(waits=False):
                return list(self._answers(piece)) if within.has_links else []
            case p.Quiet(_, body, has_links):
                return self._expand(body, inner._replace(has_words=False, has_links=has_links))
            case p.Change():
                shown = inner._replace(has_words=True, has_links=True)
                return [replace(piece, body=self._expand(piece.body, shown))]
            case p.Region():
                self._regions.append(replace(piece, body=self._expand(piece.body, inner)))
                region = self._regions[-1]
                return [replace(region, body=[]) if region.is_hidden else region]
        return [piece]

    def _if(self, piece: p.If, within: _Within) -> list[p.Piece]:
        if within.depth > _DEEPEST:
            first = piece.arms[0].at
            return [p.Unknown(p.Place(first.passage, first.start, len(first.passage.text)))]
        before, after, arms = self._has_offers, self._has_offers, list[p.Arm]()
        notes: list[p.Piece] = []
        for arm in piece.arms:
            test, self._has_offers = self._here(arm.value), before
            if isinstance(test, v.Const) and not test.value and not _NEVER.fullmatch(arm.at.source):
                notes += [p.Note(arm.at)] if arm.at.passage is self.passage else []
                continue
            body = self._expand(arm.body, within._replace(depth=within.depth + 1))
            is_sure = isinstance(test, v.Const) and bool(test.value)
            arms.append(replace(arm, value=v.TRUE if is_sure else test, body=body))
            after |= self._has_offers
            if is_sure and not piece.is_random:
                break
        self._has_offers = after
        if len(arms) == 1 and arms[0].value == v.TRUE:
            self.folded.add(arms[0].at)
            return notes + arms[0].body
        return [*notes, p.If(arms, piece.is_random)] if arms else notes

    def _link(self, link: p.Link, within: _Within) -> list[p.Piece]:
        if link.is_timer and link not in self._links:
            body = self._expand(link.body, within)
            if not p.acts(body):
                return [each for each in body if not isinstance(each, p.Stop)]
            stops = any(isinstance(each, p.Stop) for each in body)
            self._links[link] = replace(link, body=body, is_once=link.is_once or stops)
        if not (within.has_links or link.is_timer):
            return []
        if link not in self._links:
            label = self._expand(link.label, within._replace(has_words=True, has_links=False))
            self._links[link] = replace(
                link, label=label, body=[], in_prose=link.in_prose and within.has_words
            )
            self._waiting.append((self._links[link], link.body))
        return [self._links[link]]

    def _answers(self, ask: p.Ask) -> Iterator[p.Piece]:
        for answer in self._library.variables.typed[ask.name]:
            label: list[p.Piece] = [p.Words(typing(answer))]
            yield p.Link(
                ask.at, label, [p.Set(ask.at, ask.name, answer)], in_prose=False, is_input=True
            )

    def _show(self, show: p.Show, within: _Within) -> list[p.Piece]:
        values = None if show.is_plain else self._library.variables.values(show.value)
        marked = [each for each in values or () if has_markup(each)]
        if values is None and not show.is_plain and _has_code(show.value):
            return [p.Unknown(show.at)]
        plain: list[p.Piece] = [show] if within.has_words else []
        arms = [
            p.Arm(show.at, v.op("==", show.value, each), self._shown(each, show.at, within))
            for each in marked
        ]
        if isinstance(show.value, v.Const):
            return arms[0].body if arms else plain
        return [p.If([*arms, p.Arm(show.at, v.TRUE, plain)])] if arms else plain

    def _shown(self, key: object, at: p.Place, within: _Within) -> list[p.Piece]:
        pieces = self._library.pieces(key)
        is_too_much = len(within.sources) > _MOST_WITHIN or self.size > self._room
        if pieces is None or key in within.sources or is_too_much:
            self._has_offers = True
            return [p.Unknown(at)]
        self.size += 10
        return self._expand(
            pieces, within._replace(sources=(*within.sources, key), depth=within.depth + 1)
        )

    def _include(self, at: p.Place, value: v.Value, within: _Within) -> list[p.Piece]:
        """One with no link above it and nothing below it becomes a jump."""
        passages = self._library.passages
        names = [v.shown(each) for each in self._library.variables.values(value) or ()]
        if not (names := [name for name in names if name in passages]):
            special = self._library.unplayed + self._library.all((*ABOVE, *BELOW))
            is_special = any(each.name == v.text_of(value) for each in special)
            return [p.Note(at) if is_special else p.Unknown(at)]
        if within.is_last and not self._has_offers:
            return [p.Jump(at, value)]
        self.included.update(names)
        arms = [
            p.Arm(at, v.op("==", value, v.const(name)), self._part(passages[name], at, within))
            for name in names
        ]
        return arms[0].body if isinstance(value, v.Const) else [p.If(arms)]

    def _part(self, passage: Passage, at: p.Place, within: _Within) -> list[p.Piece]:
        """A long one may be a scene, so that its text is written once."""
        body = self._shown(passage, at, within)
        is_long = len(passage.text) > _SHORT and within.has_words
        return [p.Part(at, passage, body)] if is_long else body

    def _fill_reruns(self) -> None:
        blocks = [self.pieces, *(link.body for link in self._links.values())]
        changes = [x for block in blocks for x in p.every(block) if isinstance(x, p.Change)]
        for change in (each for each in changes if each.reruns):
            regions = {x.at: x for x in self._regions if change.name in x.names}
            body = [each for region in regions.values() for each in region.body]
            is_endless = any(isinstance(x, p.Change) and x.reruns for x in p.every(body))
            change.body = [p.Unknown(change.at)] if is_endless else body

    def _live_links(self) -> list[p.Link]:
        """A link that does nothing is no option, and nor is a menu that only shows some words."""
        found = [each for each in p.every(self.pieces) if isinstance(each, p.Link)]
        found = list(dict.fromkeys(found))
        seen, live = set(found), []
        for link in found:  # grows by the links that these show
            if self._matters(link, {link}):
                live.append(link)
                more = [x for x in p.every(link.body) if isinstance(x, p.Link) and x not in seen]
                found += dict.fromkeys(more)
                seen.update(more)
        return live

    def _matters(self, link: p.Link, seen: set[p.Link]) -> bool:
        is_own = self.is_own(link)
        for each in p.every(link.body):
            if isinstance(each, p.Link):
                if (
                    each not in seen
                    and len(seen) < 100
                    and self._matters(each, seen := seen | {each})
                ):
                    return True
            elif isinstance(each, p.Set | p.Jump | p.Unknown | p.Ask) or (
                is_own and not (isinstance(each, p.Note | p.If | p.Part) or p.is_blank(each))
            ):
                return True
        return False

    def _skip_lone_timer(self) -> None:
        """With nothing else to do, the reader can only wait."""
        while True:
            first = [x for x in p.every(self.pieces) if isinstance(x, p.Link) and x in self.links]
            if len(first) != 1 or not first[0].is_timer or first[0] not in self.pieces:
                return
            (timer,) = first
            leaves = any(isinstance(each, p.Jump) for each in timer.body)
            if not (timer.is_once or leaves) or any(
                isinstance(x, p.Link) for x in p.every(timer.body)
            ):
                return
            self.pieces = [*(each for each in self.pieces if each is not timer), *timer.body]
            self.links.remove(timer)


@lru_cache(maxsize=4096)
def _is_of_page(value: v.Value) -> bool:
    return v.HERE.name in v.names_in(value) or v.holds(value, "tags")


@lru_cache(maxsize=4096)
def _has_code(value: v.Value) -> bool:
    return any(_CODE.search(v.text_of(each) or "") for each in v.parts(value))


def typing(answer: v.Const) -> str:
    if answer == OTHER:
        return f"Type {v.shown(answer)}"
    return f"Type “{v.shown(answer)}”" if answer.value else "Type nothing"


def pages_of(library: Library) -> dict[str, Page]:
    # An include is no visit, and leaves the temporary variables as they are.
    values = [each.value for piece in library.pool for each in p.reads(piece)]
    names = (name for value in values for name in v.names_in(value))
    frame = [
        *library.all((*ABOVE, *BELOW)),
        *(library.pieces(ABOVE) or ()),
        *(library.pieces(BELOW) or ()),
    ]
    may_jump = not (
        frame
        or any(v.holds(each, "visits") for each in values)
        or any(name[0] == "_" or name.startswith("%p") for name in names)
    )
    pages, room = {}, _MOST_IN_ALL
    for name, passage in library.passages.items():
        pages[name] = Page(library, passage, room, may_jump)
        room -= pages[name].size
    return pages
