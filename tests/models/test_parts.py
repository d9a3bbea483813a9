"""A generator with other parts: a frozen network reads each sentence, and is not saved."""

import numpy as np
import pytest
import torch
from tiny import all_trees, marginal, tiny_bundle
from torch import nn

from rnng import RnngError
from rnng.arrays import ints
from rnng.engine.tensors import take
from rnng.layers.softmax import WordSoftmax
from rnng.models.actions import new_action_head
from rnng.models.encoder import StateEncoder
from rnng.models.generator import Generator
from rnng.models.parts import TokenTable
from rnng.search.beam import Beam
from rnng.search.synchronous import search

WIDTH = 6
# "x" and "y" are the same unknown word to the vocabulary, and differ to the frozen network.
SENTENCES = [["x", "a"], ["y", "a"], ["x", "b"], ["a", "a"]]


class Reader:
    """Word vectors from a frozen RNN over the words' first letters."""

    def __init__(self, vocabulary):
        self.vocabulary = vocabulary
        self.letters = torch.randn(128, WIDTH).double()
        self.rnn = nn.RNN(WIDTH, WIDTH).double().requires_grad_(False)

    def of_sentences(self, sentences):
        vectors, context, symbols, rows = [], [], [], []
        for words in sentences:
            states, _ = self.rnn(self.letters[[0, *(ord(word[0]) for word in words)]])
            vectors.append(states[1:])
            context.append(states[:-1])
            rows.append(list(range(len(symbols), len(symbols) + len(words))))
            symbols += self.vocabulary.encode(words)
        return TokenTable(torch.cat(vectors), ints(symbols), rows, torch.cat(context))

    def of_vocabulary(self):
        return None


class LastWord:
    """A buffer that is the last word's vector."""

    def teacher_force(self, plan, items, tokens):
        last = []
        for previous, token, item in zip(plan.previous, plan.token, plan.item, strict=True):
            last.append(item if previous < 0 or token >= 0 else last[previous])
        return take(items, last)

    def start(self, store, guard, count):
        return {"last_word": guard.expand(count, -1)}

    def advance(self, states, shifts, tokens):
        last = states.get("last_word")
        last[shifts] = take(states.store.tokens.vectors, tokens[shifts])
        return {"last_word": last}

    def summaries(self, store, columns):
        return columns["last_word"], np.arange(len(columns["last_word"]))


class InformedHead(WordSoftmax):
    def forward(self, states, words, context):
        return super().forward(states + context, words)

    def upper_bounds(self, states, words, context):
        return self(states, words, context), True


@pytest.fixture
def generator():
    bundle = tiny_bundle("no-history", width=WIDTH, dropout=0, max_open=2)
    vocabulary, space = bundle.vocabulary, bundle.network.space
    return Generator(
        vocabulary,
        StateEncoder(bundle.settings, space, LastWord),
        new_action_head(WIDTH, space),
        Reader(vocabulary),
        InformedHead([2, 2, 2], [2, 1], WIDTH),
    ).double()


def test_equal_words_of_different_sentences_are_not_merged(generator):
    trees = [all_trees(generator.space, words)[0] for words in SENTENCES]
    alone = [generator.log_prob([tree]).item() for tree in trees]
    assert generator.log_prob(trees).tolist() == pytest.approx(alone, abs=1e-9)
    assert abs(alone[0] - alone[1]) > 1e-3


def test_an_unpruned_search_of_them_all_gives_each_marginal(generator):
    found = search(generator, SENTENCES, Beam(1000, 1000, 1000, np.inf))
    exact = [marginal(generator, words) for words in SENTENCES]
    assert [one.log_prefixes[-1] for one in found] == pytest.approx(exact, abs=1e-9)


def test_the_frozen_network_is_neither_trained_nor_saved(generator):
    generator.log_prob(all_trees(generator.space, SENTENCES[0])).sum().backward()
    assert all(parameter.grad is not None for parameter in generator.parameters())
    saved = {name.partition(".")[0] for name in generator.state_dict()}
    assert saved == {"encoder", "action_head", "word_head", "look_ahead_table"}


def test_it_cannot_go_on_from_its_sentences(generator):
    with pytest.raises(RnngError, match="only given sentences"):
        generator.token_distribution(generator.start([["a"]])[0])
