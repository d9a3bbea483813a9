"""Two processes that work together: under torchrun, or sooner, in the environment that it gives."""

import multiprocessing
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import torch

import rnng
from rnng.cli import main
from rnng.runtime.parallel import joined
from rnng.training.objective import Learner

HOST, SECONDS = "127.0.0.1", 200
LOCAL = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
LOCAL["CUDA_VISIBLE_DEVICES"] = ""


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return str(probe.getsockname()[1])


def torchrun(*arguments, program=("-m", "rnng")):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launcher += ["--master-addr", HOST, "--master-port", free_port(), *map(str, program)]
    subprocess.check_call(
        [*launcher, *map(str, arguments)], env=os.environ | LOCAL, timeout=SECONDS
    )


@contextmanager
def forked(work, *arguments):
    """They are copies of one server, which imports once. Both are killed after the block."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["rnng.training.run", "transformers.modeling_utils"])
    place = {"MASTER_ADDR": HOST, "MASTER_PORT": free_port(), "TORCHELASTIC_RUN_ID": "test"}
    members = [
        context.Process(target=_member, args=(rank, place, work, arguments)) for rank in (0, 1)
    ]
    for member in members:
        member.start()
    try:
        yield members
    finally:
        for member in members:
            member.kill()
        for member in members:
            member.join()


def finish(work, *arguments):
    with forked(work, *arguments) as members:
        for member in members:
            member.join(SECONDS)
            assert member.exitcode == 0


def _member(rank, place, work, arguments):
    os.environ.update(LOCAL | place, RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2")
    work(*arguments)


def command(*arguments):
    main(list(map(str, arguments)))


def printed(folder, *arguments):
    """All that the two write to standard output when they run the command."""
    finish(_print_into, folder / "printed", *arguments)
    return (folder / "printed").read_text("utf-8")


def _print_into(path, *arguments):
    os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    command(*arguments)


def gradients(model_folder, treebank, team):
    """For a batch that does not divide evenly, and for one too small to share."""
    bundle = rnng.load(model_folder, device="cpu")._model.bundle.double().requires_grad_()
    learner, results = Learner(bundle, team), []
    for size in 7, 1:
        nats = learner.differentiate(rnng.read_trees(treebank)[:size])["nats"]
        results.append((nats, [parameter.grad.clone() for parameter in bundle.parameters()]))
    return results


def save_gradients(model_folder, treebank, out):
    with joined() as team:
        torch.save(gradients(model_folder, treebank, team), out / f"{team.rank}.pt")
