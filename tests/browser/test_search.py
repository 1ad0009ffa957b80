"""The search page, as a player uses it."""

import subprocess
import sys
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from playwright.sync_api import expect
from search_cases import CARDS, FOUND, REFUSED, jumbled

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.query import QueryError, select

ANSWER = """queries => {
  const search = questdeckSearch(questdeckIndex);
  return queries.map((query) => {
    try {
      return search.select(query).map((row) => search.cell(search.fields.get("id"), row)[0]);
    } catch (error) {
      return { part: error.part, problem: error.message };
    }
  });
}"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    file = tmp_path_factory.mktemp("search") / "cards.quest"
    file.write_text(CARDS, encoding="utf-8")
    return file


@pytest.fixture
def gallery(publish, visit, source):
    return lambda address="", **options: visit(
        f"{publish(source).url}cards.html{address}", **options
    )


def shown(page):
    expect(page.locator("#qd-results")).to_have_attribute("aria-busy", "false")
    paths = page.locator("#qd-results a").evaluate_all("all => all.map((a) => a.pathname)")
    return " ".join(path.rpartition("/")[2].removesuffix(".html") for path in paths)


def stated(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def box(page):
    return page.get_by_role("searchbox")


def test_the_browser_answers_as_python_does(gallery, source):
    catalogue = open_catalogue([str(source)])

    def answer(query):
        try:
            return [entry.id for entry in select(catalogue, query)]
        except QueryError as error:
            return {"part": error.part, "problem": error.problem}

    queries = [*FOUND, *REFUSED, *jumbled(1500)]
    expected = {query: answer(query) for query in queries}
    assert sum(isinstance(found, list) and bool(found) for found in expected.values()) > 100
    assert dict(zip(queries, gallery().evaluate(ANSWER, queries), strict=True)) == expected


def test_typing_narrows_the_cards_and_the_address_brings_them_back(gallery):
    page = gallery()
    page.keyboard.press("/")
    page.keyboard.type("kind:creature power>=6")
    assert shown(page) == "sifr tock"
    expect(page.locator("#qd-count")).to_have_text("2 of 7 cards")
    expect(page.locator("#qd-results .qd-face > svg")).to_have_count(2)
    assert stated(page) == {"query": "kind:creature power>=6"}
    page.reload()
    assert shown(page) == "sifr tock"
    page.get_by_role("link", name="Şifr").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Şifr")
    page.go_back()
    expect(box(page)).to_have_value("kind:creature power>=6")
    page.go_back()
    expect(page.locator("#qd-count")).to_have_text("7 of 7 cards")


def test_a_bad_query_says_what_is_wrong_and_keeps_the_last_results(gallery):
    page = gallery("?query=sifr")
    box(page).fill("sifr pwer>1")
    expect(page.locator("#qd-problem")).to_contain_text("Did you mean power?")
    expect(box(page)).to_have_attribute("aria-invalid", "true")
    assert shown(page) == "sifr"
    box(page).fill("earl")
    expect(page.locator("#qd-problem")).to_be_empty()


def test_a_bad_query_in_the_address_finds_nothing(gallery):
    page = gallery("?query=pwer:1")
    expect(page.locator("#qd-problem")).to_contain_text("Did you mean power?")
    assert shown(page) == ""


def test_words_in_no_name_are_offered_elsewhere(gallery):
    page = gallery("?query=wings")
    page.get_by_role("link", name="in every field (1 found)").click()
    assert shown(page) == "sifr"


def test_filters_write_the_query_and_follow_it(gallery):
    page = gallery()
    page.get_by_label("Kind", exact=True).select_option("creature")
    expect(page.get_by_label("Owner")).to_be_hidden()
    page.get_by_label("Power: at least").press_sequentially("-2")
    page.get_by_label("Class").select_option("fire beast")
    assert stated(page) == {"query": 'kind:creature power>=-2 class:"fire beast"'}
    assert shown(page) == "weiss"

    box(page).fill("kind:creature and power>=7")
    expect(page.get_by_label("Power: at least")).to_have_value("7")
    expect(page.get_by_label("Class")).to_have_value("")
    page.get_by_role("button", name="Remove the filter: creature").click()
    expect(box(page)).to_have_value("power>=7")

    box(page).fill("sifr or loaf")
    page.get_by_label("Kind", exact=True).select_option("relic")
    assert shown(page) == "loaf"
    page.get_by_role("button", name="Clear").click()
    assert stated(page) == {}


def test_the_table_sorts_by_keyboard_with_missing_values_last(gallery):
    page = gallery("?query=-kind:relic")
    page.get_by_role("button", name="Table").press("Enter")
    page.get_by_role("button", name="Power").press("Enter")
    assert shown(page) == "weiss logos sifr tock earl"
    page.keyboard.press("Enter")
    assert shown(page) == "tock sifr logos weiss earl"
    expect(page.locator("[aria-sort=descending]")).to_have_text("Power")
    assert stated(page) == {"query": "-kind:relic", "view": "table", "sort": "power", "dir": "desc"}


@pytest.mark.parametrize("view", ["gallery", "table"])
def test_markup_in_a_title_or_a_query_stays_text(gallery, view):
    page = gallery(f"?view={view}&query=markup")
    expect(page.locator("#qd-results a")).to_contain_text("<img src=x onerror=alert(1)> </script>")
    expect(page.locator(".qd-blank")).to_have_count(0)
    box(page).fill('class:"<img src=x>"')
    expect(page.locator("#qd-problem")).to_contain_text("<img src=x>")
    expect(page.locator("main img")).to_have_count(0)


def test_nonsense_in_the_address_is_passed_over(gallery):
    page = gallery("?view=x&sort=__proto__&dir=7&page=-4&other=%ff")
    assert len(shown(page).split()) == 7


def test_without_scripts_every_card_is_listed(gallery):
    expect(gallery(java_script_enabled=False).locator("noscript a")).to_have_count(7)


def test_a_project_without_cards_has_an_empty_gallery(publish, visit, tmp_path):
    story = tmp_path / "walk.quest"
    story.write_text("story walk\n  chapter 1\n    > Home.\n    end completed\n")
    page = visit(f"{publish(story).url}cards.html?query=home")
    expect(page.locator("#qd-count")).to_have_text("0 of 0 cards")


def test_a_translated_site_answers_to_both_languages(publish, visit):
    page = visit(f"{publish('examples', '--language', 'pl').url}cards.html?query=kind:gear cena>1")
    expected = select(open_catalogue(["examples"]), "kind:gear price>1")
    assert sorted(shown(page).split()) == [entry.id for entry in expected] != []
    expect(page.locator(".qd-wanted")).to_have_text("ekwipunek")


def test_pages_of_results_hold_each_card_once(publish, visit):
    page = visit(f"{publish('ooo').url}cards.html?view=table")
    box(page).fill("kind:foe")
    first = shown(page).split()
    page.get_by_role("link", name="Next").click()
    assert stated(page)["page"] == "2"
    expected = select(open_catalogue(["ooo"]), "kind:foe")
    assert sorted(first + shown(page).split()) == sorted(entry.id for entry in expected)


@pytest.mark.parametrize("game", ["ooo", "examples"])
def test_every_example_of_the_help_page_finds_cards(publish, visit, game):
    page = visit(f"{publish(game).url}search-help.html")
    queries = page.locator("dt a").all_inner_texts()
    assert len(queries) >= 8
    page.locator("dt a").first.click()
    expect(box(page)).to_have_value(queries[0])
    assert all(isinstance(found, list) and found for found in page.evaluate(ANSWER, queries))


def test_the_gallery_works_inside_another_theme(publish, visit, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "index.md").write_text("# Our games\n")
    settings = tmp_path / "mkdocs.yml"
    settings.write_text(
        "site_name: Ours\n"
        "theme: {name: mkdocs, highlightjs: false}\n"
        "plugins: [search, {questdeck: {project: examples}}]\n"
    )
    served = publish("examples")
    options = ["-q", "-f", settings, "-d", served.folder.with_name("ours")]
    subprocess.run([sys.executable, "-m", "mkdocs", "build", *options], check=True)
    page = visit(urljoin(served.url, "../ours/game/cards.html?query=kind:gear"))
    page.wait_for_load_state("networkidle")  # The theme's own search has read the address.
    box(page).fill("kind:gear lamp")
    expect(page.locator("#qd-results .qd-face > svg")).to_have_count(1)
    page.locator("#qd-results a").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Storm Lamp")
