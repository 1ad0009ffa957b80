"""Emphasis, icons and chapters' pictures on the site's pages."""

import pytest
from accessibility import violations
from marked_up import GAME, STORY, write_project
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("hive"), GAME)
    (project / "story.quest").write_text(STORY.replace("Pay one", "{at random: Pay|Owe} one"))
    (project / "mission.quest").write_text(
        'use hive\nmission swarm "Swarm"\n  > A {italic: swarm} of {icon: bee}.\n'
    )
    return publish(project)


def test_no_page_shows_the_source_of_markup(site):
    files = [each for each in site.folder.rglob("*") if each.suffix in (".html", ".js", ".json")]
    assert any("queen" in each.name for each in files)
    sources = ("{italic:", "{bold:", "{icon:", "{badge:", "{new line", "{at random")
    shown = [(each.name, s) for each in files for s in sources if s in each.read_text("utf-8")]
    assert shown == []


def test_a_cards_page_has_its_markup(site, visit):
    page = visit(f"{site.url}cards/queen.html", color_scheme="dark")
    expect(page.locator(".qd-card-rules strong")).to_have_text("2")
    expect(page.locator(".qd-card-rules").get_by_role("img", name="drop")).to_be_visible()
    expect(page.locator(".qd-card-flavour em")).to_have_text("never")
    expect(page.locator(".qd-card-flavour br")).to_have_count(1)
    expect(page.locator(".qd-card-flavour img")).to_have_js_property("naturalWidth", 30)
    assert violations(page) == []


def test_a_story_has_its_markup_and_picture_on_a_phone(site, visit):
    page = visit(f"{site.url}stories/skep.html", viewport={"width": 360, "height": 720})
    expect(page.locator(".qd-speaker").first).to_have_text("Keeper:")
    expect(page.locator(".qd-chapter-picture").first).to_have_js_property("naturalWidth", 480)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert violations(page) == []
