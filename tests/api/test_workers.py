"""Each case runs in a process of its own, because the test runner's threads forbid a fork."""

import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PRELUDE = """
import os, sys, threading, time, torch, rnng
from rnng.runtime.workers import can_fork, side_by_side
torch.set_num_threads(2)
torch.ones(1000, 1000).exp()  # so that OpenMP has started its threads
"""


def start(code, *arguments):
    command = [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def lines_of(code, *arguments):
    return start(code, *arguments).communicate(timeout=120)[0].splitlines()


def test_processes_and_threads_give_what_one_worker_gives(trained, toy):
    code = """
    forks = []
    os.register_at_fork(after_in_parent=lambda: forks.append(1))
    model = rnng.load(sys.argv[1], device="cpu")
    sentences = [tree.words() for tree in rnng.read_trees(sys.argv[2])[:30]]

    def score():
        forks.clear()
        rows = model.surprisal(sentences, measures=["opened"], beam=100, batch_size=8)
        return [(row["token"], row["opened"]) for row in rows], [row["surprisal"] for row in rows]

    torch.set_num_threads(1)
    rows, values = score()
    torch.set_num_threads(2)
    for _ in range(2):
        found = score()
        close = max(abs(ours - theirs) for ours, theirs in zip(found[1], values)) < 1e-3
        print(found[0] == rows, close, bool(forks), torch.get_num_threads())
        threading.Thread(target=time.sleep, args=[999], daemon=True).start()
    """
    found = lines_of(code, trained("full"), toy / "train.mrg")
    assert found == ["True True True 2", "True True False 2"]


def test_a_workers_error_or_death_is_the_callers_error():
    code = """
    def refuse(job):
        raise rnng.RnngError("Too long.")

    for work in refuse, lambda job: os.kill(os.getpid(), 9):
        try:
            side_by_side(work, [1, 2, 3], 2, lengthy=True)
        except rnng.RnngError as error:
            print(str(error)[:19])
    """
    assert lines_of(code) == ["Too long.", "A search was killed"]


def test_the_deepest_tree_comes_back_and_tensors_do_not_forbid_the_next_fork():
    code = """
    from rnng.trees.tree import Leaf
    from rnng.trees.brackets import MAX_NESTING
    tree = Leaf("X", "word")
    for _ in range(MAX_NESTING):
        tree = rnng.Tree("S", (tree,))
    jobs = [torch.ones(1), torch.ones(2)]
    print([str(found) == str(tree) for found in side_by_side(lambda _: tree, jobs, 2, True)])
    print(can_fork())
    """
    assert lines_of(code) == ["[True, True]", "True"]


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_no_worker_outlives_its_parent(stop):
    code = """
    import signal
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        side_by_side(lambda job: os.write(1, b"busy\\n") and time.sleep(999), [1, 2], 2, True)
    except KeyboardInterrupt:
        pass
    """
    parent = start(code)
    assert [parent.stdout.readline() for _ in range(2)] == ["busy\n"] * 2
    workers = psutil.Process(parent.pid).children()
    assert len(workers) == 2
    if stop == "kill":
        parent.kill()
    else:
        for process in parent, *workers:
            os.kill(process.pid, signal.SIGINT)
    assert parent.communicate(timeout=60)[0] == ""  # the pipe closes when the last of them ends
