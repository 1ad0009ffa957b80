"""Reading a text file from the disk."""

import os

import pytest

from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.source import UnreadableSource


def test_the_size_limit_is_exact(tmp_path):
    file = tmp_path / "a.quest"
    file.write_text("12345")
    assert read_file(file, "a.quest", "a.quest", limit=5).text == "12345"
    with pytest.raises(UnreadableSource, match="limit of 4 bytes"):
        read_file(file, "a.quest", "a.quest", limit=4)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.quest")
    with pytest.raises(UnreadableSource, match="not an ordinary file"):
        read_file(tmp_path / "a.quest", "a.quest", "a.quest")
