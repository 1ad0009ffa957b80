"""Files of cards as people save them."""

import datetime
import json
import random

import pytest
from sheets import cards, column, faults, project, with_sheet_xml, workbook

ROWS = [
    ["Name", "Toll", "Code", "Text", "Qty"],
    ["Plank", "0", "007", "Cross, then wait.", "2"],
    ["Crêpe Pan", "X", "040", "Flip a card.\nEat it.", "1"],
    ["no", "-", "200", "=2*3", "3"],
    ["Acorn", "", "201", "", "1"],
]
CARDS = {
    "plank": ("card", "Plank", 2, {"toll": 0, "code": "007", "text": "Cross, then wait."}),
    "crêpe-pan": ("card", "Crêpe Pan", 1, {"toll": "X", "code": "040", "text": ROWS[2][3]}),
    "no": ("card", "no", 3, {"toll": "-", "code": "200", "text": "=2*3"}),
    "acorn": ("card", "Acorn", 1, {"code": "201"}),
}
YAML = """
    cards:
      - {name: Plank, toll: 0, code: 007, text: "Cross, then wait.", qty: 2}
      - name: Crêpe Pan
        toll: X
        code: 040
        text: |
          Flip a card.
          Eat it.
      - {name: no, toll: "-", code: 200, text: =2*3, qty: 3}
      - {name: Acorn, toll: ~, code: 201}
"""


def joined(rows, separator=",", end="\n"):
    def cell(text):
        return f'"{text}"' if separator in text or "\n" in text else text

    return "".join(separator.join(map(cell, row)) + end for row in rows)


def typed(row):
    return [
        int(cell) if cell.isdigit() and str(int(cell)) == cell else cell or None for cell in row
    ]


