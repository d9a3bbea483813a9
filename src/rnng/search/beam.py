"""Beam search with a fast track for words (Stern et al., 2017)."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rnng.arrays import Bools, Floats, Ints
from rnng.models.protocols import Incremental
from rnng.search.hypotheses import Hypotheses, Moves, best, log_sums
from rnng.search.synchronous import END, Successors, successors

LEEWAY = 3.0  # nats: the next word can make up for this much unlikely structure


@dataclass(frozen=True)
class Beam:
    """Each round scores every successor of the current hypotheses, and for each owner:

    1. drops those that cannot lead to the sentence, and those not above the *bar*;
    2. keeps the best `actions`, and the best `fast_track` of those at the target;
    3. lets the kept ones at the target into the word beam, which holds its best `words`, less any
       that are `threshold` or more below their sum;
    4. goes on with the other kept ones whose *hope* is above the new bar.

    The bar is the score that it takes to get into the word beam: scores only fall, so nothing
    below it can. A hypothesis has yet to pay for the word, so its hope is its score less a guess at
    that cost: the least that any kept one has paid, plus what the model's `outlook` says of its
    action, less the `margin`. The outlook counts in the ranking of step 2 as well. With an infinite
    margin, a hope is the score itself.

    Once one has reached a word, there is no hope either for a hypothesis that, with its outlook, is
    `threshold` + LEEWAY below the sum that the owner started from.
    """

    actions: int
    words: int
    fast_track: int
    margin: float
    threshold: float = math.inf

    def unguided(self) -> "Beam":
        size = max(self.actions, 4 * self.words)
        return replace(self, actions=size, words=size, fast_track=size)

    def seek(self, model: Incremental, current: Hypotheses, targets: Ints) -> Moves:
        count, arrived = len(targets), current.no_moves()
        bar, likeliest = np.full((2, count), -np.inf)
        floor = log_sums(current.log_probs, current.owners, count) - self.threshold - LEEWAY
        floor[targets == END] = -np.inf
        while len(current):
            found, outlook, of_words = self._keep(model, current, targets, bar)
            owners, scores, there = (
                current.owners[found.rows],
                found.log_probs + of_words,
                found.there,
            )
            paid = there & (targets[owners] >= 0)
            np.maximum.at(likeliest, owners[paid], of_words[paid])
            moves = current.moves(found.rows, found.actions, targets[owners], scores)
            arrived, bar = self._admit(arrived + moves[there], count)

            known = np.where(likeliest > -np.inf, likeliest, 0)
            hopes = scores + np.minimum(known[owners] + outlook + self.margin, 0)
            stranded = np.bincount(arrived.origins.owners, minlength=count) == 0
            likely = (scores + outlook > floor[owners]) | stranded[owners]
            current = moves[~there & likely & (hopes > bar[owners])].carry_out(model)
        return arrived

    def _keep(
        self, model: Incremental, current: Hypotheses, targets: Ints, bar: Floats
    ) -> tuple[Successors, Floats, Floats]:
        """Steps 1 and 2: the kept successors, their outlooks, and log p of their words."""
        found = successors(model, current, targets, bar)
        owners = current.owners[found.rows]
        guided = ~found.there & (targets[owners] >= 0)
        outlook = guided * model.look_ahead(found.actions, targets[owners].clip(0))
        ranks = found.log_probs + outlook
        rivals = found.there | best(np.where(found.there, -np.inf, ranks), owners, self.actions)
        found, owners, outlook = found.only(rivals), owners[rivals], outlook[rivals]
        tokens = targets[owners]

        # A word's ceiling stands in for its probability until its hypothesis would be kept.
        of_words, unsure = np.zeros(len(owners)), found.there & (tokens >= 0)
        if unsure.any():
            asked = current.states[found.rows[unsure]], tokens[unsure]
            of_words[unsure], exact = model.token_upper_bounds(*asked)
            unsure &= not exact
        while True:
            scores = found.log_probs + of_words
            above = scores > bar[owners]
            kept = above & self._best(
                np.where(above, scores + outlook, -np.inf), owners, found.there
            )
            if not (due := kept & unsure).any():
                return found.only(kept), outlook[kept], of_words[kept]
            of_words[due] = model.token_log_probs(current.states[found.rows[due]], tokens[due])
            unsure &= ~due

    def _best(self, ranks: Floats, owners: Ints, there: Bools) -> Bools:
        kept = best(ranks, owners, self.actions)
        kept[there] |= best(ranks[there], owners[there], self.fast_track)
        return kept

    def _admit(self, arrived: Moves, count: int) -> tuple[Moves, Floats]:
        """Step 3: the word beams, and their bars."""
        arrived = arrived.ranked(self.words)
        scores, owners = arrived.origins.log_probs, arrived.origins.owners
        sizes = np.bincount(owners, minlength=count)
        bar, full = log_sums(scores, owners, count) - self.threshold, sizes == self.words
        staying = (scores > bar[owners]) | best(scores, owners, 1)
        bar[full] = np.maximum(bar[full], scores[sizes.cumsum()[full] - 1])
        return arrived[staying], bar
