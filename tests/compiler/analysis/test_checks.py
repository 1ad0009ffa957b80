import pytest
from analysed import findings, places, story_of
from msgspec.structs import replace

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.analysis.checks.no_dice import checks_without_dice
from questdeck_compiler.analysis.checks.unused_variable import unused_variables
from questdeck_compiler.analysis.explorer import explore
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.witnesses import Replayer
from questdeck_dsl.diagnostics import Witness
from questdeck_runtime.graph import nodes as g

HERE = ("story.quest", 1, 1, 2)


def test_messages_give_the_values_that_matter():
    found = findings("""
        story shop
          flag key
          counter coins from 0 to 5 = 2
          chapter 1
            option "Buy" if coins > 0
              coins -= 1
              goto 1
            option "Bribe" if coins > 2
            option "Leave" if coins == 2
            if key
              end completed
    """)
    assert [each.message for each in found] == [
        "A player can reach the end of chapter `1` with nowhere to go when `key` is not set.",
        "A player can reach this choice with no option on offer when `coins` is 0.",
        'No player is ever offered "Bribe". At this point `coins` is between 0 and 2.',
        "This `if` block never runs: its condition never holds here."
        " At this point `key` is never set.",
    ]


def test_a_trap_is_entered_before_its_counters_settle():
    (trap,) = findings("""
        story pit
          counter air from 0 to 50 = 50
          chapter 1
            air -= 1
            if air == 0
              > Gasp.
            option "Wait"
              goto 1
    """)
    assert (trap.code, trap.witness.choices) == ("trap", ())


def test_the_witness_of_a_loop_without_choices_gets_past_the_last_choice():
    (trap,) = findings("""
        story pit
          counter air from 0 to 2 = 2
          chapter 1
            if air > 0
              option "Wait"
                air -= 1
            goto 1
    """)
    assert (trap.code, trap.witness.choices) == ("trap", ("A", "A"))


def test_a_witness_rolls_for_dice_that_change_nothing():
    (fault,) = findings("""
        story idle
          counter shown from 0 to 20
          chapter 1
            shown = 2d6
            > {shown}
            check d8 < 8
              success
                end ended
    """)
    assert fault.witness.rolls == (1, 1, 8)


def test_the_interpreter_rejects_a_wrong_witness():
    flow = lower(
        story_of("""
        story coin
          chapter 1
            option "Toss"
            check d2 == 1
              success
                end ended
        """)
    )
    (fault,) = explore(flow, Limits()).dead_ends
    replayer = Replayer(flow, Limits())
    assert replayer.confirms(Witness("coin", ("A",), (2,)), fault)
    for choices, rolls in [("A", (1,)), ("B", (2,)), ("", (2,)), ("A", (2, 2)), ("A", (3,))]:
        assert not replayer.confirms(Witness("coin", tuple(choices), rolls), fault)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (["if n > 1", '  option "A"', 'option "B"'], [6]),
        (['option "B"', "if n > 1", '  option "A"'], [7]),
        (["if n > 1", '  option "A"', "if n < 2", '  option "B"'], [6, 8]),
        (["if n > 1", '  option "A"', "else", '  option "B"'], []),
        (["if n > 1", '  option "A"', "> Later.", 'option "B"'], []),
        (["if n > 1", '  option "A"', '  option "B"', 'option "C"'], []),
        (["if n > 1", "  choose", '  option "A"', 'option "B"'], []),
        (["if n > 1", '  option "A"', "choose", 'option "B"'], []),
    ],
)
def test_lone_options(body, lines):
    chapter = "".join(f"    {line}\n" for line in ["n = d2", *body, "end ended"])
    found = findings(f"story s\n  counter n from 1 to 2\n  chapter 1\n{chapter}")
    assert places(found) == [("lone-option", line) for line in lines]


def test_a_check_with_a_phrase_of_a_ruleset_may_roll():
    check = g.Check(HERE, g.Unary("not", g.Call("test <skill>", ())), None, None)
    assert not list(checks_without_dice([(check,)]))
    assert list(checks_without_dice([(replace(check, condition=g.Constant(True)),)]))


def test_a_trigger_or_a_deferred_condition_reads_a_variable():
    story = story_of("story s\n  flag seen\n  chapter 1\n    set seen\n    end ended\n")
    seen = g.Variable(story.variables[0].id)
    deferred = g.Do(HERE, g.Call("wait", (g.Deferred("d", seen, "seen"),)))
    for condition, body, unused in [(None, (), 1), (seen, (), 0), (None, (deferred,), 0)]:
        behaviour = g.Behaviour((g.Trigger(HERE, "t", "dawn", (), condition, body),))
        ruled = replace(story, stands_alone=False, behaviour=behaviour)
        graph = g.Graph("s", (g.Layer("s", "project", stories=(ruled,)),))
        assert len(list(unused_variables(ruled, blocks_of(ruled), graph))) == unused
