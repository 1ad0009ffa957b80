"""Each sort of page, in light and dark, on a phone, by keyboard and from disk."""

import pytest
from accessibility import violations
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 720}, "color_scheme": "dark"}
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
# A pattern stands for the first page that fits it.
SORTS = [
    "index.html",
    "cards.html",
    "cards.html?view=table&query=kind:weapon",
    "cards.html?query=no-such-field:1",
    "search-help.html",
    "cards/*.html",
    "cards/*/*.html",
    "missions.html",
    "missions/*.html",
    "stories.html",
    "stories/*.html",
    "board.html",
    "decks.html",
    "rules.html",
    "glossary.html",
    "designers.html",
]


def address(site, sort):
    return min(site.folder.glob(sort)).relative_to(site.folder).as_posix() if "*" in sort else sort


@pytest.mark.parametrize("device", [PHONE, DESK], ids=["dark-phone", "light-desk"])
@pytest.mark.parametrize("sort", SORTS)
def test_a_page_fits_its_screen_and_has_no_serious_barrier(publish, visit, sort, device):
    site = publish("examples" if sort.startswith("stories") else "ooo")
    page = visit(site.url + address(site, sort), **device)
    expect(page.get_by_role("heading", level=1)).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]
    assert [each for each in violations(page) if each[0] in ("serious", "critical")] == []


def test_colours_follow_the_device(publish, visit):
    def brightness(device):
        page = visit(publish("examples").url + "cards.html", **device)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
        return sum(map(int, colour[:3])) / 3

    assert brightness(PHONE) < 64 < 192 < brightness(DESK)


@pytest.mark.parametrize("where", ["disk", "sub-path"])
def test_the_keyboard_leads_from_a_page_through_a_search_to_a_card(publish, visit, where):
    site = publish("examples")
    root = f"{site.folder.as_uri()}/" if where == "disk" else site.url
    page = visit(f"{root}cards/quay.html", offline=where == "disk")

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[name=query]")
    page.keyboard.type("yesterdays")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{root}cards.html?query=yesterdays")
    expect(page.locator("#qd-results .qd-face > svg")).to_have_count(1)
    tab_to("#qd-results a")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{root}cards/loaf.html")


def test_filters_fold_away_on_a_phone(publish, visit):
    page = visit(publish("examples").url + "cards.html", has_touch=True, **PHONE)
    expect(page.locator("#qd-results a").first).to_be_in_viewport()
    page.get_by_text("Filters").tap()
    page.get_by_label("Kind", exact=True).select_option("gear")
    expect(page.locator("#qd-results a")).to_have_count(4)
