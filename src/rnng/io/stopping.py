"""The signals by which a cluster, or a closed terminal, ends a run."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_NAMES = "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU"
_SIGNALS = [one for one in signal.Signals if one.name in _NAMES]  # Windows has only the first
_RETRY_SECONDS = 0.05


class Stopped(KeyboardInterrupt):
    """A signal has asked the process to end."""


@contextmanager
def stopping_tidily() -> Iterator[None]:
    """A signal that would end the process first unwinds this block, as Ctrl-C does.

    One that the program handles or ignores, as under `nohup`, is left alone.
    """
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [one for one in _SIGNALS if is_main and signal.getsignal(one) is signal.SIG_DFL]
    owner, received, report = os.getpid(), list[int](), sys.unraisablehook

    def stop(number: int, frame: FrameType | None) -> None:
        if os.getpid() != owner:  # a forked worker has nothing to save
            _end_by(number)
        if not received:  # they often come in pairs, and the second must not cut the saving short
            received.append(number)
            raise Stopped(f"Stopped by {signal.Signals(number).name}.")

    def repeat_if_lost(lost: "sys.UnraisableHookArgs") -> None:
        """Python discards what is raised in a finaliser, which is where a signal may land."""
        if isinstance(lost.exc_value, KeyboardInterrupt):
            number = signal.Signals(received.pop()) if received else signal.SIGINT
            threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number]).start()
        else:
            report(lost)

    try:
        for one in fatal:
            signal.signal(one, stop)
        if fatal:
            sys.unraisablehook = repeat_if_lost
        yield
    finally:
        if fatal:
            sys.unraisablehook = report
        for one in fatal:
            signal.signal(one, signal.SIG_DFL)
        if received:
            _end_by(received[0])


def _end_by(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container survives its own signal
