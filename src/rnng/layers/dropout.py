"""Dropout that draws four decisions from each random number, which a CPU makes one by one."""

import torch
from torch import Tensor, nn

_RANGE = 1 << 15


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = min(round(rate * _RANGE), _RANGE - 1)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        count = values.numel()
        bits = torch.empty(count // 4 + 1, dtype=torch.int64, device=values.device).random_()
        kept = (bits.view(torch.int16)[:count] & (_RANGE - 1)) >= self.dropped
        return values * kept.view(values.shape).to(values.dtype).div_(1 - self.dropped / _RANGE)


class RowDropout(Dropout):
    """Drops whole rows, such as all of a word's vector (Gal and Ghahramani, 2016)."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        return values * super().forward(values.new_ones(len(values), 1))
