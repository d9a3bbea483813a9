"""An untrained model that fits a corpus."""

import logging
import math

import numpy as np
import torch

from rnng.arrays import Ints, ints
from rnng.errors import RnngError
from rnng.messages import option
from rnng.models import pretrained
from rnng.models.bundle import Bundle
from rnng.models.lexicon import Lexicon
from rnng.models.tagger import choose_features
from rnng.settings.config import Config
from rnng.settings.schema import Settings
from rnng.text.brown import brown_clusters
from rnng.text.folding import Folds, folded_counts
from rnng.text.languages import choose_tokeniser, segments
from rnng.text.subwords import Subwords
from rnng.text.vocabulary import Vocabulary, plain
from rnng.text.word_files import read_clusters, read_vectors
from rnng.training.cache import cached_classes
from rnng.training.corpus import Corpus
from rnng.trees.charts import Chain, chains_of

logger = logging.getLogger(__name__)

_TREES_FOR_LOOK_AHEAD = 30_000
_SENTENCES_FOR_CLUSTERS = 300_000  # all their bigrams are in memory at once


def new_bundle(corpus: Corpus, config: Config, encoding: str = "utf-8") -> Bundle:
    settings = config.settings
    leaves, words = corpus.train.leaf_counts(), corpus.train.word_counts()
    about = config.about.model_copy(update={"trees": len(corpus.train), "words": words.total()})
    config = config.model_copy(update={"about": about})
    fitting = choose_tokeniser(words)
    folds: Folds = ("widths",) if segments(fitting) else ()
    words = folded_counts(words, folds)

    vocabulary = (
        Subwords.learn(words, settings.pieces)
        if settings.vocabulary == "subwords"
        else Vocabulary.build(words, settings.min_count, settings.arch == "discriminative")
    )
    vocabulary.folds = folds
    counts, class_sizes = vocabulary.grouped(_classes(vocabulary, corpus, settings, encoding))
    vector_words, vectors = (
        read_vectors(settings.vectors, encoding) if settings.vectors else ([], np.zeros((0, 0)))
    )
    encoder, encoder_weights = (
        pretrained.fetch(settings.encoder, settings.encoder_layers)
        if settings.encoder
        else (None, {})
    )
    supervised = settings.design.family != "sequential" and not settings.design.latent
    tags = sorted({leaf.tag for leaf in leaves}) if supervised else []
    lexicon = Lexicon(
        words=counts,
        subword_model=vocabulary.model if isinstance(vocabulary, Subwords) else "",
        class_sizes=tuple(class_sizes),
        labels=corpus.labels,
        chains=_chains(corpus) if settings.design.family == "chart" else (),
        tags=tuple(tags),
        tag_features=choose_features(words) if tags else (),
        vector_words=tuple(vector_words),
        vector_width=vectors.shape[1],
        encoder=encoder,
        folds=folds,
    )
    tokeniser = settings.tokeniser or fitting
    if settings.input == "lines" and tokeniser == "english" and not fitting.startswith(tokeniser):
        remedy = f'set tokeniser = "{fitting}"'
        if segments(fitting):
            raise RnngError(f"The text is not English, so {remedy} with {option('config')}.")
        logger.warning(f"The text is split as English. If it is not, {remedy}.")
    config = config.with_settings(tokeniser=tokeniser, max_unary=corpus.max_unary)

    torch.manual_seed(settings.seed)
    bundle = Bundle(config, lexicon)
    if bundle.ngram:
        bundle.ngram.fit(corpus.train.sentences())
    if bundle.generator and supervised:
        bundle.generator.count_look_ahead(corpus.train.sample(_TREES_FOR_LOOK_AHEAD))
    if context := bundle.pretrained_encoder:
        context.model.load_state_dict(encoder_weights)
    if bundle.parser and vector_words:
        tokens = bundle.parser.tokens
        tokens.pretrained[1:] = torch.from_numpy(vectors)
        share = np.average(ints(tokens.vector_rows(list(words))) > 0, weights=ints(words.values()))
        logger.info(f"{settings.vectors}: has vectors for {share:.0%} of the training tokens.")
    return bundle


def _chains(corpus: Corpus) -> tuple[Chain, ...]:
    return tuple(sorted({chain for tree in corpus.train for chain in chains_of(tree).values()}))


def _classes(
    vocabulary: Vocabulary, corpus: Corpus, settings: Settings, encoding: str
) -> list[int]:
    """Each symbol's class in the word softmax."""
    if not settings.applies("softmax") or settings.softmax == "full":
        return [0] * len(vocabulary)
    if settings.clusters:
        return _classes_from_file(vocabulary, settings.clusters, encoding)

    def cluster() -> Ints:
        count = round(math.sqrt(len(vocabulary)))
        logger.info(f"Clustering {len(vocabulary):,} words into {count} classes.")
        numbered = map(vocabulary.encode, corpus.train.sentences(_SENTENCES_FOR_CLUSTERS))
        return brown_clusters(numbered, len(vocabulary), count)

    return cached_classes(corpus.train, vocabulary.symbols, cluster).tolist()


def _classes_from_file(vocabulary: Vocabulary, path: str, encoding: str) -> list[int]:
    clusters = {plain(word): bits for word, bits in read_clusters(path, encoding).items()}
    missing = sum(symbol not in clusters for symbol in vocabulary.symbols)
    if missing == len(vocabulary):
        raise RnngError(f"{path}: no training word is in this file. Cluster the training text.")
    if missing:
        logger.warning(f"{path}: lacks {missing:,} of the model's words; they share one new class.")
    numbers: dict[str | None, int] = {}
    return [numbers.setdefault(clusters.get(s), len(numbers)) for s in vocabulary.symbols]
