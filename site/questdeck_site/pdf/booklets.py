"""A story as a booklet: whole pages in two columns, or half pages in the order for folding."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO
from itertools import chain

from pypdf import PdfReader

from questdeck_compiler.english.pieces import plain
from questdeck_compiler.english.statements import Step
from questdeck_site.books.text import Book, flattened
from questdeck_site.faces.pictures import Pictures
from questdeck_site.pdf.layout import PAPERS, Grid, Placed, Side, Spot
from questdeck_site.pdf.prose import ProseSetter, runs
from questdeck_site.pdf.settings import Settings

_DEEPEST = 6  # Any further in, and a column has no room left for words.


def booklet_content(book: Book) -> dict[str, object]:
    """All that is printed of a story."""
    places = {chapter.label: index for index, chapter in enumerate(book.chapters)}
    return {
        "title": book.title,
        "description": list(map(runs, book.description_words)),
        "facts": [(name, plain(value)) for name, value in book.facts],
        "notes": book.notes,
        "standing": list(_rows(book.standing, places)),
        "chapters": [
            {"number": each.number, "title": each.title, "rows": list(_rows(each.steps, places))}
            for each in book.chapters
        ],
    }


def booklet_pictures(book: Book, pictures: Pictures) -> dict[str, object]:
    return {
        "pictures": list(map(pictures.of_chapter, book.story.chapters)),
        "icons": {name: pictures.icon(name) for name in _icon_names(book)},
    }


def booklet_pdf(book: Book, setter: ProseSetter) -> bytes:
    catalogue, settings, typesetter = setter.catalogue, setter.settings, setter.typesetter
    paper = width, height = PAPERS[settings.paper]
    page = (height / 2, width) if settings.fold else paper
    data = booklet_content(book) | booklet_pictures(book, setter.pictures)
    data |= {
        "game": catalogue.title,
        "page": page,
        "page_mark": catalogue.speech.fixed("p."),
        "columns": 1 if settings.fold else 2,
    }
    pdf = setter.pdf("booklet", data, {})
    if not settings.fold:
        return pdf
    sides = list(_folded(len(PdfReader(BytesIO(pdf)).pages), settings))
    return typesetter.pdf("sheets", {"paper": paper, "piece": page, "sides": sides}, {"b.pdf": pdf})


def _icon_names(book: Book) -> set[str]:
    steps = chain(book.standing, *(each.steps for each in book.chapters))
    texts = chain(book.description_words, (step.words for _, step in flattened(tuple(steps))))
    return {piece.icon for said in texts for piece in said if piece.icon}


def _rows(steps: tuple[Step, ...], places: dict[str, int]) -> Iterator[dict[str, object]]:
    for depth, step in flattened(steps):
        if step.words:
            yield {
                "sort": step.sort,
                "depth": min(depth, _DEEPEST),
                "text": runs(step.words),
                "note": step.note_text,
                "mark": step.mark,
                "target": places.get(step.chapter),
                "heads": bool(step.steps),
            }


def _folded(pages: int, settings: Settings) -> Iterator[Side]:
    """The outermost sheet comes first, with the last page beside the first."""
    paper = width, height = PAPERS[settings.paper]
    grid = Grid(paper, (width, height / 2), 0, 90)
    left, right = (Spot(width / 2, height * share, grid.turn) for share in (0.25, 0.75))
    behind_left, behind_right = (grid.behind(spot, settings.flip) for spot in (left, right))
    last = -(-pages // 4) * 4

    def placed(*spots: tuple[int, Spot]) -> list[Placed]:
        return [Placed("b.pdf", page, spot) for page, spot in spots if page <= pages]

    for done in range(0, last // 2, 2):
        yield Side(placed((last - done, left), (done + 1, right)))
        inside = placed((done + 2, behind_right), (last - done - 1, behind_left))
        yield Side(inside, offset=settings.offset)
