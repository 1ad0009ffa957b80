import json
import os
import pickle
import signal
import socket
import subprocess
import sys

import pytest

from questdeck_compiler.load import open_paths
from questdeck_runtime.simulation import batches, cluster, workers
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers


@pytest.fixture
def plan(duel):
    """Of two versions, in the second of which every game stalls."""
    graphs = [open_paths(["duel"]).graph]
    duel("number = 2", "number = 3")
    return Plan(
        graphs=(*graphs, open_paths(["duel"]).graph),
        mission=None,
        story=None,
        players=2,
        settings={},
        bots=("random", "greedy"),
        seed=1,
        max_turns=4,
        max_replays=3,
    )


def contents(totals):
    return totals.games, totals.paired, [(t.counts, t.examples) for t in totals.tallies]


def test_any_number_of_workers_prints_the_same(duel):
    def printed(jobs):
        options = f"duel --games 90 --set ace.worth=1 --format json --jobs {jobs}".split()
        command = [sys.executable, "-m", "questdeck", "simulate", *options]
        return subprocess.run(command, capture_output=True, check=True).stdout

    assert printed(1) == printed(3)


def test_batches_add_up_in_any_order(plan):
    packed = batches.pack(plan)
    whole = batches.play_batch(packed, range(30))
    merged = batches.play_batch(packed, range(20, 30))
    for numbers in (range(1, 20), range(1)):
        merged.merge(batches.play_batch(packed, numbers))
    assert contents(merged) == contents(whole)


def test_what_is_kept_does_not_grow_with_the_games(plan):
    few, many = (len(pickle.dumps(workers.run(plan, n, int, Workers(1)))) for n in (60, 600))
    assert many < few * 1.1


def test_a_worker_builds_its_machines_once(plan, monkeypatch):
    built, table = [], batches.GameRunner
    monkeypatch.setattr(batches, "GameRunner", lambda *given: built.append(1) or table(*given))
    monkeypatch.setattr(batches._per_thread, "packed", None, raising=False)
    reports = []
    workers.run(plan, 40, reports.append, Workers(1))
    assert len(reports) > 2 == len(built)


@pytest.mark.skipif(os.name != "posix", reason="It signals a process group, as a terminal does.")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_reports_the_games_that_have_finished(duel, jobs):
    options = f"duel --games 1000000000 --format json --jobs {jobs}".split()
    with subprocess.Popen(
        [sys.executable, "-m", "questdeck", "simulate", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline().startswith("Playing: ")
            os.killpg(process.pid, signal.SIGINT)
            printed, complaints = process.communicate(timeout=60)
        finally:
            process.kill()
    found = json.loads(printed)
    assert process.returncode == 130 and found["interrupted"]
    assert 0 < found["games"] == found["finished"] == found["seats"][0]["games"]
    assert all(line.startswith("Playing: ") for line in complaints.splitlines())


def local_cluster(size):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=size,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    )


def test_a_cluster_that_loses_a_worker_gives_the_same_results(plan):
    with local_cluster(2) as local:
        victims = [local.workers[0]]

        def report(done):
            if 40 < done < 300 and victims:
                os.kill(victims.pop().pid, getattr(signal, "SIGKILL", signal.SIGTERM))

        totals = workers.run(plan, 600, report, Workers(None, local.scheduler_address))
    assert not victims
    assert contents(totals) == contents(workers.run(plan, 600, int, Workers(1)))


def test_a_cluster_without_workers_or_a_scheduler_is_explained(refused, duel, monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT_SECONDS", 1)
    with local_cluster(0) as local:
        command = f"simulate duel --scheduler {local.scheduler_address}"
        assert "has no workers" in refused(command)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        command = f"simulate duel --scheduler 127.0.0.1:{silent.getsockname()[1]}"
        assert "No Dask scheduler answers" in refused(command)


def test_without_dask_the_extra_is_named(refused, duel, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "questdeck[dask]" in refused("simulate duel --scheduler unused")
