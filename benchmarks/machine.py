"""The hardware and the versions that figures were measured with."""

import datetime
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
from workload import Figures


def describe_machine() -> Figures:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": named[1] if named else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gigabytes": round(psutil.virtual_memory().total / 1e9),
        "python": platform.python_version(),
        **{package: version(package) for package in ("rnng", "torch", "numpy")},
        "date": datetime.date.today().isoformat(),
    }
