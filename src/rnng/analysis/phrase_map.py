"""Phrase vectors on a plane, and how well their labels can be read from them."""

import random
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rnng.analysis.phrases import Phrase
from rnng.arrays import Floats
from rnng.errors import RnngError

FOLDS = 5


class PhraseMap(NamedTuple):
    phrases: list[Phrase]
    points: Floats  # [phrases, 2]
    recovery: dict[str, Any]


def map_phrases(phrases: Iterable[Phrase], size: int, seed: int) -> PhraseMap:
    """t-SNE of a sample of distinct phrases, so that none can be recognised from its own copy."""
    from sklearn.manifold import TSNE

    distinct = list({str(phrase.tree): phrase for phrase in phrases}.values())
    if len(distinct) < FOLDS:
        raise RnngError(f"A map needs {FOLDS} distinct phrases or more. Give more trees.")
    chosen = random.Random(seed).sample(distinct, min(size, len(distinct)))
    vectors = np.stack([phrase.vector for phrase in chosen]).astype(float)
    tsne = TSNE(perplexity=min(30, (len(chosen) - 1) / 3), init="random", random_state=seed)
    return PhraseMap(chosen, tsne.fit_transform(vectors).astype(float), _recovery(chosen, vectors))


def _recovery(phrases: list[Phrase], vectors: Floats) -> dict[str, Any]:
    """The cross-validated accuracy of a linear classifier, beside that of the commonest label."""
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    labels = np.array([phrase.tree.label for phrase in phrases])
    classifier = make_pipeline(StandardScaler(), RidgeClassifier(alpha=10))
    guesses = cross_val_predict(classifier, vectors, labels, cv=KFold(FOLDS))
    return {
        "phrases": len(phrases),
        "accuracy": 100 * float(np.mean(guesses == labels)),
        "majority": 100 * max(Counter(labels).values()) / len(labels),
    }
