"""Each kind of wording that a card's text must get right, and the warning where it cannot."""

import re
from textwrap import dedent, indent

import pytest
from rulesets import with_market

from questdeck_compiler.check.internal_names import internal_names
from questdeck_compiler.english import card_text
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled
from questdeck_runtime.simulation.fingerprint import fingerprint
from questdeck_site.catalogue import Catalogue

RULES = """
flag dusk, fair-day

extend kind ware
  fragile: yes or no = no
  counter uses from 0 to 9

extend kind player
  value flying = no

moment your turn begins
  says "At the start of your turn"
moment rubbed
  says "Rub"
moment you reach <spot: stall>
  says "When you reach the {spot}"
moment you rob <victim: player>
  says "When you rob someone"
moment you wear <colour: suit>

define you can fly: yes or no
  says "ignore borders"
  answer your flying
define the fair is on: yes or no
  says "the fair is open"
  answer fair-day
define <someone: player> is home: yes or no
  says "{someone} is at their stall"
  answer someone's place is gate
define you hold a <wanted: suit>: yes or no
  says "you hold a {wanted} ware"
  answer any (your hand where its suit is wanted)
define the bearer of <card: thing>: text = ("this card" if card is a charm else "you")

action bless by <n: number>
  says "{the bearer of this} gets +{n} luck."
action tax <someone: player>
  says "Halve {someone}'s coins. Give {someone} wares."
action drop <card: ware>
  says "Drop {card}."
action spoil <card: ware>
  says "Spoil {card}."
action wear out <card: ware>
  if card's fragile
    drop card
  elif card is a charm
    spoil card
action browse
  option "Rub {card}" for each card in your shelf
    wear out card
    announce rubbed to card
"""


def compiled(body, kind="ware", more=""):
    card = f'{kind} toy "Toy"\n' + indent(dedent(body).strip(), "  ")
    compilation = with_market(f"{RULES}\n{card}\n{dedent(more)}")
    assert not compilation.diagnostics
    return compilation


def printed(*arguments, **options):
    return " / ".join(map(str.strip, card_text(compiled(*arguments, **options).graph, "toy")))


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("you is home", "you are at your stall"),
        ("not you is home", "you are not at your stall"),
        ("(first of players) is home", "the first of players is at their stall"),
        ("fair-day", "the fair is open"),
        ("not fair-day", "the fair is not open"),
        ("your flying", "you are flying"),
        ("your coins >= 1", "you have at least 1 coin"),
        ("not count of your hand < 3", "you have at least 3 cards in your hand"),
        ("you hold a red or you hold a blue", "you hold a red ware or a blue ware"),
        ("any (your hand where its spoilt)", "a ware from your hand is spoilt"),
        ("any (discards where its spoilt)", "one of the discards is spoilt"),
        ("not any (discards where its spoilt)", "none of the discards is spoilt"),
    ],
)
def test_conditions(test, words):
    assert printed(f"when sold if {test}\n  draw 1 ware") == f"When sold, if {words}: Draw 1 ware."


@pytest.mark.parametrize(
    ("when", "heading"),
    [
        ("you reach a spot", "When you reach a stall"),
        ("you wear a colour", "When you wear a suit"),
        ("you buy a prize if prize is silk and spoilt", "When you buy Silk, if this is spoilt"),
        ("you buy a prize if prize is in (silk, apple)", "When you buy Silk or Apple"),
        ("you buy a prize if prize is not this", "When you buy a ware other than this"),
        ("you buy a prize if prize's suit is red", "When you buy a ware whose suit is red"),
        (
            "you buy a prize if prize is silk or spoilt",
            "When you buy a ware, if that ware is Silk or this is spoilt",
        ),
        ("you rob you", "When you rob someone, if the victim is you"),
    ],
)
def test_headings(when, heading):
    assert printed(f"when {when}\n  draw 1 ware") == f"{heading}: Draw 1 ware."


@pytest.mark.parametrize(
    ("kind", "line", "words"),
    [
        ("ware", "bless by 2", "You get +2 luck."),
        ("charm", "bless by -2", "This card gets -2 luck."),
        ("ware", "tax you", "Halve your coins. Give you wares."),
        ("ware", "your place = random exits of well", "Move to a random stall one step from Well."),
    ],
)
def test_whose_value_changes_and_which_way(kind, line, words):
    assert printed(f"when sold\n  {line}", kind) == f"When sold: {words}"


ONCE = "when sold if uses == 0\n  uses = 1\n  draw 1 ware\nwhen your turn begins\n  uses = 0"


def test_once_a_turn():
    assert printed(ONCE) == "When sold, once a turn: Draw 1 ware."
    with_flag = ONCE.replace("uses == 0", "not spoilt").replace("uses = 1", "set spoilt")
    assert printed(with_flag.replace("uses = 0", "clear spoilt")) == printed(ONCE)


@pytest.mark.parametrize(
    "body",
    [
        ONCE.replace("your turn begins", "rubbed"),
        ONCE.replace("begins", "begins if spoilt"),
        ONCE.replace("uses = 1", "uses = 0"),
        ONCE.replace("draw 1 ware", "draw uses wares"),
    ],
)
def test_what_only_looks_like_once_a_turn_is_printed_in_full(body):
    assert "once" not in printed(body) and "Its uses becomes 0." in printed(body)


