"""The warnings for a designer's usual slips. A line that must be reported ends in `# CODE`."""

import re
from textwrap import dedent, indent

import pytest
from analysed import compiled, findings

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.cache.reuse import NO_CACHE
from questdeck_compiler.check.slips import game_slips, lone_story_slips

ALONE = """
story s
  flag lamp, rope
  counter coins from 0 to 9
  counter hours from 0 to 9 = 5
  counter skill from 0 to 3
  chapter 1
{}
  chapter shop
    option "A lamp" if coins >= 2
      coins -= 2
      set lamp
    option "Go back"
      goto 1
    end completed
"""
NEVERLAND = """
use neverland
story s
  hero: wendy
  start: shell-beach
  flag done
  counter tries from 0 to 3
  chapter 1
{}
"""
GAME = """
ruleset fair
  players: 2 to 2
kind prize
  cost: number = 1
prize bear
  copies: 9
zone stall of prize
extend kind player
  counter stars from 0 to 99
  counter strikes from 0 to 9
  counter coins from 0 to 9
  counter actions from 0 to 2
  flag acted
  zone bag of prize
action earn <n: number> stars
  your stars += n
  if your stars >= 20
    win
action win
  winners = you
  end the game
action tire
  if your actions == 0
    stop
  your actions -= 1
replace action finish the turn
  if your strikes >= 3
    winners = players - you
    end the game
replace action take a turn
{}
"""


def written(frame, lines):
    """A line that starts with `<` stands at the margin, or is a chapter's heading."""
    depth = "  " if frame is GAME else "    "
    body = indent(dedent(lines).strip("\n"), depth)
    return frame.format(re.sub(r"(?m)^  ( *)<", r"\1", body)).lstrip("\n")


def assert_as_marked(text):
    compilation = compiled(text)
    found = list(game_slips(compilation, NO_CACHE))
    for story in compilation.graph.stories:
        if story.stands_alone:
            found += lone_story_slips(story, blocks_of(story))
    marks = enumerate((re.search(r"# ([a-z-]+)$", line) for line in text.splitlines()), 1)
    assert sorted((each.span.line, each.code) for each in found) == [
        (line, mark[1]) for line, mark in marks if mark
    ]


def cases(**named):
    return pytest.mark.parametrize("lines", named.values(), ids=named)


@cases(
    money_for_nothing="""
        option "Beg"
          coins += 1  # free-loop
          goto 1
        option "Shop"
          goto shop
    """,
    by_way_of_another_chapter="""
        coins += 1  # free-loop
        goto shop
    """,
    a_roll_with_no_risk="""
        option "Dig"
          check d6 >= 5
            success
              coins += 1  # free-loop
          goto 1
        option "Shop"
          goto shop
    """,
    a_bonus_to_a_roll="""
        option "Train"
          skill += 1  # free-loop
          goto 1
        option "Jump"
          check d6 + skill >= 6
            success
              end completed
          end failed
    """,
    a_flag_that_is_set_and_never_tested="""
        option "Beg"
          set rope
          coins += 1  # free-loop
          goto 1
        option "Shop"
          goto shop
    """,
    saving_up_for_the_ending="""
        option "Work"
          skill += 1  # free-loop
          goto 1
        option "Buy the farm" if skill >= 3
          end completed
    """,
    offered_once="""
        option "Beg" if not rope
          set rope
          coins += 1
        option "Wait"
        goto shop
    """,
    paid_once="""
        if not rope
          set rope
          coins += 1
        goto shop
    """,
    it_takes_time="""
        option "Work"
          coins += 1
          hours -= 1
        option "Wait"
        goto shop
    """,
    a_clock_goes_up="""
        coins += 1
        hours += 1
        goto shop
    """,
    a_roll_with_a_risk="""
        check d6 >= 5
          success
            coins += 1
          failure
            end failed
        goto shop
    """,
    a_roll_kept_in_a_counter="""
        hours = d6
        if hours == 1
          end failed
        coins += 1
        goto shop
    """,
    a_count_that_buys_nothing="""
        option "Knock"
          skill += 1
          goto 1
        option "Enter" if skill >= 3
          goto shop
    """,
    too_much_of_it_loses="""
        option "Beg"
          coins += 1
          goto 1
        option "Swim"
          if coins >= 5
            end failed
          goto shop
    """,
    a_loop_with_no_choice_is_a_trap="""
        coins += 1
        goto 1
    """,
)
def test_loops_in_a_story_that_stands_alone(lines):
    assert_as_marked(written(ALONE, lines))


@pytest.mark.parametrize(
    "lines",
    [
        "gain 1 point  # free-loop",
        "gain an item  # free-loop",
        "gain 2 health  # free-loop",
        "tries += 1\ngain 1 point  # free-loop",
        "check strength against 5\n  success\n    gain 1 point  # free-loop",
        "check strength against 5\n  success\n    gain 1 point\n  failure\n    lose 1 health",
        "gain 1 point\nlose 1 health",
        "gain 1 point\ndiscard an item",
        "gain 1 point\ngoto 1 at a random forest",
        "if tries < 3\n  tries += 1\n  gain 1 point",
        "gain tries points\ntries = 0",
        "gain 0 points",
        "lose 1 point",
    ],
)
def test_loops_in_a_story_with_a_ruleset(lines):
    option = f'option "Stay"\n{indent(lines, "  ")}\noption "Go"\n  end completed\ngoto 1'
    assert_as_marked(written(NEVERLAND, option))


