from textwrap import dedent, indent

import pytest
from rulesets import MARKET, compile_files, with_market

from questdeck_runtime.testing import runner as testing
from questdeck_runtime.testing.runner import Runner, cases_of

ASK = 'option "Rest well"\noption "Rest"\n  your coins += 1\noption "Run"\n  your coins += 2'
SPLIT = "action split\n  decide\n  your coins = 1 divided by 0 rounded up\n"
ACTIONS = f"action decide\n{indent(ASK, '  ')}\n{SPLIT}"


def failures(compilation):
    assert not compilation.diagnostics
    runner = Runner(compilation.graph)
    return [runner.run(case) for case in cases_of(compilation.own_layers)]


def outcome(steps):
    """The first step is on line 4."""
    body = indent(dedent(steps).strip(), "    ")
    return failures(with_market(f'test "it"\n  as first of players\n{body}\n{ACTIONS}'))[0]


@pytest.mark.parametrize(
    "steps",
    [
        'will choose "Rest"\ndecide\nexpect your coins == 1',
        'will choose "R"\ndecide\nexpect your coins == 0',
        'will choose "Run"\notherwise choose "Fly", "Rest"\ndecide\ndecide\nexpect your coins == 3',
        'will be offered "Run"\nwill not be offered "Fly"\nwill ask you\nwill choose ""\ndecide',
        "will roll 3\nlet face = d6\nexpect face == 3",
        'let end = "un"\nwill be offered "R{end}"\nwill choose "R{end}"\ndecide',
        'let end = "un"\notherwise choose "R{end}"\ndecide\nexpect your coins == 2',
    ],
)
def test_passes(steps):
    assert outcome(steps) is None


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("decide", "has no answer"),
        ('will choose "Fly"\ndecide', '"Fly", which is not on offer'),
        ('otherwise choose "Fly"\ndecide', "nothing after `otherwise choose`"),
        ('will be offered "Fly"\nwill choose ""\ndecide', '"Fly" to be offered'),
        ('will not be offered "Ru"\nwill choose ""\ndecide', 'but "Run" is'),
        ('will ask player after you\nwill choose ""\ndecide', "Player 2 to be asked"),
        ('will choose "Run"\nexpect true', 'unused: will choose "Run"'),
        ('will choose "Pay {1 + 1}"\nexpect true', 'unused: will choose "Pay 2"'),
        ("will ask you\nexpect true", "unused: will ask Player 1"),
        ("will roll 2, 3\nexpect true", "unused: will roll 2, 3"),
        ("will roll 7\nlet face = d6", "cannot roll 7"),
        ('option "Never" if false', "nothing on offer"),
        ('will choose "Run"\ndecide', "checks nothing"),
        ("for each card in deck\n  expect false", "checks nothing"),
        ('otherwise choose ""\nrepeat\n  decide', "still being asked"),
    ],
)
def test_fails(steps, words, monkeypatch):
    monkeypatch.setattr(testing, "MOST_DECISIONS", 50)
    assert words in outcome(steps).message


def test_a_failure_shows_the_offer_and_the_log():
    failure = outcome(
        'move every ware to deck\ndraw 2 wares\npick card from your hand asking "Which?"'
    )
    assert (failure.asked, failure.prompt, len(failure.offered)) == ("Player 1", "Which?", 2)
    assert [entry.text for entry in failure.log] == ["Player 1 draws Apple."] * 2
    assert failure.origin[1] == 6


def test_an_error_in_a_rule_names_the_line_of_the_test_that_led_there():
    failure = outcome('will choose "Run"\nsplit')
    assert (failure.callers[0][1], failure.origin[1]) == (5, 14)


@pytest.mark.parametrize(
    "line", ["players: 9", "players: two", "seed: 1, 2", "mission: moon", "runds: 2", "rounds: x"]
)
def test_a_bad_property_is_blamed(line):
    (failure,) = failures(with_market(f'test "it"\n  {line}\n  expect true'))
    assert failure.origin[1] == 3


def test_each_test_gets_its_own_table():
    files = {
        "market.quest": MARKET,
        "tests.quest": """
            use market
            test "plain"
              expect count of players == 2 and rounds == 4 and hand-limit == 3
            test "stated"
              players: 3
              rounds: 1
              mission: fair
              expect count of players == 3 and rounds == 1 and hand-limit == 9
        """,
        "fair/mission.quest": "use market\nmission fair\n  hand-limit: 9",
        "fair/tests.quest": """
            use market
            for tests only
            charm dummy
            test "in the mission"
              expect hand-limit == 9 and dummy is in every charm
        """,
    }
    assert failures(compile_files(files)) == [None] * 3


def test_a_test_that_takes_no_seat_is_told_that_you_is_nobody():
    (failure,) = failures(with_market('test "it"\n  your coins += 1\n  expect true'))
    assert "`as first of players`" in failure.message
    assert "`as first" not in outcome("your coins = (top of deck)'s worth").message


def test_an_action_for_tests_only_may_script_answers():
    shared = 'for tests only\naction run off\n  will choose "Run"\n  decide'
    test = 'test "it"\n  as first of players\n    run off\n    expect your coins == 2'
    files = {"market.quest": MARKET, "a.quest": ACTIONS, "b.quest": f"{shared}\n{test}"}
    assert set(failures(compile_files(files))) == {None}


def test_a_mission_replaces_the_value_of_a_kind():
    mission = "mission lucky\nextend kind player\n  replace value luck = 5"
    test = 'test "it"\n  as first of players\n    expect your luck == 5'
    files = {"market.quest": MARKET, "lucky.quest": f"{mission}\n{test}"}
    assert set(failures(compile_files(files))) == {None}
