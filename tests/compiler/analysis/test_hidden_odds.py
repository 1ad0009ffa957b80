"""Odds with shuffles and secrets, and past the limits. Each fraction was worked out by hand."""

import json
from fractions import Fraction
from textwrap import dedent, indent

import pytest
from click.testing import CliRunner
from rulesets import compile_files

from questdeck.commands.odds import command as odds_command
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.odds.figures import Bounds
from questdeck_compiler.analysis.odds.rehearsal import ruled_odds
from questdeck_compiler.analysis.odds.standalone import story_odds
from questdeck_compiler.analysis.queries.claims import false_claims
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_runtime.errors import RuleError

BOOTH = """\
ruleset booth
  players: 2 to 2
kind card
  pips: number
kind token is a card
  own back
hidden zone deck of card
hidden zone box of card
zone row of card
extend kind player
  private zone hand of card
hidden variable secret: number
hidden variable hint: number
counter gauge from 0 to 1
card one "One"
  pips: 1
card two "Two"
  pips: 2
card three "Three"
  pips: 3
token coin "Coin"
  pips: 0
card blank "Blank"
  pips: 9
  copies: 30
define the three: list of card = (one, two, three)
action dither
  hint = random (1, 1)
  dither
replace action set up the game
  shuffle the three into deck
  secret = random (numbers from 1 to 3)
"""
GUESS = 'pick n from (1, 2, 3) asking "Which?"\nif n == {}\n  end completed\nend failed'
SECRET, TOP = GUESS.format("secret"), GUESS.format("(top of deck)'s pips")
IS_ONE = "if {} is one\n  end completed\nend failed"
TOP_IS_ONE = IS_ONE.format("(top of deck)")
HINTS = """\
repeat
  choose "Listen?"
  option "Listen"
    hint = random (secret, secret, 1, 2, 3)
    > You hear {hint}.
  option "Guess"
    stop repeating
"""


def story_text(body, head=""):
    return f"use booth\nstory tale\n{head}  chapter start\n{indent(dedent(body), '    ')}\n"


def graph_of(body, head=""):
    compilation = compile_files({"booth.quest": BOOTH, "tale.quest": story_text(body, head)})
    assert not compilation.diagnostics
    return compilation.graph


def completed(body, **options):
    graph = graph_of(body)
    return ruled_odds(graph, graph.stories[0], **options)[0]["completed"]


