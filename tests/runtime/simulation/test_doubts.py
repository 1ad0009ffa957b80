"""What a report says of its own limits, and the measures, sweeps and bounds that are asked for."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from questdeck_compiler.project.resources import schemas_folder

STALLS = """
ruleset stalls "Stalls"
  players: 2
kind ware
  worth: number = 0
ware gem "Gem"
  worth: 3
  copies: 30
ware rock "Rock"
  copies: 30
zone shelf of ware
setting goal: number = 9
extend kind player
  counter gold from 0 to 99
replace action set up the game
  move every ware to shelf
rule S-1 "Getting rich"
  replace action take a turn
    option "Sell {card}" for each card in distinct shelf
      your gold += card's worth
    option "Doze"
    if your gold >= goal
      retire
    if turn-number == 12
      > Night falls.
      end the game
action retire
  winners = you
  end the game
replace define score of <someone: player>: number = someone's gold
define the measure of gold for <someone: player>: number = someone's gold
define the measure of turns twice: number = 2 * turn-number
"""


@pytest.fixture
def stalls(write, simulate):
    def stalls(options="", old="", new="", status=0, manifest="title: Stalls\n"):
        assert old in STALLS
        write("stalls/rules.quest", STALLS.replace(old, new) if old else STALLS)
        write("stalls/questdeck.yaml", manifest)
        return simulate(f"--games 40 {options}", status, "stalls")

    return stalls


def codes(found):
    return [each["code"] for each in found["warnings"]]


def test_what_was_on_offer_and_never_taken_is_counted_and_warned_of(stalls, run):
    found = stalls()
    sell, doze = found["options"]
    assert (doze["text"], doze["offered"], doze["taken"]) == ("Doze", 200, 0)
    assert (doze["file"], doze["line"]) == ("rules.quest", 21)
    cards = {card["id"]: (card["offered"], card["taken"]) for card in sell["cards"]}
    assert cards == {"gem": (200, 200), "rock": (200, 0)}
    assert codes(found) == ["untaken"]
    assert "untaken" not in codes(stalls("--bot random"))
    assert "Sell {card}: Rock" in run("simulate stalls --jobs 1 --games 5").stdout


def test_what_the_learned_bot_gave_up_says_how_often_it_was_tried(stalls, run):
    options = "--bot learned --training-games 48"
    sell, doze = stalls(options)["options"]
    tried = {card["id"]: card["tried"] for card in sell["cards"]}
    assert sell["tried"] == sum(tried.values()) and tried["gem"] > tried["rock"] > 0
    assert (doze["taken"], stalls()["options"][1]["tried"]) == (0, None) and doze["tried"] > 0
    shown = run(f"simulate stalls --jobs 1 --games 40 {options} --report out.html").stdout
    assert "tried in training" in shown
    assert f"tried in training: {doze['tried']}" in Path("out.html").read_text(encoding="utf-8")


def test_each_end_is_counted_at_the_line_that_decided_it(stalls):
    found = stalls("--bot random")
    ends = {(each["text"], each["line"]): each["games"] for each in found["ends"]}
    assert ends == {
        ("Getting rich", 23): 40 - found["no_winner"],
        ("Night falls.", 26): found["no_winner"],
    }


def test_games_that_hit_the_limit_are_a_reason_for_doubt(stalls):
    assert "limit" in codes(stalls("--max-turns 3 --max-replays 0"))
    assert "limit" not in codes(stalls())


def test_greedy_without_a_score_is_a_reason_for_doubt(stalls):
    score = "replace define score of <someone: player>: number = someone's gold\n"
    found = stalls(old=score, new="")
    assert "no-score" in codes(found) and found["lead_changes"] is None


def test_measures_are_read_after_each_turn_and_at_the_end(stalls, run):
    found = stalls()
    gold, turns = found["measures"]
    assert [(x["turn"], x["mean"], x["winners"]) for x in gold["turns"]] == [
        (1, 1.5, 3), (2, 3, 3), (3, 4.5, 6), (4, 6, 6)
    ]  # fmt: skip
    assert (gold["name"], gold["end"]["mean"], gold["end"]["winners"]) == ("gold", 7.5, 9)
    assert [x["mean"] for x in turns["turns"]] == [2, 4, 6, 8] and not turns["by_seat"]
    assert (found["seat_decisions"]["mean"], found["lead_changes"]["mean"]) == (2.5, 0)
    assert "no faults" in run("check stalls").stdout


def test_the_lead_changes_when_another_seat_is_alone_in_front(stalls):
    found = stalls(old="+= card's worth", new="+= card's worth * turn-number")
    assert found["length"]["longest"] == 3 and found["lead_changes"]["mean"] == 2


def test_a_measure_that_goes_wrong_is_reported_and_spoils_no_game(stalls):
    found = stalls(old="2 * turn-number", new="6 divided by (turn-number - 2) rounded down")
    assert found["finished"] == 40 and "rules.quest:32" in found["warnings"][-1]["message"]
    assert [each["turn"] for each in found["measures"][1]["turns"]] == [1, 3, 4]


def test_adding_a_measure_leaves_a_report_current(stalls):
    without = stalls(old="define the measure of turns twice: number = 2 * turn-number", new="")
    assert without["setup"]["fingerprint"] == stalls()["setup"]["fingerprint"]


@pytest.mark.parametrize(
    ("sweep", "lengths"),
    [
        ("goal=3..9:3", {"3": 1, "6": 3, "9": 5}),
        ("gem.worth=9,5", {"9": 1, "5": 3}),
        ("gold=5..6", {"5": 3, "6": 1}),
    ],
)
def test_a_sweep_plays_each_value(stalls, sweep, lengths):
    found = stalls(f"--sweep {sweep}")
    schema = json.loads((schemas_folder() / "simulation.schema.json").read_bytes())
    Draft202012Validator(schema).validate(found)
    assert {x["value"]: x["length"]["mean"] for x in found["sweep"]["points"]} == lengths
    assert found["length"]["mean"] == 5 and found["comparison"] is None


def test_the_report_plots_a_sweep_and_the_measures(stalls, run, tmp_path):
    stalls()
    told = run("simulate stalls --jobs 1 --games 9 --sweep goal=3,9 --report r.html").stdout
    assert "Sweep of goal" in told and "Measure: gold, for a seat" in told
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count('class="qd-sim-curve"') == 5 + 2 and "Doze" in page


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--sweep goal", "two values or more"),
        ("--sweep goal=1..999999999", "25 values at most"),
        ("--sweep gaol=1..3", "Choose from: goal, gold"),
        ("--sweep gold=98..100", "from 0 to 99"),
        ("--sweep goal=few,many", "a whole number"),
        ("--sweep goal=1..3 --set goal=2", "both fixed"),
        ("--cross-check clever", "no bot called `clever`"),
        ("--train-on", "Add --bot learned"),
    ],
)
def test_a_bad_question_is_refused(stalls, refused, options, complaint):
    stalls()
    assert complaint in refused(f"simulate stalls --games 999999999 {options}")


def test_one_question_is_asked_at_a_time(stalls, run):
    stalls()
    refusal = run("simulate stalls --sweep goal=1..3 --cross-check random", "", 2).stderr
    assert "one question at a time" in refusal


def test_a_cross_check_warns_only_where_the_bots_disagree(stalls):
    found = stalls("--cross-check random")
    assert found["comparison"]["bot"] == "random"
    assert "Length in turns" in found["warnings"][-1]["message"]
    assert "bots-disagree" not in codes(stalls("--cross-check greedy"))


FEAT = """
ruleset feat
  players: 2
