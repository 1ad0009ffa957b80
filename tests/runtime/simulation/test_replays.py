import json
from pathlib import Path

FAULTY = "    move card to discards\n    your points = 1 divided by card's worth rounded up"


def replayed(run, fault, status=0):
    return run(
        fault["replays"][0]["command"].removeprefix("questdeck ") + " --format json", "", status
    )


def test_a_failed_game_opens_at_its_fault(simulate, duel, run):
    duel("    move card to discards", FAULTY)
    found = simulate("--bot random --games 20 --max-replays 3 --set giant.might=1", status=1)
    (fault,) = found["faults"]
    assert 3 < fault["games"] == found["failed"] == 20 - found["finished"]
    assert "divided" in Path(fault["file"]).read_text().split("\n")[fault["line"] - 1]
    assert f"duel.quest:{fault['line']}: {fault['message']}" in replayed(run, fault, 2).stderr
    before = json.loads(run(f"play --load {fault['replays'][0]['file']} --format json").stdout)
    assert [each["text"] for each in before["options"]] == ["Play", "Discard"]
    assert len(list(Path("replays").iterdir())) == 6  # Three of each version.


def test_a_fault_before_the_first_decision_has_a_replay_too(simulate, duel, run):
    duel("  move spare to box", "  let x = 1 divided by (rounds - 5) rounded up")
    (fault,) = simulate("--games 2 --set rounds=5", status=1)["faults"]
    assert fault["message"] in replayed(run, fault, 2).stderr


def test_a_stalled_game_opens_where_it_was_cut_off(simulate, run):
    found = simulate("--games 3 --max-turns 4")
    assert (found["stalled"], found["finished"], found["length"]) == (3, 0, None)
    assert len(found["faults"][0]["replays"]) == 3
    position = json.loads(replayed(run, found["faults"][0]).stdout)
    assert (position["status"], position["turns"]) == ("waiting", 5)
    assert "3 stalled: Play was" in run("simulate duel --jobs 1 --games 3 --max-turns 4").stdout


def test_a_stuck_story_opens_at_its_dead_end(simulate, cave, run):
    found = simulate("--games 60 --max-replays 1", status=1, path=cave)
    assert found["stuck"] > 0
    assert json.loads(replayed(run, found["faults"][0]).stdout)["stuck"] == "dead-end"


def test_nothing_is_written_when_every_game_finishes(simulate):
    assert simulate("--games 5")["faults"] == []
    assert not Path("replays").exists()


def test_results_outlast_a_folder_that_cannot_be_made(run, duel):
    result = run("simulate duel --jobs 1 --games 2 --max-turns 1 --replays duel/duel.quest/x")
    assert "2 stalled" in result.stdout and "Name another folder" in result.stderr
