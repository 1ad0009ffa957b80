from collections import Counter
from functools import cache

import pytest
from rulesets import compile_files, market

from questdeck_compiler.load import open_paths
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import misplaced_cards, play_unattended
from questdeck_runtime.bots.greedy import PATIENCE
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture, restore
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.operations import remove
from questdeck_runtime.vm.state import start_game

GREEDY = BOTS["greedy"]
COINS = "replace define score of <someone: player>: number = someone's coins\n"
HEAD = f"""\
ruleset toy
  players: 1 to 2
extend kind player
  counter coins from 0 to 99 = 5
hidden variable secret: number
{COINS}replace action finish the turn
  end the game
replace action take a turn
"""


def toy(*turn):
    compilation = compile_files({"toy.quest": HEAD + "".join(f"  {line}\n" for line in turn)})
    assert not compilation.diagnostics
    return Machine(compilation.graph)


def picks(machine, seeds=range(12)):
    state = start_game(machine)
    return {state.choices()[GREEDY(state, seed)].text for seed in seeds}


@cache
def neverland():
    return open_paths(["neverland"]).graph


def test_greedy_takes_the_best_and_breaks_ties_by_its_seed():
    options = [
        (f'option "{name}"', f"  your coins += {n}")
        for name, n in zip("abc", (2, 1, 2), strict=True)
    ]
    assert picks(toy(*(line for option in options for line in option))) == {"a", "c"}


def test_greedy_looks_through_its_own_menu():
    machine = toy(
        'option "Small"',
        "  your coins += 1",
        'option "Shop"',
        "  your coins -= 1",
        "  pick prize from (0, 9, 1)",
        "  your coins += prize",
    )
    assert picks(machine) == {"Shop"}


def test_greedy_cannot_see_a_hidden_variable_or_the_next_roll():
    guess = ('option "{n}" for each n in (1, 2, 3, 4)', "  if n == secret", "    your coins += 1")
    assert len(picks(toy("secret = 2", *guess))) > 1
    roll = ('option "{n}" for each n in (1, 2, 3, 4)', "  check d4 == n", "    success")
    assert len(picks(toy(*roll, "      your coins += 1"))) > 1


def test_greedy_chooses_the_same_wherever_the_hidden_cards_are():
    def check(state):
        if state.status == "waiting":
            dealt = {GREEDY(resample(state, state.seat, deal), 7) for deal in range(3)}
            assert dealt == {GREEDY(state, 7)}

    assert play_unattended(market(COINS), GREEDY, 1, watch=check).decisions > 8


def test_greedy_does_not_browse_to_put_off_a_loss():
    machine = toy(
        "repeat",
        '  option "Browse"',
        "    repeat",
        '      option "Turn the page"',
        '      option "Close the book"',
        "        stop repeating",
        '  option "Pay"',
        "    your coins -= 1",
        "    stop",
    )
    assert picks(machine) == {"Pay"}


def test_greedy_loses_patience_with_a_loop_that_always_seems_to_pay():
    machine = toy(
        "repeat",
        '  option "Lend" if your coins == 5',
        "    your coins -= d2",
        '  option "Collect" if your coins < 5',
        "    your coins = 5",
        '  option "Pay"',
        "    your coins = 0",
        "    stop",
    )
    result = play_unattended(machine, GREEDY, 0)
    assert result.status == "finished"
    assert PATIENCE < result.decisions < 3 * PATIENCE


def test_greedy_beats_random():
    machine = market(COINS)
    games = [play_unattended(machine, [GREEDY, BOTS["random"]], seed) for seed in range(40)]
    assert sum(0 in game.winners for game in games) > sum(1 in game.winners for game in games)


def test_games_that_do_not_finish():
    cut = play_unattended(market(), GREEDY, 0, max_turns=3)
    assert (cut.status, cut.turns, cut.winners) == ("stalled", 3, ())
    endless = play_unattended(toy("repeat", '  option "Again"'), GREEDY, 0, max_decisions=20)
    assert (endless.status, endless.decisions) == ("stalled", 20)
    assert play_unattended(toy('option "No" if your coins > 9'), GREEDY, 0).status == "stuck"


