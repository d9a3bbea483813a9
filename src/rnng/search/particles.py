"""The particle filter, or variable-width beam, of Crabbé et al. (2019)."""

from dataclasses import dataclass

import numpy as np

from rnng.arrays import Floats, Ints
from rnng.models.protocols import Incremental
from rnng.search.hypotheses import Hypotheses, Moves, best, log_sums
from rnng.search.synchronous import successors


@dataclass(frozen=True)
class Particles:
    """Hypotheses are never ranked: one lives as long as it holds a particle.

    At each word, `count` particles are shared among the hypotheses by their probabilities. Each
    then shares its own among its viable actions by theirs, with no regard to the word, until all
    have reached the word. Shares are rounded, so nothing is random. If rounding would leave a
    sentence with no hypothesis, its likeliest gets one particle.
    """

    count: int

    def unguided(self) -> "Particles":
        return self

    def seek(self, model: Incremental, current: Hypotheses, targets: Ints) -> Moves:
        arrived, no_bar = current.no_moves(), np.full(len(targets), -np.inf)
        held = self._allot(current)
        while len(current):
            found = successors(model, current, targets, no_bar)
            owners = current.owners[found.rows]
            held = np.rint(held[found.rows] * _shares(found.log_probs, found.rows))
            safe = np.isin(owners, np.append(owners[held > 0], arrived.origins.owners))
            held[~safe] = best(found.log_probs[~safe], owners[~safe], 1)

            rows, actions, scores, there = found.only(held > 0)
            tokens = targets[current.owners[rows]]
            if (paying := there & (tokens >= 0)).any():
                states = current.states[rows[paying]]
                scores[paying] += model.token_log_probs(states, tokens[paying])
            moves = current.moves(rows, actions, tokens, scores)
            arrived += moves[there]
            current, held = moves[~there].carry_out(model), held[held > 0][~there]
        arrived = arrived.ranked()
        return arrived[(arrived.tokens < 0) | (self._allot(arrived.origins) > 0)]

    def _allot(self, hypotheses: Hypotheses) -> Floats:
        log_probs, owners = hypotheses.log_probs, hypotheses.owners
        held = np.rint(self.count * _shares(log_probs, owners))
        return np.maximum(held, best(log_probs, owners, 1))


def _shares(log_probs: Floats, groups: Ints) -> Floats:
    """Each probability over the sum of its group's."""
    return np.exp(log_probs - log_sums(log_probs, groups, groups.max(initial=0) + 1)[groups])
