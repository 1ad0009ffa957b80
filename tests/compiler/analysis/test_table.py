import json
import shlex
from random import Random

import networkx
import pytest
from click.testing import CliRunner
from rulesets import compile_files

import questdeck
from questdeck.main import cli
from questdeck.output.check.advice import replay_command
from questdeck_compiler.check.findings import check_compilation

CODES = {"setup-fails", "short-deck", "unreachable-place", "inescapable-place", "duplicate-number"}
DEAL = """ruleset deal
  players: 2 to 5
kind chip
  flag spent
zone bag of chip
zone pot of chip
chip red "Red"
  copies: 7
replace action set up the game
  move every chip to bag
"""


def findings(text, **others):
    compilation = compile_files({"a.quest": text} | {f"{k}/m.quest": v for k, v in others.items()})
    assert not compilation.failed, compilation.diagnostics
    return [each for each in check_compilation(compilation) if each.code in {*CODES, "unknown"}]


def places(text, **others):
    return [(each.code, each.span.line) for each in findings(text, **others)]


def test_a_short_deck_names_the_tables_that_it_fails():
    (fault,) = findings(DEAL + "  for each someone in players\n    move top 2 of bag to pot\n")
    assert (fault.code, fault.span.line, fault.witness.players) == ("short-deck", 12, 4)
    assert "with 4 or 5 players. This takes 2, and only 1 is left." in fault.message


@pytest.mark.parametrize(
    ("lines", "short"),
    [
        ("move top of pot to bag", True),
        ("move bottom of pot to bag", True),
        ("let one = top of pot\n  move one to bag", True),
        ("move top 7 of bag to pot", False),
        ("move top (lowest of (9, count of bag)) of bag to pot", False),
        ("let one = top of pot\n  if one is not nothing\n    move one to bag", False),
        ("if top of pot is nothing\n    shuffle bag", False),
    ],
)
def test_only_dealing_runs_short(lines, short):
    assert places(f"{DEAL}  {lines}\n") == [("short-deck", 11)] * short


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ("if count of players == 3\n    set (item 1 of pot)'s spent", 12),
        ('as first of players\n    option "Go" if any pot', 12),
        ('as first of players\n    repeat\n      option "Again"\n      option "Once more"', 13),
    ],
)
def test_setup_fails(lines, line):
    (fault,) = findings(f"{DEAL}  {lines}\n")
    assert (fault.code, fault.span.line) == ("setup-fails", line)
    assert ("again and again" in fault.message) == ("repeat" in lines)
    assert ("Nothing is on offer" in fault.message) == ("Go" in lines)


def test_questions_with_a_way_out_are_no_fault():
    asking = '    repeat\n      option "More"\n      option "Done"\n        stop\n'
    assert not findings(f"{DEAL}  as first of players\n{asking}")


def test_a_fault_in_the_first_turn_is_not_one_of_setup():
    assert not findings(DEAL + "replace action take a turn\n  move top of pot to bag\n")


def test_the_command_shows_the_failure(tmp_path):
    file = tmp_path / "deal.quest"
    file.write_text(
        DEAL + '  choose by first of players\n  option "Safe"\n  option "Risky"\n'
        "    if count of players > 3 and any bag\n      set (item 1 of pot)'s spent\n"
    )
    (fault,) = (each for each in questdeck.check(file) if each.code == "setup-fails")
    command = shlex.split(replay_command(fault))[1:]
    assert command[2:4] == ["--players", "4"]
    result = CliRunner().invoke(cli, [*command, "--format", "json"])
    assert result.exit_code == 2
    assert "deal.quest:15" in result.output
    assert json.loads(CliRunner().invoke(cli, [*command[:-1], "A", "--format", "json"]).output)


def test_an_addition_is_blamed_for_what_it_does_to_a_bundled_game():
    (fault,) = findings("use ooo\nmission greedy\nextend card decorpsinator-serum\n  copies: 1\n"
                        "extend card finn\n  starting-serums: 2\n")  # fmt: skip
    assert (fault.code, fault.span[:2]) == ("short-deck", ("a.quest", 2))
    assert "of ooo:rules/setup.quest" in fault.message


def board(count, borders):
    sites = "".join(f"site p{n}\n" for n in range(count))
    lines = "".join(f"  {border}\n" for border in borders)
    return f"{sites}ruleset land\nkind site is a piece\nboard of site\n{lines}"


@pytest.mark.parametrize("seed", range(25))
def test_boards_agree_with_networkx(seed):
    chance, steps = Random(seed), networkx.DiGraph()
    borders = [f"p{n} to p{n + 1}" for n in range(4)]
    networkx.add_path(steps, [*range(5), *range(3, -1, -1)])
    steps.add_nodes_from(range(9))
    for end in range(5, 9):
        for other in chance.sample(range(end), 2):
            a, b = chance.sample([end, other], 2)
            sort = chance.choice(["", "one-way ", "one-way ", "one-way ", "blocked "])
            borders.append(f"{sort}p{a} to p{b}")
            steps.add_edges_from({"": [(a, b), (b, a)], "one-way ": [(a, b)]}.get(sort, []))
    expected = {
        ("inescapable-place" if networkx.has_path(steps, 0, at) else "unreachable-place", at + 1)
        for at in map(min, networkx.strongly_connected_components(steps))
        if at
    }
    assert set(places(board(9, borders))) == expected


def test_places_that_lie_apart_on_purpose():
    apart = board(3, ["p0 to p1"])
    assert places(apart) == [("unreachable-place", 3)]
    assert not places(apart + "variable pawn: site\naction banish\n  pawn = p2\n")
    assert not places(
        board(2, ["p0 to p1", "one-way gate to p0"]) + "kind lane is a site\nlane gate"
    )
    assert not places(board(3, ["one-way p0 to p1", "one-way p1 to p2"]))


def test_a_mission_is_blamed_for_its_border():
    flood = "use land\nmission flood\nboard of site\n  blocked p1 to p2\n"
    (fault,) = findings(board(3, ["p0 to p1", "p1 to p2"]), flood=flood)
    assert (fault.code, fault.span[:2]) == ("unreachable-place", ("flood/m.quest", 4))


@pytest.mark.parametrize(("number", "shared"), [(9, False), (10, True), (12, True), (13, False)])
def test_copies_take_a_run_of_numbers(number, shared):
    text = f"kind tool\ntool rope\n  number: 10\n  copies: 3\ntool lamp\n  number: {number}\n"
    assert [code for code, _ in places(text)] == ["duplicate-number"] * shared


def test_numbers_that_may_repeat():
    assert not places("kind pip\n  number: number\npip a\n  number: 1\npip b\n  number: 1\n")
    missions = {name: f"use box\nmission {name}\ntool {name}-card\n  number: 1\n" for name in "xy"}
    assert not places("ruleset box\nkind tool\n", **missions)
    assert len(places("ruleset box\nkind tool\ntool saw\n  number: 1\n", **missions)) == 2
