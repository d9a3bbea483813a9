import random

import pytest
import torch
from tiny import random_tree, tiny_bundle
from torch.nn.utils import parametrize
from toy import QUICK

import rnng
from rnng.training.objective import Learner
from rnng.training.spelling import traits

TREES = [random_tree(random.Random(seed), depth=2) for seed in range(6)]


def shared(first, second):
    return {trait[0] for trait in set(traits(first, 0)) & set(traits(second, 1))}


def test_words_share_the_traits_that_they_have_in_common():
    assert shared("walks", "walked") == {"shape", "start"}
    assert shared("cats▁", "Dogs▁") == {"end"}
    assert shared("The", "the") == {"letters", "start", "end"}
    assert shared("cats▁", "1987") == set()
    assert shared("cats▁", "cats") == {"start"}  # the second is only the beginning of a word


class Summed(torch.nn.Module):
    """The plain way: each vector is computed from its parts at every step."""

    def __init__(self, symbols, classes, vectors):
        super().__init__()
        found = [set(traits(symbol, c)) for symbol, c in zip(symbols, classes, strict=True)]
        common = [trait for trait in set().union(*found) if sum(trait in s for s in found) > 1]
        self.has = vectors.new_tensor([[trait in some for trait in common] for some in found])
        self.parts = torch.nn.Parameter(vectors.new_zeros(len(common), vectors.shape[1]))

    def forward(self, own):
        return own + self.has @ self.parts


@pytest.mark.parametrize("arch", ["full", "lstm", "transformer-grammar"])
def test_keeping_only_the_sums_learns_what_keeping_the_parts_does(arch):
    def start(spelling_rate):
        changes = {"learning_rate": 0.01, "spelling_rate": spelling_rate, "clip": 1e9}
        bundle = tiny_bundle(arch, dropout=0, **changes).train()
        return bundle, bundle.network.word_head

    (quick, ours), (plain, twin), (without, unshared) = start(0.01), start(0), start(0)
    summed = Summed(plain.vocabulary.symbols, twin.class_of.tolist(), twin.vectors)
    parametrize.register_parametrization(twin, "vectors", summed)
    for learner in map(Learner, (quick, plain, without)):
        for _ in range(4):
            learner.learn(TREES, rate=0.01)
    torch.testing.assert_close(ours.vectors, twin.vectors)
    assert not torch.allclose(ours.vectors, unshared.vectors, atol=1e-3)


@pytest.mark.parametrize("arch", ["discriminative", "ngram"])
def test_it_is_refused_where_it_would_do_nothing(toy, tmp_path, arch):
    with pytest.raises(rnng.RnngError, match="spelling_rate is a setting"):
        rnng.train(toy / "dev.mrg", out=tmp_path, arch=arch, spelling_rate=0.001, **QUICK)