BLANK = [""] * 5
UNTIDY = [["Kit, third try", *BLANK[1:]], BLANK, [*map(str.upper, ROWS[0])], *ROWS[1:3], BLANK]
UNTIDY += ROWS[3:]
XLSX = workbook({"Sheet1": [typed(row) for row in UNTIDY]})
SAVED = {
    "plain.csv": joined(ROWS).encode(),
    "marked.csv": joined([*ROWS, BLANK], end="\r\n").encode("utf-8-sig"),
    "europe.csv": joined(UNTIDY, ";", "\r\n").encode("cp1252"),
    "stated.csv": ("sep=|\n" + joined(ROWS, "|")).encode(),
    "margin.csv": joined([["", *row, ""] for row in ROWS]).rstrip().encode(),
    "paged.csv": joined([*ROWS[:3], ["-----"], ROWS[0], *ROWS[3:]]).encode(),
    "unicode.tsv": joined(UNTIDY, "\t", "\r\n").encode("utf-16"),
    "book.xlsx": with_sheet_xml(XLSX, r"><f>2\*3</f><v ?/?>(</v>)?", ' t="str"><v>=2*3</v>'),
    "list.yaml": YAML,
    "list.json": json.dumps([dict(zip(ROWS[0], typed(row), strict=True)) for row in ROWS[1:]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cards(tmp_path, name):
    project(tmp_path, {name: SAVED[name]})
    assert faults(tmp_path) == []
    assert cards(tmp_path) == CARDS


@pytest.mark.parametrize(
    ("cells", "values", "warnings"),
    [
        (["2,0", "1 200", "−3"], [2, 1200, -3], 0),
        (["1,5", "2", "0,25"], ["1.5", "2", "0.25"], 1),
        (["1.000", "2"], [1000, 2], 1),
        (["1,125", "2"], ["1.125", "2"], 2),
        (["1.125", "0.5"], ["1.125", "0.5"], 2),
        (["1.234,00", "2"], [1234, 2], 0),
        (["*", "2+", "3"], ["*", "2+", 3], 0),
        (["+1", "-1"], ["+1", "-1"], 0),
        (["1", "2", "3", "1O"], ["1", "2", "3", "1O"], 1),
        (["Yes", "NO", ""], [True, False, None], 0),
        (["no", "no"], ["no", "no"], 0),
        (["no", "se"], ["no", "se"], 0),
        (['="007"', "'=A1", "'tis"], ["007", "=A1", "'tis"], 0),
        (["1234567890123456789", "1"], ["1234567890123456789", "1"], 0),
        (['5" \\ {x} # y', "“a”\x1b"], ['5" \\ {x} # y', "“a”"], 0),
    ],
)
def test_what_a_column_is_taken_for(tmp_path, cells, values, warnings):
    rows = "".join(f"c{index};{cell}\n" for index, cell in enumerate(cells))
    project(tmp_path, {"a.csv": "name;size\n" + rows})
    assert column(tmp_path, "size") == values
    assert [fault[0] for fault in faults(tmp_path)] == ["sheet"] * warnings


def test_any_heading_and_title_gives_a_usable_name(tmp_path):
    text = "Card Name,If,2,Kind,# notes\nAnd,a,b,Story,x\nFire!,a,b,,x\nFire?,a,b,,x\n1,a,b,Goto,x"
    found = cards(project(tmp_path, {"a.csv": text}))
    assert found["and-card"] == ("story-card", "And", 1, {"if-field": "a", "2-field": "b"})
    assert sorted(card[1] for card in found.values()) == ["1", "And", "Fire!", "Fire?"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('name,text\nA,"x\ny"\nB,#REF!', 4, "Cell B3: Its formula gives #REF!."),
        ('name,text\nA,"x\nB,y', 2, "Cell B2: The quote that opens it is never closed."),
        ("name,cost\nA,1\n,2", 3, "Cell B3: This card has no name."),
        ("name,cost,Cost\nA,1,2", 1, "Cell C1: Two columns are called `cost`."),
        ("name,text\nA,x, y", 2, "Cell C2: This column has no heading, so it is left out."),
        ("name,qty\nA,1\nB,1\nTotal,2", 4, "Cell A4: This row looks like a total, so it is not"),
    ],
)
def test_a_fault_in_csv_names_its_cell(tmp_path, text, line, message):
    ((code, file, at, said),) = faults(project(tmp_path, {"a.csv": text}))
    assert (code, file, at) == ("sheet", "a.csv", line) and said.startswith(message)


def test_a_formula_gives_its_stored_value(tmp_path):
    data = workbook({"S": [["name", "cost"], ["A", "=1+2"], ["B", '=""']]})
    data = with_sheet_xml(data, r"(1\+2</f>)<v ?/?>(</v>)?", r"\1<v>3</v>")
    data = with_sheet_xml(data, 'r="B3"', 'r="B3" t="str"')
    assert column(project(tmp_path, {"a.xlsx": data}), "cost") == [3, None]


def test_a_formula_without_a_value_is_reported_by_cell(tmp_path):
    rows = [[], ["name", "cost"], ["A", "=1+2"], ["B", "#REF!"], ["C", 1]]
    assert [f[1:] for f in faults(project(tmp_path, {"a.xlsx": workbook({"Foes": rows})}))] == [
        (
            "a.xlsx",
            3,
            "Cell B3 of Foes: Its formula has no stored value: no spreadsheet has worked it out.",
        ),
        ("a.xlsx", 4, "Cell B4 of Foes: Its formula gives #REF!."),
    ]


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    rows = [["name", *"abcdef"], ["A", 7, 0.5, datetime.date(2031, 5, 4), True, 0.1 * 30, 1.125]]
    data = workbook({"S": rows}, {"B2": "000", "C2": "0%"})
    data = with_sheet_xml(data, '<dimension ref="[^"]*"', '<dimension ref="A1:XFD1048576"')
    shown = ["007", "50%", "2031-05-04", True, 3, "1.125"]
    assert [*cards(project(tmp_path, {"a.xlsx": data}))["a"][3].values()] == shown


def test_each_sheet_of_cards_is_a_kind(tmp_path):
    sheets = {name: [["name"], [f"{name} 1"]] for name in ("Spell", "Foe", "Old")}
    data = workbook(sheets | {"Notes": [["Ask about art"]]}, hidden=["Old"])
    project(tmp_path, {"a.xlsx": data})
    assert [card[0] for card in cards(tmp_path).values()] == ["foe", "spell"]
    assert "Notes: This sheet has no `name` column" in faults(tmp_path)[0][3]
    project(tmp_path, {}, "[{file: a.xlsx, sheet: old, kind: relic}]")
    assert cards(tmp_path) == {"old-1": ("relic", "Old 1", 1, {})}


def test_yaml_by_id_with_anchors_lists_and_nested_values(tmp_path):
    text = """
        imp: &small {title: Red Imp, stats: {bite: 1}, tags: [a, "b, c"]}
        elf: {<<: *small, title: Elf, tags: []}
    """
    assert cards(project(tmp_path, {"a.yml": text})) == {
        "imp": ("card", "Red Imp", 1, {"stats-bite": 1, "tags": ("a", "b, c")}),
        "elf": ("card", "Elf", 1, {"stats-bite": 1}),
    }


ALIASES = "- &a0 {name: x}\n" + "".join(
    f"- &a{n + 1} {{{', '.join(f'k{k}: *a{n}' for k in range(9))}}}\n" for n in range(9)
)
SMALL = workbook({"S": [["name"], ["A"]]})
FAR_ROW = '<row r="2000000000"><c r="A1"><v>1</v></c></row></sheetData>'
REFUSED = {
    "rows.csv": ("name\n" + "a\n" * 20_001, "20,000 rows"),
    "columns.csv": ("name" + ",a" * 200, "200 columns"),
    "aliases.yaml": (ALIASES, "300,000 values"),
    "loop.yaml": ("- &a {name: x, b: *a}", "10 levels"),
    "merged.yaml": ("- &a {name: x, <<: *a}", "10 levels"),
    "deep.yaml": ("[" * 5000, "10 levels"),
    "deep.json": ("[" * 100_000, "10 levels"),
    "packed.xlsx": (with_sheet_xml(SMALL, "<sheetData", " " * 20_000_000 + "<sheetData"), "bytes"),
    "far.xlsx": (with_sheet_xml(SMALL, "</sheetData>", FAR_ROW), "counting the empty"),
    "cut.xlsx": (SMALL[:900], "damaged"),
    "empty.csv": ("name,cost\n", "no cards"),
    "binary.csv": (SMALL, "not plain text"),
    "newer.json": ('{"format": "questdeck-cards", "version": 2, "cards": []}', "version"),
    "broken.json": ('[\n{"name": "a",}]', "not valid JSON"),
    "broken.yaml": ("- name: a\n\tcost: 1", "not valid YAML"),
    "words.yaml": ("- just words", "not a card"),
    "nested.yaml": ("- {name: a, b: [[1]]}", "only plain values"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_one_fault(tmp_path, name):
    content, reason = REFUSED[name]
    ((code, _, _, message),) = faults(project(tmp_path, {name: content}))
    assert code == "sheet" and reason in message


PIECES = [
    *"\"'\\{}#>,;:-=*\n\t\x1b\u0301\u200d“é名²😀 ",
    "if",
    "X",
    "d6",
    "007",
    "1,5",
    "no",
    "lines",
]


@pytest.mark.parametrize("seed", range(40))
def test_no_cell_can_break_out_of_its_place(tmp_path, seed):
    chance = random.Random(seed)

    def noise():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 3)))

    keys = ["kind", "flavour", "art", *(f"{noise()}{letter}" for letter in "abc")]
    rows = [{"name": noise(), **{key: noise() for key in keys}} for _ in range(3)]
    for row in rows:
        row[chance.choice(["id", "ruling"])] = noise()
    found = faults(project(tmp_path, {"a.json": json.dumps(rows)}))
    assert {fault[0] for fault in found} <= {"sheet", "duplicate", "art"}, found
