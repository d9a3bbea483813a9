import math
import random
from collections import Counter
from itertools import combinations, pairwise

import pytest

from rnng.text.brown import brown_clusters

BOUNDARY = "boundary"


def mutual_information(sentences, clusters):
    """Over the bigrams of the clustered words, in nats times the length of the text."""
    text = [BOUNDARY]
    for sentence in sentences:
        text += [*sentence, BOUNDARY]
    class_of = {word: index for index, words in enumerate(clusters) for word in words}
    class_of[BOUNDARY] = BOUNDARY
    counts, frequency = Counter(text[1:]), Counter()
    for word, index in class_of.items():
        frequency[index] += max(counts[word], 1)
    bigrams = Counter(
        (class_of[a], class_of[b]) for a, b in pairwise(text) if a in class_of and b in class_of
    )
    return sum(
        count * math.log(count * (len(text) - 1) / (frequency[a] * frequency[b]))
        for (a, b), count in bigrams.items()
    )


def merged(clusters, kept, freed):
    result = list(clusters)
    result[kept], result[freed] = clusters[kept] + clusters[freed], []
    return result


def slow_clusters(sentences, size, classes):
    """Try every merge, and measure each from scratch."""
    counts = Counter(word for sentence in sentences for word in sentence)
    clusters = [[] for _ in range(classes + 1)]
    for word in sorted(range(size), key=lambda word: -counts[word]):
        clusters[clusters.index([])] = [word]
        if all(clusters):
            options = [merged(clusters, *pair) for pair in combinations(range(classes + 1), 2)]
            scores = [mutual_information(sentences, option) for option in options]
            best = max(scores)
            clusters = next(o for o, s in zip(options, scores, strict=True) if s > best - 1e-6)
    return sorted(sorted(words) for words in clusters if words)


def groups(labels):
    return sorted(
        [word for word, label in enumerate(labels) if label == wanted] for wanted in set(labels)
    )


@pytest.mark.parametrize("seed", range(30))
def test_equals_the_slow_twin(seed):
    rng = random.Random(seed)
    size, classes = rng.randint(8, 24), rng.randint(1, 6)
    zipf = [1 / rank for rank in rng.sample(range(1, size + 1), size)]
    sentences = [
        rng.choices(range(size), zipf, k=rng.randint(0, 8)) for _ in range(rng.choice([3, 60]))
    ]
    labels = brown_clusters(sentences, size, classes)
    assert groups(labels) == slow_clusters(sentences, size, classes)


def test_finds_parts_of_speech():
    rng = random.Random(0)
    determiners, nouns, verbs = [0, 1], [2, 3, 4, 5, 6], [7, 8, 9]
    pattern = [determiners, nouns, verbs, determiners, nouns]
    sentences = ([rng.choice(part) for part in pattern] for _ in range(200))
    assert groups(brown_clusters(sentences, 10, 3)) == [determiners, nouns, verbs]


def test_sentence_boundaries_tell_openers_from_closers():
    sentences = [[0, 4], [1, 4], [4, 2], [4, 3]] * 5
    assert groups(brown_clusters(sentences, 5, 3)) == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize("sentences", [[], [[]], [[0]], [[0, 0, 0]], [[0], [0]]])
@pytest.mark.parametrize(("size", "classes"), [(1, 1), (1, 3), (4, 4), (5, 1), (5, 4), (9, 3)])
def test_every_id_has_a_class_and_every_class_an_id(sentences, size, classes):
    labels = brown_clusters(sentences, size, classes)
    assert (labels.shape, labels.dtype) == ((size,), "int64")
    assert set(labels) == set(range(min(size, classes)))


def test_needs_a_class():
    with pytest.raises(ValueError, match="at least 1"):
        brown_clusters([[0]], 1, 0)
