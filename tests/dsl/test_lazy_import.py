"""Lark is loaded only by a command that has a file to parse."""

import os
import subprocess
import sys

import pytest

STORY = 'story s\n  chapter 1\n    option "Go"\n      end completed\n'


@pytest.fixture
def imports_lark(tmp_path):
    folder, home = tmp_path / "game", str(tmp_path / "home")
    folder.mkdir()
    (folder / "s.quest").write_text(STORY)
    environment = os.environ | {"QUESTDECK_NO_CACHE": "", "XDG_CACHE_HOME": home, "HOME": home}

    def run(arguments):
        command = [sys.executable, "-X", "importtime", "-m", "questdeck", *arguments.split()]
        done = subprocess.run(
            command, cwd=folder, env=environment, input="", text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout
        return "lark" in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

    return run


def test_a_cached_check_does_without_lark(imports_lark):
    assert imports_lark("check s.quest")
    assert not imports_lark("check s.quest")


def test_a_built_graph_plays_without_lark(imports_lark):
    assert imports_lark("build s.quest --out s.json")
    assert not imports_lark("play s.json --choices A")
