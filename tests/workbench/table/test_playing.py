"""What the table shows of the bundled games, and its shortcuts: passing, and several cards."""

from functools import cache

import pytest

from questdeck_runtime.bots import BOTS
from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.snapshot import capture
from questdeck_runtime.session.steps import AssignStep
from questdeck_runtime.vm.seats import played_by
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.markers import COLOURS
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.table import Table

ONE_AND_TWO_BOTS = ("person", "greedy", "greedy")


@cache
def table_of(name):
    return Table([name], m.Setup(seed=1))


def start(name, **setup):
    table_of(name).start(m.Setup(**setup))
    return table_of(name)


def shown(table, seat="0"):
    return table.shown(seat, 400)


def let_bots_play(table):
    while table.bot_is_due:
        table.play_bot()


def choose(table, *beginnings):
    for wanted in beginnings:
        let_bots_play(table)
        table.choose(m.Choose(next(x.index for x in shown(table).choices if wanted in x.text)))
    let_bots_play(table)


def play_until(table, is_there):
    """Every seat plays as a greedy bot would."""
    game = table.game
    while not is_there(game.state):
        game.choose_index(BOTS["greedy"](game.state, 1))


def texts(facts):
    return [each.text for each in facts]


def test_a_battle_names_its_combatants_and_its_result_comes_after_the_seats_last_decision():
    table = start("ooo", seats=ONE_AND_TWO_BOTS, seed=5)
    choose(table, "Finn", "East start")
    assert texts(shown(table).moment)[:2] == ["Steps left 4", "Actions left 1"]
    assert texts(shown(table).seats[0].glance)[:2] == ["Level 0", "Capacity 4"]
    choose(table, "Square 8", "Fight", "Stay")
    seen = shown(table)
    foe = seen.moment[1].text.partition(":")[0]
    assert seen.prompt == f"Will Finn play anything? Finn is fighting {foe}."
    assert [piece.card is None for piece in seen.pieces] == [False] * 3
    sides = next(choice.then for choice in seen.choices if choice.then)
    assert sides == ["Finn (the fighter)", f"{foe} (the opponent)"]
    choose(table, "Play no more", "Stay")
    seen = shown(table)
    recent = [line.text for line in seen.log if line.step >= seen.since]
    assert recent[0] == "Stay"
    assert f"{foe} defeats Finn." in recent
    first, second = [(line.question, line.text) for line in seen.log if line.kind == "choice"][:2]
    assert (first, second[0]) == (("Who will you be?", "Finn"), "Who will you be?")


def test_others_are_not_told_the_values_in_a_question(write):
    rules = "ruleset r\n  players: 2\nextend kind player\n  private variable goal: number = 77\n"
    rules += "replace action take a turn\n"
    rules += '  pick rival from players asking "{you} needs {your goal}. Whom?"\n'
    table = Table([str(write("r.quest", rules))], m.Setup(seats=("person", "person")))
    table.choose(m.Choose(1))
    asked = [shown(table, seat).log[0].question for seat in ("0", "1", "none")]
    assert asked == ["Player 1 needs 77. Whom?", *["Player 1 needs …. Whom?"] * 2]


def test_others_are_not_told_the_question_of_a_card_in_a_hand(write):
    rules = "ruleset r\n  players: 2\nkind spell\nmoment cast\nextend kind player\n"
    rules += '  private zone hand of spell\nspell hex "Hex"\n  when cast\n'
    rules += '    pick rival from players asking "Hex whom?"\nreplace action take a turn\n'
    rules += "  move hex to your hand\n  announce cast to hex\n  end the game\n"
    table = Table([str(write("r.quest", rules))], m.Setup(seats=("person", "person")))
    table.choose(m.Choose(1))
    assert [shown(table, seat).log[0].question for seat in "01"] == ["Hex whom?", ""]


def test_a_pile_in_a_battle_is_named_after_its_combatant():
    table = start("ooo", seats=ONE_AND_TWO_BOTS, seed=5)
    choose(table, "Finn", "East start", "Square 8", "Fight", "Stay")
    card = next(choice for choice in shown(table).choices if choice.then)
    choose(table, card.text)
    assert shown(table).prompt == f"On which side will Finn play {card.text[5:]}?"
    choose(table, "the fighter")
    (pile,) = (zone for zone in shown(table, "1").zones if zone.name == "played")
    assert pile.owner_title == "Finn (the fighter)"
    assert shown(table, "1").log[-1].text == "Finn plays a face-down card on Finn."
    assert shown(table, "1").moment[0].text.endswith(", and 1 unseen card")


