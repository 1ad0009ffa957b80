"""Commands that are given a story in ink or Twine."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import questdeck
from questdeck.main import cli

CELLAR = """\
VAR key = false
-> hall
=== hall
* [Search]
  ~ key = true
  -> hall
* {key and not key} [Fly] -> attic
* [Go down] It is dark.
=== attic
Dust.
-> END
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, **files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text, encoding="utf-8")
    return CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)


def test_check_reports_at_the_lines_of_the_ink_and_in_its_words():
    assert run("check cellar.ink", cellar_ink=CELLAR).exit_code == 1
    found = questdeck.check("cellar.ink")
    assert [(each.code, each.file, each.line) for each in found] == [
        ("dead-option", "cellar.ink", 7),
        ("dead-end", "cellar.ink", 8),
        ("unreachable-chapter", "cellar.ink", 9),
    ]
    assert found[1].message == "A player can run out of content."
    assert found[2].message.startswith("No player ever reaches `attic`: every divert")
    assert not any(word in str(found) for word in ("goto", "chapter `", "`end "))


def test_the_play_that_shows_a_fault_in_an_included_file_starts_from_the_first():
    result = run("check main.ink", main_ink="INCLUDE cellar.ink\n", cellar_ink=CELLAR)
    assert "--> cellar.ink:8:1" in result.output and "Checked 2 files" in result.output
    command = result.output.partition("To see it happen: questdeck ")[2].partition("\n")[0]
    assert command.startswith("play main.ink")
    assert json.loads(run(f"{command} --format json").stdout)["status"] == "stuck"


def test_coverage_has_one_row_for_a_choice_that_is_offered_in_two_places():
    story = "<- t(0)\n+ [On]\n- <- t(1)\n+ [Off] -> END\n== t(n)\n+ {n} [Ask] -> END\n"
    report = json.loads(run("check a.ink --coverage --format json", a_ink=story).stdout)
    rows = [(row["line"], row["verdict"]) for row in report["coverage"] if row["kind"] == "option"]
    assert rows == [(2, "shown"), (4, "shown"), (6, "shown")] and not report["diagnostics"]


def test_a_comment_silences_a_finding():
    story = "+ a -> END\n// allow: dead-option\n+ {false} b -> END\n"
    assert "no faults (1 silenced)" in run("check a.ink", a_ink=story).output


@pytest.mark.parametrize(
    ("name", "words"),
    [("../b.ink", "outside the story's folder"), ("gone.ink", "Cannot read"), ("a.ink", "already")],
)
def test_an_include_that_cannot_be_read_is_an_error_at_its_line(name, words):
    result = run("import a.ink", a_ink=f"Hello.\nINCLUDE {name}\n")
    assert (result.exit_code, words in result.output, "a.ink:2:1" in result.output) == (1, 1, 1)
    assert not Path("a.quest").exists()


def test_what_is_refused_stops_check_and_play_too():
    assert run("check a.ink", a_ink="LIST a = b\n").exit_code == 1
    result = run("play a.ink")
    assert result.exit_code and "a.ink:1:1" in result.output


def test_a_twee_file_is_checked_at_its_passages_and_links():
    twee = ":: Start\nDark.\n(if: false)[[[Go in->Loft]]]\n[[Out]]\n\n:: Loft\nCat.\n\n:: Out\n"
    run("check a.twee", a_twee=twee)
    found = [(each.code, each.file, each.line) for each in questdeck.check("a.twee")]
    assert ("dead-option", "a.twee", 3) in found
    assert any(code == "unreachable-chapter" and line in (6, 7) for code, _, line in found)
