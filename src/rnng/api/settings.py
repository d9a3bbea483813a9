"""The settings of `train`, for `help()` and editors. A test holds them to `settings/schema.py`."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from rnng import choices
from rnng.io.files import PathLike


class TrainingSettings(TypedDict, total=False):
    """Settings of the model and of its training. One that is left out has its default.

    `docs/training.md` says what each means. One that has no effect on the model draws a warning.
    """

    init: PathLike | None  # a model to fine-tune, whose shape and words are kept
    size: choices.Size | None
    arch: choices.Architecture | None
    transitions: choices.Transitions | Literal["left-corner"] | None
    unlabelled: bool | None
    width: int | None
    layers: int | None
    activation: Literal["relu", "tanh"] | None
    max_open: int | None
    max_streak: int | None
    max_unary: int | None

    # Words
    tokeniser: choices.Tokeniser | None
    vocabulary: choices.VocabularyKind | None
    min_count: int | None
    pieces: int | None
    softmax: choices.Softmax | None
    clusters: PathLike | None

    # Data
    input: choices.TrainingInput | None
    drop_traces: bool | None
    strip_lemmas: bool | None
    max_words: int | None

    # Optimisation
    epochs: int | None
    patience: int | None
    batch_size: int | None
    learning_rate: float | None
    warmup: float | None
    schedule: Literal["linear", "cosine"] | None
    clip: float | None
    seed: int | None
    precision: choices.Precision | None
    checkpoint_seconds: float | None

    # Regularisers
    dropout: float | None
    word_dropout: float | None
    recurrent_dropout: float | None
    weight_decay: float | None
    averaging: float | None
    spelling_rate: float | None

    # A parser's
    tags: bool | None
    vectors: PathLike | None
    encoder: PathLike | None
    encoder_layers: int | None
    freeze_encoder: bool | None
    encoder_rate: float | None

    # A guide's. With `init`, that RNNG is kept and only the guide is trained.
    language_model: PathLike | None
    guide_layers: Sequence[int] | None
    guide_width: int | None
    guide_dropout: float | None
    opening_weight: float | None
    phrase_weight: float | None
    span_weight: float | None

    # An unsupervised RNNG's
    supervised: bool | None
    inference_width: int | None
    inference_rate: float | None
    inference_epochs: float | None
    elbo_samples: int | None
    anneal_epochs: float | None

    # Other families'
    attention_bilstm: bool | None
    attention_heads: int | None
    feed_forward: int | None
    order: int | None

    # For the card
    name: str | None
    version: str | None
    licence: str | None
    credit: str | None
    notes: str | None
