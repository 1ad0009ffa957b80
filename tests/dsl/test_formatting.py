import re
from pathlib import Path

import pytest
from random_stories import RandomStory
from untidy import untidy

from questdeck_dsl import formatting
from questdeck_dsl.formatting import format_file, format_source
from questdeck_dsl.parser import declared_kinds, parse
from questdeck_dsl.source import SourceFile

ROOT = Path(__file__).parents[2]
CHAPTER = "story s\n  chapter 1\n    {}\n"


def source(text):
    return SourceFile("a.quest", "a.quest", text)


def comments(text):
    return [comment.text for comment in parse(source(text)).comments]


def prose(text):
    return re.findall(r"^\s*>[^\S\n]*(.*?)[^\S\n]*$", text, flags=re.M)


def assert_faithful(text):
    result = format_file(source(text))
    assert result.safe and not result.faults, text
    assert comments(result.text) == comments(text)
    assert prose(result.text) == prose(text)
    assert format_source(result.text) == result.text


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("n=2d4-a*-b+( 1 )", "n = 2d4 - a * -b + (1)"),
        ("n  -=  5-3", "n -= 5 - 3"),
        ("n = a-b", "n = a-b"),
        ("n = a -b", "n = a - b"),
        ("n = - 4", "n = -4"),
        ("expect- a<(- 1)", "expect -a < (-1)"),
        ("gain  -1 points", "gain -1 points"),
        ("goto   2-b", "goto 2-b"),
        ("goto d6-1", "goto d6-1"),
        ("Goto Harbour", "goto Harbour"),
        ("If=3", "If = 3"),
        ("expect(a<b)and(c>=d)", "expect (a < b) and (c >= d)"),
        ("discard a ,b,c", "discard a, b, c"),
        ("n = (the foe)’s  level", "n = (the foe)'s level"),
        ("option“Don’t  wait, {n+1}”if n>0", 'option "Don’t  wait, {n+1}" if n > 0'),
        ('option "The #1 \\"bus\\""#late', 'option "The #1 \\"bus\\""  #late'),
        (">Two  spaces,{n+1} # and no comment  ", "> Two  spaces,{n+1} # and no comment"),
        (">  ", ">"),
        ("author :A.  N. Other,jr # kept", "author: A.  N. Other,jr  # kept"),
        ("tags:a,b", "tags: a, b"),
        ("set  cafe\u0301", "set cafe\u0301"),
    ],
)
def test_a_statement_is_spaced(typed, tidy):
    assert format_source(CHAPTER.format(typed)) == CHAPTER.format(tidy)


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("action draw< n :number >cards :number", "action draw <n: number> cards: number"),
        ("define <a:x> wins:yes or no=a<3", "define <a: x> wins: yes or no = a < 3"),
        ("counter n from - 2 to 3=-1", "counter n from -2 to 3 = -1"),
        ("flag 1-a,2-b", "flag 1-a, 2-b"),
    ],
)
def test_a_declaration_is_spaced(typed, tidy):
    assert format_source(typed) == tidy + "\n"


def test_blocks_comments_and_empty_lines():
    typed = (
        "\n\nuse x\n# About s.\nstory s\n\tflag a\n\tchapter 1\n# Before.\n\t\tgoto 2\n"
        "\t\t# Closes 1.\n\t# About 2.\n\tchapter 2\n\n \n\n\t\tend ended\n\t\t# Last."
    )
    assert format_source(typed) == (
        "use x\n\n# About s.\nstory s\n  flag a\n\n  chapter 1\n    # Before.\n    goto 2\n"
        "    # Closes 1.\n\n  # About 2.\n  chapter 2\n\n    end ended\n    # Last.\n"
    )


@pytest.mark.parametrize(("typed", "tidy"), [("", ""), (" \n\n", ""), ("  # Only", "# Only\n")])
def test_a_file_without_code(typed, tidy):
    assert format_source(typed) == tidy


def test_an_editors_mark_and_line_ends_stay():
    assert format_source("\ufeffkind  a\r\n\tb:text\r\n") == "\ufeffkind a\r\n  b: text\r\n"


def test_a_kind_from_another_file_outranks_a_keyword():
    assert format_source("Flag  red", {"Flag"}) == "Flag red\n"
    assert format_source("Flag  red") == "flag red\n"


def test_text_with_a_syntax_error_is_left_alone():
    text = 'story  s\r\n\tchapter 1 "Open\r\n'
    assert format_source(text) == text


@pytest.mark.parametrize("wrong", ["flag b  # why\n", "flag a\n", "flag (\n"])
def test_a_result_that_says_something_else_is_thrown_away(monkeypatch, wrong):
    monkeypatch.setattr(formatting, "format_lines", lambda *_: wrong)
    assert format_source("flag  a # why") == "flag  a # why"


@pytest.mark.parametrize("folder", ["content", "compiler"])
def test_bundled_files_are_tidy_and_come_back_from_any_spacing(folder):
    files = sorted((ROOT / folder).rglob("*.quest"))
    assert files
    for seed, file in enumerate(files):
        text = file.read_text(encoding="utf-8")
        assert format_source(untidy(text, seed, comments=False)) == text, file


def test_every_case_keeps_its_words_or_is_left_alone():
    formatted = 0
    for seed, file in enumerate(sorted((ROOT / "tests/cases").glob("*.quest"))):
        text = file.read_text(encoding="utf-8")
        if parse(source(text), declared_kinds(source(text))).diagnostics:
            assert format_source(text) == text
        else:
            assert_faithful(text)
            assert_faithful(untidy(format_source(text), seed))
            formatted += 1
    assert formatted > 50


def test_random_stories_keep_their_words():
    for seed in range(60):
        assert_faithful(untidy(RandomStory(seed).text, seed))
