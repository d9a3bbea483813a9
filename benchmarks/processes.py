"""Time and peak memory of a command, with every process that it starts."""

import os
import resource
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

_INTERVAL = 0.5  # seconds between looks: rare enough to take no time from what is measured


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: int


def watch(command: Sequence[object], extra: Mapping[str, str] = {}) -> Usage:
    """Run the command with `extra` in its environment, and drop its standard output.

    The peak is the kernel's exact one for the largest process, or the greatest sampled total.
    """
    totals = [0]
    ended = threading.Event()
    started = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | extra
    )

    def look() -> None:
        while not ended.wait(_INTERVAL):
            with suppress(psutil.Error):  # a process may end at any moment
                totals.append(_memory(process))

    threading.Thread(target=look, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    ended.set()
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    # A child starts with its parent's peak, so a figure no higher than that is not its own.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        totals.append(usage.ru_maxrss * 1024)
    return Usage(round(seconds, 3), round(max(totals) / 1e6))


def _memory(process: psutil.Process) -> int:
    """In bytes. A page that several processes share counts once."""
    if children := process.children(recursive=True):
        return sum(member.memory_full_info().pss for member in [process, *children])
    return process.memory_info().rss
