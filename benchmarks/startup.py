"""Seconds from command to output, with the files in the system's cache."""

import sys
from statistics import median

from processes import watch
from workload import RNNG, Figures, Setup

_SENTENCE = "The horse raced past the barn fell."


def measure(setup: Setup) -> Figures:
    commands = {
        "import_torch": [sys.executable, "-c", "import torch"],
        "surprisal": [*RNNG, "surprisal", "--model", setup.packaged, "--text", _SENTENCE],
    }
    return {
        f"{name}_seconds": median(watch(command).seconds for _ in range(setup.choose(3, 1)))
        for name, command in commands.items()
    }
