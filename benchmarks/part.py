"""The process of one part: call its `measure`, and write the figures."""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{value:.5g}") if isinstance(value, float) else value


if __name__ == "__main__":
    part, job, answer = sys.argv[1:]
    figures = import_module(part).measure(pickle.loads(Path(job).read_bytes()))
    Path(answer).write_text(json.dumps(rounded(figures)))
