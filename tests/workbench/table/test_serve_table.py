"""The playtest table, without a server: play, secrets, the designer's tools, and edits."""

import json
import random
import re
import time
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from analysed import FROM_ABOVE
from rulesets import MARKET

from questdeck_compiler.check.report import check_paths
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep
from questdeck_runtime.vm.guesses import resample
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.decisions import Outdated
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.seat_view import SeatView
from questdeck_workbench.table.table import Table
from questdeck_workbench.table.watcher import Watcher

HEATH = (Path(__file__).parents[2] / "compiler/analysis/heath.quest").read_text(encoding="utf-8")
PEOPLE = ("person", "person")


def sit(path, **setup):
    return Table([str(path)], m.Setup(**{"seed": 1} | setup))


def shown(table, seat=None):
    return table.shown(seat, 10_000)


def offered(table):
    return [choice.text for choice in shown(table, "all").choices]


def choose(table, *texts):
    for text in texts:
        table.choose(m.Choose(offered(table).index(text)))


def let_bots_play(table):
    while table.bot_is_due:
        table.play_bot()


def edit(table, path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    table.reload()


def key_of(table, name):
    return next(v.key for v in SeatView(table.game.state, "all").variables() if v.name == name)


def check(table, path):
    table.checked(table.latest, check_paths([str(path)]).diagnostics)
    return table.report().findings


@pytest.fixture
def market(write):
    return write("market.quest", MARKET)


@pytest.fixture(scope="module", params=["ooo", "neverland"])
def bundled(request):
    return sit(request.param, seats=PEOPLE)


def test_a_story_is_played_to_its_end_and_each_line_knows_its_step(ferry):
    table = sit(ferry)
    choose(table, "Buy a ticket")
    assert (shown(table).story, shown(table).chapter) == ("ferry", "2")
    assert {c.name: c.value for c in shown(table).counters} == {"ticket": True, "coins": 1}
    choose(table, "Show your ticket")
    assert shown(table).outcome == "The end: you completed the story."
    steps = [(line.step, line.kind) for line in shown(table).log]
    assert steps == [(0, "chapter"), (0, "prose"), (1, "choice"), (1, "chapter"), (2, "choice")]
    assert (table.shown(None, 2).log, table.shown(None, 2).earlier) == (shown(table).log[3:], 3)


def test_a_second_click_on_the_same_choice_is_refused(ferry):
    table = sit(ferry)
    table.choose(m.Choose(0, step=0))
    with pytest.raises(Outdated):
        table.choose(m.Choose(0, step=0))


def test_a_game_has_pieces_zones_tagged_choices_and_rules_in_its_log(market):
    table = sit(market)
    seen = shown(table)
    assert [(piece.place, piece.seat) for piece in seen.pieces] == [("gate", 0), ("gate", 1)]
    assert [choice.place for choice in seen.choices] == ["tower", "well", ""]
    assert {line.cause for line in seen.log} == {"M-1", "M-2"}
    assert [rule.id for rule in describe(table.playable, *table.drawn).rules] == ["M-1", "M-2"]
    assert 'data-key="well"' in table.playable.board("").svg
    choose(table, "Walk to Well")
    mine, theirs = (zone for zone in shown(table).zones if zone.name == "hand")
    assert [choice.card for choice in shown(table).choices] == [card.key for card in mine.cards]
    assert theirs.cards == [m.Card("ware")] * 2
    assert all(card.title for zone in shown(table, "all").zones for card in zone.cards)
    assert shown(table, "1").choices == shown(table, "none").choices == []


def test_a_choice_is_tagged_with_the_card_that_it_names_unless_that_is_face_down(write):
    options = '    let prize = top of deck\n    option "Peek at {prize}"\n    option "See {well}"\n'
    table = sit(write("market.quest", MARKET.replace("    draw 1 ware\n", options)))
    peek, see, *_ = shown(table).choices
    assert peek == m.Choice(0, "A", "Peek at a face-down card", zone="zone:deck")
    assert (see.card, see.place) == ("well", "well")


def test_with_secrets_and_several_people_nobodys_hand_is_shown_unasked(market):
    seen = shown(sit(market, seats=PEOPLE))
    assert (seen.viewer, seen.choices) == (None, [])
    assert not any(title in json.dumps(msgspec.to_builtins(seen)) for title in ("Apple", "Silk"))


def test_what_a_seat_is_sent_does_not_depend_on_what_it_cannot_see(bundled):
    bundled.start(m.Setup(seats=PEOPLE, seed=3))
    game, chance, differed = bundled.game, random.Random(0), 0
    for step in range(70):
        game.choose_index(chance.randrange(len(game.state.offered)))
        if step % 7 == 0:
            real, seat = game.state, step % 2
            sent = shown(bundled, str(seat)), SeatView(real, seat).variables()
            whole = shown(bundled, "all").zones
            game._timeline.state = resample(real, seat, step)
            game.state.log = real.log
            assert (shown(bundled, str(seat)), SeatView(game.state, seat).variables()) == sent
            differed += shown(bundled, "all").zones != whole
            game._timeline.state = real
    assert differed


def test_every_card_on_the_table_has_a_face_or_a_back(bundled):
    bundled.start(m.Setup(seats=PEOPLE, seed=3))
    for _ in range(8):
        bundled.game.play_bot() if bundled.game.waits_for_bot else bundled.game.choose_index(0)
    cards = [card for zone in shown(bundled, "0").zones for card in zone.cards]
    ids, backs = {c.id for c in cards if c.id}, {c.back for c in cards if not c.key}
    faces = bundled.drawn[0].faces(ids, backs, bundled.drawn[1])
    assert ids and backs
    assert (set(faces.cards), set(faces.backs)) == (ids, backs)


def test_any_step_of_a_long_game_can_be_returned_to(bundled):
    bundled.start(m.Setup(seats=PEOPLE, seed=4))
    game, chance = bundled.game, random.Random(1)
    states = [game.state]
    for _ in range(110):
        game.choose_index(chance.randrange(len(game.state.offered)))
        states.append(game.state)
    for step in (109, 100, 99, 3, 51, 50, 0, 110):
        bundled.rewind(step)
        assert capture(game.state) == capture(states[step])
        assert shown(bundled).ahead == 110 - step


def test_bots_play_as_in_the_terminal_and_undo_goes_back_past_them(market):
    table = sit(market, seats=("greedy", "greedy"))
    let_bots_play(table)
    game = Session(table.playable.graph, Setup(seed=1, players=2, bots={0: "greedy", 1: "greedy"}))
    while game.play_bot():
        pass
    assert capture(table.game.state) == capture(game.state)
    assert shown(table).outcome.startswith("The game is over after 8 turns. Player")

    table.start(m.Setup(seats=("random", "person"), seed=1))
    let_bots_play(table)
    first = shown(table)
    assert (first.deciding, first.can_undo) == (1, False)
    while not table.bot_is_due:
        last = shown(table)
        table.choose(m.Choose(0))
    let_bots_play(table)
    table.undo()
    assert (shown(table).log, shown(table).choices) == (last.log, last.choices)
    table.rewind(0)
    assert shown(table).bots == "paused"
    table.direct_bots(m.Bots("step"))
    assert (shown(table).step, shown(table).ahead, table.bot_is_due) == (1, 0, False)


def test_the_designers_steps_survive_undo_save_load_and_edits(ferry):
    table = sit(ferry)
    table.intervene(JumpStep("ferry", "2"))
    assert offered(table) == ["Jump"]
    table.intervene(AssignStep(key_of(table, "ticket"), True))
    assert offered(table) == ["Show your ticket", "Jump"]
    table.intervene(RollStep((6,)))
    choose(table, "Jump")
    log = shown(table).log
    assert [(line.step, line.text) for line in log if line.kind in ("designer", "roll")] == [
        (1, "Jumped to chapter 2 of The Last Ferry."),
        (2, "Set ticket to true."),
        (3, "The next dice will show 6."),
        (4, "d6: 6"),
    ]
    other = sit(ferry, seed=2)
    other.load(table.game.dump())
    assert shown(other).log == log
    edit(table, ferry, "d6 >= 5", "d6 + 1 >= 8")
    assert shown(table).status == "failed"
    table.undo()
    assert shown(table).rolls == (6,)
    table.intervene(JumpStep("ferry", "1"))
    assert offered(table)[0] == "Buy a ticket"


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("coins", 21, "from 0 to 20"),
        ("coins", True, "whole number"),
        ("spoilt", 1, "true or false"),
        ("place", "apple", "cannot be `apple`"),
        ("winners", "player:1", "cannot be set"),
    ],
)
def test_a_value_that_does_not_fit_changes_nothing(market, name, value, complaint):
    table = sit(market)
    before = shown(table, "all")
    with pytest.raises(QuestdeckError, match=complaint):
        table.intervene(AssignStep(key_of(table, name), value))
    assert shown(table, "all") == before


