"""Figures for TensorBoard. It needs the `tensorboard` extra."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

Log = Callable[[int, Mapping[str, float | None]], None]
"""Takes the number of steps done, and figures by name."""


@contextmanager
def board(folder: Path | None, steps_done: int) -> Iterator[Log]:
    """With no folder, nothing is logged. What an earlier run logged after this step is hidden."""
    if folder is None:
        yield lambda step, figures: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=steps_done + 1, flush_secs=10) as writer:

        def log(step: int, figures: Mapping[str, float | None]) -> None:
            for name, value in figures.items():
                if value is not None:
                    writer.add_scalar(name, value, step)

        yield log
