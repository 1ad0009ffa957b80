import subprocess

import pytest


def real(found):
    return {d["id"]: d["change"] for d in found["comparison"]["differences"] if d["significant"]}


def git(*words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


@pytest.fixture
def committed(duel):
    git("init")
    git("commit", "--allow-empty", "-m", "Nothing")
    git("add", ".")
    git("commit", "-m", "Duel")


def test_a_change_that_matters_is_told_from_noise(simulate):
    found = simulate("--set giant.might=-2")
    assert real(found)["giant"] < -0.3
    assert not {"seat-1", "seat-2", "seat-3", "length"} & real(found).keys()
    assert found["comparison"]["before"]["wins"] == simulate()["wins"] != found["wins"]


def test_a_change_that_does_nothing_changes_no_game(simulate):
    differences = simulate("--set ace.lucky=yes")["comparison"]["differences"]
    assert len(differences) == 8
    assert {(each["change"], each["p"]) for each in differences} == {(0, 1)}


def test_another_shuffle_alone_is_noise(simulate):
    found = simulate("--set dud.copies=10")
    assert any(each["change"] for each in found["comparison"]["differences"])
    assert not real(found)


def test_a_changed_card_gives_the_games_that_editing_it_would(simulate, duel):
    changed = simulate("--set ace.worth=2")
    duel("worth: 20", "worth: 2")
    assert simulate()["cards"] == changed["cards"]


def test_an_earlier_commit_is_compared(simulate, duel, committed, run):
    duel("number = 2", "number = 3")
    found = simulate("--games 30 --compare HEAD")
    assert real(found) == {"length": 3}
    assert found["comparison"]["before"]["length"]["mean"] == 6
    shown = run("simulate duel --jobs 1 --games 30 --compare HEAD").stdout
    assert "1 of 8 differences is more than noise." in shown


def test_a_character_that_is_new_is_left_out_of_the_differences(simulate, duel, committed):
    duel('fighter thief "Thief"', 'fighter witch "Witch"')
    found = simulate("--games 20 --compare HEAD")
    assert "witch" in found["wins"] and "thief" in found["comparison"]["before"]["wins"]
    assert not {"witch", "thief"} & {each["id"] for each in found["comparison"]["differences"]}


def test_a_version_that_cannot_be_played_is_named(refused, duel, committed):
    assert "did not exist at `HEAD~1`" in refused("simulate duel --compare HEAD~1")
    duel("2 to 3", "2 to 4")
    assert "The version at `HEAD` cannot be played" in refused("simulate duel --compare HEAD")
