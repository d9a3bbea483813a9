"""The error that users see."""

from importlib.util import find_spec


class RnngError(ValueError):
    """Bad input or a request with no meaning. The message names the place and the remedy."""


def need_extra(extra: str, feature: str, *modules: str) -> None:
    """Refuse a feature whose optional packages are not installed."""
    if not all(map(find_spec, modules)):
        raise RnngError(f"{feature} needs more packages. Install rnng with its `{extra}` extra.")
