"""Quicker code for a common phrase gives what the plain phrase does."""

import pytest
from rulesets import compile_files

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

RULES = """\
ruleset toy
  players: 1
kind gem
  cut: number = 1
  flaw: number = 0
gem ruby "Ruby"
  cut: 4
  flaw: 2
gem opal "Opal"
  cut: 3
zone case of gem in play
counter gold from 0 to 99 = 5
variable found: number
define worth of <stone: gem>: number
  answer highest of (stone's cut, 0 - stone's cut) * 3 - stone's flaw + 1
define polish of <stone: gem>: number
  answer 12 + 2 * stone's cut + (stone's cut divided by stone's flaw rounded down)
define <n: number> twice: number = n + n
action a spree: number
  gold = 0
  answer 1
replace action take a turn
"""


def found(*turn, more=""):
    lines = "".join(f"  {line}\n" for line in (*turn, "end the game"))
    compilation = compile_files({"toy.quest": RULES + lines + more})
    assert not [each for each in compilation.diagnostics if each.severity == "error"]
    machine = Machine(compilation.graph)
    return machine.read(start_game(machine), None, "found")


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ("sum of (worth of stone for each stone in every gem)", 21),
        ("polish of ruby", 22),
        ("highest of (gold, a spree)", 5),
        ("lowest of (a spree, gold, 3)", 0),
        ("highest of (1, 2, 9, 4, 5)", 9),
        ("(gold + d1) twice", 12),
        ("sum of (n * sum of (n + m for each m in (1, 2)) for each n in (gold, 1))", 70),
    ],
)
def test_values(value, answer):
    assert found(f"found = {value}") == answer


def test_a_figure_that_a_modifier_can_change_is_worked_out_afresh():
    lamp = 'gem lamp "Lamp"\n  while in play\n    ruby\'s cut += 1\n'
    turn = "found = worth of ruby", "move lamp to case", "found = 100 * found + worth of ruby"
    assert found(*turn, more=lamp) == 1114


def test_a_definition_still_fails_at_its_own_line_for_the_card_that_breaks_it():
    with pytest.raises(RuleError, match="divides by zero") as error:
        found("found = sum of (polish of stone for each stone in every gem)")
    assert RULES.splitlines()[error.value.origin[1] - 1].startswith("  answer 12 + 2")