@cases(
    a_free_action="""
        repeat
          option "Sing"
            earn 1 stars  # free-loop
          option "Stop"
            end the turn
    """,
    the_choice_is_in_another_action="""
        repeat
          decide
        <action decide
        option "Sing"
          your stars += 1  # free-loop
        option "Stop"
          end the turn
    """,
    the_turn_starts_again="""
        option "Sing"
          earn 1 stars  # free-loop
          take a turn
        option "Stop"
    """,
    the_action_is_tested_and_never_spent="""
        repeat while not your acted
          option "Sing"
            earn 1 stars  # free-loop
          option "Stop"
            set your acted
    """,
    the_action_is_spent="""
        repeat while not your acted
          option "Sing"
            earn 1 stars
            set your acted
          option "Look"
    """,
    a_local_ends_the_loop="""
        let finished = no
        repeat until finished
          option "Sing"
            earn 1 stars
            finished = yes
          option "Look"
    """,
    the_cost_is_in_an_action_that_may_stop_early="""
        repeat
          option "Sing"
            earn 1 stars
            tire
          option "Stop"
            end the turn
    """,
    pushing_your_luck="""
        repeat
          option "Roll"
            let roll = d6
            if roll == 1
              stop repeating
            earn roll stars
          option "Stop"
            end the turn
    """,
    a_limit_ends_the_turn="""
        repeat
          option "Sing"
            sing
          option "Stop"
            end the turn
        <action sing
        your stars += 1
        if your stars >= 3
          end the turn
    """,
    what_makes_the_others_win_is_no_prize="""
        repeat
          option "Swear"
            your strikes += 1
          option "Stop"
            end the turn
    """,
    someone_else_decides="""
        repeat
          choose "Again?" by player after you
          option "Sing"
            earn 1 stars
          option "Stop"
            end the turn
    """,
    so_many_times="""
        repeat 2 times
          option "Sing"
            earn 1 stars
          option "Rest"
    """,
)
def test_loops_in_rules(lines):
    assert_as_marked(written(GAME, lines))


@pytest.mark.parametrize(("best", "mark"), [("highest", "  # free-loop"), ("lowest", "")])
def test_what_pays_follows_from_who_wins(best, mark):
    lines = f"""
        repeat until turn-number > 5
          option "Putt"
            your coins += 1{mark}
          option "Stop"
            end the turn
        let best = {best} of (someone's coins for each someone in players)
        winners = players where its coins == best
    """
    assert_as_marked(written(GAME, lines))


def test_a_free_action_that_a_mission_adds_to_a_bundled_game():
    assert_as_marked(
        dedent("""\
            use ooo
            mission alms
            replace action decide what to do
              option "Beg"
                draw 1 objects  # free-loop
              option "Work" if you have your action left
                give up your action
                draw 2 objects
              option "Something else"
                do as usual
        """)
    )


@cases(
    by_its_words="""
        option "Buy a rope" if hours >= 2  # unpaid-price
          set rope
        option "A rope for 2 hours" if hours > 1  # unpaid-price
          set rope
        option "Give the boy two hours" if hours >= 2  # unpaid-price
          set lamp
        end ended
    """,
    by_its_neighbour_in_any_language="""
        option "Ein Seil" if coins >= 3  # unpaid-price
          set rope
        option "Eine Lampe" if coins >= 2
          coins -= 2
          set lamp
        goto shop
    """,
    tested_inside="""
        option "Buy a rope"  # unpaid-price
          if coins >= 3
            set rope
        end ended
    """,
    the_wrong_sign="""
        option "Buy a rope" if coins >= 3  # unpaid-price
          coins += 3
          set rope
        end ended
    """,
    tests_less_than_it_takes="""
        option "Buy a rope" if coins > 0  # unpaid-price
          coins -= 3
          set rope
        end ended
    """,
    thresholds="""
        option "Climb" if skill >= 2
          set rope
        option "Pay your respects" if hours >= 2
          set lamp
        option "Show your 3 coins" if coins >= 3
          set lamp
        option "Buy something" if coins > 0
          goto shop
        end ended
    """,
    paid_below_the_choice="""
        option "Buy a rope" if coins >= 1
          set rope
        option "Buy a lamp" if coins >= 1
          set lamp
        coins -= 1
        end ended
    """,
    paid_in_the_next_chapter="""
        option "Pay the ferryman" if coins >= 1
          goto ferry
        <chapter ferry
        coins = 0
        end ended
    """,
    something_else_is_paid="""
        option "Buy a rope" if skill >= 2
          coins -= 1
          set rope
        end ended
    """,
    the_story_ends_there="""
        option "Buy a passage" if coins >= 2
          end completed
    """,
)
def test_prices_in_a_story_that_stands_alone(lines):
    assert_as_marked(written(ALONE, lines))


