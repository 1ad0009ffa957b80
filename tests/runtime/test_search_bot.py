from functools import partial
from random import Random

import pytest
from rulesets import compile_files, market

from questdeck_compiler.load import open_paths
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.bots.greedy import PATIENCE
from questdeck_runtime.bots.search import choose_by_search
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seat_view import hidden_from, view
from questdeck_runtime.vm.state import State, start_game

SEARCH, GREEDY, RANDOM = BOTS["search"], BOTS["greedy"], BOTS["random"]
COINS = "replace define score of <someone: player>: number = someone's coins\n"
ONE_TURN = "replace action finish the turn\n  end the game\n"
HEAD = """\
ruleset toy
  players: 1 to 2
extend kind player
  counter coins from 0 to 99 = 5
counter stones from 0 to 99 = 6
hidden variable secret: number
"""
# Whoever takes the last stone wins, so the winning move leaves a multiple of four.
LAST_STONE = (
    'option "{n}" for each n in (1, 2, 3) if n <= stones',
    "  stones -= n",
    "  your coins += n",
    "if stones == 0",
    "  winners = you",
    "  end the game",
)


def compiled(text, **options):
    compilation = compile_files({"toy.quest": text})
    assert not compilation.diagnostics
    return Machine(compilation.graph, **options)


def toy(*turn, rules=COINS + ONE_TURN, players=1):
    lines = "".join(f"  {line}\n" for line in turn)
    return compiled(f"{HEAD}{rules}replace action take a turn\n{lines}", players=players)


def picks(bot, machine):
    state = start_game(machine)
    return {state.choices()[bot(state, seed)].text for seed in range(12)}


def test_it_pays_now_for_a_gain_later_in_the_turn():
    machine = toy(
        "repeat",
        '  option "Dig" if stones > 2',
        "    stones -= 1",
        "    your coins += (9 if stones == 2 else -1)",
        '  option "Beg"',
        "    your coins += 1",
        "    stop",
    )
    assert (picks(GREEDY, machine), picks(SEARCH, machine)) == ({"Beg"}, {"Dig"})


def test_it_weighs_a_gamble_by_more_than_one_roll():
    machine = toy(
        'option "Gamble"',
        "  let roll = d6",
        "  your coins += (40 if roll > 2 else 0)",
        'option "Work"',
        "  your coins += 1",
    )
    assert (picks(GREEDY, machine), picks(SEARCH, machine)) == ({"Gamble", "Work"}, {"Gamble"})


def test_it_takes_a_win_that_the_score_does_not_count():
    machine = toy('option "Coin"', "  your coins += 1", 'option "Crown"', "  winners = you")
    assert (picks(GREEDY, machine), picks(SEARCH, machine)) == ({"Coin"}, {"Crown"})


@pytest.mark.parametrize("rules", ["", COINS], ids=["no score", "a misleading score"])
def test_it_sees_the_rivals_replies_when_the_end_is_near(rules):
    machine = toy(*LAST_STONE, rules=rules, players=2)
    assert picks(GREEDY, machine) != {"2"}
    assert picks(SEARCH, machine) == {"2"}


def test_a_charge_for_each_turn_does_not_make_it_dawdle():
    machine = toy(
        "repeat",
        '  option "Fidget {n}" for each n in (1, 2, 3) if stones < 90',
        "    stones += n",
        '  option "Earn"',
        "    your coins += 1",
        "    stop",
        rules=COINS.replace("coins\n", "coins - 100 * turn-number\n"),
    )
    assert picks(SEARCH, machine) == {"Earn"}


def test_it_completes_a_story_that_stands_alone():
    doors = "".join(
        f'  chapter {here}\n    option "Left"\n      end failed\n    option "Right"\n      {then}\n'
        for here, then in (("A", "goto B"), ("B", "goto C"), ("C", "end completed"))
    )
    machine = compiled(f'story maze "Maze"\n{doors}')
    assert {play_unattended(machine, SEARCH, seed).status for seed in range(8)} == {"completed"}


def test_it_takes_a_long_shot_rather_than_leave_a_story():
    leap = "check d6 > 3\n        success\n          end completed\n      end failed"
    options = f'    option "Leave"\n      end ended\n    option "Leap"\n      {leap}\n'
    assert picks(SEARCH, compiled(f'story gap "Gap"\n  chapter A\n{options}')) == {"Leap"}


