"""A small part-of-speech tagger, so that printed trees have real tags."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import ints
from rnng.engine.tensors import as_index, take
from rnng.layers.dropout import Dropout
from rnng.models.lexicon import Lexicon
from rnng.models.protocols import Words
from rnng.text.typography import as_meant
from rnng.text.vocabulary import plain, shape, with_stand_ins
from rnng.trees.tree import Leaf, Tree

_WIDTH, _HIDDEN = 32, 128
_MIN_COUNT, _MOST_FEATURES = 3, 25_000
_MARGIN = 2  # each of the two layers looks this far to either side


@lru_cache(maxsize=1 << 16)
def _features(word: str) -> tuple[str, ...]:
    word = plain(word)
    lower = word.lower()
    suffixes = (f"{n}{lower[-n:]}" for n in (1, 2, 3))
    return f"w{lower}", f"s{shape(word)}", f"p{lower[:1]}", f"n{min(len(word), 5)}", *suffixes


def choose_features(words: Mapping[str, int]) -> tuple[str, ...]:
    """The features that are frequent enough to learn."""
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for feature in _features(word):
            counts[feature] += count
    frequent = {feature for feature, n in counts.most_common(_MOST_FEATURES) if n >= _MIN_COUNT}
    return tuple(feature for feature in counts if feature in frequent)


class Tagger(nn.Module):
    """Sums vectors for a word's spelling, shape and affixes, then convolves over the sentence."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.tags, self._folds = lexicon.tags, lexicon.folds
        self._tag_numbers = {tag: number for number, tag in enumerate(self.tags)}
        self._rows = {feature: row for row, feature in enumerate(lexicon.tag_features, 1)}
        self.vectors = nn.Parameter(torch.randn(1 + len(self._rows), _WIDTH) * 0.1)
        window = 2 * _MARGIN + 1
        self.first = nn.Linear(window * _WIDTH, _HIDDEN)
        self.second = nn.Linear(window * _HIDDEN, _HIDDEN // 2)
        self.output = nn.Linear(_HIDDEN + _HIDDEN // 2, len(self.tags))
        self.dropout = Dropout(0.15)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        """Logits, [words, tags], one sentence after another."""
        distinct: dict[str, int] = {}
        spellings = (word for words in sentences for word in self._spellings(words))
        tokens = [distinct.setdefault(word, len(distinct)) for word in spellings]
        rows = [self._rows.get(feature, 0) for word in distinct for feature in _features(word)]
        sums = take(self.vectors, ints(rows)).view(len(distinct), -1, _WIDTH).sum(1)

        # Each word's neighbours, or the row of zeros where they are beyond its sentence.
        lengths = ints(map(len, sentences))
        stops = np.repeat(lengths.cumsum(), lengths)[:, None]
        starts = stops - np.repeat(lengths, lengths)[:, None]
        near = np.arange(len(tokens))[:, None] + np.arange(-_MARGIN, _MARGIN + 1)
        near = np.where((starts <= near) & (near < stops), near + 1, 0).ravel()

        def windows(table: Tensor) -> Tensor:
            padded = nn.functional.pad(self.dropout(table), (0, 0, 1, 0))
            return take(padded, near).view(len(table), -1)

        first = self.first(windows(take(sums, tokens))).relu()
        second = self.second(windows(first)).relu()
        return self.output(self.dropout(torch.cat([first, second], dim=1)))

    def _spellings(self, words: Words) -> Iterator[str]:
        """The words, with a known stand-in for each unknown sign that has one."""
        for forms in with_stand_ins(words, self._folds):
            yield next(filter(self._knows, forms), as_meant(forms[0]))

    def _knows(self, word: str) -> bool:
        return _features(word)[0] in self._rows

    def loss(self, trees: Sequence[Tree]) -> Tensor:
        sentences = [tree.leaves() for tree in trees]
        logits = self([[leaf.word for leaf in leaves] for leaves in sentences])
        gold = [self._tag_numbers[leaf.tag] for leaves in sentences for leaf in leaves]
        return nn.functional.cross_entropy(logits, as_index(gold, logits), reduction="sum")

    @torch.no_grad()
    def best(self, sentences: Sequence[Words]) -> Tensor:
        """The number of each word's likeliest tag."""
        return self(sentences).argmax(1)

    def tag(self, sentences: Sequence[Words]) -> list[list[Leaf]]:
        numbers = iter(self.best(sentences).tolist() if any(sentences) else [])
        return [[Leaf(self.tags[next(numbers)], word) for word in words] for words in sentences]
