import json
from collections import Counter

import pytest
from jsonschema import Draft202012Validator
from rulesets import MARKET

from questdeck_compiler.load import open_paths
from questdeck_compiler.project.resources import schemas_folder
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.simulation.games import GameRunner
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.vm.seats import winners

FORK = """
story fork
  chapter start
    option "Left"
      goto left
    option "Right"
      end failed
    option "Up" if false
      goto sky
  chapter left
    option "On"
      end completed
  chapter sky
    end ended
"""


def by_id(rows):
    return {row["id"]: row for row in rows}


def table(path, players, bot, mission=None):
    graph = open_paths([path]).graph
    plan = Plan(
        graphs=(graph,),
        mission=mission,
        story=None,
        players=players,
        settings={},
        bots=(bot,) * players,
        seed=3,
        max_turns=1000,
        max_replays=0,
    )
    return plan, GameRunner(plan, 0)


def test_the_json_fits_its_schema_and_adds_up(simulate):
    found = simulate("--games 40 --set giant.might=0")
    schema = json.loads((schemas_folder() / "simulation.schema.json").read_bytes())
    Draft202012Validator(schema).validate(found)
    assert (found["games"], found["finished"], found["length"]["median"]) == (40, 40, 6)
    assert found["decisions"] == 40 * (3 + 6)
    assert sum(found["wins"].values()) == sum(seat["wins"] for seat in found["seats"])
    assert sum(each["games"] for each in found["length"]["histogram"]) == 40


def test_characters_are_dealt_evenly_to_seats_whatever_the_bot_prefers(duel):
    _, dealing = table("duel", 3, "greedy")
    games = [dealing.play(number) for number in range(40)]
    seated = Counter((n, seat.character) for game in games for n, seat in enumerate(game.seats))
    assert len(seated) == 12 and set(seated.values()) == {10}
    assert len({tuple(seat.character for seat in game.seats) for game in games}) > 8


def test_a_strong_character_is_found_and_fair_seats_are_not_blamed(simulate):
    found = simulate("--games 200")
    characters = by_id(found["characters"])
    assert [each["games"] for each in characters.values()] == [150] * 4  # One sits out.
    assert characters["giant"]["verdict"] == "high"
    assert characters["giant"]["low"] > found["fair_share"]
    assert {seat["verdict"] for seat in found["seats"]} == {"even"}


def test_shared_wins_raise_the_fair_share(simulate, duel):
    duel("someone's points == best", "someone's player's seat < 3")
    found = simulate("--games 10")
    assert (found["fair_share"], found["shared_wins"], found["cooperative"]) == (0.6667, 10, False)


def test_a_cooperative_game_has_one_win_rate(simulate, run):
    found = simulate("--games 60 --set together=yes")
    assert found["cooperative"] and found["comparison"] is None
    assert 0 < found["no_winner"] == 60 - found["shared_wins"] < 60
    assert {seat["rate"] for seat in found["seats"]} == {found["fair_share"]}
    assert "Won together in" in run("simulate duel --jobs 1 --set together=yes").stdout


def test_different_bots_move_round_the_seats(simulate):
    found = simulate("--games 120 --bot greedy,random,random")
    bots = by_id(found["bots"])
    assert (bots["greedy"]["games"], bots["random"]["games"]) == (120, 240)
    assert bots["greedy"]["verdict"] == "high"
    assert {seat["verdict"] for seat in found["seats"]} == {"even"}


def test_cards_are_counted_in_the_game_and_not_in_a_bots_thoughts(simulate):
    cards = by_id(simulate("--games 100")["cards"])
    assert cards.keys() == {"ace", "dud", "spare"}
    assert cards["ace"]["drawn"] + cards["dud"]["drawn"] == 600
    assert all((each["played"], each["discarded"]) == (each["drawn"], 0) for each in cards.values())
    assert (cards["spare"]["games"], cards["spare"]["when_drawn"]) == (0, None)
    assert cards["ace"]["when_drawn"]["significant"] and cards["ace"]["when_drawn"]["low"] > 0.5


