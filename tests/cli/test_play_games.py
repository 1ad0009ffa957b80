import json
import sys
from pathlib import Path

import pytest
from rulesets import MARKET

import questdeck
from questdeck_workbench.terminal.hot_seat import CLEAR

BOARD = """\
ruleset walk "A Walk"
  players: 1 to 2
kind spot is a piece
  x: number
  y: number
extend kind player
  variable at: spot = inn
  hidden variable den: spot = mill
variable storm: spot = pond
spot inn "Inn"
  x: 0
  y: 0
spot mill "Old Mill"
  x: 1
  y: 0
spot pond "Pond"
  x: 0
  y: 1
spot keep "Keep"
  x: 2
  y: 1
board of spot
  inn to mill
  one-way pond to inn
  blocked mill to keep
  one-way inn to keep
rule W-1 "Walking"
  > Take one step.
  replace action take a turn
    option "Go to {place}" for each place in exits of your at
      your at = place
      > {you} arrives.
    option "Trip"
      your at = nothing
      let across = (your at)'s x
replace action describe the table to <viewer: player>
  > You are at {viewer's at}.
"""


@pytest.fixture
def played(run):
    return lambda words: json.loads(run(f"play {words} --format json").stdout)


@pytest.fixture
def market(write):
    return write("market.quest", MARKET)


@pytest.fixture
def walk(write):
    return write("games/walk.quest", BOARD)


def test_bots_play_a_bundled_game_from_any_folder(played):
    words = "neverland --players 2 --bots 2 --bot random --seed 3 --character 'wendy darling'"
    result = played(words)
    assert list(result) == ["status", "winners", "turns", "decisions"]
    assert result["status"] == "finished"
    assert result["decisions"] > result["turns"] > 10
    assert result["winners"]
    assert all((each["seat"] == 1) == (each["character"] == "wendy") for each in result["winners"])


def test_a_neverland_save_goes_on_identically(played):
    start = "neverland --players 3 --bots 3 --bot random --mode cooperative"
    assert played(f"{start} --max-turns 5 --save s.json")["status"] == "stalled"
    assert played("--load s.json") == played(start)


def test_a_person_plays_to_the_end_against_a_bot(run, market):
    shown = run(f"play {market} --bots 1 --seed 1", "A\n" * 40).stdout
    assert "Player 2 chose: " in shown
    assert "Player 2 draws a face-down card. [M-" in shown
    assert "Player 1 draws a face-down card" not in shown
    assert "The game is over after 8 turns." in shown
    assert "Pass to" not in shown


def test_choices_are_the_peoples_and_saves_keep_the_bots(played, market, write):
    whole = played(f"{market} --bots 1 --choices A,A,A,A")
    assert (whole["status"], whole["seat"]) == ("waiting", 1)
    assert whole["decisions"] > 4
    played(f"{market} --bots 1 --choices A --save s.json")
    assert played("--load s.json --choices A,A,A") == whole
    write(market, MARKET.replace("= 4", "= 4\n# Edited.").replace('"Well"', '"Spring"'))
    edited = played(f"{market} --load s.json --choices A,A,A")
    assert (edited["seat"], edited["decisions"]) == (1, whole["decisions"])


def test_settings_limits_and_built_graphs(run, played, market):
    run(f"build {market} -o market.json")
    assert played("market.json --players 3 --bots 3 --set rounds=2")["turns"] == 6
    cut = played("market.json --players 2 --bots 2 --max-turns 3")
    assert (cut["status"], cut["turns"], cut["winners"]) == ("stalled", 3, [])


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--players 9", "2 to 3 players"),
        ("--players 2 --bots 3", "3 bots cannot sit at a table for 2"),
        ("--mission moon", "no mission called `moon`"),
        ("--character ada", "no setting called `character`"),
        ("--set rounds=many", "takes a whole number"),
    ],
)
def test_a_table_that_cannot_be_set(refused, market, words, complaint):
    assert complaint in refused(f"play {market} {words}")


def test_each_person_sees_only_their_own_cards(run, market, monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: self is sys.stdin)
    monkeypatch.setenv("TERM", "xterm")
    shown = run(f"play {market} --seed 1", "\nA\nA\n\n\nquit\n").stdout
    first, second, rest = shown.split(CLEAR)
    assert rest == ""
    for screen, me, other in ((first, 1, 2), (second, 2, 1)):
        own = screen.partition("nobody else is looking.")[2]
        assert f"Player {me} decides." in own
        drawn = [line for line in own.splitlines() if " draws " in line]
        assert {("face-down" in line, f"Player {other} draws" in line) for line in drawn} == {
            (True, True),
            (False, False),
        }
    assert "Player 2 decides" not in first


def test_the_map_the_table_and_the_log(run, walk, snapshot):
    answers = "rule w-1\nB\nundo\ntable\nquit\n"
    assert run(f"play {walk} --seed 2", answers).stdout == snapshot


