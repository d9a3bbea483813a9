"""A batch for each core. A search is many small operations, so that beats sharing each of them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, TypeVar

import torch

from rnng.errors import Killed
from rnng.io import progress
from rnng.io.stopping import Stopped
from rnng.messages import command_option, option

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 4  # each takes a batch's memory, and more threads would only queue for Python's lock
_REDRAW_SECONDS = 0.2

_inherited: list[Callable[[int], Any]] = []  # in a worker process, what does the job of a number


def side_by_side(
    work: Callable[[Job], Result], jobs: list[Job], workers: int, lengthy: bool
) -> list[Result]:
    """Threads wait much for each other, so `lengthy` work goes to processes where that is safe."""
    workers = min(workers, len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]
    return (_in_processes if lengthy and can_fork() else _in_threads)(work, jobs, workers)


def can_fork() -> bool:
    """Not beside another thread, whose locks the copy could never take."""
    alone = threading.active_count() == 1 and multiprocessing.parent_process() is None
    return alone and sys.platform == "linux"


def _in_threads(work: Callable[[Job], Result], jobs: list[Job], workers: int) -> list[Result]:
    threads = torch.get_num_threads()

    def set_up() -> None:
        torch.get_num_threads()  # a thread's first such call resets it to the global number
        torch.set_num_threads(max(1, threads // workers))

    try:
        return _run(ThreadPoolExecutor(workers, initializer=set_up), work, jobs)
    finally:
        torch.set_num_threads(threads)


def _in_processes(work: Callable[[Job], Result], jobs: list[Job], workers: int) -> list[Result]:
    """They are forked, and so start at once and share the memory of the model and the jobs.

    No job is sent to them: PyTorch would pass its tensors by a thread that forbids the next fork.
    """

    def set_up() -> None:
        gc.freeze()  # a collection would touch, and so copy, each of the parent's objects
        torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent speaks for all
        threading.Thread(target=_end_with_parent, daemon=True).start()
        _inherited.append(lambda number: work(jobs[number]))

    try:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), set_up)
        return _run(pool, _do_inherited, list(range(len(jobs))))
    except BrokenExecutor:
        raise Killed(
            "A search was killed, perhaps for lack of memory. "
            f"Lower {option('batch_size')} or {command_option('threads')}."
        ) from None


def _run(pool: Executor, work: Callable[[Job], Result], jobs: list[Job]) -> list[Result]:
    try:
        results = []
        for future in [pool.submit(work, job) for job in jobs]:
            while wait([future], _REDRAW_SECONDS).not_done:
                progress.add()
            results.append(future.result())
        return results
    finally:
        is_ending = isinstance(sys.exception(), Stopped)  # with little time left to save its work
        pool.shutdown(wait=not is_ending, cancel_futures=True)


def _do_inherited(number: int) -> Any:
    return _inherited[0](number)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)
