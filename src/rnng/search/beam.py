"""Beam search with a fast track for words (Stern et al., 2017)."""

from dataclasses import dataclass

import numpy as np

from rnng.arrays import Bools, Floats, Ints
from rnng.models.seams import Incremental
from rnng.search.hypotheses import Hypotheses, Moves, best
from rnng.search.synchronous import successors


@dataclass(frozen=True)
class Beam:
    """Each round scores every successor of the current hypotheses, and for each owner:

    1. drops those that cannot lead to the sentence, and those not above the *bar*;
    2. keeps the best `actions`, and the best `fast_track` of those at the target;
    3. lets the kept ones at the target into the word beam, which holds its best `words`;
    4. goes on with the other kept ones whose *hope* is above the new bar.

    The bar is the last score of a full word beam: scores only fall, so nothing below it can get
    in. A hypothesis has yet to pay for the word, so its hope is its score less a guess at that
    cost: the least that any kept one has paid, plus what the model's `outlook` says of its action,
    less the `margin`. The outlook counts in the ranking of step 2 as well. With an infinite
    margin, a hope is the score itself.
    """

    actions: int
    words: int
    fast_track: int
    margin: float

    def unguided(self) -> "Beam":
        size = max(self.actions, 4 * self.words)
        return Beam(size, size, size, self.margin)

    def seek(self, model: Incremental, current: Hypotheses, targets: Ints) -> Moves:
        arrived = current.no_moves()
        bar, likeliest = np.full((2, len(targets)), -np.inf)
        while len(current):
            found = successors(model, current, targets, bar)
            owners = current.owners[found.rows]
            guided = ~found.there & (targets[owners] >= 0)
            outlook = guided * model.outlook(found.actions, targets[owners].clip(0))
            # Most successors go here, before any word is paid for.
            ranks = np.where(found.there, -np.inf, found.log_probs + outlook)
            rivals = found.there | best(ranks, owners, self.actions)
            (rows, actions, scores, there), outlook = found.only(rivals), outlook[rivals]
            owners = current.owners[rows]
            tokens = targets[owners]

            # A word's ceiling stands in for its probability until its hypothesis would be kept.
            of_words, unsure = np.zeros(len(rows)), there & (tokens >= 0)
            if unsure.any():
                asked = current.states[rows[unsure]], tokens[unsure]
                of_words[unsure], exact = model.token_ceilings(*asked)
                unsure &= not exact
            while True:
                above = scores + of_words > bar[owners]
                ranks = np.where(above, scores + of_words + outlook, -np.inf)
                kept = above & self._best(ranks, owners, there)
                if not (due := kept & unsure).any():
                    break
                of_words[due] = model.token_log_probs(current.states[rows[due]], tokens[due])
                unsure &= ~due
            scores += of_words
            paid = kept & there & (tokens >= 0)
            np.maximum.at(likeliest, owners[paid], of_words[paid])

            moves = current.moves(rows[kept], actions[kept], tokens[kept], scores[kept])
            arrived = (arrived + moves[there[kept]]).ranked(self.words)
            bar = self._last_of_full(arrived.origins, len(targets))
            known = np.where(likeliest > -np.inf, likeliest, 0)
            hopes = scores + np.minimum(known[owners] + outlook + self.margin, 0)
            current = moves[(~there & (hopes > bar[owners]))[kept]].carry_out(model)
        return arrived

    def _best(self, ranks: Floats, owners: Ints, there: Bools) -> Bools:
        kept = best(ranks, owners, self.actions)
        kept[there] |= best(ranks[there], owners[there], self.fast_track)
        return kept

    def _last_of_full(self, ranked: Hypotheses, count: int) -> Floats:
        sizes = np.bincount(ranked.owners, minlength=count)
        last, full = np.full(count, -np.inf), sizes == self.words
        last[full] = ranked.log_probs[sizes.cumsum()[full] - 1]
        return last
