"""Every model is a probability distribution."""

from itertools import product

import numpy as np
import pytest
import torch
from tiny import ALL_GENERATORS, PARSERS, WORDS, all_trees, tiny_network

from rnng.transitions.space import table


def escaping_mass(network, length):
    """The probability of generating more than `length` words, by taking every action in turn."""
    states, _ = network.start([[]])
    mass, words, escaped = np.ones(1), np.zeros(1, int), 0.0
    system = network.space.system
    while len(mass):
        probs = mass[:, None] * np.exp(network.action_log_probs(states))
        actions = np.append(np.zeros(len(WORDS), int), np.arange(1, probs.shape[1]))
        tokens = np.pad(np.arange(len(WORDS)), (0, probs.shape[1] - 1))
        probs = probs[:, actions]
        probs[:, : len(WORDS)] *= np.exp(network.token_distribution(states))
        counts, kinds = states.counts, network.space.kinds(actions)
        needs_word = ~table(system.viable(counts, 0), counts)[:, kinds] & (words[:, None] == length)
        ends = table(system.ends(counts), counts)[:, kinds]
        escaped += probs[needs_word].sum()
        rows, columns = np.nonzero((probs > 0) & ~needs_word & ~ends)
        mass, words = probs[rows, columns], words[rows] + (actions[columns] == 0)
        if len(mass):
            states = network.advance(states[rows], actions[columns], tokens[columns])
    return escaped


@pytest.mark.parametrize("classes", [(3,), (2, 1)])
@pytest.mark.parametrize("arch", ALL_GENERATORS)
def test_joint_probabilities_sum_to_one(arch, classes):
    """Sentences have no longest, so the derivations beyond two words are summed as prefixes."""
    network = tiny_network(arch, classes=classes)
    sentences = [words for length in (1, 2) for words in product(WORDS, repeat=length)]
    trees = [tree for words in sentences for tree in all_trees(network.space, words)]
    finished = network.log_prob(trees).exp().sum().item()
    assert 1e-4 < finished < 0.99
    assert finished + escaping_mass(network, 2) == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("tags", [False, True])
@pytest.mark.parametrize("words", [["a"], ["b", "zebra", "a"]])
@pytest.mark.parametrize("arch", PARSERS)
def test_a_parsers_probabilities_sum_to_one(arch, words, tags):
    network = tiny_network(arch, tags=tags)
    total = network.log_prob(all_trees(network.space, words)).exp().sum()
    assert total.item() == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("arch", ["lstm", "transformer-words", "ngram"])
def test_a_baselines_next_words_sum_to_one_and_match_its_scores(arch):
    network = tiny_network(arch)
    words = ["b", "never-seen", "a", "a"]
    _, scores, _ = network.word_log_probs([["a"], words, ["b", "b"]])
    for place, target in enumerate([*network.vocabulary.encode(words), -1]):
        log_probs = network.next_log_probs(network.vocabulary.encode(words[:place]))
        assert np.exp(log_probs).sum() == pytest.approx(1, abs=1e-6)
        assert log_probs[target] == pytest.approx(scores[place], abs=1e-6)


def test_the_lstm_baseline_equals_pytorchs():
    network = tiny_network("lstm")
    reference = torch.nn.LSTM(6, 6, num_layers=2).double()

    def reordered(gates):
        write, forget, show, candidate = gates.chunk(4)
        return torch.cat([write, forget, candidate, show])

    with torch.no_grad():
        for ours, (weight, recurrent, bias, second_bias) in zip(
            network.lstm.layers, reference.all_weights, strict=True
        ):
            weight.copy_(reordered(ours.weight.T))
            recurrent.copy_(reordered(ours.recurrent.T))
            bias.copy_(reordered(ours.bias))
            second_bias.zero_()
        last = reference(torch.cat([network.guard, network.word_head.vectors[[1, 0, 0]]]))[0][-1]
        expected = network.ending(last).log_softmax(0)[1].item()
    assert network.next_log_probs([1, 0, 0])[-1] == pytest.approx(expected, abs=1e-12)
