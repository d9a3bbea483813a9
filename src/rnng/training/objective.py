"""One update of a model, by one process or by several together."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rnng.layers.products import fixed_weights
from rnng.models.bundle import Bundle
from rnng.parallel import ALONE, Team
from rnng.trees.tree import Tree


class Objective(nn.Module):
    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        self.bundle = bundle

    def forward(self, trees: Sequence[Tree]) -> tuple[Tensor, Tensor]:
        """The loss; and the trees' negative log probability, to which tags add nothing."""
        bundle = self.bundle
        with fixed_weights(bundle.config.training.precision):
            nats = -bundle.network.log_prob(trees).sum()
        return nats if bundle.tagger is None else nats + bundle.tagger.loss(trees), nats.detach()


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
        groups: list[dict[str, Any]] = [
            {"params": [p for p in bundle.parameters() if p.ndim > 1]},
            {"params": [p for p in bundle.parameters() if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(
            groups, config.learning_rate, weight_decay=config.weight_decay, fused=True
        )

    def differentiate(self, batch: Sequence[Tree]) -> float:
        """Set the gradients of the batch's mean loss. Returns its negative log probability."""
        team = self.team
        mine = batch[team.rank :: team.size]
        weight = 1.0 if mine else 0.0  # a process with no share must still join the averaging
        loss, nats = self.objective(mine or batch[:1])
        self.optimiser.zero_grad()
        (loss * (weight * team.size / len(batch))).backward()
        return sum(team.gather(weight * nats.item()))

    def learn(self, batch: Sequence[Tree], rate: float) -> float:
        nats = self.differentiate(batch)
        nn.utils.clip_grad_norm_(self.bundle.parameters(), self.bundle.config.training.clip)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.step()
        return nats
