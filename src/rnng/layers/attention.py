"""Gated-attention composition (Kuncoro et al., 2017)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rnng.arrays import Ints
from rnng.engine.forest import PhraseItems
from rnng.engine.interleaving import Padded, all_children
from rnng.engine.products import Linear
from rnng.layers.activation import Activation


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
        extra = [] if self.bilstm is None else [self.output]
        return [parameter for part in (*parts, *extra) for parameter in part.parameters()]

    def readers(self) -> list[tuple[Tensor, Tensor, Tensor]]:
        """The weights of each direction of the BiLSTM, as an `LSTMLayer` has them."""
        found = []
        for tensors in self.bilstm.all_weights if self.bilstm else []:
            weight, recurrent, *biases = map(_output_gate_first, tensors)
            found.append((weight.T, recurrent.T, biases[0] + biases[1]))
        return found

    def forward(
        self, terms: Tensor, states: Tensor, children: Tensor, labels: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The vectors and the attention weights, from the c as [phrases, most children, width]."""
        of_query, of_gate, label_vectors = terms.index_select(0, labels).chunk(3, dim=1)
        query = self.query_state(states) + of_query
        scores = (children * query[:, None]).sum(2)
        weights = scores.masked_fill(padding, -torch.inf).softmax(1)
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
        """`forward` for phrases whose children are all in `table`, which starts with the o.

        Give `rows` if the table is not in the order of the items' numbers.
        """
        items = all_children(phrases)
        padded = Padded.of(phrases, [items if rows is None else rows[items]], table)
        children = table[padded.children[0]]
        if self.bilstm is not None:
            sizes = torch.as_tensor(padded.sizes)
            packed = pack_padded_sequence(children, sizes, batch_first=True, enforce_sorted=False)
            children, _ = pad_packed_sequence(self.bilstm(packed)[0], batch_first=True)
        return self(self.label_terms(table), states, children, padded.labels, padded.padding)

    def step(
        self, table: Tensor, phrases: Sequence[PhraseItems], states: Tensor
    ) -> tuple[Tensor, Ints]:
        """The phrases' vectors, and which is each one's. No two share one."""
        return self.attend(table, phrases, states)[0], np.arange(len(phrases))


def _output_gate_first(gates: Tensor) -> Tensor:
    """PyTorch has the candidate before the output gate."""
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4)
    return torch.cat([input_gate, forget_gate, output_gate, candidate])