def test_setting_a_place_moves_the_piece_and_changes_the_choices(market):
    table = sit(market)
    table.intervene(AssignStep(key_of(table, "place"), "well"))
    assert shown(table).pieces[0].place == "well"
    assert offered(table) == ["Walk to Gate", "Walk to Tower", "Haggle"]


def test_a_roll_that_the_die_cannot_show_is_refused_until_it_is_cleared(ferry):
    table = sit(ferry)
    choose(table, "Keep your money")
    table.intervene(RollStep((9,)))
    with pytest.raises(QuestdeckError, match="A d6 cannot roll 9"):
        choose(table, "Jump")
    table.intervene(RollStep(()))
    choose(table, "Jump")
    assert shown(table).status != "waiting"


def test_a_jump_inside_a_game_reads_the_chapter_and_then_goes_back(write):
    tale = 'story tale\n  chapter 1\n    end ended\n  chapter 2\n    option "Pay"\n'
    tale += '      your coins = 7\n    option "Go"\n    end ended\n'
    table = sit(write("market.quest", f"{MARKET}\n{tale}"))
    waiting = offered(table)
    table.intervene(JumpStep("tale", "2"))
    table.intervene(JumpStep("tale", "2"))
    choose(table, "Pay")
    assert offered(table) == waiting
    assert shown(table).seats[0].counters[0].value == 7
    with pytest.raises(QuestdeckError, match="has no chapter 9"):
        table.intervene(JumpStep("tale", "9"))


