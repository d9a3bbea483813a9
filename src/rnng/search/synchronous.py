"""Word-synchronous search, over many sentences at once.

Words cost far more than structure, so hypotheses are compared only between the same two words.
A `Pruner` decides which of them live.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from rnng.arrays import Bools, Floats, Ints, ints
from rnng.io import progress
from rnng.models.protocols import Incremental, Words
from rnng.search.going_back import DEEPER, GoingBack, Leg, Trail
from rnng.search.hypotheses import BackPointer, Hypotheses, Moves, log_sums
from rnng.transitions.space import table
from rnng.transitions.system import SHIFT

END = -1  # in place of a token: the action that ends the derivation
ANY = -2  # in place of a token: a SHIFT, whatever its word


class Pruner(Protocol):
    @property
    def going_back(self) -> GoingBack | None:
        """How it makes up for what it pruned, if it does."""

    def seek(
        self, model: Incremental, current: Hypotheses, targets: Ints, deeper: Floats | float = 0.0
    ) -> Moves:
        """Moves that take each owner's hypotheses to its target: a token, END or ANY.

        They are in order of owner, and then from best to worst. `deeper` is added to each
        owner's threshold, if there is one.
        """

    def unguided(self) -> "Pruner":
        """The pruner to use for ANY, where no word tells good hypotheses from bad."""


class Successors(NamedTuple):
    """Actions that some hypotheses might take, in order of owner."""

    rows: Ints  # the hypothesis
    actions: Ints
    log_probs: Floats  # afterwards, but for the word
    reaches_word: Bools  # whether it generates the word, or ends the sentence

    def only(self, which: Bools) -> "Successors":
        return Successors(*(column[which] for column in self))  # type: ignore[arg-type]


def successors(
    model: Incremental, current: Hypotheses, targets: Ints, cutoffs: Floats
) -> Successors:
    """Those that can lead to the sentence, and are above their owner's cut-off."""
    system, counts = model.space.system, current.states.counts
    scores = current.log_probs[:, None] + model.action_log_probs(current.states)
    rows, actions = np.nonzero(scores > cutoffs[current.owners, None])
    kinds = model.space.kinds(actions)
    viable = table(system.viable(counts, targets[current.owners] != END), counts)[rows, kinds]
    reaches_word = (kinds == SHIFT) | table(system.ends(counts), counts)[rows, kinds]
    return Successors(rows, actions, scores[rows, actions], reaches_word).only(viable)


class Step(NamedTuple):
    """The word beams after one more token of each sentence. Those alike so far share one."""

    sentences: Ints  # those that have a token, or their end, left to search
    owners: Ints  # the owner of each one's hypotheses
    targets: Ints  # each owner's token, or END
    arrived: Moves
    after: Hypotheses  # the result of those moves that do not end a sentence
    settled: Bools  # for each owner; false where it is going back, and its beam is no result
    gains: Floats  # each owner's `Trail.gain`


def read(model: Incremental, sentences: Sequence[Words], pruner: Pruner) -> Iterator[Step]:
    """Search token by token, with a last step in which ending plays the part of the word.

    All hypotheses spell a word with the same pieces, so they stay in step with its end. A sentence
    that goes back stays in the batch, and falls behind the others.
    """
    states, tokens = model.start(sentences)
    current, trails = Hypotheses.initial(states), [Trail()] * len(sentences)
    to_come = [deque([*some, END]) for some in tokens]
    owner_of, is_first = list(range(len(sentences))), True
    while active := [number for number, some in enumerate(to_come) if some]:
        sharing: dict[tuple[int, int], int] = {}
        parents: list[int] = []
        targets: list[int] = []
        for number in active:
            again = trails[owner_of[number]].again
            target = again[0] if again else to_come[number].popleft()
            owner = sharing.setdefault((0 if is_first else owner_of[number], target), len(sharing))
            if owner == len(parents):
                parents.append(owner_of[number])
                targets.append(target)
            owner_of[number] = owner
        before, trails = _inherit(current, ints(parents)), [trails[one] for one in parents]
        deeper = np.array([DEEPER if trail.again else 0 for trail in trails])
        arrived = pruner.seek(model, before, ints(targets), deeper)
        current = after = arrived[arrived.tokens != END].carry_out(model)
        if going_back := pruner.going_back:
            for owner, leg in _legs(targets, before, arrived, after):
                trails[owner], beam = going_back.extend(model, trails[owner], leg)
                if beam is not leg.after:
                    current = current[current.owners != owner] + beam.owned_by(owner)
                    current = current[current.owners.argsort(kind="stable")]
        settled = np.array([not trail.again for trail in trails])
        gains, is_first = np.array([trail.gain for trail in trails]), False
        owners = ints(owner_of)[active]
        progress.advance(sum(1 / (len(tokens[n]) + 1) for n in active if settled[owner_of[n]]))
        yield Step(ints(active), owners, ints(targets), arrived, after, settled, gains)


def _legs(
    targets: list[int], before: Hypotheses, arrived: Moves, after: Hypotheses
) -> Iterator[tuple[int, Leg]]:
    """Each owner's part of a step, unless it has ended."""
    for owner, token in enumerate(targets):
        if token != END:
            mine = arrived[arrived.origins.owners == owner], after[after.owners == owner]
            yield owner, Leg(token, before[before.owners == owner], *mine)


def _inherit(hypotheses: Hypotheses, parents: Ints) -> Hypotheses:
    """Give each new owner the hypotheses of an old one."""
    starts, stops = hypotheses.owners.searchsorted([parents, parents + 1])
    rows = np.concatenate([np.arange(*span) for span in zip(starts, stops, strict=True)])
    return replace(hypotheses[rows], owners=np.repeat(np.arange(len(parents)), stops - starts))


class Found(NamedTuple):
    """What the search found for one sentence.

    What going back adds to an earlier word's beam is left out of `log_prefixes`, so that each of
    their differences is a word's log probability, from one search.
    """

    log_prefixes: Floats  # log Σ p over the word beam: at the start, after each word, at the end
    derivations: list[tuple[BackPointer, float]]  # finished, with log p, best first


def search(
    model: Incremental,
    sentences: Sequence[Words],
    pruner: Pruner,
    watch: Callable[[Step], None] = lambda step: None,
) -> list[Found]:
    log_prefixes = [[0.0] for _ in sentences]
    derivations: list[list[tuple[BackPointer, float]]] = [[] for _ in sentences]
    for step in read(model, sentences, pruner):
        watch(step)
        beams = step.arrived.origins
        sums = log_sums(beams.log_probs, beams.owners, len(step.targets)) - step.gains
        unfinished = (step.targets != END) & model.continues(step.targets)
        for number, owner in zip(step.sentences.tolist(), step.owners.tolist(), strict=True):
            if step.settled[owner] and not unfinished[owner]:
                log_prefixes[number].append(sums[owner])
            if step.targets[owner] == END:
                ended = step.arrived[beams.owners == owner]
                derivations[number] += zip(
                    ended.back_pointers(), ended.origins.log_probs.tolist(), strict=True
                )
    return list(map(Found, map(np.array, log_prefixes), derivations))