def test_counting_up_to_a_goal():
    assert printed("when sold\n  uses += 1\n  if uses >= 3\n    uses = 0\n    draw 1 ware") == (
        "When sold: / Put 1 counter on this. /"
        " If this has at least 3 counters: Remove all counters from this. Draw 1 ware."
    )


def test_picking_if_there_is_anything_to_pick():
    body = "when sold\n  pick c from your hand\n  if c is not nothing\n    drop c"
    assert printed(body) == "When sold: Choose a ware from your hand, if you can. Drop that ware."


def test_a_choice_among_nothing_and_a_phrase_that_says_itself_still_print():
    body = "when sold\n  drop random (empty list of ware)\n  draw the echo wares"
    echo = 'define the echo: number\n  says "{the echo}"\n  answer 1'
    assert printed(body, more=echo).endswith("Draw the echo wares.")


def test_two_picks_are_told_apart():
    body = "when sold\n  pick gift from deck\n  pick c from your hand\n  drop gift\n  spoil c"
    assert printed(body).endswith(
        "deck (the gift). Choose a ware from your hand. Drop the gift. Spoil that ware."
    )


@pytest.mark.parametrize(
    ("kind", "values", "cost"),
    [("ware", "", ""), ("charm", "", "Spoil this. "), ("charm", "fragile: yes\n", "Drop this. ")],
)
def test_what_using_a_card_does_to_it(kind, values, cost):
    assert printed(f"{values}when rubbed\n  draw 1 ware", kind) == f"Rub: {cost}Draw 1 ware."
    assert printed(f'{values}when rubbed\n  says "Wish."', kind) == f"Rub: {cost}Wish."


def test_a_cost_that_one_way_of_use_lacks_is_not_printed():
    free = 'action beg\n  option "{card}" for each card in deck\n    announce rubbed to card'
    assert printed("when rubbed\n  draw 1 ware", "charm", free) == "Rub: Draw 1 ware."


def test_a_keyword_has_its_reminder_once():
    body = "while in play\n  set your flying\nwhile spoilt\n  set your flying"
    assert printed(body) == "Flying (ignore borders). / While this is spoilt: Flying."


def test_giving_a_field_words_outdates_no_report_unless_a_line_runs_them():
    def digest(answer, body="worth: 2"):
        words = f'define night falls: yes or no\n  says "it is dark"\n  answer {answer}'
        return fingerprint(compiled(body, more=words if answer else "").graph, None)

    assert digest("dusk") == digest(None)
    reads = "when sold if night falls\n  draw 1 ware"
    assert digest("dusk", reads) != digest("fair-day", reads)


def test_rules_that_name_a_card_are_quoted_on_it():
    rules = """
        ware toy-box "Toy Box"
        rule T-1 "The Toy"
          > It cannot be sold.
        rule T-2 "Gifts"
          > Gifts are free. The Toy is a gift. The Toy Box is not.
          define the gifts: list of ware = (toy, toy-box)
        rule T-3 "Manners"
          > Toy with nobody.
    """
    assert printed("worth: 2", more=rules) == "It cannot be sold. The Toy is a gift."


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("when sold if dusk\n  draw 1 ware", "the flag `dusk`"),
        ("while not dusk\n  your luck += 1", "the flag `dusk`"),
        ("when sold\n  set dusk", "the flag `dusk`"),
        ("when sold\n  uses = 4", "the name `uses`"),
        ("when sold\n  let n = d6\n  draw n wares", "the name `n`"),
        ('when sold\n  says "Draw d6 wares."\n  let n = d6\n  draw n wares', None),
        ("when sold if fair-day\n  browse", None),
        (ONCE, None),
    ],
)
def test_check_warns_of_an_internal_name(body, name):
    found = [each.message.partition(":")[0] for each in internal_names(compiled(body))]
    assert found == ([f"Toy would print {name}"] if name else [])


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        (
            "neverland",
            {
                "never-tired": "once a turn",
                "treasure-map": "Spend an action. Discard this.",
                "grappling-iron": "Use: Exhaust this.",
                "short-cut": "Use: Discard this.",
            },
        ),
        (
            "ooo",
            {
                "kitten": "Wizard Battle: If Kitten",
                "fencing-instructor": "This card gets +2 Resistance.",
                "whetstone-named-gary": "You get +2 Capacity.",
                "bar-of-soap": "That side gets -3 Resistance.",
                "devils-advocate": "You get -1 Resistance.",
                "squeaky-mace": "Your opponent gets -1 Capacity.",
            },
        ),
    ],
)
def test_the_bundled_games_read_as_english(game, expected):
    compilation = compile_project(bundled(game), tests=False)
    assert list(internal_names(compilation)) == []
    texts = {entry.key: entry.text for entry in Catalogue(compilation.graph).entries}
    broken = r"\byou (is|has|gets)\b|\b(the|an?) (the|an?|that|your)\b|s's|tally|is not set|\+-|`"
    assert [text for text in texts.values() if re.search(broken, text, re.I)] == []
    assert {key: words for key, words in expected.items() if words not in texts[key]} == {}
