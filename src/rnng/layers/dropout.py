"""Dropout. A CPU makes random numbers one by one, so there each gives four decisions."""

import torch
from torch import Tensor, nn

_RANGE = 1 << 15


class Dropout(nn.Dropout):
    def __init__(self, rate: float) -> None:
        super().__init__(rate)
        self.dropped = min(round(rate * _RANGE), _RANGE - 1)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        rate, count = self.dropped / _RANGE, values.numel()
        if not values.is_cpu:  # where an integer's 64 bits may not all be random
            return nn.functional.dropout(values, rate)
        bits = torch.empty(count // 4 + 1, dtype=torch.int64).random_()
        draws = bits.view(torch.int16)[:count].bitwise_and_(_RANGE - 1).view(values.shape)
        return values * draws.float().ge_(self.dropped).to(values.dtype).div_(1 - rate)


def quicken_dropout(network: nn.Module) -> None:
    """Put this dropout in the place of PyTorch's, throughout a network that is not ours."""
    for name, module in list(network.named_modules()):
        if type(module) is nn.Dropout:
            network.set_submodule(name, Dropout(module.p))


class RowDropout(Dropout):
    """Drops whole rows, such as all of a word's vector (Gal and Ghahramani, 2016)."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        return values * super().forward(values.new_ones(len(values), 1))
