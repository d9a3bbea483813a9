"""Results that take long to compute, kept under a name that changes with what they depend on."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rnng.io.saving import write_atomically
from rnng.storage.folder import WEIGHTS

CACHE = Path(os.environ.get("RNNG_CACHE", "~/.cache/rnng")).expanduser() / "experiments"


def place(*inputs: object) -> Path:
    """A path among the inputs is a model's folder, and stands for its weights."""

    def written(value: object) -> str:
        if isinstance(value, Path):
            return hashlib.sha256((value / WEIGHTS).read_bytes()).hexdigest()
        return str(value)

    digest = hashlib.sha256(json.dumps(inputs, default=written, sort_keys=True).encode())
    return CACHE / "computed" / f"{digest.hexdigest()[:16]}.json"


def cached(compute: Callable[[], Any], *inputs: object) -> Any:
    path = place(*inputs)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(compute()).encode())
    return json.loads(path.read_bytes())
