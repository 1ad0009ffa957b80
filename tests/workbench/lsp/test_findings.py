import pytest
from editing import Editor, document_of, uri_of
from lsprotocol import types as lsp

import questdeck


def test_an_unsaved_fault_comes_and_goes(editor, ferry):
    sound = ferry.read_text()
    editor.type(ferry, sound.replace("goto river", "goto rivr"))
    [found] = editor.findings(ferry, ["unknown-chapter"])
    assert editor.quote(ferry, found.range) == "rivr"
    assert "Did you mean chapter `river`" in found.message
    editor.type(ferry, sound)
    editor.findings(ferry, [])


def test_a_half_written_line_hides_no_other_fault(editor, ferry):
    text = ferry.read_text().replace("coins -= 1", "coins -=").replace("goto river", "goto sea")
    editor.type(ferry, text + '    option "Row')
    editor.findings(ferry, ["syntax", "unknown-chapter", "syntax"])


def test_faults_of_play_follow_and_match_check(editor, ferry):
    ferry.write_text(ferry.read_text().replace("    end failed\n", ""))
    editor.type(ferry)
    [found], [reported] = editor.findings(ferry, ["dead-end"]), questdeck.check(ferry)
    assert found.message.startswith(reported.message)
    assert f"To see it: choose {reported.witness.choices[0]}; roll" in found.message
    assert found.range.start.line == reported.line - 1


def test_a_fault_of_play_moves_with_its_line_and_never_flickers(editor, ferry):
    text = ferry.read_text().replace("    end failed\n", "")
    editor.type(ferry, text)
    [before] = editor.findings(ferry, ["dead-end"])
    seen = len(editor.published)
    editor.type(ferry, "# one\n# two\n" + text)
    [after] = editor.findings(ferry, ["dead-end"])
    assert after.range.start.line == before.range.start.line + 2
    assert all(each.diagnostics for each in editor.published[seen:])


def test_a_burst_of_edits_gives_no_findings_for_old_text(editor, ferry):
    sound = ferry.read_text()
    for _ in range(30):
        editor.type(ferry, sound.replace("    end failed\n", ""))
    editor.type(ferry, sound.replace("flag lantern", "flag lantern, spare"))
    editor.findings(ferry, ["unused-variable"])
    told = [each for each in editor.published if each.uri == uri_of(ferry)]
    assert len(told) < 30
    assert not [
        d for each in told if each.version == 31 for d in each.diagnostics if d.code == "dead-end"
    ]


def test_an_edit_shows_its_faults_in_closed_files_until_it_is_dropped(editor, game):
    cards = game / "cards.quest"
    editor.type(cards, cards.read_text().replace("trap pit", "trap hole"))
    [found] = editor.findings(game / "tests.quest", ["unknown-name"])
    assert editor.quote(game / "tests.quest", found.range) == "pit"
    editor.close(cards)
    editor.findings(game / "tests.quest", [])


def test_a_new_file_joins_its_project_before_and_after_it_is_saved(editor, game):
    editor.type(game / "more.quest", "treasure cup\n  worth: 1\n  twin: bowl\n")
    editor.findings(game / "more.quest", ["unknown-name"])
    (game / "bowl.quest").write_text("treasure bowl\n  worth: 1\n")
    change = lsp.FileEvent(uri_of(game / "bowl.quest"), lsp.FileChangeType.Created)
    editor.notify("workspace/didChangeWatchedFiles", lsp.DidChangeWatchedFilesParams([change]))
    editor.findings(game / "more.quest", [])


def test_a_change_on_disk_is_seen_at_the_next_edit(editor, game):
    editor.type(game / "tests.quest")
    editor.findings(game / "tests.quest", [])
    (game / "cards.quest").write_text("treasure crown\n  worth: 3\n")
    editor.type(game / "tests.quest")
    editor.findings(game / "tests.quest", ["unknown-name"])


def test_an_excluded_draft_does_not_disturb_the_project(editor, game):
    (game / "questdeck.yaml").write_text("exclude: [zdraft.quest]\n")
    (game / "zdraft.quest").write_text("trap pit\n  worth: 2\n")
    editor.type(game / "cards.quest")
    editor.type(game / "zdraft.quest")
    editor.findings(game / "zdraft.quest", ["duplicate"])
    editor.findings(game / "cards.quest", [])


def test_a_project_that_cannot_be_read_says_why(editor, game):
    (game / "odd.quest").write_bytes(b"%PDF-1.7")
    editor.type(game / "cards.quest")
    assert (
        "odd.quest is not plain text"
        in editor.findings(game / "cards.quest", ["project"])[0].message
    )
    (game / "odd.quest").unlink()
    editor.type(game / "cards.quest")
    editor.findings(game / "cards.quest", [])


def test_a_project_behind_a_link_keeps_the_editors_paths(editor, game, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(game)
    editor.type(link / "cards.quest", "treasure crown\n  worth: 3\n")
    editor.findings(link / "tests.quest", ["unknown-name"])


def test_a_file_with_no_path_is_checked_too(editor):
    editor.type("untitled:Untitled-1", "story s\n  chapter 1\n    > Stuck.\n")
    editor.findings("untitled:Untitled-1", ["dead-end"])


def test_a_silenced_warning_is_never_shown(editor, ferry):
    text = ferry.read_text().replace("to 2 = 1", "to 2 = 7  # allow: clamped-start")
    editor.type(ferry, text.replace("flag lantern", "flag lantern, spare"))
    editor.findings(ferry, ["unused-variable"])
    told = (each for each in editor.published if each.uri == uri_of(ferry))
    assert "clamped-start" not in [d.code for each in told for d in each.diagnostics]


def test_a_text_past_the_limit_is_refused(editor, ferry):
    editor.type(ferry, "#" * 10_000_001)
    editor.findings(ferry, ["limit"])


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-32"])
def test_columns_are_counted_as_agreed(encoding, tmp_path):
    editor, file = Editor("neovim@v0.9.1", encoding), tmp_path / "é 🎲.quest"
    text = (
        "\ufeffstory 𠮷野\r\n  flag café\r\n  chapter 1\r\n    > \u2028\x0c\r\n"
        '    option "🎲é" if cafe\u0301 and ‸cafe\u0301 and tea\r\n    end ended\r\n'
    )
    try:
        assert editor.capabilities.position_encoding == (encoding or "utf-16")
        editor.type(file, text)
        assert editor.quote(file, editor.findings(file, ["unknown-name"])[0].range) == "tea"
        edit = editor.at_cursor("rename", lsp.RenameParams, file, new_name="thé")
        renamed = text.replace("‸", "").replace("café", "thé").replace("cafe\u0301", "thé")
        assert editor.edited(file, edit.changes[uri_of(file)]) == renamed
        [story] = editor.ask(
            "textDocument/documentSymbol", lsp.DocumentSymbolParams(document_of(file))
        )
        assert editor.quote(file, story.selection_range) == "𠮷野"
    finally:
        editor.quit()
