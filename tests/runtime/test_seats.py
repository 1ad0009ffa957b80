from rulesets import compile_files

from questdeck_runtime.simulation.fingerprint import fingerprint
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import moment, standing, table_description
from questdeck_runtime.vm.state import start_game

FAIR = """
ruleset fair "Fair"
  players: 2 to 4

replace action take a turn
  phase haggling
    choose
    option "Buy"
    option "Leave"

replace action describe the table to <viewer: player>
  if during haggling
    > The stalls are open.
"""


def test_the_description_of_the_table_knows_the_phase():
    state = start_game(Machine(compile_files({"fair.quest": FAIR}).graph, players=2), seed=1)
    assert table_description(state, 0) == ["The stalls are open."]


SHOWN = """
kind ware
ware silk "Silk"
extend kind player
  private zone hand of ware

replace action set up the game
  move silk to (first of players)'s hand

replace action take a turn
  pick rival from players asking "Against whom?"
"""
GLANCE = """
replace action describe <someone: player> at a glance
  > Holds {someone's hand}
  >
  > Seat {someone's seat}

replace action describe the moment to <viewer: player>
  > Turn {turn-number}

replace define the caption of <piece: thing>: text = ("yourself" if piece is you else "")
"""


def graph_of(source):
    return compile_files({"fair.quest": f"ruleset fair\n  players: 2\n{source}"}).graph


def test_a_glance_keeps_each_readers_secrets_and_a_caption_keeps_its_key():
    plain, state = (start_game(Machine(graph_of(each))) for each in (SHOWN, SHOWN + GLANCE))
    assert [entry.text for entry in standing(state, 0, 0)] == ["Holds Silk", "Seat 1"]
    assert standing(state, 0, 1)[0].text == "Holds a face-down card"
    assert [entry.text for entry in moment(state, 1)] == ["Turn 1"]
    assert standing(plain, 0, 0) == moment(plain, 0) == []
    assert [offer.text for offer in state.choices()] == ["yourself", "Player 2"]
    assert [offer.key for offer in state.choices()] == [offer.key for offer in plain.choices()]


def test_how_a_game_is_shown_does_not_outdate_its_reports():
    assert fingerprint(graph_of(SHOWN), None) == fingerprint(graph_of(SHOWN + GLANCE), None)
