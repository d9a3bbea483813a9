"""The inference network of an unsupervised RNNG (Kim et al., 2019): q(tree | words)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from rnng.arrays import ints
from rnng.engine.tensors import take
from rnng.layers.crf import Bracketing, TreeCRF
from rnng.layers.dropout import Dropout
from rnng.settings.schema import Settings
from rnng.transitions.binary import Binary
from rnng.transitions.system import ANY_LABEL, Kind
from rnng.trees.tree import Leaf, Tree

_PLACES = 100  # later ones share the last vector


class InferenceNetwork(nn.Module):
    """A span scores MLP([f_{j+1} - f_i; b_{i-1} - b_j]), from a BiLSTM over words and places."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width, inner = settings.width, settings.inference_width or settings.width
        self.edges = nn.Parameter(torch.randn(2, 1, width) * 0.1)
        self.places = nn.Parameter(torch.randn(_PLACES, width) * 0.1)
        self.bilstm = nn.LSTM(width, inner, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(2 * inner, inner)
        self.norm, self.dropout = nn.LayerNorm(inner), Dropout(settings.dropout)
        self.score = nn.Linear(inner, 1)

    def forward(self, sentences: Sequence[Tensor], scale: float = 1.0) -> TreeCRF:
        """From each sentence's word vectors. A `scale` below 1 flattens the distribution."""
        lengths = ints(map(len, sentences))
        inputs = [
            self.dropout(
                torch.cat([self.edges[0], words, self.edges[1]]) + self._places(len(words))
            )
            for words in sentences
        ]
        packed, _ = self.bilstm(pack_sequence(inputs, enforce_sorted=False))
        rightward, leftward = pad_packed_sequence(packed, batch_first=True)[0].chunk(2, dim=2)
        # The MLP's first layer is linear, so it is applied to the gaps between words, not to spans.
        gaps = torch.cat([rightward[:, 1:], -leftward[:, :-1]], dim=2) @ self.hidden.weight.T

        places = np.arange(gaps.shape[1])
        real = (places[:, None] + 1 < places) & (places <= lengths[:, None, None])
        owner, start, stop = np.nonzero(real)
        ends = (take(gaps.flatten(0, 1), owner * len(places) + gap) for gap in (stop, start))
        hidden = (torch.sub(*ends) + self.hidden.bias).relu()
        scores = gaps.new_zeros(real.shape)
        scores[owner, start, stop] = scale * self.score(self.dropout(self.norm(hidden)))[:, 0]
        return TreeCRF(scores, lengths)

    def _places(self, length: int) -> Tensor:
        return take(self.places, np.arange(length + 2).clip(max=_PLACES - 1))


def as_tree(spans: Bracketing, leaves: Sequence[Leaf]) -> Tree:
    closing = Counter(stop for _, stop in spans)
    stack: list[Tree | Leaf] = []
    for stop, leaf in enumerate(leaves, 1):
        stack.append(leaf)
        for _ in range(closing[stop]):
            stack[-2:] = [Tree(ANY_LABEL, tuple(stack[-2:]))]
    return stack[0] if isinstance(stack[0], Tree) else Tree(ANY_LABEL, tuple(stack))


def as_bracketing(tree: Tree) -> Bracketing:
    """Of any tree, once it is binarised."""
    spans, starts, position = [], [], 0
    for action in Binary().oracle(tree):
        if action.kind is Kind.SHIFT:
            starts.append(position)
            position += 1
        elif action.kind is Kind.REDUCE:
            starts.pop()
            spans.append((starts[-1], position))
    return tuple(sorted(spans, key=lambda span: (span[0], -span[1])))
