"""The program that repeats a call of `Model.surprisal`."""

import os
from collections.abc import Mapping
from typing import Any

from rnng.io.files import PathLike


def python_call(model: str, backbone: PathLike | None, given: Mapping[str, Any]) -> str:
    """The text, and trees that were given in memory, appear as variables."""

    def spell(name: str, value: Any) -> str:
        if isinstance(value, os.PathLike):
            return repr(os.fspath(value))
        in_memory = name in ("trees", "candidates") and not isinstance(value, str)
        return name if in_memory else repr(value)

    loading = repr(model) + (f", backbone={os.fspath(backbone)!r}" if backbone else "")
    arguments = [
        f"{name}={spell(name, value)}"
        for name, value in given.items()
        if value is not None and value is not False and value != []
    ]
    return f"rnng.load({loading}).surprisal({', '.join(['text', *arguments])})"
