"""The PettingZoo environment: PettingZoo's own tests, and that an agent learns no secret."""

import random
from pathlib import Path

import pytest
from pettingzoo.test import api_test, render_test, seed_test

import questdeck
import questdeck.pettingzoo
from questdeck.pettingzoo import env
from questdeck_runtime.vm.guesses import resample

# PettingZoo advises against masks in observations, except in a list of its own games that do so.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

MARKET = Path(__file__).parents[1] / "runtime" / "market.quest"
STORY = """story well
  chapter top
    option "Climb down"
      end completed
    option "Jump"
      end failed
    option "Wait"
      goto top
"""
BLIND = """ruleset blind
  players: 2 to 2
kind gem
gem ruby "Ruby"
gem opal "Opal"
hidden zone bag of gem
rule B-1 "Setup"
  replace action set up the game
    shuffle every gem into bag
    for each someone in players
      as someone
        pick prize from bag
    end the game
"""


@pytest.fixture(scope="module")
def market():
    return questdeck.load(MARKET)


def started(game, seed=1, **options):
    table = env(game, **options)
    table.reset(seed=seed)
    return table


def written(folder, text):
    (folder / "game.quest").write_text(text)
    return folder / "game.quest"


def named(table, agent):
    return dict(zip(table.features, table.observe(agent)["observation"].tolist(), strict=True))


def test_a_small_ruleset_passes_pettingzoos_tests(market):
    api_test(env(market, players=3), num_cycles=100)
    seed_test(lambda: env(market), num_cycles=50)
    render_test(lambda render_mode: env(market, render_mode=render_mode))


@pytest.mark.parametrize("name", ["ooo", "neverland"])
def test_the_bundled_games_pass_pettingzoos_tests(name):
    content = questdeck.load(name)
    api_test(env(content, players=3, max_decisions=40), num_cycles=20)
    seed_test(lambda: env(content, max_decisions=20), num_cycles=10)


@pytest.mark.parametrize("seed", range(4))
def test_it_is_the_game_that_the_seed_gives_and_the_winners_are_rewarded(market, seed):
    table, game = started(market, seed, players=3), market.start(seed=seed, players=3)
    chance, rewards = random.Random(seed), {}
    for agent in table.agent_iter():
        seen, rewards[agent], over, cut_off, info = table.last()
        assert (over, cut_off) == (game.status == "finished", False)
        assert info["options"] == [option.text for option in game.options]
        assert seen["action_mask"].sum() == len(game.options)
        action = None if over else chance.randrange(len(game.options))
        if not over:
            assert (agent, rewards[agent]) == (f"player_{game.seat}", 0)
            game.choose(game.options[action])
        table.step(action)
    assert game.winners
    assert rewards == {f"player_{s}": 1 if s in game.winners else -1 for s in range(3)}


def test_an_observation_is_the_same_wherever_the_hidden_cards_are(market):
    table, moved = started(market, players=3), 0
    inner = table.unwrapped
    while not table.terminations[table.agent_selection]:
        real = inner._state
        for seat, agent in enumerate(table.agents):
            before = named(table, agent)
            inner._state = resample(real, seat, real.decisions)
            moved += inner._state.v != real.v
            assert named(table, agent) == before
            inner._state = real
        table.step(0)
    assert moved > 10


def test_an_observation_shows_ones_own_hand_and_only_the_size_of_anothers(market):
    table, game = started(market), market.start(seed=1)
    mine, theirs = named(table, "player_0"), named(table, "player_1")
    hand = game.view(0)["player:1.hand"]
    assert mine["player:1.hand:count"] == theirs["player:1.hand:count"] == len(hand) == 3
    for position, card in enumerate(hand, 1):
        assert table.symbols[mine[f"{card}:zone"]] == "zone:player:1.hand"
        assert (mine[f"{card}:position"], theirs[f"{card}:zone"]) == (position, 0)
    assert table.symbols[mine["player:1.place"]] == "gate"
    assert table.symbols[mine["option:1:item"]] == "well"
    assert theirs["option:0:id"] == 0
    assert not table.observe("player_1")["action_mask"].any()
    assert table.infos["player_1"]["options"] == []


def test_a_number_in_an_options_words_is_observed(market):
    table = started(market)
    table.step(table.infos["player_0"]["options"].index("Haggle"))
    assert table.infos["player_0"]["options"][0] == (
        f"Keep {named(table, 'player_0')['option:0:number']}"
    )


def test_a_card_offered_face_down_shows_only_its_back(tmp_path):
    table = started(written(tmp_path, BLIND))
    seen = named(table, table.agent_selection)
    assert [table.symbols[seen[f"option:{n}:item"]] for n in range(3)] == ["back:gem"] * 2 + [""]


def test_games_after_a_seeded_one_differ_but_follow_from_it(market):
    def openings():
        table = started(market, 5)
        for _ in range(4):
            table.reset()
            yield table.observe("player_0")["observation"].tobytes()

    assert list(openings()) == list(openings())
    assert len(set(openings())) > 1


@pytest.mark.parametrize(
    ("action", "reward", "status"), [(0, 1, "completed"), (1, -1, "failed"), (2, 0, "stalled")]
)
def test_a_story_is_rewarded_by_its_ending_and_a_stall_is_truncated(
    tmp_path, action, reward, status
):
    table = started(written(tmp_path, STORY), max_decisions=1)
    table.step(action)
    seen, *outcome, info = table.last()
    assert outcome == [reward, status != "stalled", status == "stalled"]
    assert (info["status"], seen["action_mask"].any()) == (status, False)


@pytest.mark.parametrize("action", [-1, 3, 1000, None, 0.5, "A"])
def test_an_action_that_is_not_on_offer_changes_nothing(market, action):
    table = started(market)
    before = named(table, "player_0")
    with pytest.raises(questdeck.PlayError, match="allows 0 to 2"):
        table.step(action)
    assert named(table, "player_0") == before


def test_rendering_lists_the_actions(market):
    assert started(market, render_mode="ansi").render().endswith("1. Walk to Well\n  2. Haggle")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_options": 1}, "larger `max_options`"),
        ({"max_turns": 0}, "start at 1"),
        ({"render_mode": "rgb_array"}, "ansi, human"),
        ({"players": 9}, "2 to 3 players"),
    ],
)
def test_a_table_that_cannot_be_set_is_explained(market, options, message):
    with pytest.raises(questdeck.QuestdeckError, match=message):
        started(market, **options)


def test_without_the_extra_it_says_what_to_install(market, monkeypatch):
    monkeypatch.setattr(questdeck.pettingzoo, "find_spec", lambda name: None)
    with pytest.raises(questdeck.QuestdeckError, match=r"questdeck\[pettingzoo\]"):
        env(market)
