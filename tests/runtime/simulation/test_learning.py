"""The learned bot: what it learns, and that it learns the same everywhere."""

import json
import pickle

import msgspec
import pytest

from questdeck_compiler.cache.store import SWITCH
from questdeck_compiler.load import open_paths
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.learning import training
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

# A field yields only in later turns, and is worth nothing at the end.
FARM = """
ruleset farm
  players: 2
extend kind player
  counter fields from 0 to 20
  counter grain from 0 to 999
replace action take a turn
  your grain += 2 * your fields
  option "Glean"
    your grain += d4 + 1
  option "Plough"
    your fields += 1
  option "Sleep"
  if turn-number == 12
    winners = players where its grain > (player after it)'s grain
    end the game
"""
SCORE = "replace define score of <someone: player>: number = someone's grain\n"
DUEL = "--games 60 --training-games 200 --bot learned,greedy"


def plan_of(path):
    return Plan(
        graphs=(open_paths([str(path)]).graph,),
        mission=None,
        story=None,
        players=2,
        settings={},
        bots=(),
        seed=0,
        max_turns=1000,
        max_replays=0,
    )


def wins(found):
    return {each["id"]: each["wins"] for each in found["bots"]}


@pytest.fixture
def cached(monkeypatch, tmp_path_factory):
    monkeypatch.delenv(SWITCH, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
    return folder


@pytest.mark.parametrize("score", ["", SCORE])
def test_it_learns_that_what_costs_now_pays_later(simulate, write, score):
    write("farm.quest", FARM + score)
    found = simulate(DUEL, path="farm.quest")
    assert wins(found)["learned"] >= 54
    assert found["setup"]["training"] == {"games": 200, "inherited": 0}


def test_it_learns_from_the_gauges_when_an_option_is_right(simulate, write):
    rules = """
ruleset weather
  players: 1
counter rain from 0 to 1
replace action take a turn
  rain = d2 - 1
  option "Coat"
    winners = (players if rain == 1 else winners)
  option "Hat"
    winners = (players if rain == 0 else winners)
  phase evening
    option "Wait"
  end the game
"""
    write("weather.quest", rules)
    found = simulate("--games 50 --training-games 400 --bot learned", path="weather.quest")
    assert found["no_winner"] == 0


DARE = """
ruleset dare
  players: 2
extend kind player
  counter coins from 0 to 999 = 20
flag doubled
replace define score of <someone: player>: number = 10 * someone's coins
action offer the doubling to <someone: player>
  repeat while not doubled
    choose "Pay to double the pot?" by someone
    option "Double"
      someone's coins -= 1
      set doubled
    option "No"
      stop repeating
action offer a last word
  choose "Anything to add?" by player after you
  option "Nothing"
  option "Cheer"
    your coins += 0
replace action take a turn
  clear doubled
  offer the doubling to you
  offer a last word
  your coins += (30 if doubled else 15)
  end the game
"""


def test_it_sees_what_a_stake_comes_to_once_everyone_has_passed(write):
    machine = Machine(open_paths([str(write("dare.quest", DARE))]).graph)
    state = start_game(machine)
    bots = BOTS["greedy"], Policy(weights={"score|settled behind by 40": -4})
    assert [state.choices()[bot(state, 1)].text for bot in bots] == ["No", "Double"]


@pytest.mark.parametrize(("winners", "choice"), [("players", "Watch"), ("you", "Trip")])
def test_it_pays_a_little_to_cost_another_much_unless_they_win_together(write, winners, choice):
    rules = f"""
ruleset spite
  players: 2
extend kind player
  counter coins from 0 to 99 = 50
replace define score of <someone: player>: number = someone's coins
replace action take a turn
  choose "Meddle?" by player after you
  option "Watch"
    your coins += 1
  option "Trip"
    (player after you)'s coins -= 1
    your coins -= 40
  winners = {winners}
  end the game
"""
    plan = plan_of(write("spite.quest", rules))
    state = start_game(plan.machine(plan.graphs[0]))
    bots = BOTS["greedy"], training.train(plan, Workers(1), int, games=12)
    assert [state.choices()[bot(state, 1)].text for bot in bots] == ["Watch", choice]


@pytest.mark.parametrize("score", ["", "replace define score of <someone: player>: number = 0\n"])
def test_seats_that_have_learnt_to_wait_for_each_other_still_end_the_game(simulate, write, score):
    rules = """
ruleset staring
  players: 2
replace action take a turn
  option "Stare"
  option "Blink"
    winners = players - you
    end the game
"""
    write("staring.quest", rules + score)
    found = simulate("--games 20 --training-games 200 --bot learned", path="staring.quest")
    assert found["finished"] == 20 and found["length"]["shortest"] > 2
    assert "stand-off" in [each["code"] for each in found["warnings"]]


def test_a_game_that_good_play_makes_longer_is_no_stand_off(simulate, write):
    rules = """
ruleset wading
  players: 2
extend kind player
  counter steps from 0 to 99
replace action take a turn
  option "Wade"
    your steps += d2
  option "Dive"
    winners = players - you
    end the game
  if your steps >= 12
    winners = you
    end the game
"""
    write("wading.quest", rules)
    found = simulate("--games 20 --training-games 400 --bot learned", path="wading.quest")
    assert found["length"]["shortest"] > 10
    assert [each["code"] for each in found["warnings"]] == ["untaken"]


def test_the_same_seed_gives_the_same_bot_on_any_workers(write):
    from distributed import LocalCluster

    plan = plan_of(write("farm.quest", FARM + SCORE))

    def learnt(workers, seed=0):
        return training.train(msgspec.structs.replace(plan, seed=seed), workers, int, games=36)

    alone = learnt(Workers(1))
    assert alone.weights and alone == learnt(Workers(2)) != learnt(Workers(1), 1)
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "silence_logs": 50}
    options |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        assert learnt(Workers(None, local.scheduler_address)) == alone