kind hero
  trick: yes or no = no
hero fox
  trick: yes
hero ox
extend kind player
  variable hero: hero
  counter points from 0 to 99
replace define whoever <someone: player> plays: thing = someone's hero
replace action set up the game
  for each someone in players
    pick chosen from every hero where chosen is not (player after someone)'s hero by someone
    someone's hero = chosen
replace action take a turn
  pick n from numbers from 1 to 9 by active-player
  let roll = d2
  active-player's points = (n if active-player's hero's trick else 7 + roll)
  if turn-number == 2
    winners = players where its points == 9
    end the game
replace define score of <someone: player>: number = someone's points
"""


def test_bots_at_one_table_may_disagree_about_a_character(simulate, write):
    write("feat.quest", FEAT)
    found = simulate("--games 200 --bot greedy,random", path="feat.quest")
    # Greedy's fox always wins, and random's seldom does. The ox wins half the time for both.
    assert {each["id"] for each in found["bots"]} == {"greedy", "random"}
    assert "bots-disagree" in codes(found)


@pytest.mark.parametrize(
    ("bot", "trick", "is_doubted"),
    [("learned --training-games 200", "yes", True), ("learned --training-games 200", "no", False),
     ("greedy", "yes", False), ("greedy --cross-check learned --training-games 200", "yes", False)],
)  # fmt: skip
def test_a_character_may_stand_out_by_one_training(simulate, write, bot, trick, is_doubted):
    write("feat.quest", FEAT.replace("trick: yes\n", f"trick: {trick}\n"))
    found = simulate(f"--games 100 --bot {bot}", path="feat.quest")
    assert any(each["verdict"] == "high" for each in found["characters"]) == (trick == "yes")
    assert ("one-training" in codes(found)) == is_doubted


@pytest.mark.parametrize(
    ("bounds", "verdicts"),
    [
        ("length: 4 to 6", ["holds"]),
        ("length: 6 to 9", ["fails"]),
        ("seat-wins: 40% to 60%", ["fails", "fails"]),
        ("table-wins: 95 to 100%", ["unsure"]),
        ("finished: 50% to 100%", ["holds"]),
        ("character-wins: 0% to 100%", ["fails"]),
        ("length: 5", ["holds"]),
        ("seat-wins: 0%-100%", ["holds", "holds"]),
        ("{players: 2, length: 6 to 9}", ["fails"]),
    ],
)
def test_a_run_fails_when_an_interval_lies_outside_the_projects_bounds(stalls, bounds, verdicts):
    manifest = f"version: 2\nbalance:\n  - {bounds}\n"
    found = stalls(manifest=manifest, status=int("fails" in verdicts))
    assert [each["verdict"] for each in found["bounds"]] == verdicts


@pytest.mark.parametrize(
    ("manifest", "complaint"),
    [
        ("version: 2\nbalance:\n  - length: short\n", "questdeck.yaml:3"),
        ("version: 2\nbalance:\n  - seat-wins: 0.2 to 0.3\n", "15% to 35%"),
        ("version: 2\nbalance:\n  - mission: moon\n", "names `moon`"),
        ("version: 2\nbalance:\n  - seat_wins: 5% to 9%\n", "Did you mean `seat-wins`"),
        ("version: 2\nbalance:\n  - players: 3\n", "ranges for 3 players"),
        ("balance:\n  - length: 1 to 2\n", "version: 2"),
    ],
)
def test_bounds_that_cannot_be_read_do_not_pass(stalls, write, run, manifest, complaint):
    stalls()
    write("stalls/questdeck.yaml", manifest)
    result = run("simulate stalls", "", 1 + ("moon" in manifest or "players" in manifest))
    assert complaint in result.stdout + result.stderr


def test_ranges_for_another_number_of_players_do_not_apply(stalls):
    manifest = "version: 2\nbalance:\n  - {players: 2, length: 1 to 2}\n"
    assert stalls("", "players: 2", "players: 2 to 3", manifest=manifest)["bounds"] == []


PILES = """
ruleset piles
  players: 1
