"""Each case has a process of its own, since the allocator remembers what other tests did.

After one failed allocation, for instance, glibc serves the main thread from another heap for good.
"""

import platform
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc", reason="other allocators are left alone"
)

MEGABYTES = 80  # more than glibc ever keeps by itself

PROGRAM = """
import re
from pathlib import Path
from rnng.runtime.memory import reusing_memory

def print_resident_megabytes():
    print(int(re.search(r"VmRSS:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024)

earlier = reusing_memory()
{before}
with reusing_memory():
    {within}
    filled = b"1" * ({megabytes} << 20)
    print_resident_megabytes()
    del filled
    print_resident_megabytes()
print_resident_megabytes()
"""


@pytest.mark.parametrize(
    ("before", "within"),
    [
        ("", ""),
        ("", "with reusing_memory(): pass"),
        ("earlier.__enter__()", "earlier.__exit__(None, None, None)"),
    ],
    ids=["alone", "round another block", "overlapping another, as threads do"],
)
def test_freed_memory_is_kept_for_the_block_and_then_given_back(before, within):
    program = PROGRAM.format(before=before, within=within, megabytes=MEGABYTES)
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    in_use, freed, afterwards = map(float, printed.split())
    assert freed > in_use - MEGABYTES / 2
    assert afterwards < in_use - MEGABYTES / 2
