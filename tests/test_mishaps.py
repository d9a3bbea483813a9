"""Kills, full disks and closed pipes: the last good model loads, and no cut file looks whole."""

import errno
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from toy import QUICK, SENTENCE, TREE

import rnng
from rnng.storage import folder

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@contextmanager
def child(work):
    """A copy of this process, which has PyTorch loaded already. It is killed after the block."""
    if not (pid := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    try:
        yield pid
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def wait_for(condition, pid):
    while not condition():
        assert not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT), "it ended"
        time.sleep(0.001)


@contextmanager
def room_for(size):
    """The system refuses to make any file larger than this."""
    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)


@pytest.mark.parametrize("mishap", ["kill", "interrupt", "full disk"])
def test_a_save_cut_at_any_step_leaves_the_old_model_or_the_new(trained, tmp_path, mishap):
    new, outcomes = folder.load(trained("lstm")), []

    def save(out, fatal_step):
        steps = itertools.count()

        def cut(function):
            def call(*arguments):
                if next(steps) == fatal_step:
                    if mishap == "kill":
                        os._exit(0)
                    raise KeyboardInterrupt if mishap == "interrupt" else OSError(errno.ENOSPC)
                return function(*arguments)

            return call

        os.fsync, Path.replace = cut(os.fsync), cut(Path.replace)
        folder.save(new, out)

    for step in range(2 * len(folder.FILES) + 1):
        out = shutil.copytree(trained(), tmp_path / str(step))
        with child(lambda out=out, step=step: save(out, step)) as pid:
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        outcomes.append(rnng.load(out).info()["arch"])
        folder.save(new, out)
        assert {path.name for path in out.iterdir()} == set(folder.FILES)
    assert outcomes == ["stack-only"] * 6 + ["lstm"] * 5


def test_training_killed_at_random_moments_ends_with_the_same_model(toy, tmp_path):
    out, rng = tmp_path / "killed", random.Random(0)
    settings = QUICK | {"epochs": 16, "checkpoint_seconds": 0, "averaging": 1}

    def train(out):
        rnng.train(toy / "dev.mrg", dev=toy / "dev.mrg", out=out, resume=True, **settings)

    def epochs():
        path = out / folder.HISTORY
        return path.read_text().count("\n") if path.exists() else 0

    train(tmp_path / "whole")
    for _ in range(5):
        before = epochs()
        if before < 10:
            with child(lambda: train(out)) as pid:
                wait_for(lambda before=before: epochs() > before, pid)
                time.sleep(rng.uniform(0, 0.03))
            assert rnng.load(out).parse(SENTENCE).words()[0] == "the"
    train(out)
    killed, whole = ((place / folder.WEIGHTS).read_bytes() for place in (out, tmp_path / "whole"))
    assert killed == whole and epochs() == 16


def test_a_full_disk_stops_training_and_keeps_the_old_model(toy, trained, tmp_path, run):
    out = shutil.copytree(trained(), tmp_path / "model")
    arguments = "train", toy / "dev.mrg", "--out", out, "--size", "tiny", "--overwrite"
    with room_for(20_000):
        assert "free space" in run(*arguments, status=1).stderr
    assert str(rnng.load(out).parse(SENTENCE)) == TREE
    assert {path.name for path in out.iterdir()} == set(folder.FILES)


@pytest.fixture
def scoring(trained, tmp_path):
    """The arguments of a long run, whose output file already holds an earlier result."""
    (tmp_path / "text.txt").write_text(f"{SENTENCE}\n" * 20_000)
    (tmp_path / "out.tsv").write_text("earlier")
    return tmp_path / "text.txt", "--model", trained(), "--output", tmp_path / "out.tsv"


@pytest.mark.parametrize("command", ["parse", "surprisal"])
def test_killed_scoring_leaves_its_work_under_another_name(scoring, tmp_path, run, command):
    draft = tmp_path / "out.tsv.partial"
    with child(lambda: run(command, *scoring)) as pid:
        wait_for(lambda: draft.exists() and draft.stat().st_size > 200, pid)
        time.sleep(random.Random(command).uniform(0, 0.05))
    assert (tmp_path / "out.tsv").read_text() == "earlier" and "hungry" in draft.read_text()
    assert "also an input" in run(command, draft, *scoring[1:], status=1).stderr


@pytest.mark.parametrize("command", ["parse", "surprisal"])
def test_a_full_disk_stops_scoring_aloud(scoring, tmp_path, run, command):
    with room_for(1000):
        assert "free space" in run(command, *scoring, status=1).stderr
    assert (tmp_path / "out.tsv").read_text() == "earlier"


def test_an_output_keeps_its_link_and_its_permissions(trained, tmp_path, run):
    (real := tmp_path / "real.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    run("info", "--model", trained(), "--json", "--output", link)
    assert json.loads(real.read_text())["arch"] == "stack-only"
    (draft := tmp_path / "real.json.partial").write_text(TREE)
    assert "also an input" in run("trees", draft, "--output", link, status=1).stderr
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600


def test_a_closed_pipe_ends_the_run_quietly_and_not_as_a_success(scoring):
    command = [sys.executable, "-m", "rnng", "surprisal", *scoring[:3], "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"sentence_id")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1
