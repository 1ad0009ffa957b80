"""The page of `questdeck serve`, against the real server."""

import re

import pytest
from marked_up import STORY, write_project
from playwright.sync_api import expect
from served import serving
from table_pages import (
    DESK,
    FERRY,
    MARKET,
    PATIENCE,
    PHONE,
    WARES,
    assert_accessible,
    choose,
    new_game,
    offers,
    press,
    settled,
    wares_in_sight,
)


@pytest.fixture
def sit(host, visit, tmp_path):
    """`sit(source)` serves it as `game.quest`. `sit(bundled=name)` serves a bundled game."""

    def open_table(source="", bundled=None, **device):
        (tmp_path / "game.quest").write_text(source, encoding="utf-8")
        served = host(bundled or tmp_path / "game.quest", checked=not bundled)
        return settled(visit(served.url, **DESK | device))

    return open_table


def test_a_story_is_played_undone_and_rewound(sit):
    page = sit(FERRY)
    expect(offers(page)).to_have_text(["Ring the bell", "Beg"])
    choose(page, "Beg", "Ring the bell", "Go below")
    expect(page.locator("#map [aria-current=step]")).to_contain_text("The Hold")
    expect(page.locator("#progress")).to_contain_text("Coins 2")
    choose(page, "Sleep")
    expect(page.get_by_role("button", name="Play again")).to_be_focused()

    press(page, "Undo")
    expect(offers(page)).to_have_text(["Sleep"])
    press(page, "Rewind to before step 1: Beg")
    expect(page.locator("#progress")).to_contain_text("Coins 1")
    expect(page.locator("#log")).not_to_contain_text("The ferryman nods.")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    press(page, "Redo")
    expect(page.locator("#progress")).to_contain_text("Coins 2")


@pytest.mark.parametrize("device", [DESK, PHONE])
def test_markup_and_a_chapters_picture_are_shown(sit, tmp_path, device):
    (write_project(tmp_path) / "main.quest").unlink()
    page = sit(STORY, **device)
    expect(page.locator("#log .qd-speaker")).to_have_text("Keeper:")
    expect(page.locator("#log strong em")).to_have_text("still")
    expect(page.locator("#log .prose")).to_contain_text("*or* <b>.")
    expect(page.locator("#log .qd-chapter-picture")).to_have_js_property("naturalWidth", 480)
    expect(page.locator("#decision img[alt=bee]")).to_have_js_property("naturalWidth", 30)
    assert_accessible(page)


def test_the_keyboard_is_enough_and_a_double_click_is_one_choice(sit):
    page = sit(FERRY)
    for key in ("Tab", "Enter", "Tab", "Enter"):  # by the link that skips to the choices
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Jump for the shore")).to_be_focused()
    settled(page).keyboard.press("b")
    expect(offers(page)).to_have_text(["Sleep"])
    page.keyboard.press("Control+z")
    expect(offers(page)).to_have_text(["Jump for the shore", "Go below"])

    page.get_by_role("tab", name="Map and problems").press("ArrowRight")
    page.get_by_label("Find a variable").press_sequentially("ab")
    settled(page).get_by_role("button", name="Go below").dblclick(delay=150)
    expect(offers(settled(page))).to_have_text(["Sleep"])


def test_a_long_chapter_is_shown_from_its_start_and_a_short_one_to_its_end(sit):
    waves = "".join(f"\n    >\n    > Wave {number} breaks." for number in range(40))
    page = sit(FERRY.replace("The ferryman nods.", f"The ferryman nods.{waves}"))
    choose(page, "Ring the bell")
    expect(page.get_by_text("The ferryman nods.").first).to_be_in_viewport()
    choose(page, "Go below")
    page.set_viewport_size({"width": 950, "height": 500})
    expect(page.locator("#log").get_by_text("It is dark.")).to_be_in_viewport()


