"""A limit on what building a network may allocate, for sizes that come from a file.

Comparing the settings with the shapes of the weights beforehand would not do: a pretrained encoder
names its sizes as its own architecture likes, and computes tables that are not saved.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_MAKERS = torch.empty, torch.zeros, torch.ones, torch.randn, torch.arange
_OVERHEAD = 100  # entries; even an empty tensor costs something


class Allowance(TorchFunctionMode):
    """In this block, asking for more than so many entries in all raises a `RuntimeError`."""

    def __init__(self, entries: int) -> None:
        super().__init__()
        self.left = entries

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func in _MAKERS and args:
            sizes = args[0] if isinstance(args[0], Sequence) else args
            self.left -= _OVERHEAD + abs(math.prod(sizes))
            if self.left < 0:
                raise RuntimeError("the network is larger than allowed")
        return func(*args, **kwargs or {})