@pytest.mark.parametrize(
    "fault", ["your coins = 1 divided by secret rounded down", 'option "No" if stones > 9']
)
def test_it_avoids_an_option_that_goes_wrong(fault):
    machine = toy('option "Break"', f"  {fault}", 'option "Pay"', "  your coins = 0")
    assert picks(SEARCH, machine) == {"Pay"}


def test_it_still_chooses_when_every_option_goes_wrong():
    machine = toy('option "{n}" for each n in (1, 2)', "  stones = n divided by secret rounded up")
    assert picks(SEARCH, machine) <= {"1", "2"}


@pytest.mark.parametrize("browsing", ["stones += 0", "stones = n"])
def test_it_does_not_browse_to_put_off_a_loss(browsing):
    machine = toy(
        "repeat",
        '  option "Page {n}" for each n in (1, 2, 3, 4)',
        f"    {browsing}",
        '  option "Pay"',
        "    your coins -= 1",
        "    stop",
    )
    assert picks(SEARCH, machine) == {"Pay"}


def test_it_gets_out_of_a_turn_that_always_seems_to_pay():
    machine = toy(
        "repeat",
        '  option "Spin"',
        "    your coins = 5 + d6",
        '  option "Leave"',
        "    your coins = 0",
        "    stop",
    )
    result = play_unattended(machine, partial(choose_by_search, work=20), 0)
    assert result.status == "finished"
    assert result.decisions < 3 * PATIENCE


def test_it_cannot_see_a_hidden_variable_or_the_next_roll():
    guess = 'option "{n}" for each n in (1, 2, 3, 4)'
    told = [toy(f"secret = {n}", guess, "  if n == secret", "    winners = you") for n in (2, 3)]
    one, other = ([SEARCH(start_game(machine), seed) for seed in range(8)] for machine in told)
    assert one == other
    roll = toy(guess, "  let roll = d4", "  if n == roll", "    winners = you")
    assert len({SEARCH(start_game(roll, seed=seed, rolls=[seed]), 7) for seed in (1, 2, 3, 4)}) == 1


@pytest.mark.parametrize("game", ["scored market", "market", "ooo", "neverland"])
def test_hidden_cards_and_future_dice_do_not_change_its_choice(game):
    if game.endswith("market"):
        machine = market(COINS if game.startswith("scored") else "", players=3)
    else:
        machine = Machine(open_paths([game]).graph, players=3)
    positions, luck = [], Random(game)
    play_unattended(
        machine, RANDOM, 3, max_decisions=150, watch=lambda s: positions.append(s.copy())
    )
    redealt = 0
    for state in luck.sample([each for each in positions if len(each.offered) > 1], 10):
        seat, seed, before = state.seat, luck.getrandbits(32), state.copy()
        other = resample(state, seat, luck.getrandbits(32))
        assert view(other, seat) == view(state, seat)
        redealt += hidden_from(other, seat) != hidden_from(state, seat)
        assert SEARCH(other, seed) == SEARCH(state, seed)
        assert vars(state) == vars(before)
    assert redealt >= 5


@pytest.mark.parametrize("rules", ["", COINS], ids=["playouts", "planning"])
def test_its_work_is_bounded_in_a_game_without_end(rules, monkeypatch):
    turn = (
        "repeat",
        '  option "{n}" for each n in (1, 2, 3)',
        "    stones += d2",
        "    your coins = n * d20",
    )
    state, moves, apply = start_game(toy(*turn, rules=rules)), [], State.apply
    monkeypatch.setattr(State, "apply", lambda *given: moves.append(apply(*given)))
    for work in (100, 1000):
        moves.clear()
        choose_by_search(state, 0, work)
        assert work // 10 < len(moves) < 2 * work


def test_it_beats_greedy_from_either_seat():
    machine = toy("if turn-number == 1", "  stones = 9", *LAST_STONE, rules=COINS, players=2)
    for seed in range(3):
        assert play_unattended(machine, [SEARCH, GREEDY], seed).winners == (0,)
        assert play_unattended(machine, [GREEDY, SEARCH], seed).winners == (1,)


def test_a_loaded_game_goes_on_identically(tmp_path):
    game = Session(market(COINS).graph, Setup(seed=4, bots={0: "search", 1: "search"}))
    for _ in range(7):
        game.play_bot()
    game.save(tmp_path / "save.json")
    loaded = Session.load(tmp_path / "save.json")
    while game.play_bot():
        assert loaded.play_bot()
    assert (loaded.steps[: loaded.position], loaded.state.status) == (
        game.steps[: game.position],
        "finished",
    )
