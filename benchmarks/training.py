"""Training speed, in whole steps with the optimiser, against the peak rate and the peer.

Rates are measured in words, and turned into sentences of the treebank's mean length, so that the
lengths in a sample do not move them.
"""

import time
from collections.abc import Iterator
from functools import partial

import flops
import numpy as np
import torch
from clusters import masc_clusters
from matrix import peak_gflops, precisions
from peer import Peer
from workload import PLAIN, Figures, Setup, count_words, words_of

from rnng import Tree
from rnng.models.bundle import Bundle
from rnng.runtime.memory import reusing_memory
from rnng.training.corpus import Corpus, read_corpus
from rnng.training.objective import Learner
from rnng.training.prepare import new_bundle
from rnng.training.settings import configure


def measure(setup: Setup) -> Figures:
    size = PLAIN | {"size": setup.choose("base", "tiny")}
    full = configure(size | {"softmax": "full"})
    classes = configure(size | {"clusters": masc_clusters(setup)})
    gum, masc = (read_corpus(setup.treebank(name), None, full, "utf-8") for name in ("gum", "masc"))
    masc_full = new_bundle(masc, full)
    peer = Peer(setup, masc_full) if setup.peer else None

    def ours(name: str, bundle: Bundle, corpus: Corpus) -> list[Figures]:
        trials = setup.choose([(64, "float32")], [(8, "float32")])
        if name == "masc":
            trials += setup.choose([(128, "float32")], [])
            trials += [(setup.choose(256, 8), precision) for precision in precisions()]
        return [{"treebank": name, **_time(setup, bundle, corpus, *trial)} for trial in trials]

    # The two tools take turns, so that a drift in the machine's speed falls on both.
    before = peak_gflops(setup)
    rows = ours("gum", new_bundle(gum, full), gum)
    trials = _tune_peer(setup, peer, masc) if peer else []
    rows += ours("masc", masc_full, masc)
    best = _time_peer(setup, peer, masc, trials) if peer else None
    rows += ours("masc", new_bundle(masc, classes), masc)
    after = peak_gflops(setup)

    for row in rows:
        for count in "executed", "nominal":
            row[f"{count}_share_of_peak"] = row[f"{count}_gflops"] / max(before, after)
        if best and row["treebank"] == "masc":
            row["times_the_peer"] = row["words_per_second"] / best["words_per_second"]
    return {
        "threads": torch.get_num_threads(),
        "peak_gflops": {"before": before, "after": after},
        "ours": rows,
        "peer": best,
        "peer_trials": trials,
    }


def _batches(corpus: Corpus, size: int) -> Iterator[list[Tree]]:
    rng = np.random.default_rng(0)
    while True:
        yield [corpus.train[number] for number in rng.choice(len(corpus.train), size, False)]


@reusing_memory()
def _time(setup: Setup, bundle: Bundle, corpus: Corpus, size: int, precision: str) -> Figures:
    bundle.config = bundle.config.with_settings(precision=precision)
    learn = partial(Learner(bundle.train()).learn, rate=bundle.settings.learning_rate)
    batches = _batches(corpus, size)

    counted = next(batches)  # counting is slow, so it is done on a step of the warm-up
    executed = flops.executed(lambda: learn(counted))
    started = time.perf_counter()
    while time.perf_counter() - started < setup.choose(3, 0.1):  # oneDNN compiles its kernels
        learn(next(batches))

    trees: list[Tree] = []
    started = time.perf_counter()
    while (seconds := time.perf_counter() - started) < setup.choose(6, 0.1):
        trees += next(batches)
        learn(trees[-size:])
    nominal = flops.nominal(bundle, trees) / seconds / 1e9
    return {
        "softmax": bundle.settings.softmax,
        "vocabulary": len(bundle.lexicon.words),
        "precision": precision,
        "batch_size": size,
        "steps": len(trees) // size,
        **_rates(bundle, count_words(words_of(trees)) / seconds),
        "executed_gflops": nominal * executed / flops.nominal(bundle, counted),
        "nominal_gflops": nominal,
    }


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
