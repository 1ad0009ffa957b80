"""Small projects for the page of `questdeck serve`, and ways to use that page."""

from accessibility import violations

PATIENCE = 30_000  # ms, for what waits on the watcher, the checker or a bot
PHONE = {"viewport": {"width": 360, "height": 720}, "color_scheme": "dark"}
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}

FERRY = """\
story ferry "The Ferry"
  counter coins from 0 to 5 = 1
  flag soaked

  chapter bank "The Bank"
    > The river is high.
    option "Ring the bell"
      goto deck
    option "Buy the boat" if coins >= 4
      end completed
    option "Beg"
      coins += 1
      goto bank

  chapter deck "On Deck"
    > The ferryman nods.
    option "Jump for the shore"
      check d100 >= 100
        success
          > You land dry.
          end completed
        failure
          set soaked
          end failed
    option "Go below"
      goto hold

  chapter hold "The Hold"
    > It is dark.
    option "Sleep"
      end ended
"""

MARKET = """\
ruleset market "Market"
  players: 2 to 3

kind ware

extend kind player
  private zone hand of ware

hidden zone stock of ware
zone stall of ware

rule M-1 "Setup"
  > Everyone is dealt two wares.
  replace action set up the game
    shuffle every ware into stock
    for each someone in players
      move top 2 of stock to someone's hand

rule M-2 "A turn"
  > Lay one ware on the stall.
  replace action take a turn
    pick sold from your hand asking "Sell which ware?"
    move sold to stall
    > {you} sells {sold}.

rule M-3 "The end"
  replace action finish the turn
    if count of stall >= 4
      end the game
"""
WARES = ["Amber", "Brass", "Cloves", "Damask", "Ebony", "Flax", "Ginger", "Hemp"]
MARKET += "".join(f'\nware {name.lower()} "{name}"\n' for name in WARES)


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()
    settled(page)


def choose(page, *texts):
    for text in texts:
        press(page, text, "#decision")


def offers(page):
    return page.locator("#decision .offer > span:first-of-type")


def new_game(page, *seats):
    press(page, "New game")
    page.get_by_label("Players").select_option(str(len(seats)))
    for number, seat in enumerate(seats, 1):
        page.get_by_role("dialog").get_by_label(f"Player {number}").select_option(seat)
    page.get_by_label("Seed").fill("1")
    press(page, "Start")


def wares_in_sight(page):
    """Anywhere in the document, shown or not."""
    return {name for name in WARES if name in page.content()}


def assert_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert violations(page) == []
