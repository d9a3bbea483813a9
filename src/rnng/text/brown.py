"""Brown clustering, which gives the class-factored softmax its word classes."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from rnng.arrays import Floats, Ints

# Losses closer than this many nats are a tie, so that rounding does not choose between merges.
_TIE = 1e-6


def brown_clusters(sentences: Iterable[Sequence[int]], size: int, classes: int) -> Ints:
    """The class of each word id in `range(size)`: [size], with min(classes, size) classes in use.

    Brown et al. (1992) seek the classes whose neighbours tell most about each other:

        I = sum over classes a, b of p(a, b) log [p(a, b) / (p(a) p(b))].

    As in Liang (2005, section 4.1), words enter a window from the most frequent down, each as a
    class of its own, and the sum runs over the window alone. Whenever it holds one class too
    many, the two whose merger loses least of I are merged. The sentence boundary is a further
    class, which is never merged. An id that never occurs counts as seen once, beside nothing.
    """
    if classes < 1:
        raise ValueError(f"classes must be at least 1, not {classes}")
    if classes >= size:
        return np.arange(size, dtype=np.int64)
    ended = chain.from_iterable(chain(sentence, [size]) for sentence in sentences)
    text = np.fromiter(chain([size], ended), np.int64)
    frequency = np.bincount(text[1:], minlength=size + 1)[:size]
    successors = _Neighbours(text[:-1], text[1:], size)
    predecessors = _Neighbours(text[1:], text[:-1], size)

    window = _Window(classes + 1)
    slots = np.full(size + 1, window.outside, np.int64)  # where each id is, the boundary last
    slots[size] = window.boundary
    free = 0
    for rank, word in enumerate(np.argsort(-frequency, kind="stable").tolist()):
        slots[word] = free
        after = successors.by_slot(word, slots, window.outside)
        before = predecessors.by_slot(word, slots, window.outside)
        window.fill(free, max(frequency[word], 1), after, before)
        if rank < classes:
            free += 1
        else:
            kept, free = window.cheapest_merge()
            window.merge(kept, free)
            slots[slots == free] = kept
    return np.unique(slots[:size], return_inverse=True)[1].astype(np.int64)


class _Neighbours:
    """The bigram counts of a text on one side of each word, as a sparse matrix by rows."""

    def __init__(self, words: Ints, neighbours: Ints, size: int) -> None:
        pairs, self.counts = np.unique(words * (size + 1) + neighbours, return_counts=True)
        rows, self.neighbours = np.divmod(pairs, size + 1)
        self.starts = np.searchsorted(rows, np.arange(size + 1))

    def by_slot(self, word: int, slots: Ints, outside: int) -> Floats:
        """How often the neighbour of `word` lies in each slot below `outside`: [outside]."""
        row = slice(self.starts[word], self.starts[word + 1])
        counts = np.bincount(slots[self.neighbours[row]], self.counts[row], minlength=outside)
        return counts[:outside].astype(np.float64)


class _Window:
    """The classes open to merging, one a slot, and what each merge would lose.

    With bigram counts n(a, b), class frequencies m(a) and d(a) = sum_b n(a, b) + n(b, a), the
    mutual information times the length of the text is, but for a term that no merge changes,

        sum_ab n(a, b) log n(a, b) - sum_a d(a) log m(a).

    What a merge adds to the second sum takes O(1) to find. What it adds to the first takes
    O(slots), so it is kept in `gains` and corrected, in O(slots^2), whenever a slot changes.
    """

    def __init__(self, slots: int) -> None:
        self.boundary = slots  # has bigrams, but takes no part in merges
        self.outside = slots + 1  # stands for the words still to come
        self.bigrams = np.zeros((slots + 1, slots + 1))
        self.frequencies = np.zeros(slots)
        self.gains = np.zeros((slots, slots))  # symmetric; the diagonal means nothing

    def fill(self, slot: int, frequency: float, after: Floats, before: Floats) -> None:
        """Put a class in an empty slot, with the counts of its neighbours, [slots + 1] each."""
        self.frequencies[slot] = frequency
        self.bigrams[slot], self.bigrams[:, slot] = after, before
        self._count_as_neighbour(slot, +1)
        self.gains[slot] = self.gains[:, slot] = self._gains_with(slot)

    def cheapest_merge(self) -> tuple[int, int]:
        """The first pair of slots, the lower one first, among those that lose least."""
        degrees = (self.bigrams.sum(axis=0) + self.bigrams.sum(axis=1))[:-1]
        growth = np.log1p(self.frequencies / self.frequencies[:, None])  # log m(a + b) / m(a)
        costs = degrees[:, None] * growth
        losses = costs + costs.T - self.gains
        losses[np.tri(len(losses), dtype=bool)] = np.inf
        return divmod(int(np.argmax(losses <= losses.min() + _TIE)), len(losses))

    def merge(self, kept: int, freed: int) -> None:
        """Move the class in `freed` into the class in `kept`."""
        pair = [kept, freed]
        after, before = self.bigrams[pair].sum(axis=0), self.bigrams[:, pair].sum(axis=1)
        after[kept] = before[kept] = after[pair].sum()
        after[freed] = before[freed] = 0
        for slot in pair:
            self._count_as_neighbour(slot, -1)
            self.bigrams[slot] = self.bigrams[:, slot] = 0
        self.fill(kept, self.frequencies[pair].sum(), after, before)

    def _count_as_neighbour(self, slot: int, sign: int) -> None:
        """Add or take away what each pair of classes gains by pooling its bigrams with `slot`."""
        for counts in (self.bigrams[slot, :-1], self.bigrams[:-1, slot]):
            met = np.flatnonzero(counts)  # pooling with zero gains nothing, and most words are rare
            self.gains[np.ix_(met, met)] += sign * _pooling_gain(counts[met, None], counts[met])

    def _gains_with(self, slot: int) -> Floats:
        """What merging `slot` with each class adds to sum n log n: [slots]."""
        gains = np.zeros(len(self.bigrams))
        for bigrams in (self.bigrams, self.bigrams.T):
            met = np.flatnonzero(bigrams[slot])
            met = met[met != slot]
            pooled = _pooling_gain(bigrams[slot, met], bigrams[:, met])  # [slots + 1, met]
            pooled[met, np.arange(len(met))] = 0  # the partner is not a third class
            gains += pooled.sum(axis=1)
        # The four kinds of bigram within the pair become one.
        own, partner = self.bigrams[slot, slot], self.bigrams.diagonal()
        within = (own, partner, self.bigrams[slot], self.bigrams[:, slot])
        return (gains + _pooling_gain(*within))[:-1]


def _pooling_gain(*counts: Floats) -> Floats:
    """What sum n log n gains when the counts, which broadcast, are added into one."""
    return _n_log_n(sum(counts[1:], counts[0])) - sum(map(_n_log_n, counts))


def _n_log_n(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1))
