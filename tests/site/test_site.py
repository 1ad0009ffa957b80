"""The `site` command, and the pages that it makes for cards."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jsonschema
import pytest
from click.testing import CliRunner
from PIL import Image
from rulesets import MARKET

from questdeck.main import cli
from questdeck_site import home
from questdeck_site.addresses import file_name

MARKUP = "<script>alert(1)</script> *a* [b](c) <% d %> &amp;"
MORE = f"""\
use market

ware relic "{MARKUP}"
  ruling: "{MARKUP}"
  source: original
  art: "relic.png"
  > {MARKUP}

ware map "Old Map"
  when sold
    claim relic
    draw 1 ware

ware purse "Purse"
  when sold
    scrap relic

action claim <prize: ware>
  says "Claim {{prize}}."
  let spare = first of (copies of prize where it is in deck)
  keep spare

action keep <card: ware>
  move card to your hand

action scrap <card: ware>
  move card to discards

story dig "The Dig"
  chapter 1 "Xyzzy Chamber"
    claim relic
    end completed
"""
NIGHT = 'use market\nmission night "By Night"\n\nextend card silk\n  worth: 9\n'


def site(*arguments, status=0):
    result = CliRunner().invoke(cli, ["site", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def project(folder, **files):
    folder.mkdir(exist_ok=True)
    (folder / "questdeck.yaml").write_text(f"name: {folder.name}\n")
    for name, text in files.items():
        (folder / f"{name}.quest").write_text(text, encoding="utf-8")
    return folder


def files_of(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


class Read(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.addresses, self.text = [], ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def under(heading, file):
    return file.read_text(encoding="utf-8").split(f"<h2>{heading}</h2>")[1].split("<h2>")[0]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("g") / "game", market=MARKET, more=MORE, night=NIGHT)
    Image.new("RGB", (40, 30), "red").save(folder / "relic.png")
    return folder


@pytest.fixture(scope="module")
def built(game):
    site(game, "--out", game.parent / "site")
    return game.parent / "site"


@pytest.fixture
def small(tmp_path):
    return project(tmp_path / "small", cards='kind gear\n\ngear rope "Rope"\n')


def test_a_card_says_where_it_comes_from_and_what_refers_to_it(built):
    page = built / "cards/relic.html"
    open_part, folded = under("Where it comes from", page).split("<details")
    assert re.findall(r'href="(.*?)"', open_part) == ["../cards/map.html"]
    assert "Deck" in open_part
    assert re.findall(r'href="(.*?)"', folded) == ["../stories/dig.html#chapter-1"]
    assert re.findall(r'href="(.*?)"', under("What refers to it", page)) == ["../cards/purse.html"]


def test_rules_text_links_its_cards_and_never_the_names_in_the_rules(built):
    addresses = Read(built / "cards/map.html").addresses
    assert "../cards/relic.html" in addresses
    assert not any("#phrase-draw" in each for each in addresses)


def test_a_mission_has_its_own_version_of_a_card(built):
    assert "../cards/night/silk.html" in under("Versions", built / "cards/silk.html")
    assert "<dt>Worth</dt><dd>3<" in (built / "cards/silk.html").read_text(encoding="utf-8")
    assert "<dt>Worth</dt><dd>9<" in (built / "cards/night/silk.html").read_text(encoding="utf-8")


def test_markup_in_content_stays_text(built):
    # In the window's title, the heading, the flavour and the ruling.
    assert Read(built / "cards/relic.html").text.count(MARKUP) >= 4
    for page in built.rglob("*.html"):
        assert "<script>alert" not in page.read_text(encoding="utf-8"), page


def test_every_address_is_a_file_of_the_site(built):
    for page in built.rglob("*.html"):
        for address in map(urlsplit, Read(page).addresses):
            assert not (address.scheme or address.netloc or address.path.startswith("/"))
            assert not address.path or (page.parent / unquote(address.path)).is_file(), page


def test_art_is_published_once(built):
    (art,) = (built / "assets/art").iterdir()
    assert f"../assets/art/{art.name}" in Read(built / "cards/relic.html").addresses


def test_the_cards_file_meets_the_schema_beside_it(built):
    cards = json.loads((built / "cards.json").read_bytes())
    jsonschema.validate(cards, json.loads((built / "cards.schema.json").read_bytes()))
    assert len(cards["cards"]) == len(list((built / "cards").rglob("*.html")))


def test_no_spoilers_leaves_chapters_out_of_every_file(game, built, tmp_path):
    site(game, "--out", tmp_path, "--no-spoilers")
    assert b"Xyzzy" in files_of(built)[Path("cards/relic.html")]
    assert [name for name, data in files_of(tmp_path).items() if b"Xyzzy" in data] == []


def test_the_same_content_gives_the_same_files(game, built, tmp_path):
    site(game, "--out", tmp_path)
    assert files_of(tmp_path) == files_of(built)


def test_names_never_share_a_file():
    names = [
        "key",
        "Key",
        "KEY",
        "~4bey",
        "straße",
        "strasse",
        "con",
        "con~",
        "a/b",
        "..",
        "ſ",
        "s",
    ]
    names += ["x" * 300, "x" * 301, "港" * 100]
    made = [file_name(name) for name in names]
    assert len({name.casefold() for name in made}) == len(names)
    assert all(re.fullmatch(r"[\w~-]+", name) and len(name.encode()) <= 120 for name in made)
    assert file_name("şifr-2") == "şifr-2"


def test_several_projects_share_a_front_page(small, tmp_path):
    other = project(tmp_path / "assets", cards='kind gear\n\ngear index "Index"\n')
    site(small, other, "--out", tmp_path / "out")
    assert {"small/index.html", "assets-2/index.html"} <= {
        *Read(tmp_path / "out/index.html").addresses
    }
    assert "../../index.html" in Read(tmp_path / "out/assets-2/cards/index.html").addresses


def test_a_project_needs_no_cards_and_its_title_stays_text(small, tmp_path):
    project(small, cards="story walk\n  chapter 1\n    end completed\n")
    (small / "questdeck.yaml").write_text(f'title: "{MARKUP}"\ndescription: \'"><i>\'\n')
    site(small, "--out", tmp_path / "out")
    assert Read(tmp_path / "out/index.html").text.count(MARKUP) == 3
    assert "<i>" not in (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_a_built_graph_has_a_site(small, tmp_path):
    CliRunner().invoke(cli, ["build", str(small), "--out", str(tmp_path / "graph.json")])
    site(tmp_path / "graph.json", "--out", tmp_path / "out")
    assert "Rope" in Read(tmp_path / "out/cards/rope.html").text


def test_a_failed_build_leaves_the_old_site(small, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    site(small, "--out", tmp_path / "out")
    before = files_of(tmp_path / "out")
    project(small, cards='gear rope "Rope"\n')
    assert "cards.quest:1" in site(small, "--out", tmp_path / "out", status=1).stderr
    project(small, cards='kind gear\n\ngear hook "Hook"\n')
    monkeypatch.setattr(home, "build", full_disk)
    monkeypatch.setattr("questdeck.errors._discard_output", lambda: None)
    assert "No space left" in site(small, "--out", tmp_path / "out", status=2).stderr
    assert files_of(tmp_path / "out") == before


def test_a_folder_of_the_users_is_left_alone(small):
    before = files_of(small)
    assert "did not make it" in site(small, "--out", small, status=2).stderr
    assert files_of(small) == before


def test_missing_art_is_reported_at_its_line(small, tmp_path):
    project(small, cards='kind gear\n\ngear rope "Rope"\n  art: "gone.png"\n')
    result = site(small, "--out", tmp_path / "out")
    assert "gone.png" in result.stderr
    assert "cards.quest:" in result.stderr
