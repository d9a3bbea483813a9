"""The n-gram baseline: interpolated, modified Kneser-Ney smoothing over word ids."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rnng.arrays import Bools, Floats, Ints
from rnng.errors import RnngError

_ABSENT = -1  # the row of an n-gram that was never seen, or that would begin before its sentence
_DEFAULT_DISCOUNTS = (0.5, 1.0, 1.5)


class _Table(NamedTuple):
    """The n-grams of one order, as a level of a trie.

    An n-gram's key is context * (size + 1) + word, where `context` is the row of its first
    n - 1 words in the table below (0 for a unigram). Thus keys do not grow with the order.
    """

    keys: Ints  # [n-grams], sorted
    shares: Floats  # [n-grams]: the probability that each keeps after discounting
    backoffs: Floats  # [contexts]: the probability that each leaves to the order below

    def is_sound(self, contexts: int, size: int) -> bool:
        keys, shares, backoffs = self
        return bool(
            (keys.shape, shares.shape, backoffs.shape) == ((keys.size,), (keys.size,), (contexts,))
            and (keys.dtype.kind, shares.dtype.kind, backoffs.dtype.kind) == ("i", "f", "f")
            and (np.diff(keys, prepend=-1, append=contexts * (size + 1)) > 0).all()
            and (shares >= 0).all()
            and (backoffs > 0).all()
        )

    def find(self, keys: Ints) -> Ints:
        rows = np.searchsorted(self.keys, keys)
        return np.where(np.searchsorted(self.keys, keys, side="right") > rows, rows, _ABSENT)


@dataclass(frozen=True, eq=False)
class KneserNey:
    """An n-gram model of ids in `range(size)` and of the sentence's end, which has id `size`.

    After Chen and Goodman (1998, section 3), with h' the context h less its oldest word,

        p(w | h) = [c(hw) - D(c(hw))] / sum_v c(hv) + backoff(h) p(w | h'),

    where backoff(h) is what the discounts D took. Below the highest order, c counts the different
    words seen before an n-gram; one that opens a sentence has none, and keeps its plain count.
    Below the unigrams lies the uniform distribution.
    """

    size: int
    tables: tuple[_Table, ...]  # unigrams first

    @classmethod
    def estimate(cls, sentences: Iterable[Sequence[int]], size: int, order: int = 5) -> Self:
        if order < 1:
            raise RnngError(f"An n-gram cannot have order {order}. Give an order of 1 or more.")
        words = _join(sentences, size)
        if not len(words):
            raise RnngError("No sentences to count n-grams in. Give at least one.")
        keys, rows = zip(*_index_ngrams(words, size, order), strict=True)
        longer_rows = [*rows[1:], np.full_like(words, _ABSENT)]
        counts = map(_count, rows, longer_rows)
        contexts = [1, *map(len, keys[:-1])]
        levels = zip(keys, counts, contexts, strict=True)
        return cls(size, tuple(_smooth(*level, size) for level in levels))

    def log_probs(self, sentence: Sequence[int]) -> Floats:
        """log p(word | the words before) in nats, and last the ending's: [words + 1]."""
        words = _join([sentence], self.size)
        probs = np.full(len(words), 1 / (self.size + 1))
        for table, contexts, rows in self._match(words):
            known, seen = contexts != _ABSENT, rows != _ABSENT
            probs[known] *= table.backoffs[contexts[known]]
            probs[seen] += table.shares[rows[seen]]
        return np.log(probs)

    def next_log_probs(self, prefix: Sequence[int]) -> Floats:
        """log p(id | the sentence so far) in nats, for every id and the ending: [size + 1]."""
        probs = np.full(self.size + 1, 1 / (self.size + 1))
        for table, contexts, _ in self._match(_join([prefix], self.size)):
            if contexts[-1] == _ABSENT:
                break
            first_key = contexts[-1] * (self.size + 1)
            rows = slice(*np.searchsorted(table.keys, [first_key, first_key + self.size + 1]))
            probs *= table.backoffs[contexts[-1]]
            probs[table.keys[rows] - first_key] += table.shares[rows]
        return np.log(probs)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The model as flat arrays: `keys_n`, `shares_n` and `backoffs_n` for each order n."""
        return {
            f"{name}_{n}": array
            for n, table in enumerate(self.tables, 1)
            for name, array in table._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], size: int) -> Self:
        """The inverse of `arrays`."""
        remedy = "Copy the model again, or train it anew."
        order = max(math.ceil(len(arrays) / len(_Table._fields)), 1)
        try:
            tables = tuple(
                _Table(*(arrays[f"{name}_{n}"] for name in _Table._fields))
                for n in range(1, order + 1)
            )
        except KeyError as error:
            raise RnngError(f"The n-gram model lacks the array {error}. {remedy}") from None
        if tables[0].keys.ravel()[-1:].tolist() != [size]:  # the last unigram is always the ending
            raise RnngError(f"The n-gram model is not one of {size:,} words. {remedy}")
        contexts = [1, *(table.keys.size for table in tables)]
        if not all(table.is_sound(n, size) for table, n in zip(tables, contexts, strict=False)):
            raise RnngError(f"The n-gram model's tables do not fit together. {remedy}")
        return cls(size, tables)

    def _match(self, words: Ints) -> Iterator[tuple[_Table, Ints, Ints]]:
        """Each table, with the rows of the context before each word and of the n-gram it ends."""
        contexts = np.zeros_like(words)
        for n, table in enumerate(self.tables, 1):
            rows = table.find(contexts * (self.size + 1) + words)  # negative keys match nothing
            yield table, contexts, rows
            contexts = _as_contexts(rows, words == self.size, n)


def _join(sentences: Iterable[Sequence[int]], size: int) -> Ints:
    """The sentences in one array, each followed by its ending."""
    return np.fromiter(chain.from_iterable(chain(s, [size]) for s in sentences), np.int64)


def _as_contexts(rows: Ints, ends: Bools, n: int) -> Ints:
    """From the n-gram that ends at each word, the one that comes before each word.

    As a context, the ending's unigram stands for the start of a sentence (the last ending serves
    the first sentence). No longer context reaches back over it.
    """
    return np.roll(rows if n == 1 else np.where(ends, _ABSENT, rows), 1)


def _index_ngrams(words: Ints, size: int, order: int) -> Iterator[tuple[Ints, Ints]]:
    """For each order, the sorted keys and the row of the n-gram that ends at each word."""
    contexts = np.zeros_like(words)
    for n in range(1, order + 1):
        fits, rows = contexts != _ABSENT, np.full_like(words, _ABSENT)
        keys, rows[fits] = np.unique(contexts[fits] * (size + 1) + words[fits], return_inverse=True)
        yield keys, rows
        contexts = _as_contexts(rows, words == size, n)


def _count(rows: Ints, longer_rows: Ints) -> Ints:
    """c of each n-gram, from the rows of the n-gram and the (n + 1)-gram that end at each word.

    An occurrence counts if it is the first of its (n + 1)-gram, or is part of none.
    """
    counted = longer_rows == _ABSENT
    counted[np.unique(longer_rows, return_index=True)[1]] = True
    return np.bincount(rows[counted & (rows != _ABSENT)])


def _smooth(keys: Ints, counts: Ints, contexts: int, size: int) -> _Table:
    context_of = keys // (size + 1)
    discounts = _discounts(counts)[np.minimum(counts, 3) - 1]
    totals = np.bincount(context_of, counts, minlength=contexts)
    taken = np.bincount(context_of, discounts, minlength=contexts)
    backoffs = np.divide(taken, totals, out=np.ones(contexts), where=totals > 0)
    return _Table(keys, (counts - discounts) / totals[context_of], backoffs)


def _discounts(counts: Ints) -> Floats:
    """D(1), D(2) and D(3 or more), from the number t(k) of n-grams whose count is k:

        D(k) = k - (k + 1) Y t(k + 1) / t(k),  with Y = t(1) / (t(1) + 2 t(2)).

    In a small corpus some t(k) may be zero or some D(k) not positive; fixed discounts then stand
    in, so that every context leaves some probability for the words it has not seen.
    """
    t = np.bincount(np.minimum(counts, 5), minlength=5)
    if t[1:5].all():
        k = np.arange(1, 4)
        discounts = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k]
        if (discounts > 0).all():
            return discounts
    return np.array(_DEFAULT_DISCOUNTS)
