"""One update of a model, by one process or by several together."""

import math
from collections.abc import Callable, Sequence

from torch import Tensor, nn

from rnng.engine.products import fixed_weights
from rnng.models.bundle import Bundle
from rnng.runtime.parallel import ALONE, Team
from rnng.training import variational
from rnng.training.optimiser import Optimiser
from rnng.training.variational import Sums
from rnng.trees.tree import Tree

Loss = Callable[[Bundle, Sequence[Tree], float], tuple[Tensor, Sums]]


def network_loss(
    bundle: Bundle, trees: Sequence[Tree], epoch: float = math.inf
) -> tuple[Tensor, Sums]:
    """What to differentiate, and the figures to report. `epoch` is how many have been done."""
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


class Learner:
    """A team shares out each batch."""

    def __init__(self, bundle: Bundle, team: Team = ALONE, loss: Loss = network_loss) -> None:
        self.bundle, self.team = bundle, team
        self._by_length = bundle.pretrained_encoder is not None
        self.objective: nn.Module = Objective(bundle, loss)
        if team.size > 1:
            # A batch of flat trees composes nothing, and so leaves some parameters unused.
            self.objective = nn.parallel.DistributedDataParallel(
                self.objective, broadcast_buffers=False, find_unused_parameters=True
            )
        self.optimiser = Optimiser(bundle)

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
        self.optimiser.step(rate)
        return sums
