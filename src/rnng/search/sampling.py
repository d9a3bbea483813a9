"""Drawing whole derivations: trees from a parser, and sentences with trees from a generator."""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from rnng.arrays import Floats, Ints, ints, log_normalise
from rnng.engine.store import States
from rnng.io import progress
from rnng.models.protocols import Generative, Incremental, Words
from rnng.search.hypotheses import BackPointer, Hypotheses, unwind, word_actions
from rnng.transitions.space import table
from rnng.transitions.system import SHIFT

MAX_PIECES = 50  # of a sampled word, which at a low temperature might never end

Choose = Callable[[States, Ints, Ints], tuple[Ints, Ints, Floats]]
"""Given distinct states, the state of each unfinished sample, and those samples' numbers:
each one's action, its token, and the log probability of that choice."""


def roll_out(
    model: Incremental, current: Hypotheses, at: Ints, choose: Choose, worth: float = 1.0
) -> tuple[list[BackPointer], Floats]:
    """Finish a derivation from each hypothesis in `at`. Samples share states until they part.

    Each is `worth` so much of a sentence on the progress bar.
    """
    back_pointers, log_probs = np.full(len(at), None), np.zeros(len(at))
    live = np.arange(len(at))
    while len(live):
        actions, tokens, choice_log_probs = choose(current.states, at, live)
        log_probs[live] += choice_log_probs
        key = (at * (actions.max() + 1) + actions) * (tokens.max() + 1) + tokens
        _, first, move_of = np.unique(key, return_index=True, return_inverse=True)
        moves = current.moves(at[first], actions[first], tokens[first], log_probs[live[first]])
        counts = moves.origins.states.counts
        ends = table(model.space.system.ends(counts), counts)
        continuing = ~ends[np.arange(len(first)), model.space.kinds(moves.actions)]
        done = ~continuing[move_of]
        if done.any():
            back_pointers[live[done]] = moves.back_pointers()[move_of[done]]
        progress.advance(np.count_nonzero(done) * worth)
        live, at = live[~done], np.flatnonzero(continuing).searchsorted(move_of[~done])
        current = moves[continuing].carry_out(model)
    return back_pointers.tolist(), log_probs


def draw(log_probs: Floats, rows: Ints, uniforms: Floats) -> Ints:
    """A choice from each of these rows of [distributions, choices]; never one of probability 0."""
    cumulative = np.exp(log_probs).cumsum(axis=1)[rows]
    return np.count_nonzero(cumulative <= uniforms[:, None] * cumulative[:, -1:], axis=1)


def greedy(model: Incremental, sentences: Sequence[Words]) -> list[tuple[BackPointer, float]]:
    """A parser's derivation that takes the likeliest action at every step."""

    def choose(states: States, at: Ints, live: Ints) -> tuple[Ints, Ints, Floats]:
        log_probs = model.action_log_probs(states)[at]
        return log_probs.argmax(axis=1), np.zeros_like(at), log_probs.max(axis=1)

    start = Hypotheses.initial(model.start(sentences)[0])
    back_pointers, log_probs = roll_out(model, start, start.owners, choose)
    return list(zip(back_pointers, log_probs.tolist(), strict=True))


class SampledDerivation(NamedTuple):
    back_pointer: BackPointer
    log_prob: float  # under the distribution that it was drawn from
    times: int


def stream_of(words: Words, seed: int) -> np.random.Generator:
    """A sentence's draws depend on the seed and its words, and not on the rest of the batch."""
    return np.random.default_rng([seed, zlib.crc32(" ".join(words).encode())])


