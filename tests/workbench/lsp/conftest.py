import pytest
from editing import Editor

FERRY = """\
story ferry "The Ferry"
  flag lantern
  counter coins from 0 to 2 = 1

  chapter dock "The Dock"
    > You have {coins} {coins: coin|coins}, and coins matter.  # not a comment
    option "Buy a lantern with coins" if coins >= 1  # coins again
      set lantern
      coins -= 1
    option "Wait"
    goto river

  chapter river "The River"
    > The water is black.
    check d6 + coins >= 5 or lantern
      success
        end completed
    end failed
"""
GAME = {
    "questdeck.yaml": "title: Caves\n",
    "rules.quest": """\
ruleset caves
  players: 1 to 2

words metal: gold, tin

kind treasure
  worth: number
  metal: metal = tin
  twin: optional treasure

kind trap
  worth: number

extend kind player
  counter coins from 0 to 9
  zone bag of treasure

setting rich: yes or no = no

moment you find <prize: treasure>

rule R-1 "Pay"
  > Coins are paid at once.
  action earn <n: number> coins
    says "Earn {n} {n: coin|coins}."
    your coins += n

  replace action take a turn
    for each item in every treasure
      earn item's worth coins
      announce you find item
    end the game
""",
    "cards.quest": """\
treasure crown "The *Crown*"
  worth: 3
  metal: gold
  twin: ring
  when you find a prize if prize is ring
    earn 2 coins
  > A crown of some worth.

treasure ring
  worth: 1

trap pit
  worth: 0
""",
    "tests.quest": """\
test "a crown pays" covers R-1
  rich: yes
  as first of players
    earn crown's worth coins
    expect your coins == 3 + pit's worth
""",
}


@pytest.fixture(scope="session")
def running():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    """The test fails if the server logs a failure of its own."""
    yield running
    for uri in list(running.texts):
        running.close(uri)
    said = [*running.client.log_messages, *running.client.messages]
    running.client.log_messages, running.client.messages = [], []
    assert said == []


@pytest.fixture
def ferry(tmp_path):
    file = tmp_path / "ferry.quest"
    file.write_text(FERRY, encoding="utf-8")
    return file


@pytest.fixture
def game(tmp_path):
    folder = tmp_path / "the caves"
    folder.mkdir()
    for name, text in GAME.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
