"""The three ways to score a tree agree: by level, step by step, and as the paper states it."""

import random

import numpy as np
import pytest
import torch
from successor_twins import tree_log_prob
from tiny import TREE_MODELS, random_tree, tiny_network

from rnng.trees.tree import Leaf, Tree

WIDE_CAPS = {"max_open": 10, "max_streak": 10, "max_unary": 4}
VARIANTS = [{"arch": arch} for arch in TREE_MODELS] + [
    {"activation": "tanh"},
    {"classes": (3,)},
    {"layers": 1},
    {"arch": "no-stack/in-order"},
    {"arch": "gated-attention", "layers": 1},
    {"arch": "gated-attention", "attention_bilstm": True, "layers": 1},
    {"arch": "gated-attention/bottom-up", "attention_bilstm": True},
    {"arch": "gated-attention/in-order", "attention_bilstm": True, "layers": 3},
    {"arch": "discriminative", "tags": True, "activation": "tanh"},
]


@pytest.fixture(params=VARIANTS, ids=str)
def network(request):
    return tiny_network(**WIDE_CAPS, **request.param)


@pytest.fixture
def trees():
    rng = random.Random(3)
    some = [random_tree(rng, depth) for depth in (1, 2, 3, 3, 4)]
    return [*some, some[2], Tree("Y", [some[1], some[1]]), Tree("X", [Leaf("XX", "a")])]


def stepwise(network, tree):
    states, (tokens,) = network.start([tree.words()])
    supply, total = iter(tokens), 0.0
    actions = network.space.derive(tree)
    for time, action in enumerate(actions, 1):
        total += network.action_log_probs(states)[0, action]
        token = np.array([0 if action else next(supply)])
        if not action:
            total += network.token_log_probs(states, token)[0]
        if time < len(actions):
            states = network.advance(states, np.array([action]), token)
    return total


def test_by_level_equals_step_by_step(network, trees):
    expected = [stepwise(network, tree) for tree in trees]
    assert network.log_prob(trees).tolist() == pytest.approx(expected, abs=1e-10)


def test_values_and_gradients_equal_the_papers(network, trees):
    weights = torch.linspace(-1, 2, len(trees), dtype=torch.float64)
    fast = network.log_prob(trees)
    slow = torch.stack([tree_log_prob(network, tree) for tree in trees])
    torch.testing.assert_close(fast, slow)
    parameters = list(network.parameters())
    gradients = [
        torch.autograd.grad(scores @ weights, parameters, materialize_grads=True)
        for scores in (fast, slow)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("arch", ["full", "gated-attention"])
def test_no_row_of_a_table_is_read_before_it_is_written(trees, arch, monkeypatch):
    def spoiled(make):
        return lambda *args, **options: make(*args, **options).fill_(torch.nan)

    network = tiny_network(arch, **WIDE_CAPS)
    monkeypatch.setattr(torch.Tensor, "new_empty", spoiled(torch.Tensor.new_empty))
    monkeypatch.setattr(torch, "empty_like", spoiled(torch.empty_like))
    network.log_prob(trees).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_batching_changes_no_score(network, trees):
    alone = torch.cat([network.log_prob([tree]) for tree in trees])
    torch.testing.assert_close(network.log_prob(trees), alone, atol=1e-12, rtol=0)


@pytest.mark.parametrize(
    "arch", ["full", "gated-attention/bottom-up", "urnng", "transformer-grammar"]
)
def test_gradients_are_right_under_dropout(trees, arch):
    network = tiny_network(arch, **WIDE_CAPS, activation="tanh").train()

    def loss():
        torch.manual_seed(0)
        return network.log_prob(trees).sum()

    loss().backward()
    with torch.no_grad():
        for parameter in network.parameters():
            direction = torch.randn_like(parameter) * 1e-6
            parameter += direction
            above = loss()
            parameter -= 2 * direction
            below = loss()
            parameter += direction
            expected = (parameter.grad * direction).sum().item()
            assert (above - below).item() / 2 == pytest.approx(expected, rel=1e-4, abs=1e-11)


@pytest.mark.parametrize("arch", [arch for arch in TREE_MODELS if arch != "urnng"])
def test_a_tree_that_cannot_be_derived_has_probability_zero(arch):
    word = Leaf("XX", "a")
    good, foreign = Tree("X", [word]), Tree("Z", [word])
    too_deep = Tree("X", [Tree("X", [good])])
    scores = tiny_network(arch).log_prob([foreign, good, too_deep])
    assert scores.isinf().tolist() == [True, False, True]
    assert tiny_network(arch).log_prob([foreign]).item() == -np.inf
