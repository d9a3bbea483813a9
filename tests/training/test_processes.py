"""Training and scoring by two processes on this machine."""

import json
import pickle
import time

import numpy as np
import pytest
import torch
from tiny import tiny_bundle
from training.teams import command, finish, forked, gradients, printed, save_gradients, torchrun

from rnng.layers.activation import ACTIVATIONS
from rnng.runtime.parallel import ALONE


def test_gradients_equal_those_of_one_process_on_the_joint_batch(trained, toy, tmp_path):
    inputs = trained("full"), toy / "dev.mrg"
    finish(save_gradients, *inputs, tmp_path)
    expected = gradients(*inputs, ALONE)
    for rank in 0, 1:
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), expected)


LETS_GO = """
import sys, weakref
import rnng
from rnng.runtime.parallel import joined
from torch import distributed

with joined():
    group = weakref.ref(distributed.group.WORLD)
    rnng.train(sys.argv[1], out=sys.argv[2], size="tiny", epochs=1)
assert group() is None
"""


def test_no_process_group_is_left_whose_threads_could_abort_the_exit(toy, tmp_path):
    (script := tmp_path / "train.py").write_text(LETS_GO)
    torchrun(toy / "dev.mrg", tmp_path / "out", program=[script])
    assert (tmp_path / "out" / "config.json").exists()


def test_a_killed_run_resumes_to_the_same_model(toy, tmp_path):
    (tmp_path / "often.toml").write_text("checkpoint_seconds = 0")
    arguments = ["train", toy / "train.mrg", "--size", "tiny", "--epochs", 6]
    arguments += ["--config", tmp_path / "often.toml", "--out"]
    finish(command, *arguments, tmp_path / "whole")
    with forked(command, *arguments, tmp_path / "killed") as members:
        while not (tmp_path / "killed" / "config.json").exists():
            assert all(member.is_alive() for member in members)
            time.sleep(0.005)
    assert (tmp_path / "killed" / "checkpoint.safetensors").exists()
    torchrun(*arguments, tmp_path / "killed", "--resume")
    whole, killed = (tmp_path / name / "model.safetensors" for name in ("whole", "killed"))
    assert whole.read_bytes() == killed.read_bytes()


@pytest.mark.parametrize("name", ["parse", "surprisal"])
def test_processes_share_the_input_and_write_one_ordered_output(trained, toy, run, tmp_path, name):
    arguments = [name, toy / "dev.mrg", "--input", "trees", "--model", trained(), "--beam", 10]
    arguments += ["--batch-size", 1]  # so that every sum is taken in the same order
    assert printed(tmp_path, *arguments) == run(*arguments).stdout


def test_processes_share_the_windows_of_a_text(saved_backbone, toy, run, tmp_path):
    arguments = ["surprisal", toy / "train.mrg", "--input", "trees", "--model", saved_backbone()]
    arguments += ["--context", "text", "--json", "--states"]
    shared = json.loads(printed(tmp_path, *arguments, tmp_path / "shared.npy"))
    alone = json.loads(run(*arguments, tmp_path / "alone.npy").stdout)
    assert shared["rows"] == [pytest.approx(row, abs=1e-4) for row in alone["rows"]]
    states = np.load(tmp_path / "shared.npy"), np.load(tmp_path / "alone.npy")
    np.testing.assert_allclose(*states, atol=1e-4, equal_nan=False)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_model_can_be_sent_to_another_process(activation):
    bundle = tiny_bundle("full", activation=activation)
    torch.testing.assert_close(pickle.loads(pickle.dumps(bundle)).state_dict(), bundle.state_dict())
