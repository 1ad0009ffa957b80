"""The proofs about stories that use a ruleset."""

import json
import random
from contextlib import suppress
from pathlib import Path
from textwrap import dedent, indent

import pytest
from analysed import FROM_ABOVE
from click.testing import CliRunner
from rulesets import compile_files

from questdeck.commands.check import command as check_command
from questdeck.commands.odds import command as odds_command
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.check.findings import check_compilation
from questdeck_runtime.errors import RuleError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

HEATH = (Path(__file__).parent / "heath.quest").read_text(encoding="utf-8")


def source(chapter, head="", more=""):
    parts = [indent(dedent(head).strip("\n"), "  "), "  chapter one"]
    parts += [indent(dedent(chapter).strip("\n"), "    "), indent(dedent(more), "  ")]
    return "use heath\nstory tale\n" + "\n".join(parts) + "\n"


def compiled(text):
    compilation = compile_files({"heath.quest": HEATH, "tale.quest": text})
    assert not compilation.diagnostics
    return compilation


def findings(*parts, **named):
    return check_compilation(compiled(source(*parts, **named)), FROM_ABOVE)


def codes(*parts, **named):
    return [each.code for each in findings(*parts, **named)]


def either(first, second, between=""):
    return f"if {first}\n  end completed\n{between}\nif {second}\n  end failed"


def played(graph, witness):
    game = Session(graph, Setup(story=witness.story, rolls=witness.rolls))
    for letter in witness.choices:
        game.choose(letter)
    return game.state


@pytest.mark.parametrize(
    "chapter",
    [
        either("your health > 3", "your health <= 3"),
        either("you are hale", "your health < 4"),
        either("your health > your coins", "your coins >= your health"),
        either("your clan is crows", "your clan is not crows"),
        either("your clan is in (crows, hares)", "your clan is newts"),
        either("you carry nail", "not you carry nail"),
        either("your bag is empty", "count of your bag >= 1"),
        either("your health > 3", "your health <= 3", "earn 1 coins"),
        "let n = d6\n" + either("n > 3", "n <= 3"),
        "pick side from every clan\n" + either("side is crows", "side is in (hares, newts)"),
        "".join(f'option "{c}" if your clan is {c}\n' for c in ("crows", "hares", "newts"))
        + "end ended",
        'option "{side}" for each side in every clan if your clan is side\nend ended',
        "repeat 2 times\n  end ended",
        "phase rest\n  leave rest\nend ended",
        "end the game",
    ],
)
def test_complete_cases_are_no_fault(chapter):
    assert codes(chapter) == []


@pytest.mark.parametrize(
    ("condition", "before", "dead"),
    [
        ("your health > 40", "", True),
        ("your health == 0", "", True),
        ("your health == 0", "earn 1 coins", True),
        ("your health == 0", "lose 3 health", False),
        ("your might == 7", "train", False),
        ("your might == 8", "train", True),
        ("rope's weight == 1", "", True),
        ("your coins < 2", "your coins += 2", True),
        ("your cursed", "clear your cursed", True),
        ("your cursed", "clear your cursed\nlose 1 health", False),
        ("your coins < 2", "your coins = 5\nas player after you\n  your coins = 0", False),
    ],
)
def test_dead_branches(condition, before, dead):
    chapter = f"{before}\nif {condition}\n  end failed\nend completed"
    assert codes(chapter) == ["dead-branch"] * dead


def test_a_dead_branch_gives_the_range():
    (fault,) = findings("if your health > 40\n  end failed\nend completed")
    assert "`your health` is between 1 and 9" in fault.message


def test_a_wait_forgets_what_was_known():
    more = "chapter two\n  if your coins < 3\n    end failed\n  end completed"
    assert codes("your coins = 5\ngoto two", more=more) == ["dead-branch"]
    assert codes("your coins = 5\ngoto two later", more=more) == []


@pytest.mark.parametrize(
    ("condition", "dead"), [("not rung", True), ("peals < 2", True), ("peals > 4", False)]
)
def test_triggers_change_variables_only_in_their_own_ways(condition, dead):
    head = "flag rung\ncounter peals from 0 to 5\nwhen the bell rings\n  set rung\n  peals += 1"
    more = f"chapter two\n  > {{rung}} {{peals}}\n  if {condition}\n    end failed\n  end completed"
    assert codes("set rung\npeals = 2\ngoto two later", head, more) == ["dead-branch"] * dead


def test_a_goal_holds_when_its_chapter_opens():
    more = "chapter two\n  if your coins > 2\n    end completed"
    assert codes("goto two once (your coins > 4)", more=more) == []


