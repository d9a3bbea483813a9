import math
import random

import numpy as np
import pytest
from tiny import GENERATORS, WORDS, marginal, tiny_network

from rnng.arrays import log_normalise, log_sum
from rnng.search.particles import Particles
from rnng.search.prefixes import BeamPrefix
from rnng.search.synchronous import search
from rnng.transitions.system import Counts, Kind

SYSTEMS = ["stack-only", "stack-only/in-order", "stack-only/bottom-up"]


def sentences(count):
    rng = random.Random(0)
    return [rng.choices(WORDS, k=rng.randint(1, 5)) for _ in range(count)]


def slow_filter(network, words, count):
    """The filter as `Particles` defines it, one hypothesis at a time. Returns the prefix sums."""
    space, (start, (tokens,)) = network.space, network.start([words])
    survivors, sums = [(0.0, start)], [0.0]

    def allot(hypotheses):
        scores = np.array([score for score, *_ in hypotheses])
        held = np.rint(count * np.exp(log_normalise(scores)))
        held[scores.argmax()] = max(held[scores.argmax()], 1)
        return [(n, *one) for n, one in zip(held, hypotheses, strict=True) if n]

    def advance(state, action, token=0):
        return network.advance(state, np.array([action]), np.array([token]))

    for token in [*tokens, None]:
        current, arrived = allot(survivors), []
        while current:
            following = []
            for held, score, state in current:
                counts = Counts(*(int(count[0]) for count in state.counts))
                viable, ends = (
                    space.system.viable(counts, token is not None),
                    space.system.ends(counts),
                )
                log_probs = network.action_log_probs(state)[0]
                actions = [
                    a for a, p in enumerate(log_probs) if viable[space.kind(a)] and p > -math.inf
                ]
                shares = np.exp(log_normalise(log_probs[actions]))
                following += [
                    [round(held * share), score + log_probs[a], state, a, ends[space.kind(a)]]
                    for a, share in zip(actions, shares, strict=True)
                ]
            if not arrived and not any(one[0] for one in following):
                max(following, key=lambda one: one[1])[0] = 1
            current = []
            for held, score, state, action, ending in following:
                if held and ending:
                    arrived.append((score, None))
                elif held and action == Kind.SHIFT:
                    score += network.token_log_probs(state, np.array([token]))[0]
                    arrived.append((score, advance(state, action, token)))
                elif held:
                    current.append((held, score, advance(state, action)))
        survivors = arrived if token is None else [one[1:] for one in allot(arrived)]
        sums.append(log_sum(np.array([score for score, _ in survivors])))
    return sums


@pytest.mark.parametrize("count", [1, 3, 25])
@pytest.mark.parametrize("arch", SYSTEMS)
def test_the_batched_filter_equals_its_definition(arch, count):
    network, batch = tiny_network(arch, activation="tanh"), sentences(3)
    for words, found in zip(batch, search(network, batch, Particles(count)), strict=True):
        assert found.log_prefixes == pytest.approx(slow_filter(network, words, count), abs=1e-10)


@pytest.mark.parametrize("arch", GENERATORS)
def test_more_particles_approach_the_exact_marginal(arch):
    network = tiny_network(arch)
    words = list("babab" if arch == "urnng" else "ba")  # two words have only one binary tree
    found = [search(network, [words], Particles(n))[0].log_prefixes[-1] for n in (3, 300, 10**9)]
    gaps = marginal(network, words) - np.array(found)
    assert gaps[0] > gaps[1] >= gaps[2] > -1e-10
    assert gaps[2] < 1e-4


@pytest.mark.parametrize("arch", SYSTEMS)
def test_it_recovers_when_rounding_leaves_no_particle(arch):
    """With eight labels alike, every share of a single particle rounds to none."""
    network = tiny_network(arch, labels="ABCDEFGH")
    network.action_head.load_state_dict(
        {n: 0 * p for n, p in network.action_head.named_parameters()}
    )
    for found in search(network, sentences(4), Particles(1)):
        assert len(found.derivations) == 1
        assert np.isfinite(found.log_prefixes).all()


@pytest.mark.parametrize("arch", GENERATORS)
def test_later_words_and_other_sentences_change_no_surprisal(arch):
    network, words, pruner = tiny_network(arch), ["b", "a", "UNK", "a"], Particles(40)
    whole = search(network, [*sentences(3), words], pruner)[-1].log_prefixes
    assert (np.diff(whole) < 0).all()
    prefix = BeamPrefix.empty(network, pruner)
    for length, word in enumerate(words, 1):
        prefix = prefix.feed(word)
        assert prefix.log_prob == pytest.approx(whole[length], abs=1e-12)
    assert np.exp(prefix.next_log_probs()).sum() == pytest.approx(1, abs=1e-12)
