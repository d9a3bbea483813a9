"""The objectives of an unsupervised RNNG (Kim et al., 2019)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from rnng.layers.crf import Bracketing
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.models.inference import as_bracketing, as_tree
from rnng.trees.tree import Tree

Sums = dict[str, float]
"""Figures that add up over batches. `nats` is always one."""

_SIDES = "left", "right"
_COLLAPSED = 0.95


def supervised(bundle: Bundle, trees: Sequence[Tree]) -> tuple[Tensor, Sums]:
    """-log p(words, tree) - log q(tree | words), of the binarised trees."""
    nats = -bundle.network.log_prob(trees).sum()
    crf = bundle.infer([tree.words() for tree in trees])
    log_q = crf.log_prob([[as_bracketing(tree)] for tree in trees])
    return nats - log_q.sum(), {"nats": nats.item()}


def elbo(bundle: Bundle, trees: Sequence[Tree], epoch: float) -> tuple[Tensor, Sums]:
    """A loss whose gradient estimates that of -(E_q[A + β B] + β H(q)). Only the words are used.

    A is the log probability of the words, B that of the actions, and β the annealing weight. With
    β = 1 that is minus the evidence lower bound. q learns from each sample's reward less the mean
    of the others', which lowers the variance and adds no bias.
    """
    assert bundle.generator and bundle.inference
    network, settings = bundle.generator, bundle.settings
    count = settings.elbo_samples
    beta = epoch / settings.anneal_epochs if epoch < settings.anneal_epochs else 1.0
    learning = torch.is_grad_enabled() and epoch < (settings.inference_epochs or np.inf)
    with torch.set_grad_enabled(learning):
        crf = bundle.infer([tree.words() for tree in trees])
        stream = np.random.default_rng(int(torch.randint(1 << 62, ())))
        drawn = crf.sample(count, [stream] * len(trees))
        log_q, entropy = crf.log_prob(drawn).view(-1, count), crf.entropy.sum()

    leaves = [tree.leaves() for tree in trees]
    samples = [
        as_tree(one, words) for words, some in zip(leaves, drawn, strict=True) for one in some
    ]
    of_actions, of_words = (part.view(-1, count) for part in network.log_prob_parts(samples))
    rewards = of_words + beta * of_actions
    advantages = (rewards - rewards.mean(1, keepdim=True)).detach() * count / (count - 1)
    loss = -(rewards + advantages * log_q).sum() / count - beta * entropy
    return loss, {
        "nats": -((of_words + of_actions).sum() / count + entropy).item(),
        "reconstruction": -of_words.sum().item() / count,
        "entropy": entropy.item(),
        **_branching([spans for some in drawn for spans in some]),
    }


def _branching(trees: Sequence[Bracketing]) -> Sums:
    """How many spans have three words or more, and how many of them split off the first or last."""
    sums = dict.fromkeys(["splits", *_SIDES], 0.0)
    for spans in trees:
        for (start, stop), following in pairwise(spans):
            if stop - start <= 2:
                continue
            sums["splits"] += 1
            if following == (start + 1, stop):
                sums["right"] += 1
            elif following == (start, stop - 1):
                sums["left"] += 1
    return sums


def describe(sums: Sums, words: int) -> dict[str, float]:
    """An epoch's figures: nats a word, and shares of the sampled spans."""
    return {
        **{name: sums[name] / words for name in ("reconstruction", "entropy")},
        **{f"{side}_branching": sums[side] / max(sums["splits"], 1) for side in _SIDES},
    }


def collapse(figures: dict[str, float]) -> str | None:
    """A warning, if nearly all the trees branch to one side."""
    for side in _SIDES:
        if (share := figures[f"{side}_branching"]) >= _COLLAPSED:
            return (
                f"The trees have collapsed: {share:.0%} of the sampled phrases branch to the "
                f"{side}. Try another {option('seed')}, or a lower inference_rate."
            )
    return None