def test_the_designer_sets_a_variable_jumps_forces_a_roll_and_saves(sit):
    page = sit(FERRY)
    page.get_by_role("tab", name="Variables").click()
    coins = page.get_by_role("spinbutton", name="Coins")
    coins.fill("4")
    coins.press("Enter")
    expect(offers(page)).to_contain_text(["Buy the boat"])
    expect(coins).to_be_focused()

    page.get_by_role("tab", name="Map and problems").click()
    page.get_by_role("link", name="deck: On Deck").click()
    press(page, "Jump")
    press(page, "Force a roll")
    page.get_by_label("The next dice show").fill("lots")
    press(page, "Force")
    expect(page.get_by_role("dialog")).to_contain_text("A die cannot show “lots”.")
    page.get_by_label("The next dice show").fill("100")
    press(page, "Force")
    expect(page.locator("#progress")).to_contain_text("Next rolls: 100")
    with page.expect_download() as download:
        press(page, "Save")

    press(page, "New game")
    press(page, "Start")
    press(page, "Leave it")
    expect(page.locator("#progress")).to_contain_text("Coins 1")
    page.locator("#file").set_input_files(download.value.path())
    expect(page.locator("#progress")).to_contain_text("Coins 4")
    choose(page, "Jump for the shore")
    expect(page.locator("#log")).to_contain_text("You land dry.")


def test_the_game_goes_on_through_edits(sit, tmp_path):
    page, file = sit(FERRY), tmp_path / "game.quest"
    choose(page, "Ring the bell", "Go below")

    file.write_text(FERRY.replace("It is dark.", "A lamp swings."))
    expect(page.locator("#log")).to_contain_text("A lamp swings.", timeout=PATIENCE)
    expect(page.get_by_role("status")).to_contain_text("replayed 2 steps")
    expect(offers(page)).to_have_text(["Sleep"])

    file.write_text(FERRY.replace("goto hold", "goto hole"))
    expect(page.locator("#broken")).to_contain_text("hole", timeout=PATIENCE)
    expect(page.locator(".finding.error mark")).to_have_text("hole")
    expect(offers(page)).to_have_text(["Sleep"])

    file.write_text(FERRY.replace('"Go below"', '"Climb down"\n      coins += 1'))
    expect(page.get_by_role("status")).to_contain_text("Go below", timeout=PATIENCE)
    expect(page.locator("#broken")).to_be_empty()
    choose(page, "Climb down")
    expect(offers(page)).to_have_text(["Sleep"])


def test_a_project_that_starts_broken_is_played_once_it_is_mended(sit, tmp_path):
    page = sit("story ferry\n  chapter\n")
    expect(page.locator("#broken")).to_contain_text("game.quest:")
    (tmp_path / "game.quest").write_text(FERRY)
    expect(offers(page)).to_have_text(["Ring the bell", "Beg"], timeout=PATIENCE)


def test_clicking_a_diagnostic_plays_its_witness(sit):
    page = sit(FERRY.replace('option "Sleep"', 'option "Sleep" if coins > 1'))
    finding = page.locator(".finding", has_text="no-option")
    finding.click(position={"x": 30, "y": 15}, timeout=PATIENCE)
    expect(page.locator(".outcome")).to_contain_text("stuck in chapter hold")
    expect(page.locator("#log .choice")).to_contain_text(["Ring the bell", "Go below"])
    expect(page.locator("#map .fault [aria-current=step]")).to_contain_text("The Hold")
    assert_accessible(page)


def test_a_refusal_is_shown_and_a_server_that_comes_back_is_found(browser, tmp_path):
    """Without `visit`, since the browser logs each of these failures as an error."""
    file = tmp_path / "game.quest"
    file.write_text(FERRY)
    with browser.new_page(**DESK) as page:
        with serving(file) as served:
            page.goto(served.url)
            settled(page).locator("#file").set_input_files(file)
            expect(page.locator("#notice .error")).to_be_visible()
            expect(offers(page)).to_have_count(2)
        expect(page.locator("#offline")).to_be_visible()
        file.write_text(FERRY.replace("The Ferry", "The Raft"))
        with serving(file, port=served.port):
            expect(page.locator("#progress")).to_contain_text("The Raft", timeout=PATIENCE)
            expect(page.locator("#offline")).to_be_hidden()


