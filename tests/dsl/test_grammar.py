"""The serialised parser that ships, beside one that Lark builds from the grammar."""

import random
import runpy
from pathlib import Path

import lark
import pytest

from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch, keywords, lark_parser
from questdeck_dsl.shapes import parse_tokens
from questdeck_dsl.tokens import Token, tokenize

GENERATOR = runpy.run_path(str(Path(__file__).parents[2] / "dsl/generate.py"))
SAMPLES = {"WORD": "x", "NUMBER": "1", "DICE": "d6", "STRING": '"x"'}


@pytest.fixture(scope="module")
def fresh():
    return GENERATOR["build_parser"]()


def test_the_shipped_parser_is_not_stale(fresh):
    shipped = (GENERATOR["PACKAGE"] / "parser.json").read_text(encoding="utf-8")
    assert shipped.split("\n") == GENERATOR["serialise"](fresh).split("\n"), "Run `make docs`."


def derived(rng, rules, symbol, depth=0):
    """The terminals of a random line. Deep down, short alternatives are taken so that it ends."""
    if symbol not in rules:
        return [symbol]
    choices = rules[symbol]
    if rng.random() < depth / 6:
        shortest = min(map(len, choices))
        choices = [each for each in choices if len(each) == shortest]
    return [leaf for each in rng.choice(choices) for leaf in derived(rng, rules, each, depth + 1)]


def random_lines(parser, rng):
    rules = {}
    for rule in parser.rules:
        rules.setdefault(rule.origin.name, []).append([each.name for each in rule.expansion])
    for start in GENERATOR["STARTS"]:
        for alternative in rules[start] * 10 + rules[start][:3] * 40:
            yield start, [leaf for each in alternative for leaf in derived(rng, rules, each)]


def outcome(parser, start, terminals):
    """The tree, or the position of the terminal that is refused."""
    line = parser.parse_interactive(start=start)
    for at, terminal in enumerate([*terminals, "$END"]):
        try:
            tree = line.feed_token(lark.Token(terminal, terminal))
        except lark.UnexpectedToken:
            return at
    return tree


def test_the_shipped_parser_gives_the_trees_and_faults_of_a_fresh_one(fresh):
    rng, refused = random.Random(1), 0
    every_terminal = sorted([*keywords().values(), *SAMPLES])
    for start, terminals in random_lines(fresh, rng):
        if rng.random() < 0.3:
            terminals[rng.randrange(len(terminals))] = rng.choice(every_terminal)
        expected = outcome(fresh, start, terminals)
        assert outcome(lark_parser(), start, terminals) == expected
        refused += isinstance(expected, int)
    assert refused > 100


def classes_in(value):
    if isinstance(value, syntax.Node):
        yield type(value)
        value = tuple(getattr(value, name) for name in value.__struct_fields__[1:])
    for item in value if isinstance(value, tuple) else ():
        yield from classes_in(item)


def test_the_grammar_builds_every_class_of_node_and_no_other(fresh):
    spelling = {terminal: text for text, terminal in keywords().items()} | SAMPLES
    built = set()
    for start, terminals in random_lines(fresh, random.Random(2)):
        tokens = [
            Token(each if each in SAMPLES else "WORD", spelling[each], Span("", 1, at, at + 1))
            for at, each in enumerate(terminals)
        ]
        if not isinstance(node := parse_tokens(tokens, start), Mismatch):
            built.update(classes_in(node))
    classes = {*syntax.Node.__subclasses__(), *syntax.Line.__subclasses__()} - {syntax.Line}
    made_elsewhere = {syntax.Broken, syntax.Prose, syntax.Comment, syntax.Template, syntax.Plural}
    made_elsewhere |= {syntax.Alternatives, syntax.Styled, syntax.Icon}
    made_elsewhere |= {syntax.Otherwise, syntax.AtRandom}
    assert built == classes - made_elsewhere


def test_a_line_is_cut_up_alike_whether_or_not_it_is_all_ascii():
    def cut(text, naming):
        try:
            tokens = tokenize(text, Span("", 1, 1, 1), naming)
        except Fault as fault:
            return fault.diagnostic.message, fault.diagnostic.span.column
        return [(each.kind, each.text.rstrip(), each.span.column) for each in tokens]

    rng = random.Random(1)
    pieces = [
        *map(chr, range(32, 127)),
        "\t",
        "\x1c",
        *["d6", "'s", '"a"', "2", "-", " ", "b"] * 20,
    ]
    for _ in range(3000):
        text, naming = "".join(rng.choices(pieces, k=6)), rng.choice([0, 2])
        assert cut(text, naming) == cut(text + "\xa0", naming), text
