"""Measures real PDFs. Each face is a plain rectangle of its own colour, with a dot at top left."""

from io import BytesIO

import pdfplumber
import pytest

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.faces import SIZES, Face
from questdeck_site.pdf import document, sheets
from questdeck_site.pdf.contents import Contents
from questdeck_site.pdf.document import print_pdf
from questdeck_site.pdf.settings import Settings

MM = 25.4 / 72
PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}
WITHOUT_A_BACK = {1, 9}


class PlainFaces:
    def __init__(self, _catalogue, size, bleed, saves_ink):
        self.width, self.height = SIZES[size].width + 2 * bleed, SIZES[size].height + 2 * bleed

    def front(self, entry):
        w, h, colour = self.width, self.height, f"rgb({entry.number},0,99)"
        return Face(
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {w} {h}">'
            f'<rect width="{w}" height="{h}" fill="{colour}"/>'
            f'<rect x="4" y="4" width="2" height="2" fill="rgb({entry.number},255,99)"/></svg>',
            w,
            h,
        )

    def back(self, entry):
        return None if int(entry.number) in WITHOUT_A_BACK else self.front(entry)


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    file = tmp_path_factory.mktemp("print") / "cards.quest"
    cards = (f'gem g{n:02} "Gem"\n  number: {n}\n' for n in range(40))
    file.write_text("kind gem\n  worth: number = 1\n" + "".join(cards))
    return open_catalogue([str(file)])


@pytest.fixture
def printed(catalogue, monkeypatch):
    monkeypatch.setattr(document, "Faces", PlainFaces)

    def pages(count, **settings):
        cards = Contents([(entry, 1) for entry in catalogue.entries[:count]])
        pdf = print_pdf(catalogue, cards, Settings(**settings)).pdf
        return pdfplumber.open(BytesIO(pdf)).pages

    return pages


def box(shape):
    return tuple(shape[edge] * MM for edge in ("x0", "top", "x1", "bottom"))


def shapes(page, green=0):
    """The box of each card by its number or, with green, that of its dot."""
    coloured = ((each["non_stroking_color"], each) for each in page.rects + page.curves)
    return {round(rgb[0] * 255): box(each) for rgb, each in coloured if rgb[1] == green}


def near(value):
    return pytest.approx(value, abs=0.02)


@pytest.mark.parametrize(
    ("paper", "size", "bleed", "room"),
    [
        ("a4", "poker", 0, 9),
        ("a4", "poker", 3, 8),
        ("a4", "mini", 0, 18),
        ("a4", "tarot", 0, 4),
        ("letter", "poker", 0, 9),
        ("letter", "poker", 3, 6),
        ("letter", "mini", 0, 18),
        ("letter", "tarot", 6, 4),
    ],
)
def test_cards_are_true_to_size_apart_and_marked_at_their_cuts(printed, paper, size, bleed, room):
    full, rest = printed(room + 1, paper=paper, size=size, bleed=bleed)
    width, height = PAPERS[paper]
    assert (full.width * MM, full.height * MM) == near((width, height))
    assert (list(shapes(full)), list(shapes(rest))) == (list(range(room)), [room])
    boxes = list(shapes(full).values())
    wanted = [SIZES[size].width + 2 * bleed, SIZES[size].height + 2 * bleed]
    marks = [box(line) for line in full.lines]
    for left, top, right, bottom in boxes:
        assert sorted([right - left, bottom - top]) == near(wanted)
        assert min(left, top, width - right, height - bottom) >= 6
        touching = [
            (a, b, c, d)
            for a, b, c, d in boxes + marks
            if a < right - 0.02 and c > left + 0.02 and b < bottom - 0.02 and d > top + 0.02
        ]
        assert touching == [(left, top, right, bottom)]
    for axis in (0, 1):
        cuts = {round(cut, 2) for b in boxes for cut in (b[axis] + bleed, b[axis + 2] - bleed)}
        marked = sorted(mark[axis] for mark in marks if mark[axis] == mark[axis + 2])
        assert marked == near(sorted([*cuts, *cuts]))


def test_crop_marks_can_be_left_out(printed):
    assert printed(1, crop_marks=False)[0].lines == []


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("flip", ["long", "short"])
@pytest.mark.parametrize("bleed", [0, 3], ids=["upright", "sideways"])
def test_each_back_lies_upright_behind_its_front(printed, paper, flip, bleed):
    pages = printed(11, paper=paper, bleed=bleed, duplex=True, flip=flip, offset=(1.5, -2))
    width, height = PAPERS[paper]

    def seen_through(edges):
        left, top, right, bottom = (a - b for a, b in zip(edges, (1.5, -2) * 2, strict=True))
        if flip == "long":
            return width - right, top, width - left, bottom
        return left, height - bottom, right, height - top

    assert len(pages) == 4
    for front, back in zip(pages[::2], pages[1::2], strict=True):
        assert set(shapes(back)) == set(shapes(front)) - WITHOUT_A_BACK
        for number, edges in shapes(back).items():
            assert seen_through(edges) == near(shapes(front)[number])
            # Both dots are at the top of the card, so they are only a card's width apart.
            dots = zip(seen_through(shapes(back, 1)[number]), shapes(front, 1)[number], strict=True)
            apart = sorted(abs(a - b) for a, b in dots)
            assert apart == near([0, 0, *[SIZES["poker"].width + 2 * bleed - 10] * 2])
        for line in back.lines:
            assert seen_through(box(line)) in [near(box(each)) for each in front.lines]
        assert len(back.lines) == len(front.lines) > 0


def test_a_sheet_with_no_backs_keeps_its_second_side(printed):
    pages = printed(10, duplex=True)
    assert [list(shapes(page)) for page in pages[2:]] == [[9], []]


def test_batches_join_up_in_order_and_report_progress(catalogue, printed, monkeypatch):
    monkeypatch.setattr(sheets, "_SHEETS_AT_ONCE", 2)
    assert [number for page in printed(40) for number in shapes(page)] == list(range(40))
    reports = []
    cards = Contents([(entry, 1) for entry in catalogue.entries])
    print_pdf(catalogue, cards, Settings(), lambda *said: reports.append(said))
    assert reports == [(2, 5), (4, 5), (5, 5)]
