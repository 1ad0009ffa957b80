import json
import subprocess
import sys
from itertools import product

import pytest
from analysed import findings, story_of
from click.testing import CliRunner

from questdeck.commands.check import command
from questdeck_compiler.analysis.evaluation import evaluate
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.symbolic.arithmetic import Arithmetic, Number, constant
from questdeck_compiler.analysis.symbolic.diagrams import Diagrams
from questdeck_compiler.analysis.symbolic.engine import explore_sets
from questdeck_runtime.graph import nodes as g


def hoard(flags, *last):
    lines = ["story hoard", *(f"  flag f{n}" for n in range(flags)), "  chapter gather"]
    for n in range(flags):
        lines += ["    choose", '    option "Leave"', '    option "Take"', f"      set f{n}"]
    everything = " and ".join(f"f{n}" for n in range(flags))
    return "\n".join([*lines, *(line.replace("ALL", everything) for line in last), ""])


FALL = hoard(40, "    if not (ALL)", "      end ended")


def test_one_setting_of_forty_flags_is_found():
    (fault,) = findings(FALL)
    assert (fault.code, fault.witness.choices) == ("dead-end", ("B",) * 40)


def test_a_trap_for_many_settings_is_reported_once_and_a_dead_option_is_proved():
    trap, option = findings(
        hoard(
            40,
            "    goto maze",
            "  chapter maze",
            '    option "Wander"',
            '    option "Leave" if not f7 or ALL',
            "      end ended",
            '    option "Fly" if f1 and not f1',
            "    goto maze",
        )
    )
    assert (trap.code, option.code) == ("trap", "dead-option")
    assert (len(trap.witness.choices), trap.witness.choices[7]) == (40, "B")


def test_past_the_limit_on_sets_faults_found_so_far_are_kept():
    text = FALL.replace('"Leave"', '"Leave"\n      goto pit', 1) + "  chapter pit\n    > Down.\n"
    unknown, fault = findings(text, set_work=-5_000, states=1_000, search=-40_000)
    assert (unknown.code, fault.code, fault.witness.choices) == ("unknown", "dead-end", ("A",))


def test_running_out_of_room_is_a_limit_and_not_a_crash():
    story = story_of("""
        story product
          chapter 1
            check 100d1000 * 100d1000 == 100000007
              success
                end completed
            end failed
    """)
    seen, _ = explore_sets(lower(story), Limits(nodes=1_000))
    assert "1,000 entries" in seen.limit


def test_a_count_too_long_for_sets_is_still_listed():
    text = """
        story count
          counter n from 0 to 15000
          chapter 1
            n += 1
            if n < 15000
              goto 1
    """
    assert [each.code for each in findings(text, set_work=10_000)] == ["dead-end"]


@pytest.mark.parametrize("operator", ["+", "-", "*", "<", "<=", ">", ">=", "==", "!="])
def test_circuits_agree_with_arithmetic(operator):
    diagrams = Diagrams(Limits(nodes=10_000))
    bits = [diagrams.manager.var(number) for number in diagrams.manager.add_vars(7)]
    for low, other in product([-9, -3, 0, 5], repeat=2):
        numbers = {"a": Number(bits[:3], low, low + 6), "b": Number(bits[3:], other, other + 8)}
        circuits = Arithmetic(diagrams, lambda node, numbers=numbers: numbers[node.id])
        node = g.Binary(operator, g.Variable("a"), g.Variable("b"))
        result = circuits.number(node)
        for a, b in product(range(7), range(9)):
            expected = constant(int(evaluate(node, {"a": low + a, "b": other + b})))
            setting = [(at, bool((a | b << 3) >> at & 1)) for at in range(7)]
            assert circuits.equal(result, expected).eval(setting)


@pytest.mark.parametrize(
    ("setting", "option", "codes"),
    [
        ("", [], ["unknown"]),
        ("", ["--effort", "10"], []),
        ("effort: 10", [], []),
        ("effort: 10", ["--effort", "1"], ["unknown"]),
        ("effort: 0", ["--effort", "10"], ["project"]),
    ],
)
def test_effort_raises_the_limits(tmp_path, monkeypatch, setting, option, codes):
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", Limits(dice=10))
    (tmp_path / "questdeck.yaml").write_text(setting)
    (tmp_path / "roll.quest").write_text(
        "story roll\n  chapter 1\n    check d20 > 3\n      success\n        > Hit.\n    end ended\n"
    )
    result = CliRunner().invoke(command, [str(tmp_path), "--format", "json", *option])
    assert [each["code"] for each in json.loads(result.stdout)["diagnostics"]] == codes


def test_a_small_story_never_loads_the_library(tmp_path):
    path = tmp_path / "small.quest"
    path.write_text(hoard(3, "    if not (ALL)", "      end ended"))
    script = (
        "import sys; from questdeck_compiler.check.report import check_paths;"
        " assert check_paths(sys.argv[1:]).diagnostics and 'oxidd' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, str(path)], check=True)