def test_it_is_trained_once_and_kept_as_data(simulate, write, cached, monkeypatch):
    write("farm/rules.quest", FARM)
    options = "--games 5 --training-games 24 --bot learned"
    first = simulate(options, path="farm")
    (file,) = (each for each in cached.rglob("*") if each.is_file())
    stored = msgspec.msgpack.decode(file.read_bytes().partition(b"\n")[2])
    assert msgspec.json.decode(stored["latest"], type=Policy).games == 24
    with pytest.raises(pickle.UnpicklingError):
        pickle.loads(stored["latest"])
    with monkeypatch.context() as patch:
        patch.setattr(training, "train", None)
        assert simulate(options, path="farm") == first
    file.write_bytes(file.read_bytes()[:-9])
    assert simulate(options, path="farm") == first


def test_after_an_edit_it_starts_afresh_unless_told_to_train_on(simulate, write, cached, run):
    write("farm/rules.quest", FARM)
    options = "--games 5 --training-games 24 --bot learned"
    simulate(options, path="farm")
    write("farm/rules.quest", FARM.replace("d4", "d6"))
    assert "had played 24 before an edit" in " ".join(
        run(f"simulate farm --jobs 1 {options} --train-on").stdout.split()
    )
    assert simulate(options, path="farm")["setup"]["training"]["inherited"] == 0


@pytest.mark.parametrize(
    "rule", ["let x = 1 divided by (turn-number - 3) rounded down", "turn-number = 1"]
)
def test_games_that_fail_or_never_end_do_not_stop_the_training(write, rule, monkeypatch):
    monkeypatch.setattr(training, "LONGEST", 10)
    monkeypatch.setattr(training, "_OPENING_WORK", 0)
    path = write("farm.quest", FARM.replace("  if turn-number", f"  {rule}\n  if turn-number"))
    assert training.train(plan_of(path), Workers(1), int, games=30).games == 30


def test_it_reads_a_story_alone(simulate, write):
    chapters = "".join(
        f'  chapter {n}\n    option "Fall"\n      goto 0\n    option "On"\n      goto {n + 1}\n'
        for n in (1, 2, 3)
    )
    ends = '  chapter 4\n    end completed\n  chapter 0\n    option "Sigh"\n      end failed\n'
    write("path.quest", f"story path\n{chapters}{ends}")
    found = simulate("--games 20 --training-games 100 --bot learned", path="path.quest")
    assert found["wins"] == {"seat-1": 20}


def test_it_takes_a_seat_in_play(run, write, monkeypatch):
    monkeypatch.setattr(training, "MOST_GAMES", 60)
    monkeypatch.setattr("questdeck_runtime.simulation.workers._cores", lambda: 1)
    write("farm.quest", FARM)
    options = "--bots 1 --bot learned --choices C,C,C,C,C,C --format json"
    played = json.loads(run(f"play farm.quest {options}").stdout)
    assert [winner["seat"] for winner in played["winners"]] == [2]
