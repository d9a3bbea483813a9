"""Tiny untrained models, and slow, obvious ways to enumerate what they can derive."""

import random

import torch

from rnng.choices import DESIGNS
from rnng.models.bundle import Bundle
from rnng.models.config import Config, ModelConfig
from rnng.models.lexicon import Lexicon
from rnng.transitions.system import Kind, trace
from rnng.trees.tree import Leaf, Tree

GENERATORS = [arch for arch, design in DESIGNS.items() if design.family == "generative"]
TREE_MODELS = [*GENERATORS, "discriminative"]
WORDS = ["a", "b", "UNK"]


def tiny_bundle(arch="stack-only", labels="XY", classes=(2, 1), seed=0, **settings):
    """In double precision, with weights large enough that no two choices are alike."""
    defaults = {"width": 6, "layers": 2, "max_open": 3, "max_streak": 2, "tokeniser": "spaces"}
    config = ModelConfig(arch=arch, **defaults | settings)
    lexicon = Lexicon(
        words=dict.fromkeys(WORDS, 2),
        class_sizes=classes,
        labels=tuple(labels),
        tags=("P", "Q") if config.tags else (),
        tag_features=("wa", "wb") if config.tags else (),
    )
    torch.manual_seed(seed)
    bundle = Bundle(Config(model=config), lexicon).double().eval()
    with torch.no_grad():
        for parameter in bundle.parameters():
            parameter.normal_(0, 0.6)
        if arch in GENERATORS:
            bundle.network.hints.normal_().clamp_(max=0)
    if arch == "ngram":
        rng = random.Random(seed)
        bundle.network.fit([rng.choices(WORDS, k=rng.randint(1, 5)) for _ in range(30)], 3)
    return bundle


def tiny_network(*args, **settings):
    return tiny_bundle(*args, **settings).network


def all_derivations(space, length):
    """Every action sequence that the parser's rules allow for a sentence of this length."""
    system = space.system

    def extend(actions, kinds):
        counts = trace(system, kinds)[-1]
        left = length - kinds.count(Kind.SHIFT)
        moves = [
            (number, action.kind)
            for number, action in enumerate(space.actions)
            if system.legal(counts)[action.kind] and system.viable(counts, left)[action.kind]
        ]
        assert moves, "a dead end"
        for number, kind in moves:
            if system.ends(counts)[kind]:
                yield [*actions, number]
            else:
                yield from extend([*actions, number], [*kinds, kind])

    return list(extend([], []))


def all_trees(space, words):
    leaves = [Leaf("XX", word) for word in words]
    return [space.tree(actions, leaves) for actions in all_derivations(space, len(words))]


def marginal(network, words):
    """log p(words), by enumeration."""
    with torch.no_grad():
        return network.log_prob(all_trees(network.space, words)).logsumexp(0).item()


def random_tree(rng, depth=3, labels="XY"):
    children = [
        random_tree(rng, depth - 1, labels)
        if depth > 1 and rng.random() < 0.5
        else Leaf("XX", rng.choice(WORDS))
        for _ in range(rng.randint(1, 3))
    ]
    return Tree(rng.choice(labels), children)