def sample_derivations(
    model: Incremental,
    sentences: Sequence[Words],
    count: int,
    exponent: float,
    seed: int,
    labels: Collection[str] | None = None,
) -> list[list[SampledDerivation]]:
    """A parser's distinct derivations among `count` independent draws for each sentence.

    Each step is flattened to q(action)^exponent and normalised anew, over these `labels` alone if
    any are given.
    """
    space = model.space
    barred = [n for n, label in enumerate(space.labels) if labels and label not in labels]
    streams = [stream_of(words, seed) for words in sentences]
    uniforms = np.zeros((len(sentences), count))

    def choose(states: States, at: Ints, live: Ints) -> tuple[Ints, Ints, Floats]:
        for sentence in np.unique(live // count):
            streams[sentence].random(out=uniforms[sentence])
        scores = exponent * model.action_log_probs(states)
        scores[:, np.isin(space.parts(np.arange(scores.shape[1]))[0], barred)] = -np.inf
        log_probs = log_normalise(scores)
        actions = draw(log_probs, at, uniforms.ravel()[live])
        return actions, np.zeros_like(at), log_probs[at, actions]

    start = Hypotheses.initial(model.start(sentences)[0])
    worth = 0.5 / count  # rescoring is the other half
    back_pointers, log_probs = roll_out(model, start, start.owners.repeat(count), choose, worth)
    samples = []
    for first in range(0, len(back_pointers), count):
        # Equal derivations end in the very same back-pointer.
        numbers = {id(back_pointers[n]): n for n in range(first, first + count)}
        times = Counter(map(id, back_pointers[first : first + count]))
        samples.append(
            [
                SampledDerivation(back_pointers[n], log_probs[n], times[key])
                for key, n in numbers.items()
            ]
        )
    return samples


class Generated(NamedTuple):
    actions: list[int]  # with one SHIFT for each word
    tokens: list[int]
    truncated: bool


def generate(
    model: Generative,
    prefix: Hypotheses,
    count: int,
    temperature: float,
    max_words: int,
    rng: np.random.Generator,
) -> list[Generated]:
    """Continue hypotheses of the prefix, drawn by their probabilities, for up to `max_words`.

    At that length only actions that lead to the end are allowed. A sample is marked as truncated
    if it would have done something else.
    """
    space = model.space
    lengths, pieces = np.zeros((2, count), np.int64)  # words so far, and pieces of the last
    truncated = np.zeros(count, dtype=bool)

    def pick(log_probs: Floats, rows: Ints) -> Ints:
        return draw(log_normalise(log_probs / temperature), rows, rng.random(len(rows)))

    def choose(states: States, at: Ints, live: Ints) -> tuple[Ints, Ints, Floats]:
        log_probs = model.action_log_probs(states)
        actions = pick(log_probs, at)
        closing = table(space.system.viable(states.counts, False), states.counts)[at]
        closing = closing[:, space.kinds(np.arange(log_probs.shape[1]))]
        cut = (lengths[live] >= max_words) & ~closing[np.arange(len(at)), actions]
        truncated[live[cut]] = True
        if cut.any():
            only_closing = np.where(closing[cut], log_probs[at[cut]], -np.inf)
            actions[cut] = pick(only_closing, np.arange(len(only_closing)))
        shifts = space.kinds(actions) == SHIFT
        tokens = np.zeros_like(at)
        if shifts.any():
            shifting = live[shifts]
            distinct, rows = np.unique(at[shifts], return_inverse=True)
            token_log_probs = model.token_distribution(states[distinct])[rows]
            endless = pieces[shifting] >= MAX_PIECES
            token_log_probs[np.ix_(endless, model.vocabulary.continues)] = -np.inf
            truncated[shifting[endless]] = True
            tokens[shifts] = pick(token_log_probs, np.arange(len(rows)))
            unfinished = model.continues(tokens[shifts])
            pieces[shifting] = np.where(unfinished, pieces[shifting] + 1, 0)
            lengths[shifting[~unfinished]] += 1
        return actions, tokens, np.zeros(len(at))

    origins = draw(log_normalise(prefix.log_probs[None]), np.zeros_like(lengths), rng.random(count))
    samples = []
    for back_pointer, cut in zip(
        roll_out(model, prefix, origins, choose)[0], truncated, strict=True
    ):
        actions, tokens = unwind(back_pointer)
        shifted = ints(tokens)[space.kinds(ints(actions)) == SHIFT]
        samples.append(Generated(word_actions(model, back_pointer), shifted.tolist(), bool(cut)))
    return samples
