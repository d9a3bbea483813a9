"""An untrained model that fits a corpus."""

import logging
import math

import numpy as np
import torch

from rnng.errors import RnngError
from rnng.models.baselines import NGram
from rnng.models.bundle import Bundle
from rnng.models.config import Config
from rnng.models.discriminative import Parser
from rnng.models.lexicon import Lexicon
from rnng.models.tagger import choose_features
from rnng.text.brown import brown_clusters
from rnng.text.languages import choose_tokeniser
from rnng.text.vocabulary import Vocabulary, plain
from rnng.text.word_files import read_clusters, read_vectors
from rnng.training.corpus import Corpus

logger = logging.getLogger(__name__)


def new_bundle(corpus: Corpus, config: Config, encoding: str = "utf-8") -> Bundle:
    model, training = config.model, config.training
    family = model.design.family
    leaves = [leaf for tree in corpus.train for leaf in tree.leaves()]
    words = [leaf.word for leaf in leaves]
    sentences = [tree.words() for tree in corpus.train]

    vocabulary = Vocabulary.build(words, model.min_count, keep_rare=family == "discriminative")
    class_sizes = [len(vocabulary)]
    if training.clusters:
        classes = _classes_from_file(vocabulary, training.clusters, encoding)
        vocabulary, class_sizes = vocabulary.grouped(classes)
    elif model.softmax == "classes" and family != "discriminative" and model.arch != "ngram":
        count = round(math.sqrt(len(vocabulary)))
        logger.info(f"Clustering {len(vocabulary):,} words into {count} classes.")
        numbered = map(vocabulary.encode, sentences)
        classes = brown_clusters(numbered, len(vocabulary), count).tolist()
        vocabulary, class_sizes = vocabulary.grouped(classes)

    vector_words, vectors = (
        read_vectors(training.vectors, encoding) if training.vectors else ([], np.zeros((0, 0)))
    )
    tags = sorted({leaf.tag for leaf in leaves}) if family != "sequential" else []
    lexicon = Lexicon(
        words=vocabulary.counts,
        class_sizes=tuple(class_sizes),
        labels=corpus.labels,
        tags=tuple(tags),
        tag_features=choose_features(words) if tags else (),
        vector_words=tuple(vector_words),
        vector_width=vectors.shape[1],
    )
    model = model.model_copy(update={"tokeniser": model.tokeniser or choose_tokeniser(leaves)})
    about = config.about.model_copy(update={"trees": len(sentences), "words": len(words)})

    torch.manual_seed(training.seed)
    bundle = Bundle(Config(model=model, training=training, about=about), lexicon)
    if isinstance(bundle.network, NGram):
        bundle.network.fit(sentences, model.order)
    if isinstance(bundle.network, Parser) and vector_words:
        tokens = bundle.network.tokens
        tokens.pretrained[1:] = torch.from_numpy(vectors)
        share = np.count_nonzero(tokens.vector_rows(words)) / len(words)
        logger.info(f"{training.vectors}: has vectors for {share:.0%} of the training tokens.")
    return bundle


def _classes_from_file(vocabulary: Vocabulary, path: str, encoding: str) -> list[int]:
    clusters = {plain(word): bits for word, bits in read_clusters(path, encoding).items()}
    missing = sum(symbol not in clusters for symbol in vocabulary.symbols)
    if missing == len(vocabulary):
        raise RnngError(f"{path}: no training word is in this file. Cluster the training text.")
    if missing:
        logger.warning(f"{path}: lacks {missing:,} of the model's words; they share one new class.")
    numbers: dict[str | None, int] = {}
    return [numbers.setdefault(clusters.get(s), len(numbers)) for s in vocabulary.symbols]
