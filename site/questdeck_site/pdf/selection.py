"""Which cards and stories to print, and how many of each."""

from __future__ import annotations

import re
from collections.abc import Sequence

from questdeck_runtime.errors import QuestdeckError
from questdeck_site.books.text import Book, books
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces import Faces
from questdeck_site.faces.pictures import Pictures
from questdeck_site.pdf.booklets import booklet_content, booklet_pictures
from questdeck_site.pdf.settings import Settings

MAX_CARDS = 20_000

Counted = list[tuple[Entry, int]]


def changed_cards(cards: Counted, now: Catalogue, then: Catalogue, settings: Settings) -> Counted:
    """Every copy of a card that looks different, and the added copies of one that does not."""
    new, old = (Faces(each, settings.size, saves_ink=settings.ink_saver) for each in (now, then))

    def look(faces: Faces, entry: Entry) -> tuple[str, str]:
        back = faces.back(entry) if settings.duplex else None
        return faces.front(entry).svg, back.svg if back else ""

    changed = []
    for entry, count in cards:
        before = then.find(entry.id, entry.mission)
        if before is None or look(old, before) != look(new, entry):
            changed.append((entry, count))
        elif entry.copies > before.copies:
            changed.append((entry, min(count, entry.copies - before.copies)))
    return changed


def changed_books(stories: Sequence[Book], now: Catalogue, then: Catalogue) -> list[Book]:
    new, old = (Pictures(each, lambda picture: picture.name) for each in (now, then))

    def look(pictures: Pictures, book: Book) -> dict[str, object]:
        return booklet_content(book) | booklet_pictures(book, pictures)

    before = {book.key: look(old, book) for book in books(then)}
    return [book for book in stories if before.get(book.key) != look(new, book)]


def in_print_order(cards: Counted) -> list[Entry]:
    """Each copy, with a kind's cards together and in the order of their numbers."""
    total = sum(count for _, count in cards)
    if total > MAX_CARDS:
        most, count = max(cards, key=lambda each: each[1])
        raise QuestdeckError(
            f"That is {total:,} cards, {count:,} of them `{most.id}`, and one PDF holds at most "
            f"{MAX_CARDS:,}. Print fewer with --only or --copies."
        )
    in_order = sorted(cards, key=lambda each: _sort_key(each[0]))
    return [entry for entry, count in in_order for _ in range(count)]


def _sort_key(entry: Entry) -> tuple[str, tuple[str, ...], str, str]:
    number = re.sub(r"\d+", lambda digits: digits[0].zfill(12), entry.number)
    return entry.mission, entry.kinds, number, entry.id
