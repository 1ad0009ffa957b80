"""Scripts with their own rules for the ends of lines, and for their direction."""

import re

import pytest

from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.typesetting import Paragraph, Run, Typesetter, plain


def set_in(paragraphs, width):
    setter = Typesetter(Fonts())
    return setter.wrap(setter.measure(paragraphs), width, 1)


@pytest.mark.parametrize("width", range(6, 16))
def test_a_japanese_line_keeps_brackets_and_small_letters_with_their_words(width):
    text = "息をひそめた。「見てはいけない」と『コーヒー』を持ったAda（ちょっと）は言っていた。"
    lines = ["".join(word.text for word in row.words) for row in set_in(plain(text), width).rows]
    assert "".join(lines) == text
    assert not [line for line in lines if line[-1] in "「『（" or line[0] in "」』）。ーっょ"]


@pytest.mark.parametrize(
    ("text", "is_leftward"),
    [("وجدت الخاتم في قاع البئر!", True), ("מצאת 3 מטבעות.", True), ("Take 1 from حبل.", False)],
)
def test_every_line_has_the_direction_of_its_paragraph(text, is_leftward):
    lines = re.findall("<text.*?>(.*?)</text>", set_in(plain(text), 6).svg(0, 0, "#000"))
    assert len(lines) > 1
    assert {line[0] + line[-1] == "\u202b\u202c" for line in lines} == {is_leftward}


def test_the_parts_of_an_arabic_line_are_placed_from_the_right():
    runs = Run("قال الرجل "), Run("Go", "bold"), Run(" ثم مضى")
    spans = re.findall(
        '<tspan x="(.*?)".*?>(.*?)<', set_in([Paragraph(runs)], 40).svg(0, 0, "#000")
    )
    from_right = [text for _, text in sorted(spans, key=lambda span: -float(span[0]))]
    assert [text.strip("\u202b\u200f\u202c ") for text in from_right] == [
        "قال الرجل",
        "Go",
        "ثم مضى",
    ]
