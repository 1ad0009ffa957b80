"""What the page of `questdeck serve` keeps, asks and shows while others play and files change."""

import pytest
from playwright.sync_api import expect
from served import serving
from table_pages import (
    DESK,
    FERRY,
    MARKET,
    PATIENCE,
    PHONE,
    choose,
    offers,
    press,
    settled,
    wares_in_sight,
)

from questdeck_workbench.table import messages as m

PEOPLE = ("person", "person")
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "game.quest").write_text(text, encoding="utf-8")
        return tmp_path / "game.quest"

    return write


def test_a_window_for_one_seat_waits_keeps_its_card_open_and_forgets_the_seat(host, visit, source):
    served = host(source(MARKET.replace("top 2", "top 3")), seats=PEOPLE)
    page = settled(visit(served.url, **DESK))
    page.get_by_label("Seen by").select_option("0")
    offers(page).first.click()
    expect(page.locator("#decision")).to_have_text("Waiting for Player 2.")
    expect(page.locator("#decision button")).to_have_count(0)

    page.locator(".seat").first.locator(".card button").first.click()
    served.ask("choose", {"index": 0})
    expect(page.get_by_role("dialog").locator(".offer")).to_be_visible()
    page.keyboard.press("Escape")

    saved = served.ask("save")
    for route, sent in (("load", saved), ("new", {"seats": ["greedy", "person", "person"]})):
        page.get_by_label("Seen by").select_option("0")
        settled(page)
        served.ask(route, sent)
        expect(page.get_by_label("Seen by")).to_have_value("turns")
    page.reload()
    expect(page.locator("#log .choice")).to_have_count(1)
    assert len(wares_in_sight(settled(page))) == 1  # the one that the bot has sold


def test_nothing_replaces_a_game_in_progress_unasked(host, visit, source, tmp_path):
    served = host(source(FERRY.replace('"Sleep"', '"Sleep" if coins > 1')), checked=True)
    (tmp_path / "save.json").write_bytes(served.send("api/save")[1])
    page = settled(visit(served.url, **DESK))
    choose(page, "Beg")
    ways = (
        lambda: (press(page, "New game"), press(page, "Start")),
        lambda: page.locator("#file").set_input_files(tmp_path / "save.json"),
        lambda: page.get_by_role("button", name="Play the witness").click(timeout=PATIENCE),
    )
    for way in ways:
        way()
        press(page, "Keep playing")
        assert (served.ask("table")["game"], served.ask("table")["step"]) == (1, 1)
    ways[2]()
    press(page, "Leave it")
    expect(page.locator(".outcome")).to_contain_text("stuck")


def test_a_value_that_is_typed_is_set_and_the_click_that_follows_counts(host, visit, source):
    page = settled(visit(host(source(FERRY)).url, **DESK))
    page.get_by_role("tab", name="Variables").click()
    for delay, coins in ((0, 2), (300, 4)):  # 4 coins put another option before this one.
        page.get_by_role("spinbutton", name="Coins").fill(str(coins))
        page.get_by_role("button", name="Beg", exact=True).click(delay=delay)
        expect(page.locator("#progress")).to_contain_text(f"Coins {coins + 1}")
        settled(page)


def test_a_hidden_tab_finds_the_findings_of_a_server_that_started_again(browser, source):
    with browser.new_page(**DESK) as page:
        with serving(source(FERRY.replace("goto hold", "goto hole"))) as served:
            page.goto(served.url)
            expect(page.locator(".finding mark")).to_have_text("hole")
            page.evaluate(HIDE, True)
        with serving(source(FERRY.replace("goto deck", "goto duck")), port=served.port):
            page.evaluate(HIDE, False)
            expect(page.locator(".finding mark")).to_have_text("duck")
            source(FERRY)
            expect(page.locator("#map svg")).to_be_visible(timeout=PATIENCE)
            source(FERRY.replace("goto hold", "goto hole"))
            expect(page.locator("#old-map")).to_be_visible(timeout=PATIENCE)
            expect(page.locator("#map svg")).to_contain_text("The Hold")


