"""Brown clusters of a treebank, made once and cached, so that no part waits for them."""

import hashlib
import math
import os
from itertools import chain
from pathlib import Path

from workload import Setup, words_of

import rnng
from rnng.io.saving import write_atomically
from rnng.text.brown import brown_clusters
from rnng.text.vocabulary import Vocabulary

MIN_COUNT = 2
_CACHE = Path(os.environ.get("RNNG_CACHE", "~/.cache/rnng")).expanduser() / "benchmarks"


def masc_clusters(setup: Setup) -> Path:
    """A file of the classes that `rnng train` would compute."""
    treebank = setup.treebank("masc")
    path = _CACHE / f"clusters-{hashlib.sha256(treebank.read_bytes()).hexdigest()[:16]}.txt"
    if not path.exists():
        sentences = words_of(rnng.read_trees(treebank))
        vocabulary = Vocabulary.build(chain.from_iterable(sentences), MIN_COUNT)
        size = len(vocabulary)
        classes = brown_clusters(map(vocabulary.encode, sentences), size, round(math.sqrt(size)))
        lines = (
            f"{number:b}\t{word}\t{count}\n"
            for number, (word, count) in zip(classes, vocabulary.counts.items(), strict=True)
        )
        _CACHE.mkdir(parents=True, exist_ok=True)
        write_atomically(path, "".join(lines).encode())
    return path