kind card
card farm
  copies: 4
extend kind player
  hidden zone deck of card
  private zone hand of card
  zone PILE of card
replace action set up the game
  move every card to (first of players)'s deck
replace action take a turn
  move top of your deck to your hand
  RULE
  if turn-number == 4
    end the game
"""
CHOSEN = 'option "Use {it}" for each it in your hand\n    move it to your PILE'.replace("it", "one")


@pytest.mark.parametrize(
    ("pile", "rule", "use"),
    [
        ("heap", "move your hand to your PILE", "discarded"),
        ("discards", CHOSEN, "discarded"),
        (
            "heap",
            CHOSEN + "\n  if turn-number > 9\n    shuffle your heap into your deck",
            "discarded",
        ),
        ("meld", CHOSEN, "played"),
        ("meld", "move your hand to your PILE\n  let size = count of your meld", "played"),
    ],
)
def test_a_card_on_a_players_own_discard_pile_was_not_played(simulate, write, pile, rule, use):
    write("piles.quest", PILES.replace("RULE", rule).replace("PILE", pile))
    (farm,) = simulate("--games 1", path="piles.quest")["cards"]
    assert farm[use] == 4 == farm["played"] + farm["discarded"]


def test_a_card_that_is_dealt_into_a_row_and_taken_is_drawn_once(simulate, write):
    rules = PILES.replace("your deck to your hand", "your deck to row") + "zone row of card\n"
    write("piles.quest", rules.replace("RULE", "move row to your hand").replace("PILE", "heap"))
    assert simulate("--games 1", path="piles.quest")["cards"][0]["drawn"] == 4


def test_a_storys_first_ending_is_the_one_that_counts(simulate, write, run):
    story = "story tale\n  hero: wendy\n  start: shell-beach\n  chapter 1\n"
    story += "    end failed with epilogue 2\n  chapter 2\n    end completed\n"
    write("tale.quest", f"use neverland\n{story}")
    assert simulate("--story tale --games 2", path="tale.quest")["no_winner"] == 2
    played = json.loads(run("play tale.quest --story tale --format json").stdout)
    assert (played["status"], played["chapter"]) == ("failed", "2")
