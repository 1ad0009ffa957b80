"""The editor in an expansion of a game in another folder."""

import pytest
from editing import uri_of
from expansions import SHORT, TROLL, expansion
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

TESTS = """
    for tests only
    extend mission short
    use fixtures of mine

    test "full"
      fill the lair
      expect troll is not in lair
    """


@pytest.fixture
def more(tmp_path):
    return expansion(tmp_path, {"troll.quest": TROLL, "short.quest": SHORT, "tests.quest": TESTS})


@pytest.mark.parametrize(
    ("file", "marked", "line"),
    [
        ("troll", "mission ‸mine", 'mission mine "The Mine"'),
        ("troll", "‸beast troll", "kind beast is a find"),
        ("short", "based on ‸mine", 'mission mine "The Mine"'),
        ("short", "card ‸coal", 'find coal "Coal"'),
        ("short", "card ‸troll", 'beast troll "Troll"'),
        ("tests", "of ‸mine", 'mission mine "The Mine"'),
        ("tests", "‸fill the lair", "action fill the lair"),
    ],
)
def test_names_lead_to_what_is_built_on(editor, more, file, marked, line):
    file = more / f"{file}.quest"
    editor.point(file, marked)
    (found,) = editor.at_cursor("definition", lsp.DefinitionParams, file)
    assert editor.text(found.uri).split("\n")[found.range.start.line] == line


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("use caves", "use ‸", {"caves"}),
        ("based on mine", "based on ‸", {"mine", "grotto"}),
        ("card coal", "cards coal, ‸", {"mole", "troll"}),
    ],
)
def test_completion(editor, more, old, new, wanted):
    file = more / "short.quest"
    editor.type(file, file.read_text().replace(old, new))
    offered = editor.at_cursor("completion", lsp.CompletionParams, file).items
    assert wanted <= {each.label for each in offered}


def test_only_the_expansions_own_names_are_renamed(editor, more):
    file = more / "short.quest"
    editor.point(file, "mission ‸short")
    changes = editor.at_cursor("rename", lsp.RenameParams, file, new_name="brief").changes
    assert set(changes) == {uri_of(file), uri_of(more / "tests.quest")}
    editor.point(file, "card ‸coal")
    with pytest.raises(JsonRpcException, match="Rename it there"):
        editor.at_cursor("rename", lsp.RenameParams, file, new_name="coke")


def test_an_edit_to_the_game_is_seen(editor, more):
    file, mission = more / "short.quest", more.parent / "caves/mine/mission.quest"
    editor.type(file)
    editor.findings(file, [])
    mission.write_text(mission.read_text().replace("find coal", "find charcoal"))
    editor.type(file)
    editor.findings(file, ["unknown-name"])
