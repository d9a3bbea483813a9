"""The non-linearities, with the derivatives that hand-written backward passes need."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor


class Activation(NamedTuple):
    apply: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor]  # as a function of the output


def _tanh_slope(output: Tensor) -> Tensor:  # not a lambda, which cannot go to another process
    return 1 - output * output


ACTIVATIONS = {
    "relu": Activation(torch.relu, torch.sign),
    "tanh": Activation(torch.tanh, _tanh_slope),
}
