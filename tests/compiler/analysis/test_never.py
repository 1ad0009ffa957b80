"""What the side from above proves of a game too large to list, and what it must leave open."""

from textwrap import dedent, indent

import pytest
from rulesets import compile_files

from questdeck_compiler.analysis.checks.dead_branch import dead_branches
from questdeck_compiler.analysis.checks.dead_option import dead_options
from questdeck_compiler.analysis.checks.unreachable_chapter import unreachable_chapters
from questdeck_compiler.analysis.game.findings import game_faults
from questdeck_compiler.analysis.game.ruled_out import Part, ruled_out, victory_ruled_out
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.analysis.ruled.effects import Surroundings
from questdeck_compiler.analysis.ruled.proofs import RuledProofs
from questdeck_runtime.graph.walk import walk

TABLE = """
ruleset bay
  players: 2
kind shell
  pearls: number = 0
  cost: number or X = 1
shell clam "Clam"
  copies: 6
  pearls: 1
shell conch "Conch"
  pearls: 4
shell husk "Husk"
  copies: 33
kind tool
tool bell "Bell"
hidden zone sea of shell
zone heap of shell
extend kind player
  zone net of shell in play
  zone bag of tool
  counter gold from 0 to 500
moment opened
moment dusk
"""
SETUP = "replace action set up the game\n  shuffle every shell into sea\n"


def block(text, depth=1):
    return indent(dedent(text).strip("\n"), "  " * depth) + "\n"


def compiled(rules, story=""):
    files = {"bay.quest": TABLE + rules}
    if story:
        files["tale.quest"] = "use bay\nstory tale\n" + block(story)
    compilation = compile_files(files)
    assert not compilation.diagnostics
    return compilation


def game(turn, goal, more="", setup=""):
    win = f"if {goal}\n  winners = you\n  end the game"
    rules = SETUP + block(setup) + "replace action take a turn\n" + block(turn) + block(win)
    return compiled(rules + dedent(more))


DIVE = "move top of sea to your net"
DRAW = "let card = top of sea\nmove card to heap\n"
OPENS = "extend card clam\n  when opened\n    your gold += 2\n"
LEAVES = "extend card clam\n  when dusk\n    your gold += 3\n    move this to heap\n"
CHARM = (
    "extend kind player\n  value luck = 1\nextend card clam\n  while in play\n    your luck += 2\n"
)
TALLY = f"{DIVE}\nlet total = 0\nfor each card in your net\n  total += card's pearls"


@pytest.mark.parametrize(
    ("turn", "quantity", "most", "more", "setup"),
    [
        (DIVE, "sum of (card's pearls for each card in your net)", 10, "", ""),
        (DIVE, "count of your net", 40, "", ""),
        (DIVE, "count of (your net where its pearls > 0)", 7, "", ""),
        (DIVE, "highest of (card's pearls for each card in your net)", 4, "", ""),
        (TALLY, "total", 10, "", ""),
        (DIVE, "your luck", 13, CHARM, ""),
        (DRAW + "your gold += card's pearls", "your gold", 10, "", ""),
        (DRAW + "announce opened to card", "your gold", 12, OPENS, ""),
        (f"if any sea\n  {DIVE}\n  your gold += 1", "your gold", 40, "", ""),
        (f"{DIVE}\nannounce dusk", "your gold", 18, LEAVES, ""),
        ("if not found\n  your gold += 5\n  set found", "your gold", 5, "flag found\n", ""),
        ("if turn-number == 3\n  your gold += 7", "your gold", 7, "", ""),
        ("> Rest.", "your gold", 3, "", "for each one in players\n  one's gold += 3"),
        (
            "> Rest.",
            "count of your net",
            2,
            "",
            "for each one in players\n  move top 2 of sea to one's net",
        ),
    ],
)
def test_a_victory_may_need_all_that_there_is_but_no_more(turn, quantity, most, more, setup):
    assert victory_ruled_out(game(turn, f"{quantity} >= {most}", more, setup).graph, None) == ""
    found = list(game_faults(game(turn, f"{quantity} > {most}", more, setup)))
    (fault,) = [each for each in found if each.code == "no-victory"]
    assert f"is {most} at most" in fault.message or f"is {most}." in fault.message


