"""Small random games, against an oracle that lists their plays with the interpreter alone.

`benchmarks/soundness.py` runs thousands more, and shrinks any that disagree.
"""

import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace
from random_games.comparison import MODES, Judge, Row
from random_games.generator import random_game
from random_games.shrinking import shrunk
from rulesets import compile_files

from questdeck_compiler.analysis.odds.figures import Bounds
from questdeck_dsl.diagnostics import Diagnostic, Span, Witness
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import walk

judge_by_seed = cache(lambda seed: Judge(random_game(seed)))
# Fewer for the modes that take longer. The oracle cannot list the game of seed 5.
GAMES = {"exact": 14, "directed": 4, "above": 14, "odds": 14, "bounds": 8}


@pytest.mark.parametrize("mode", MODES)
def test_the_analysis_agrees_with_the_oracle(mode):
    for seed in range(6, 6 + GAMES[mode]):
        assert not judge_by_seed(seed).disagreements(mode), f"seed {seed}"


@pytest.mark.parametrize(
    ("seed", "mode"),
    [
        *((seed, "above") for seed in (519, 700, 1726)),  # a story that may never be read
        (181, "exact"),  # a card whose field is set, but that stays in the box
        (449, "exact"),  # a claim that only another number in a setting could refute
        (485, "exact"),  # a card in a move that fails
        (1945, "above"),  # a witness through an option whose words fail
        (2679, "exact"),  # a wait that only a story played alone gets to
    ],
)
def test_games_with_rare_features(seed, mode):
    assert not Judge(random_game(seed, may_seal=False)).disagreements(mode)


@pytest.mark.parametrize(
    ("seed", "mode"),
    [
        (1262, "odds"),  # words in a cycle, in a loop with a hidden card
        (4913, "above"),  # a loop through a wait, after which the rules do not go on
    ],
)
def test_games_with_rare_loops(seed, mode):
    assert not Judge(random_game(seed)).disagreements(mode)


def test_a_claim_is_judged_inside_a_loop_that_is_all_at_once():
    assert not Judge(random_game(221)).disagreements("exact")


def test_the_games_use_every_statement_expression_and_phrase():
    missing = {*get_args(g.Statement | g.Expression), *BUILTINS, g.Claim, g.OddsClaim, g.Modifier}
    for seed in range(200):
        compilation = compile_files(random_game(seed))
        assert not compilation.diagnostics
        for node in walk(compilation.graph.layers[1:]):
            missing -= {type(node), isinstance(node, g.Builtin) and node.name}
        if not missing:
            break
    assert not missing


def test_the_oracle_knows_nothing_of_the_compiler():
    code = "import sys, random_games.expected, random_games.true_odds; print(*sys.modules)"
    support = Path(__file__).parents[2] / "support"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=support, text=True)
    assert "questdeck_runtime" in loaded and "questdeck_compiler" not in loaded


RULES = """
    ruleset r
      players: 1 to 1
    kind card
    card ace "Ace"
    card two "Two"
    card six "Six"
    hidden zone deck of card
    zone shelf of card in play
    flag alarm
    replace action set up the game
      shuffle every card into deck
    replace action take a turn
      read tale's opening
      move deck to shelf
      winners = players
      end the game
"""
CELLAR = """
    use r
    story tale
      chapter door
        option "Leave"
          end ended
        option "Go down"
          goto cellar
        option "Knock"
          check d2 == 1
            success
              end failed
        option "Ring" if alarm
          end completed
      chapter cellar
        option "Wait"
          goto cellar
"""


def judge_of(story):
    return Judge({"rules.quest": RULES, "tale.quest": story})


def said(code, line, choices=None, rolls=(), file="tale.quest"):
    witness = None if choices is None else Witness("", tuple(choices), rolls)
    return Diagnostic(code, "error", Span(file, line, 1, 2), "", "", witness)


DEAD_END, TRAP, DEAD_OPTION = (
    said("dead-end", 3, "C", (2,)),
    said("trap", 14, "B"),
    said("dead-option", 12),
)


@pytest.mark.parametrize(
    ("report", "objections"),
    [
        ([DEAD_END, TRAP, DEAD_OPTION], []),
        ([TRAP, DEAD_OPTION], ["missed dead-end"]),
        ([DEAD_END], ["missed trap", "missed dead-option"]),
        ([said("dead-end", 3, "C", (1,)), TRAP, DEAD_OPTION], ["wrong witness for dead-end"]),
        ([said("dead-end", 3, "D"), TRAP, DEAD_OPTION], ["broken witness for dead-end"]),
        ([replace(DEAD_END, witness=None), TRAP, DEAD_OPTION], ["no witness for dead-end"]),
        # From the door, a player can still leave.
        ([DEAD_END, said("trap", 14, ""), DEAD_OPTION], ["wrong witness for trap"]),
        ([DEAD_END, said("trap", 3, "B"), DEAD_OPTION], ["false trap", "missed trap"]),
    ],
)
def test_a_wrong_report_is_caught(report, objections):
    assert [kind for kind, _ in judge_of(CELLAR).of_findings(report, exact=True)] == objections


