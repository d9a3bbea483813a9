"""Training speed of the unsupervised RNNG, with its inference network learning, and of its peer.

Both get the same batches, each of one length as the peer needs.
"""

import json
import os
import subprocess
import time

import numpy as np
import torch
from clusters import masc_clusters
from workload import HERE, Figures, Setup, count_words, words_of

from rnng import Tree
from rnng.models.bundle import Bundle
from rnng.training.corpus import read_corpus
from rnng.training.objective import Learner
from rnng.training.prepare import new_bundle
from rnng.training.settings import configure

Batches = list[list[Tree]]


def measure(setup: Setup) -> Figures:
    shape = {"arch": "urnng", "input": "trees", "size": setup.choose("base", "tiny")}
    configs = [
        configure(shape | more)
        for more in ({"softmax": "full"}, {"clusters": masc_clusters(setup)})
    ]
    corpus = read_corpus(setup.treebank("masc"), None, configs[0], "utf-8")
    trees, bundles = list(corpus.train), [new_bundle(corpus, config) for config in configs]

    ours, peer = [], []
    for size in setup.choose((16, 64), (2,)):
        batches = _batches(trees, size, setup.choose(4, 1))
        words = sum(count_words(words_of(batch)) for batch in batches)
        for bundle in bundles:
            softmax, rate = bundle.settings.softmax, words / _seconds(bundle, batches)
            ours.append({"softmax": softmax, "batch_size": size, "words_per_second": rate})
        if setup.urnng_peer:
            rate = words / _peer_seconds(setup, bundles[0], batches)
            peer.append({"batch_size": size, "words_per_second": rate})
    for row in ours if peer else ():
        row["times_the_peer"] = row["words_per_second"] / max(p["words_per_second"] for p in peer)
    return {"threads": torch.get_num_threads(), "ours": ours, "peer": peer}


def _batches(trees: list[Tree], size: int, count: int) -> Batches:
    """Their lengths are the middle ones of equal shares of the sentences."""
    lengths = np.array([len(tree.leaves()) for tree in trees])
    chosen = np.quantile(lengths, (np.arange(count) + 0.5) / count, method="nearest")
    return [[trees[n] for n in np.flatnonzero(lengths == length)[:size]] for length in chosen]


def _seconds(bundle: Bundle, batches: Batches) -> float:
    learner = Learner(bundle.train())
    for _ in "warm-up", "timed":
        started = time.perf_counter()
        for batch in batches:
            learner.learn(batch, bundle.settings.learning_rate, epoch=1)
    return time.perf_counter() - started


def _peer_seconds(setup: Setup, bundle: Bundle, batches: Batches) -> float:
    model, encode = bundle.settings, bundle.network.vocabulary.encode
    job = {
        **model.model_dump(include={"width", "layers", "dropout"}),
        "words": len(bundle.lexicon.words),
        "samples": bundle.settings.elbo_samples,
        "batches": [[list(map(int, encode(tree.words()))) for tree in batch] for batch in batches],
    }
    command = [setup.peer_python, "-W", "ignore", HERE / "urnng_process.py"]
    environment = os.environ | {"PYTHONPATH": str(setup.urnng_peer)}
    return float(subprocess.check_output(command, input=json.dumps(job).encode(), env=environment))