def test_prices_in_a_story_with_a_ruleset():
    lines = """
        option "Pay the toll" if your points >= 2  # unpaid-price
          end completed
        option "Bribe him" if your points >= 3
          lose 3 points
          end completed
        option "Boast" if your points >= 5
          goto 1
        option "Buy him off" if your strength >= 2
          end ended
    """
    assert_as_marked(written(NEVERLAND, lines))


@cases(
    a_cards_cost="""
        option "Buy {toy}" for each toy in stall if you can afford toy  # unpaid-price
          move toy to your bag
        option "Pass"
        <define you can afford <toy: prize>: yes or no = your coins >= toy's cost
    """,
    paid_by_an_action="""
        option "Buy {toy}" for each toy in stall if your coins >= toy's cost
          buy toy
        <action buy <toy: prize>
        your coins -= toy's cost
        move toy to your bag
    """,
    paid_by_the_caller="""
        browse
        your coins -= count of your bag
        <action browse
        option "Buy {toy}" for each toy in stall if your coins >= 1
          move toy to your bag
    """,
    the_game_ends_there="""
        option "Buy the fair" if your coins >= 9
          win
    """,
)
def test_prices_in_rules(lines):
    assert_as_marked(written(GAME, lines))


@cases(
    the_same_words="""
        option "Knock"
        option "Wait" if lamp
        option "Knock" if rope  # duplicate-option
        option "Wait" if rope and lamp  # duplicate-option
    """,
    the_same_words_apart="""
        option "Knock" if lamp
        option "Knock" if not lamp
        option "Wait" if coins == 1
        option "Wait" if rope
        choose
        option "Knock"
    """,
    a_copied_option="""
        option "Left"
          > A wall.
          option "Climb"
            set rope
        option "Ahead"
        option "Right"  # same-outcome
          > A wall.
          option "Climb"
            set rope
    """,
    every_option_has_the_same_effect="""
        option "Left"
          set rope
        option "Right"  # same-outcome
          set rope
    """,
    a_difference_deep_inside="""
        option "Left"
          > A wall.
          option "Climb"
            set rope
        option "Right"
          > A wall.
          option "Climb"
            set lamp
    """,
    a_tone_of_voice="""
        option "Yes"
          goto shop
        option "If I must"
          goto shop
    """,
    two_keys_to_one_door="""
        option "Use the rope" if rope
          > You are in.
        option "Use the lamp" if lamp
          > You are in.
    """,
    copied_blocks="""
        check d6 > 3
          success
            goto shop
          failure  # same-outcome
            goto shop
        if lamp
          > Dark.
        else  # same-outcome
          > Dark.
    """,
    blocks_that_differ_in_prose="""
        check d6 > 3
          success
            > Neatly.
            goto shop
          failure
            > Clumsily.
            goto shop
        if lamp
          > Light.
        elif rope
          > Dark.
        else
          > Dark.
    """,
)
def test_copies(lines):
    assert_as_marked(written(ALONE, lines))


def test_an_option_for_each_item_must_name_it():
    lines = """
        option "Take a toy" for each toy in stall  # duplicate-option
        option "Look at {toy}" for each toy in stall
    """
    assert_as_marked(written(GAME, lines))


@cases(
    further_on="""
        end completed with epilogue 2 at shell-beach
        <chapter 2
        option "Stay"
          end completed
        option "Go"
          goto 3
        <chapter 3
        end ended  # epilogue-ending
    """,
    shared_by_two_endings="""
        option "Win"
          end completed with epilogue 2
        option "Lose"
          end failed with epilogue 2
        <chapter 2
        end completed  # epilogue-ending
    """,
    told_apart="""
        option "Win"
          set done
          end completed with epilogue 2
        option "Lose"
          end failed with epilogue 2
        <chapter 2
        if done
          end completed
        end failed
    """,
)
def test_epilogues(lines):
    assert_as_marked(written(NEVERLAND, lines))


def test_dealing_the_same_cards():
    lines = """
        let toys = every prize in random order
        let pile = stall
        for each someone in players
          move top 2 of every prize to someone's bag  # same-cards
          move top of toys to someone's bag  # same-cards
          move top of stall to someone's bag
          move top of pile to someone's bag
        for each someone in players
          move top 2 of toys to someone's bag
          toys -= someone's bag
    """
    assert_as_marked(written(GAME, lines))


def test_a_long_chain_of_actions_is_not_followed_to_its_end():
    chain = [f"<action step-{n}\nif your acted\n  step-{n + 1}" for n in range(400)]
    lines = 'repeat\n  option "Go"\n    step-0\n{}\n<action step-400\nearn 1 stars'
    assert_as_marked(written(GAME, lines.format("\n".join(chain))))


def test_check_reports_them_and_they_can_be_silenced():
    text = """
        story s
          chapter 1
            option "Go"
              end completed
            option "Go"{}
              end failed
    """
    assert [each.code for each in findings(text.format(""))] == ["duplicate-option"]
    assert findings(text.format("  # allow: duplicate-option")) == []
