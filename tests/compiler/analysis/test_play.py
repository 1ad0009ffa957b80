"""What `check` finds by playing a game, listed whole or searched, and what `--coverage` says."""

from itertools import pairwise
from textwrap import dedent, indent

import pytest
from rulesets import compile_files

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.guide import Guide, Index
from questdeck_compiler.analysis.play.scripts import Table
from questdeck_compiler.analysis.play.search import Search
from questdeck_compiler.analysis.play.stretches import Style
from questdeck_compiler.cache.reuse import NO_CACHE
from questdeck_compiler.check.coverage import covered
from questdeck_compiler.check.findings import check_compilation
from questdeck_compiler.check.game import checked
from questdeck_compiler.check.second_core import has_second_core
from questdeck_runtime.errors import RuleError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup

LISTED, SEARCHED = Limits(), Limits(listing=0, play=1000)
both_ways = pytest.mark.parametrize("limits", [LISTED, SEARCHED], ids=["listed", "searched"])
RULES = """\
ruleset r
  players: 1 to 2
kind gem
  worth: number = 1
  cost: number or X = 1
kind rock
gem opal "Opal"
  copies: 3
gem ruby "Ruby"
  worth: 5
  cost: X
rock flint "Flint"
hidden zone bag of gem
zone tray of gem
counter coins from 0 to 9
variable held: thing = flint
"""
FIRST = RULES.count("\n") + 2  # the line on which the turn's own text begins


def game(turn, more="", story=""):
    rules = f"{RULES}replace action take a turn\n{indent(dedent(turn).strip(), '  ')}\n"
    rules += f"replace action set up the game\n  shuffle every gem into bag\n{dedent(more)}"
    files = {"r.quest": rules} | ({"s.quest": "use r\n" + dedent(story).lstrip()} if story else {})
    compilation = compile_files(files)
    assert not compilation.diagnostics
    return compilation


def errors(compilation, limits=LISTED):
    found = check_compilation(compilation, limits)
    return [each for each in found if each.severity == "error" and each.code != "no-victory"]


def replayed(graph, witness):
    setup = Setup(
        story=witness.story or None,
        mission=witness.mission,
        players=witness.players,
        settings=dict(witness.settings),
        seed=witness.seed or 0,
        rolls=witness.rolls,
        draws=witness.draws,
    )
    session = Session(graph, setup)
    for letter in witness.choices:
        session.choose(letter)
    session.state.choices()
    return session.state


@both_ways
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("pick won from tray\ncoins += won's worth", "`won` is nothing. The `pick` on line"),
        ("coins += (top of tray)'s worth", "`top of tray` is nothing"),
        ("coins = 6 divided by count of tray rounded down", "`count of tray` is 0"),
        ("coins += held's worth", "`held` is Flint, which has no `worth`"),
        ("> It is worth {(top of tray)'s worth}.", "`top of tray` is nothing"),
        ("pay for top of tray", "`one` is nothing"),
    ],
)
def test_a_failure_names_its_value_and_replays(limits, line, said):
    turn = f'option "Stop"\n  end the game\noption "Go on"\n{indent(line, "  ")}'
    compilation = game(turn, "action pay for <one: gem>\n  coins += one's worth\n")
    (fault,) = errors(compilation, limits)
    assert fault.code == "play-fails"
    assert said in fault.message
    with pytest.raises(RuleError):
        replayed(compilation.graph, fault.witness)


def test_a_failure_in_a_bundled_rule_is_reported_at_the_designers_line():
    story = """
        use neverland
        story errand
          hero: wendy
          start: shell-beach
          chapter one
            option "Send a friend ahead"
              pick friend from your companions
              goto two at friend's area
            option "Stay"
            end ended
          chapter two
            end completed
    """
    (fault,) = errors(compile_files({"errand.quest": story}))
    assert (fault.span.file, fault.span.line) == ("errand.quest", 8)
    assert "`friend` is nothing" in fault.message
    assert fault.witness.players == 1 and len(fault.witness.choices) < 6


