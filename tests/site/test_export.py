import csv
import io
import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from PIL import Image

from questdeck.main import cli
from questdeck_compiler.project.resources import schemas_folder

MARKET = """\
kind ware
  price: number
  fragile: yes or no = no
  goes-with: list of ware
  sayings: list of text
  title: optional text

ware rope "Şifr's Rope, tarred"
  price: -2
  copies: 3
  goes-with: lamp
  sayings: "Pull, then tie.", "Mind the end."
  title: "Sir"
  ruling: "It floats.", "It burns."

ware lamp "Storm Lamp"
  price: 5
  fragile: yes
"""


@pytest.fixture(autouse=True)
def market(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("market.quest").write_text(MARKET, encoding="utf-8")


def export(arguments, status=0):
    result = CliRunner().invoke(cli, ["export", *shlex.split(arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(path):
    text = export(f"{path} --to csv --out -").stdout_bytes.decode("utf-8-sig")
    return {row["id"]: row for row in csv.DictReader(io.StringIO(text, newline=""))}


def cards(arguments):
    file = json.loads(export(f"{arguments} --to json --out -").stdout_bytes)
    return {card["key"]: card for card in file["cards"]}


def test_json_keeps_the_type_of_each_value():
    rope = cards("market.quest")["rope"]
    assert rope["values"] == {
        "price": -2,
        "fragile": False,
        "goes-with": ["lamp"],
        "sayings": ["Pull, then tie.", "Mind the end."],
        "title": "Sir",
    }
    assert (rope["title"], rope["copies"]) == ("Şifr's Rope, tarred", 3)
    assert rope["rulings"] == ["It floats.", "It burns."]


def test_a_missions_cards_replace_the_base_games_and_fit_the_schema():
    schema = Draft202012Validator(json.loads((schemas_folder() / "cards.schema.json").read_bytes()))
    export("ooo --mission dungeon --out out/cards.json")
    file = json.loads(Path("out/cards.json").read_bytes())
    schema.validate(file)
    assert {card["mission"] for card in file["cards"]} == {None, "dungeon"}
    assert len({card["id"] for card in file["cards"]}) == len(file["cards"])
    assert not schema.is_valid(file | {"version": 2})
    assert not schema.is_valid(file | {"cards": [file["cards"][0] | {"copies": "2"}]})


def test_a_table_has_a_column_for_each_field():
    assert rows("market.quest")["rope"] == {
        "id": "rope",
        "title": "Şifr's Rope, tarred",
        "kind": "ware",
        "mission": "",
        "copies": "3",
        "price": "-2",
        "fragile": "no",
        "goes-with": "lamp",
        "sayings": "Pull, then tie.\nMind the end.",
        "title (field)": "Sir",
        "text": "",
        "flavour": "",
        "ruling": "It floats.\nIt burns.",
        "number": "",
        "art": "",
        "source": "",
    }


@pytest.mark.parametrize("text", ["=1+1", "+2 to hit", "-1 step", "@A1", "  =A1", "＝A1"])
def test_a_formula_stays_text_in_every_column(text):
    fields = "".join(f'  {name}: "{text}"\n' for name in ("sayings", "title", "ruling", "source"))
    Path("market.quest").write_text(f'{MARKET}ware odd "{text}"\n  price: 1\n{fields}', "utf-8")
    row = rows("market.quest")["odd"]
    for column in ("title", "sayings", "title (field)", "ruling", "source"):
        assert row[column] == f"'{text}"


def test_a_table_is_marked_as_utf8_and_goes_to_the_default_place():
    assert export("--to csv").stdout == "Wrote 2 cards to build/export/cards.csv.\n"
    assert Path("build/export/cards.csv").read_bytes().startswith(b'\xef\xbb\xbf"id",')


def test_only_takes_a_search():
    assert list(cards("market.quest --only 'price>=5'")) == ["lamp"]


@pytest.mark.parametrize(("size", "pixels"), [("poker", (744, 1039)), ("tarot", (827, 1417))])
def test_each_card_is_an_image_at_300_dpi(size, pixels):
    export(f"market.quest --to png --size {size} --out out")
    images = {path.as_posix(): Image.open(path) for path in Path("out").rglob("*.png")}
    assert set(images) == {"out/cards/lamp.png", "out/cards/rope.png", "out/backs/ware.png"}
    assert len({image.tobytes() for image in images.values()}) == 3
    for image in images.values():
        assert image.size == pixels
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


@pytest.mark.parametrize("to", ["png", "tts"])
def test_text_that_does_not_fit_is_reported_by_card(to):
    Path("market.quest").write_text(MARKET.replace("Storm Lamp", "W" * 150), "utf-8")
    result = export(f"market.quest --to {to} --size mini --only price:5")
    assert "market.quest:16" in result.stderr
    assert "text-overflow" in result.stderr


def test_a_kind_with_a_back_template_has_its_own_pile_and_image():
    kinds = "".join(
        f"kind {kind} is a ware\n{kind} a-{kind}\n  price: 1\n  copies: 2\n"
        for kind in ("tool", "relic")
    )
    Path("market.quest").write_text(MARKET + kinds, "utf-8")
    Path("questdeck.yaml").write_text("name: market\n")
    Path("templates").mkdir()
    Path("templates/relic.back.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 44 63">'
        '<rect width="44" height="63" fill="red"/></svg>'
    )
    export("--to png --size mini --only price:1 --out images")
    assert {path.stem for path in Path("images/backs").iterdir()} == {"relic", "ware"}
    assert Image.open("images/backs/relic.png").getpixel((99, 99))[:3] == (255, 0, 0)
    export("--to tts --size mini --only price:1 --out table")
    piles = json.loads(Path("table/market.json").read_bytes())["ObjectStates"]
    assert [pile["Nickname"] for pile in piles] == ["Relic", "Ware"]


def test_the_saved_object_names_its_images_and_is_the_same_each_time():
    def exported(options=""):
        export(f"market.quest --to tts --size mini --out 'my table' {options}")
        files = {path.name: path.read_bytes() for path in Path("my table").iterdir()}
        (deck,) = json.loads(files["market.json"])["ObjectStates"]
        return files, deck["CustomDeck"]["1"]

    files, sheet = exported()
    assert Image.open("my table/market.png").size == (256, 256)
    for address in (sheet["FaceURL"], sheet["BackURL"]):
        assert Image.open(address.removeprefix("file://")).mode == "RGB"
    assert exported()[0] == files

    Path("market.quest").write_text(MARKET.replace("Storm", "Calm"), "utf-8")
    changed, hosted = exported("--url https://example.org/game/")
    (new_name,) = set(changed) - set(files)
    assert hosted["FaceURL"] == f"https://example.org/game/{new_name}"
    assert len(changed) == len(files)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "Say which format"),
        ("--out cards.xlsx", "Say which format"),
        ("--to csv --size mini", "use --to tts or png"),
        ("--to csv --out market.quest", "your own content"),
        ("--to csv --only price:99", "No card matches"),
        ("--to csv --mission moon", "no mission called `moon`"),
        ("--to png --out -", "name of a folder"),
        ("--to png --out card.png", "name of a folder"),
        ("--to png --out .", "did not make it"),
        ("--to tts --url example.org", "web address"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(arguments, complaint):
    assert complaint in export(f"market.quest {arguments}", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["market.quest"]
    assert Path("market.quest").read_text("utf-8") == MARKET


def test_a_built_graph_can_be_exported_but_not_over_itself():
    CliRunner().invoke(cli, ["build", "market.quest", "--out", "graph.json"])
    assert "being read" in export("graph.json --out ./graph.json", status=2).stderr
    assert cards("graph.json") == cards("market.quest")


def test_faulty_or_cardless_content_is_refused():
    Path("market.quest").write_text(MARKET.replace("price: 5", "price: dear"), "utf-8")
    assert "market.quest:17" in export("--to json", status=1).stderr
    Path("market.quest").write_text("kind ware\n  price: number\n")
    assert "has no cards" in export("--to json", status=2).stderr
