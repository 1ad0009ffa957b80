"""Reading a story in a browser: its folds, its links, and the zoom of its map."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def story(publish):
    return publish("examples").url + "stories/dead-letter.html"


def width(page):
    return page.locator(".story-map").bounding_box()["width"]


def test_a_story_is_read_by_keyboard_one_fold_at_a_time(visit, story):
    page = visit(story + "#story-text")
    quay = page.get_by_text("The harbour has drained")
    expect(quay).to_be_hidden()
    expect(page.locator("#chapter-quay .qd-chapter-title")).to_be_hidden()
    page.locator(".qd-option summary").first.focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(quay).to_be_in_viewport()
    expect(page.locator("#chapter-quay > summary")).to_be_focused()


def test_one_button_shows_and_hides_the_spoilers(visit, story):
    page = visit(story)
    page.get_by_role("link", name="Whole text").click()
    secret = page.get_by_text("The sand quakes like a custard")
    page.get_by_role("button", name="Show all spoilers").click()
    expect(secret).to_be_visible()
    page.get_by_role("button", name="Show all spoilers").click()
    expect(secret).to_be_hidden()
    expect(page.locator("#story-text").get_by_text("On your last day")).to_be_visible()


def test_the_map_zooms_and_leads_to_chapters(visit, story):
    page = visit(story)
    page.get_by_role("link", name="Map", exact=True).click()
    page.wait_for_function("document.querySelector('.story-map').style.width")
    opened = width(page)
    page.get_by_role("button", name="Zoom in").click()
    assert width(page) > opened
    page.keyboard.press("0")
    assert width(page) < opened
    page.locator('.story-map a[href="#chapter-well"]').click()
    expect(page.get_by_text("Ten feet down")).to_be_in_viewport()
