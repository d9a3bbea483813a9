"""Going back for the parses that a beam's threshold pruned, when a word shows that it needs them.

That is what happens at a garden path. Whether to go back depends only on the words so far, and
each sentence goes back alone, so a word's value depends on neither later words nor the batch.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rnng.arrays import ints, log_sum
from rnng.models.protocols import Incremental
from rnng.search.hypotheses import Hypotheses, Moves

if TYPE_CHECKING:
    from rnng.search.synchronous import Pruner

# All in nats. They were chosen on garden paths, and on the development set for their cost.
COSTLY = 2.0  # beyond the threshold. A pruned parse can add little to a likelier word
UPSET = 4.0  # of structural surprisal
MISFIT = 1.0  # beyond the word's unigram surprisal


class Leg(NamedTuple):
    """The search for one token of one sentence. Every hypothesis has the owner 0."""

    token: int
    before: Hypotheses
    arrived: Moves
    after: Hypotheses

    @staticmethod
    def by(pruner: "Pruner", model: Incremental, before: Hypotheses, token: int) -> "Leg":
        arrived = pruner.seek(model, before, ints([token]))
        return Leg(token, before, arrived, arrived.carry_out(model))


Word = tuple[Leg, ...]  # a leg for each piece


class Trail(NamedTuple):
    """What a sentence keeps in order to go back."""

    words: tuple[Word, ...] = ()  # the last few
    unfinished: Word = ()
    gain: float = 0.0  # what going back has added to log P of words that had their values already
    went_back: bool = False  # at the latest token


@dataclass(frozen=True)
class GoingBack:
    """At a word that casts doubt on the beam, search the last `words` again with `wider`.

    `threshold` and `capacity`, the size of its word beam, are those of the beam in doubt.
    """

    words: int
    wider: "Pruner"
    threshold: float
    capacity: int

    def extend(self, model: Incremental, trail: Trail, leg: Leg) -> Trail:
        """If that `went_back`, the sentence goes on from its last leg, in place of this one."""
        word = (*trail.unfinished, leg)
        if model.continues(ints([leg.token]))[0]:
            return Trail(trail.words, word, trail.gain)
        words = (*trail.words, word)[-self.words :]
        if not self._doubts(model, word):
            return Trail(words, (), trail.gain)
        words = self._search_again(model, words)
        gain = log_sum(words[-1][0].before.log_probs) - log_sum(word[0].before.log_probs)
        return Trail(words, (), trail.gain + gain, went_back=True)

    def _doubts(self, model: Incremental, word: Word) -> bool:
        """A costly word does so if it fits no parse in a thin beam, or only the least likely."""
        before, after = word[0].before, word[-1].after
        if len(before) >= self.capacity or not len(after):  # then the threshold is not to blame
            return False
        surprisal = log_sum(before.log_probs) - log_sum(after.log_probs)
        if surprisal <= self.threshold + COSTLY:
            return False
        unigram = -model.unigram_log_probs(ints([leg.token for leg in word])).sum()
        if 2 * len(before) <= self.capacity and surprisal > unigram + MISFIT:
            return True
        return surprisal - _lexical_surprisal(model, word) > UPSET

    def _search_again(self, model: Incremental, words: tuple[Word, ...]) -> tuple[Word, ...]:
        current, again = words[0][0].before, []
        for word in words:
            legs = []
            for leg in word:
                legs.append(Leg.by(self.wider, model, current, leg.token))
                current = legs[-1].after
            again.append(tuple(legs))
        return tuple(again)


def _lexical_surprisal(model: Incremental, word: Word) -> float:
    """The mean of -log p(word | the state just before it), over the beam after the word."""
    first, after = word[0], word[-1].after
    moves = first.arrived
    ready = moves.origins.log_probs - model.token_log_probs(moves.origins.states, moves.tokens)
    ready_of = dict(zip(map(id, first.after.back_pointers), ready, strict=True))
    pointers = list(after.back_pointers)
    for _ in word[1:]:  # each later piece is one action, which is certain
        pointers = [pointer[0] for pointer in pointers]
    costs = np.array([ready_of[id(pointer)] for pointer in pointers]) - after.log_probs
    return float(np.exp(after.log_probs - log_sum(after.log_probs)) @ costs)
