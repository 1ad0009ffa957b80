"""Emphasis, icons and chapters' pictures on faces, in booklets and in exports."""

import io
from xml.etree import ElementTree

import pytest
from drawn import catalogue_of, codes, front, lines, picture, pixels, svg, words
from marked_up import BEE, GAME, STORY, write_project
from pypdf import PdfReader

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.books.text import books
from questdeck_site.exports.tabletop import _styled
from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.typesetting import Paragraph, Run, Typesetter
from questdeck_site.pdf.contents import Contents
from questdeck_site.pdf.document import print_pdf
from questdeck_site.pdf.selection import changed_books
from questdeck_site.pdf.settings import Settings

BEE_YELLOW = (0xF0, 0xB0, 0x00)
TOOL = 'kind tool\n  text: optional text\ntool t "T"\n'


def face_of(folder, line, files=None):
    return front(catalogue_of(folder, f"{TOOL}  {line}\n", files), "t")


def looks(face):
    """The weight and slant of each stretch of text."""
    found = (each for each in ElementTree.fromstring(face.svg).iter() if each.text)
    return {each.text.strip(): (each.get("font-weight"), each.get("font-style")) for each in found}


def colours(face):
    return {colour for _, colour in pixels(face, 150).getcolors(10**6)}


def test_emphasis_is_set_in_its_font(tmp_path):
    shown = looks(face_of(tmp_path, 'text: formatted "a {bold: b {italic: c}} {italic: d}"'))
    assert [shown[each] for each in "abcd"] == [
        *((None, None), ("700", None), ("700", "italic"), (None, "italic"))
    ]


def test_emphasis_in_flavour_is_upright_unless_it_is_all_there_is(tmp_path):
    shown = looks(face_of(tmp_path, "> a {italic: b} {bold: c}\n  >\n  > {italic: d}"))
    assert [shown[each] for each in "abcd"] == [
        *((None, "italic"), (None, None), ("700", "italic"), (None, "italic"))
    ]


def test_a_plain_field_keeps_its_braces_and_tags(tmp_path):
    assert "{bold: a} <b>b</b> [coin]" in lines(
        face_of(tmp_path, 'text: "{bold: a} <b>b</b> [coin]"')
    )


def test_icons_are_drawn_and_one_without_a_picture_is_named(tmp_path):
    line = 'text: formatted "Pay 2{icon: coin}, {icon: Bee} or {badge: royal_jelly}.", "Go."'
    face = face_of(tmp_path, line, {"icons/bee.svg": BEE})
    assert lines(face) == ["T", "TOOL", "Pay 2", ",", "or", "royal jelly", ".", "Go."]
    assert BEE_YELLOW in colours(face)
    assert face.problems == ()


def test_an_own_icon_replaces_a_built_in_one_and_reaches_an_expansion(tmp_path):
    game = write_project(tmp_path / "game", "ruleset game\nkind tool\n")
    (game / "icons/bee.svg").rename(game / "icons/coin.svg")
    more = tmp_path / "more"
    more.mkdir()
    (more / "questdeck.yaml").write_text("version: 2\nruleset: ../game\n")
    (more / "t.quest").write_text('use game\ntool t "T"\n  > {icon: coin}\n')
    assert BEE_YELLOW in colours(front(open_catalogue([str(more)]), "t"))


def test_generated_rules_and_flavour_keep_markup_and_line_breaks(tmp_path):
    catalogue = open_catalogue([str(write_project(tmp_path, GAME))])
    shown = lines(front(catalogue, "queen"))
    assert shown[2:] == ["When you sting: Gain 2", ".", "She never leaves.", "Ask the", "{twice}."]
    assert _styled(catalogue.by_key["queen"].lines[0].words).replace("\u200b", "") == (
        "When you sting: Gain [b]2[/b] [drop]."
    )


def test_what_a_rule_says_of_a_card_keeps_its_markup(tmp_path):
    rule = 'rule R "Drone"\n  > A drone is {italic: idle}. It has no {icon: sword}.\n'
    catalogue = open_catalogue([str(write_project(tmp_path, GAME + rule))])
    face = front(catalogue, "drone")
    assert looks(face)["idle"] == (None, "italic")
    assert "sword" not in words(face)


def test_a_template_shows_the_markup_of_a_field_and_an_own_icon(tmp_path):
    drawing = svg(
        "{{ text(fields.text, 5, 5, 50, 20) }}{{ icon('bee', 5, 40, 20) }}"
        "<text>{{ fields.text }}</text>"
    )
    files = {"templates/tool.svg": drawing, "icons/bee.svg": BEE}
    face = face_of(tmp_path, 'text: formatted "{bold: a} {icon: coin}"', files)
    assert lines(face) == ["a", "a [coin]"]
    assert looks(face)["a"] == ("700", None)
    assert BEE_YELLOW in colours(face)


def test_a_line_never_breaks_inside_a_word_that_markup_divides():
    setter = Typesetter(Fonts())
    runs = (
        Run("some wo"),
        Run("rd", "bold"),
        Run(", 2"),
        Run("[x]", icon="x"),
        Run("."),
        Run(" end"),
    )
    text = setter.measure([Paragraph(runs)])
    for width in range(30, 120, 3):
        rows = [
            "".join(word.text for word in row.words) for row in setter.wrap(text, width, 10).rows
        ]
        assert [word for row in rows for word in row.split()] == ["some", "word,", "2x.", "end"]
        assert not any(row.startswith(" ") for row in rows)


def test_too_many_icons_are_reported(tmp_path):
    face = face_of(tmp_path, 'text: formatted "' + "{icon: coin}" * 900 + '"')
    assert codes(face) == ["text-overflow"]


@pytest.mark.parametrize("fold", [False, True])
def test_a_booklet_has_the_markup_the_picture_and_every_alternative(tmp_path, fold):
    story = STORY.replace("Pay one", "{if jars > 1: {bold: Pay}|Owe} {at random: one|a}")
    catalogue = open_catalogue([str(write_project(tmp_path, story))])
    printed = print_pdf(catalogue, Contents(booklets=books(catalogue)), Settings(fold=fold))
    page = PdfReader(io.BytesIO(printed.pdf)).pages[0]
    fonts = {}
    page.extract_text(
        visitor_text=lambda text, _cm, _tm, font, _size: fonts.update(
            {text.strip(): font and font["/BaseFont"].partition("-")[2]}
        )
    )
    text = " ".join(page.extract_text().split())
    assert "{" not in text
    assert "Pay / otherwise: Owe] [any one of: one / a] royal jelly" in text
    assert "*or* <b>." in text
    assert [each.image.size for each in page.images] == [(480, 240)]
    assert printed.problems == []
    assert fonts["still"].startswith("BoldIt")


@pytest.mark.parametrize(
    ("file", "content", "count"),
    [("art/orchard.png", picture(), 1), ("icons/bee.svg", svg("").encode(), 1), ("a.png", b"", 0)],
    ids=["picture", "icon", "unused"],
)
def test_a_booklet_has_changed_when_one_of_its_pictures_has(tmp_path, file, content, count):
    folders = [write_project(tmp_path / name) for name in ("now", "then")]
    (folders[0] / file).write_bytes(content)
    now, then = (open_catalogue([str(each)]) for each in folders)
    assert len(changed_books(books(now), now, then)) == count
