import re
from pathlib import Path

import pytest
from editing import uri_of
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException


def lines_at(editor, locations):
    return [
        (Path(each.uri).stem, editor.text(each.uri).split("\n")[each.range.start.line].strip())
        for each in locations
    ]


def renamed(editor, file, marked, name):
    """The lines that change, as they then read."""
    editor.point(file, marked)
    changes = editor.at_cursor("rename", lsp.RenameParams, file, new_name=name).changes
    return [
        new.strip()
        for uri, edits in sorted(changes.items())
        for old, new in zip(
            editor.text(uri).split("\n"), editor.edited(uri, edits).split("\n"), strict=True
        )
        if old != new
    ]


@pytest.mark.parametrize(
    ("file", "marked", "home", "line"),
    [
        ("cards", "twin: ri‸ng", "cards", "treasure ring"),
        ("cards", "‸treasure ring", "rules", "kind treasure"),
        ("cards", "metal: ‸gold", "rules", "words metal: gold, tin"),
        ("cards", "earn 2 co‸ins", "rules", "action earn <n: number> coins"),
        ("cards", "you ‸find", "rules", "moment you find <prize: treasure>"),
        ("cards", "if ‸prize", "rules", "moment you find <prize: treasure>"),
        ("tests", "your ‸coins", "rules", "counter coins from 0 to 9"),
        ("tests", "covers R‸-1", "rules", 'rule R-1 "Pay"'),
        ("rules", "find ‸item", "rules", "for each item in every treasure"),
        ("rules", "‸take a turn", "prelude", "action take a turn"),
    ],
)
def test_definition(editor, game, file, marked, home, line):
    editor.point(game / f"{file}.quest", marked)
    found = editor.at_cursor("definition", lsp.DefinitionParams, game / f"{file}.quest")
    assert lines_at(editor, found) == [(home, line)]


def test_references_count_each_use_of_a_phrase_once(editor, game):
    editor.point(game / "rules.quest", "action ‸earn")
    context = lsp.ReferenceContext(include_declaration=False)
    found = editor.at_cursor(
        "references", lsp.ReferenceParams, game / "rules.quest", context=context
    )
    assert lines_at(editor, found) == [
        ("cards", "earn 2 coins"),
        ("rules", "earn item's worth coins"),
        ("tests", "earn crown's worth coins"),
    ]


def test_highlights(editor, ferry):
    editor.point(ferry, "set lan‸tern")
    found = editor.at_cursor("documentHighlight", lsp.DocumentHighlightParams, ferry)
    assert [each.range.start.line for each in found] == [1, 7, 14]


def test_rename_leaves_prose_comments_and_other_stories_alone(editor, ferry):
    ferry.write_text(ferry.read_text() + "story other\n  flag coins\n  chapter 1\n    set coins\n")
    assert renamed(editor, ferry, "counter ‸coins", "pence") == [
        "counter pence from 0 to 2 = 1",
        "> You have {pence} {pence: coin|coins}, and coins matter.  # not a comment",
        'option "Buy a lantern with coins" if pence >= 1  # coins again',
        "pence -= 1",
        "check d6 + pence >= 5 or lantern",
    ]


@pytest.mark.parametrize(
    ("file", "marked", "lines"),
    [
        (
            "tests",
            "crown's ‸worth",
            ["new: 3", "new: 1", "new: number", "earn item's new coins", "earn crown's new coins"],
        ),
        ("tests", "pit's ‸worth", ["new: 0", "new: number", "expect your coins == 3 + pit's new"]),
        (
            "cards",
            "twin: ‸ring",
            ["twin: new", "when you find a prize if prize is new", "treasure new"],
        ),
        (
            "rules",
            "<‸prize",
            ["when you find a new if new is ring", "moment you find <new: treasure>"],
        ),
        ("rules", "setting ‸rich", ["setting new: yes or no = no", "new: yes"]),
        ("rules", "words ‸metal", ["words new: gold, tin", "metal: new = tin"]),
        ("rules", "gold, ‸tin", ["words metal: gold, new", "metal: metal = new"]),
        (
            "cards",
            "earn 2 ‸coins",
            [
                "earn 2 new",
                "action earn <n: number> new",
                "earn item's worth new",
                "earn crown's worth new",
            ],
        ),
    ],
)
def test_rename_across_files(editor, game, file, marked, lines):
    assert renamed(editor, game / f"{file}.quest", marked, "new") == lines


def test_renaming_a_story_changes_the_project_file(editor, ferry):
    (ferry.parent / "questdeck.yaml").write_text('story: "ferry"\n')
    assert renamed(editor, ferry, "story ‸ferry", "barge") == [
        'story barge "The Ferry"',
        'story: "barge"',
    ]


@pytest.mark.parametrize(
    ("file", "marked", "name", "reason"),
    [
        ("cards", "treasure ‸ring", "crown", "given twice"),
        ("cards", "treasure ‸ring", "prize", "already means something else"),
        ("cards", "treasure ‸ring", "two words", "hyphens in place of spaces"),
        ("cards", "treasure ‸ring", "", "hyphens in place of spaces"),
        ("cards", "treasure ‸ring", "not", "word of the language"),
        ("cards", "A ‸crown", "new", "no name here"),
        ("rules", "‸take a turn", "new", "part of the language"),
        ("rules", "in ‸every", "new", "part of the language"),
    ],
)
def test_rename_refuses(editor, game, file, marked, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        renamed(editor, game / f"{file}.quest", marked, name)


def test_rename_will_not_leave_a_broken_line_behind(editor, ferry):
    editor.type(ferry, ferry.read_text().replace("coins -= 1", "coins -="))
    with pytest.raises(JsonRpcException, match=re.escape("Line 9 of ferry.quest")):
        renamed(editor, ferry, "counter ‸coins", "pence")
    assert renamed(editor, ferry, "goto ‸river", "2") == ["goto 2", 'chapter 2 "The River"']


def test_a_bundled_rulesets_name_can_be_followed_but_not_renamed(editor, tmp_path):
    file = tmp_path / "mine.quest"
    editor.type(file, "use ooo\n‸enemy newt\n  capacity: 1\n  resistance: 1\n")
    [found] = editor.at_cursor("definition", lsp.DefinitionParams, file)
    assert found.uri != uri_of(file) and editor.quote(found.uri, found.range) == "enemy"
    with pytest.raises(JsonRpcException, match="comes with Questdeck"):
        editor.at_cursor("prepareRename", lsp.PrepareRenameParams, file)


def test_cards_from_a_live_sheet(editor, game):
    (game / "questdeck.yaml").write_text("sources:\n  - file: more.csv\n    kind: treasure\n")
    (game / "more.csv").write_text("name,worth,twin\nGoblet,7,ring\n")
    file = game / "cards.quest"
    editor.type(file, file.read_text().replace("twin: ring", "twin: ‸goblet"))
    editor.findings(file, [])
    found = editor.at_cursor("definition", lsp.DefinitionParams, file)
    assert lines_at(editor, found) == [("more", "Goblet,7,ring")]
    assert "worth: 7" in editor.at_cursor("hover", lsp.HoverParams, file).contents.value
    for marked in ("twin: ‸goblet", "treasure ‸ring", "‸worth: 3"):
        with pytest.raises(JsonRpcException, match=re.escape("more.csv")):
            renamed(editor, file, marked, "new")
    (game / "more.csv").write_text("name,worth\nGoblet,lots\n")
    editor.type(file)
    editor.findings(game / "more.csv", ["type"])
