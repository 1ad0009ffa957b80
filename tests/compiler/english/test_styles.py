"""One block in the words of a card, a book and a diff."""

from textwrap import dedent, indent

import pytest
from rulesets import with_market

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.statements import block_steps
from questdeck_compiler.english.styles import BookStyle, DiffStyle, Style
from questdeck_runtime.graph.edition import Edition


def texts(steps):
    for step in steps:
        yield from filter(None, (step.text, step.note_text))
        yield from texts(step.steps)


@pytest.mark.parametrize(
    ("block", "card", "book", "diff"),
    [
        (
            "> One. You have {tolls}.",
            [],
            ["One. You have [tolls]."],
            ["> One.", "> You have {tolls}."],
        ),
        ("set warned", ["Now the warned is set."], ["Tick “warned”."], ["Now the warned is set."]),
        ("goto quay", ["Go to chapter quay."], ["Turn to 1."], ["Go to chapter quay."]),
        (
            "if warned\n  > Hush.",
            [],
            ["If “warned” is ticked", "Hush."],
            ["If the warned is set", "> Hush."],
        ),
        (
            "check d6 > 3\n  failure\n    tolls += 1",
            ["Check d6 is more than 3.", "Failure", "Add 1 to the tolls."],
            [
                "Check whether d6 is more than 3.",
                *("Success", "Read on below.", "Failure", "Add 1 to “tolls”."),
            ],
            ["Check d6 is more than 3.", "Failure", "Add 1 to the tolls."],
        ),
        (
            'option "Wait." if tolls > 1',
            ["Choose one:", "Wait", "only if the tolls is more than 1", "Nothing happens."],
            ["Wait.", "only if “tolls” is more than 1", "Read on below."],
            ['Option "Wait."', "if the tolls is more than 1"],
        ),
    ],
)
def test_each_style_has_its_own_words(block, card, book, diff):
    header = "story tale\n  flag warned\n  counter tolls from 0 to 3\n  chapter quay\n"
    compilation = with_market(header + indent(dedent(block), "    "))
    assert not compilation.diagnostics
    edition = Edition(compilation.graph)
    story = edition.stories["tale"]

    def worded(style, notes=()):
        phrasing = Phrasing(edition, notes=notes)
        return list(texts(block_steps(story.chapters[0].body, phrasing, style)))

    assert worded(Style()) == card
    assert worded(BookStyle({"quay": "1"}), story.variables) == book
    assert worded(DiffStyle()) == diff
