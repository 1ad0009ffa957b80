"""`check` on a Twine story, and on one that an import had to guess at."""

import html
import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import questdeck
from questdeck.main import cli

PASSAGES = {
    "Start": "<<set $bag to [], $gold to 1, $spare to 0>>Dark.\n[[Pit]]\n"
    '<<if $bag.includes("key")>>\n[[Go in->Top loft]]<</if>>',
    "Pit": '<<linkreplace "Shout">>Echo.<</linkreplace>>[[Pit]]\n<<if $gold gt 1>>[[Start]]<</if>>',
    "Top loft": "Cat.",
}
TWEE = "".join(f":: {name}\n{text}\n" for name, text in PASSAGES.items())
ODD = ":: Start\n<<odd>>\n[[End]]\n:: End\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, files=()):
    for name, text in dict(files).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    return CliRunner().invoke(cli, shlex.split(line))


def test_findings_are_at_the_writers_lines_and_in_the_writers_words():
    output = run("check a.twee", {"a.twee": TWEE}).output
    found = {(x.code, x.line): x.message for x in questdeck.check("a.twee")}
    assert found.keys() == {
        *(("unused-variable", 2), ("dead-option", 5), ("trap", 6)),
        *(("dead-option", 8), ("unreachable-chapter", 9)),
    }
    assert found["dead-option", 5] == (
        'No player is ever offered the link "Go in". At this point `$bag` never holds "key".'
    )
    assert found["trap", 6] == (
        'A player can be caught in the passage "Pit" for ever when `$gold` is 1: '
        "no link leads out of the loop."
    )
    assert 'reaches the passage "Top loft"' in found["unreachable-chapter", 9]
    assert not any(word in output for word in (" chapter", "goto", " option", "shown-"))


def test_a_long_list_of_facts_has_only_the_writers_variables():
    names = [f"${x}" for x in "abcdefg"]
    sets = "".join(f"<<set {x} to 1>>" for x in names)
    twee = f":: Start\n{sets}<<if {' + '.join(names)} gt 7>>[[End]]<</if>>[[Start]]\n:: End"
    output = run("check a.twee", {"a.twee": twee}).output
    assert "`$d` is always 1, `$e` is always 1 and more." in output


def test_a_published_story_is_checked_at_its_links():
    stored = "".join(
        f'<tw-passagedata pid="{pid}" name="{name}">{html.escape(text)}</tw-passagedata>'
        for pid, (name, text) in enumerate(PASSAGES.items())
    )
    page = f'<p>\n<tw-storydata startnode="0" format="SugarCube">{stored}</tw-storydata>'
    Path("a.html").write_text(page)
    found = [x for x in questdeck.check("a.html") if x.code in ("dead-option", "trap")]
    starts = [page.split("\n")[x.line - 1][x.column - 1 :][:7] for x in found]
    assert starts == ["[[Go in", 'Pit">&l', "[[Start"]


def test_a_folder_is_one_story_and_its_witness_replays():
    files = {"tale/a.tw": ":: Start\n[[Pit]]", "tale/b.twee": "\n:: Pit\n[[Pit]]"}
    output = run("check tale", files).output
    assert "tale/b.twee:2:4" in output.replace("\\", "/")
    command = output.partition("To see it happen: questdeck ")[2].partition("\n")[0]
    assert json.loads(run(f"{command} --format json").stdout)["chapter"] == "pit"


def test_a_footer_is_dead_only_if_it_is_so_on_every_page():
    twee = (
        ":: Start\n(set: $x to false)[[B]]\n:: B\n(set: $x to true)\n"
        ":: Foot [footer]\n(if: $x)[ [[Start]] ]"
    )
    assert "dead-" not in run("check a.twee", {"a.twee": twee}).output


def test_a_story_with_a_guess_never_has_no_faults():
    run("import a.twee", {"a.twee": ODD})
    output = run("check a.quest").output
    assert "no faults" not in output and "That rests on 1 guess," in output
    assert json.loads(run("check a.twee --format json").stdout)["guesses"] == 1
    for command in ("odds a.quest", "why a.quest end"):
        assert "may rest on what is marked `# a guess`" in run(command).stderr
    mended = Path("a.quest").read_text().replace("# a guess", "# so")
    assert "no faults" in run("check a.quest", {"a.quest": mended}).output


def test_a_verdict_names_the_guess_in_its_own_file():
    output = run("check tale", {"tale/a.tw": ODD, "tale/b.tw": ":: Lost"}).output
    assert "This may rest on a guess, such as the one on line 2 of a.tw." in output
