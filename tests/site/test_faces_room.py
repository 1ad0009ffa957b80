"""What takes room first on a face, and characters that come from another font."""

import io

import pytest
from drawn import catalogue_of, codes, front, pixels, svg, words
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import ImageOps

LONG = "She kept one plot for many years. " * 60


@pytest.mark.parametrize("field", ["text", "effect"])
def test_rules_and_short_values_take_room_before_a_back_story(tmp_path, field):
    kind = f"kind hero\n  story: text\n  {field}: text\n  home: text\n"
    card = f'hero a "A"\n  story: "{LONG}"\n  {field}: "Draw two."\n  home: "Fen"\n  > Hush.\n'
    face = front(catalogue_of(tmp_path, kind + card), "a")
    assert "Home: Fen" in words(face) and "Draw two. Story: She kept" in words(face)
    assert "Hush" not in words(face) and codes(face) == ["text-overflow"]


def wide_font(characters):
    """Each character is a block one and a half times as wide as the font's size."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in (0, 700), (1400, 700), (1400, 0):
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "block"])
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "block"))
    font.setupGlyf(dict.fromkeys((".notdef", "block"), pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys((".notdef", "block"), (1500, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Wide", "styleName": "Regular", "psName": "Wide"})
    font.setupOS2()
    font.setupPost()
    font.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("align", ["left", "centre", "right"])
@pytest.mark.parametrize("has", ["⚔", "⚔ il"])
def test_a_line_with_a_fallback_character_stays_in_its_box(tmp_path, has, align):
    text = '{{ text(title, 15, 5, 33, 70, size=9, align="' + align + '") }}'
    files = {
        "fonts/wide.ttf": wide_font(has),
        "templates/card.svg": svg(f'<rect width="63" height="88" fill="#fff"/>{text}'),
    }
    titles = ["ill ill ill ill ill ⚔ ill ill ill ill é", "ill⚔⚔é ill⚔⚔é ill⚔⚔é ill⚔⚔é"]
    source = "kind a\n" + "".join(f'a c{n} "{title}"\n' for n, title in enumerate(titles))
    catalogue = catalogue_of(tmp_path, source, files)
    for key in catalogue.by_key:
        face = front(catalogue, key)
        left, _, right, _ = ImageOps.invert(pixels(face).crop((2, 2, 61, 86))).getbbox()
        assert left + 2 >= 14 and right + 2 <= 49 and codes(face) == []
        assert "'Wide'" in face.svg
