"""The values that a run takes for the settings that it is not given."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rnng.choices import Size
from rnng.settings.schema import Settings

Values = Mapping[str, Any]

FINE_TUNING_RATE = 0.001  # chosen by experiments/fine_tuning.py
_LARGE_CORPUS = 2_000_000  # words
_FEWEST_BATCHES, _FEWEST_UPDATES = 16, 640  # in an epoch and in the schedule


class CorpusSize(NamedTuple):
    sentences: int
    words: int
    has_dev: bool


class Run(NamedTuple):
    """What a recipe may go by."""

    settings: Settings  # those given, over those of the earlier recipes
    given: Values
    size: Size
    corpus: CorpusSize | None  # None until it is read, so it cannot decide how it is read


class Recipe(NamedTuple):
    suits: Callable[[Run], object]
    values: Values | Callable[[Run], Values]


_TINY = {"layers": 1, "width": 32, "dropout": 0.1, "learning_rate": 0.01, "softmax": "full"}
_SIZES: dict[Size, Values] = {
    "tiny": _TINY,
    "small": {"layers": 2, "width": 128, "dropout": 0.2},
    "base": {"layers": 2, "width": 256, "dropout": 0.3},
}
_PARSER_SIZES: dict[Size, Values] = {
    "tiny": _TINY,
    "small": {"layers": 2, "width": 64, "dropout": 0.2},
    "base": {"layers": 2, "width": 128, "dropout": 0.2},
}
_TRANSFORMER_SIZES: dict[Size, Values] = {
    "tiny": _TINY | {"layers": 2, "attention_heads": 2},
    "small": {"layers": 3, "width": 128, "dropout": 0.1, "learning_rate": 0.003},
    "base": {"layers": 4, "width": 256, "dropout": 0.1, "learning_rate": 0.001},
}


def _of_its_size(run: Run) -> Values:
    if run.settings.design.transformer:
        return _TRANSFORMER_SIZES[run.size]
    return (_PARSER_SIZES if run.settings.arch == "discriminative" else _SIZES)[run.size]


def _is_new_lstm(run: Run) -> bool:
    """A supervised RNNG or an LSTM that is no toy, and whose weights all start at random."""
    settings = run.settings
    other_kind = settings.arch in ("ngram", "urnng", "span") or settings.design.transformer
    pretrained = settings.init or settings.language_model or settings.encoder
    return not (other_kind or pretrained or run.size == "tiny")


def _spells_words(run: Run) -> bool:
    """A language model, as an unknown word would get the probability of its whole class."""
    design = run.settings.design
    if design.latent or design.family in ("discriminative", "chart"):  # these bracket whole words
        return False
    if run.given.keys() & {"clusters", "min_count"}:  # which are settings of whole words
        return False
    return run.size != "tiny" or "pieces" in run.given


def _is_lstm_on_large_corpus(run: Run) -> bool:
    is_large = run.corpus is not None and run.corpus.words >= _LARGE_CORPUS
    return is_large and run.settings.applies("recurrent_dropout")


def _by_elbo(run: Run) -> bool:
    return run.settings.design.latent and not run.settings.supervised


def _smaller_batches(run: Run) -> Values:
    assert run.corpus
    most = max(1, run.corpus.sentences // _FEWEST_BATCHES)
    return {"batch_size": min(run.settings.batch_size, most)}


def _for_large_corpus(run: Run) -> Values:
    """So much text is seldom seen twice, and regularisers would only slow the learning.

    The batch size that wastes no text grows as the root of the corpus (Zhang et al., 2025).
    """
    assert run.corpus
    doublings = int(math.log(run.corpus.words / _LARGE_CORPUS, 4))
    return {
        "epochs": 2,
        "batch_size": min(128 * 2**doublings, 512),
        "patience": None,
        "optimiser": "muon",
        "dropout": 0.0,
        "word_dropout": 0.0,
        "recurrent_dropout": 0.0,
        "weight_decay": 0.05,
        "averaging": 0.0,
        "min_count": 10,
    }


def _more_epochs(run: Run) -> Values:
    assert run.corpus
    batches = max(math.ceil(run.corpus.sentences / run.settings.batch_size), _FEWEST_BATCHES)
    return {"epochs": max(run.settings.epochs, _FEWEST_UPDATES // batches)}


RECIPES = {
    "size": Recipe(lambda run: run.settings.arch != "span", _of_its_size),
    "open vocabulary": Recipe(_spells_words, {"vocabulary": "subwords"}),
    # As in the released code of Kuncoro et al. (2017).
    "gated attention": Recipe(
        lambda run: run.settings.design.attention, {"attention_bilstm": True}
    ),
    "Transformer": Recipe(lambda run: run.settings.design.transformer, {"schedule": "cosine"}),
    "span parser": Recipe(
        lambda run: run.settings.arch == "span",
        {
            "dropout": 0.1,
            "epochs": 3,
            "learning_rate": 0.001,
            "warmup": 0.08,
            "weight_decay": 0.01,
            "clip": 1.0,
        },
    ),
    "to convergence": Recipe(
        _is_new_lstm,
        {
            "epochs": 16,
            "batch_size": 64,
            "learning_rate": 0.005,
            "weight_decay": 0.2,
            "word_dropout": 0.12,
            "recurrent_dropout": 0.3,
            "spelling_rate": 0.001,
            "averaging": 0.5,
        },
    ),
    "early stopping": Recipe(
        lambda run: _is_new_lstm(run) and "epochs" not in run.given, {"patience": 2}
    ),
    "small treebank": Recipe(lambda run: _is_new_lstm(run) and run.corpus, _smaller_batches),
    # A longer schedule is safe only if a dev loss can end the run.
    "small treebank with dev": Recipe(
        lambda run: _is_new_lstm(run) and run.corpus and run.corpus.has_dev, _more_epochs
    ),
    "large corpus": Recipe(_is_lstm_on_large_corpus, _for_large_corpus),
    "forecast": Recipe(lambda run: run.settings.design.family == "generative", {"forecast": True}),
    "own clusters": Recipe(lambda run: run.settings.clusters, {"softmax": "classes"}),
    "fine-tuning": Recipe(
        lambda run: run.settings.init and not run.settings.language_model,
        {"learning_rate": FINE_TUNING_RATE},
    ),
    # Its charts grow as the cube of the length.
    "URNNG": Recipe(lambda run: run.settings.design.latent, {"max_words": 60}),
    "supervised URNNG": Recipe(lambda run: run.settings.supervised, {"inference_rate": 0.003}),
    "new URNNG": Recipe(
        lambda run: _by_elbo(run) and not run.settings.init,
        {"input": "lines", "inference_epochs": 2},
    ),
    "fine-tuned URNNG": Recipe(
        lambda run: _by_elbo(run) and run.settings.init,
        {"input": "lines", "anneal_epochs": 0, "learning_rate": 0.0005},
    ),
    "URNNG on raw text": Recipe(
        lambda run: run.settings.design.latent and run.settings.input == "lines",
        {"tokeniser": "english"},
    ),
}


def with_recipes(given: Values, size: Size | None, corpus: CorpusSize | None = None) -> Settings:
    """The given settings, over those of each recipe that suits them. A later recipe wins."""
    chosen: dict[str, Any] = {}
    settings = Settings(**given)
    for suits, values in RECIPES.values():
        run = Run(settings, given, size or "base", corpus)
        if suits(run):
            chosen |= values(run) if callable(values) else values
            settings = Settings(**{**chosen, **given})
    return settings
