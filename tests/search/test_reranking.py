"""A generator's beam, reranked with the parser that it holds."""

import random

import pytest
import torch
from tiny import WORDS, all_trees, model_of, tiny_bundle

from rnng import RnngError
from rnng.search.reranking import PARSER_WEIGHT
from rnng.transitions.node_counts import node_counts

WHOLE = {"preset": "plain", "beam": 2000, "margin": float("inf"), "input": "tokens"}


def holding_a_parser(system="", **settings):
    bundle = tiny_bundle(f"stack-only{system}")
    bundle.add_parser(tiny_bundle(f"discriminative{system}", seed=1, **settings))
    return bundle


def texts(count=12):
    rng = random.Random(0)
    return [" ".join(rng.choices(WORDS[:2], k=rng.randint(1, 4))) for _ in range(count)]


@pytest.mark.parametrize("system", ["", "/in-order", "/bottom-up"])
@pytest.mark.parametrize("count", [0, 1, 4, 10])
@torch.no_grad()
def test_the_best_few_are_sorted_by_both_models_and_keep_their_log_probs(system, count):
    bundle = holding_a_parser(system)
    trees = all_trees(bundle.network.space, ["a", "b"])
    p, q = (one.network.log_prob(trees).tolist() for one in (bundle, bundle.own_parser))
    order = sorted(range(len(trees)), key=lambda n: -p[n])[:12]
    order[:count] = sorted(order[:count], key=lambda n: -(p[n] + PARSER_WEIGHT * q[n]))
    found = model_of(bundle).nbest("a b", 12, rerank=count, **WHOLE)
    assert [one.tree for one in found] == [trees[n] for n in order]
    assert [one.log_prob for one in found] == pytest.approx([p[n] for n in order])


def test_the_node_counts_are_those_of_the_parse_and_no_surprisal_changes(monkeypatch):
    monkeypatch.setattr("rnng.search.reranking.PARSER_WEIGHT", -9)  # so that the parses differ
    model = model_of(holding_a_parser())
    assert model.parse(texts()) != model.parse(texts(), rerank=0)
    rows, alone = (model.surprisal(texts(), measures="top_down", **o) for o in ({}, {"rerank": 0}))
    counts = [word.top_down for tree in model.parse(texts()) for word in node_counts(tree)]
    assert [row["top_down"] for row in rows] == counts
    assert [row["surprisal"] for row in rows] == [row["surprisal"] for row in alone]


def test_batching_changes_nothing():
    model = model_of(holding_a_parser())
    assert model.parse(texts()) == model.parse(texts(), batch_size=1)


def test_a_tree_that_the_parser_cannot_derive_comes_after_those_that_it_can():
    found = model_of(holding_a_parser(labels="X")).nbest("a b", 10, rerank=10, **WHOLE)
    strange = ["(Y" in str(one.tree) for one in found]
    assert strange == sorted(strange) and len(set(strange)) == 2


def test_a_model_with_no_parser_cannot_rerank():
    with pytest.raises(RnngError, match="no parser to rerank with"):
        model_of(tiny_bundle()).parse("a b", rerank=5)
