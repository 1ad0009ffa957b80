"""The whole PDF: each part on sheets of its own, after a box's first page."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO

from msgspec import Struct
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import NameObject

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_site.box.leaflets import Leaflet
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces import Face, Faces
from questdeck_site.faces.fonts import Fonts
from questdeck_site.pdf.booklets import booklet_pdf
from questdeck_site.pdf.contents import Contents
from questdeck_site.pdf.cover import Listed, cover, part_titles
from questdeck_site.pdf.leaflets import leaflet_pdf
from questdeck_site.pdf.prose import ProseSetter
from questdeck_site.pdf.selection import in_print_order
from questdeck_site.pdf.settings import Settings
from questdeck_site.pdf.sheets import Sheets, whole_sheets
from questdeck_site.pdf.typesetting import typesetter_with


class Printed(Struct, frozen=True):
    pdf: bytes
    parts: dict[str, Listed]
    pages: int
    problems: list[Diagnostic]


def print_pdf(
    catalogue: Catalogue,
    contents: Contents,
    settings: Settings,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Printed:
    """`report` is told of sheets, booklets and leaflets as they are done."""
    fonts = Fonts(*catalogue.roots)
    with typesetter_with(font.path for font in fonts.all) as typesetter:
        document = _Document(ProseSetter(catalogue, settings, fonts, typesetter), contents, report)
        writer = document.written()
    writer.add_metadata({"/Title": catalogue.title, "/Producer": "Questdeck"})
    wishes = writer.create_viewer_preferences()
    wishes[NameObject("/PrintScaling")] = NameObject("/None")
    sides = f"/DuplexFlip{settings.flip.title()}Edge" if settings.duplex else "/Simplex"
    wishes[NameObject("/Duplex")] = NameObject(sides)
    stream = BytesIO()
    writer.write(stream)
    problems = [*dict.fromkeys(document.problems)]
    return Printed(stream.getvalue(), document.parts, len(writer.pages), problems)


class _Document:
    def __init__(
        self, setter: ProseSetter, contents: Contents, report: Callable[[int, int], None]
    ) -> None:
        self._setter, self._contents, self._report = setter, contents, report
        self._settings = settings = setter.settings
        self._writer = PdfWriter()
        self._titles = part_titles(setter.catalogue.speech)
        self.parts: dict[str, Listed] = {}
        self.problems: list[Diagnostic] = []
        faces = Faces(setter.catalogue, settings.size, settings.bleed, saves_ink=settings.ink_saver)

        def drawn(entry: Entry) -> tuple[Face, Face | None]:
            return faces.front(entry), faces.back(entry) if settings.duplex else None

        self._cards = Sheets(in_print_order(contents.cards), drawn, settings)
        self._story_cards = Sheets(contents.story_cards, lambda card: card, settings)
        self._done = 0
        self._total = len(self._cards) + len(self._story_cards) + len(contents.booklets)
        self._total += len(contents.leaflets) + sum(map(len, contents.sheets.values()))

    def written(self) -> PdfWriter:
        contents = self._contents
        for part, forms in (("rules", ("book", "sheet")), ("aids", ("aid",))):
            self._add(part, self._leaflets([x for x in contents.leaflets if x.form in forms]))
        for part, faces in contents.sheets.items():
            self.problems += (each for face in faces for each in face.problems)
            batches = whole_sheets(faces, self._settings, self._setter.typesetter)
            self._add(part, ((count, pdf, None) for count, pdf in batches))
        for part, sheets in (("cards", self._cards), ("story-cards", self._story_cards)):
            self._add(part, ((n, pdf, None) for n, pdf in sheets.batches(self._setter.typesetter)))
            self.problems += sheets.problems
        self._add("stories", self._booklets())
        if contents.box:
            self._add_cover()
        return self._writer

    def _add(self, part: str, batches: Iterator[tuple[int, bytes, str | None]]) -> None:
        """Each batch is some work done, its PDF, and a title if it has its own bookmark."""
        writer, start = self._writer, len(self._writer.pages)
        for done, pdf, title in batches:
            is_marked = self._contents.box and len(writer.pages) == start
            title = title or (self._titles[part] if is_marked else None)
            writer.append(PdfReader(BytesIO(pdf)), outline_item=title, import_outline=False)
            if self._settings.duplex and len(writer.pages) % 2:  # No two things share a sheet.
                writer.add_blank_page()
            self._done += done
            self._report(self._done, self._total)
        if pages := len(writer.pages) - start:
            self.parts[part] = Listed(start, pages, pages // (1 + self._settings.duplex))

    def _leaflets(self, leaflets: Sequence[Leaflet]) -> Iterator[tuple[int, bytes, str | None]]:
        for leaflet in leaflets:
            pdf = leaflet_pdf(leaflet, self._setter, self._contents.map)
            self._note_lacking(self._contents.origin, "the rules use")
            yield 1, pdf, f"{leaflet.title} ({leaflet.subtitle})"
            yield from [(0, pdf, None)] * (leaflet.copies - 1)

    def _booklets(self) -> Iterator[tuple[int, bytes, str | None]]:
        for book in self._contents.booklets:
            pdf = booklet_pdf(book, self._setter)
            self._note_lacking(book.story.origin, f"the story `{book.id}` uses")
            yield 1, pdf, book.title

    def _add_cover(self) -> None:
        """It lists the pages of the parts, which it moves on by its own length."""
        length, step, writer = 0, 1 + self._settings.duplex, self._writer
        pages: Sequence[PageObject] = ()
        while not pages or len(pages) > length:
            length += step
            leaflet = cover(self._contents, self.parts, length, self._settings)
            pages = PdfReader(BytesIO(leaflet_pdf(leaflet, self._setter, None))).pages
        for index, page in enumerate(pages):
            writer.insert_page(page, index)
        for index in range(len(pages), length):
            writer.insert_blank_page(pages[0].mediabox.width, pages[0].mediabox.height, index)

    def _note_lacking(self, origin: g.Origin, user: str) -> None:
        if lacking := self._setter.lacking:
            message = f"No font has {' '.join(lacking[:10])}, which {user}."
            fix = "Put a .ttf or .otf file that has them in the project's `fonts` folder."
            self.problems.append(Diagnostic.warning("missing-glyph", Span(*origin), message, fix))
