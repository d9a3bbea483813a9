"""Training speed, in whole steps with the optimiser, against the peer.

Rates are measured in words, and turned into sentences of the treebank's mean length, so that the
lengths in a sample do not move them.
"""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from peer import Peer
from workload import Figures, Setup, count_words, words_of

from rnng import Tree
from rnng.engine.products import can_pack
from rnng.models.bundle import Bundle
from rnng.runtime.memory import reusing_memory
from rnng.training.corpus import Corpus, read_corpus
from rnng.training.objective import Learner
from rnng.training.prepare import new_bundle
from rnng.training.settings import configure

# The regularisers are left out, since the peer lacks them.
_PLAIN = {"word_dropout": 0, "recurrent_dropout": 0, "spelling_rate": 0, "averaging": 0}


def measure(setup: Setup) -> Figures:
    shape = _PLAIN | {"vocabulary": "words", "size": setup.choose("base", "tiny")}
    treebank = setup.data / "masc" / setup.choose("train.mrg", "dev.mrg")
    corpus = read_corpus(treebank, None, configure(shape), "utf-8")
    trials = setup.choose([(64, "float32"), (256, "float32")], [(8, "float32")])
    if can_pack(torch.bfloat16):  # on any other processor it is only slower
        trials.append((setup.choose(256, 8), "bfloat16"))

    def untrained(**settings: str) -> Bundle:
        return new_bundle(corpus, configure(shape | settings))

    def ours(softmax: str) -> list[Figures]:
        return [
            {"softmax": softmax, "precision": precision}
            | _time(setup, untrained(softmax=softmax, precision=precision), corpus, size)
            for size, precision in trials
        ]

    # The two programs take turns, so that a drift in the machine's speed falls on both.
    peer = Peer(setup, untrained(softmax="full")) if setup.peer else None
    peer_trials = _tune_peer(setup, peer, corpus) if peer else []
    rows = ours("full")
    best = _time_peer(setup, peer, corpus, peer_trials) if peer else None
    rows += ours("classes")
    for row in rows:
        row["times_the_peer"] = best and _speed(row) / _speed(best)
    threads = torch.get_num_threads()
    return {"threads": threads, "ours": rows, "peer": best, "peer_trials": peer_trials}


def _batches(corpus: Corpus, size: int) -> Iterator[list[Tree]]:
    rng = np.random.default_rng(0)
    while True:
        yield [corpus.train[number] for number in rng.choice(len(corpus.train), size, False)]


@reusing_memory()
def _time(setup: Setup, bundle: Bundle, corpus: Corpus, size: int) -> Figures:
    learn = partial(Learner(bundle.train()).learn, rate=0.001)
    batches = _batches(corpus, size)

    started = time.perf_counter()
    while time.perf_counter() - started < setup.choose(3, 0.1):  # oneDNN compiles its kernels
        learn(next(batches))

    trees: list[Tree] = []
    started = time.perf_counter()
    while not trees or time.perf_counter() - started < setup.choose(6, 0.1):
        trees += next(batches)
        learn(trees[-size:])
    rate = count_words(words_of(trees)) / (time.perf_counter() - started)
    return {"batch_size": size, "steps": len(trees) // size, **_rates(bundle, rate)}


def _rates(bundle: Bundle, words_per_second: float) -> Figures:
    about = bundle.config.about
    return {
        "words_per_second": words_per_second,
        "sentences_per_second": words_per_second * about.trees / about.words,
    }


def _speed(trial: Figures) -> float:
    return trial["words_per_second"]


def _tune_peer(setup: Setup, peer: Peer, corpus: Corpus) -> list[Figures]:
    """One batch of each size on all threads, and then the best of them on one."""
    threads = torch.get_num_threads()
    sizes = setup.choose((32, 64, 128, 256), (8,))
    trials = peer.train(corpus.train, [(size, threads) for size in sizes], steps=1)
    if threads > 1:
        trials += peer.train(corpus.train, [(max(trials, key=_speed)["batch_size"], 1)], steps=1)
    return trials


def _time_peer(setup: Setup, peer: Peer, corpus: Corpus, trials: list[Figures]) -> Figures:
    """The best trial again, on more batches and so on a finer sample of the lengths."""
    best = max(trials, key=_speed)
    steps = setup.choose(max(5, 768 // best["batch_size"]), 1)
    (final,) = peer.train(corpus.train, [(best["batch_size"], best["threads"])], steps)
    return final | _rates(peer.bundle, _speed(final))
