"""Word-synchronous beam search (Stern et al., 2017), over many sentences at once.

Words cost far more than structure, so hypotheses are compared only between the same two words.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rnng.arrays import Floats, Ints, ints
from rnng.models.seams import Incremental, Words
from rnng.search.hypotheses import Hypotheses, Moves, Trail, best, log_sums
from rnng.transitions.space import table
from rnng.transitions.system import Kind

END = -1  # in place of a token: the action that ends the derivation
ANY = -2  # in place of a token: a SHIFT, whatever its word


@dataclass(frozen=True)
class Beam:
    """The sizes of a search; see `seek`."""

    actions: int
    words: int
    fast_track: int
    margin: float


def seek(model: Incremental, current: Hypotheses, targets: Ints, beam: Beam) -> Moves:
    """The best moves that take each owner's hypotheses to its target: a token, END or ANY.

    Each round scores every successor of the current hypotheses, and for each owner:

    1. drops those that cannot lead to the sentence, and those not above the *bar*;
    2. keeps the best `beam.actions`, and the best `beam.fast_track` of those at the target;
    3. lets the kept ones at the target into the word beam, which holds its best `beam.words`;
    4. goes on with the other kept ones whose *hope* is above the new bar.

    The bar is the last score of a full word beam: scores only fall, so nothing below it can get
    in. A hypothesis has yet to pay for the word, so its hope is its score less a guess at that
    cost: the least that any has paid so far, plus what the model's `outlook` says of its action,
    less `beam.margin`. The outlook counts in the ranking of step 2 as well. With an infinite
    margin, a hope is the score itself.
    """
    system, count = model.space.system, len(targets)
    nothing = np.arange(0)
    arrived = current.moves(nothing, nothing, nothing, np.zeros(0))
    bar, likeliest = np.full(count, -np.inf), np.full(count, -np.inf)
    while len(current):
        scores = current.log_probs[:, None] + model.action_log_probs(current.states)
        rows, actions = np.nonzero(scores > bar[current.owners, None])
        kinds, counts = model.space.kinds(actions), current.states.counts
        viable = table(system.viable(counts, targets[current.owners] != END))[rows, kinds]
        rows, actions, kinds = rows[viable], actions[viable], kinds[viable]
        scores, owners = scores[rows, actions], current.owners[rows]
        tokens = targets[owners]
        there = (kinds == Kind.SHIFT) | table(system.ends(counts))[rows, kinds]

        paying = np.flatnonzero(there & (tokens >= 0))
        if len(paying):
            of_words = model.token_log_probs(current.states[rows[paying]], tokens[paying])
            scores[paying] += of_words
            np.maximum.at(likeliest, owners[paying], of_words)

        outlook = np.where(there | (tokens < 0), 0, model.outlook(actions, tokens.clip(0)))
        kept = best(scores + outlook, owners, beam.actions)
        kept[there] |= best(scores[there], owners[there], beam.fast_track)
        moves = current.moves(rows[kept], actions[kept], tokens[kept], scores[kept])
        arrived = _keep_best(arrived + moves[there[kept]], beam.words)

        bar = _last_of_full(arrived.origins, beam.words, count)
        known = np.where(likeliest > -np.inf, likeliest, 0)
        hopes = scores + np.minimum(known[owners] + outlook + beam.margin, 0)
        current = moves[(~there & (hopes > bar[owners]))[kept]].carry_out(model)
    return arrived


def _keep_best(moves: Moves, size: int) -> Moves:
    """Each owner's best, in order of owner and then from best to worst."""
    owners = moves.origins.owners
    order = np.lexsort((-moves.origins.log_probs, owners))
    ranks = np.arange(len(order)) - owners[order].searchsorted(owners[order])
    return moves[order[ranks < size]]


def _last_of_full(ranked: Hypotheses, size: int, count: int) -> Floats:
    sizes = np.bincount(ranked.owners, minlength=count)
    last = np.full(count, -np.inf)
    last[sizes == size] = ranked.log_probs[sizes.cumsum()[sizes == size] - 1]
    return last


class Step(NamedTuple):
    """The word beams at one position. Sentences that are alike so far share one."""

    sentences: Ints  # those that have a token, or their end, at this position
    owners: Ints  # the owner of each one's hypotheses
    targets: Ints  # each owner's token, or END
    arrived: Moves
    after: Hypotheses  # the result of those moves that do not end a sentence


def read(model: Incremental, sentences: Sequence[Words], beam: Beam) -> Iterator[Step]:
    """Search token by token, with a last step in which ending plays the part of the word.

    All hypotheses spell a word with the same pieces, so they stay in step with its end.
    """
    states, tokens = model.start(sentences)
    current = Hypotheses.initial(states)
    owner_of = list(range(len(sentences)))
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
        arrived = seek(model, _inherit(current, ints(parents)), ints(targets), beam)
        current = arrived[arrived.tokens != END].carry_out(model)
        yield Step(ints(active), ints(owner_of)[active], ints(targets), arrived, current)


def _inherit(hypotheses: Hypotheses, parents: Ints) -> Hypotheses:
    """Give each new owner the hypotheses of an old one."""
    starts, stops = hypotheses.owners.searchsorted([parents, parents + 1])
    rows = np.concatenate([np.arange(*span) for span in zip(starts, stops, strict=True)])
    return replace(hypotheses[rows], owners=np.repeat(np.arange(len(parents)), stops - starts))


class Found(NamedTuple):
    """What the search found for one sentence."""

    log_prefixes: Floats  # log Σ p over the word beam: at the start, after each word, at the end
    derivations: list[tuple[Trail, float]]  # finished ones with their log probabilities, best first


def beam_search(
    model: Incremental,
    sentences: Sequence[Words],
    beam: Beam,
    watch: Callable[[Step], None] = lambda step: None,
) -> list[Found]:
    log_prefixes = [[0.0] for _ in sentences]
    derivations: list[list[tuple[Trail, float]]] = [[] for _ in sentences]
    for step in read(model, sentences, beam):
        watch(step)
        beams = step.arrived.origins
        sums = log_sums(beams.log_probs, beams.owners, len(step.targets))
        inside = (step.targets != END) & model.continues(step.targets)
        for number, owner in zip(step.sentences.tolist(), step.owners.tolist(), strict=True):
            if not inside[owner]:
                log_prefixes[number].append(sums[owner])
            if step.targets[owner] == END:
                ended = step.arrived[beams.owners == owner]
                derivations[number] += zip(
                    ended.trails(), ended.origins.log_probs.tolist(), strict=True
                )
    return list(map(Found, map(np.array, log_prefixes), derivations))