def test_rock_pools_shows_the_pearls_that_decide_it():
    table = start("examples/rock-pools", seats=("greedy", "random"), seed=1)
    let_bots_play(table)
    seats = shown(table, "all").seats
    assert [texts(seat.glance) for seat in seats] == [[f"Pearls {seat.score}"] for seat in seats]


def test_markers_have_their_owners_colour_and_no_two_titles_share_a_label():
    table = start("neverland", seats=("person",) * 4, seed=2)
    play_until(table, lambda state: state.turn > 2)
    seen, state = shown(table), table.game.state
    heroes = [played_by(state, seat) for seat in range(4)]
    colours = [state.machine.read(state, hero, "colour") for hero in heroes]
    assert [COLOURS[seat.colour] for seat in seen.seats] == colours
    things = state.machine.world.things
    stories = {x.owner: things[x.card.key] for x in seen.pieces if x.card.kind == "story"}
    owners = {seat: state.machine.read(state, story, "hero") for seat, story in stories.items()}
    assert owners == {None: None, **dict(enumerate(heroes))}
    assert len({x.label for x in seen.pieces}) == len({x.title for x in seen.pieces})
    assert "Goal: " in seen.moment[-1].text
    assert not any("known max" in note for x in seen.pieces for note in x.card.notes)

    table = start("ooo", seats=("person",) * 2, mission="wizard-battle", seed=2)
    play_until(table, lambda state: state.turn > 0)
    tops = {(x.label, x.cards[0].title) for x in shown(table).zones if x.place}
    assert len(tops) == len(dict(tops)) > 6


def test_an_encounter_keeps_its_outcomes_covered_until_it_is_over(run):
    table = start("neverland", seats=("person",) * 2, seed=2)
    resolving = table.game.state.machine.world.zones["resolving"].slot
    play_until(table, lambda state: any(x.kind == "encounter" for x in state.v[resolving]))
    card, content = table.game.state.v[resolving][0].key, table.drawn[0]
    option = table.game.state.choices()[0].text
    assert card in shown(table).covered
    assert shown(table, "all").covered == []
    covered, whole = (content.faces([card], (), "", x).cards[card] for x in ([card], []))
    assert (option in whole.text, option in covered.text) == (True, False)
    assert covered.title == whole.title
    assert len(covered.svg) < len(whole.svg)
    table.game.save("met.json")
    assert "stay covered" in run("play --load met.json", f"\ncard {card}\n").stdout
    play_until(table, lambda state: not state.v[resolving])
    assert card not in shown(table).covered


# Settings


def test_a_story_alone_offers_the_settings_that_it_reads():
    table = table_of("neverland")
    story = describe(table.playable, *table.drawn).stories[0]
    assert "character" in [each.key for each in story.settings]
    assert "first-seat" not in [each.key for each in story.settings]
    table.start(m.Setup(story=story.id, settings={"character": "smee"}))
    assert shown(table).seats[0].character.id == "smee"


@pytest.mark.parametrize("seat", [9, 3, -1])
def test_a_setting_that_breaks_a_requirement_is_refused(seat):
    table = start("neverland", seats=("person",) * 2, settings={"first-seat": 2})
    game = table.game
    with pytest.raises(PlayError, match=f"from 1 to 2, or 0 to draw lots. It cannot be {seat}."):
        table.start(m.Setup(seats=("person",) * 2, settings={"first-seat": seat}))
    assert table.game is game


def test_a_setting_that_only_setup_reads_cannot_be_set_after_it():
    def settable():
        return {x.key for x in table.variables("all") if x.settable} & {"first-seat", "crocodile"}

    table = start("neverland", seats=("person",) * 2, seed=1)
    assert "first-seat" in settable()
    play_until(table, lambda state: state.turn > 0)
    assert "first-seat" not in settable()
    with pytest.raises(PlayError, match="Only the setup reads `first-seat`"):
        table.intervene(AssignStep("first-seat", 1))
    table = start("ooo", seats=("person",) * 2, seed=1)
    play_until(table, lambda state: state.turn > 0)
    table.intervene(AssignStep("keep-weapons", True))


