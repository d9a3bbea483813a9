"""The word beam at each word of a search, as measures see it. Information is in nats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from rnng.arrays import Floats, Ints, entropy, ints, log_normalise
from rnng.engine.tensors import to_host
from rnng.models.protocols import Generative, Words
from rnng.search.hypotheses import BackPointer, Hypotheses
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
    """-log p(word | state) for each move of a step, summed over the word's pieces so far."""

    model: Generative
    step: Step
    earlier: "_WordCosts | None"

    @cached_property
    def values(self) -> Floats:
        shifts = self.step.arrived.tokens != END
        moves, costs = self.step.arrived[shifts], np.zeros(len(shifts))
        if shifts.any():
            paid = self.earlier.unfinished() if self.earlier else {}
            before = [paid.get(id(pointer), 0) for pointer in moves.origins.back_pointers]
            costs[shifts] = before - self.model.token_log_probs(moves.origins.states, moves.tokens)
        return costs

    def unfinished(self) -> dict[int, float]:
        """The costs of the hypotheses that are inside a word, by the id of their back-pointers."""
        shifts = self.step.arrived.tokens != END
        inside = self.model.continues(self.step.arrived.tokens[shifts])
        pointers = self.step.after.back_pointers[inside]
        return dict(zip(map(id, pointers), self.values[shifts][inside], strict=True))


class WordBeam:
    """The hypotheses that reach a word, or the end, best first. Each array has one entry for each.

    Nothing is computed until it is asked for. Do not keep one, or its states are never freed.
    """

    def __init__(self, pruner: Pruner, costs: _WordCosts, owner: int) -> None:
        self._model, self._step, self._pruner, self._costs = costs.model, costs.step, pruner, costs
        self._owner, self._mine = owner, costs.step.arrived.origins.owners == owner
        self.ended = bool(costs.step.targets[owner] == END)
        self.log_shares = log_normalise(costs.step.arrived.origins.log_probs[self._mine])
        self.shares: Floats = np.exp(self.log_shares)

    @cached_property
    def back_pointers(self) -> list[BackPointer]:
        return list(self._step.arrived[self._mine].back_pointers())

    @cached_property
    def attachment(self) -> Attachment:
        return Attachment(*np.array(list(map(self._since_last_word, self.back_pointers))).T)

    @property
    def word_costs(self) -> Floats:
        """-log p(word | the state just before it). Ending costs nothing here."""
        return self._costs.values[self._mine]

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
        mine = self._step.after[self._step.after.owners == self._owner]
        return replace(mine, owners=np.zeros_like(mine.owners))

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

    def watch(step: Step) -> None:
        recent.append(_WordCosts(model, step, recent[-1] if recent else None))
        inside = (step.targets != END) & model.continues(step.targets)
        reached = ints(set(step.arrived.origins.owners.tolist()))
        by_owner = {
            owner: observe(WordBeam(pruner, recent[-1], owner))
            for owner in reached[~inside[reached]].tolist()
        }
        for sentence, owner in zip(step.sentences.tolist(), step.owners.tolist(), strict=True):
            pieces[sentence] = pieces[sentence] + 1 if inside[owner] else 0
            if owner in by_owner:
                seen[sentence].append(by_owner[owner])
        del recent[: len(recent) - pieces.max()]
        if recent:
            recent[0].earlier = None

    return list(zip(search(model, sentences, pruner, watch), seen, strict=True))
