"""Runs every example in the README, the manual and the pages of `questdeck explain`.

Each page gets an empty folder, and its fenced blocks run there from top to bottom. What a block
does depends on the words after its opening fence:

    quest FILE              is written to FILE, which must then have no error or warning
    quest FILE faults=A,B   the same, but FILE must have exactly these codes
    quest FILE append       is added to the end of FILE, which is then checked
    quest FILE replace      takes the place of the declaration in FILE with the same first line
    yaml FILE               is written to FILE; a questdeck.yaml has its whole project checked
    po, svg, csv, twee FILE is written to FILE; so is ink FILE
    console                 each `$ questdeck ...` is run, and must print the lines below it
    pycon                   is run as a doctest
    python                  is executed, sharing its names with the page's other Python blocks
    sh, text                is not run: for installing, and for outlines that are not examples

In a console block, `...` stands for any text, a line that starts with `> ` is also typed in as
the player's answer, and `$ echo $?` prints the exit status of the command before it. Any other
kind of block fails the test.
"""

import doctest
import math
import os
import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

import questdeck
from questdeck.main import cli

ROOT = Path(__file__).parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("compiler/questdeck_compiler/check/explanations/*.md")),
]
# A check of these plays for seconds. Of several blocks in a row, all but the last are only
# compiled, unless `QUESTDECK_WHOLE` is set.
WHOLE_GAMES = ("first-game.md", "neverland.md", "ooo.md", "ruleset-guide.md")
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)
TERMINAL = {"COLUMNS": "80", "NO_COLOR": "1", "GITHUB_ACTIONS": None}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def write_and_check(body, name, *flags, proves=True):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    if "replace" in flags:
        declaration = rf"(?m)^{re.escape(body.splitlines()[0])}\n(?: .*\n)*"
        body, count = re.subn(declaration, lambda _, new=body: new, file.read_text("utf-8"))
        assert count == 1
    with file.open("a" if "append" in flags else "w", encoding="utf-8") as stream:
        stream.write(body)
    if not proves and not any("faults=" in flag for flag in flags):
        questdeck.load(file)
    elif file.suffix == ".quest" or file.name == "questdeck.yaml":
        expected = set(re.findall(r"[\w-]+", " ".join(flags).partition("faults=")[2]))
        faults = questdeck.check(file)
        assert {fault.code for fault in faults} == expected, [str(fault) for fault in faults]


def run_console(body):
    assert body.startswith("$ "), "A console block starts with a command."
    status = None
    for step in re.split(r"^\$ ", body, flags=re.M)[1:]:
        command, _, expected = step.partition("\n")
        if command == "echo $?":
            printed = str(status)
        else:
            printed, status = run_command(command, re.findall(r"^> (.*)$", expected, flags=re.M))
        pattern = ".*".join(map(re.escape, tidy(expected).split("...")))
        assert re.fullmatch(pattern, tidy(printed), flags=re.S), f"$ {command}\n{printed}"


def run_command(command, answers):
    program, *arguments = shlex.split(command)
    assert program == "questdeck", "Put other programs in an `sh` block."
    typed = "".join(f"{answer}\n" for answer in answers)
    result = CliRunner().invoke(cli, arguments, input=typed, env=TERMINAL, catch_exceptions=False)
    return result.output, result.exit_code


def tidy(output):
    return "\n".join(line.rstrip() for line in output.strip().split("\n"))


def run_doctest(body, names):
    test = doctest.DocTestParser().get_doctest(body, names, "example", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
    assert result.attempted and not result.failed
    names.update(test.globs)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # No progress bar, however slow the machine.
    monkeypatch.setattr("questdeck_workbench.console.progress._QUIET_SECONDS", math.inf)
    names = {}
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    is_quick = page.name in WHOLE_GAMES and not os.environ.get("QUESTDECK_WHOLE")
    for (heading, body), (after, _) in pairwise([*blocks, ("", "")]):
        match heading.split():
            case ["quest", name, *flags] if is_quick and after.startswith("quest"):
                write_and_check(body, name, *flags, proves=False)
            case ["quest" | "yaml" | "po" | "svg" | "csv" | "twee" | "ink", name, *flags]:
                write_and_check(body, name, *flags)
            case ["console"]:
                run_console(body)
            case ["pycon"]:
                run_doctest(body, names)
            case ["python"]:
                exec(body, names)
            case ["sh" | "text"]:
                pass
            case _:
                pytest.fail(f"Nothing runs a block marked `{heading}`:\n{body}")


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", file.read_text(encoding="utf-8"), flags=re.M)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"
