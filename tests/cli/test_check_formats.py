import json

import pytest

from questdeck import Diagnostic, Witness
from questdeck.output.check import github, sarif, text
from questdeck_compiler.check.codes import explained_codes, summary
from questdeck_compiler.check.report import Report

FAULT = {
    "code": "unknown-chapter",
    "severity": "error",
    "file": "a.quest",
    "line": 9,
    "column": 1,
    "end_column": 2,
    "message": "No such chapter.",
}


@pytest.fixture
def shown(capsys):
    def shown(output_format, source_line="goto there", cause="there", **changes):
        column = source_line.index(cause) + 1
        fields = FAULT | {
            "column": column,
            "end_column": column + len(cause),
            "source_line": source_line,
        }
        output_format.show(Report([Diagnostic(**fields | changes)], files=1))
        return capsys.readouterr().out

    return shown


@pytest.mark.parametrize(
    ("line", "cause", "source", "caret"),
    [
        ("  goto there", "there", "  goto there", "       ^^^^^"),
        ("\t\tgoto\tx", "x", "        goto    x", "                ^"),
        ("> 港の{灯台}", "灯台", "> 港の{灯台}", "       ^^^^"),
        ("> cafe\u0301 {x}", "x", "> cafe\u0301 {x}", "        ^"),
        ("> \x1b[2J{x}", "x", r"> \x1b[2J{x}", "          ^"),
        ("> \u202e{y}", "y", r"> \u202e{y}", "         ^"),
    ],
)
def test_the_caret_is_under_the_cause(shown, line, cause, source, caret):
    assert shown(text, line, cause).split("\n")[3:5] == [f" 9 | {source}", f"   | {caret}"]


def test_a_fault_past_the_end_of_its_line_has_a_caret(shown):
    assert shown(text, "goto", "goto", column=5, end_column=5).split("\n")[4] == "   |     ^"


def test_a_long_line_is_cut_around_the_cause(shown):
    source, caret = shown(text, "a" * 5000 + "there" + "z" * 5000).split("\n")[3:5]
    assert len(source) < 200
    assert source.index("there") == caret.index("^^^^^")


def test_github_escapes_properties_and_messages(shown):
    output = shown(
        github, file="a,b:c%.quest", message="50%\r\n::stop-commands::x", suggestion="Go."
    )
    assert output.split("\n")[0] == (
        "::error file=a%2Cb%3Ac%25.quest,line=9,endLine=9,col=6,endColumn=11,title=unknown-chapter"
        "::50%25%0D%0A::stop-commands::x%0AGo."
    )


def test_text_cannot_command_a_github_runner(shown, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    output = shown(text, "goto there # ##[error]x", suggestion="::error::x")
    assert "##[" not in output
    assert "::" not in output


def test_sarif(shown):
    witness = Witness(story="s", choices=("A",), rolls=())
    log = json.loads(shown(sarif, file="my game/é.quest", message="Use {0}.", witness=witness))
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    (result,) = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert run["columnKind"] == "unicodeCodePoints"
    assert rule["id"] == result["ruleId"] == "unknown-chapter"
    assert rule["shortDescription"]["text"] == summary("unknown-chapter")
    assert result["level"] == "error"
    assert result["message"]["text"] == (
        "Use {{0}}.\nTo see it happen: questdeck play 'my game/é.quest' --story s --choices A"
    )
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20game/%C3%A9.quest"},
        "region": {"startLine": 9, "startColumn": 6, "endLine": 9, "endColumn": 11},
    }


def test_sarif_describes_each_rule_as_github_requires(capsys):
    codes = [*explained_codes(), "has-no-page"]
    sarif.show(Report([Diagnostic(**FAULT | {"code": code}) for code in codes], files=1))
    rules = json.loads(capsys.readouterr().out)["runs"][0]["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == sorted(codes)
    for rule in rules:
        for name in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(rule[name]["text"]) <= 1024


def test_a_sarif_log_that_github_would_refuse_keeps_its_errors_and_says_so(capsys, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    faults = [Diagnostic(**FAULT | {"severity": each}) for each in ("warning", "warning", "error")]
    sarif.show(Report(faults, files=1))
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert notice["message"]["text"] == "Of 3 faults, 2 are listed, errors first."


@pytest.mark.parametrize(
    ("file", "named"),
    [
        ("a.quest", "game/a.quest"),
        ("../other/a.quest", "other/a.quest"),
        ("linked/a.quest", "game/real/a.quest"),
        ("../../outside.quest", "../../outside.quest"),
    ],
)
def test_a_file_is_named_from_the_top_of_its_repository(shown, tmp_path, monkeypatch, file, named):
    for folder in (".git", "game/real"):
        (tmp_path / "repository" / folder).mkdir(parents=True)
    (tmp_path / "repository/game/linked").symlink_to("real")
    monkeypatch.chdir(tmp_path / "repository/game")
    assert shown(github, file=file).startswith(f"::error file={named},")
    assert f'"uri": "{named}"' in shown(sarif, file=file)
