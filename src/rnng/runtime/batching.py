"""Sharing a stream of work among batches, cores and processes, with results in input order."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from rnng.errors import RnngError
from rnng.runtime.parallel import Team
from rnng.runtime.workers import side_by_side

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    lengthy: bool,
) -> list[Result]:
    """A result for each item. Every process of the team gets them all."""
    size = max(1, min(size, math.ceil(len(items) / (workers * team.size))))
    batches = [list(items[start : start + size]) for start in range(0, len(items), size)]
    shares = team.gather(side_by_side(work, batches[team.rank :: team.size], workers, lengthy))
    return list(chain(*(shares[n % team.size][n // team.size] for n in range(len(batches)))))
