"""The error that users see."""

import difflib
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, get_args


class RnngError(ValueError):
    """Bad input or a request with no meaning. The message names the place and the remedy."""


class Killed(RnngError):
    """The machine, and not the input, has cut the work short."""


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A question that names the nearest known name, or nothing if none is near."""
    near = difflib.get_close_matches(str(name), list(known), n=1)
    return f"Did you mean {near[0]}?" if near else ""


def check_choice(what: str, value: object, choices: Any) -> None:
    """Refuse a value that is not among those of a `Literal`."""
    if value not in get_args(choices):
        *others, last = get_args(choices)
        raise RnngError(f"Unknown {what} {value!r}. Choose {', '.join(others)} or {last}.")


def need_extra(extra: str, feature: str, *modules: str) -> None:
    """Refuse a feature whose optional packages are not installed."""
    if not all(map(find_spec, modules)):
        raise RnngError(f"{feature} needs more packages. Install rnng with its `{extra}` extra.")


def is_out_of_memory(error: Exception) -> bool:
    """PyTorch says so only in the words of a `RuntimeError`."""
    signs = "out of memory", "can't allocate memory", "not enough memory", "bad_alloc"
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