def test_the_dungeon_shows_how_a_battle_ended_and_takes_cards_and_passes_at_once(host, visit):
    served = host("ooo", seats=("person", "greedy", "greedy"), seed=5)
    page = settled(visit(served.url, **DESK))
    for text in ("Finn", "East start", "Square 8", "Fight", "Stay"):
        offers(page).filter(has_text=text).first.click()
        settled(page)
    expect(page.locator("#moment")).to_contain_text("Finn: Capacity 4")
    expect(page.locator("#seats")).not_to_contain_text("tries")
    step = served.ask("table")["step"]
    choose(page, "Play no more", "Stay")
    expect(offers(page).first).to_be_visible(timeout=PATIENCE)
    assert served.ask("table")["step"] > step + 6
    for told in ("Finn has Capacity", "defeats Finn."):
        expect(page.locator("#log").get_by_text(told)).to_be_in_viewport()
    page.get_by_role("button", name="What came next").click()
    expect(page.locator("#log .line").last).to_be_in_viewport()

    served.ask("rewind", {"step": step})
    rows = page.locator("#decision li:has(.tick)")
    expect(page.locator(".prompt")).to_contain_text("Finn is fighting")
    for at in (0, 1):
        rows.nth(at).locator("input").first.check()
    rows.nth(1).locator("select").select_option(index=1)
    press(page, "Take the ticked choices (2), then: Play no more")
    played = [x["text"] for x in served.ask("table")["log"] if x["text"].startswith("Finn plays")]
    assert [text.endswith(" on Finn.") for text in played] == [True, False]

    def until_it_can_pass(table):
        while not table.shown("0", 0).can_pass:
            table.play_bot() if table.bot_is_due else table.choose(
                m.Choose(len(table.game.state.offered) - 1)
            )

    served.do(until_it_can_pass)
    press(page, "Do so every round")
    press(page, "Stop passing")
    expect(page.locator(".passing")).to_have_count(0)


def test_neverland_on_a_phone_and_in_the_form_for_a_new_game(host, visit):
    served = host("neverland", seats=PEOPLE, seed=2)

    def until_a_step_meets_an_encounter(table):
        game = table.game
        resolving = game.state.machine.world.zones["resolving"].slot
        while not any(card.kind == "encounter" for card in game.state.v[resolving]):
            table.choose(m.Choose(0))
        card, seat, key = game.state.v[resolving][0], game.state.seat, game.steps[-1].key
        table.undo()
        return card.title, seat, key.rpartition("=")[2]

    title, seat, place = served.do(until_a_step_meets_an_encounter)
    page = settled(visit(served.url, **PHONE))
    page.get_by_label("Seen by").select_option(str(seat))
    target = page.locator(f'#board [data-key="{place}"] .target[data-choices]')
    target.evaluate("(each) => each.scrollIntoView()")
    expect(page.locator("#log")).not_to_be_in_viewport()
    target.click()
    expect(page.locator("#log").get_by_text(f"comes upon {title}")).to_be_in_viewport(ratio=0.9)
    expect(offers(page).first).to_be_in_viewport()
    option = offers(page).first.inner_text()
    press(page, title, "#shared")
    expect(page.get_by_role("dialog").locator("svg")).to_contain_text(title.split()[-1])
    expect(page.get_by_role("dialog")).not_to_contain_text(option)
    page.keyboard.press("Escape")

    press(page, "New game")
    form = page.get_by_role("dialog")
    form.get_by_label("Players").select_option("3")
    form.get_by_label("Player 2").select_option("random")
    play = form.get_by_role("combobox").first
    play.select_option(label="The Captain's Hour")
    form.get_by_label("Character").select_option("smee")
    play.select_option(index=1)
    expect(form.get_by_label("Players")).to_have_value("3")
    expect(form.get_by_label("Player 2")).to_have_value("random")
    play.select_option(label="The Captain's Hour")
    press(page, "Start")
    press(page, "Leave it")
    expect(page.locator(".seat h2")).to_contain_text(["Smee"])
