from rulesets import compile_files

from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import table_description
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
