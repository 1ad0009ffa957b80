"""What differs on Windows, with the platform's name changed so that it runs anywhere."""

import io
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from colorama import ansitowin32
from openpyxl import Workbook

from questdeck_runtime.shell import shell_word
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.console.streams import prepare_streams


@pytest.fixture
def windows(monkeypatch):
    """Call it after a first run of the command, since libraries ask the platform when imported."""
    monkeypatch.delenv("MSYSTEM", raising=False)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    return lambda: monkeypatch.setattr(sys, "platform", "win32")


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("ferry.quest", "ferry.quest"),
        ("żółw.quest", "żółw.quest"),
        ("A,B", '"A,B"'),
        ("", '""'),
        ("my game\\Tom's.quest", '"my game\\Tom\'s.quest"'),
        ("my game\\", '"my game\\\\"'),
        ("cats & dogs.quest", '"cats & dogs.quest"'),
        ("$(more)`.quest", '"`$(more)``.quest"'),
        ("“so”.quest", '"`“so`”.quest"'),
        ('say "no"', '"say ""no"""'),
    ],
)
def test_words_are_quoted_for_powershell_and_command_prompt(windows, word, quoted):
    windows()
    assert shell_word(word) == quoted


def test_git_bash_gets_posix_quotes(windows, monkeypatch):
    windows()
    monkeypatch.setenv("MSYSTEM", "MINGW64")
    assert shell_word("$a b") == "'$a b'"


def test_the_command_under_a_finding_has_double_quotes(run, write, cave, windows):
    write("my game/a cave.quest", cave.read_text().replace("d6 >= 2", "2d6 > 2"))
    assert "play 'my game/a cave.quest'" in run("check 'my game'", status=1).stdout
    windows()
    command = 'questdeck play "my game/a cave.quest" --story cave --choices B --rolls "1,1"'
    assert command in run("check 'my game'", status=1).stdout


def test_pipes_are_utf_8(windows, monkeypatch):
    for name, data in (("stdin", "żółw".encode()), ("stdout", b""), ("stderr", b"")):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(data), "cp1252"))
    windows()
    prepare_streams()
    print(sys.stdin.read(), "港", end="", flush=True)
    assert sys.stdout.buffer.getvalue().decode() == "żółw 港"


class Console(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.mark.parametrize("is_old", [True, False])
@pytest.mark.parametrize("name", ["stdout", "stderr"])
def test_a_console_gets_colour_codes_only_if_it_knows_them(windows, monkeypatch, name, is_old):
    calls, learn_codes, console = Mock(), Mock(return_value=not is_old), Console(io.BytesIO())
    monkeypatch.setattr(ansitowin32, "os", SimpleNamespace(name="nt", environ={}))
    monkeypatch.setattr(ansitowin32, "winapi_test", lambda: True)
    monkeypatch.setattr(ansitowin32, "enable_vt_processing", learn_codes)
    monkeypatch.setattr(ansitowin32, "winterm", calls)
    for each in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, each, console if each == name else io.StringIO())
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    windows()
    prepare_streams()
    screen = Screen(getattr(sys, name))
    screen.say("Stuck", "error")
    screen.flush()
    shown = b"Stuck\n" if is_old else b"\x1b[31m\x1b[1mStuck\x1b[0m\n"
    assert console.buffer.getvalue() == shown
    assert learn_codes.called and calls.fore.called == is_old


def refuse(*_, **__):
    raise PermissionError(13, "Access is denied")


def test_an_output_that_is_open_elsewhere_is_named_and_kept(
    run, refused, ferry, windows, monkeypatch
):
    run("build -o game.json")
    before = Path("game.json").read_bytes()
    windows()
    monkeypatch.setattr(Path, "replace", refuse)
    assert "Cannot write game.json: it is open in another program" in refused("build -o game.json")
    assert Path("game.json").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "command", "status"),
    [
        ("cards.quest", "check", 2),
        ("questdeck.yaml", "check", 2),
        ("gems.csv", "check", 1),
        ("more.xlsx", "check", 1),
        ("ruby.svg", "check", 0),
        ("more.xlsx", "import more.xlsx -o - --kind gem", 2),
        ("tale.twee", "import tale.twee -o -", 2),
    ],
)
def test_an_input_that_is_open_elsewhere_is_named(
    run, write, windows, monkeypatch, name, command, status
):
    sheets = "".join(f"- {{file: {each}, kind: gem}}\n" for each in ("gems.csv", "more.xlsx"))
    write("questdeck.yaml", f"name: gems\nsources:\n{sheets}")
    write("cards.quest", 'kind gem\ngem ruby\n  art: "ruby.svg"\n')
    write("ruby.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>')
    write("gems.csv", "name\nOpal\n")
    write("tale.twee", ":: Start\nThe end.\n")
    book = Workbook()
    for row in ("name", "Jade"):
        book.active.append([row])
    book.save("more.xlsx")
    before = run(command).output
    windows()
    real_open = Path.open
    with monkeypatch.context() as lock:
        lock.setattr(
            Path, "open", lambda f, *a, **k: refuse() if f.name == name else real_open(f, *a, **k)
        )
        said = " ".join(run(command, status=status).output.split())
    assert re.search(rf"{name}[^:]*: it is open in another program, such as Excel", said)
    assert "Close it there, and try again." in said and "Copy the file" not in said
    assert run(command).output == before


def test_a_folder_of_output_with_an_open_file_is_named_and_kept(
    run, refused, write, windows, monkeypatch
):
    write("cards.quest", "kind gem\ngem ruby\n")
    run("export --to png -o out")
    before = {file: file.read_bytes() for file in Path("out").rglob("*.png")}
    windows()
    monkeypatch.setattr(Path, "rename", refuse)
    complaint = refused("export --to png -o out")
    assert re.match(r"error: out/\S+: it is open in another program", complaint)
    assert {file: file.read_bytes() for file in Path("out").rglob("*.png")} == before != {}


@pytest.mark.parametrize("name", ["prn", "CON", "Aux", "nul", "com1", "lpt9"])
def test_no_file_is_named_after_a_device(run, write, name):
    write("game/questdeck.yaml", f"name: {name}\n")
    write("game/s.quest", f"story {name}\n  chapter 1\n    end ended\n")
    for command in ("build game", "export game --to ink", "export game --to twee"):
        run(f"{command} -o out/")
    assert {each.name for each in Path("out").iterdir()} == {
        f"{name}~{ending}" for ending in (".json", ".ink", ".twee")
    }


@pytest.mark.parametrize("command", ["build -o {}.json", "build -o {}/game.json", "new {}"])
def test_a_device_that_the_user_names_is_refused(run, refused, ferry, windows, command):
    run(command.format("printer").replace("new ", "new build/"))
    windows()
    assert "Windows keeps the name `prn` for a device" in refused(command.format("prn"))
