"""A whole imported story: its header, its variables and its chapters."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.interop.quest_text import quoted
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import remarks
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.chapters import Chapter
from questdeck_compiler.interop.twine.choices import Offer, options
from questdeck_compiler.interop.twine.drafts import Draft, literal
from questdeck_compiler.interop.twine.lines import indented, placed
from questdeck_runtime.graph.nodes import ENDINGS

_ENDING_TAGS = {tag: tag if tag in ENDINGS else "ended" for tag in ("end", "ending", *ENDINGS)}


def story(draft: Draft, header: str) -> list[str]:
    library, body = draft.book.library, list[str]()
    for opening, lines in _chapters(draft):
        body += ["", opening, *indented(lines)]
    for (passage, steps), label in draft.scenes.items():
        body += ["", placed(f"scene {label}", passage, is_own=False), *indented(steps)]
    notes = []
    for passage in library.strays:
        notes += draft.comment(p.Place.whole(passage), remarks.UNPLAYED)
    for passage in filter(None, (*library.unplayed, *(page.passage for page in draft.book.parts))):
        at, guess = p.Place.whole(passage), library.scripts.get(passage)
        if guess and (guess.targets or guess.anywhere):
            notes += draft.comment(at, remarks.SCRIPT)
        elif passage in library.steering:
            notes += draft.leads_nowhere(at)
        else:
            notes += draft.comment(at)
    opening = placed(header, library.passages[draft.book.start])
    return [opening, *indented([*draft.declarations(), *body]), *[""] * bool(notes), *notes]


def _chapters(draft: Draft) -> Iterator[tuple[str, list[str]]]:
    book = draft.book
    if not all(map(p.is_blank, book.setup.pieces)):
        yield f"chapter {draft.new_label('setup')}", Chapter(draft, book.setup).setup()
    for name in sorted(book.pages, key=lambda each: each != book.start):
        page, passage = book.pages[name], book.library.passages[name]
        ending = next((_ENDING_TAGS[tag] for tag in passage.tags if tag in _ENDING_TAGS), None)
        stated = [f"tags: {quoted(' '.join(passage.tags))}"] if passage.tags else []
        lines, label, choice = Chapter(draft, page).lines(ending)
        header = f"chapter {draft.labels[name]}" + f" {quoted(name)}" * (not page.is_joined)
        yield placed(header, passage, is_own=name not in book.included), stated + lines
        if label:
            draft.titles[label] = name
            yield placed(f"chapter {label}", p.Place.whole(passage), is_own=False), choice
    for name, at in draft.missing.items():
        header = placed(f"chapter {draft.labels[name]} {quoted(name)}", at, is_own=False)
        yield header, ["# Twine has no passage of this name.", "end ended"]
    if draft.anywhere:
        offers = [
            Offer(literal(name), v.TRUE, (f"goto {draft.labels[name]}",), is_guess=True)
            for name in book.pages
        ]
        reason = "# Some code works out where to go, so every passage is offered."
        yield f"chapter {draft.anywhere}", [reason, *options(offers, draft)]
