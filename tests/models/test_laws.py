"""Every model is a probability distribution."""

from itertools import product

import numpy as np
import pytest
import torch
from tiny import GENERATORS, WORDS, all_trees, tiny_network


def escaping_mass(network, length):
    """The probability of generating more than `length` words, by taking every action in turn."""
    states, _ = network.start([[]])
    mass, words, escaped = np.ones(1), np.zeros(1, int), 0.0
    moves = [(0, token) for token in range(len(WORDS))]
    moves += [(action, 0) for action in range(1, len(network.space))]
    actions, tokens = np.array(moves).T
    while len(mass):
        probs = mass[:, None] * np.exp(network.action_log_probs(states))[:, actions]
        probs[:, : len(WORDS)] *= np.exp(network.token_distribution(states))
        needs_word = (actions != 1) & (words[:, None] == length)  # so does a new phrase
        ends = (actions == 1) & (states.counts.open[:, None] == 1)
        escaped += probs[needs_word].sum()
        rows, columns = np.nonzero((probs > 0) & ~needs_word & ~ends)
        mass, words = probs[rows, columns], words[rows] + (actions[columns] == 0)
        if len(mass):
            states = network.advance(states[rows], actions[columns], tokens[columns])
    return escaped


@pytest.mark.parametrize("classes", [(3,), (2, 1)])
@pytest.mark.parametrize("arch", GENERATORS)
def test_joint_probabilities_sum_to_one(arch, classes):
    """Sentences have no longest, so the derivations beyond two words are summed as prefixes."""
    network = tiny_network(arch, classes=classes)
    sentences = [words for length in (1, 2) for words in product(WORDS, repeat=length)]
    trees = [tree for words in sentences for tree in all_trees(network.space, words)]
    finished = network.log_prob(trees).exp().sum().item()
    assert 0.01 < finished < 0.99
    assert finished + escaping_mass(network, 2) == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("tags", [False, True])
@pytest.mark.parametrize("words", [["a"], ["b", "zebra", "a"]])
def test_a_parsers_probabilities_sum_to_one(words, tags):
    network = tiny_network("discriminative", tags=tags)
    total = network.log_prob(all_trees(network.space, words)).exp().sum()
    assert total.item() == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("arch", ["lstm", "ngram"])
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
        last = reference(torch.cat([network.guard, network.words.vectors[[1, 0, 0]]]))[0][-1]
        expected = network.ending(last).log_softmax(0)[1].item()
    assert network.next_log_probs([1, 0, 0])[-1] == pytest.approx(expected, abs=1e-12)
