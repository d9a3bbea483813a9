"""Two counts of the matrix arithmetic in a training step. A multiply-add is two operations."""

import math
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from torch.utils._python_dispatch import TorchDispatchMode

from rnng import Tree
from rnng.models.bundle import Bundle

_LEFT_OPERAND = {"mm": 0, "bmm": 0, "mv": 0, "addmm": 1, "baddbmm": 1, "addmv": 1}


class _Counter(TorchDispatchMode):
    """Unlike PyTorch's own counter, this also sees products that are done in place."""

    total = 0

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        place = _LEFT_OPERAND.get(operator.overloadpacket.__name__.removesuffix("_"))
        if place is not None:
            left, right = args[place : place + 2]
            self.total += 2 * left.numel() * (right.shape[-1] if right.ndim > 1 else 1)
        return operator(*args, **kwargs or {})


def executed(step: Callable[[], object]) -> int:
    """With no weight packed, since the counter cannot see oneDNN's products."""
    with _Counter() as counter, patch("rnng.engine.products._SMALLEST_PACKED", math.inf):
        step()
    return counter.total


def nominal(bundle: Bundle, trees: Sequence[Tree]) -> int:
    """Of a stack-only model that shares nothing within or between trees, less its tagger.

    The backward pass costs twice the forward one.
    """
    config, network = bundle.settings, bundle.network
    width, softmax = config.width, network.word_head
    cell = 2 * width * 4 * width
    an_action = config.layers * cell + width * width + width * len(network.space)
    forward = 0
    for tree in trees:
        nodes = list(tree.walk())
        forward += len(nodes) * an_action
        for node in nodes[1:]:  # the root is never composed
            if isinstance(node, Tree):
                forward += 2 * (1 + len(node.children)) * cell + 2 * width * width
        for number in softmax.class_of[network.vocabulary.encode(tree.words())]:
            forward += width * (len(softmax.class_sizes) + softmax.class_sizes[number])
    return 2 * 3 * forward
