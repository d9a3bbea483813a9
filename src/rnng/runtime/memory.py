"""Keeping freed memory for the next step of training, or the next layer of a backbone."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # see `man mallopt`
_KEEPING = {_TRIM_THRESHOLD: -1, _MMAP_MAX: 0}
# Where glibc's own adjustment ends in a program that frees large blocks.
_USUAL = {_TRIM_THRESHOLD: 64 << 20, _MMAP_THRESHOLD: 32 << 20, _MMAP_MAX: 65536}

_lock = threading.Lock()
_open_blocks = 0


@contextmanager
def reusing_memory() -> Iterator[None]:
    """A block in which freed memory stays with the process.

    glibc hands a large tensor's pages back at once, and the system must then clear and map them
    anew at every step, which costs more than most of the arithmetic that is done on them.

    Its settings are the whole process's, so they hold until the last open block ends. They govern
    its main heap alone. Other threads use other heaps, as does the main thread once an allocation
    has failed, and those still hand large tensors back.
    """
    global _open_blocks
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    with _lock:
        _open_blocks += 1
        for option in _KEEPING.items():
            libc.mallopt(*option)
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if not _open_blocks:
                for option in _USUAL.items():
                    libc.mallopt(*option)
                libc.malloc_trim(0)
