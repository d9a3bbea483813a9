import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rnng.training.batches import batches_of_like_length


@given(st.lists(st.integers(1, 300), min_size=1, max_size=30), st.data())
def test_every_tree_is_in_one_batch_and_no_batch_is_empty(lengths, data):
    count = data.draw(st.integers(1, len(lengths)))
    batches = batches_of_like_length(np.array(lengths), count, np.random.default_rng(0))
    assert len(batches) == count and all(map(len, batches))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))


def test_batches_have_like_lengths_and_equal_totals():
    lengths = np.repeat([2, 10], [50, 10])
    batches = batches_of_like_length(lengths, 10, np.random.default_rng(0))
    assert sum(len(set(lengths[batch])) > 1 for batch in batches) <= 1
    assert all(abs(lengths[batch].sum() - 20) <= 10 for batch in batches)