def test_a_goal_that_cannot_be_met_is_a_trap_except_for_an_epilogue():
    start, more = 'option "Take"\n  set key\noption "Leave"\n', "chapter two\n  end completed"
    (fault,) = findings(start + "goto two once key", "flag key", more)
    assert (fault.code, fault.witness.choices) == ("trap", ("B",))
    assert codes(start + "end completed with epilogue two once key", "flag key", more) == []


def test_a_loop_of_waits_is_a_trap():
    assert codes("earn 1 coins\ngoto one later") == ["trap"]
    assert codes("if your coins > 8\n  end ended\ngoto one later") == []


def test_a_witness_answers_the_questions_and_rolls_of_the_rules():
    compilation = compiled(source("train\ncheck might against 6\n  failure\n    end failed"))
    (fault,) = check_compilation(compilation, FROM_ABOVE)
    witness = fault.witness
    assert (witness.choices, witness.rolls, witness.assumes) == (("B",), (4,), ())
    assert played(compilation.graph, witness).stuck == "dead-end"


@pytest.mark.parametrize(
    ("condition", "assumed"),
    [
        ("your health > 2", "your health is 2"),
        ("your might < 4", "your might is 4"),
        ("your clan is not newts", "your clan is newts"),
        ("not you carry rope", "Rope is in your bag"),
        ("your health > your coins", "your coins is 5"),
        ("not rung", "rung is set"),
    ],
)
def test_an_error_lists_what_it_assumes(condition, assumed):
    head = "flag rung\nwhen the bell rings\n  set rung"
    (fault,) = findings(f'> {{rung}}\noption "On" if {condition}\nend ended', head)
    assert fault.code == "no-option"
    assert fault.witness.assumes == (f"{assumed} when chapter one opens",)


def test_an_assumption_that_makes_no_difference_is_left_out():
    (fault,) = findings("if your coins > 3\n  > Rich.\nif your health > 2\n  end ended")
    assert fault.witness.assumes == ("your health is 2 when chapter one opens",)


def test_a_hard_check_assumes_the_best_skill():
    (fault,) = findings("check might against 10\n  failure\n    end failed")
    assert fault.witness.assumes == ("your might is 7 when chapter one opens",)


@pytest.mark.parametrize(
    "chapter",
    [
        "earn 2 coins\nif your coins >= 2\n  end completed",
        "train\nyour training = 6\ncheck might against 8\n  success\n    end completed",
    ],
)
def test_what_cannot_be_made_to_happen_is_only_unknown(chapter):
    (doubt,) = findings(chapter)
    assert (doubt.code, doubt.severity) == ("unknown", "warning")
    assert "the end of chapter `one`" in doubt.message


def test_flags_that_one_trigger_sets_together_are_not_assumed_apart():
    head = "flag a, b\nwhen the bell rings\n  set a\n  set b"
    assert codes(either("not a", "b"), head) == ["unknown"]


def test_a_search_cut_short_calls_nothing_dead():
    text = source("if your health > 40\n  end failed\nend completed")
    assert [each.code for each in check_compilation(compiled(text), Limits(work=-2000))] == [
        "unknown"
    ]