@both_ways
def test_a_table_where_nobody_can_act(limits):
    compilation = game('coins += d2\noption "Wait" if coins != 3\n  if coins > 4\n    end the game')
    (fault,) = errors(compilation, limits)
    assert (fault.code, fault.span.line) == ("no-option", FIRST + 1)
    assert replayed(compilation.graph, fault.witness).stuck == "no-option"


@both_ways
def test_a_score_that_fails(limits):
    score = "replace define score of <someone: player>: number = (top of tray)'s worth\n"
    (fault,) = errors(game('option "Rest"\noption "Stop"\n  end the game', score), limits)
    assert "A bot cannot work out its score here: `top of tray` is nothing" in fault.message


def test_a_score_that_fails_only_in_a_story_played_alone():
    score = "replace define score of <someone: player>: number = (top of tray)'s worth\n"
    story = 'story s\n  chapter 1\n    option "Go"\n    option "Stay"\n    end ended\n'
    (fault,) = errors(game("end the game", score, story), LISTED)
    assert "A bot cannot work out its score here" in fault.message
    assert fault.witness.story == "s"


@pytest.mark.skipif(not has_second_core(), reason="needs Linux and two cores")
@pytest.mark.parametrize(
    ("turn", "story", "codes"),
    [
        ('option "Rest"\noption "Stop"\n  end the game', "", []),
        (
            'option "Rest"\noption "Buy" if coins > 0\noption "Stop"\n  end the game',
            "",
            ["dead-option"],
        ),
        (
            'option "Rest"\noption "Stop"\n  end the game',
            "story s\n  chapter 1\n    > Hm.\n",
            ["dead-end"],
        ),
        (
            'option "Rest"\noption "Stop"\n  end the game',
            "story s\n  chapter 1\n    end ended\n",
            [],
        ),
        ("coins += (top of tray)'s worth\nend the game", "", ["play-fails"]),
    ],
)
def test_a_second_core_changes_no_result(turn, story, codes, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.check.game._MANY_PARTS", 0)
    compilation = game(turn, story=story)
    alone, shared = (checked(compilation, SEARCHED, all_cores=each) for each in (False, True))
    assert shared == alone
    assert [each.code for each in alone.findings if each.code != "unused-card"] == codes


@both_ways
def test_a_word_out_of_range(limits):
    words = "variable mood: one of calm, cross\nvariable wide: one of calm, cross, sad = sad\n"
    (fault,) = errors(game("mood = wide\nend the game", words), limits)
    assert "`mood` cannot hold `sad`" in fault.message


def test_a_rule_that_never_ends_but_not_one_that_dice_end():
    assert not errors(game("repeat\n  check d6 == 6\n    success\n      end the game"))
    (fault,) = errors(game("repeat\n  check d6 == 7\n    success\n      end the game"))
    assert "goes on and on" in fault.message


def test_a_game_that_can_no_longer_end_is_a_trap():
    turn = """
        option "Sell" if coins == 0
          end the game
        option "Beg"
          coins += 1
    """
    (fault,) = errors(compilation := game(turn))
    assert (fault.code, fault.span.line) == ("trap", FIRST)
    assert [offer.text for offer in replayed(compilation.graph, fault.witness).choices()] == ["Beg"]


@both_ways
def test_a_trap_in_a_story_stands_at_the_first_chapter_of_its_loop(limits):
    story = """
        story tale
          chapter gate
            option "Pay" if coins > 0
              end completed
            option "Wait"
              goto yard
          chapter bench
            goto yard
          chapter yard
            option "Sit"
              goto bench
            option "Stand"
              goto yard
    """
    found = errors(game("coins = d2 - 1\nread tale's opening\nend the game", story=story), limits)
    assert [(each.code, each.span.line) for each in found] == [("trap", 8)]


def test_luck_that_no_seed_gives_is_written_as_draws():
    turn = "repeat 9 times\n  check (random (1, 2, 3, 4, 5)) < 5\n    success\n      end the game\n"
    compilation = game(
        turn + "if top of bag is ruby\n  coins += (top of tray)'s worth\nend the game"
    )
    (fault,) = errors(compilation)
    assert fault.witness.draws[-9:] == (5,) * 9
    with pytest.raises(RuleError):
        replayed(compilation.graph, fault.witness)


def test_a_fault_behind_a_setting_names_the_setting():
    compilation = game(
        "if hard\n  coins += held's worth\nend the game", "setting hard: yes or no = no\n"
    )
    (fault,) = errors(compilation)
    assert fault.witness.settings == (("hard", "yes"),)


def verdicts(compilation, limits=LISTED):
    found, _ = covered(compilation, limits, NO_CACHE)
    return {(each.part.kind, each.part.node.origin[1]): each for each in found}


@both_ways
def test_coverage_shows_each_part_with_a_play_or_rules_it_out(limits):
    turn = """
        move top of bag to tray
        if coins > 9
          > Rich.
        if count of tray == 4 and bottom of tray is ruby
          > The ruby came last.
          winners = players
        if bag is empty
          end the game
    """
    found = verdicts(compilation := game(turn), limits)
    assert found["branch", FIRST + 1][1:] == (None, True)
    for key in (("branch", FIRST + 3), ("victory", FIRST + 5)):
        state = replayed(compilation.graph, found[key].witness)
        assert "The ruby came last." in [entry.text for entry in state.read_log()]


def test_a_number_that_can_be_set_leaves_a_part_undecided():
    turn = "if rounds == 77\n  > Long.\nend the game"
    found = verdicts(game(turn, "setting rounds: number = 3\n"))
    assert found["branch", FIRST][1:] == (None, False)


def codes(compilation):
    return [(each.code, each.span.line) for each in check_compilation(compilation, LISTED)]


def test_what_only_a_listing_can_rule_out():
    turn = """
        coins = 2 * d2
        option "Rest"
        option "Leave" if coins * coins == 9
          move slate to heap
          end the game
    """
    found = codes(game(turn, 'rock slate "Slate"\nzone heap of rock\n'))
    assert {("dead-option", FIRST + 2), ("no-victory", FIRST + 4), ("unused-card", FIRST + 7)} <= {
        *found
    }


def test_a_trigger_of_a_story_that_is_never_read_can_still_fire():
    more = "moment dawn\nzone shelf of story in play\n"
    story = "story tale\n  when dawn\n    > Cock crow.\n  chapter one\n    end ended\n"
    turn = "move tale to shelf\nannounce dawn\nend the game"
    assert "dead-trigger" not in dict(codes(game(turn, more, story)))


def is_found(compilation, line, work):
    """By directed play, in so many moves."""
    whole, table = Game(compilation.graph, compilation.own_layers), Table(None, 1)
    targets = [part for part in whole.parts if part.node.origin[:2] == line]
    search = Search(whole, whole.parts, 1, Style(0, 0, 3))
    search.watch_conditions(targets)
    search.pursue(targets, [table], work)
    return search.is_shown(targets[0], [table])


def test_a_search_closes_in_on_a_comparison_that_luck_would_not_turn():
    turn = """
        let total = 0
        repeat 24 times
          pick step from (1, -1, 0) asking "How far?"
          total += step
        if the load is heavy with total
          > It gives way.
        end the game
    """
    compilation = game(turn, "define the load is heavy with <n: number>: yes or no = n > 18\n")
    assert is_found(compilation, ("r.quest", FIRST + 4), 6_000)


def test_a_story_is_hurried_to_its_end_before_the_turns_run_out():
    stops = [f"stop-{n}" for n in range(9)]
    pastimes = "".join(
        f'    option "Idle {n}" if energy > 0\n      energy -= 1\n' for n in range(8)
    )
    rules = "ruleset r\nkind spot is a piece\n"
    rules += "".join(f'spot {each} "{each}"\n' for each in stops) + "board of spot\n"
    rules += "".join(f"  {one} to {other}\n" for one, other in pairwise(stops))
    rules += f"""\
variable here: spot = stop-0
counter energy from 0 to 2
counter paces from 0 to 6
extend kind story
  variable next: chapter
  variable marker: spot
action goto <page: chapter> at <place: spot>
  page's story's next = page
  page's story's marker = place
replace action take a turn
  if turn-number == 1
    read trek's opening
  if turn-number > 14
    end the game
  energy = 2
  paces = 0
  repeat
    option "Go to {{onward}}" for each onward in exits of here if paces > 0
      here = onward
      paces -= 1
    option "Set out" if energy > 0
      energy -= 1
      paces += d3
    option "Open {{tale}}" for each tale in every story if tale's marker is here
      tale's marker = nothing
      read tale's next
{pastimes}    option "Sleep"
      stop
"""
    legs = "".join(f"  chapter {n}\n    goto {n + 1} at stop-{n % 2 * 8}\n" for n in range(1, 8))
    story = f"use r\nstory trek\n{legs}  chapter 8\n    end completed\n"
    compilation = compile_files({"r.quest": rules, "s.quest": story})
    assert not compilation.diagnostics
    assert is_found(compilation, ("s.quest", 17), 4_000)


def test_a_card_that_is_only_put_on_the_board_is_in_use():
    more = """
        kind spot is a piece
        spot gate "Gate"
        spot well "Well"
        board of spot
          gate to well
        kind judge
          variable seat-taken: spot
        judge owl "Owl"
        judge crow "Crow"
    """
    compilation = game("owl's seat-taken = well\nend the game", more)
    rows = {row.part.node.id: row for row in verdicts(compilation, LISTED).values()}
    assert rows["owl"].witness and rows["crow"].is_impossible


def test_a_default_mission_that_does_not_exist():
    rules = "ruleset r\n  default-mission: dusc\nreplace action take a turn\n  end the game\n"
    files = {"r.quest": rules, "dusk/dusk.quest": "use r\nmission dusk\n"}
    (found,) = errors(compile_files(files))
    assert (found.code, found.span[:2]) == ("setup-fails", ("r.quest", 2))
    assert found.suggestion == "Did you mean `dusk`?"


@pytest.mark.parametrize(
    "turn",
    [
        "for each tale in every story where tale's age > 0 and (extras or not tale's extra)\n"
        "    read tale's opening",
        "read plain's opening\n  if extras\n    read bonus's opening",
    ],
    ids=["by a field", "by name"],
)
def test_a_story_is_searched_with_the_setting_that_brings_it_in(turn):
    text = f"""\
ruleset r
setting extras: yes or no = no
setting unrelated: yes or no = no
extend kind story
  age: number
  extra: yes or no = no
replace action take a turn
  if unrelated
    > Rain.
  {turn}
  end the game
story plain
  age: 1
  chapter 1
    end ended
story bonus
  age: 2
  extra: yes
  chapter 1
    end completed
"""
    compilation = compile_files({"r.quest": text})
    assert errors(compilation) == []
    whole = Game(compilation.graph, compilation.own_layers)
    chapters = {part.story.id: part for part in whole.parts if part.kind == "chapter"}
    settings = {name: Guide(Index(whole), part, 0).settings for name, part in chapters.items()}
    assert settings == {"plain": [], "bonus": ["extras"]}
    search, table = Search(whole, whole.parts, 1, Style(0, 0, 0)), Table(None, 1)
    search.pursue([chapters["bonus"]], [table], 120)
    assert search.is_shown(chapters["bonus"], [table])
