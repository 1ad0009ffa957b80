"""The command as a whole, mostly as a real process: streams, signals and what it imports."""

import io
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from questdeck_workbench.console.screen import Screen

QUESTDECK = [sys.executable, "-m", "questdeck"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def read_until(stream, wanted):
    seen = b""
    while wanted not in seen:
        chunk = os.read(stream.fileno(), 4096)
        assert chunk, seen
        seen += chunk


def test_help(run, snapshot):
    assert run("--help").stdout == snapshot


def test_version(run):
    assert run("--version").stdout == f"questdeck {version('questdeck')}\n"


def test_a_misspelt_command_gets_a_suggestion(run):
    assert "Did you mean `check`?" in run("chek", status=2).stderr


def test_a_crash_is_not_mistaken_for_a_fault_in_content(refused, monkeypatch):
    monkeypatch.delenv("QUESTDECK_DEBUG")
    monkeypatch.setattr("questdeck.commands.check.check_files", lambda *_, **__: 1 / 0)
    assert "Questdeck itself went wrong (ZeroDivisionError" in refused("check")


def test_check_imports_nothing_heavy(ferry):
    command = [sys.executable, "-X", "importtime", *QUESTDECK[1:], "check", ferry]
    timings = subprocess.run(command, text=True, check=True, **PIPES).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in timings}
    assert "questdeck_compiler.check.report" in imported
    assert not imported & {"rich", "networkx", "jsonschema", "ruamel", "rapidfuzz", "wcwidth"}


def test_a_closed_pipe_is_quiet(cave):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*QUESTDECK, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_is_quiet_and_keeps_the_save(run, ferry):
    with subprocess.Popen(
        [*QUESTDECK, "play", ferry, "--choices", "A", "--save", "s.json"],
        stdin=subprocess.PIPE,
        # A test run in the background starts with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **PIPES,
    ) as game:
        read_until(game.stdout, b"\n> ")
        game.send_signal(signal.SIGINT)
        assert (game.wait(30), game.stderr.read()) == (130, b"")
    assert '"chapter": "2"' in run("play --load s.json --format json").stdout


@pytest.mark.parametrize("module", ["typing", "click", "msgspec", "questdeck_compiler.load"])
@pytest.mark.parametrize("error", ["KeyboardInterrupt", "RuntimeError from KeyboardInterrupt()"])
def test_ctrl_c_during_an_import_is_quiet(ferry, module, error):
    code = f"""if True:
        import sys
        class Interrupter:
            def find_spec(self, name, *_):
                if name == {module!r}:
                    raise {error}
        sys.modules.pop({module!r}, None)
        sys.meta_path.insert(0, Interrupter())
        from questdeck.__main__ import start
        start()
    """
    done = subprocess.run([sys.executable, "-c", code, "build"], **PIPES)
    assert (done.returncode, done.stderr) == (130, b"")


def test_at_a_terminal_an_ending_can_be_undone(ferry):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"A\nB\nundo\nA\n\n")
    command = [*QUESTDECK, "play", ferry, "--rolls", "1"]
    done = subprocess.run(command, stdin=terminal, text=True, check=True, timeout=30, **PIPES)
    os.close(keyboard)
    os.close(terminal)
    assert done.stdout.index("you failed") < done.stdout.index("you completed")


def test_an_ascii_locale_shows_escapes(write):
    write(
        "port.quest", 'story port\n  chapter 1\n    > Café 港\n    option "Go"\n      end ended\n'
    )
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*QUESTDECK, "play", "port.quest"]
    done = subprocess.run(command, input=b"\xff\nA\n", env=ascii_only, check=True, **PIPES)
    assert rb"Caf\xe9 \u6e2f" in done.stdout
    assert b"The end" in done.stdout


@pytest.mark.parametrize("command", ["check", "play .", "odds", "play . --format json"])
def test_control_characters_never_reach_the_terminal(write, command):
    bell = "ring \x1b[2J\x07\x9b"
    story = f'story s "{bell}"\n  chapter 1 "{bell}"\n    > {bell}\n    option "{bell}"\n'
    write("s.quest", story)
    done = subprocess.run([*QUESTDECK, *command.split()], input=b"A\n", **PIPES)
    output = (done.stdout + done.stderr).decode()
    assert "ring" in output
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize(("no_color", "painted"), [("", "\x1b[31m\x1b[1mx\x1b[0m"), ("1", "x")])
def test_a_terminal_gets_colour_unless_asked_not_to(monkeypatch, no_color, painted):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    assert Screen(terminal).paint("x", "error") == painted
