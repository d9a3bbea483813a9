"""The evidence lower bound and its gradient, against sums over every tree."""

import json

import pytest
import torch
from tiny import all_bracketings, marginal, tiny_bundle

from rnng.models.inference import as_bracketing, as_tree
from rnng.training import variational
from rnng.trees.tree import Leaf, Tree

WORDS = ["a", "b", "UNK", "a"]
LEAVES = [Leaf("XX", word) for word in WORDS]
FLAT = Tree("X", LEAVES)


def with_settings(seed=0, **settings):
    return tiny_bundle("urnng", seed=seed, **settings)


def exact_bound(bundle, beta=1.0):
    spans = all_bracketings(0, len(WORDS))
    log_q = bundle.infer([WORDS]).log_prob([spans])
    of_actions, of_words = bundle.network.log_prob_parts([as_tree(s, LEAVES) for s in spans])
    return log_q.exp() @ (of_words + beta * (of_actions - log_q))


def gradients(loss, bundle):
    bundle.zero_grad()
    loss.backward()
    return {
        name: [p.grad.flatten() for p in part.parameters() if p.grad is not None]
        for name, part in bundle.named_children()
    }


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_below_the_marginal_and_is_what_is_reported(seed):
    bundle = with_settings(seed, elbo_samples=1000)
    bound = exact_bound(bundle).item()
    assert bound < marginal(bundle.network, WORDS)
    sums = variational.elbo(bundle, [FLAT], epoch=0)[1]
    assert -sums["nats"] == pytest.approx(bound, abs=0.15)


@pytest.mark.parametrize(("epoch", "beta"), [(1, 0.5), (5, 1.0)])
def test_the_estimators_mean_is_the_exact_gradient(epoch, beta):
    """With two samples, a baseline that held a sample's own reward would halve it."""
    bundle, copies = with_settings(elbo_samples=2), 3000
    losses = (
        -exact_bound(bundle, beta),
        variational.elbo(bundle, [FLAT] * copies, epoch)[0] / copies,
    )
    exact, mean = (gradients(loss, bundle) for loss in losses)
    for part in "network", "inference":
        ours, right = torch.cat(mean[part]), torch.cat(exact[part])
        assert (ours - right).norm() < 0.1 * right.norm()


def test_the_inference_network_stops_learning_when_told_to():
    bundle = with_settings(inference_epochs=1)
    for epoch, learns in (0.9, True), (1, False):
        loss, _ = variational.elbo(bundle, [FLAT], epoch)
        assert bool(gradients(loss, bundle)["inference"]) == learns


def test_trees_are_binarised_to_the_right_and_come_back_from_their_spans():
    assert as_bracketing(Tree("S", [FLAT])) == ((0, 4), (1, 4), (2, 4))
    for length in 1, 4:
        for spans in all_bracketings(0, length):
            assert as_bracketing(as_tree(spans, LEAVES[:length])) == spans


def test_batching_changes_no_distribution_over_trees():
    bundle, sentences = tiny_bundle("urnng"), [["a"], WORDS, ["b", "b", "a"]]
    alone = torch.cat([bundle.infer([words]).entropy for words in sentences])
    torch.testing.assert_close(bundle.infer(sentences).entropy, alone)


@pytest.mark.parametrize(("place", "side"), [(0, "right"), (-1, "left"), (2, None)])
def test_trees_that_all_branch_one_way_are_a_collapse(place, side):
    sums = variational._branching([all_bracketings(0, 4)[place]])
    figures = variational.describe(sums | {"reconstruction": 8, "entropy": 2}, words=4)
    warning = variational.collapse(figures)
    assert f"to the {side}" in warning if side else warning is None
    assert json.dumps(figures).startswith('{"reconstruction": 2.0, "entropy": 0.5')
