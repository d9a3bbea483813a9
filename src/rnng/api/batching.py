"""Sharing a stream of work among batches, cores and processes, with results in input order."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import torch

from rnng.errors import RnngError
from rnng.parallel import Team

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 4  # more would only queue for Python's interpreter lock


def windows(items: Iterable[Item], first: int, largest: int) -> Iterator[list[Item]]:
    """Consecutive runs, which double in size. What was read before a fault is still given."""
    supply, size = iter(items), first
    while True:
        window: list[Item] = []
        try:
            for item in islice(supply, size):
                window.append(item)
        except RnngError:
            yield window
            raise
        if not window:
            return
        yield window
        size = min(2 * size, largest)


def in_batches(
    work: Callable[[list[Item]], list[Result]],
    items: Sequence[Item],
    size: int,
    workers: int,
    team: Team,
) -> list[Result]:
    """A result for each item. Every process of the team gets them all."""
    size = max(1, min(size, math.ceil(len(items) / (workers * team.size))))
    batches = [list(items[start : start + size]) for start in range(0, len(items), size)]
    shares = team.gather(_side_by_side(work, batches[team.rank :: team.size], workers))
    return list(chain(*(shares[n % team.size][n // team.size] for n in range(len(batches)))))


def _side_by_side(work: Callable[[Item], Result], jobs: list[Item], workers: int) -> list[Result]:
    """A search is many small operations, so a core does better on its own batch than on half of
    each operation."""
    threads, workers = torch.get_num_threads(), min(workers, len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]

    def set_up() -> None:
        torch.get_num_threads()  # a thread's first such call resets it to the global number
        torch.set_num_threads(max(1, threads // workers))

    pool = ThreadPoolExecutor(workers, initializer=set_up)
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