def test_a_narrow_terminal_gets_a_list(run, walk, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    shown = run(f"play {walk}", "quit\n").stdout
    assert "Inn\n  here: Player 1\n  to: Keep (one way), Old\n" in shown
    assert "Old Mill\n  to: Inn\n  not to: Keep\n" in shown


def test_looking_up_cards(run, market):
    shown = run(f"play {market} --bots 1", "card SILK\ncard slik\ncard l\nquit\n").stdout
    assert "Silk (ware)\n  worth: 3\n  suit: blue\n" in shown
    assert "There is no card called `slik`. Did you mean `silk`?" in shown
    assert "Which card? " in shown


def test_a_rule_that_goes_wrong_names_its_file_and_line(refused, walk):
    line = BOARD.splitlines().index("      let across = (your at)'s x") + 1
    assert refused(f"play {walk} --choices C --format json").startswith(f"error: {walk}:{line}: ")


def test_a_project_started_from_a_ruleset(run, played):
    run("new mine --ruleset neverland")
    assert "use neverland" in Path("mine/story.quest").read_text(encoding="utf-8")
    run("check --strict mine")
    run("test mine")
    assert played("mine --story my-first-story --choices B,B,A,A")["status"] != "stuck"
    offered = played("mine --character wendy")["options"]
    assert "The Runaway Kite" in [option["text"] for option in offered]


def test_an_unknown_ruleset_writes_nothing(refused):
    assert "Did you mean `neverland`?" in refused("new mine --ruleset nevrland")
    assert not Path("mine").exists()


def test_a_whole_game_from_python(market):
    game = questdeck.load(market).start(players=3, settings={"rounds": 1})
    assert all(isinstance(card, str) for card in game.view(0)["player:1.hand"])
    assert game.view(1)["player:1.hand"] == [{"back": "ware"}] * 3
    assert game.log(seat=0) != game.log(seat=1)
    with pytest.raises(questdeck.PlayError, match="no seat 3"):
        game.view(3)
    while game.status == "waiting":
        game.choose(game.options[0])
    coins = [game.view(0)[f"player:{seat + 1}.coins"] for seat in range(3)]
    assert game.winners == tuple(seat for seat in range(3) if coins[seat] == max(coins))


def test_a_table_that_the_rules_do_not_describe_is_listed_without_its_secrets(run, write):
    rules = """\
        ruleset bare
          players: 2
        kind gem
        gem opal "Opal"
        gem jet "Jet"
        gem jade "Jade"
        hidden zone bag of gem
        hidden variable prize: gem = jet
        flag raining
        extend kind player
          counter coins from 0 to 9 = 2
          private zone hand of gem
        replace action take a turn
          move opal to your hand
          move jet to (player after you)'s hand
          move jade to bag
          option "Rest"
    """
    shown = run(f"play {write('bare.quest', rules)} --bots 1", "table\nquit\n").stdout
    assert sorted(shown.partition("> table\n")[2].partition("> quit")[0].splitlines()) == [
        "Bag: 1 card, face down",
        "Player 1's coins: 2",
        "Player 1's hand: Opal",
        "Player 2's coins: 2",
        "Player 2's hand: 1 card, face down",
        "Raining: no",
    ]


def test_inside_a_project_no_path_is_needed(run, played, write, walk, monkeypatch):
    monkeypatch.chdir(walk.parent)
    assert "Name a file or folder" in run("play", status=2).stderr
    write("questdeck.yaml", "")
    assert played("")["status"] == "waiting"


FEAST = """\
ruleset feast
  players: 2 to 3
kind dish
dish fig "Fig"
dish nut "Nut"
dish yam "Yam"
zone larder of dish
zone plate of dish
setting courses: number = 1
require courses < 3
  says "Nobody eats {courses} courses."
replace action take a turn
  move every dish to larder
  repeat
    choose "Serve anything?"
    option "Serve {food}" for each food in larder
      pick guest from players asking "Who gets {food}?"
      move food to plate
    option "Serve no more"
      stop repeating
  > The plate holds {plate}.
  for each guest in players - you
    repeat 2 times
      choose "Complain?" by guest
      option "Grumble"
        set game-over
      option "Keep quiet"
  if turn-number == 5
    end the game
replace action describe <someone: player> at a glance
  > Dishes {count of plate}
"""


def test_several_cards_are_taken_at_once_with_their_questions_between(write, run):
    write("feast.quest", FEAST)
    said = run("play feast.quest --players 2", "A A\nC, A D\nB\nA\n").stdout
    assert "cannot be taken together" in said
    assert (
        said.index("Who gets Yam?")
        < said.index("Who gets Fig?")
        < said.index("Serve no more\n  The")
    )
    assert "The plate holds Yam and Fig." in said
    assert "| Player 2: Dishes 0" in said


@pytest.mark.parametrize(("order", "asked"), [("pass", 2), ("pass always", 1)])
def test_a_player_passes_until_something_concerns_them(write, run, order, asked):
    write("feast.quest", FEAST)
    answers = ["pass", "D", order, "D", *["B"] * (asked - 1) * 2, "D"]
    said = run("play feast.quest --players 2 --bots 1 --seed 1", "\n".join(answers)).stdout
    assert "There is nothing to pass on." in said
    assert said.count("Player 1 chose: Keep quiet") == 4
    assert said.count("Complain?\n  A)") == 2 * asked - 1


def test_a_bots_bare_answer_has_its_question_and_a_bad_setting_a_note(write, run):
    write(
        "feast.quest",
        FEAST.replace('    option "Serve no more"', '    option "Serve no more" if any plate'),
    )
    result = run("play feast.quest --players 2 --bots 2 --seed 1 --set courses=5")
    assert "Who gets …?\nPlayer 1 chose: Player" in result.stdout
    assert "note: Nobody eats 5 courses." in result.stderr


def test_people_who_choose_at_once_go_in_any_order(run):
    def played(answers):
        run("play examples/wreck-sale --players 3 --seed 1 --save sale.json", answers)
        saved = json.loads(Path("sale.json").read_bytes())
        return [step.get("seat") for step in saved["steps"]], saved["snapshot"]["values"]

    seats, values = played("3\nB\n\n2\nA\n\n\nB\n")
    assert seats == [2, 1, None]
    assert played("\nB\n\n\nA\n\n\nB\n") == ([None] * 3, values)
    scripted = run("play examples/wreck-sale --players 3 --choices A --format json").stdout
    assert json.loads(scripted)["waiting_for"] == [2, 3]
