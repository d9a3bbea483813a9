"""The typed settings of a model and of its training.

Each family of models has only the settings that mean something to it. `flat.py` turns these into
the flat names of options and TOML files, and back.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, model_validator

from rnng.choices import DESIGNS, Architecture, Design, Precision, Tokeniser, TrainingInput


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _is_none(value: Any) -> bool:
    """For fields that are not saved when they are empty, so that earlier releases read the file."""
    return value is None


# Sections. Where there are several kinds, each brings its own settings.


class WholeWords(Frozen):
    kind: Literal["words"] = "words"
    min_count: int = Field(default=2, ge=1)


class WordPieces(Frozen):
    kind: Literal["subwords"] = "subwords"
    pieces: int = Field(default=8000, ge=512, le=1_000_000)


class FullSoftmax(Frozen):
    kind: Literal["full"] = "full"


class ClassSoftmax(Frozen):
    kind: Literal["classes"] = "classes"
    clusters: str | None = None  # None: computed from the training trees


_MaxOpen = Annotated[int, Field(ge=1, le=200)]
_MaxUnary = Annotated[int | None, Field(ge=1, le=200)]  # None: as in the training trees


class TopDownLimits(Frozen):
    kind: Literal["top-down"] = "top-down"
    max_open: _MaxOpen = 100
    max_streak: int = Field(default=20, ge=1)


class InOrderLimits(Frozen):
    kind: Literal["in-order"] = "in-order"
    max_open: _MaxOpen = 100
    max_unary: _MaxUnary = None


class BottomUpLimits(Frozen):
    kind: Literal["bottom-up"] = "bottom-up"
    max_unary: _MaxUnary = None


class EncoderConfig(Frozen):
    """A parser's pretrained encoder."""

    source: str  # a Hub id or a folder
    encoder_layers: int | None = Field(default=None, ge=1)  # the lowest so many; None: all
    freeze_encoder: bool = False
    encoder_rate: float = Field(default=0.0002, gt=0)

    @model_validator(mode="after")
    def _check_rate(self) -> Self:
        if self.freeze_encoder and "encoder_rate" in self.model_dump(exclude_defaults=True):
            raise ValueError(
                "A frozen encoder does not learn. Drop encoder_rate or --freeze-encoder."
            )
        return self


class Elbo(Frozen):
    """Training on the evidence lower bound."""

    elbo_samples: int = Field(default=8, ge=2, le=1000)
    anneal_epochs: float = Field(default=2, ge=0)
    inference_epochs: float | None = Field(default=None, gt=0)  # None: all of them


# What several families share.


class Family(Frozen):
    arch: Architecture
    tokeniser: Tokeniser | None = None  # None: the one that fits the training trees
    vocabulary: WholeWords | WordPieces = Field(default_factory=WholeWords)

    @property
    def design(self) -> Design:
        return DESIGNS[self.arch]

    @property
    def labelled(self) -> bool:
        return not self.design.latent


class Neural(Family):
    width: int = Field(default=256, ge=1, le=8192)
    layers: int = Field(default=2, ge=1, le=16)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    word_dropout: float = Field(default=0, ge=0, lt=1)
    init: str | None = Field(default=None, exclude_if=_is_none)  # the model that is fine-tuned


class Recurrent(Neural):
    recurrent_dropout: float = Field(default=0, ge=0, lt=1)


class StackLSTMs(Recurrent):
    activation: Literal["relu", "tanh"] = "relu"


class SelfAttending(Neural):
    attention_heads: int = Field(default=4, ge=1)
    feed_forward: int | None = Field(default=None, ge=1, le=32768)  # None: four times the width

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.attention_heads:
            raise ValueError("The width must be a multiple of attention_heads.")
        return self


class PredictsWords(Neural):
    softmax: ClassSoftmax | FullSoftmax = Field(default_factory=ClassSoftmax)
    spelling_rate: float = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check_clusters(self) -> Self:
        given = self.softmax.kind == "classes" and self.softmax.clusters
        if given and self.vocabulary.kind == "subwords":
            raise ValueError("--clusters are of whole words. Use --vocabulary words.")
        return self


class LearnsTrees(Neural):
    transitions: TopDownLimits | InOrderLimits | BottomUpLimits = Field(
        default_factory=TopDownLimits
    )
    unlabelled: bool = False

    @property
    def labelled(self) -> bool:
        return not self.unlabelled

    @model_validator(mode="after")
    def _check_stack(self) -> Self:
        if self.transitions.kind == "bottom-up" and not self.design.stack:
            raise ValueError("--transitions bottom-up chooses from the stack. Use another --arch.")
        return self


# The families.


class RNNGConfig(LearnsTrees, PredictsWords, StackLSTMs):
    arch: Literal["stack-only", "full", "no-history", "no-buffer", "no-stack"] = "stack-only"


class GatedAttentionConfig(LearnsTrees, PredictsWords, StackLSTMs):
    arch: Literal["gated-attention"] = "gated-attention"
    attention_bilstm: bool = False


