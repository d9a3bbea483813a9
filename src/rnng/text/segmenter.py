"""Finding the words of Chinese or Japanese as a treebank has them.

A logistic regression decides each gap between two characters (Neubig, Nakata and Mori, 2011). It
sees the characters around the gap, and how a dictionary cuts them. So the dictionary brings the
words that a small treebank lacks, and the treebank says what counts as one word.
"""

import base64
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate, compress, pairwise

import numpy as np

from rnng.arrays import Bools, Floats, Ints, ints
from rnng.choices import Unspaced
from rnng.text.dictionaries import (
    chinese_entries,
    chinese_tags,
    dictionary,
    simplified_one_for_one,
)
from rnng.text.folding import in_one_width
from rnng.text.spacing import join_tokens
from rnng.text.tokens import split_at_spaces

_WEIGHTS = 1 << 18  # features are hashed to so many
_REACH = 3  # characters on either side of a gap
_NGRAMS = [(a, b) for a in range(-_REACH, 2) for b in range(max(a + 1, -1), min(a + 3, _REACH) + 1)]
_KIND_NGRAMS = (-1, 1), (-2, 1), (-1, 2), (-2, 2), (-3, 3)
_MOST_GAPS = 2_000_000  # to learn from, as their features are all in memory
_EPOCHS, _BATCH, _RATE = 6, 256, 0.15


@dataclass(frozen=True)
class Segmenter:
    language: Unspaced
    weights: str = field(repr=False)  # 8-bit integers, in base 64

    def __post_init__(self) -> None:
        if len(self._weights) != _WEIGHTS:
            raise ValueError("its segmenter has the wrong number of weights")

    @cached_property
    def _weights(self) -> Ints:
        return np.frombuffer(base64.b64decode(self.weights), np.int8).astype(np.int64)

    def __call__(self, text: str) -> list[str]:
        """The words of a text that has no spaces."""
        usual, ends = in_one_width(text)
        is_cut = (self._weights[gap].sum() > 0 for gap in _gaps(usual, self.language))
        cuts = [0, *compress(ends, is_cut), len(text)]
        return [text[start:end] for start, end in pairwise(cuts)]

    @staticmethod
    def learn(sentences: Iterable[Sequence[str]], language: Unspaced) -> "Segmenter":
        features: list[Ints] = []
        is_cut: list[bool] = []
        for words in sentences:
            text, tokens = join_tokens(words)
            ends = {token.end for token in tokens}
            for run, start, _ in split_at_spaces(text):
                usual, places = in_one_width(run)
                features += _gaps(usual, language)
                is_cut += [start + place in ends for place in places[:-1]]
            if len(is_cut) > _MOST_GAPS:
                break
        weights = _regress(np.array(features), np.array(is_cut))
        rounded = np.round(weights * 127 / max(np.abs(weights).max(), 1)).astype(np.int8)
        return Segmenter(language, base64.b64encode(rounded.tobytes()).decode())


def _regress(features: Ints, is_cut: Bools) -> Floats:
    """By AdaGrad, which suits features that are mostly rare."""
    weights, squares = np.zeros(_WEIGHTS), np.full(_WEIGHTS, 0.1)
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        order = random.permutation(len(is_cut))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            errors = 1 / (1 + np.exp(-weights[features[batch]].sum(1))) - is_cut[batch]
            used, which = np.unique(features[batch].ravel(), return_inverse=True)
            gradient = np.bincount(which, np.repeat(errors, features.shape[1]))
            squares[used] += gradient**2
            weights[used] -= _RATE * gradient / np.sqrt(squares[used])
    return weights


def _gaps(text: str, language: Unspaced) -> Iterator[Ints]:
    """The numbers of each gap's features. A saved segmenter depends on every detail of them."""
    lengths = list(map(len, dictionary(language)(text)))
    clues = _chinese_clues(text) if language == "chinese" else None
    text = simplified_one_for_one(text) if clues else text
    edge = " " * _REACH
    letters, kinds = edge + text + edge, edge + "".join(map(_kind, text)) + edge
    roles = edge + "".join("S" if n == 1 else f"B{'M' * (n - 2)}E" for n in lengths) + edge
    bounds = pairwise(accumulate(lengths, initial=_REACH))
    entries = [(start, end) for start, end in bounds for _ in range(start, end)]
    for gap, (before, after) in enumerate(pairwise(entries), _REACH + 1):
        left, right = letters[before[0] : gap], letters[gap : after[1]]
        role, kind, is_inside = roles[gap - 1 : gap + 1], kinds[gap - 1 : gap + 1], before == after
        sizes = f"{min(len(left), 4)}{min(len(right), 4)}"
        features = [
            *(letters[gap + a : gap + b] for a, b in _NGRAMS),
            *(kinds[gap + a : gap + b] for a, b in _KIND_NGRAMS),
            roles[gap - 2 : gap + 2],
            *(role + more for more in ("", kind, sizes, sizes + kind, left[-1], right[0])),
            f"{is_inside}{left}",
            f"{is_inside}{right}",
            f"{is_inside}{left} {right}",
            f"{is_inside}{left} {kind[1]}{sizes[1]}",
            f"{is_inside}{right} {kind[0]}{sizes[0]}",
        ]
        if clues:
            first, second, known = next(clues)
            more = f"{first} {second}{sizes}", f"{first} {right}", f"{left} {second}"
            features += (f"{is_inside}{one}" for one in (*more, known, sizes + known))
        yield ints([zlib.crc32(one.encode(), n) % _WEIGHTS for n, one in enumerate(features)])


def _chinese_clues(text: str) -> Iterator[tuple[str, str, str]]:
    """For each gap: the tags beside it, and the sizes of the words that end, start or go on there.

    Chinese needs these, as it has no changes of script to mark its words.
    """
    known: list[set[str]] = [set() for _ in range(len(text) + 1)]
    for start, end in chinese_entries(text):
        for place in range(start, end + 1):
            role = "B" if place == start else "E" if place == end else "M"
            known[place].add(f"{role}{min(end - start, 4)}")
    for gap, (first, second) in enumerate(pairwise(chinese_tags(text)), 1):
        yield first, second, "".join(sorted(known[gap]))


@cache
def _kind(character: str) -> str:
    """A digit, a numeral, a letter's script, or the broad category of any other sign."""
    if character.isnumeric():
        return "0" if character.isdigit() else "n"
    if character.isalpha():
        return unicodedata.name(character, "?")[0]
    return unicodedata.category(character)[0].lower()
