"""`questdeck import` on cards as other people keep them, and on folders of them."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from sheets import cards, column, faults, project, with_sheet_xml, workbook

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.faces import Faces

CORE = [
    {
        "code": "01",
        "name": "Hoe",
        "type_code": "tool",
        "level": 0,
        "text": "Dig.",
        "flavor": "Old.",
    },
    {"code": "02", "name": "Hoe", "type_code": "tool", "level": 2, "back_link": "03a"},
    {"code": "03a", "name": "Slug", "type_code": "action", "artist": "none", "bite": 1},
]
LATER = [
    {"code": "11", "duplicate_of": "12"},
    {"code": "12", "duplicate_of": "01", "level": 1, "quantity": 2},
    {"code": "13", "name": "Pail", "type_code": "tool", "back_link": "02"},
]


@pytest.fixture
def imported(run, write):
    def imported(name, content, options=""):
        if isinstance(content, bytes):
            Path(name).write_bytes(content)
        else:
            write(name, content if isinstance(content, str) else json.dumps(content))
        said = run(f"import {name} --out out.quest --force {options}").stdout
        return cards("out.quest"), said

    return imported


@pytest.fixture
def packs(write):
    write("packs/core.json", json.dumps(CORE))
    write("packs/more/later.json", json.dumps(LATER))


def test_a_folder_is_one_sound_project_with_references_between_its_packs(run, packs):
    assert run("import packs").stdout == "Wrote 6 cards to packs-project.\n"
    run("check --strict packs-project")
    run("fmt --check packs-project")
    found = cards("packs-project")
    assert list(found) == ["hoe-01", "hoe-02", "hoe-11", "hoe-12", "pail", "slug"]
    reprint = {"code": "12", "duplicate-of": "hoe-01", "level": 1, "text": "Dig."}
    assert found["hoe-12"] == ("tool", "Hoe", 2, reprint | {"type-code": "tool"})
    assert found["hoe-11"][:3] == ("tool", "Hoe", 1) and found["slug"][0] == "action"
    assert column("packs-project", "back-link") == [None, "slug", None, None, "hoe-02", None]
    assert Path("packs-project/more/later.quest").read_text().startswith('tool hoe-11 "Hoe"')


def test_bookkeeping_and_named_columns_are_kept_but_off_the_face(run, packs):
    run("import packs --out made --off-face Level")
    catalogue = open_catalogue(["made"])
    entry = catalogue.by_key["hoe-12"]
    svg = Faces(catalogue).front(entry).svg
    assert "Dig." in svg and "Old." in svg and ">TOOL<" in svg
    assert [v.label for v in entry.values if v.label in svg] == []
    assert {"level", "code"} <= {value.name for value in entry.values}


def test_a_folder_replaces_nothing_without_force_and_keeps_its_project_file(run, refused, packs):
    run("import packs --out made")
    Path("made/questdeck.yaml").write_text("title: Mine\n")
    Path("made/core.quest").write_text("# mine\n")
    assert "--force" in refused("import packs --out made")
    assert Path("made/core.quest").read_text() == "# mine\n"
    run("import packs --out made --force")
    assert len(cards("made")) == 6 and Path("made/questdeck.yaml").read_text() == "title: Mine\n"


def test_odd_files_in_a_folder(run, write):
    write("in/kinds.csv", "name\nAxe\n")
    write("in/kinds.json", '{"name": "Bow"}')
    write("in/empty.json", "[]")
    write("in/.git/x.json", "{")
    assert "holds no cards" in run("import in --out made").stdout
    assert list(cards("made")) == ["axe", "bow"]
    write("in/broken.json", "[\n{")
    assert "broken.json:2" in run("import in --out other", status=1).stdout
    assert not Path("other").exists()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("import packs --off-face levl", "Did you mean `level`?"),
        ("import packs/core.json --off-face level", "under `off-face`"),
        ("import packs --sheet a", "does nothing for a folder"),
        ("import none", "holds no cards"),
    ],
)
def test_a_slip_with_a_folder(refused, packs, command, reason):
    Path("none").mkdir()
    assert reason in refused(command)


def test_a_pack_alone_keeps_its_reprints(imported):
    found, said = imported("later.json", LATER)
    assert found["12"] == ("card", "12", 2, {"code": "12", "duplicate-of": "01", "level": 1})
    assert said.count("called by its code") == 1


def test_cards_that_nothing_tells_apart_are_numbered(imported):
    found, said = imported("a.csv", "name,level\nHoe,0\nHoe 2,1\nHoe,2\n")
    levels = {name: card[3]["level"] for name, card in found.items()}
    assert levels == {"hoe": 0, "hoe-2": 1, "hoe-3": 2} and "this one is `hoe-3`" in said


def test_an_id_that_is_no_name_is_kept(imported):
    found, _ = imported("a.csv", "id,name\nA/1,Hoe\n")
    assert found == {"a-1": ("card", "Hoe", 1, {"original-id": "A/1"})}


def test_a_number_that_equals_a_code_is_no_reference(imported):
    found, _ = imported("a.csv", "code,name,cost,grows into\n1,Seed,2,2\n2,Tree,1,\n")
    assert found["seed"][3] == {"code": 1, "cost": 2, "grows-into": "tree"}


@pytest.mark.parametrize("wrap", [lambda card: [card], lambda card: card])
def test_nested_values_are_kept(imported, wrap):
    may = [{"group": ["a b", "c, d"], "level": {"max": 5}, "id2": "7", "x": None}, [1, True]]
    found, _ = imported("a.json", wrap({"name": "Mole", "may": may}))
    kept = ('{group: [a b, "c, d"], level: {max: 5}, id2: "7", x: null}', "[1, true]")
    assert found == {"mole": ("card", "Mole", 1, {"may": kept})}


def test_a_card_with_faces_is_one_card_and_a_named_set_is_not(imported):
    assert list(imported("a.json", {"name": "Egg", "faces": [{"name": "Hen"}]})[0]) == ["egg"]
    assert list(imported("a.json", {"name": "Farm", "birds": [{"name": "Hen"}]})[0]) == ["hen"]


NAMED = "no,label,name,sort,does,text,lore\nh1,Hoe,x,Tool,Dig.,y,Old.\n"


def test_columns_are_named_by_options_or_in_a_source(imported, write):
    options = "--id no --title Label --kind-column sort --rules does --flavour lore"
    found, _ = imported("a.csv", NAMED, options)
    assert found == {"h1": ("tool", "Hoe", 1, {"name": "x", "text": "Dig.", "text-field": "y"})}
    assert "> Old." in Path("out.quest").read_text()
    source = "file: a.csv, id: no, title: Label, kind-column: sort, rules: does, flavour: lore"
    assert cards(project(Path("live"), {"a.csv": NAMED}, f"[{{{source}}}]\nversion: 2")) == found


@pytest.mark.parametrize(
    ("options", "reason"),
    [("--title lable", "Did you mean `label`?"), ("--id no --rules no", "as the id and the text")],
)
def test_a_wrongly_named_column(run, write, options, reason):
    write("a.csv", NAMED)
    assert reason in run(f"import a.csv {options}", status=1).stdout


def test_a_type_column_gives_kinds_only_if_it_holds_short_names(imported):
    found, _ = imported("a.csv", "name,type\nHoe,Tool.\nAxe,tool\n")
    assert [card[0] for card in found.values()] == ["tool", "tool"]
    found, _ = imported("a.csv", "name,type\nHoe,Tool / Iron\nAxe,tool\n")
    assert [card[0] for card in found.values()] == ["card", "card"]


def test_a_given_kind_wins_over_a_type_column_and_an_address_is_no_art(imported):
    found, _ = imported("a.csv", "name,type,image\nHoe,Iron,https://a.example/b\n", "--kind tool")
    assert found["hoe"] == ("tool", "Hoe", 1, {"type": "Iron", "image": "https://a.example/b"})


def test_a_plain_fraction_settles_its_own_column(imported):
    found, said = imported(
        "a.csv", 'name,kg,m,gold\nA,1.333,"1,333","1,000"\nB,0.5,"0,5","2,000"\n'
    )
    assert found["a"][3] == {"kg": "1.333", "m": "1.333", "gold": 1000}
    assert said.count("two ways") == 1 and "`1,000`" in said


def test_a_cell_is_what_the_sheet_shows(imported):
    rows = [["name", "odds", "price", "cost", "gold"], ["Hoe", 1 / 6, 2.5, 1.6, 1200]]
    formats = {"B2": "0%", "C2": "0.00", "D2": "0", "E2": "#,##0"}
    found, said = imported("a.xlsx", workbook({"S": rows}, formats))
    assert found["hoe"][3] == {"odds": "17%", "price": "2.50", "cost": 2, "gold": 1200}
    assert "warning" not in said


def test_a_declared_number_is_read_without_its_unit():
    sheet = workbook({"S": [["name", "price"], ["Hoe", 5]]}, {"B2": '0" gp"'})
    files = {"tools.xlsx": sheet, "k.quest": "kind tool\n  price: number\n"}
    live = project(Path("live"), files, "[tools.xlsx]\nversion: 2")
    assert (column(live, "price"), faults(live)) == ([5], [])


def laid_out(rows, merged=(), hidden=(), filtered=""):
    book = openpyxl.load_workbook(io.BytesIO(workbook({"S": rows})))
    for area in merged:
        book.active.merge_cells(area)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    if filtered:
        book.active.auto_filter.ref = filtered
        book.active.auto_filter.add_filter_column(0, ["Hoe"])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_merged_cells_and_hidden_rows(imported):
    rows = [
        ["My cards"],
        ["Kind", "Name", "Stats"],
        [None, None, "Dig", "Cut"],
        ["Spring"],
        ["tool", "Hoe", 1, 2],
        [None, "Axe", 3, 4],
        [None, "Saw", 5],
    ]
    merged = ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:D4", "A5:A7", "C7:D7"]
    found, said = imported("a.xlsx", laid_out(rows, merged, hidden=[5]))
    assert found == {
        "axe": ("tool", "Axe", 1, {"stats-dig": 3, "stats-cut": 4}),
        "saw": ("tool", "Saw", 1, {"stats-dig": 5}),
    }
    assert "Cell A4 of S: This row is one merged" in said and "Cell C7 of S: This cell" in said
    assert "Hidden rows are left out: 5." in said


def test_a_filter_loses_no_card(imported):
    found, said = imported("a.xlsx", laid_out([["Name"], ["Hoe"], ["Axe"]], (), [3], "A1:A3"))
    assert list(found) == ["axe", "hoe"] and "warning" not in said


def test_cells_out_of_order_are_refused_and_not_dropped(write, refused):
    data = workbook({"S": [["name", "cost", "text", "rare"], ["A", 1, "Go.", "no"]]})
    write("a.xlsx", "").write_bytes(with_sheet_xml(data, 'r="D2"', 'r="B2"'))
    assert "damaged" in refused("import a.xlsx --out -")
