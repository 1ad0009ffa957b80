"""The learned bot at the table."""

import threading

import pytest
from rulesets import MARKET

from questdeck_runtime.errors import PlayError
from questdeck_runtime.learning import training
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.worker import Worker


def test_the_table_answers_while_the_bot_trains_and_then_the_bot_plays(tmp_path, monkeypatch):
    may_train, has_played, train = threading.Event(), threading.Event(), training.train

    def held_back(plan, workers, report, **_):
        assert may_train.wait(60)
        return train(plan, workers._replace(jobs=1), report, games=12)

    monkeypatch.setattr(training, "train", held_back)
    (tmp_path / "market.quest").write_text(MARKET)
    worker = Worker([str(tmp_path)], m.Setup(seats=("learned", "person"), seed=1))
    table = worker.table
    worker.listeners.add(lambda: table.playing.state.seat == 1 and has_played.set())
    worker.start()
    try:
        with pytest.raises(PlayError, match="still training"):
            worker.ask(lambda: table.direct_bots(m.Bots("step"))).result()
        assert table.playing.position == 0
        may_train.set()
        assert has_played.wait(60)
        assert table.notice.text == "The learned bot is ready, after 12 games of training."
    finally:
        worker.stop()


def test_a_training_that_failed_is_tried_again_when_the_bots_are_set_going(tmp_path, monkeypatch):
    has_failed, has_played, train = threading.Event(), threading.Event(), training.train

    def failing_once(plan, workers, report, **_):
        if not has_failed.is_set():
            raise PlayError("A worker was stopped.")
        return train(plan, workers._replace(jobs=1), report, games=12)

    monkeypatch.setattr(training, "train", failing_once)
    (tmp_path / "market.quest").write_text(MARKET)
    worker = Worker([str(tmp_path)], m.Setup(seats=("learned", "person"), seed=1))
    table = worker.table
    worker.listeners.add(lambda: table.paused and has_failed.set())
    worker.listeners.add(lambda: table.playing.state.seat == 1 and has_played.set())
    worker.start()
    try:
        assert has_failed.wait(60)
        assert "could not be trained" in table.notice.text
        worker.ask(lambda: table.direct_bots(m.Bots("play"))).result()
        assert has_played.wait(60)
    finally:
        worker.stop()
