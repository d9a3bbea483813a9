"""One update of a model, by one process or by several together."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from rnng.engine.products import fixed_weights
from rnng.layers.softmax import WordSoftmax
from rnng.models.bundle import Bundle
from rnng.runtime.parallel import ALONE, Team
from rnng.training import variational
from rnng.training.spelling import Spelling
from rnng.training.variational import Sums
from rnng.trees.tree import Tree

# At the full rate, Adam soon makes attention's scores differ by a hundred nats. The softmax then
# passes no gradient, and the first child that it happened to favour stays the head for good.
_QUERY_SHARE = 0.01

Loss = Callable[[Bundle, Sequence[Tree], float], tuple[Tensor, Sums]]


def network_loss(
    bundle: Bundle, trees: Sequence[Tree], epoch: float = math.inf
) -> tuple[Tensor, Sums]:
    """What to differentiate, and the figures to report. `epoch` is how many have been done."""
    if bundle.span_parser:
        nats = bundle.span_parser.loss(trees)
        return nats, {"nats": nats.item()}
    if bundle.inference is None:
        nats = -bundle.network.log_prob(trees).sum()
        return nats, {"nats": nats.item()}
    if bundle.settings.supervised:
        return variational.supervised(bundle, trees)
    return variational.elbo(bundle, trees, epoch)


class Objective(nn.Module):
    def __init__(self, bundle: Bundle, loss: Loss) -> None:
        super().__init__()
        self.bundle, self.loss = bundle, loss

    def forward(self, trees: Sequence[Tree], epoch: float) -> tuple[Tensor, Sums]:
        """Tags add to the loss, and not to the figures."""
        bundle = self.bundle
        with fixed_weights(bundle.settings.precision):
            loss, sums = self.loss(bundle, trees, epoch)
        if bundle.tagger and not bundle.guide:
            loss = loss + bundle.tagger.loss(trees)
        return loss, sums


def _shares_of_rate(bundle: Bundle) -> dict[Tensor, float]:
    """The parameters that have a learning rate of their own, as a share of the common one."""
    common = bundle.settings.learning_rate
    shares: dict[nn.Module, float] = {}
    if bundle.inference:
        shares[bundle.inference] = bundle.settings.inference_rate / common
    if pretrained := bundle.pretrained_encoder:
        shares[pretrained.model] = bundle.settings.encoder_rate / common
    if bundle.tree_model and (attention := bundle.tree_model.encoder.attention):
        shares[attention.query_state] = shares[attention.query_label] = _QUERY_SHARE
    return {p: share for module, share in shares.items() for p in module.parameters()}


class Learner:
    """AdamW, which decays matrices and leaves biases alone. A team shares out each batch."""

    def __init__(self, bundle: Bundle, team: Team = ALONE, loss: Loss = network_loss) -> None:
        self.bundle, self.team = bundle, team
        self._by_length = bundle.pretrained_encoder is not None
        self.objective: nn.Module = Objective(bundle, loss)
        if team.size > 1:
            # A batch of flat trees composes nothing, and so leaves some parameters unused.
            self.objective = nn.parallel.DistributedDataParallel(
                self.objective, broadcast_buffers=False, find_unused_parameters=True
            )
        settings, shares = bundle.settings, _shares_of_rate(bundle)
        # An inference network's gradient is noisy, so it is clipped alone.
        inference = list(bundle.inference.parameters()) if bundle.inference else []
        rest = [p for p in bundle.parameters() if all(p is not q for q in inference)]
        self._parts = [p for p in rest if p.requires_grad], inference
        ordered = [p for part in self._parts for p in sorted(part, key=lambda p: p.ndim < 2)]
        groups: list[dict[str, Any]] = []
        for (is_matrix, share), some in groupby(ordered, lambda p: (p.ndim > 1, shares.get(p, 1))):
            decay = settings.weight_decay if is_matrix else 0.0
            groups.append({"params": list(some), "weight_decay": decay, "share": share})
        self.spelling = None
        if not bundle.guide and settings.spelling_rate:
            (softmax,) = (part for part in bundle.modules() if isinstance(part, WordSoftmax))
            self.spelling = Spelling(softmax, bundle.vocabulary)
            share = settings.spelling_rate / settings.learning_rate
            groups.append({"params": [self.spelling.parts], "share": share})
        self.optimiser = torch.optim.AdamW(groups, settings.learning_rate, fused=True)

    def differentiate(self, batch: Sequence[Tree], epoch: float = 0) -> Sums:
        """Set the gradients of the batch's mean loss."""
        team = self.team
        mine = batch[team.rank :: team.size]
        weight = 1.0 if mine else 0.0  # a process with no share must still join the averaging
        loss, sums = self.objective(mine or batch[:1], epoch)
        self.optimiser.zero_grad()
        (loss * (weight * team.size / self._divisor(batch))).backward()
        shares = team.gather({name: weight * value for name, value in sums.items()})
        return {name: sum(share[name] for share in shares) for name in sums}

    def _divisor(self, batch: Sequence[Tree]) -> int:
        """A tree counts for no less because it is in a batch of many short ones."""
        return self.bundle.settings.batch_size if self._by_length else len(batch)

    def learn(self, batch: Sequence[Tree], rate: float, epoch: float = 0) -> Sums:
        sums = self.differentiate(batch, epoch)
        for part in self._parts:
            nn.utils.clip_grad_norm_(part, self.bundle.settings.clip)
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["share"]
        if self.spelling:
            self.spelling.collect()
        self.optimiser.step()
        if self.spelling:
            self.spelling.spread()
        return sums
