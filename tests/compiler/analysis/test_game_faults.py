"""What `check` proves about a whole game, on a small ruleset."""

from textwrap import dedent

import pytest
from rulesets import compile_files

from questdeck_compiler.analysis.game import findings
from questdeck_compiler.analysis.reach.whole_game import Reach, reach
from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

RULES = """
ruleset tower
setting hard: yes or no = no
kind tool
  special: yes or no = no
extend kind player
  zone belt of tool in play
  counter coins from 0 to 9
zone deck of tool
zone supply of tool
zone scrap of tool
moment you rest
moment the bell rings
moment the dog barks
tool rope "Rope"
define you have <prize: tool>: yes or no = any (your belt where it is a copy of prize)
action receive <prize: tool>
  move prize to your belt
action drop <prize: tool>
  if prize is in your belt
    move prize to scrap
define you have won: yes or no = you have rope
replace action set up the game
  shuffle (every tool where not its special) into deck
  move (every tool where its special) to supply
replace action take a turn
  move top of deck to your belt
  announce you rest
  if you have won
    winners = you
    end the game
"""
KEY = 'tool key "Key"\n  special: yes\n'


def compiled(text, **files):
    files = {f"{name}/mission.quest": body for name, body in files.items()}
    more = "use tower\n" + dedent(text).lstrip("\n")
    compilation = compile_files({"tower.quest": RULES, "more.quest": more, **files})
    assert not compilation.diagnostics
    return compilation


def faults(text, **files):
    """Each code with its line, and the messages. Dead blocks are left out."""
    compilation = compiled(text, **files)
    found = [each for each in findings.game_faults(compilation) if each.code != "dead-branch"]
    lines = [compilation.sources[f.span.file].text.split("\n")[f.span.line - 1] for f in found]
    places = [(fault.code, line.strip()) for fault, line in zip(found, lines, strict=True)]
    return places, " ".join(fault.message for fault in found)


def on_rest(*lines, test=""):
    return f'rule R-1 "Rest"\n  when you rest{test}\n' + "".join(f"    {x}\n" for x in lines)


def test_a_card_that_stays_in_the_supply_is_unused_and_its_triggers_are_not_reported():
    places, said = faults(KEY + "  when you rest\n    your coins += 1\n")
    assert places == [("unused-card", 'tool key "Key"')]
    assert "put in `supply`, and nothing takes it out" in said


@pytest.mark.parametrize("test", ["", " if hard", " if you have rope", " if not you have key"])
def test_a_card_that_may_be_given_is_used(test):
    assert faults(KEY + on_rest("receive key", test=test))[0] == []


def test_a_card_that_one_mission_uses_is_used():
    quiet = 'use tower\nmission quiet "Quiet"\n'
    loud = 'use tower\nmission loud "Loud"\n' + on_rest("receive key")
    assert faults(KEY, quiet=quiet, loud=loud)[0] == []
    assert faults(KEY, quiet=quiet)[0] == [("unused-card", 'tool key "Key"')]


@pytest.mark.parametrize(
    "lines",
    [("if you have key", "  receive key"), ("if not you have key", "  stop", "receive key")],
)
def test_a_key_behind_its_own_door(lines):
    places, said = faults(KEY + on_rest(*lines))
    assert places == [("locked-key", "receive key")]
    assert "That needs Key" in said


def test_two_keys_behind_each_other():
    text = KEY + 'tool pin "Pin"\n  special: yes\n'
    text += on_rest("if you have key", "  receive pin", "if you have pin", "  receive key")
    assert faults(text)[0] == [("locked-key", "receive key"), ("locked-key", "receive pin")]


def test_a_line_that_only_discards_the_card_is_no_lock():
    places, _ = faults(KEY + on_rest("if you have key", "  drop key"))
    assert places == [("unused-card", 'tool key "Key"')]


def test_a_flag_that_needs_itself():
    assert faults("flag lit\n" + on_rest("if lit", "  set lit"))[0] == [("locked-key", "set lit")]
    assert faults("flag lit\n" + on_rest("if not lit", "  set lit"))[0] == []


@pytest.mark.parametrize(
    ("goal", "need"),
    [
        ("lit", "the flag `lit`"),
        ("your coins > 2", "the coins to change"),
        ("any scrap", "`scrap`"),
    ],
)
def test_victory_names_what_nothing_provides(goal, need):
    mission = 'use tower\nmission odd "Odd"\nflag lit\n'
    mission += f"replace define you have won: yes or no = {goal}\n"
    places, said = faults("", odd=mission)
    assert places == [("no-victory", "if you have won")]
    assert "`odd`: Nobody can ever win" in said
    assert need in said


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        ("when the bell rings", "Nothing announces `the bell rings`"),
        ("when you rest if your coins > 9", "never happens while"),
        ("when you rest if count of your belt > 2", "never happens while"),
        ("when you rest if special", "never happens while"),
    ],
)
def test_dead_triggers(when, reason):
    places, said = faults(f'tool lamp "Lamp"\n  {when}\n    your coins += 1\n')
    assert places == [("dead-trigger", when)]
    assert reason in said


def test_a_moment_addressed_to_other_cards():
    text = 'tool lamp "Lamp"\n  when the bell rings\n    your coins += 1\n'
    places, said = faults(text + on_rest("announce the bell rings to rope"))
    assert places == [("dead-trigger", "when the bell rings")]
    assert "never to Lamp" in said


def test_a_local_that_changes_in_a_loop_is_followed_round():
    lines = ("let prize = rope", "repeat 2 times", "  receive prize", "  prize = key")
    assert faults(KEY + on_rest(*lines))[0] == []


def echo(*lines):
    rule = on_rest("announce the bell rings") + "  when the bell rings\n"
    return "flag lit\n" + rule + "".join(f"    {x}\n" for x in (*lines, "announce you rest"))


def test_a_loop_of_triggers_really_runs_away():
    text = echo("your coins += 1")
    assert faults(text)[0] == [("trigger-loop", "when you rest")]
    with pytest.raises(RuleError):
        start_game(Machine(compiled(text).graph), log=False)


@pytest.mark.parametrize(
    "lines",
    [
        ("if lit", "  stop", "set lit"),
        ("your coins += 1", "if your coins > 3", "  end the turn"),
        ('option "Go on"', 'option "Enough"', "  stop"),
    ],
)
def test_a_loop_that_can_be_broken_is_not_reported(lines):
    assert faults(echo(*lines))[0] == []


def test_a_card_that_leaves_play_breaks_its_loop():
    card = 'tool lamp "Lamp"\n  when you rest\n{}    announce you rest\n'
    assert faults(card.format(""))[0] == [("trigger-loop", "when you rest")]
    assert faults(card.format("    drop this\n"))[0] == []


def test_what_may_lie_where():
    possible = reach(compiled(KEY).graph, None)
    assert possible.may_lie_in("rope", "belt")
    assert possible.may_lie_in("key", "supply")
    assert not possible.may_lie_in("key", "belt")
    assert possible.possible_values("winners") == {"player:1"}
    assert possible.possible_values("coins") is None


def test_nothing_is_reported_when_the_work_runs_out(monkeypatch):
    monkeypatch.setattr(findings, "reaches", lambda graph, _: [Reach(graph, None, work=3)])
    assert faults(KEY)[0] == []


def test_a_card_that_a_setting_may_hold_is_used():
    spare = 'kind flag-pole\nflag-pole tall "Tall"\nflag-pole short "Short"\n'
    assert [each.code for each in findings.game_faults(compiled(spare))] == ["unused-card"] * 2
    assert not list(findings.game_faults(compiled(spare + "setting pole: flag-pole = tall\n")))
