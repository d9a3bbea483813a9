"""The typed settings of a model and of its training."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rnng.choices import (
    DESIGNS,
    Architecture,
    Design,
    Precision,
    Softmax,
    Tokeniser,
    TrainingInput,
    Transitions,
    VocabularyKind,
    by_usual_name,
)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelConfig(Frozen):
    arch: Architecture = "stack-only"
    transitions: Annotated[Transitions, BeforeValidator(by_usual_name)] = "top-down"
    unlabelled: bool = False
    softmax: Softmax = "classes"
    vocabulary: VocabularyKind = "words"
    pieces: int = Field(default=8000, ge=512, le=1_000_000)
    width: int = Field(default=256, ge=1, le=8192)
    layers: int = Field(default=2, ge=1, le=16)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    word_dropout: float = Field(default=0, ge=0, lt=1)
    recurrent_dropout: float = Field(default=0, ge=0, lt=1)
    activation: Literal["relu", "tanh"] = "relu"
    attention_bilstm: bool = False
    attention_heads: int = Field(default=4, ge=1)
    feed_forward: int | None = Field(default=None, ge=1, le=32768)  # None: four times the width
    inference_width: int | None = Field(default=None, ge=1, le=8192)  # None: the width
    max_open: int = Field(default=100, ge=1, le=200)
    max_streak: int = Field(default=20, ge=1)
    max_unary: int | None = Field(default=None, ge=1, le=200)  # None: as in the training trees
    min_count: int = Field(default=2, ge=1)
    order: int = Field(default=5, ge=1, le=10)
    tags: bool = False
    encoder: str | None = None
    freeze_encoder: bool = False
    tokeniser: Tokeniser | None = None  # None: the one that fits the training trees

    @property
    def design(self) -> Design:
        return DESIGNS[self.arch]

    @property
    def labelled(self) -> bool:
        return not (self.unlabelled or self.design.latent)


class TrainingConfig(Frozen):
    epochs: int = Field(default=10, ge=1)
    batch_size: int = Field(default=32, ge=1)
    learning_rate: float = Field(default=0.003, gt=0)
    warmup: float = Field(default=0.05, ge=0, le=1)
    schedule: Literal["linear", "cosine"] = "linear"
    weight_decay: float = Field(default=0.05, ge=0)
    averaging: float = Field(default=0, ge=0)  # in epochs
    spelling_rate: float = Field(default=0, ge=0)
    clip: float = Field(default=5.0, gt=0)
    seed: int = Field(default=1, ge=0, lt=2**63)
    precision: Precision = "float32"
    clusters: str | None = None
    vectors: str | None = None
    encoder_rate: float = Field(default=0.0002, gt=0)
    drop_traces: bool = False
    strip_lemmas: bool = False
    checkpoint_seconds: float = Field(default=120, ge=0)
    max_words: int | None = Field(default=None, ge=1)
    # The rest are for the unsupervised RNNG.
    input: TrainingInput = "trees"
    supervised: bool = False
    init: str | None = None
    elbo_samples: int = Field(default=8, ge=2, le=1000)
    anneal_epochs: float = Field(default=2, ge=0)
    inference_epochs: float | None = Field(default=None, gt=0)  # None: all of them
    inference_rate: float = Field(default=0.0003, gt=0)


class About(Frozen):
    """Where a model came from, for `rnng info` and its card."""

    name: str = ""
    version: str = ""
    licence: str = "not stated"
    credit: str = ""
    notes: str = ""
    data: tuple[str, ...] = ()
    trees: int = 0
    words: int = 0
    fingerprint: str = ""  # of the training and dev trees
    scores: dict[str, float] = {}


class Config(Frozen):
    """The content of `config.json`, less its format version."""

    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    about: About = About()


def explain(error: ValidationError) -> str:
    """The first fault, in one line."""
    fault: Mapping[str, Any] = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
