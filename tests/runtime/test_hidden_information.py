"""Two games that differ only in what a seat cannot see give that seat, and its bot, the same."""

from pathlib import Path

import pytest
from random_games.generator import random_game
from twins import Twins

import questdeck
from questdeck_runtime.bots import BOTS
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture, restore
from questdeck_runtime.vm import guessed_frames, narration, seat_view
from questdeck_runtime.vm.codegen import decisions, statements
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.state import State

HEAD = """\
ruleset r
  players: 2
kind card
  worth: number = 1
  flag marked
card one "One"
card two "Two"
  worth: 2
card three "Three"
  worth: 3
card four "Four"
  worth: 4
card five "Five"
  worth: 5
card six "Six"
  worth: 6
hidden zone deck of card
zone row of card
hidden variable secret: number
variable note: text
variable kept: card
extend kind player
  private zone hand of card
  private variable plan: number
  counter points from 0 to 99
moment the gong sounds <n: number>
replace define score of <someone: player>: number = someone's points
replace action set up the game
  shuffle every card into deck
  for each someone in players
    move top 2 of deck to someone's hand
action guess <truth: number>
  pick said from (1, 2, 3, 4, 5, 6)
  if said == truth
    your points += 1
action ask nothing
  option "Go on"
  option "Wait"
define the best of <pile: list of card>: number = highest of (each's worth for each each in pile)
replace action take a turn
"""
RIVAL = "(player after you)"
TURNS = {
    "id": f'pick prize from {RIVAL}\'s hand\noption "Take {{x}}" for each x in deck',
    "order": f"show top of {RIVAL}'s hand to you\n"
    f"pick prize from every card where prize is in {RIVAL}'s hand",
    "text": 'note = "Top: {top of deck}, over {deck}"\n> {note}\nask nothing',
    "prompt": 'your plan = d6\nchoose "You plan {your plan}."\noption "Go"\noption "Stay"',
    "roll": "secret = d6\nguess secret",
    "local": "let truth = (top of deck)'s worth\nguess truth",
    "definition": f"let truth = the best of {RIVAL}'s hand\nask nothing\nyour points += truth",
    "total": "let sum = 0\nfor each card in deck\n  sum += card's worth\nguess sum",
    "branch": "let n = 1\nif (top of deck)'s worth > 3\n  n = 2\nguess n",
    "loop": "for each card in deck where card's worth > 2\n  ask nothing\nask nothing",
    "random": "let n = random (1, 2, 3)\nguess n",
    "operand": "your points += (top of deck)'s worth + (a dare)\n"
    "@action a dare: number\n@  ask nothing\n@  answer 1",
    "trigger": "announce the gong sounds (top of deck)'s worth\n"
    "@rule R-1\n@  when the gong sounds n\n@    guess n",
    "name": 'option "It is {title of x}" for each x in every card\n'
    "  if top of deck is x\n    your points += 1",
    "shuffle": "let card = top of deck\nkept = card\nshuffle deck\npick found from deck\n"
    "if found is card or found is kept\n  your points += 1",
    "mark": "set (top of deck)'s marked\nask nothing",
    "removed": "let card = top of deck\nremove card\nturn card face down\nask nothing",
    "secret": f"pick n from (1, 2, 3) by {RIVAL}, in secret\n{RIVAL}'s plan = n\nguess n",
    "at once": "for each bidder in players, all at once\n  pick n from (1, 2, 3)\n"
    "  bidder's points += n",
    "secret at once": "for each bidder in players, all at once\n"
    "  pick n from (1, 2, 3), in secret\n  bidder's plan = n\n  ask nothing",
}


def source(turn):
    """A line that starts with `@` stands at the margin."""
    lines = (line[1:] if line[0] == "@" else f"  {line}" for line in turn.splitlines())
    return HEAD + "\n".join(lines) + "\n"


@pytest.fixture
def game_with(tmp_path):
    def written(turn):
        (tmp_path / "r.quest").write_text(source(turn), encoding="utf-8")
        return tmp_path / "r.quest"

    return written


def leaks(twins, seeds=16, decisions=3, bots=("greedy", "random")):
    """Half of the short plays stop at the seat's first decision, before a leak can part them."""
    found = twins.leaks(range(0, seeds, 2), decisions, bots)
    found |= twins.leaks(range(1, seeds, 2), 0 if decisions < 4 else decisions, bots)
    assert found, "no two plays differed"
    return set().union(*found.values())


@pytest.mark.parametrize("kind", TURNS)
def test_no_kind_of_secret_reaches_a_seat(game_with, kind):
    assert leaks(Twins(game_with(TURNS[kind]))) == set()


@pytest.mark.parametrize(
    ("name", "mission", "seeds"),
    [
        ("examples/wreck-sale", None, 6),
        ("ooo", "wizard-battle", 2),
        ("neverland", "competitive", 1),
    ],
)
def test_no_bundled_game_leaks(name, mission, seeds):
    assert leaks(Twins(name, mission, 3), seeds, 40, tuple(BOTS)) == set()


def test_no_random_ruleset_leaks(tmp_path):
    found = {}
    for seed in (51, 121, 146, 167, 179, 189, 357, 377, 397):
        for name, text in {**random_game(seed), "questdeck.yaml": "title: Random\n"}.items():
            Path(tmp_path, str(seed), name).parent.mkdir(parents=True, exist_ok=True)
            Path(tmp_path, str(seed), name).write_text(text, encoding="utf-8")
        found[seed] = leaks(Twins(tmp_path / str(seed), tells_secrets=True), 4, 8)
    assert not any(found.values()), found


