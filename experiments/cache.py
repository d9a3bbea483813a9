"""Results that take long to compute, kept under a name that changes with what they depend on."""

import functools
import hashlib
import inspect
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import rnng
from rnng.io.saving import write_atomically

CACHE = Path(os.environ.get("RNNG_CACHE", "~/.cache/rnng")).expanduser() / "experiments"


def cached(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep what the function returns, as JSON, until its code, its arguments or rnng change.

    A `Path` among the arguments, such as a model's folder, stands for what it holds.
    """

    @functools.wraps(function)
    def remembering(*arguments: Any, **options: Any) -> Any:
        inputs = _rnng_itself(), inspect.getsource(function), arguments, options
        name = hashlib.sha256(json.dumps(inputs, default=_written, sort_keys=True).encode())
        path = CACHE / "computed" / f"{name.hexdigest()[:16]}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(function(*arguments, **options)).encode())
        return json.loads(path.read_bytes())

    return remembering


def _written(value: Path | pd.DataFrame | rnng.Tree) -> str:
    if isinstance(value, Path):
        return _digest(value)
    return value.to_csv() if isinstance(value, pd.DataFrame) else str(value)


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if not file.is_dir() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()


@functools.cache
def _rnng_itself() -> str:
    """Its code, and its packaged models."""
    return _digest(Path(rnng.__file__).parent)
