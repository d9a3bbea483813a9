"""The word beam at each word of a search, as measures see it. Information is in nats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from rnng.arrays import Floats, Ints, entropy, log_normalise
from rnng.engine.store import States
from rnng.engine.tensors import to_host
from rnng.models.protocols import Generative, Words
from rnng.search.hypotheses import BackPointer, Hypotheses, log_sums, word_actions
from rnng.search.prefixes import BeamPrefix
from rnng.search.synchronous import END, Found, Pruner, Step, search
from rnng.transitions.system import REDUCE, SHIFT

Seen = TypeVar("Seen")


class Attachment(NamedTuple):
    """What each hypothesis has done since the previous word."""

    opened: Ints  # phrases
    closed: Ints
    actions: Ints  # the word's own included, and counted once however many pieces it has


@dataclass
class _WordCosts:
    """For each move of a step: -log p(word | state), summed over the word's pieces so far, and
    -log p(class | state), of its first piece. Ending costs nothing here."""

    model: Generative
    step: Step
    earlier: "_WordCosts | None"

    @cached_property
    def of_words(self) -> Floats:
        before = self._carried(self.earlier.of_words if self.earlier else None)
        return np.nan_to_num(before) + self._of_pieces(self.model.token_log_probs)

    @cached_property
    def of_classes(self) -> Floats:
        before = self._carried(self.earlier.of_classes if self.earlier else None)
        return np.where(np.isnan(before), self._of_pieces(self.model.class_log_probs), before)

    def _of_pieces(self, log_probs: Callable[[States, Ints], Floats]) -> Floats:
        shifts = self.step.arrived.tokens != END
        moves, costs = self.step.arrived[shifts], np.zeros(len(shifts))
        if shifts.any():
            costs[shifts] = -log_probs(moves.origins.states, moves.tokens)
        return costs

    def _carried(self, costs: Floats | None) -> Floats:
        """From the earlier step's costs: each move's, or NaN for one that starts a word."""
        paid: dict[int, float] = {}
        if self.earlier is not None and costs is not None:
            tokens, after = self.earlier.step.arrived.tokens, self.earlier.step.after
            inside = self.model.continues(tokens[tokens != END])
            pointers = map(id, after.back_pointers[inside])
            paid = dict(zip(pointers, costs[tokens != END][inside], strict=True))
        origins = self.step.arrived.origins.back_pointers
        return np.array([paid.get(id(pointer), np.nan) for pointer in origins])


class WordBeam:
    """The hypotheses that reach a word, or the end, best first. Each array has one entry for each.

    Nothing is computed until it is asked for. Do not keep one, or its states are never freed.
    """

    def __init__(self, pruner: Pruner, costs: _WordCosts, owner: int, before: float) -> None:
        self._model, self._step, self._pruner, self._costs = costs.model, costs.step, pruner, costs
        self._owner, self._mine = owner, costs.step.arrived.origins.owners == owner
        self.ended = bool(costs.step.targets[owner] == END)
        self.log_prob_before = before  # of the beam at the previous word
        self.log_probs: Floats = costs.step.arrived.origins.log_probs[self._mine]
        self.log_shares = log_normalise(self.log_probs)
        self.shares: Floats = np.exp(self.log_shares)

    @cached_property
    def back_pointers(self) -> list[BackPointer]:
        return list(self._step.arrived[self._mine].back_pointers())

    @property
    def best_actions(self) -> list[int]:
        return word_actions(self._model, self.back_pointers[0])

    @cached_property
    def own_log_probs(self) -> Floats:
        """As the generator alone would have them, going on from the beam at the previous word."""
        moves = self._step.arrived[self._mine]
        return self.log_probs - self._model.guidance(moves.origins.states, moves.actions)

    @cached_property
    def attachment(self) -> Attachment:
        return Attachment(*np.array(list(map(self._since_last_word, self.back_pointers))).T)

    @property
    def word_costs(self) -> Floats:
        """-log p(word | the state just before it). Ending costs nothing here."""
        return self._costs.of_words[self._mine]

    @property
    def class_costs(self) -> Floats:
        """The same for the word's class, which is that of its first piece."""
        return self._costs.of_classes[self._mine]

    @property
    def depths(self) -> Ints:
        """Items on the stack. At the end, only the whole tree is left."""
        return (
            np.ones(len(self.shares), np.int64) if self.ended else self._after.states.counts.items
        )

    def mean(self, values: Floats | Ints) -> float:
        """Of a value for each hypothesis, weighted by their shares."""
        return float(self.shares @ values)

    def state(self) -> Floats:
        if self.ended:
            return np.full(self._model.width, np.nan)
        return self.shares @ to_host(self._after.states.get("summary"))

    def next_entropy(self) -> float:
        if self.ended:
            return np.nan
        return entropy(BeamPrefix(self._model, self._pruner, self._after).next_log_probs())

    @cached_property
    def _after(self) -> Hypotheses:
        return self._step.after[self._step.after.owners == self._owner].owned_by(0)

    def _since_last_word(self, pointer: BackPointer) -> tuple[int, int, int]:
        space, continues = self._model.space, self._model.continues
        kinds: list[int] = []
        while pointer:
            pointer, action, token = pointer
            if kinds and action == SHIFT and not continues(np.array([token]))[0]:
                break
            if not kinds or action != SHIFT:
                kinds.append(space.kind(action))
        return kinds.count(space.system.labelled), kinds.count(REDUCE), len(kinds)


def search_and_observe(
    model: Generative,
    sentences: Sequence[Words],
    pruner: Pruner,
    observe: Callable[[WordBeam], Seen],
) -> list[tuple[Found, list[Seen]]]:
    """Search, and keep what `observe` makes of the beam at each word and then at the end."""
    seen: list[list[Seen]] = [[] for _ in sentences]
    recent: list[_WordCosts] = []  # back to the first piece of the longest word in hand
    pieces = np.zeros(len(sentences), np.int64)  # of each sentence's unfinished word
    before = np.zeros(len(sentences))  # each one's `log_prefixes` at its last word

    def watch(step: Step) -> None:
        recent.append(_WordCosts(model, step, recent[-1] if recent else None))
        inside = (step.targets != END) & model.continues(step.targets)
        beams = step.arrived.origins
        sums = log_sums(beams.log_probs, beams.owners, len(step.targets)) - step.gains
        by_owner: dict[int, Seen] = {}
        for sentence, owner in zip(step.sentences.tolist(), step.owners.tolist(), strict=True):
            pieces[sentence] = pieces[sentence] + 1 if inside[owner] else 0
            if inside[owner] or not step.settled[owner] or sums[owner] == -np.inf:
                continue
            if owner not in by_owner:
                log_prob_before = before[sentence] + step.gains[owner]
                by_owner[owner] = observe(WordBeam(pruner, recent[-1], owner, log_prob_before))
            seen[sentence].append(by_owner[owner])
            before[sentence] = sums[owner]
        del recent[: len(recent) - pieces.max()]
        if recent:
            recent[0].earlier = None

    return list(zip(search(model, sentences, pruner, watch), seen, strict=True))
