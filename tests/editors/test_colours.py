"""The Pygments lexer and the TextMate grammar colour the same words in the same way."""

import json
import re
import subprocess
from itertools import groupby
from pathlib import Path

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename

from questdeck_dsl.advice import CORE_FORMS, RULESET_FORMS

ROOT = Path(__file__).parents[2]

# Each coloured stretch is written `«sort text»`.
SAMPLES = [
    '«keyword story» «name 2-b» «text "The #1 Bus"»  «comment # why»',
    "  «keyword Chapter» «name żółw»",
    "  «keyword counter» n «keyword from» -«number 2» «keyword to» «number 3» = «number 1»",
    '  «keyword option» «text "Pay »{n + «number 1»«text : coin|coins»}«text "» «keyword if» n',
    '  «keyword option» «text "A »«escape \\"»«text b"» «keyword if» «keyword not» or-else',
    "  «keyword option» «text “Don’t”» «keyword if» «constant true»",
    '  «keyword option» «text "Never closed»\n  «keyword goto» «name 2»',
    '  > «text "If" # 3 »«escape {{»«text x»«escape }}»{n}\n  «keyword end» «constant failed»',
    "  «keyword check» «number 2d6» + d6x >= «number 5»",
    "  value += «number d6»-«number 1»",
    "  setting-sun = iffy",
    "  end the turn",
    "  «keyword scene» «name pay»\n  «keyword constant» toll = «number 3»\n  «keyword otherwise»",
    '  «keyword option» «text "Ask"» «keyword once called» plea «keyword if visited» mill',
    '  «text "Ada"» > «text Hush.»\n  «keyword and» > {«keyword in a cycle»«text : a|»{n}«text }»',
    "  «field zone»: «type optional» «type number» = «number 2»",
    '«keyword weapon» «name rusty-sword» «text "Rusty Sword"»',
    "«keyword replace action» draw <n: «type number»> cards",
    "  «keyword for each» card in your hand «keyword where» card's worth > «number 1»",
]
MARK = re.compile("«(\\w+) ([^»]*)»")
PYGMENTS = {
    "Keyword.Type": "type",
    "Keyword": "keyword",
    "Name.Class": "name",
    "Name.Attribute": "field",
    "Name.Constant": "constant",
    "Literal.String.Interpol": "",
    "Literal.String.Escape": "escape",
    "Literal.String": "text",
    "Literal.Number": "number",
    "Comment": "comment",
}
TEXTMATE = {
    "support.type": "type",
    "keyword.control": "keyword",
    "storage": "keyword",
    "entity.name": "name",
    "variable.other.property": "field",
    "constant.language": "constant",
    "constant.character": "escape",
    "string": "text",
    "markup.quote": "text",
    "constant.numeric": "number",
    "comment": "comment",
}


def sort_of(name, sorts):
    return next((sort for start, sort in sorts.items() if name.startswith(start)), "")


def letters(pieces):
    """Each run of one sort, without its spaces, which have no colour to see."""
    coloured = [(sort, each) for text, sort in pieces for each in text if not each.isspace()]
    runs = groupby(coloured, key=lambda pair: pair[0])
    return [(sort, "".join(each for _, each in run)) for sort, run in runs]


def by_pygments(texts):
    lexer = get_lexer_by_name("quest")
    return [
        letters((text, sort_of(".".join(kind), PYGMENTS)) for kind, text in lexer.get_tokens(each))
        for each in texts
    ]


@pytest.fixture
def by_textmate(extension):
    def by_textmate(texts):
        command = ["node", Path(__file__).with_name("tokenize.js")]
        output = subprocess.check_output(command, input=json.dumps(texts).encode(), cwd=extension)
        return [
            letters((text, sort_of(scopes[-1], TEXTMATE)) for text, scopes in tokens)
            for tokens in json.loads(output)
        ]

    return by_textmate


@pytest.fixture(params=["pygments", "textmate"])
def colour(request):
    return by_pygments if request.param == "pygments" else request.getfixturevalue("by_textmate")


def test_samples(colour):
    found = colour([MARK.sub(r"\2", sample) for sample in SAMPLES])
    for sample, runs in zip(SAMPLES, found, strict=True):
        pieces = re.findall(f"{MARK.pattern}|([^«]+)", sample)
        assert runs == letters((text or plain, sort) for sort, text, plain in pieces)


def test_every_line_that_the_parser_describes_opens_with_a_keyword(colour):
    forms = [f"  {form.partition('`')[0]}" for form in (CORE_FORMS | RULESET_FORMS).values()]
    for form, runs in zip(forms, colour(forms), strict=True):
        assert runs[0][0] == "keyword", form


def test_both_agree_on_real_files(by_textmate):
    patterns = ("tests/cases/*.quest", "content/examples/*.quest", "content/*/rules/*.quest")
    files = [file for pattern in patterns for file in sorted(ROOT.glob(pattern))]
    texts = [file.read_text(encoding="utf-8") for file in files]
    for file, ours, theirs in zip(files, by_pygments(texts), by_textmate(texts), strict=True):
        assert ours == theirs, file


def test_pygments_knows_the_ending_and_loses_no_text():
    text = 'story "\n  > {a\n  ?! \\ }\n'
    tokens = list(get_lexer_for_filename("a.quest").get_tokens(text))
    assert "".join(piece for _, piece in tokens) == text
    assert not any("Error" in kind for kind, _ in tokens)
