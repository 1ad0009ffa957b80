"""The standard face: what it shows, and that its text fits or is reported."""

import io
import re
from xml.etree import ElementTree

import pytest
from drawn import catalogue_of, codes, front, lines, pixels, words
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageChops

from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.english import pieces
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.faces import SIZES, Face, Faces, font_css, font_files, to_png
from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.typesetting import Typesetter, plain, printable

CARDS = """
kind beast
  health: number
  luck: number = 0
  flies: yes or no = no
  swims: yes or no = no
kind tool

beast owl "Şifr the Owl"
  health: 7
  flies: yes
  number: 12
  source: original
  > Who, indeed.

beast eel "Eel"
  health: -2
  luck: 0

tool rope "Rope"
"""


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return catalogue_of(tmp_path_factory.mktemp("cards"), CARDS)


def owl(cards, size="poker", flavour=(), **changes):
    if flavour:
        changes["flavour_words"] = tuple(map(pieces.words, flavour))
    return Faces(cards, size).front(replace(cards.by_key["owl"], **changes))


def test_a_face_shows_what_the_card_states(cards):
    face = owl(cards)
    shown = ["Şifr the Owl", "BEAST", "7", "Health", "Flies", "Who, indeed.", "12", "original"]
    assert (lines(face), face.problems) == (shown, ())


def test_a_zero_is_shown_when_stated(cards):
    assert lines(front(cards, "eel")) == ["Eel", "BEAST", "−2", "Health", "0", "Luck"]


@pytest.mark.parametrize(
    ("size", "bleed", "expected"),
    [("poker", 0, (744, 1039)), ("mini", 0, (520, 744)), ("tarot", 3, (898, 1488))],
)
def test_a_png_has_the_true_size_and_is_painted_to_its_corners(cards, size, bleed, expected):
    faces, entry = Faces(cards, size, bleed), cards.by_key["owl"]
    for face in (faces.front(entry), faces.back(entry)):
        image = Image.open(io.BytesIO(to_png(face)))
        assert (image.size, round(image.info["dpi"][0])) == (expected, 300)
        corner = image.convert("RGB").getpixel((0, 0))
        assert corner == image.convert("RGB").getpixel((-1, -1)) != (255, 255, 255)


def test_an_unknown_size_is_refused(cards):
    with pytest.raises(QuestdeckError, match="poker, mini, tarot"):
        Faces(cards, "huge")


def test_backs_tell_kinds_apart_but_not_cards(cards):
    owl, eel, rope = (Faces(cards).back(cards.by_key[key]) for key in ("owl", "eel", "rope"))
    assert owl == eel != rope
    assert lines(owl)[-1] == "Beast"
    assert pixels(owl).getpixel((0, 0)) != pixels(rope).getpixel((0, 0))
    assert Faces(cards).back(replace(cards.by_key["rope"], is_piece=True)) is None


def test_faces_can_share_a_page(cards):
    assert not re.search(r"\bid=|<style|href|url\(", owl(cards).svg)


def test_markup_stays_text(cards):
    title = '</text><a href="x">&amp; {{ 1 }}'
    face = owl(cards, title=title + "\x00\x1b")
    assert title in words(face)
    assert ElementTree.fromstring(face.svg).get("aria-label") == title


def test_long_text_shrinks_and_keeps_every_word(cards):
    text = " ".join(f"word{n}" for n in range(100))
    face = owl(cards, flavour=(text,))
    assert text in words(face)
    assert face.problems == ()


@pytest.mark.parametrize(("size", "points"), [("poker", 6), ("mini", 5), ("tarot", 6)])
def test_text_that_cannot_fit_is_marked_and_reported(cards, size, points):
    face = owl(cards, size, flavour=("word " * 2000,))
    (problem,) = face.problems
    assert (problem.code, problem.span.line) == ("text-overflow", 9)
    assert f'"Şifr the Owl" does not fit even at {points} pt' in problem.message
    assert "…" in words(face)


