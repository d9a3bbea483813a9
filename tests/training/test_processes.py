"""Two processes on this machine, started by torchrun."""

import json
import os
import pickle
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import torch
from tiny import tiny_bundle
from training import gradients_of_team

from rnng.layers.activation import ACTIVATIONS
from rnng.runtime.parallel import ALONE


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    address = ["--master-addr", "127.0.0.1", "--master-port", str(port)]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    return subprocess.Popen(
        [*launcher, *address, *map(str, arguments)],
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": ""},
        stdout=subprocess.PIPE,
        text=True,
    )


def output_of(*arguments):
    with torchrun(*arguments) as process:
        output, _ = process.communicate(timeout=200)
    assert process.returncode == 0
    return output


def test_gradients_equal_those_of_one_process_on_the_joint_batch(trained, toy, tmp_path):
    inputs = trained("full"), toy / "dev.mrg"
    output_of(gradients_of_team.__file__, *inputs, tmp_path)
    expected = gradients_of_team.gradients(*inputs, ALONE)
    for rank in 0, 1:
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), expected)


def test_a_killed_run_resumes_to_the_same_model(toy, tmp_path):
    (tmp_path / "often.toml").write_text("checkpoint_seconds = 0")
    command = ["-m", "rnng", "train", toy / "train.mrg", "--size", "tiny", "--epochs", 6]
    command += ["--config", tmp_path / "often.toml", "--out"]
    output_of(*command, tmp_path / "whole")
    with torchrun(*command, tmp_path / "killed") as launcher:
        while not (tmp_path / "killed" / "config.json").exists():
            assert launcher.poll() is None
            time.sleep(0.005)
        for process in [*psutil.Process(launcher.pid).children(), launcher]:
            process.kill()
    assert (tmp_path / "killed" / "checkpoint.safetensors").exists()
    output_of(*command, tmp_path / "killed", "--resume")
    whole, killed = (tmp_path / name / "model.safetensors" for name in ("whole", "killed"))
    assert whole.read_bytes() == killed.read_bytes()


@pytest.mark.parametrize("command", ["parse", "surprisal"])
def test_processes_share_the_input_and_write_one_ordered_output(trained, toy, run, command):
    arguments = [command, toy / "dev.mrg", "--input", "trees", "--model", trained(), "--beam", 10]
    arguments += ["--batch-size", 1]  # so that every sum is taken in the same order
    assert output_of("-m", "rnng", *arguments) == run(*arguments).stdout


def test_processes_share_the_windows_of_a_text(saved_backbone, toy, run, tmp_path):
    arguments = ["surprisal", toy / "train.mrg", "--input", "trees", "--model", saved_backbone()]
    arguments += ["--context", "text", "--json", "--states"]
    shared = json.loads(output_of("-m", "rnng", *arguments, tmp_path / "shared.npy"))
    alone = json.loads(run(*arguments, tmp_path / "alone.npy").stdout)
    assert shared["rows"] == [pytest.approx(row, abs=1e-4) for row in alone["rows"]]
    states = np.load(tmp_path / "shared.npy"), np.load(tmp_path / "alone.npy")
    np.testing.assert_allclose(*states, atol=1e-4, equal_nan=False)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_model_can_be_sent_to_another_process(activation):
    bundle = tiny_bundle("full", activation=activation)
    torch.testing.assert_close(pickle.loads(pickle.dumps(bundle)).state_dict(), bundle.state_dict())