def test_reports_give_the_assumptions(tmp_path, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", FROM_ABOVE)
    (tmp_path / "heath.quest").write_text(HEATH)
    (tmp_path / "tale.quest").write_text(source("if your health > 2\n  end ended"))
    text = CliRunner().invoke(check_command, [str(tmp_path)]).output
    assert "This assumes that your health is 2" in text
    assert "questdeck play" not in text
    report = CliRunner().invoke(check_command, [str(tmp_path), "--format", "json"]).output
    (fault,) = json.loads(report)["diagnostics"]
    assert fault["witness"]["assumes"] == ["your health is 2 when chapter one opens"]


def test_odds_leave_such_stories_out(tmp_path):
    (tmp_path / "heath.quest").write_text(HEATH)
    (tmp_path / "tale.quest").write_text(source("end ended"))
    (tmp_path / "plain.quest").write_text("story plain\n  chapter 1\n    end failed\n")
    result = CliRunner().invoke(odds_command, [str(tmp_path)])
    assert (result.exit_code, "plain" in result.stdout) == (0, True)
    assert "tale: level 0" in result.stdout


TESTS = """your health > #|your health == #|your coins <= #|your might > #|you are hale|rung|key
peals > #|peals == #|your cursed|your clan is hares|you carry nail|rope is in your bag
your coins > your health|peals + your coins < #|your bag is empty|2 * peals > #"""
DEEDS = """lose # health|earn # coins|train|set key|clear rung|peals = #|peals -= 1|your coins = #
your health -= d4|clear your cursed|move rope to your bag|remove your bag|announce the bell rings
peals = your coins|key = your health > #|your clan = hares|peals += d2"""
HEAD = """flag rung, key
counter peals from 0 to 6
when the bell rings
  set rung
when you are hurt
  peals += 1
"""


def random_story(chance):
    """Each block that can be dead starts with prose that gives the line of its heading."""
    lines = ["use heath", "story tale", *indent(HEAD, "  ").splitlines()]

    def one_of(text):
        chosen = chance.choice(text.replace("\n", "|").split("|"))
        return chosen.replace("#", str(chance.randrange(7)))

    def condition():
        test = chance.choice(["", "", "not "]) + one_of(TESTS)
        return test + chance.choice(["", "", f" and {one_of(TESTS)}", f" or {one_of(TESTS)}"])

    def block(heading, depth):
        margin = "  " * (depth + 1)
        lines.append(margin[2:] + heading)
        lines.append(f"{margin}> line {len(lines)}")
        for _ in range(chance.randrange(4 if depth < 3 else 2)):
            sort = chance.randrange(9) if depth < 4 else 8
            if sort < 2:
                block(f"if {condition()}", depth + 1)
                block(chance.choice(["else", f"elif {condition()}"]), depth + 1)
            elif sort == 2:
                lines.append(f"{margin}choose")
                for name in "AB":
                    block(f'option "{name}" if {condition()}', depth + 1)
            elif sort == 3:
                lines.append(margin + one_of("check might against #|check d4 + peals > #"))
                block("success", depth + 2)
                block("failure", depth + 2)
            elif sort == 4:
                headings = "repeat # times|as player after you|for each side in every clan"
                block(one_of(headings).replace("side", f"side{len(lines)}"), depth + 1)
            else:
                lines.append(margin + one_of(DEEDS))
        if chance.random() < (0.9 if depth == 1 else 0.2):
            goto = f"goto c{chance.randrange(3)}"
            jumps = [goto, f"{goto} later", f"{goto} later", f"{goto} once ({condition()})"]
            lines.append(margin + chance.choice([*jumps, "end ended"]))

    for number in range(3):
        block(f"chapter c{number}", 1)
    return "\n".join(lines) + "\n"


def check_against_play(seed, monkeypatch):
    monkeypatch.setattr("questdeck_runtime.vm.position.STEP_BUDGET", 300)
    chance = random.Random(seed)
    compilation = compiled(random_story(chance))
    found = check_compilation(compilation, FROM_ABOVE)
    absent = ("dead-branch", "dead-option", "unreachable-chapter")
    dead = {f"line {each.span.line}" for each in found if each.code in absent}
    suspected = {
        each.span.line for each in found if each.code in ("dead-end", "no-option", "unknown")
    }
    machine = Machine(compilation.graph)
    for game in range(15):
        try:
            state = start_game(machine, seed=game)
            while state.status == "waiting" and state.decisions < 40:
                state.apply(chance.randrange(len(state.offered)))
        except RuleError:
            continue  # a loop that never asks anything
        assert dead.isdisjoint(entry.text for entry in state.read_log())
        assert not state.stuck or state.stuck_at[1] in suspected
    for fault in found:
        if fault.code in ("dead-end", "no-option") and not fault.witness.assumes:
            state = played(compilation.graph, fault.witness)
            assert (state.stuck, state.stuck_at, state.rolls) == (fault.code, fault.span, ())
        if fault.code == "trap" and not fault.witness.assumes:
            with suppress(RuleError):
                state = played(compilation.graph, fault.witness)
                while state.status == "waiting" and state.decisions < 60:
                    state.apply(chance.randrange(len(state.offered)))
                assert state.ended is None and state.stuck is None
    return [each.code for each in found]


def test_real_play_agrees_on_random_stories(monkeypatch):
    seen = {code for seed in range(25) for code in check_against_play(seed, monkeypatch)}
    assert seen >= {"dead-branch", "dead-option", "unreachable-chapter", "dead-end", "no-option"}


def test_an_endless_wait_is_traced_to_the_flag_that_is_never_set():
    text = source("goto two once wet", "flag wet", "chapter two\n  end completed")
    found = {(each.code, each.span.line) for each in check_compilation(compiled(text), FROM_ABOVE)}
    assert ("unset-flag", 3) in found