def test_a_jump_reopens_a_game_that_is_over(write):
    tale = 'story tale\n  chapter 1\n    option "Stop"\n    end ended\n'
    tale += '  chapter 2\n    option "Begin again"\n    end ended\n'
    table = sit(write("market.quest", f"{MARKET}\n{tale}"), story="tale")
    choose(table, "Stop")
    with pytest.raises(QuestdeckError):
        table.intervene(JumpStep("tale", "9"))
    assert shown(table).status == "ended"
    table.intervene(JumpStep("tale", "2"))
    assert offered(table) == ["Begin again"]


def test_a_rule_that_fails_for_a_bot_pauses_it_until_the_rule_is_mended(write):
    share = "(6 divided by your coins rounded up)"
    market = write("market.quest", MARKET.replace("+= card's worth", f"+= {share}"))
    table = sit(market, seats=("random", "random"))
    let_bots_play(table)
    assert shown(table).bots == "paused"
    assert re.search(r"market.quest:\d+: This divides by zero", table.notice.text)
    edit(table, market, share, "1")
    table.direct_bots(m.Bots("play"))
    let_bots_play(table)
    assert shown(table).status == "finished"


def test_a_built_graph_is_played_and_a_list_of_cards_is_explained(ferry, run, write):
    run("build ferry.quest --out ferry.json")
    assert offered(sit("ferry.json")) == ["Buy a ticket", "Keep your money"]
    table = Table([str(write("cards.quest", 'kind ware\nware pear "Pear"\n'))], m.Setup())
    assert shown(table).status == "none"
    assert "no story here" in table.notice.text


def test_an_edit_is_replayed_by_keys_and_not_by_letters(ferry):
    table = sit(ferry)
    choose(table, "Buy a ticket")
    edit(table, ferry, '    option "Buy', '    option "Swim"\n    option "Buy')
    edit(table, ferry, "The Gangway", "The Plank")
    assert [line.text for line in shown(table).log][-2:] == ["Buy a ticket", "The Plank"]
    assert table.notice.text == "Reloaded, and replayed 1 step."


def test_a_replay_stops_at_a_lost_choice_and_goes_on_when_it_is_back(ferry):
    table = sit(ferry)
    choose(table, "Buy a ticket", "Show your ticket")
    edit(table, ferry, "set ticket", "clear ticket")
    assert table.notice.text == (
        "The replay stopped after 1 of 2 steps. "
        "The choice “Show your ticket” is no longer on offer in chapter 2."
    )
    assert offered(table) == ["Jump"]
    edit(table, ferry, "clear ticket", "set ticket")
    assert shown(table).status == "completed"


def test_a_broken_edit_or_a_missing_file_keeps_the_old_game_going(ferry):
    table = sit(ferry)
    edit(table, ferry, "goto 2", "goto 3")
    assert ([error.line for error in shown(table).errors], table.notice.level) == ([12], "error")
    choose(table, "Buy a ticket")
    table.start(m.Setup())
    choose(table, "Keep your money")
    text = ferry.read_text().replace("goto 3", "goto 2")
    ferry.unlink()
    table.reload()
    assert "There is no file" in table.notice.text
    ferry.write_text(text)
    table.reload()
    assert (shown(table).errors, shown(table).chapter, table.notice.level) == ([], "2", "info")


