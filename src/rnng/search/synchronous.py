"""Word-synchronous search, over many sentences at once.

Words cost far more than structure, so hypotheses are compared only between the same two words.
A `Pruner` decides which of them live.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from rnng.arrays import Bools, Floats, Ints, ints, log_sum
from rnng.models.protocols import Incremental, Words
from rnng.search.going_back import GoingBack, Leg, Trail, Word
from rnng.search.hypotheses import BackPointer, Hypotheses, Moves, log_sums
from rnng.transitions.space import table
from rnng.transitions.system import SHIFT

END = -1  # in place of a token: the action that ends the derivation
ANY = -2  # in place of a token: a SHIFT, whatever its word


class Pruner(Protocol):
    @property
    def going_back(self) -> GoingBack | None:
        """How it makes up for what it pruned, if it does."""

    def seek(self, model: Incremental, current: Hypotheses, targets: Ints) -> Moves:
        """Moves that take each owner's hypotheses to its target: a token, END or ANY.

        They are in order of owner, and then from best to worst.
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
    """The word beams at one position. Sentences that are alike so far share one."""

    sentences: Ints  # those that have a token, or their end, at this position
    owners: Ints  # the owner of each one's hypotheses
    targets: Ints  # each owner's token, or END
    arrived: Moves
    after: Hypotheses  # the result of those moves that do not end a sentence
    redone: Mapping[int, Word] = {}  # for each owner that went back, what replaces this word
    gains: Floats | float = 0.0  # each owner's `Trail.gain`


def read(model: Incremental, sentences: Sequence[Words], pruner: Pruner) -> Iterator[Step]:
    """Search token by token, with a last step in which ending plays the part of the word.

    All hypotheses spell a word with the same pieces, so they stay in step with its end.
    """
    states, tokens = model.start(sentences)
    current = Hypotheses.initial(states)
    owner_of = list(range(len(sentences)))
    going_back, trails = pruner.going_back, [Trail()] * len(sentences)
    for position in range(max(map(len, tokens)) + 1):
        active = [number for number, some in enumerate(tokens) if len(some) >= position]
        sharing: dict[tuple[int, int], int] = {}
        parents: list[int] = []
        targets: list[int] = []
        for number in active:
            target = tokens[number][position] if position < len(tokens[number]) else END
            owner = sharing.setdefault((owner_of[number] if position else 0, target), len(sharing))
            if owner == len(parents):
                parents.append(owner_of[number])
                targets.append(target)
            owner_of[number] = owner
        before = _inherit(current, ints(parents))
        arrived = pruner.seek(model, before, ints(targets))
        current = arrived[arrived.tokens != END].carry_out(model)
        step = Step(ints(active), ints(owner_of)[active], ints(targets), arrived, current)
        if going_back:
            trails = [trails[parent] for parent in parents]
            redone = {}
            for owner in np.flatnonzero(step.targets != END).tolist():
                trails[owner] = going_back.extend(model, trails[owner], _leg(step, before, owner))
                if trails[owner].went_back:
                    word = redone[owner] = trails[owner].words[-1]
                    current = current[current.owners != owner] + word[-1].after.owned_by(owner)
                    current = current[current.owners.argsort(kind="stable")]
            step = step._replace(redone=redone, gains=np.array([one.gain for one in trails]))
        yield step


def _leg(step: Step, before: Hypotheses, owner: int) -> Leg:
    """One owner's part of a step."""
    arrived = step.arrived[step.arrived.origins.owners == owner]
    return Leg(
        int(step.targets[owner]),
        before[before.owners == owner].owned_by(0),
        replace(arrived, origins=arrived.origins.owned_by(0)),
        step.after[step.after.owners == owner].owned_by(0),
    )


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
        sums = log_sums(beams.log_probs, beams.owners, len(step.targets))
        for owner, word in step.redone.items():
            sums[owner] = log_sum(word[-1].after.log_probs)
        sums -= step.gains
        unfinished = (step.targets != END) & model.continues(step.targets)
        for number, owner in zip(step.sentences.tolist(), step.owners.tolist(), strict=True):
            if not unfinished[owner]:
                log_prefixes[number].append(sums[owner])
            if step.targets[owner] == END:
                ended = step.arrived[beams.owners == owner]
                derivations[number] += zip(
                    ended.back_pointers(), ended.origins.log_probs.tolist(), strict=True
                )
    return list(map(Found, map(np.array, log_prefixes), derivations))
