"""A generator's usual word vectors."""

from collections.abc import Sequence

from torch import Tensor

from rnng.arrays import ints
from rnng.engine.tensors import take
from rnng.layers.softmax import WordSoftmax
from rnng.models.parts import TokenTable
from rnng.models.protocols import Words
from rnng.text.vocabulary import Vocabulary


class TiedVectors:
    """A word's vector is its output weight in the softmax, which trains and saves it."""

    def __init__(self, vocabulary: Vocabulary, softmax: WordSoftmax) -> None:
        self.vocabulary, self.softmax = vocabulary, softmax

    def of_sentences(self, sentences: Sequence[Words]) -> TokenTable:
        rows: dict[int, int] = {}  # each symbol is looked up once
        numbered = [
            [rows.setdefault(symbol, len(rows)) for symbol in self.vocabulary.encode(words)]
            for words in sentences
        ]
        symbols = ints(rows)
        return TokenTable(take(self.softmax.vectors, symbols), symbols, numbered)

    def of_vocabulary(self) -> Tensor:
        return self.softmax.vectors
