"""What the rules settle about a story: checks, cards, places and flags; and its odds."""

import json
from fractions import Fraction
from textwrap import dedent, indent

import pytest
from analysed import FROM_ABOVE
from click.testing import CliRunner
from rulesets import compile_files

from questdeck.commands.odds import command as odds_command
from questdeck_compiler.analysis.odds.rehearsal import ruled_odds
from questdeck_compiler.check.findings import check_compilation
from questdeck_runtime.errors import QuestdeckError

FEN = """\
ruleset fen "Fen"
  you: walker
kind walker
  base: number
  counter rank from 0 to 2
  value grip from 0 to 20 = base + rank
  zone bag of tool in play
kind tool
kind spot is a piece
walker ash "Ash"
  base: 1
walker oak "Oak"
  base: 5
tool glove "Glove"
  copies: 2
  while in play
    your grip += 1
tool crown "Crown"
spot bank "Bank"
spot ford "Ford"
spot mill "Mill"
spot isle "Isle"
board of spot
  bank to ford, mill
  blocked bank to isle
extend kind story
  lead: optional walker
action grip against <n: number>: yes or no
  let face = d4
  if your rank == 2
    choose "You rolled {face}." by first of players
    option "Keep it"
    option "Roll again"
      face = d4
  if face + your grip >= n
    answer yes
  answer no
action goto <page: chapter> at <place: spot>
  read page
action goto <page: chapter> with <n: number> tools
  require n <= count of every tool
    says "There are not {n} tools."
  read page
replace define whoever may read <tale: story>: list of thing
  answer every walker where tale's lead is nothing or it is tale's lead
replace define the top level: number = 2
replace define what a rehearsal assumes: text = "The bag is empty."
replace action rehearse <tale: story> with <who: thing> at level <n: number>
  as who
    your rank = n
    read tale's opening
replace action take a turn
  let someone = random every walker
  as someone
    move copies of glove to your bag
    read (first of every story)'s opening
  end the game
"""
OUTCOMES = "\n  success\n    end completed\n  failure\n    end failed"


def source(body, head="lead: ash"):
    chapter = indent(dedent(body).strip("\n"), "    ")
    return f"use fen\nstory tale\n  {head}\n  chapter one\n{chapter}\n"


def compiled(text):
    compilation = compile_files({"fen.quest": FEN, "tale.quest": text})
    assert not compilation.diagnostics
    return compilation


def findings(text):
    return [
        each
        for each in check_compilation(compiled(text), FROM_ABOVE)
        if each.span.file == "tale.quest"
    ]


def places(text):
    return [(each.code, each.span.line) for each in findings(text)]


@pytest.mark.parametrize(
    ("lead", "target", "line"),
    [
        *[("ash", *case) for case in ((2, 8), (3, None), (9, None), (10, 6))],
        *[("oak", *case) for case in ((6, 8), (7, None), (13, None), (14, 6))],
    ],
)
def test_a_check_is_dead_just_outside_what_its_reader_can_total(lead, target, line):
    found = places(source(f"check grip against {target}{OUTCOMES}", f"lead: {lead}"))
    assert found == ([("dead-branch", line)] if line else [])


def test_a_hopeless_check_says_the_best_total():
    (found,) = findings(source(f"check grip against 10{OUTCOMES}"))
    assert "For Ash" in found.message
    assert "the best total is 9" in found.message


@pytest.mark.parametrize(("help_", "codes"), [(2, ["dead-branch"]), (3, [])])
def test_a_target_is_judged_with_the_counter_in_it(help_, codes):
    body = f"help = {help_}\ncheck grip against (12 - help){OUTCOMES}"
    found = findings(source(body, "lead: ash\n  counter help from 0 to 5"))
    assert [each.code for each in found] == codes


def test_someone_else_is_not_held_to_the_readers_numbers():
    assert not places(source("as oak\n" + indent(f"check grip against 13{OUTCOMES}", "  ")))


def test_an_option_needs_a_card_that_somebody_can_get():
    body = 'choose by first of players\noption "Wear it" if {} is in your bag\n'
    body += 'option "Go"\nend completed'
    (found,) = findings(source(body.format("crown")))
    assert (found.code, "can put Crown in `bag`" in found.message) == ("dead-option", True)
    assert not places(source(body.format("glove")))
    assert not places(source("move crown to your bag\n" + body.format("crown")))


@pytest.mark.parametrize(
    ("gate", "code"),
    [
        ("at isle", "unreachable-place"),
        ("at mill", None),
        ("with 4 tools", "requirement"),
        ("with 3 tools", None),
    ],
)
def test_a_goto_that_asks_the_impossible_is_reported_there(gate, code):
    text = source(f"goto two {gate}") + "  chapter two\n    end completed\n"
    assert places(text) == ([(code, 5)] if code else [])


def test_a_flag_that_is_never_set_is_reported_once():
    assert places(source("if not wet\n  > Dry.\nend ended", "flag wet")) == [("unset-flag", 3)]
    assert places(source("if wet\n  > Wet.\nend ended", "flag wet")) == [("dead-branch", 5)]


@pytest.mark.parametrize(
    ("who", "level", "best", "worst", "random"),
    [
        ("ash", 0, "0", "0", "0"),
        ("ash", 1, "1/4", "1/4", "1/4"),
        ("ash", 2, "3/4", "1/4", "1/2"),
        ("oak", 0, "1", "1", "1"),
    ],
)
def test_odds_follow_the_character_the_level_and_the_reroll(who, level, best, worst, random):
    graph = compiled(source(f"check grip against 6{OUTCOMES}", "")).graph
    odds, assumptions = ruled_odds(graph, graph.stories[0], who, level)
    found = odds["completed"]
    assert (found.best, found.worst, found.random) == tuple(map(Fraction, (best, worst, random)))
    assert "The bag is empty." in assumptions


def test_odds_count_a_loop_in_full():
    body = "check grip against 5\n  success\n    end completed\n"
    graph = compiled(source(body + "check d2 == 1\n  success\n    goto one\nend failed")).graph
    assert ruled_odds(graph, graph.stories[0])[0]["completed"].best == Fraction(2, 5)


@pytest.mark.parametrize(
    ("who", "level", "says"), [("oak", 0, "cannot play"), ("ash", 3, "0 to 2")]
)
def test_odds_refuse_a_character_or_level_that_the_story_lacks(who, level, says):
    graph = compiled(source("end ended")).graph
    with pytest.raises(QuestdeckError, match=says):
        ruled_odds(graph, graph.stories[0], who, level)


def test_the_command_gives_each_character_at_the_lowest_and_the_top_level(tmp_path):
    (tmp_path / "fen.quest").write_text(FEN)
    (tmp_path / "tale.quest").write_text(source(f"check grip against 6{OUTCOMES}", ""))
    result = CliRunner().invoke(odds_command, [str(tmp_path), "--format", "json"])
    rows = json.loads(result.stdout)["stories"]
    found = [(row["character"], row["level"], row["outcomes"]["completed"]["best"]) for row in rows]
    assert found == [("ash", 0, "0"), ("ash", 2, "3/4"), ("oak", 0, "1"), ("oak", 2, "1")]
    assert all("The bag is empty." in row["assumptions"] for row in rows)
