"""A moving average of the weights, which generalises better than the last step's do."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_EARLY_SHARE = 0.25  # of the steps so far: no more are remembered, so the random start fades


class Average:
    """Exponential, over about `steps` steps; 0 keeps none. It fills and updates `values`."""

    def __init__(self, module: nn.Module, steps: float, values: dict[str, Tensor]) -> None:
        self.steps, self.values = steps, values
        self.weights = {n: p for n, p in module.named_parameters() if steps and p.requires_grad}
        for name, weight in self.weights.items():
            values[name] = values.get(name, weight).detach().to(weight.device, copy=True)

    @torch.no_grad()
    def update(self, steps_done: int) -> None:
        share = 1 / max(1, min(self.steps, _EARLY_SHARE * steps_done))
        for name, weight in self.weights.items():
            self.values[name].lerp_(weight, share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """A block in which the module holds the average."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for name, weight in self.weights.items():
            held = weight.clone()
            weight.copy_(self.values[name])
            self.values[name] = held
