import random
from textwrap import dedent, indent

import msgspec
import pytest
from rulesets import MARKET, choose, compile_files, market

from questdeck_runtime.errors import ExpectationFailed, PlayError, RuleError
from questdeck_runtime.session import snapshot
from questdeck_runtime.testing.touches import Touches
from questdeck_runtime.vm import seat_view as views
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State, start_game


def run(steps, declarations=""):
    body = indent("as first of players\n" + indent(dedent(steps).strip(), "  "), "  ")
    machine = market(f'{dedent(declarations)}\ntest "it"\n{body}\n')
    (test,) = machine.graph.layers[-1].tests
    return State(machine, 0, (), True).begin_test(test.body, test.id)


def random_game(machine, seed):
    state, picker = start_game(machine, seed=seed), random.Random(seed)
    while state.status == "waiting":
        yield state
        state.apply(picker.randrange(len(state.offered)))


@pytest.mark.parametrize(
    "claim",
    [
        "7 divided by 2 rounded up == 4 and 7 divided by 2 rounded down == 3",
        "remainder of 7 divided by 4 == 3",
        "sum of (n * n for each n in numbers from 1 to 3) == 14",
        "highest of (2, 9, 4) == 9 and lowest of (2, 9, 4) == 2",
        "count of every ware == 11 and count of distinct every ware == 3",
        "count of every charm in every ware == 2",
        "item 2 of (4, 5, 6) == 5 and item 4 of (4, 5, 6) is nothing",
        "position of 6 in (4, 5, 6) == 3 and first 2 of reverse of (4, 5, 6) == (6, 5)",
        "(4, 5, 6) - 5 + (7, 8) == (4, 6, 7, 8)",
        "empty list of number + 4 + 5 == (4, 5) and empty list of suit is empty",
        "every suit == (red, blue)",
        "top of deck is nothing and deck is empty",
        "last of copies of silk is silk and last of copies of silk is not apple",
        "clover is a ware and apple is not a charm",
        "exits of tower == (gate, gate) - gate + gate and cellar is in neighbours of gate",
        "steps from tower to well == 2 and steps from well to tower == 1",
        "steps from gate to cellar == 9999",
        "player before you == player after you",
        "players from player after you == reverse of players",
        "(1 if you is rich else 2) == 2",
    ],
)
def test_builtin_phrases(claim):
    assert run(f"expect {claim}").status == "finished"
    with pytest.raises(ExpectationFailed):
        run(f"expect not ({claim})")


def test_a_modifier_lasts_as_long_as_its_card_is_in_play_and_helps_only_its_holder():
    steps = """
        move copies of clover to your shelf
        expect your luck == 5 and (player after you)'s luck == 1
        move clover to your hand
        expect your luck == 3
    """
    assert run(steps).status == "finished"


def test_a_personal_moment_reaches_only_the_cards_of_whoever_acts():
    steps = "move clover to {}'s shelf\nannounce you buy silk"
    assert run(steps.format("you")).prompt == "Take a tip?"
    assert run(steps.format("(player after you)")).status == "finished"


def test_triggers_run_rules_first_then_cards_each_in_order_of_id():
    declarations = """
        moment bell
        rule Z-1
          when bell
            > rule
        charm b
          when bell
            > second
        charm a
          when bell
            > first
            move c to discards
        charm c
          when bell
            > gone by now
    """
    state = run("move (c, b, a) to your shelf\nannounce bell", declarations)
    assert [(e.text, e.cause) for e in state.read_log()] == [
        ("rule", "Z-1"),
        ("first", "a"),
        ("second", "b"),
    ]


def test_a_decision_can_interrupt_an_expression():
    state = start_game(market(), rolls=(2, 4))
    choose(state, "Haggle")
    assert [offer.text for offer in state.choices()] == ["Keep 2", "Roll again"]
    kept, rerolled = choose(state.copy(), "Keep 2"), choose(state, "Roll again")
    coins = [views.view(each, 0)["fields"]["player:1.coins"] for each in (kept, rerolled)]
    assert coins == [0, 1]


def test_values_before_a_wait_are_worked_out_before_it():
    declarations = """
        action bonus: number
          option "Take"
          your coins += 5
          answer 1
    """
    state = run("your coins = 2\nlet total = your coins + bonus\nexpect total == 3", declarations)
    assert choose(state, "Take").status == "finished"


def test_leaving_a_phase_abandons_everything_inside_it():
    declarations = """
        action dig
          repeat 3 times
            your coins += 1
            if during raid
              leave raid
    """
    steps = "phase raid\n  dig\n  your coins = 9\nexpect your coins == 1 and not during raid"
    assert run(steps, declarations).status == "finished"


def test_a_mission_replaces_values_and_actions_and_can_fall_back_on_them():
    mission = """
        use market
        mission fair
          hand-limit: 7
        replace action draw <n: number> wares
          do as usual
          your coins += n
    """
    graph = compile_files({"market.quest": MARKET, "fair/fair.quest": mission}).graph
    results = []
    for name in (None, "fair"):
        machine = Machine(graph, mission=name)
        state = start_game(machine)
        fields = views.view(state, 0)["fields"]
        limit = machine.read(state, None, "hand-limit")
        results.append((limit, len(fields["player:1.hand"]), fields["player:1.coins"]))
    assert results == [(3, 3, 0), (7, 3, 3)]


