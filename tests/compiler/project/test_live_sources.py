"""Sheets that are listed under `sources`, as a part of their project."""

import pytest
from sheets import cards, column, faults, project, workbook

import questdeck
from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.check.report import check_paths
from questdeck_site.query import select

KINDS = """
    kind enemy
      class: one of goblin, sea-hag
      bite: number
      boss: yes or no = no
      motto: optional text
      allies: list of enemy
"""
GAME = """
    ruleset toll
      players: 1
    kind coin
      cost: number or X
      extra: number = 0
    replace action take a turn
      > It costs {rope's cost}.
      if rope's cost is "X"
        > Name your price.
      choose
      option "Pay"
        end the game
"""


def test_a_declared_kind_says_how_cells_are_read(tmp_path):
    text = 'Name,Class,Bite,Boss,Motto,Allies\nMud Imp,Sea Hag,007,x,12,"Old Tom, imp2"'
    files = {"k.quest": KINDS, "enemies.csv": text}
    files["b.json"] = '{"imp2": {"name": "Old Tom", "class": "goblin", "bite": "2"}}'
    assert cards(project(tmp_path, files))["mud-imp"] == (
        "enemy",
        "Mud Imp",
        1,
        {"class": "sea-hag", "bite": 7, "boss": True, "motto": "12", "allies": ("imp2", "imp2")},
    )


def test_the_compilers_faults_name_cells_and_a_heading_is_one_fault(tmp_path):
    rows = [["name", "class", "bite", "moto"], ["A", "goblin", "X", "a"], ["B", None, 1, "b"]]
    project(tmp_path, {"k.quest": KINDS, "a.xlsx": workbook({"Enemies": [*rows, rows[1]]})})
    found = [(code, message.partition(":")[0]) for code, _, _, message in faults(tmp_path)]
    assert found == [
        ("unknown-field", "Cell D1 of Enemies"),
        ("type", "Cell C2 of Enemies"),
        ("missing-field", "Cell A3 of Enemies"),
        ("duplicate", "Cell A4 of Enemies"),
        ("type", "Cell C4 of Enemies"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("enemy.yaml", "- name: A\n  class: goblin\n  bite: lots"),
        ("enemy.json", '[{"name": "A",\n"class": "goblin",\n"bite": "lots"}]'),
    ],
)
def test_a_fault_in_yaml_or_json_names_its_line(tmp_path, name, text):
    (fault,) = questdeck.check(project(tmp_path, {"k.quest": KINDS, name: text}))
    assert (fault.code, fault.line) == ("type", 3)
    assert fault.source_line[fault.column - 1 : fault.end_column - 1].strip('"') == "lots"


def test_sheets_share_an_inferred_kind_that_quest_files_can_use(tmp_path):
    files = {"a.csv": "name,cost\nA,1", "b.csv": "name,cost\nB,X", "c.quest": "card c\n  cost: X"}
    assert column(project(tmp_path, files), "cost") == [1, "X", "X"]


def test_a_cache_notices_every_edit(tmp_path):
    cache = Cache()
    for bite, codes in [("1", []), ("?", ["type"]), ("2", [])]:
        project(tmp_path, {"k.quest": KINDS, "enemy.csv": f"name,class,bite\nA,goblin,{bite}"})
        report = check_paths([str(tmp_path)], cache=cache)
        assert ([fault.code for fault in report.diagnostics], report.files) == (codes, 2)


def test_a_sheet_in_a_missions_folder_belongs_to_it(tmp_path):
    files = {"g.quest": GAME, "coins.csv": "name,cost\nRope,X", "m/m.quest": "mission raid"}
    project(tmp_path, files | {"m/coins.csv": "name,cost\nGem,2"})
    assert [each.key for each in open_catalogue([str(tmp_path)], None).entries] == [
        "rope",
        "raid/gem",
    ]


def test_rules_cannot_calculate_with_a_field_that_has_marks(tmp_path):
    game = GAME.replace('cost is "X"', "cost + 1 > 2")
    ((code, _, _, message),) = faults(
        project(tmp_path, {"g.quest": game, "coins.csv": "name,cost\nRope,X"})
    )
    assert code == "type" and "is a number or `X`, but a number is needed" in message


@pytest.mark.parametrize(
    ("query", "ids"),
    [("cost:0", "a"), ("cost:x", "b"), ("cost:-", "c"), ("-has:cost", "d"), ("cost>=0", "a")],
)
def test_a_search_tells_marks_from_zero_and_blank(tmp_path, query, ids):
    project(tmp_path, {"a.csv": "name,cost\nA,0\nB,X\nC,-\nD,"})
    assert "".join(e.id for e in select(open_catalogue([str(tmp_path)], None), query)) == ids


@pytest.mark.parametrize(
    ("sources", "reason"),
    [
        ("[../outside.csv]", "outside the project"),
        ("[out.csv]", "link that leads outside"),
        ("[disguised.csv]", "not a file of cards"),
        ("[notes.txt]", "not a file of cards"),
        ("[b.csv]", "not in the project"),
        ("[a.csv, ./a.csv]", "listed twice"),
        ("[{file: a.csv, knid: b}]", "must be a list of files"),
    ],
)
def test_a_bad_entry_is_a_fault_of_the_project_file(tmp_path, sources, reason):
    (tmp_path / "outside.csv").write_text("name\nA")
    root = project(tmp_path / "game", {"a.csv": "name\nA", "notes.txt": "name\nB"}, sources)
    (root / "out.csv").symlink_to(tmp_path / "outside.csv")
    (root / "disguised.csv").symlink_to("notes.txt")
    ((code, file, _, message),) = faults(root)
    assert (code, file) == ("project", "questdeck.yaml") and reason in message