def uncovered(state, value, seat):
    return narration.plainly(value)


PLANTED = [
    ("id", State, "shown_key", State.key, {"api", "loaded"}),
    ("order", decisions, "may_tell", lambda *_: False, {"api", "table", "pettingzoo"}),
    ("text", State, "told", uncovered, {"api", "loaded"}),
    ("text", narration, "seen_by", lambda *_: -1, {"api", "table"}),
    ("roll", statements, "is_hidden_roll", lambda *_: False, {"api", "table"}),
    ("secret", State, "_in_secret", lambda _, words: words, {"api", "table"}),
    ("secret", seat_view, "audience", lambda *_: -1, {"api", "table", "pettingzoo"}),
    ("local", guessed_frames, "_redo_locals", lambda *_: None, {"guess", "bots"}),
    ("at once", guessed_frames, "_guess_answers", lambda *_: None, {"guess"}),
    ("name", guessed_frames, "offers_by_name", lambda *_: False, {"guess", "bots"}),
]


@pytest.mark.parametrize(("kind", "owner", "name", "leaky", "ways"), PLANTED)
def test_a_planted_leak_is_found(game_with, monkeypatch, kind, owner, name, leaky, ways):
    monkeypatch.setattr(owner, name, leaky)
    assert leaks(Twins(game_with(TURNS[kind]))) >= ways


# What a seat does know stays known.


@pytest.mark.parametrize(
    "turn",
    [
        "let n = (top of your hand)'s worth",
        "let n = (top of deck)'s worth\n> It is {n}.",
        "let card = top of deck\nturn card face up\nlet n = card's worth\nmove row to deck",
        "let n = 0\nrepeat 1 times\n  let card = top of deck\n  move card to row\n"
        "  n += card's worth",
        "your plan = d6\nlet n = your plan\nyour plan = 0",
        "let n = d6",
    ],
)
def test_a_bot_uses_what_its_seat_has_seen(game_with, turn):
    graph = questdeck.load(game_with(turn + "\nguess n"))._opened.graph
    for seed in range(6):
        game = Session(graph, Setup(seed=seed, bots={0: "greedy"}))
        game.play_bot()
        assert seat_view.view(game.state, 0)["fields"]["player:1.points"] == 1


def test_a_bot_guesses_a_hidden_card_no_better_than_chance(game_with):
    graph = questdeck.load(game_with(TURNS["local"]))._opened.graph
    state, right = Session(graph).state, 0
    for seed in range(200):
        after = state.copy()
        after.apply(BOTS["greedy"](state, seed))
        right += seat_view.view(after, 0)["fields"]["player:1.points"]
    assert 35 < right < 65  # It holds two of the six cards.


def test_a_bot_sees_what_its_own_sealed_bid_leads_to(game_with):
    state = Session(questdeck.load(game_with(TURNS["at once"]))._opened.graph).state
    assert resample(state, 0, 1).waiting_for == (0,)
    assert {BOTS["greedy"](state, seed) for seed in range(10)} == {2}


@pytest.mark.parametrize(
    ("turn", "own"),
    [
        ("secret = d6 + 1", "in secret"),
        ("your plan = d6", "4"),
        ("let n = d6\nsecret = n", "in secret"),
        ("secret = a throw\n@action a throw: number\n@  answer d6", "in secret"),
    ],
)
def test_a_hidden_roll_is_shown_only_to_whoever_sees_its_variable(game_with, turn, own):
    first, *rest = turn.split("\n@")
    turn = "\n@".join([f"{first}\nyour points = d4\nask nothing", *rest])
    game = questdeck.load(game_with(turn)).start(rolls=[4, 2])
    assert [entry.text for entry in game.log(seat=0)] == [f"d6: {own}", "d4: 2"]
    assert [entry.text for entry in game.log(seat=1)] == ["d6: in secret", "d4: 2"]


def test_an_id_that_names_a_hidden_card_is_still_accepted(game_with):
    content = questdeck.load(
        game_with(f"pick prize from {RIVAL}'s hand\nmove prize to row\nask nothing")
    )
    game, script = content.start(), content.start()
    card = game.view(1)["player:2.hand"][1]
    stem, _, name = game.options[1].id.partition("=")
    assert name == "face-down:2"
    game.choose(game.options[1].id)
    script.choose(f"{stem}={card}")
    assert game.view(0)["row"] == script.view(0)["row"] == [card]


def test_the_ids_of_a_face_down_cards_own_choice_do_not_name_it(game_with):
    trap = '@extend card six\n@  when the gong sounds n\n@    option "Duck"\n@    option "Jump"'
    game = questdeck.load(
        game_with(f"move six to deck\nannounce the gong sounds 1 to deck\n{trap}")
    )
    assert [option.id for option in game.start().options] == ["face-down:1", "face-down:2"]


def test_a_restored_position_keeps_each_seats_own_words(game_with):
    turn = 'note = "Mine: {top of your hand}"\n> {note}\nask nothing'
    state = Session(questdeck.load(game_with(turn))._opened.graph).state
    restored = restore(state.machine, capture(state))
    for seat in (0, 1):
        assert restored.read_log(seat) == state.read_log(seat)
        assert seat_view.view(restored, seat) == seat_view.view(state, seat)
    assert restored.read_log(1)[0].text == "Mine: a face-down card" != restored.read_log(0)[0].text
