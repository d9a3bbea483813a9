"""Progress bars, which follow the level of the `rnng` logger.

Results come a window of batches at a time, which is too seldom for a bar. So whatever does the
work says how far it has got, by `advance`, from any thread or forked process.
"""

import logging
import mmap
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def is_quiet() -> bool:
    return not logging.getLogger("rnng").isEnabledFor(logging.INFO)


def is_shown() -> bool:
    return not is_quiet() and sys.stderr.isatty()


class Bar(tqdm):  # type: ignore[type-arg]
    """On standard error, and drawn only on a terminal and for work that lasts."""

    monitor_interval = 0  # no thread of its own, which would keep a search from forking

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("name", None)  # which the Hub's client gives its own bars
        disable = is_quiet() or kwargs.get("disable") or None
        kwargs.update(leave=False, delay=1, miniters=0, disable=disable)
        super().__init__(*args, **kwargs)


def progress_bar(title: str, total: int | None = None, done: int = 0, **style: Any) -> Bar:
    return Bar(desc=title, total=total, initial=done, unit=" sentences", **style)


class _Work:
    """Sentences' worth of work done, in memory that forked workers share.

    There is no lock for a killed worker to leave held. A race loses a fraction of a sentence.
    """

    def __init__(self, bar: Bar) -> None:
        self.bar, self.drawn = bar, False
        self.done: Any = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._owner = os.getpid(), threading.get_ident()

    def draw(self) -> None:
        if self._owner == (os.getpid(), threading.get_ident()):
            done = min(int(self.done[0]), self.bar.total or sys.maxsize)
            self.drawn |= bool(self.bar.update(max(0, done - self.bar.n)))


@dataclass
class _Batch(threading.local):
    """The one that this thread is working on."""

    worth: float = 0.0  # what each of its sentences adds to the bar
    left: float = 0.0  # sentences


_open: list[_Work] = []
_batch = _Batch()
_printing = ContextVar("printing", default=False)


@contextmanager
def printing_to(path: str | None) -> Iterator[None]:
    """If that is the terminal, then within this block a bar makes way for each result."""
    token = _printing.set(path in (None, "-") and sys.stdout.isatty())
    try:
        yield
    finally:
        _printing.reset(token)


def tracked(results: Iterable[Item], title: str, total: int | None = None) -> Iterator[Item]:
    """The result of each sentence, with a bar for as long as they take."""
    with progress_bar(title, total, smoothing=0) as bar:
        if bar.disable:
            yield from results
            return
        _open.append(work := _Work(bar))
        try:
            for count, result in enumerate(results, 1):
                work.done[0] = max(work.done[0], count)
                if _printing.get() and work.drawn:
                    bar.clear()
                    work.drawn = False
                yield result
                work.draw()
        finally:
            _open.remove(work)


def add(sentences: float = 0) -> None:
    """Count so much more work as done, and redraw the bar if it is this thread's."""
    for work in _open[-1:]:
        work.done[0] += sentences
        work.draw()


@contextmanager
def batch_of(sentences: int, worth: float) -> Iterator[None]:
    """A block that adds `worth` for each sentence, however much or little it calls `advance`."""
    _batch.worth, _batch.left = worth, sentences
    try:
        yield
    finally:
        advance(sentences)


def advance(sentences: float) -> None:
    """Say that so much more of this thread's batch is done."""
    step = min(sentences, _batch.left)
    _batch.left -= step
    add(step * _batch.worth)
