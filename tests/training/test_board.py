import json
import sys

import pytest
from toy import QUICK

import rnng
from rnng.training.objective import Learner


def test_a_resumed_run_logs_each_step_once(toy, tmp_path, monkeypatch):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    places = {"out": tmp_path / "model", "dev": toy / "dev.mrg", "tensorboard": tmp_path / "logs"}
    learn, steps = Learner.learn, iter(range(99))

    def interrupted(*arguments):
        if next(steps) == 3:  # a step after the last checkpoint
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(Learner, "learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rnng.train(toy / "dev.mrg", **places, **QUICK)
    rnng.train(toy / "dev.mrg", **places, resume=True)

    logs = events.EventAccumulator(str(tmp_path / "logs")).Reload()
    assert [event.step for event in logs.Scalars("batch/loss")] == [1, 2, 3, 4, 5, 6]
    history = map(json.loads, (tmp_path / "model" / "history.jsonl").read_text().splitlines())
    expected = [epoch["dev_loss"] for epoch in history]
    assert [event.value for event in logs.Scalars("epoch/dev_loss")] == pytest.approx(expected)


def test_a_missing_extra_is_named_before_any_work(toy, tmp_path, monkeypatch, run):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    arguments = "--out", tmp_path / "model", "--tensorboard", tmp_path / "logs"
    assert "`tensorboard` extra" in run("train", toy / "dev.mrg", *arguments, status=1).stderr
    assert not list(tmp_path.iterdir())