def test_content_that_starts_broken_is_played_once_it_is_fixed(lost):
    table = sit(lost)
    assert (shown(table).status, len(shown(table).errors)) == ("none", 1)
    assert table.latest.map("lost", table.diagnostics).svg == ""
    edit(table, lost, "goto harbor", "goto harbour")
    assert shown(table).status == "ended"


def test_a_finding_is_marked_on_the_map_and_its_witness_plays(cave):
    table = sit(cave)
    (finding,) = check(table, cave)
    assert (finding.story, finding.chapter) == ("cave", "mouth")
    assert "DEAD END" in table.latest.map("cave", table.diagnostics).svg
    table.play_witness(m.PlayWitness(finding.index))
    assert shown(table).outcome.startswith("Play is stuck in chapter mouth")
    with pytest.raises(Outdated):
        table.play_witness(m.PlayWitness(0, report=0))


@pytest.mark.parametrize(
    "condition",
    ["your health > 2", "your might < 4", "your clan is not newts", "not you carry rope"],
)
def test_a_witness_brings_about_what_it_assumes(write, condition, monkeypatch):
    import_module("questdeck_compiler.analysis.play.survey")  # It must not keep the patched limits.
    for module in ("questdeck_compiler.analysis.limits", "questdeck_workbench.table.content"):
        monkeypatch.setattr(f"{module}.DEFAULT_LIMITS", FROM_ABOVE)
    write("game/heath.quest", HEATH)
    tale = 'use heath\nstory tale\n  chapter one\n    option "On"\n    option "Up"\n'
    tale = write("game/tale.quest", f"{tale}    if {condition}\n      end ended\n")
    table = sit("game")
    (finding,) = (each for each in check(table, "game") if each.diagnostic.witness)
    assert finding.diagnostic.witness.assumes
    table.play_witness(m.PlayWitness(finding.index))
    assert shown(table).status == "stuck"
    assert any(line.text.startswith("(Assuming that ") for line in shown(table).log)
    table.load(table.game.dump())
    assert shown(table).status == "stuck"
    edit(table, tale, "end ended\n", "end ended\n    end failed\n")
    assert shown(table).status == "failed"


def test_a_witness_keeps_its_setting_and_its_draws(write):
    write("game/questdeck.yaml", "")
    luck = "  repeat 9 times\n    check (random (1, 2, 3, 4, 5)) < 5\n"
    luck += "      success\n        end the game\n"
    turn = f'replace action take a turn\n{luck}  option "Rest" if not hard\n  end the game\n'
    write("game/rules.quest", f"ruleset r\nsetting hard: yes or no = no\n{turn}")
    table = sit("game")
    (finding,) = (each for each in check(table, "game") if each.diagnostic.witness)
    assert finding.diagnostic.witness.draws == (5,) * 9
    table.play_witness(m.PlayWitness(finding.index))
    assert shown(table).status == "stuck"


def test_a_save_of_the_terminal_game_loads(ferry, run):
    run("play ferry.quest --choices B,B --rolls 6 --save game.json")
    table = sit(ferry)
    table.load(Path("game.json").read_bytes())
    assert (shown(table).step, shown(table).status) == (2, "completed")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"version":2', b'"version":3', "newer questdeck"),
        (b'"steps"', b'"stops"', "is damaged"),
        (b'"story":"ferry"', b'"story":"barge"', "damaged.*No story is called `barge`"),
        (b'"bots":{}', b'"bots":{"0":"oracle"}', "no bot called `oracle`"),
        (b"{", b"[", "not a JSON object"),
    ],
)
def test_a_bad_save_leaves_the_game_alone(ferry, old, new, complaint):
    table = sit(ferry)
    choose(table, "Buy a ticket")
    with pytest.raises(QuestdeckError, match=complaint):
        table.load(table.game.dump().replace(old, new))
    assert shown(table).step == 1


def test_the_watcher_tells_once_of_content_and_never_of_other_files(write):
    write("game/questdeck.yaml", "")
    watcher = Watcher(["game"], Path("game"), time.time_ns())
    for other in (".hidden.quest", "notes.txt", "build/out.json", "~$cards.xlsx"):
        write(f"game/{other}", "x")
    assert [watcher.has_changed() for _ in range(2)] == [False, False]
    for content in ("more/tale.quest", "cards.csv"):
        write(f"game/{content}", "x")
        assert [watcher.has_changed() for _ in range(3)] == [False, True, False]