@pytest.mark.parametrize(
    ("turn", "more"),
    [
        (DRAW + "your gold += card's pearls\nif sea is empty\n  shuffle heap into sea", ""),
        (DRAW + "your gold += 1", ""),
        (DRAW + "repeat 50 times\n  your gold += card's pearls", ""),
        ("let card = top of sea\nyour gold += card's pearls", ""),
        ("let card = top of sea\nmove card to sea\nyour gold += card's pearls", ""),
        (DRAW + "card = conch\nyour gold += card's pearls", ""),
        ("if not found\n  your gold += 5\n  set found\nclear found", "flag found\n"),
        (
            "if not found\n  your gold += 5\n  if turn-number < 99\n    end the turn\n  set found",
            "flag found\n",
        ),
        (
            f"{DIVE}\nif turn-number == 90\n  repeat while any your net\n"
            "    move top of your net to heap\n    your gold += 20",
            "",
        ),
        (f"{DIVE}\nannounce dusk\nmove heap to your net", LEAVES),
        ("if turn-number == 3\n  your gold += 7\n  turn-number = 1", ""),
    ],
)
def test_what_can_be_done_again_is_not_counted_once(turn, more):
    assert victory_ruled_out(game(turn, "your gold >= 400", more).graph, None) == ""


def lines_found(compilation, found):
    texts = {name: source.text.split("\n") for name, source in compilation.sources.items()}
    return {(f.code, texts[f.span.file][f.span.line - 1].strip()): f.message for f in found}


def faults(turn, more=""):
    compilation = game(f"{DIVE}\nmove bell to your bag\n{dedent(turn)}", "turn-number > 9", more)
    return lines_found(compilation, game_faults(compilation))


@pytest.mark.parametrize(
    ("turn", "more", "finding", "reason"),
    [
        (
            'option "Buy" if count of your net > 50\noption "Pass"',
            "",
            ("dead-option", 'option "Buy" if count of your net > 50'),
            "40 at most",
        ),
        (
            "check beat 9\n  success\n    > Won.",
            "action beat <n: number>: yes or no\n  answer d6 + 2 >= n\n",
            ("dead-branch", "success"),
            "the best total is 8",
        ),
        (
            'motto = "hope"\nannounce dusk',
            'variable motto: text = "luck"\n'
            'extend card clam\n  when dusk\n    if motto is "hop"\n      > No.\n',
            ("dead-branch", 'if motto is "hop"'),
            "can only be `hope` or `luck`",
        ),
        (
            "let foe = top of sea\nlet roll = d3\nif roll >= foe's pearls\n  "
            "announce opened to foe",
            "extend card conch\n  when opened\n    > Beaten.\n",
            ("dead-trigger", "when opened"),
            "never to Conch",
        ),
    ],
)
def test_what_nobody_can_ever_meet(turn, more, finding, reason):
    found = faults(turn, more)
    assert list(found) == [finding]
    assert reason in found[finding]


def test_a_guard_in_a_rule_is_ruled_out_but_not_reported():
    turn = "if count of players > 2\n  > Crowded.\nelse\n  > {the hour}"
    more = "define the hour: number\n  if turn-number > 1\n    answer 2\n  answer 1\n"
    assert faults(turn, more) == {}
    graph = game(f"{DIVE}\n{turn}", "turn-number > 9", more).graph
    parts = [node for node in walk(graph.layers[-1]) if isinstance(node, Part)]
    guard, card = sorted(filter(None, (ruled_out(graph, None, part) for part in parts)), key=len)[
        ::-1
    ]
    assert "the number of players is 2" in guard
    assert "Bell" in card


def test_the_game_without_a_mission_counts_unless_one_is_the_default():
    mission = 'mission calm "Calm"\nreplace action take a turn\n  end the game\n'
    rules = SETUP + f"replace action take a turn\n  {DIVE}\n  move bell to your bag\n"
    for heading, unused in (("", False), ("  default-mission: calm\n", True)):
        text = TABLE.replace("  players: 2\n", f"  players: 2\n{heading}") + rules
        found = game_faults(compile_files({"bay.quest": text, "calm/mission.quest": mission}))
        assert any("Bell can never" in each.message for each in found) == unused


def test_a_game_that_simply_returns_does_end():
    rules = "replace action play the game\n  winners = players\n"
    assert victory_ruled_out(compiled(rules).graph, None) == ""


def test_a_ring_of_triggers_on_two_cards_is_no_error():
    more = "extend card clam\n  when dusk\n    announce opened\n"
    more += "extend card conch\n  when opened\n    announce dusk\n"
    assert [code for code, _ in faults("announce dusk", more)] == ["unknown"]


