"""Which trees of a corpus are learnt from together."""

import numpy as np

from rnng.arrays import Ints


def random_batches(trees: int, count: int, random: np.random.Generator) -> list[Ints]:
    return np.array_split(random.permutation(trees), count)


def batches_of_like_length(lengths: Ints, count: int, random: np.random.Generator) -> list[Ints]:
    """Each has about as many pieces as the others, and an encoder need pad almost none."""
    order = np.lexsort([random.random(len(lengths)), lengths])
    totals = lengths[order].cumsum()
    cuts = totals.searchsorted(np.arange(1, count) * totals[-1] / count)
    # A sentence that is longer than a batch's share must not leave the next batch empty.
    spare = np.maximum.accumulate((cuts - np.arange(1, count)).clip(0, len(order) - count))
    batches = np.split(order, spare + np.arange(1, count))
    return [batches[number] for number in random.permutation(count)]
