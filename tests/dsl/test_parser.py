import re
from textwrap import dedent
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rulesets import MARKET, compile_files

from questdeck_dsl import syntax
from questdeck_dsl.parser import _TEMPLATED_LINES, parse
from questdeck_dsl.source import SourceFile


def parsed(text):
    return parse(SourceFile("a.quest", "a.quest", dedent(text).lstrip("\n")))


def in_chapter(line):
    return f"story s\n  flag lit\n  counter n from 0 to 9\n  chapter 1\n    {line}\n    end ended\n"


def test_the_tree_keeps_comments_and_spans():
    module = parsed("""
        # first
        story s  # second
          chapter 1
            > Room #3 costs {n + 1}.
    """)
    assert [(c.span.line, c.span.column, c.text) for c in module.comments] == [
        (1, 1, "# first"),
        (2, 10, "# second"),
    ]
    words, value, stop = module.lines[0].body[0].body[0].words.parts
    assert (words, stop) == ("Room #3 costs ", ".")
    assert isinstance(value, syntax.Binary)
    assert value.span == ("a.quest", 4, 22, 27)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("go to 1", "Did you mean `goto`?"),
        ("if n = 1\n      set lit", "write `==`"),
        ("if lit:\n      set lit", "Leave the colon out"),
        ("if lit AND lit\n      set lit", "small letters"),
        ("if lit && lit\n      set lit", "Write `and`"),
        ("if 1 < n < 3\n      set lit", "two values at a time"),
        ("set n = 2", "are for flags"),
        ("option Take it", '`option "Take it"`'),
        ("option Take it if lit", 'option "Pay the fare"'),
        ("The door creaks open", "needs `>`"),
        ("end", "`end completed`"),
        ("add 1 to n", "`n += 1`"),
        ("take 2 from n", "`n -= 2`"),
        ("set n to 3", "`n = 3`"),
        ("unset lit", "`clear lit`"),
        ("The End", "`end completed`"),
        ("n = 2D6", "`2d6`"),
        ("The door creaks open.", "Story text needs `>`"),
        ("n = 1.5", "Numbers are whole"),
        ("n = n-1", "`n - 1`"),
        ("n = 999999d999999", "fewer or smaller dice"),
        ("n = " + "(" * 100_000, "Split it"),
    ],
    ids=lambda value: value[:20],
)
def test_a_common_slip_gets_one_fault_with_its_own_advice(line, advice):
    (fault,) = compile_files({"a.quest": in_chapter(line)}).diagnostics
    assert fault.span.line == 5
    assert advice in fault.suggestion


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("story The Lost Key", '`story the-lost-key "The Lost Key"`'),
        ("story s\n  Chapter 1: The Door", '`chapter 1 "The Door"`'),
        ("story s\n  chapter 2 The Hall", '`chapter 2 "The Hall"`'),
        ("story s\n  flag has key", "`flag has-key`"),
        ("story s\n  counter gold = 5", "`counter gold from 0 to 99 = 5`"),
        ('story s\n  chapter 1\n    choice "Wait"\n      end ended', "write `option`"),
    ],
)
def test_advice_mends_the_writers_own_line(text, advice):
    (fault,) = parse(SourceFile("a.quest", "a.quest", text)).diagnostics
    assert advice in fault.suggestion


def test_every_class_of_line_is_in_the_closed_union():
    assert set(get_args(syntax.AnyLine)) == set(syntax.Line.__subclasses__())


def test_every_line_with_quoted_words_gets_a_template():
    lines = syntax.Line.__subclasses__()
    worded = {each for each in lines if "Template" in each.__annotations__.get("words", "")}
    assert worded == {*_TEMPLATED_LINES, syntax.Prose}


def test_endless_nesting_is_refused_once():
    nest = "".join(f"{'  ' * (depth + 2)}if lit\n" for depth in range(500))
    faults = compile_files({"a.quest": f"story s\n  flag lit\n  chapter 1\n{nest}"}).diagnostics
    assert [fault.code for fault in faults] == ["limit"]


PIECES = sorted(set(re.findall(r"[\w-]+|\S", MARKET + in_chapter("goto 1"))))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from([MARKET, in_chapter("n += d6")]), st.data())
def test_a_damaged_file_gives_messages_never_a_crash_or_the_parsers_own_words(text, data):
    parts = re.findall(r"[\w-]+|\s+|\S", text)
    for _ in range(data.draw(st.integers(1, 4))):
        position = data.draw(st.integers(0, len(parts) - 1))
        parts[position] = data.draw(st.sampled_from([*PIECES, "", "\n", "\t", "\n  "]))
    for fault in compile_files({"a.quest": "".join(parts)}).diagnostics:
        assert fault.suggestion
        assert not re.search(r"WORD|NUMBER|STRING|token|__ANON", fault.message + fault.suggestion)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("* Ask him", 'option "Ask him"'),
        ("+ + [Go on]", 'option "Go on"'),
        ("-> quay", "goto quay"),
        ("-> END", "end completed"),
        ("=== quay ===", "chapter quay"),
        ("~ n = 2", "`n = 2`"),
        ("VAR coins = 3", "counter coins from 0 to 100 = 3"),
        ("> It is {red|blue}.", "{in sequence: red|blue}"),
        ("> It is {&red|blue}.", "{in a cycle: red|blue}"),
        ("> It is {~red|blue}.", "{at random: red|blue}"),
    ],
)
def test_a_line_of_ink_is_answered_with_our_spelling(line, advice):
    (fault,) = parsed(in_chapter(line)).diagnostics
    assert advice in fault.suggestion
