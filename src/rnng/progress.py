"""Progress bars, which follow the level of the `rnng` logger."""

import logging
from typing import Any

from tqdm import tqdm


def is_quiet() -> bool:
    return not logging.getLogger("rnng").isEnabledFor(logging.INFO)


class Bar(tqdm):  # type: ignore[type-arg]
    """On standard error, and drawn only on a terminal and for work that lasts."""

    monitor_interval = 0  # no thread of its own, which would keep a search from forking

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("name", None)  # which the Hub's client gives its own bars
        disable = is_quiet() or kwargs.get("disable") or None
        kwargs.update(leave=False, delay=1, miniters=1, disable=disable)
        super().__init__(*args, **kwargs)


def progress_bar(title: str, total: int | None = None, done: int = 0, hidden: bool = False) -> Bar:
    return Bar(desc=title, total=total, initial=done, unit=" sentences", disable=hidden)