def test_a_discard_is_not_a_play(simulate):
    ace = by_id(simulate("--bot random")["cards"])["ace"]
    assert 0 < ace["played"] == ace["drawn"] - ace["discarded"] < ace["drawn"]
    assert ace["when_played"]["rate"] == 1 > ace["when_drawn"]["rate"]


def test_a_card_played_face_down_is_not_drawn_again_when_it_turns(simulate, duel, write):
    duel(
        "move card to your shown",
        "move card to mat's stake\n    turn card face up\n    move card to box",
    )
    write(
        "duel/mat.quest",
        "use duel\nkind cloth is a piece\n  hidden zone stake of trick\ncloth mat\n",
    )
    cards = simulate("--games 10")["cards"]
    assert sum(each["drawn"] for each in cards) == sum(each["played"] for each in cards) == 60


def test_a_card_whose_trigger_runs_is_played(simulate, write):
    write("market.quest", MARKET)
    found = simulate("--games 20 --bot random", path="market.quest")
    cards = by_id(found["cards"])
    assert cards["silk"]["played"] > 0 == cards["silk"]["discarded"]
    assert list(found["wins"]) == ["seat-1", "seat-2", "seat-3"]


@pytest.mark.parametrize("bot", ["random", "greedy"])
def test_recording_changes_no_game(write, bot):
    plan, recorded = table(str(write("market.quest", MARKET)), 2, bot)
    plain = plan.machine(plan.graphs[0])
    for number in range(5):
        game = recorded.play(number)
        state = play_unattended(plain, BOTS[bot], plan.seed_of(number)).state
        assert len(game.choices) == state.decisions
        assert [n for n, seat in enumerate(game.seats) if seat.won] == winners(state)


def test_a_story_alone_lists_chapters_and_endings_seen_or_not(simulate, write, run):
    write("fork.quest", FORK)
    found = simulate("--games 100", path="fork.quest")
    (story,) = found["stories"]
    left = found["wins"]["seat-1"]
    assert 30 < left < 70 and found["decisions"] == 100 + left
    assert [each["games"] for each in story["chapters"]] == [100, left, 0]
    assert [each["games"] for each in story["endings"]] == [100 - left, left, 0]
    assert "Never seen: fork/sky." in run("simulate fork.quest --jobs 1").stdout


def test_a_bundled_game_has_characters_cards_and_one_ending_for_each_story(simulate):
    found = simulate("--games 2 --players 2", path="neverland")
    assert sum(each["games"] for each in found["characters"]) == 4
    assert sum(card["played"] > 0 for card in found["cards"]) > 20
    ended = [(sum(e["games"] for e in s["endings"]), s["games"]) for s in found["stories"]]
    assert any(endings for endings, _ in ended) and all(e <= games for e, games in ended)


def test_other_seeds_give_other_games(simulate):
    assert simulate("--seed 1") == simulate("--seed 1")
    assert simulate("--seed 1")["seats"] != simulate("--seed 2")["seats"]


def test_the_report_is_written(run, duel, tmp_path):
    run("simulate duel --jobs 1 --games 20 --set ace.worth=1 --report duel.html")
    assert "Giant" in (tmp_path / "duel.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--players 9", "2 to 3 players, not 9"),
        ("--bot clever", "no bot called `clever`"),
        ("--players 3 --bot greedy,random", "2 bots for 3 seats"),
        ("--mission moon", "no mission called `moon`"),
        ("--set speed=2", "no setting called `speed`"),
        ("--set gient.might=2", "no card called `gient`"),
        ("--set giant.points=2", "no printed field `points`"),
        ("--set giant.might=lots", "a whole number"),
        ("--set ace.lucky=maybe", "Choose from: yes"),
        ("--set dud.copies=-1", "0 to 10,000 copies"),
        ("--set spare.copies=0", "at least one copy"),
        ("--report duel/duel.quest", "your own content"),
        ("--report nowhere/duel.html", "no folder nowhere"),
    ],
)
def test_a_bad_request_is_refused_before_any_game(refused, duel, options, complaint):
    assert complaint in refused(f"simulate duel --games 999999999 {options}")
