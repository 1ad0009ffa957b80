import json
from pathlib import Path

import jsonschema
import pytest

from questdeck_compiler.project.resources import schemas_folder

SPARE_CHAPTER = "story spare\n  chapter 1\n    end ended\n  chapter 2\n    end failed\n"


def places(result):
    return [(each["file"], each["code"]) for each in json.loads(result.stdout)["diagnostics"]]


def test_what_the_designer_sees(run, write, cave, lost, snapshot):
    write("spare.quest", SPARE_CHAPTER)
    assert run("check", status=1).stdout == snapshot


def test_a_clean_file_says_so(run, ferry):
    assert run("check --strict ferry.quest").stdout == "Checked 1 file: no faults.\n"


@pytest.mark.parametrize("output_format", ["text", "json", "github", "sarif"])
def test_warnings_fail_only_when_strict(run, write, output_format):
    write("spare.quest", SPARE_CHAPTER)
    assert "unreachable-chapter" in run(f"check --format {output_format}").stdout
    run(f"check --strict --format {output_format}", status=1)


def test_json(run, cave):
    (fault,) = json.loads(run("check cave.quest --format json", status=1).stdout)["diagnostics"]
    assert (fault["code"], fault["severity"]) == ("dead-end", "error")
    assert (fault["file"], fault["line"]) == ("cave.quest", 2)
    assert fault["witness"] == {"story": "cave", "choices": ["B"], "rolls": [1]}


@pytest.mark.parametrize("name", ["cave.quest", "Jo's $cave; 1.quest", "-cave.quest"])
def test_the_printed_command_shows_the_fault(run, cave, name):
    cave.rename(name)
    command = run("check", status=1).stdout.split("To see it happen: questdeck ")[1].split("\n")[0]
    assert "Play is stuck in chapter mouth" in run(command).stdout


def test_projects_in_one_run_keep_their_own_names(run, write, cave):
    for folder in ("one", "two"):
        write(f"{folder}/questdeck.yaml", f"name: {folder}\n")
        write(f"{folder}/cave.quest", cave.read_text())
    assert places(run("check one two --format json", status=1)) == [
        ("one/cave.quest", "dead-end"),
        ("two/cave.quest", "dead-end"),
    ]


def test_one_file_of_a_project_fails_when_another_stops_it_loading(run, write, ferry, cave, lost):
    write("questdeck.yaml", "name: game\n")
    result = run("check ferry.quest --format json", status=1)
    assert places(result) == [("lost.quest", "unknown-chapter")]


def test_one_file_of_a_project_only_mentions_other_faults(run, write, ferry, cave):
    write("questdeck.yaml", "name: game\n")
    assert "other files have 1 fault not shown" in run("check ferry.quest").stdout


def test_a_fault_in_the_project_file_is_shown_with_its_line(run, write, ferry):
    write("game/questdeck.yaml", "name: game\ntitel: Game\n")
    ferry.rename("game/ferry.quest")
    output = run("check game/ferry.quest", status=1).stdout
    assert "--> game/questdeck.yaml:2:1" in output
    assert " 2 | titel: Game" in output


def test_nothing_to_check_never_passes(refused):
    Path("empty").mkdir()
    Path("picture.quest").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    for path in ("missing.quest", "empty", "picture.quest"):
        assert path in refused(f"check {path}")


def test_json_follows_its_schema(run, cave, lost):
    schema = json.loads((schemas_folder() / "diagnostics.schema.json").read_bytes())
    report = json.loads(run("check --format json", status=1).stdout)
    assert len(report["diagnostics"]) == 2
    jsonschema.validate(report, schema)
