import numpy as np
import pytest
import torch
from twins import word_log_prob

from rnng.layers import softmax
from rnng.layers.activation import ACTIVATIONS
from rnng.layers.composition import Composition
from rnng.layers.dropout import Dropout
from rnng.layers.forest import grow
from rnng.layers.lstm import LSTM
from rnng.layers.products import fixed_weights
from rnng.layers.softmax import WordSoftmax


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("children", [1, 2, 5])
def test_the_label_and_every_child_reach_the_composed_vector(children, activation):
    given = torch.randn(1 + children, 16, requires_grad=True)
    vectors, rows = Composition(16, ACTIVATIONS[activation], 0)(given, [tuple(range(len(given)))])
    vectors[rows[-1]].sum().backward()
    assert (given.grad.abs().sum(1) > 1e-6).all()


@pytest.mark.parametrize("sizes", [[7], [1, 4, 2], [1] * 7])
def test_the_word_softmax_sums_to_one_and_equals_its_formula(sizes, monkeypatch):
    monkeypatch.setattr(softmax, "_BLOCK_SIZE", 8)  # several blocks to a class
    layer = WordSoftmax(range(7), sizes, 5).double()
    states = torch.randn(20, 5, dtype=torch.float64, requires_grad=True)
    words = np.random.default_rng(0).integers(7, size=20)
    whole = layer.distribution(states)
    fast = layer(states, words)
    slow = torch.stack([word_log_prob(layer, *pair) for pair in zip(states, words, strict=True)])
    torch.testing.assert_close(whole.exp().sum(1), torch.ones(20, dtype=torch.float64))
    torch.testing.assert_close(fast, slow)
    torch.testing.assert_close(whole[range(20), words], slow)
    inputs, weights = [states, *layer.parameters()], torch.randn(20, dtype=torch.float64)
    torch.testing.assert_close(*(torch.autograd.grad(s @ weights, inputs) for s in (fast, slow)))


def test_dropout_keeps_the_mean_at_every_place():
    dropped = Dropout(0.3)(torch.ones(20_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert Dropout(0.3).eval()(torch.ones(9)).eq(1).all()


def test_mixed_precision_is_close_to_full():
    lstm, words = LSTM(8, 16, 2, 0), WordSoftmax(range(9), [9], 16)
    inputs = torch.randn(41, 8)
    forest, _ = grow([-1, *(n // 3 for n in range(40))], range(41), inputs.device)
    results = []
    for precision in "float32", "bfloat16":
        with fixed_weights(precision):
            loss = words(lstm(inputs, forest), np.arange(42) % 9).sum()
        gradients = torch.autograd.grad(loss, [*lstm.parameters(), words.vectors])
        results.append(torch.cat([gradient.flatten() for gradient in gradients]))
    full, rounded = results
    assert 0 < (full - rounded).norm() < 0.02 * full.norm()
