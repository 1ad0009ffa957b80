"""A few seeded inputs for each reader, and proof that the fuzzer can find each sort of fault."""

from itertools import islice

import pytest
from tests.fuzz import running
from tests.fuzz.judging import Reader
from tests.fuzz.running import READERS, trial, trials

from questdeck_compiler.project.sheets import delimited

SLOW = {
    "ruleset": 10,
    "save": 10,
    "old-save": 10,
    "graph": 20,
    "xlsx": 10,
    "po": 10,
    "twee": 10,
    "html": 10,
    "ink": 15,
}


@pytest.mark.parametrize("name", READERS)
def test_damaged_input_is_refused_or_read_rightly(name, tmp_path):
    for tried in islice(trials(READERS[name], 1, tmp_path), SLOW.get(name, 30)):
        assert not tried.fault, f"{tried.data!r:.2000}\n{tried.details}"


@pytest.mark.parametrize("name", [name for name in READERS if name not in ("story", "save")])
def test_a_seed_is_sound_before_it_is_damaged(name, tmp_path):
    seed = READERS[name].seeds()[0]
    assert trial(READERS[name], seed, tmp_path) == (seed, "", "", "")


def test_a_crash_and_a_hang_are_found(tmp_path, monkeypatch):
    def spin(*_):
        while True:
            pass

    monkeypatch.setattr(running, "HANG_SECONDS", 0.02)
    assert trial(Reader(list, spin), b"", tmp_path).fault.startswith("Hang")
    assert trial(Reader(list, lambda data, _: data[0]), b"", tmp_path).fault.startswith("Index")


def test_a_misread_cell_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "tidy", lambda text: text.replace("red", "rod"))
    assert trial(READERS["csv"], b"name,colour\nRope,red\n", tmp_path).fault == "Each cell is kept"