def test_people_at_one_screen_see_only_their_own_cards(sit):
    page = sit(MARKET)
    new_game(page, "person", "person")
    assert wares_in_sight(page) == set()
    press(page, "Show the table as Player 1")
    first = set(offers(page).all_inner_texts())
    assert len(first) == 2
    assert wares_in_sight(page) == first

    sold = first.pop()
    press(page, f"Look at {sold}")
    expect(page.get_by_role("dialog").locator("svg")).to_contain_text(sold)
    page.keyboard.press("Escape")
    kept = first.pop()
    page.locator("#seats").get_by_role("button", name=kept, exact=True).hover()
    expect(page.locator("#preview svg")).to_contain_text(kept)
    page.locator("#seats").get_by_role("button", name=sold, exact=True).click()
    settled(page).get_by_role("button", name="Hide my cards").dblclick(delay=150)
    assert wares_in_sight(settled(page)) == {sold}
    press(page, "Show the table as Player 2")
    assert wares_in_sight(page) == {sold, *offers(page).all_inner_texts()}

    page.get_by_label("Seen by").select_option("all")
    assert wares_in_sight(settled(page)) == set(WARES)
    page.get_by_label("Seen by").select_option("none")
    assert wares_in_sight(settled(page)) == {sold}
    press(page, "Stock, 4 cards")
    expect(page.get_by_role("dialog").get_by_role("img", name="Face-down ware")).to_have_count(4)
    page.keyboard.press("Escape")
    press(page, "M-2", "#log")
    expect(page.get_by_role("dialog")).to_contain_text("Lay one ware on the stall.")


def test_bots_play_to_the_end_and_wait_after_a_rewind(sit):
    page = sit(MARKET)
    new_game(page, "random", "greedy", "random")
    expect(page.locator(".outcome")).to_contain_text("The game is over", timeout=PATIENCE)
    page.get_by_role("button", name="Rewind to before step 1:").click()
    press(page, "One bot step")
    expect(page.locator("#log .choice")).to_have_count(1)
    press(page, "Let the bots play")
    expect(page.locator(".outcome")).to_be_visible(timeout=PATIENCE)


@pytest.mark.parametrize("source", [FERRY, MARKET], ids=["story", "game"])
def test_markup_in_content_stays_text(sit, source):
    markup = "<b class=injected>x</b>"
    marked = re.sub(r'(> |"(?=[A-Z]))', rf"\1{markup} ", source)
    page = sit(marked)
    expect(offers(page).first).to_contain_text(markup)
    offers(page).first.click()
    expect(page.locator("#log")).to_contain_text(markup)
    for tab in page.get_by_role("tab").all():
        tab.click()
    press(page, "New game")
    assert page.locator(".injected").count() == 0


@pytest.mark.parametrize(
    ("game", "seats", "device"),
    [("ooo", ("random", "person"), DESK), ("neverland", ("person", "random"), PHONE)],
    ids=["ooo", "neverland"],
)
def test_a_full_turn_of_a_bundled_game(sit, game, seats, device):
    page = sit(bundled=game, **device)
    new_game(page, *seats)
    places = page.locator("#board .target[data-choices]")
    moves = []
    for _ in range(60):
        expect(offers(page).first).to_be_visible(timeout=PATIENCE)
        if int((re.findall(r"Turn (\d+)", page.inner_text("#progress")) or [0])[0]) > 2:
            break
        if places.count() and len(moves) < 3:
            key = places.first.evaluate("(each) => each.closest('.qd-place').dataset.key")
            places.first.click()
            settled(page)
            colour = page.locator(".seat").first.get_attribute("data-seat")
            piece = page.locator(f'#board .qd-place:has(.figure[data-seat="{colour}"])')
            moves.append(piece.count() > 0 and piece.get_attribute("data-key") == key)
        else:
            (offers(page).last if len(moves) >= 3 else offers(page).first).click()
        settled(page)
    else:
        pytest.fail("Play never got past the second turn.")
    assert any(moves)
    expect(page.locator("#log button.cause").first).to_have_text(re.compile(r"[A-Z]+-\d+"))
    expect(page.locator("#seats .face svg").first).to_be_visible()
    assert_accessible(page)


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desk", "phone"])
def test_every_view_is_accessible(sit, device):
    page = sit(MARKET + "\ncounter rent from 0 to 9\nflag raining\n", **device)
    assert_accessible(page)
    page.get_by_role("tab", name="Variables").click()
    expect(page.get_by_label("Raining")).to_be_visible()
    assert_accessible(page)
    press(page, "New game")
    assert_accessible(page)
