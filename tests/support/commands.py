"""Fixtures for tests that run commands, each in an empty folder. A conftest.py imports them."""

import shlex
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from questdeck.main import cli

FERRY = """\
story ferry "The Last Ferry"
  flag ticket
  counter coins from 0 to 3 = 2

  chapter 1 "The Quay"
    > The last ferry of the night rocks against the quay, and its captain has already begun
    > to coil the ropes. You have {coins} coins.
    option "Buy a ticket"
      coins -= 1
      set ticket
    option "Keep your money"
    goto 2

  chapter 2 "The Gangway"
    option "Show your ticket" if ticket
      end completed
    option "Jump"
      check d6 >= 5
        success
          end completed
        failure
          end failed
"""

CAVE = """\
story cave
  chapter mouth
    option "Leave"
      end ended
    option "Climb down"
      check d6 >= 2
        success
          end completed
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    def run(command, answers="", status=0):
        result = CliRunner().invoke(cli, shlex.split(command), answers, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def refused(run):
    """Run a command that cannot run, and give its one line of complaint."""

    def refused(command):
        result = run(command, status=2)
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        return line

    return refused


@pytest.fixture
def write():
    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def ferry(write):
    """A story with no faults."""
    return write("ferry.quest", FERRY)


@pytest.fixture
def cave(write):
    """A story with a dead end, behind a choice and a roll."""
    return write("cave.quest", CAVE)


@pytest.fixture
def lost(write):
    """A story with a misspelt label."""
    text = "story lost\n  chapter 1\n    goto harbor\n  chapter harbour\n    end ended\n"
    return write("lost.quest", text)
