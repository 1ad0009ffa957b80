"""Where `check` keeps its results, and how it does without."""

import os
from pathlib import Path

import pytest

from questdeck_compiler.cache import digests, store
from questdeck_compiler.cache.results import Codec, Results


@pytest.fixture
def folder(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.delenv(store.SWITCH)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: home / name)
    return home / "questdeck" / "checks"


@pytest.fixture
def check(run, cave):
    cold = run("check --no-cache", status=1).output

    def check(options=""):
        assert run(f"check {options}", status=1).output == cold

    return check


def test_results_are_kept_outside_the_project_and_written_once(folder, check):
    check()
    (file,) = folder.iterdir()
    written = file.stat().st_ino
    check()
    assert file.stat().st_ino == written
    assert [each.name for each in Path().iterdir()] == ["cave.quest"]


def test_it_can_be_turned_off(folder, check, monkeypatch):
    check("--no-cache")
    monkeypatch.setenv(store.SWITCH, "1")
    check()
    assert not folder.exists()


def test_a_folder_inside_the_project_is_not_used(folder, check, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: Path.cwd() / ".cache" / name)
    check()
    assert not Path(".cache/questdeck/checks").exists()


def test_a_folder_that_cannot_be_written(folder, check):
    folder.parent.mkdir(exist_ok=True)
    folder.write_text("In the way.")
    check()
    check()


def test_an_altered_result_is_not_believed(folder, check):
    check()
    (file,) = folder.iterdir()
    sound = file.read_bytes()
    assert b"dead-end" in sound
    file.write_bytes(sound.replace(b"dead-end", b"live-end"))
    check()
    assert file.read_bytes() == sound


def test_another_version_starts_afresh(folder, check, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(digests, "of_program", lambda: "older")
        older.setattr("questdeck_compiler.analysis.checks.proofs.dead_ends", lambda *_: ())
        with pytest.raises(AssertionError):
            check()
    assert list(folder.iterdir())
    check()


def test_the_version_covers_every_file_of_a_package(write):
    write("package/inner/tables.json", "1")
    before = digests.of_parts(*digests.code_in("package"))
    write("package/inner/tables.json", "2")
    assert digests.of_parts(*digests.code_in("package")) != before


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 2), ("MOST_BYTES", 25_000)])
def test_the_oldest_files_make_room(folder, check, monkeypatch, limit, value):
    monkeypatch.setattr(store, limit, value)
    folder.mkdir(parents=True)
    for age, name in enumerate(["oldest", "older"]):
        (folder / name).write_bytes(bytes(15_000))
        os.utime(folder / name, (age, age))
    check()
    assert [each.name for each in folder.glob("old*")] == ["older"]
    assert len(list(folder.iterdir())) == 2


def test_a_long_run_of_edits_does_not_pile_up():
    results, form = Results(), Codec(int)
    results.put("steady", form, 0)
    for edit in range(1000):
        assert results.get("steady", form) == 0
        results.put(str(edit), form, edit)
        results.evict_unused()
    assert len(results) < 250
    assert results.get("998", form) == 998
    assert list(results.encoded(8)) == ["steady"]


def test_large_projects_share_it_across_processes(folder, run, write, cave):
    for name in "ab":
        write(f"{name}/questdeck.yaml", "")
        write(f"{name}/cave.quest", cave.read_text() + f"# {'long ' * 11_000}\n")
    outputs = {run(f"check a b {each}", status=1).output for each in ("--no-cache", "", "")}
    assert len(outputs) == 1
    assert len(list(folder.iterdir())) == 2
