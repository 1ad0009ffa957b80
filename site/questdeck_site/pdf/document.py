"""The whole PDF: sheets of cards, and then each story's booklet."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO

import msgspec
from msgspec import Struct
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_site.books.text import Book
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces.fonts import Fonts
from questdeck_site.pdf.booklets import booklet_content, booklet_pdf
from questdeck_site.pdf.layout import PAPERS
from questdeck_site.pdf.settings import Settings
from questdeck_site.pdf.sheets import Sheets
from questdeck_site.pdf.typesetting import typesetter_with


class Printed(Struct, frozen=True):
    pdf: bytes
    sheets: int  # of cards
    pages: int
    problems: list[Diagnostic]


def print_pdf(
    catalogue: Catalogue,
    cards: Sequence[Entry],
    stories: Sequence[Book],
    settings: Settings,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Printed:
    """`cards` holds each copy. `report` is told of sheets and booklets as they are done."""
    fonts = Fonts(*catalogue.roots)
    sheets = Sheets(catalogue, cards, settings)
    writer = PdfWriter()
    done, total = 0, len(sheets) + len(stories)
    with typesetter_with(font.path for font in fonts.all) as typesetter:
        for count, pdf in sheets.batches(typesetter):
            writer.append(PdfReader(BytesIO(pdf)))
            report(done := done + count, total)
        for book in stories:
            pdf = booklet_pdf(book, catalogue, settings, fonts, typesetter)
            writer.append(PdfReader(BytesIO(pdf)), outline_item=book.title)
            if settings.duplex and len(writer.pages) % 2:  # No two stories share a sheet.
                writer.add_blank_page(*(mm * 72 / 25.4 for mm in PAPERS[settings.paper]))
            report(done := done + 1, total)
    writer.add_metadata({"/Title": catalogue.title, "/Producer": "Questdeck"})
    _set_print_preferences(writer, settings)
    stream = BytesIO()
    writer.write(stream)
    problems = [
        *sheets.problems,
        *(each for book in stories for each in _missing_glyphs(book, fonts)),
    ]
    return Printed(stream.getvalue(), len(sheets), len(writer.pages), [*dict.fromkeys(problems)])


def _set_print_preferences(writer: PdfWriter, settings: Settings) -> None:
    wishes = writer.create_viewer_preferences()
    wishes[NameObject("/PrintScaling")] = NameObject("/None")
    sides = f"/DuplexFlip{settings.flip.title()}Edge" if settings.duplex else "/Simplex"
    wishes[NameObject("/Duplex")] = NameObject(sides)


def _missing_glyphs(book: Book, fonts: Fonts) -> Iterator[Diagnostic]:
    used = set(msgspec.json.encode(booklet_content(book)).decode())
    lacking = sorted(c for c in used if c.isprintable() and fonts.having(c) is None)
    if lacking:
        yield Diagnostic.warning(
            "missing-glyph",
            Span(*book.story.origin),
            f"No font has {' '.join(lacking[:10])}, which the story `{book.id}` uses.",
            "Put a .ttf or .otf file that has them in the project's `fonts` folder.",
        )
