"""Progress bars, which follow the level of the `rnng` logger."""

import logging
from typing import Any

from tqdm import tqdm


def progress_bar(
    title: str, total: int | None = None, done: int = 0, hidden: bool = False
) -> "tqdm[Any]":
    """A bar of sentences on standard error, drawn only on a terminal and for work that lasts."""
    quiet = not logging.getLogger("rnng").isEnabledFor(logging.INFO)
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=" sentences",
        leave=False,
        delay=1,
        disable=quiet or hidden or None,
    )