# Shortcuts


def test_several_cards_at_once_are_the_same_steps_as_one_by_one():
    table = start("ooo", seats=ONE_AND_TWO_BOTS, seed=5)
    choose(table, "Finn", "East start", "Square 8", "Fight", "Stay")
    seen, by_hand = shown(table), table.game.at(table.game.position)
    one, other, *_ = (choice for choice in seen.choices if choice.then)
    for bad in ((m.Picked(one.index, 0),) * 9, (m.Picked(one.index, 7),), (m.Picked(99),)):
        with pytest.raises(PlayError):
            table.choose(m.Choose(seen.finish, before=bad))
    table.choose(m.Choose(seen.finish, before=(m.Picked(other.index, 1), m.Picked(one.index, 0))))
    for text in (other.text, other.then[1], one.text, one.then[0], "Play no more"):
        by_hand.choose_index([offer.text for offer in by_hand.state.choices()].index(text))
    assert table.game.steps == by_hand.steps


DISCARDS = """\
ruleset r
kind ware
ware fig "Fig"
  copies: 2
ware nut "Nut"
ware yam "Yam"
zone hand of ware
zone bin of ware
action bin one
  pick card from distinct hand asking "Bin which?"
  move card to bin
replace action take a turn
  move every ware to hand
  repeat 2 times
    bin one
  option "Done"
"""


def test_a_pick_of_two_takes_two_at_most_and_copies_count(write):
    table = Table([str(write("r.quest", DISCARDS))], m.Setup())
    assert (shown(table).most_picks, shown(table).finish) == (2, None)
    assert [choice.copies for choice in shown(table).choices] == [2, 1, 1]
    with pytest.raises(PlayError, match="from 1 to 2"):
        table.choose(m.Choose(0, before=(m.Picked(1), m.Picked(2))))
    table.choose(m.Choose(0, before=(m.Picked(0),)))
    assert [card.title for card in shown(table).zones[0].cards] == ["Fig", "Fig"]
    assert (texts(shown(table).choices), shown(table).most_picks) == (["Done"], 0)


@pytest.mark.parametrize("mission", ["dungeon", "wizard-battle"])
def test_a_seat_that_always_passes_is_still_asked_in_each_battle_of_its_own(mission):
    table = start("ooo", seats=ONE_AND_TWO_BOTS, mission=mission, seed=3)
    game, world = table.game, table.game.state.machine.world
    sides = [world.slots[f"{side}.combatant"] for side in ("attack", "defence")]
    passed = defended = 0
    while game.status == "waiting" and game.position < 900:
        state = game.state
        fights = state.seat == 0 and any(state.v[at] is played_by(state, 0) for at in sides)
        if table.bot_is_due:
            assert not (fights and state.turn)
            passed += state.seat == 0
            table.play_bot()
        elif not (passed or fights) and (seen := shown(table)).can_pass:
            table.order_passing(m.Pass("always", seen.ticket), 0)
        else:
            defended += fights and state.v[sides[1]] is played_by(state, 0)
            table.choose(m.Choose(BOTS["greedy"](state, 1)))
    assert passed > 3
    assert defended or mission == "dungeon"
    assert all("play-no-more" in game.steps[at - 1].key for at in table.decisions._passed)
    replayed = Session(game.graph, game.setup)
    replayed.replay(game.steps, game.position)
    assert capture(replayed.state) == capture(game.state)


def test_one_pass_lasts_until_the_seat_is_asked_and_undo_ends_it():
    table = start("ooo", seats=("person", *["greedy"] * 4), seed=1)
    with pytest.raises(PlayError, match="nothing to pass on"):
        table.order_passing(m.Pass("concerned"), 0)
    play_until(table, lambda state: state.turn == 8)
    play_until(table, lambda state: state.seat == 0 and shown(table).can_pass)
    table.order_passing(m.Pass("concerned"), 0)
    pressed = table.game.position
    assert shown(table).passing == "concerned"
    let_bots_play(table)
    assert sum(record.seat == 0 for record in table.game.records[pressed:]) > 0
    assert (shown(table).passing, shown(table).since) == ("off", pressed)
    table.undo()
    assert (table.game.position, table.bot_is_due, shown(table).can_pass) == (
        pressed - 1,
        False,
        True,
    )