def test_no_length_of_text_is_lost_in_silence(cards):
    entry, faces = cards.by_key["owl"], Faces(cards, "mini")
    value = replace(entry.values[2], name="tale", items=("",))
    outcomes = set()
    for count in range(60, 260, 3):
        values = (replace(value, shown=("word " * count,)),)
        face = faces.front(
            replace(entry, values=values, flavour_words=(pieces.words("The last."),))
        )
        is_whole = words(face).count("word") == count and "The last." in words(face)
        assert is_whole == (not face.problems) == ("…" not in words(face))
        outcomes.add(is_whole)
    assert outcomes == {True, False}


@pytest.mark.parametrize("part", ["title", "flavour", "number", "source"])
def test_one_long_word_is_reported(cards, part):
    face = owl(cards, **{part: ("W" * 70,) if part == "flavour" else "W" * 70})
    assert "a word that is wider than its box" in face.problems[0].message


def test_numbers_without_a_badge_are_listed(tmp_path):
    fields = "".join(f"  f{n}x: number = {100 + n}\n" for n in range(14))
    face = front(catalogue_of(tmp_path, f'kind big\n{fields}big one "One"\n'), "one")
    assert all(str(100 + n) in words(face) for n in range(14))
    assert face.problems == ()


def test_characters_without_a_font_are_reported(cards):
    assert owl(cards, title="Łódź Жук Ωμέγα Việt", flavour=("Жук Ωμέγα",)).problems == ()
    face = owl(cards, title="Owl 梟")
    assert codes(face) == ["missing-glyph"]
    assert "U+689F" in face.problems[0].message


@pytest.mark.parametrize("font", ["text", "bold", "flavour", "title"])
def test_measured_widths_are_those_that_a_renderer_draws(font):
    setter = Typesetter(Fonts())
    block = setter.wrap(setter.measure(plain("Draw 2 Objects, then discard Şifr", font)), 900, 40)
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="90mm" height="9mm" viewBox="0 0 900 90">'
        f"{block.svg(0, 0, '#000')}</svg>"
    )
    image = pixels(Face(svg, 90, 9, fonts=tuple(font_files())), 254)
    assert 0.96 * block.widest < ImageChops.invert(image).getbbox()[2] < 1.015 * block.widest


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("ab -•\n漢"), max_size=200), st.integers(60, 400))
def test_wrapping_keeps_every_character_within_the_width(text, width):
    setter = Typesetter(Fonts())
    block = setter.wrap(setter.measure(plain(text)), width, 20)
    drawn = "".join(ElementTree.fromstring(f"<g>{block.svg(0, 0, 'red')}</g>").itertext())
    assert "".join(drawn.split()) == "".join("".join(map(printable, text.split("\n"))).split())
    for row in block.rows:
        ends_at = row.left + sum(word.advance for word in row.words[:-1]) + row.words[-1].width
        assert ends_at * block.size <= width


def test_the_style_sheet_names_every_font_file():
    assert re.findall(r'url\("f/(.*?)"\)', font_css("f/")) == [f.name for f in font_files()]


def test_a_project_replaces_a_font_and_adds_characters(tmp_path):
    from fontTools.ttLib import TTFont

    (tmp_path / "fonts").mkdir()
    font = TTFont(font_files()[2])
    for record in font["name"].names:
        if record.nameID in (1, 16):
            record.string = "Own Hand"
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("梟")] = table.cmap[ord("O")]
    font.save(tmp_path / "fonts/title.ttf")
    face = front(catalogue_of(tmp_path, 'kind bird\nbird owl "Owl"\n  > Жук 梟\n'), "owl")
    assert re.findall("'Own Hand'[^>]*>([^<]*)", face.svg) == ["Owl", "梟"]
    assert face.problems == ()
    assert tmp_path / "fonts/title.ttf" in face.fonts
    assert '"Own Hand"' in font_css("", tmp_path)


def test_a_broken_font_is_named(tmp_path):
    with pytest.raises(QuestdeckError, match=r"fonts/text\.ttf cannot be read as a font"):
        Faces(catalogue_of(tmp_path, CARDS, {"fonts/text.ttf": "not a font"}))


@pytest.mark.parametrize("game", ["examples", "ooo", "neverland"])
def test_every_bundled_card_fits_a_poker_card(game):
    catalogue = open_catalogue([game])
    faces = Faces(catalogue)
    assert faces.size == SIZES["poker"]
    for entry in catalogue.entries:
        face = faces.front(entry)
        assert face.problems == ()
        assert "".join(entry.text.split()) in "".join(words(face).split())
