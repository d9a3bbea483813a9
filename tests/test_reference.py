"""The fast generator is held to the reference model."""

import inspect
import math
import random
import textwrap
from collections import Counter
from pathlib import Path

import pytest
import torch
from tiny import random_tree, tiny_bundle

from rnng import RnngError, Tree, reference
from rnng.storage import folder, hub
from rnng.storage.reference_weights import reference_weights

COVERED = ["full", "stack-only", "no-history", "no-buffer", "no-stack"]


@pytest.fixture(scope="module")
def english():
    bundle = folder.load(hub.find_folder("english-masc"))
    return bundle.network, reference.from_bundle(bundle)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("arch", COVERED)
def test_values_and_gradients_are_the_fast_models(arch, activation):
    bundle, rng = tiny_bundle(arch, activation=activation, max_streak=3), random.Random(0)
    fast, model = bundle.network, reference.from_bundle(bundle)
    trees = [random_tree(rng) for _ in range(3)]
    found, expected = fast.log_prob(trees), torch.stack([model.log_prob(tree) for tree in trees])
    assert expected.isfinite().all()
    torch.testing.assert_close(found, expected)

    (found.sum() + expected.sum()).backward()
    gradients = reference_weights({name: p.grad for name, p in fast.named_parameters()})
    for name, parameter in model.named_parameters():
        if parameter.grad is None:  # of a part that the ablation leaves out
            assert name not in gradients
        elif "bias_hh" not in name:  # the fast LSTM has one bias
            torch.testing.assert_close(gradients[name], parameter.grad)


@pytest.mark.parametrize(
    "text", ["(X (X (X (P a))))", "(X (P a) (X (P a) (X (P a) (X (P a)))))"], ids=["streak", "open"]
)
def test_a_tree_beyond_the_limits_is_impossible_in_both(text):
    bundle, tree = tiny_bundle(max_open=3, max_streak=2), Tree.from_string(text)
    assert reference.from_bundle(bundle).log_prob(tree) == -math.inf
    assert bundle.network.log_prob([tree]) == -math.inf


def test_samples_are_trees_drawn_with_the_fast_models_probabilities():
    bundle, count = tiny_bundle("full", labels="X", layers=1, max_open=2), 200
    with torch.no_grad():
        bundle.network.action_head.bias[reference.REDUCE] += 3  # so that trees are short and recur
    model = reference.from_bundle(bundle)
    torch.manual_seed(0)
    drawn = Counter(model.sample() for _ in range(count))
    log_probs = bundle.network.log_prob(list(drawn)).tolist()
    assert len(drawn) > 5
    for (tree, times), log_prob in zip(drawn.items(), log_probs, strict=True):
        assert model.log_prob(tree).item() == pytest.approx(log_prob)
        expected = count * math.exp(log_prob)
        assert abs(times - expected) < 1 + 3 * math.sqrt(expected)


def test_the_packaged_model_spells_rare_words_in_pieces(english):
    fast, model = english
    tree = Tree.from_string("(S (NP (XX The) (XX zorblaxes)) (VP (XX gyred)) (XX .))")
    steps = list(model.oracle(tree))
    assert sum(action == reference.GEN for action, _ in steps) > len(tree.words())
    assert model.build_tree(steps) == tree
    with torch.no_grad():
        torch.testing.assert_close(model.log_prob(tree), fast.log_prob([tree])[0])


def test_the_example_at_the_top_of_the_file_runs(capsys):
    torch.manual_seed(0)
    example = reference.__doc__[reference.__doc__.index("    from rnng") :].split("\n\n")[0]
    exec(textwrap.dedent(example), {})
    printed = capsys.readouterr().out
    assert printed.startswith("tensor(-")
    assert Tree.from_string(printed[printed.index(" (") :]).words()


@pytest.mark.parametrize(
    "arch",
    ["full/in-order", "gated-attention", "transformer-grammar", "urnng", "discriminative", "ngram"],
)
def test_other_models_are_refused(arch):
    with pytest.raises(RnngError, match="Give a model whose `arch` is full"):
        reference.from_bundle(tiny_bundle(arch))


def test_an_unknown_label_and_an_endless_sample_are_named():
    model = reference.from_bundle(tiny_bundle())
    with pytest.raises(RnngError, match=r"No label S\. Use one of X Y"):
        model.log_prob(Tree.from_string("(S (P a))"))
    with pytest.raises(RnngError, match="not ended after 2 steps"):
        model.sample(max_steps=2)


def test_it_stays_short_enough_to_read_at_a_sitting():
    assert len(Path(inspect.getfile(reference)).read_text("utf-8").splitlines()) <= 250