@pytest.mark.parametrize(
    ("steps", "declarations", "words"),
    [
        ("repeat\n  your coins += 1", "", "goes on and on"),
        ("echo", "action echo\n  echo", "uses itself"),
        ("echo", "action echo\n  pick x from top 0 of deck\n  echo", "goes on and on"),
        ("your coins = (top of deck)'s worth", "", "found nothing"),
        ("your coins = 1 divided by your coins rounded up", "", "divides by zero"),
    ],
)
def test_a_runaway_or_impossible_rule_is_an_error_that_names_its_line(steps, declarations, words):
    with pytest.raises(RuleError, match=words) as caught:
        run(steps, declarations)
    assert caught.value.origin[0] == "more.quest"


def test_the_table_is_checked():
    with pytest.raises(PlayError, match="2 to 3 players"):
        market(players=4)
    with pytest.raises(PlayError, match="The settings are: rounds"):
        market(settings={"round": 1})


def test_the_generator_is_fixed_for_good():
    state = start_game(market(), seed=7)
    assert [state.roll(1, 20) for _ in range(6)] == [6, 12, 10, 4, 7, 9]


@pytest.mark.parametrize("seed", range(5))
def test_a_game_stored_at_any_decision_goes_on_identically(seed):
    machine, fresh = market(players=3), market(players=3)
    for state in random_game(machine, seed):
        stored = msgspec.json.encode(snapshot.capture(state))
        loaded = snapshot.restore(fresh, msgspec.json.decode(stored, type=snapshot.Snapshot))
        assert loaded.choices() == state.choices()
        ahead = state.copy()
        for each in (ahead, loaded):
            each.apply(0)
        assert snapshot.capture(loaded) == snapshot.capture(ahead)


@pytest.mark.parametrize("seed", range(5))
def test_a_seat_learns_nothing_from_what_is_hidden_from_it(seed):
    changed = 0
    for state in random_game(market(players=3), seed):
        other = resample(state, state.seat, seed)
        assert views.view(other, state.seat) == views.view(state, state.seat)
        guesses = [resample(each, state.seat, 99).v for each in (state, other)]
        assert guesses[0] == guesses[1]
        changed += other.v != state.v
    assert changed


def test_the_log_names_a_hidden_card_only_to_those_who_saw_it():
    state = run("move silk to deck\ndraw 1 ware")
    assert [state.read_log(seat)[0].text for seat in (0, 1, None)] == [
        "Player 1 draws Silk.",
        "Player 1 draws a face-down card.",
        "Player 1 draws a face-down card.",
    ]


def test_an_error_inside_a_short_definition_names_it_and_then_its_caller():
    declarations = "define share of <n: number>: number = 6 divided by n rounded up\n"
    with pytest.raises(RuleError, match="divides by zero") as caught:
        run("let none = 0\nyour coins = 1 + share of none", declarations)
    shift = caught.value.origin[1]
    assert caught.value.callers[-1][1] == shift + 5


@pytest.mark.parametrize("seed", range(5))
def test_a_traced_game_takes_no_shortcut_and_is_the_same_game(seed):
    def positions(machine):
        return [views.view(state, state.seat) for state in random_game(machine, seed)]

    assert positions(market()) == positions(market(observer=Touches()))


@pytest.mark.parametrize("zone, coins", [("shelf", 6), ("hand", 0)])
def test_a_loop_of_announcements_reaches_every_card_that_listens(zone, coins):
    steps = f"""
        move every ware to your {zone}
        let before = your coins
        for each card in every ware
          if card is in play
            announce sold to card
        expect your coins == before + {coins}
        for each card in every ware
          announce sold to card
        expect your coins == before + {coins} + 6
    """
    assert run(steps).status == "finished"


def test_a_loop_of_announcements_asks_what_is_in_play_as_it_goes():
    declarations = """
        ware fad "Fad"
          copies: 3
          when sold
            your coins += 1
            move copies of fad to discards
    """
    steps = """
        move copies of fad to your shelf
        for each card in your shelf
          if card is in play
            announce sold to card
        expect your coins == 1
    """
    assert run(steps, declarations).status == "finished"


def test_a_filtered_list_is_complete_before_it_is_named_or_walked():
    steps = """
        let small = numbers from 1 to 6
        small = small where it < 4
        expect small == (1, 2, 3)
        for each card in (every ware where its worth > 1 and deck is empty)
          move card to deck
        expect count of deck == 3
    """
    assert run(steps).status == "finished"


def test_values_that_double_their_work_at_each_step_are_a_runaway():
    values = [f"value tier-{n} = tier-{n - 1} + tier-{n - 1}" for n in range(1, 40)]
    with pytest.raises(RuleError, match="on and on"):
        run("expect tier-39 == 0", "\n".join(["value tier-0 = 0", *values]))


def test_an_option_is_worded_afresh_if_its_words_can_change():
    steps = """
        repeat 2 times
          option "Earn"
            your coins += 1
          option "Keep {your coins}"
    """
    state = run(steps)
    before = state.choices()
    state.apply(0)
    assert [offer.text for offer in before + state.choices()] == [
        "Earn",
        "Keep 0",
        "Earn",
        "Keep 1",
    ]