def test_the_audit_finds_lost_and_doubled_cards():
    state = start_game(market())
    zones = state.machine.world.zones
    deck, discards = zones["deck"].slot, zones["discards"].slot
    card, other = state.v[deck][:2]
    remove(state.v, (other,))
    assert misplaced_cards(state) == []
    state.v[discards] = (card,)
    assert f"{card.key} is in 2 places" in misplaced_cards(state)
    state.v[deck], state.v[discards] = state.v[deck][1:], ()
    assert misplaced_cards(state) == [f"{card.key} is missing from zone:deck"]


@pytest.mark.parametrize(
    ("bot", "players", "mission"),
    [("random", 1, None), ("random", 6, None), ("random", 3, "cooperative"), ("greedy", 2, None)],
)
def test_neverland_finishes_with_every_card_in_its_place(bot, players, mission):
    def audit(state):
        assert misplaced_cards(state) == []

    machine = Machine(neverland(), players=players, mission=mission)
    assert play_unattended(machine, BOTS[bot], 5, watch=audit).status == "finished"


def test_a_neverland_position_is_restored_at_every_decision():
    machine, bot = Machine(neverland(), players=3), BOTS["random"]
    state = start_game(machine, seed=2, log=False)
    while state.status == "waiting":
        state = restore(machine, capture(state))
        state.apply(bot(state, 2))
    straight = play_unattended(machine, bot, 2).state
    assert (state.v, state.generator, state.decisions) == (
        straight.v,
        straight.generator,
        straight.decisions,
    )


def test_a_loaded_game_goes_on_identically_from_every_decision(tmp_path):
    def finish(game):
        while game.play_bot():
            pass
        return game.steps[: game.position], game.state.read_log(0)

    graph, path = market(COINS).graph, tmp_path / "save.json"
    expected = finish(Session(graph, Setup(seed=4, bots={0: "greedy", 1: "greedy"})))
    game = Session(graph, Setup(seed=4, bots={0: "greedy", 1: "greedy"}))
    while game.play_bot():
        game.save(path)
        assert finish(Session.load(path)) == expected
    assert game.state.decisions == play_unattended(market(COINS), GREEDY, 4).decisions


def test_undo_goes_back_to_a_seats_own_decision():
    game = Session(market().graph, Setup(bots={1: "greedy"}))
    assert not game.undo(0)
    while game.state.seat == 0:
        before = game.steps[: game.position]
        game.choose("A")
    while game.play_bot():
        pass
    assert {entry.seat for entry in game.state.read_log() if entry.kind == "choice"} == {0, 1}
    assert game.undo(0)
    assert (game.steps[: game.position], game.state.seat) == (before, 0)


def test_after_a_roll_greedy_still_sees_the_best_of_its_menu():
    machine = toy(
        'option "Safe"',
        "  your coins += 1",
        'option "Gamble"',
        "  let prize = d2",
        "  pick share from (-3, 2, -1)",
        "  your coins += share * prize",
    )
    assert picks(machine) == {"Gamble"}


@pytest.mark.parametrize("size", [3, 20])
def test_in_a_guess_each_hidden_card_is_as_likely_as_any_to_be_on_top(size):
    cards = "".join(f'slip slip-{number} "Slip {number}"\n' for number in range(size))
    turn = '  move every slip to deck\n  option "Wait"\n  option "Go"\n'
    rules = f"{HEAD}{turn}kind slip\nhidden zone deck of slip\n{cards}"
    state = start_game(Machine(compile_files({"toy.quest": rules}).graph))
    slot = state.machine.world.zones["deck"].slot
    deals = [resample(state, 0, seed).v[slot] for seed in range(200 * size)]
    tops = Counter(deal[0] for deal in deals)
    assert len(tops) == size and all(150 < count < 250 for count in tops.values())
    assert len({deal[:2] for deal in deals}) > 0.9 * size * (size - 1)