@pytest.mark.parametrize(
    ("finding", "objection"),
    [
        (said("dead-option", 8), "false dead-option"),
        (said("dead-branch", 10), "false dead-branch"),
        (said("unreachable-chapter", 14), "false unreachable-chapter"),
        (said("unused-card", 4, file="rules.quest"), "false unused-card"),
        (said("no-victory", 15, file="rules.quest"), "false no-victory"),
        (said("play-fails", 9, "C", (2,)), "wrong witness for play-fails"),
        (said("no-option", 15, "B"), "wrong witness for no-option"),
    ],
)
def test_a_false_finding_is_caught_in_a_large_game_too(finding, objection):
    assert [kind for kind, _ in judge_of(CELLAR).of_findings([finding], exact=False)] == [objection]


@pytest.mark.parametrize(
    ("row", "objections"),
    [
        (Row(("option", "tale.quest", 12), "impossible"), []),
        (Row(("option", "tale.quest", 12), "undecided"), ["undecided option"]),
        (Row(("option", "tale.quest", 15), "impossible"), ["falsely impossible option"]),
        (Row(("option", "tale.quest", 15), "shown", Witness("", ("B",), ())), []),
        (
            Row(("option", "tale.quest", 15), "shown", Witness("", (), ())),
            ["wrong witness for option"],
        ),
        (
            Row(("chapter", "tale.quest", 3), "shown", Witness("tale", (), ())),
            ["no real play for chapter"],
        ),
    ],
)
def test_a_wrong_verdict_is_caught(row, objections):
    kinds = [kind for kind, _ in judge_of(CELLAR).of_coverage([row], exact=True)]
    assert [kind for kind in kinds if not kind.startswith("no verdict")] == objections
    assert {"no verdict on ending", "no verdict on card", "no verdict on victory"} <= set(kinds)


def test_a_card_that_only_an_unread_setting_can_hold_is_shown():
    rules = RULES.replace("every card into", "(ace, two) into") + "    setting mascot: card = ace\n"
    assert not Judge({"rules.quest": rules, "tale.quest": CELLAR}).disagreements("exact")


def test_a_setting_holds_its_card_even_if_the_first_move_fails():
    rules = RULES + "    setting mascot: card = ace\n"
    story = "use r\nstory tale\n  chapter a\n    > {1 divided by (count of shelf) rounded up}\n"
    assert not Judge({"rules.quest": rules, "tale.quest": story}).disagreements("exact")


def guessing(*hints):
    lines = [
        *hints,
        'pick guess from every card asking "Which is on top?"',
        "if top of deck is guess",
        "  end completed",
        "end failed",
    ]
    return "use r\nstory tale\n  chapter a\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("hints", "best", "worst"),
    [
        ([], "1/3", "1/3"),
        (["show top of deck to you"], "1", "0"),
        (["turn bottom of deck face up"], "1/2", "0"),
        # The view has forgotten the card, and the player has not.
        (["turn top of deck face up", "> {top of deck}", "turn deck face down"], "1", "0"),
        (["turn top of deck face up", "> {top of deck}", "shuffle deck"], "1/3", "1/3"),
        (["if top of deck is ace", "  check d2 == 1", "    success", "      goto a"], "2/3", "0"),
        (['option "Stay"', "  goto a", 'option "Guess"'], "1/3", "0"),
    ],
)
def test_the_oracle_gives_the_odds_of_what_a_player_has_seen(hints, best, worst):
    judge = judge_of(guessing(*hints))
    odds = judge.odds(judge.graph.stories[0], None, 0)
    assert odds["completed"] == (Fraction(best), Fraction(worst), Fraction(1, 3))


@pytest.mark.parametrize(
    ("best", "exact", "objections"),
    [
        (Fraction(1, 3), True, []),
        (Fraction(1), True, ["wrong fraction"]),
        (Bounds(Fraction(0), Fraction(1)), True, ["no fraction"]),
        (Bounds(Fraction(0), Fraction(1)), False, []),
        (Bounds(Fraction(1, 2), Fraction(1)), False, ["wrong bounds"]),
    ],
)
def test_wrong_odds_are_caught(best, exact, objections):
    judge = judge_of(guessing())
    rehearsal = judge.graph.stories[0], None, 0
    report = {**judge.odds(*rehearsal), "completed": (best, Fraction(1, 3), Fraction(1, 3))}
    assert [kind for kind, _ in judge.of_odds(*rehearsal, report, exact)] == objections


def test_shrinking_keeps_only_the_lines_that_matter():
    files = {"rules.quest": "a\n  b\n    c\n  d\ne\n", "tale.quest": "f\n"}
    assert shrunk(files, lambda files: "c" in files["rules.quest"]) == {"rules.quest": "a\n  c\n"}
