from analysed import findings, places, story_of

from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.liveness import find_liveness
from questdeck_compiler.analysis.state_space import StateSpace


def chain(length, last="end completed"):
    lines = ["story chain", *(f"  flag f{n}" for n in range(length))]
    for n in range(length):
        lines += [f"  chapter {n}", '    option "Take"', f"      set f{n}", '    option "Leave"']
        if n > 1:
            lines.append(f'    option "Use" if f{n - 1} and not f{n - 2}')
        lines.append(f"    goto {n + 1}")
    return "\n".join([*lines, f"  chapter {length}", f"    > {{f{length - 1}}}", f"    {last}\n"])


def test_short_lived_flags_cost_the_same_in_every_chapter():
    flow = lower(story_of(chain(300)))
    space = StateSpace(flow, Limits())
    assert space.moves.packing.width <= 4
    assert len(space.step) <= 300 * 8
    assert sum(map(len, find_liveness(flow).live.values())) <= 300 * 10


def test_a_fault_a_thousand_chapters_in_has_its_witness():
    (fault,) = findings(chain(1100, last="> The end?"))
    assert (fault.code, len(fault.witness.choices)) == ("dead-end", 1100)


def test_a_counter_that_only_prose_reads_adds_no_states():
    story = story_of("""
        story walk
          counter steps from 0 to 1000000
          counter double from 0 to 1000000
          chapter 1
            steps += d6
            double = steps * 2
            > {double}
            option "On"
              goto 1
            option "Stop"
              end ended
    """)
    assert len(StateSpace(lower(story), Limits()).step) == 3


WIDE = """
    story wide
      counter n from 0 to 1000000
      chapter 1
        option "Count"
          n += 1
          goto 1
        option "Fall"
          goto pit
        option "Win" if n == 1000000
          goto prize
      chapter pit
        > Down.
      chapter prize
        end completed
      chapter orphan
        end failed
"""


def test_past_a_limit_what_was_proved_is_kept_and_nothing_else_is_claimed():
    for limit in [{"states": 100}, {"work": 100}]:
        found = findings(WIDE, set_work=100, search=-80_000, **limit)
        assert places(found) == [("unknown", 1), ("dead-end", 11), ("unreachable-chapter", 15)]
        assert "steps" in found[0].message and "--effort" in found[0].suggestion
        assert found[1].witness.choices == ("B",)


def test_a_roll_too_wide_leaves_the_other_routes_checked():
    found = findings("""
        story wide
          chapter 1
            option "Roll"
              check 100d100 * 100d100 == 10007
                success
                  end completed
              end failed
            option "Walk"
              option "On"
    """)
    assert places(found) == [("unknown", 1), ("dead-end", 2)]
    assert "a roll can come out in more than" in found[0].message


def test_many_dice_are_exact():
    (fault,) = findings("""
        story lucky
          chapter 1
            check 100d100 < 10000
              success
                end completed
    """)
    assert fault.witness.rolls == (100,) * 100


def test_a_witness_past_the_limit_is_left_out_but_its_fault_is_not():
    (fault,) = findings(chain(20, last="> The end?"), replay=10)
    assert (fault.code, fault.witness) == ("dead-end", None)
    assert "too long" in fault.message
