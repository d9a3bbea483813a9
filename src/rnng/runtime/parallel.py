"""Several processes under `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")

_PATIENCE = timedelta(hours=12)  # the others wait while the first prepares a large corpus


class Team(NamedTuple):
    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        """Only the first process writes files and messages."""
        return self.rank == 0

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, in order of rank."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            from torch import distributed

            distributed.all_gather_object(values, value)
        return values

    def share(self, value: Value) -> Value:
        """The first process's value. The others wait for it."""
        box = [value]
        if self.size > 1:
            from torch import distributed

            distributed.broadcast_object_list(box, src=0)
        return box[0]


ALONE = Team()


def launched() -> Team:
    """This process's place among those that `torchrun` started."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return ALONE
    return Team(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


@contextmanager
def joined() -> Iterator[Team]:
    team = launched()
    if team.size == 1:
        yield team
        return
    # If this module is first imported later, its default arguments keep the group alive. The
    # group's threads then outlast the interpreter, and can abort a run that has ended well.
    import torch.distributed.nn
    from torch import distributed

    if distributed.is_initialized():
        yield team
        return
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    try:
        yield team
    finally:
        distributed.destroy_process_group()
