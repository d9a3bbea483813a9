"""One update of a model, by one process or by several together."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rnng.layers.products import fixed_weights
from rnng.models.bundle import Bundle
from rnng.parallel import ALONE, Team
from rnng.training import variational
from rnng.training.variational import Sums
from rnng.trees.tree import Tree


def network_loss(
    bundle: Bundle, trees: Sequence[Tree], epoch: float = math.inf
) -> tuple[Tensor, Sums]:
    """What to differentiate, and the figures to report. `epoch` is how many have been done."""
    if bundle.inference is None:
        nats = -bundle.network.log_prob(trees).sum()
        return nats, {"nats": nats.item()}
    if bundle.config.training.supervised:
        return variational.supervised(bundle, trees)
    return variational.elbo(bundle, trees, epoch)


class Objective(nn.Module):
    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        self.bundle = bundle

    def forward(self, trees: Sequence[Tree], epoch: float) -> tuple[Tensor, Sums]:
        """Tags add to the loss, and not to the figures."""
        bundle = self.bundle
        with fixed_weights(bundle.config.training.precision):
            loss, sums = network_loss(bundle, trees, epoch)
        return loss if bundle.tagger is None else loss + bundle.tagger.loss(trees), sums


class Learner:
    """AdamW, which decays matrices and leaves biases alone. A team shares out each batch."""

    def __init__(self, bundle: Bundle, team: Team = ALONE) -> None:
        self.bundle, self.team = bundle, team
        self.objective: nn.Module = Objective(bundle)
        if team.size > 1:
            # A batch of flat trees composes nothing, and so leaves some parameters unused.
            self.objective = nn.parallel.DistributedDataParallel(
                self.objective, broadcast_buffers=False, find_unused_parameters=True
            )
        config = bundle.config.training
        # An inference network's gradient is noisy, so it has its own rate and is clipped alone.
        inference = list(bundle.inference.parameters()) if bundle.inference else []
        self._parts = (
            [p for p in bundle.parameters() if all(p is not q for q in inference)],
            inference,
        )
        groups: list[dict[str, Any]] = [
            {"params": some, "weight_decay": config.weight_decay * decays, "share": share}
            for part, share in zip(
                self._parts, (1, config.inference_rate / config.learning_rate), strict=True
            )
            for decays in (True, False)
            if (some := [p for p in part if (p.ndim > 1) == decays])
        ]
        self.optimiser = torch.optim.AdamW(groups, config.learning_rate, fused=True)

    def differentiate(self, batch: Sequence[Tree], epoch: float = 0) -> Sums:
        """Set the gradients of the batch's mean loss."""
        team = self.team
        mine = batch[team.rank :: team.size]
        weight = 1.0 if mine else 0.0  # a process with no share must still join the averaging
        loss, sums = self.objective(mine or batch[:1], epoch)
        self.optimiser.zero_grad()
        (loss * (weight * team.size / len(batch))).backward()
        shares = team.gather({name: weight * value for name, value in sums.items()})
        return {name: sum(share[name] for share in shares) for name in sums}

    def learn(self, batch: Sequence[Tree], rate: float, epoch: float = 0) -> Sums:
        sums = self.differentiate(batch, epoch)
        for part in self._parts:
            nn.utils.clip_grad_norm_(part, self.bundle.config.training.clip)
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["share"]
        self.optimiser.step()
        return sums