# Stories

ONCE = SETUP + "replace action take a turn\n  read tale's opening\n  end the game\n"
AGAIN = SETUP + "replace action take a turn\n  read tale's opening\n"
WAITS = """
extend kind story
  variable next: chapter
  variable side: one of none, crew, tribe = none
action goto <page: chapter> later
  tale's next = page
action read on
  let page = tale's next
  tale's next = nothing
  if page is not nothing
    read page
replace action try <one: story> alone
  as first of players
    tale's next = tale's opening
    repeat 9 times
      read on
replace action set up the game
  tale's next = tale's opening
replace action take a turn
  read on
"""
RESTARTS = WAITS + "  if tale's next is nothing\n    tale's next = tale's opening\n"


def judged(rules, story):
    """The lines that are called dead, and what the search found."""
    compilation = compiled(rules, story)
    graph = compilation.graph
    seen = RuledProofs(graph.stories[0], Surroundings(graph), None, DEFAULT_LIMITS).seen
    found = [*dead_options(seen), *dead_branches(seen), *unreachable_chapters(seen)]
    return {line: message for (_, line), message in lines_found(compilation, found).items()}, seen


MEETING = "flag met\nchapter one\n  if met\n    > Again.\n  set met\n  end ended"


@pytest.mark.parametrize(
    ("rules", "dead"),
    [
        (ONCE, ["if met"]),
        (WAITS, ["if met"]),
        (AGAIN, []),
        (RESTARTS, []),
        (WAITS.replace("  tale's next = nothing\n", ""), []),
        (
            ONCE + "replace action end <how: ending>\n"
            "  if not game-over\n    set game-over\n    read current chapter\n",
            [],
        ),
    ],
)
def test_a_story_starts_afresh_only_if_it_is_read_once(rules, dead):
    assert list(judged(rules, MEETING)[0]) == dead


def test_a_story_read_again_starts_only_as_it_can_be_left():
    story = "flag a, b\nchapter one\n  if a and not b\n    > Torn.\n  set a\n  set b\n  end ended"
    assert list(judged(AGAIN, story)[0]) == ["if a and not b"]


RING = 'option "Ring" if bell is in your bag'


@pytest.mark.parametrize(("rules", "dead"), [(WAITS, [RING]), (RESTARTS, [])])
def test_a_card_that_is_only_given_afterwards(rules, dead):
    story = f'chapter one\n  {RING}\n  option "Go"\n  goto two later\n'
    found, _ = judged(rules, story + "chapter two\n  move bell to your bag\n  end ended")
    assert list(found) == dead
    assert all("Bell cannot be had before line 8" in message for message in found.values())


def test_a_story_that_the_game_never_reads_is_judged_alone():
    story = f'chapter one\n  move bell to your bag\n  {RING}\n  option "Go"\n  end ended'
    assert judged(SETUP, story)[0] == {}


def test_a_field_may_hold_a_mark_or_a_word_from_a_wider_set():
    rules = (
        ONCE.replace("  read", "  mood = wide\n  read")
        + "variable mood: one of calm, cross = calm\n"
    )
    rules += "variable wide: one of calm, cross, sad = sad\nvariable held: shell = conch\n"
    story = 'chapter one\n  if held\'s cost is "X" or mood is calm or mood is cross\n    end ended'
    found, seen = judged(rules, story + "\n  goto two\nchapter two\n  end ended")
    assert found == {}
    assert seen.entered == {0, 1}


def test_a_value_that_nothing_else_writes_stays_put():
    story = """
        chapter one
          option "Crew"
            side = crew
          option "Tribe"
            side = tribe
          goto two later
        chapter two
          option "Sail" if side is crew
          option "Hunt" if side is tribe
          end ended
    """
    found, seen = judged(WAITS, story)
    assert (found, seen.empty_choices, seen.doubts) == ({}, [], [])
    _, seen = judged(WAITS + "  tale's side = none\n", story)
    assert len(seen.empty_choices) == 1


@pytest.mark.parametrize(("waiting", "traps"), [("> Time passes.", 1), ("your gold += 1", 0)])
def test_a_loop_that_is_closed_for_some_outside_values_is_a_trap(waiting, traps):
    story = 'chapter gate\n  option "Pay" if your gold >= 5\n    end ended\n'
    story += f'  option "Wait"\n    {waiting}\n    goto gate'
    assert len(judged(WAITS + "  your gold += 1\n", story)[1].traps) == traps
