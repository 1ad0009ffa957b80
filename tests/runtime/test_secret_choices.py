"""Choices that are made in secret, or by several seats at once."""

from itertools import permutations

import pytest
from rulesets import compile_files

from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture, restore

HEAD = """\
ruleset r
  players: 2 to 3
kind gem
gem ruby "Ruby"
gem opal "Opal"
zone market of gem
extend kind player
  counter bid from 0 to 9
  private variable plan: number
  zone purse of gem
replace action set up the game
  move every gem to market
replace action take a turn
"""
BIDS = """\
  for each bidder in players, all at once
    choose "Your bid, {bidder}?"
    option "Bid {n}" for each n in numbers from 1 to (bidder's seat + 1)
      bidder's bid = n
      > {bidder} pays {n}.
    option "Pass"
"""


def compiled(turn):
    return compile_files({"r.quest": HEAD + turn})


def start(turn, players=3):
    compilation = compiled(turn)
    assert not compilation.diagnostics
    return Session(compilation.graph, Setup(players=players))


def log(game, seat=None):
    return [entry.text for entry in game.state.read_log(seat)]


def texts(state):
    return [offer.text for offer in state.choices()]


@pytest.mark.parametrize(
    "turn",
    [
        '  choose, in secret\n  option "1"\n  option "2"\n',
        '  choose "Which?" by you, in secret\n  option "{n}" for each n in (1, 2)\n',
        "  pick n from (1, 2), in secret\n",
        '  pick n from (1, 2, 3) where n < 3 asking "Which?" by you, in secret\n',
    ],
)
def test_only_its_own_seat_reads_a_secret_choice(turn):
    game = start(turn)
    game.choose("B")
    assert log(game, 0) == ["2"]
    assert log(game, 1) == log(game) == [game.steps[0].text] == ["something in secret"]


def test_a_secret_pick_of_one_item_is_still_asked():
    assert texts(start("  pick n from (1, 2) where n > 1, in secret\n").state) == ["2"]


def test_each_seat_has_its_own_question_from_the_start():
    game = start(BIDS)
    assert game.waiting_for == (0, 1, 2)
    assert [game.question(seat).prompt for seat in (2, 0)] == [
        "Your bid, Player 3?",
        "Your bid, Player 1?",
    ]
    assert texts(game.question(1)) == ["Bid 1", "Bid 2", "Bid 3", "Pass"]
    assert texts(game.state) == ["Bid 1", "Bid 2", "Pass"]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_answers_come_in_any_order_and_are_shown_together(order):
    game = start(BIDS)
    before = game.state.v
    for seat in order:
        assert (log(game, seat), game.state.v) == ([], before)
        game.choose("BDA"[seat], seat)
    assert log(game) == ["Bid 2", "Pass", "Bid 1", "Player 1 pays 2.", "Player 3 pays 1."]
    assert [entry.seat for entry in game.state.read_log()[:3]] == [0, 1, 2]
    assert [record.seat for record in game.records] == list(order)
    assert {step.text for step in game.steps} == {"something in secret"}


def test_a_seat_answers_once():
    game = start(BIDS)
    game.choose("A", 2)
    assert (game.waiting_for, game.question(2)) == ((0, 1), None)
    with pytest.raises(PlayError, match="Player 3 has nothing to decide"):
        game.choose("B", 2)
    assert game.position == 1


def test_no_seat_answers_an_ordinary_choice_for_another():
    game = start('  option "Go"\n')
    assert game.waiting_for == (0,)
    with pytest.raises(PlayError, match="Player 2 has nothing to decide"):
        game.choose("A", 1)


def test_an_early_answer_is_saved_and_can_be_undone():
    game = start(BIDS)
    game.choose("D", 2)
    loaded = Session.loads(game.dump(), "save")
    restored = restore(game.state.machine, capture(game.state))
    assert loaded.waiting_for == restored.waiting_for == (0, 1)
    restored.apply(0)
    restored.apply(0)
    assert [entry.text for entry in restored.read_log()[:3]] == ["Bid 1", "Bid 1", "Bid 4"]
    assert loaded.undo(2)
    assert loaded.waiting_for == (0, 1, 2)


def test_answers_that_are_also_secret_are_never_shown():
    turn = "  for each one in players, all at once\n    pick n from (1, 2), in secret\n"
    game = start(turn + "    one's plan = n\n", players=2)
    game.choose("B", 1)
    game.choose("A", 0)
    assert log(game, 1) == ["something in secret", "2"]
    slots = game.state.machine.world.slots
    assert [game.state.v[slots[f"player:{n}.plan"]] for n in (1, 2)] == [1, 2]


def test_an_answer_that_is_gone_by_its_round_is_asked_again():
    game = start(
        "  for each one in players, all at once\n"
        '    option "Take {stone}" for each stone in market\n'
        "      move stone to one's purse\n"
        "    otherwise\n"
        "      > Nothing for {one}.\n"
        '  option "Done"\n'
    )
    for seat in range(3):
        game.choose("A", seat)
    assert (game.waiting_for, texts(game.state)) == ((1,), ["Take Ruby"])
    game.choose("A")
    assert log(game) == [*["Take Opal"] * 3, "Take Ruby", "Nothing for Player 3."]


def test_a_seat_with_nothing_on_offer_is_not_waited_for():
    turn = "  for each one in players, all at once\n    pick n from (1, 2) where one's seat != 1\n"
    assert start(turn).waiting_for == (1, 2)


@pytest.mark.parametrize(
    ("turn", "code", "line"),
    [
        (
            '  for each one in players, all at once\n    one\'s bid = 1\n    option "A"\n',
            "syntax",
            2,
        ),
        ('  for each n in (1, 2), all at once\n    option "A"\n', "type", 1),
        ("  pick n from (1, 2), all at once\n", "syntax", 1),
    ],
)
def test_a_misplaced_form_is_one_fault(turn, code, line):
    faults = [(each.code, each.span.line) for each in compiled(turn).diagnostics]
    assert faults == [(code, HEAD.count("\n") + line)]


def test_a_story_that_stands_alone_has_no_secrets():
    story = 'story s\n  chapter 1\n    choose, in secret\n    option "A"\n      end completed\n'
    assert [each.span.line for each in compile_files({"s.quest": story}).diagnostics] == [3]