CASES = {
    "the top card": (TOP_IS_ONE, "1/3 1/3 1/3"),
    "the bottom card": (IS_ONE.format("(last of deck)"), "1/3 1/3 1/3"),
    "two draws": (
        "move top 2 of deck to row\nif one is in row\n  end completed\nend failed",
        "2/3 2/3 2/3",
    ),
    "copies": ("shuffle copies of blank into deck\n" + TOP_IS_ONE, "1/33 1/33 1/33"),
    "a shuffle in a loop": (
        "if (top of deck) is one\n  end completed\ncheck d2 == 1\n  success\n    end failed\n"
        "shuffle deck\ngoto start",
        "1/2 1/2 1/2",
    ),
    "a card slipped in": (
        "move one to row\nshuffle copies of blank into deck\n"
        "move one to position (random (1, 2, 20)) of deck\n" + TOP_IS_ONE,
        "1/3 1/3 1/3",
    ),
    # One lies second of three, and comes to the top if Two was above it.
    "a card taken from around one slipped in": (
        "move one to row\nmove one to position 2 of deck\nremove two\n" + TOP_IS_ONE,
        "1/2 1/2 1/2",
    ),
    "a rule that never ends": (
        "if (top of deck) is two\n  dither\n" + TOP_IS_ONE,
        "1/3 1/3 1/3",
    ),
    "a hidden variable": (SECRET, "1/3 1/3 1/3"),
    "a hidden local": ("let cup = random (1, 1, 2)\n" + GUESS.format("cup"), "2/3 0 1/3"),
    "a roll for a hidden variable": ("secret = d3\n" + SECRET, "1/3 1/3 1/3"),
    "a roll, which is seen": ("let cup = d3\n" + GUESS.format("cup"), "1 0 1/3"),
    "a card that a rule has looked at": (
        "secret = (top of deck)'s pips\n" + TOP,
        "1/3 1/3 1/3",
    ),
    "a card drawn face up": ("move top of deck to row\n" + TOP, "1/2 0 1/3"),
    "a card drawn face down": ("move top of deck to box\n" + TOP, "1/3 1/3 1/3"),
    "a card in your hand": ("move top of deck to (first of players)'s hand\n" + TOP, "1/2 0 1/3"),
    "a card in another's hand": (
        "move top of deck to (last of players)'s hand\n" + TOP,
        "1/3 1/3 1/3",
    ),
    "a card shown": ("show top of deck to first of players\n" + TOP, "1 0 1/3"),
    "a named card shown where it lies": ("show one to first of players\n" + TOP, "2/3 0 1/3"),
    "words in a cycle, in a loop": (
        'choose "{in a cycle: Tick|Tock}, {in a cycle: a|b|c}?"\n'
        'option "Stay"\n  goto start\noption "Guess"\n' + SECRET,
        "1/3 0 1/3",
    ),
    "a secret that a cycle tells in its third round": (
        'choose "{in a cycle: No|No|{secret}}?"\n'
        'option "Stay"\n  goto start\noption "Guess"\n' + SECRET,
        "1 0 1/3",
    ),
    "a card remembered": (
        "turn top of deck face up\n> It is {top of deck}.\nturn top of deck face down\n" + TOP,
        "1 0 1/3",
    ),
    "a shuffle in the open": (
        "shuffle the three into row\n" + GUESS.format("(top of row)'s pips"),
        "1 0 1/3",
    ),
    # The coin's back shows on top one time in four; otherwise One is there one time in three.
    "backs that differ": (
        'shuffle coin into deck\npick n from (0, 1) asking "Which?"\n'
        "if n == (top of deck)'s pips\n  end completed\nend failed",
        "1/2 0 1/4",
    ),
    "a pick among face-down cards": (
        'pick taken from cards in deck asking "Which?"\n' + IS_ONE.format("taken"),
        "1/3 1/3 1/3",
    ),
    "a top card that only prose reads": ("> {(top of deck)'s pips} pips.\n" + TOP, "1 0 1/3"),
    "a secret in the prompt": (SECRET.replace("Which?", "Say {secret}."), "1 0 1/3"),
    "a secret in what is on offer": (
        'choose\noption "Wait"\noption "Cough" if secret == 1\n' + SECRET,
        "2/3 0 1/3",
    ),
    "a secret in a counter that no rule reads": (
        "if secret == 1\n  gauge += 1\n" + SECRET,
        "2/3 0 1/3",
    ),
    "a hint that only prose shows": (
        'hint = random (secret, secret, 1, 2, 3)\nchoose\noption "Listen"\n> {hint}.\n' + SECRET,
        "3/5 1/5 1/3",
    ),
    "a second try": (
        'pick m from (1, 2, 3) asking "First?"\nif m == secret\n  end completed\n' + SECRET,
        "2/3 1/3 5/9",
    ),
    # Each round is won 1/3 and lost 1/3 of the time.
    "a belief that recurs": (
        'secret = random (1, 2, 3)\npick n from (1, 2, 3) asking "Which?"\nif n == secret\n'
        "  end completed\ncheck d2 == 1\n  success\n    goto start\nend failed",
        "1/2 1/2 1/2",
    ),
    # Two picks pause the play and one does not, which the seat cannot notice.
    "unseen luck of unequal length": (
        "repeat while secret == 3\n  hint = random (1, 2)\n  secret = random (1, 3)\n" + SECRET,
        "2/3 0 1/3",
    ),
    "the cups and the host": (
        'pick m from (1, 2, 3) asking "First?"\n'
        "hint = random ((1, 2, 3) where it != m and it != secret)\n> Not {hint}.\n" + SECRET,
        "2/3 0 1/3",
    ),
    "the one seat that decides": (
        "move top of deck to (first of players)'s hand\nas last of players\n" + indent(TOP, "  "),
        "1/3 1/3 1/3",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_best_worst_and_random(case):
    body, expected = CASES[case]
    assert list(completed(body).by_player().values()) == list(map(Fraction, expected.split()))


def test_the_odds_say_whose_seat_it_is_when_several_decide():
    graph = graph_of('choose\noption "Go"\nas last of players\n' + indent(SECRET, "  "))
    assert "Player 1 makes every choice" in " ".join(ruled_odds(graph, graph.stories[0])[1])


def test_a_rehearsal_that_can_fail_has_no_odds():
    with pytest.raises(RuleError, match="divides by zero"):
        completed("hint = remainder of 6 divided by (secret - 1)\nend ended")


def test_endless_beliefs_leave_best_bounded_and_random_exact():
    found = completed(HINTS + SECRET, limits=Limits(work=60_000))
    assert found.random == Fraction(1, 3)
    # One hint is right 3 times in 5, and no number of them is certain.
    assert Fraction(3, 5) <= found.best.low < found.best.high == 1


def test_a_long_deck_in_the_open_leaves_random_exact():
    body = "shuffle ((copies of blank) + the three) into row\n" + GUESS.format(
        "(top of row)'s pips"
    )
    assert completed(body, limits=Limits(work=60_000)).random == Fraction(1, 33)


def test_an_estimate_is_seeded_and_never_peeks():
    body = "let all = (numbers from 1 to 12) in random order\n" + SECRET
    found = completed(body, limits=Limits(work=800_000), estimate=True)
    assert found == completed(body, limits=Limits(work=800_000), estimate=True)
    for figure in found.by_player().values():
        assert figure.low <= Fraction(1, 3) <= figure.high
        assert abs(figure.estimate.share - 1 / 3) < figure.estimate.high - figure.estimate.low < 0.1


WIDE = """\
story wide
  chapter one
    option "Walk"
      check d4 > 1
        success
          end completed
      end failed
    option "Leap"
      check 10d200 > 1005
        success
          end completed
      end failed
"""


def test_a_story_alone_has_bounds_and_an_estimate_of_a_learnt_strategy():
    (story,) = compile_files({"wide.quest": WIDE}).graph.stories
    table = story_odds(story, Limits(work=400_000, dice=1_000), estimate=True)
    best, worst, random = table["completed"].by_player().values()
    assert (best.low, best.high, random.low, random.high) == tuple(
        map(Fraction, ("3/4", "1", "3/8", "7/8"))
    )
    for figure, truth in ((best, 3 / 4), (worst, 1 / 2), (random, 5 / 8)):
        assert abs(figure.estimate.share - truth) < 0.06
    assert not isinstance(table["ended"].best, Bounds)


@pytest.mark.parametrize(
    ("claim", "codes"),
    [
        ("at least 75%", []),
        ("at most 74%", ["false-claim"]),
        ("at least 76%", ["unknown"]),
        ("at most 99%", ["unknown"]),
    ],
)
def test_a_claim_is_judged_by_the_bounds_alone(claim, codes):
    text = WIDE.replace("  chapter", f"  chance of completed {claim}\n  chapter")
    graph = compile_files({"wide.quest": text}).graph
    found = false_claims(graph.stories[0], Setting(graph, None, Limits(dice=1_000)))
    assert [each.code for each in found] == codes


def test_the_command_marks_what_is_not_exact(tmp_path, monkeypatch):
    monkeypatch.setattr("questdeck.commands.odds.DEFAULT_LIMITS", Limits(work=100_000, dice=1_000))
    (tmp_path / "wide.quest").write_text(WIDE)
    result = CliRunner().invoke(odds_command, [str(tmp_path), "--format", "json"])
    outcomes = json.loads(result.stdout)["stories"][0]["outcomes"]
    assert outcomes["ended"] == {"best": "0", "worst": "0", "random": "0"}
    assert outcomes["completed"].keys() == {"bounds", "estimates"}
    assert outcomes["completed"]["bounds"]["best"]["low"] == "3/4"
    assert outcomes["completed"]["estimates"]["best"]["strategy"] == "learnt"
    text = CliRunner().invoke(odds_command, [str(tmp_path)]).stdout
    assert all(words in text for words in ("proved 75.0% to 100%", "estimate", "honest strategy"))
