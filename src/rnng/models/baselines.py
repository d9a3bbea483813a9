"""Language models with no syntax, on the RNNG's vocabulary. Both pay for ending the sentence."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Floats, Ints, ints
from rnng.engine.tensors import as_index, take, to_host
from rnng.layers.dropout import Dropout, RowDropout
from rnng.layers.softmax import WordSoftmax, masked_log_softmax
from rnng.layers.transformer import View
from rnng.models.bracket_encoder import new_transformer
from rnng.models.encoder import new_lstm
from rnng.models.lexicon import Lexicon
from rnng.models.protocols import Words
from rnng.settings.schema import Settings
from rnng.text.kneser_ney import KneserNey
from rnng.trees.tree import Tree

_GO_ON, _END = 0, 1


class WordNetwork(nn.Module):
    """An LSTM or a Transformer over words.

    Like the generator, it decides whether to go on, and then draws a word from tied weights.
    """

    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        super().__init__()
        self.vocabulary = lexicon.vocabulary()
        self.guard = nn.Parameter(torch.randn(1, settings.width) * 0.1)
        self.transformer = None
        if settings.arch == "lstm":
            self.lstm = new_lstm(settings, settings.width)
        else:
            self.transformer = new_transformer(settings)
        self.dropout = Dropout(settings.dropout)
        self.word_dropout = RowDropout(settings.word_dropout)
        self.ending = nn.Linear(settings.width, 2)
        counts = list(lexicon.words.values())
        self.word_head = WordSoftmax(counts, lexicon.class_sizes, settings.width)

    def _read(self, sentences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor, Ints]:
        """For each token and each end: the state before it, [go on, end], and the token or -1."""
        targets = ints(token for tokens in sentences for token in [*tokens, -1])
        previous = np.roll(targets, 1)
        words, items = np.unique(previous, return_inverse=True)  # the first, -1, is the guard
        vectors = self.word_dropout(take(self.word_head.vectors, words[1:]))
        table = torch.cat([self.guard, self.dropout(vectors)])
        if self.transformer is None:
            parents = np.where(items == 0, -1, np.arange(len(items)) - 1)
            states = self.lstm.read(table, parents.tolist(), items)
        else:
            views = [View.causal(len(tokens) + 1) for tokens in sentences]
            states, _ = self.transformer(take(table, items), views)
        states = self.dropout(states)
        allowed = np.ones((len(targets), 2), dtype=bool)
        inside_word = (previous >= 0) & self.vocabulary.continues[previous]
        allowed[inside_word, _END] = False
        return states, masked_log_softmax(self.ending(states), allowed), targets

    def _terms(self, sentences: Sequence[Sequence[int]]) -> tuple[Tensor, ...]:
        states, ending, targets = self._read(sentences)
        decisions = np.where(targets < 0, _END, _GO_ON)
        terms = ending.gather(1, as_index(decisions, states)[:, None])[:, 0]
        rows = np.flatnonzero(targets >= 0)
        of_words = self.word_head(take(states, rows), targets[rows])
        terms = terms.index_add(0, as_index(rows, terms), of_words)
        return terms.split([len(tokens) + 1 for tokens in sentences])

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        """Of each tree's words."""
        sentences = [self.vocabulary.encode(tree.words()) for tree in trees]
        return torch.stack([terms.sum() for terms in self._terms(sentences)])

    @torch.no_grad()
    def word_log_probs(self, sentences: Sequence[Words]) -> list[Floats]:
        encoded = [self.vocabulary.encode(words) for words in sentences]
        pairs = zip(encoded, self._terms(encoded), strict=True)
        return [self.vocabulary.sum_by_word(tokens, to_host(terms)) for tokens, terms in pairs]

    @torch.no_grad()
    def next_log_probs(self, tokens: Sequence[int]) -> Floats:
        states, ending, _ = self._read([tokens])
        of_words = self.word_head.distribution(states[-1:])[0]
        return to_host(torch.cat([ending[-1, _GO_ON] + of_words, ending[-1, _END:]]))

    @torch.no_grad()
    def states(self, tokens: Sequence[int]) -> Floats:
        """The output after each token: [tokens, width]."""
        return to_host(self._read([tokens])[0][1:])


class NGram(nn.Module):
    """A Kneser-Ney model. Its tables are held as buffers, and so are saved as weights are."""

    table: KneserNey

    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        super().__init__()
        self.order, self.vocabulary = settings.order, lexicon.vocabulary()

    def fit(self, sentences: Iterable[Words]) -> None:
        numbered = map(self.vocabulary.encode, sentences)
        arrays = KneserNey.estimate(numbered, len(self.vocabulary), self.order).arrays()
        self._adopt({name: torch.from_numpy(array) for name, array in arrays.items()})

    def _load_from_state_dict(self, state_dict: Mapping[str, Tensor], prefix: str, *_: Any) -> None:
        """The tables have no shape until they are filled. safetensors gives views, so copy them."""
        self._adopt({name.removeprefix(prefix): t.clone() for name, t in state_dict.items()})

    def _apply(self, *_: Any, **__: Any) -> "NGram":
        """`to` leaves the tables on the CPU: NumPy reads them, and MPS would refuse float64."""
        return self

    def _adopt(self, tensors: Mapping[str, Tensor]) -> None:
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        self.table = KneserNey.from_arrays(arrays, len(self.vocabulary))

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        """Of each tree's words."""
        return torch.tensor([t.sum() for t in self.word_log_probs([t.words() for t in trees])])

    def word_log_probs(self, sentences: Sequence[Words]) -> list[Floats]:
        encoded = map(self.vocabulary.encode, sentences)
        return [self.vocabulary.sum_by_word(some, self.table.log_probs(some)) for some in encoded]

    def next_log_probs(self, tokens: Sequence[int]) -> Floats:
        return self.table.next_log_probs(tokens)

    def states(self, tokens: Sequence[int]) -> None:
        return None
