"""Gated-attention composition (Kuncoro et al., 2017)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rnng.arrays import Ints, ints
from rnng.engine.forest import PhraseItems
from rnng.engine.products import Linear
from rnng.engine.tensors import as_index
from rnng.layers.activation import Activation


class Padded(NamedTuple):
    """Phrases as tensors. Each list of children is filled out with row 0."""

    labels: Tensor  # [phrases]
    children: Tensor  # [phrases, most children]
    padding: Tensor  # the same shape; True where there is no child
    sizes: Ints

    @staticmethod
    def of(phrases: Sequence[PhraseItems], like: Tensor, rows: Ints | None = None) -> "Padded":
        """Give `rows` if the table of children is not in the order of the items' numbers."""
        sizes = ints(len(phrase) - 1 for phrase in phrases)
        real = np.arange(sizes.max()) < sizes[:, None]
        items = ints(child for phrase in phrases for child in phrase[1:])
        children = np.zeros(real.shape, np.int64)
        children[real] = items if rows is None else rows[items]
        labels = as_index([phrase[0] for phrase in phrases], like)
        padding = torch.as_tensor(~real, device=like.device)
        return Padded(labels, as_index(children, like), padding, sizes)

    def part(self, some: slice) -> "Padded":
        most = int(self.sizes[some].max())
        children, padding = self.children[some, :most], self.padding[some, :most]
        return Padded(self.labels[some], children, padding, self.sizes[some])


class GatedAttention(nn.Module):
    """A phrase is a mixture of its label and of its children c, weighted by attention:

        a = softmax_i(c_i · V [u; o]);  z = Σ a_i c_i
        g = sigmoid(W [t; z] + b);      vector = g t + (1 - g) z

    u is the state that chose to reduce, and o and t are two vectors for the label. With `bilstm`,
    as in the paper's released code, c is the output of a BiLSTM over the children, and a last
    layer brings the vector back to its width.
    """

    def __init__(self, width: int, labels: int, activation: Activation, bilstm: bool) -> None:
        super().__init__()
        inner = 2 * width if bilstm else width
        self.activation = activation
        self.label_vectors = nn.Parameter(torch.randn(labels, inner) * 0.1)  # t
        self.query_state = Linear(width, inner, bias=bilstm)
        self.query_label = nn.Linear(width, inner, bias=False)
        self.gate_mixture = Linear(inner, inner)
        self.gate_label = nn.Linear(inner, inner, bias=False)
        self.bilstm = None
        if bilstm:
            self.bilstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
            self.output = Linear(inner, width)

    def label_terms(self, embeddings: Tensor) -> Tensor:
        """All that depends on the label alone, [labels, 3 × width], from the vectors o."""
        query = self.query_label(embeddings[: len(self.label_vectors)])
        return torch.cat([query, self.gate_label(self.label_vectors), self.label_vectors], dim=1)

    def phrase_parameters(self) -> list[Tensor]:
        """Those that `forward` reads itself, and not through the labels' terms."""
        parts = [self.query_state, self.gate_mixture]
        extra = [] if self.bilstm is None else [self.bilstm, self.output]
        return [parameter for part in (*parts, *extra) for parameter in part.parameters()]

    def forward(
        self, terms: Tensor, states: Tensor, children: Tensor, phrases: Padded
    ) -> tuple[Tensor, Tensor]:
        """The vectors and the attention weights. `children` is [phrases, most children, width]."""
        if self.bilstm is not None:
            sizes = torch.as_tensor(phrases.sizes)
            packed = pack_padded_sequence(children, sizes, batch_first=True, enforce_sorted=False)
            children, _ = pad_packed_sequence(self.bilstm(packed)[0], batch_first=True)
        of_query, of_gate, label_vectors = terms.index_select(0, phrases.labels).chunk(3, dim=1)
        query = self.query_state(states) + of_query
        scores = (children * query[:, None]).sum(2)
        weights = scores.masked_fill(phrases.padding, -torch.inf).softmax(1)
        mixture = (children * weights[:, :, None]).sum(1)
        vectors = mixture.lerp(label_vectors, (self.gate_mixture(mixture) + of_gate).sigmoid())
        if self.bilstm is not None:
            vectors = self.activation.apply(self.output(vectors))
        return vectors, weights

    def attend(
        self,
        table: Tensor,
        phrases: Sequence[PhraseItems],
        states: Tensor,
        rows: Ints | None = None,
    ) -> tuple[Tensor, Tensor]:
        """`forward` for phrases whose children are all in `table`, which starts with the o."""
        padded = Padded.of(phrases, table, rows)
        return self(self.label_terms(table), states, table[padded.children], padded)

    def step(
        self, table: Tensor, phrases: Sequence[PhraseItems], states: Tensor
    ) -> tuple[Tensor, Ints]:
        """The phrases' vectors, and which is each one's. No two share one."""
        return self.attend(table, phrases, states)[0], np.arange(len(phrases))
