"""What a player comes to the site for: setting up, a word's meaning, and finding a card."""

import re

import pytest
from playwright.sync_api import expect

CARDS = r"""
kind gear
  colour: one of red, green, blue
  saying: optional text
  maker: text = "Smith & Co"
kind blade is a gear

gear not-today "Not Today"
  colour: red
gear today "Today, Perhaps"
  colour: green
  saying: "Call me \"Al\"."
blade round-two "Fight: Round 2"
  colour: blue
"""
RULES = 'ruleset shed "Shed"\n'


@pytest.fixture(params=[360, 1280], ids=["phone", "desk"])
def look(request, visit):
    return lambda url: visit(url, viewport={"width": request.param, "height": 720})


@pytest.fixture(scope="module")
def shed(publish, tmp_path_factory):
    file = tmp_path_factory.mktemp("shed") / "cards.quest"
    file.write_text(RULES + CARDS, encoding="utf-8")
    return publish(file).url


def expect_cards(page, *ids):
    links = page.locator("#qd-results a")
    expect(links).to_have_count(len(ids))
    paths = links.evaluate_all("all => all.map((a) => a.pathname)")
    assert {path.rpartition("/")[2] for path in paths} == {f"{each}.html" for each in ids}


def test_a_mission_says_how_to_set_up_take_a_turn_and_win(publish, look):
    page = look(publish("ooo").url + "missions/dungeon.html")
    headings = page.locator("main h2").all_inner_texts()
    assert headings[:3] == ["Setting up", "A turn", "How to win"]
    steps = page.locator("ol.qd-steps > li")
    expect(steps.first).to_contain_text("Each player takes a different character")
    expect(steps.filter(has_text="Seal the Chamber")).to_contain_text("Square 7")
    page.wait_for_function("document.querySelector('#board svg').style.width")
    assert page.locator("#board .qd-zoom-view").evaluate("v => v.scrollWidth <= v.clientWidth")
    assert not re.search(r"Serum stock|Weapon limit|\b99\b", page.locator("main").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_word_on_a_card_leads_to_its_meaning(publish, look):
    site = publish("ooo")
    page = look(site.url + "cards/dungeon/crystal-eye.html")
    page.locator(".qd-card-words").get_by_role("link", name="Resistance").click()
    meaning = page.locator(":target dd")
    expect(meaning).to_contain_text("How hard a side is to beat.")
    expect(meaning).to_be_in_viewport()
    assert not re.search(r"[`<>{}]|\+=", page.locator("main").inner_text())


def test_the_counts_on_the_home_page_are_those_of_the_gallery(shed, look):
    page = look(shed + "index.html")
    assert page.locator(".qd-kinds a").all_inner_texts() == ["Blade 1", "Gear 3"]
    page.locator(".qd-kinds a").last.click()
    expect(page.locator("#qd-count")).to_have_text("3 of 3 cards")


def test_a_filter_takes_two_values_and_leaves_one_out(shed, look):
    page = look(shed + "cards.html")
    colour = page.get_by_label("Colour", exact=True)
    if not colour.is_visible():
        page.get_by_text("Filters").click()
    colour.select_option("red")
    colour.select_option("blue")
    expect_cards(page, "not-today", "round-two")
    page.get_by_label("Kind", exact=True).select_option(label="not blade")
    expect(page.get_by_role("searchbox")).to_have_value("(colour:red or colour:blue) -kind:blade")
    expect_cards(page, "not-today")
    page.get_by_role("button", name="Remove the filter: red").click()
    expect(page.get_by_role("searchbox")).to_have_value("colour:blue -kind:blade")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_text_that_many_cards_share_is_listed_like_a_word(shed, visit):
    page = visit(shed + "cards.html")
    page.get_by_label("Maker", exact=True).select_option(label="not Smith & Co")
    expect(page.locator("#qd-count")).to_have_text("0 of 3 cards")
    expect(page.get_by_role("searchbox")).to_have_value('-maker="smith & co"')


def test_a_title_is_offered_although_it_means_something_else_as_a_search(shed, look):
    page = look(shed + "cards.html")
    page.get_by_role("searchbox").fill("not today")
    expect_cards(page, "round-two")
    page.get_by_role("link", name="Find the card called Not Today").click()
    expect_cards(page, "not-today")
    page.get_by_role("searchbox").fill("fight: round 2")
    page.get_by_role("link", name="Find the card called Fight: Round 2").click()
    expect_cards(page, "round-two")


def test_a_quotation_mark_can_be_searched_for(shed, look):
    page = look(shed + "cards.html")
    page.get_by_role("searchbox").fill(r'saying:"\""')
    expect_cards(page, "today")
