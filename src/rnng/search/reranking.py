"""A generator's best trees, in the order that it and a discriminative parser give them together.

The generator never looks ahead and the parser does, so they make different mistakes.
"""

from collections.abc import Sequence

import numpy as np

from rnng.models.protocols import Incremental, Words
from rnng.search.hypotheses import build_tree
from rnng.search.importance import rescore
from rnng.search.synchronous import Found
from rnng.trees.tree import NO_TAG, Leaf

PARSER_WEIGHT = 0.5  # chosen on MASC dev


def rerank(
    generator: Incremental,
    parser: Incremental,
    sentences: Sequence[Words],
    searched: Sequence[Found],
    count: int,
) -> list[Found]:
    """Sort the first `count` derivations by log p(words, tree) + weight · log q(tree | words).

    Each keeps the generator's log probability. Those that the parser cannot derive come last.
    """
    candidates = [
        [
            build_tree(generator, last, [Leaf(NO_TAG, word) for word in words])
            for last, _ in found.derivations[:count]
        ]
        for words, found in zip(sentences, searched, strict=True)
    ]
    reranked = []
    for found, log_q in zip(searched, rescore(parser, candidates), strict=True):
        best, others = found.derivations[:count], found.derivations[count:]
        scores = np.array([log_p for _, log_p in best]) + PARSER_WEIGHT * log_q
        best = [best[n] for n in np.argsort(-scores, kind="stable")]
        reranked.append(found._replace(derivations=best + others))
    return reranked