class ParserConfig(LearnsTrees, StackLSTMs):
    arch: Literal["discriminative"] = "discriminative"
    vocabulary: WholeWords = Field(default_factory=WholeWords)
    tags: bool = False
    vectors: str | None = None
    encoder: EncoderConfig | None = None


class SpanParserConfig(Neural):
    arch: Literal["span"] = "span"
    vocabulary: WholeWords = Field(default_factory=WholeWords)
    encoder: EncoderConfig


class UnsupervisedConfig(PredictsWords, StackLSTMs):
    arch: Literal["urnng"] = "urnng"
    vocabulary: WholeWords = Field(default_factory=WholeWords)
    inference_width: int | None = Field(default=None, ge=1, le=8192)  # None: the width
    inference_rate: float = Field(default=0.0003, gt=0)
    elbo: Elbo | None = Field(default_factory=Elbo)  # None: it is taught binarised trees


class TreeTransformerConfig(LearnsTrees, PredictsWords, SelfAttending):
    arch: Literal["transformer-grammar", "transformer-trees"] = "transformer-grammar"
    transitions: TopDownLimits = Field(default_factory=TopDownLimits)


class WordTransformerConfig(PredictsWords, SelfAttending):
    arch: Literal["transformer-words"] = "transformer-words"


class WordLSTMConfig(PredictsWords, Recurrent):
    arch: Literal["lstm"] = "lstm"


class NGramConfig(Family):
    arch: Literal["ngram"] = "ngram"
    order: int = Field(default=5, ge=1, le=10)


GeneratorConfig = RNNGConfig | GatedAttentionConfig | UnsupervisedConfig | TreeTransformerConfig
SequentialConfig = WordTransformerConfig | WordLSTMConfig | NGramConfig
ModelConfig = GeneratorConfig | ParserConfig | SpanParserConfig | SequentialConfig


class TrainingConfig(Frozen):
    """How the data are read, and how any network is optimised."""

    input: TrainingInput = "trees"
    drop_traces: bool = False
    strip_lemmas: bool = False
    max_words: int | None = Field(default=None, ge=1)
    epochs: int = Field(default=10, ge=1)
    patience: int | None = Field(default=None, ge=1, exclude_if=_is_none)  # in epochs
    batch_size: int = Field(default=32, ge=1)
    learning_rate: float = Field(default=0.003, gt=0)
    warmup: float = Field(default=0.05, ge=0, le=1)
    schedule: Literal["linear", "cosine"] = "linear"
    weight_decay: float = Field(default=0.05, ge=0)
    averaging: float = Field(default=0, ge=0)  # in epochs
    clip: float = Field(default=5.0, gt=0)
    seed: int = Field(default=1, ge=0, lt=2**63)
    precision: Precision = "float32"
    checkpoint_seconds: float = Field(default=120, ge=0)


class Parent(Frozen):
    """The model that another was fine-tuned from, as its card had it."""

    name: str
    version: str | None
    licence: str
    credit: str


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
    epoch: int = 0  # after which these weights were saved
    scores: dict[str, float] = {}
    parent: Parent | None = Field(default=None, exclude_if=_is_none)


class BackboneConfig(Frozen):
    """The frozen language model that an RNNG stands on. Its weights are never saved here."""

    name: str  # its Hub id, or its folder
    revision: str | None = Field(default=None, pattern="^[0-9a-f]{40}$")  # the Hub's commit
    fingerprint: str  # of its weights and tokeniser, by which a folder is checked


class GuideConfig(Frozen):
    """The network by which a backbone steers an RNNG's search. See `guide.py`."""

    language_model: str  # as it was given; `BackboneConfig` pins it
    init: str | None = None  # the RNNG
    # Of the backbone. None: those a third and two thirds of the way up.
    guide_layers: tuple[NonNegativeInt, ...] | None = Field(default=None, min_length=1)
    inputs: int = Field(default=1, ge=1)  # no setting: the widths of those layers together
    guide_width: int = Field(default=256, ge=2, le=8192)
    guide_dropout: float = Field(default=0.2, ge=0, lt=1)
    # What each of its answers counts for, beside the RNNG's log probability.
    opening_weight: float = Field(default=0.25, ge=0)
    phrase_weight: float = Field(default=0.3, ge=0)
    span_weight: float = Field(default=0.05, ge=0)


class ForecastConfig(Frozen):
    """The network by which a search sees the next word coming. See `forecast.py`."""

    width: int = Field(default=128, ge=1, le=8192)


class Config(Frozen):
    """The content of `config.json`, less its format version."""

    model: ModelConfig = Field(default_factory=RNNGConfig, discriminator="arch")
    training: TrainingConfig = Field(default_factory=TrainingConfig)
    backbone: BackboneConfig | None = None
    guide: GuideConfig | None = None
    forecast: ForecastConfig | None = None
    about: About = Field(default_factory=About)


def explain(error: ValidationError) -> str:
    """The first fault, in one line."""
    fault: Mapping[str, Any] = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
