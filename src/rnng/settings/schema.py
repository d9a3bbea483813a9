"""Every setting of a model and of its training, under the name that users give it.

Beside its type and range, a setting is marked with when it applies (`needs.py`), and with how it
passes from a model to one that starts from it (`Passing`).

A default here is also what a saved model means if it is older than the setting, so it never
changes. To give new models another value, put that in `recipes.py`.
"""

import os
from collections.abc import Mapping
from enum import Enum
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from rnng import choices
from rnng.settings import needs


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Passing(Enum):
    """What `init` does with a setting of the model that it names. Unmarked ones start afresh."""

    SHAPE = "It is kept, as the weights depend on it."
    ADJUSTABLE = "It is kept, unless it is given."
    ORIGIN = "It tells how the weights were made, so it is kept only if they stay as they are."


SHAPE, ADJUSTABLE, ORIGIN = Passing


def _as_text(path: Any) -> Any:
    return os.fspath(path) if isinstance(path, os.PathLike) else path


Source = Annotated[str, BeforeValidator(_as_text)]  # a path, or a model's name or Hub id
System = Annotated[choices.Transitions, BeforeValidator(choices.by_usual_name)]
Share = Annotated[float, Field(ge=0, lt=1)]
Width = Annotated[int, Field(ge=1, le=8192)]
Limit = Annotated[int, Field(ge=1, le=200)]


class Settings(Frozen, use_attribute_docstrings=True):
    # The network
    arch: Annotated[choices.Architecture, SHAPE] = "stack-only"
    """The architecture."""
    init: Annotated[Source | None, needs.HAS_WEIGHTS] = None
    """A model to fine-tune. With `language_model`, the RNNG to keep as it is."""
    width: Annotated[Width, needs.NETWORK, SHAPE] = 256
    """The width of its vectors and states."""
    layers: Annotated[int, Field(ge=1, le=16), needs.LAYERED, SHAPE] = 2
    """The depth of each LSTM, or of the Transformer."""
    activation: Annotated[Literal["relu", "tanh"], needs.STACK_LSTMS, SHAPE] = "relu"
    """What is applied to a state's summary and to a composed phrase."""
    attention_bilstm: Annotated[bool, needs.GATED, SHAPE] = False
    """Let gated attention read a BiLSTM's outputs, in place of the children themselves."""
    attention_heads: Annotated[PositiveInt, needs.TRANSFORMER, SHAPE] = 4
    """The heads in each layer of a Transformer."""
    feed_forward: Annotated[int | None, Field(ge=1, le=32768), needs.TRANSFORMER, SHAPE] = None
    """A Transformer's inner width. By default, four times the width."""
    order: Annotated[int, Field(ge=1, le=10), needs.NGRAM, SHAPE] = 5
    """The n of an n-gram model."""

    # Trees
    transitions: Annotated[System, needs.ONLY_TREES, needs.ONLY_ORACLE, SHAPE] = "top-down"
    """The transition system."""
    unlabelled: Annotated[bool, needs.ONLY_TREES, needs.ORACLE, SHAPE] = False
    """Learn the brackets, and give every phrase one label."""
    max_open: Annotated[Limit, needs.TREES, needs.ONLY_ORACLE, needs.OPENS, ADJUSTABLE] = 100
    """The most phrases that are open at once."""
    max_streak: Annotated[
        PositiveInt, needs.TREES, needs.ONLY_ORACLE, needs.STREAKS, ADJUSTABLE
    ] = 20
    """The most phrases that are opened in a row."""
    max_unary: Annotated[
        Limit | None, needs.ONLY_TREES, needs.ONLY_ORACLE, needs.CHAINS, ADJUSTABLE
    ] = None
    """The longest unary chain. By default, that of the training trees."""

    # Words
    tokeniser: Annotated[choices.TokeniserName | None, ADJUSTABLE] = None
    """How raw text is split. By default, in the way that fits the training trees."""
    vocabulary: Annotated[choices.VocabularyKind, SHAPE] = "words"
    """Whole words, or pieces that spell any word."""
    min_count: Annotated[PositiveInt, needs.WORDS, SHAPE] = 2
    """Rarer words are unknown."""
    pieces: Annotated[int, Field(ge=512, le=1_000_000), needs.SUBWORDS, SHAPE] = 8000
    """The most subwords."""
    softmax: Annotated[choices.Softmax, needs.SOFTMAX, SHAPE] = "classes"
    """Over all words at once, or over classes and then over the words of one."""
    clusters: Annotated[
        Source | None, needs.ONLY_SOFTMAX, needs.CLASSES, needs.NEW_WORDS, ORIGIN
    ] = None
    """A file of Brown clusters. By default they are computed from the training trees."""

    # Data
    input: choices.TrainingInput = "trees"
    """What the training and dev files hold."""
    drop_traces: Annotated[bool, needs.TREEBANK] = False
    """Drop leaves that start with * or are 0."""
    strip_lemmas: Annotated[bool, needs.TREEBANK] = False
    """Cut leaves of the form word-lemma."""
    max_words: PositiveInt | None = None
    """Longer sentences are counted and left out."""

    # Optimisation
    epochs: Annotated[PositiveInt, needs.NETWORK] = 10
    """The most passes over the training data."""
    patience: Annotated[PositiveInt | None, needs.NETWORK] = None
    """Stop after this many epochs with no lower dev loss."""
    batch_size: Annotated[PositiveInt, needs.NETWORK] = 32
    """The sentences in a batch."""
    optimiser: Annotated[Literal["adamw", "muon"], needs.NETWORK] = "adamw"
    """With muon, the matrices between hidden layers take orthogonal steps, and the rest AdamW's."""
    learning_rate: Annotated[PositiveFloat, needs.NETWORK] = 0.003
    """The rate, at its highest."""
    warmup: Annotated[float, Field(ge=0, le=1), needs.NETWORK] = 0.05
    """The share of the steps over which the rate rises."""
    schedule: Annotated[Literal["linear", "cosine"], needs.NETWORK] = "linear"
    """How the rate then falls to 0."""
    clip: Annotated[PositiveFloat, needs.NETWORK] = 5.0
    """The greatest norm of the gradient."""
    seed: Annotated[int, Field(ge=0, lt=2**63), needs.NETWORK] = 1
    """Decides the first weights, the batches and the dropout."""
    precision: Annotated[choices.Precision, needs.NETWORK] = "float32"
    """With bfloat16, training is in mixed precision."""
    checkpoint_seconds: Annotated[NonNegativeFloat, needs.NETWORK] = 120.0
    """The time between checkpoints."""

    # Regularisers
    dropout: Annotated[Share, needs.NETWORK, ADJUSTABLE] = 0.3
    """The share of units that are dropped."""
    word_dropout: Annotated[Share, needs.LAYERED, ADJUSTABLE] = 0.0
    """The share of word vectors that are dropped for a whole batch."""
    recurrent_dropout: Annotated[Share, needs.LAYERED, needs.RECURRENT, ADJUSTABLE] = 0.0
    """The share of the LSTMs' recurrent weights that are dropped for a whole batch."""
    weight_decay: Annotated[NonNegativeFloat, needs.NETWORK] = 0.05
    """The decay of the matrices."""
    averaging: Annotated[NonNegativeFloat, needs.NETWORK] = 0.0
    """Score and save a moving average of the weights, over about this many epochs."""
    spelling_rate: Annotated[NonNegativeFloat, needs.ONLY_SOFTMAX, ORIGIN] = 0.0
    """The learning rate of what words share by their stem, ending, shape or softmax class."""

    # A parser's inputs
    tags: Annotated[bool, needs.DISCRIMINATIVE, SHAPE] = False
    """Read part-of-speech tags too."""
    vectors: Annotated[Source | None, needs.DISCRIMINATIVE, SHAPE] = None
    """A word2vec or GloVe text file, whose vectors stay frozen."""
    encoder: Annotated[Source | None, needs.PARSER, SHAPE] = None
    """A pretrained encoder to read with: a Hub id or a folder."""
    encoder_layers: Annotated[PositiveInt | None, needs.ENCODER, SHAPE] = None
    """Keep only so many of its lowest layers."""
    freeze_encoder: Annotated[bool, needs.ENCODER, ADJUSTABLE] = False
    """Do not fine-tune the encoder."""
    encoder_rate: Annotated[PositiveFloat, needs.ENCODER, needs.UNFROZEN] = 0.0002
    """The encoder's learning rate."""

    # The unsupervised RNNG
    supervised: Annotated[bool, needs.URNNG] = False
    """Learn from binarised trees, and not by the evidence lower bound."""
    inference_width: Annotated[Width | None, needs.URNNG, SHAPE] = None
    """The width of the inference network's LSTM. By default, the width."""
    inference_rate: Annotated[PositiveFloat, needs.URNNG] = 0.0003
    """The inference network's learning rate."""
    inference_epochs: Annotated[PositiveFloat | None, needs.URNNG, needs.ELBO] = None
    """After these the inference network is frozen."""
    elbo_samples: Annotated[int, Field(ge=2, le=1000), needs.URNNG, needs.ELBO] = 8
    """The trees that are drawn for each sentence."""
    anneal_epochs: Annotated[NonNegativeFloat, needs.URNNG, needs.ELBO] = 2.0
    """The weight of the actions and of the entropy rises from 0 to 1 over these."""

    # Its default search
    threshold: Annotated[float, Field(gt=2), needs.BEAM, ADJUSTABLE] = choices.THRESHOLD
    """Its default beam drops hypotheses so many nats below the rest. A sharp model needs fewer."""
    go_back: Annotated[NonNegativeInt, needs.BEAM, ADJUSTABLE] = choices.GO_BACK
    """The words that its default beam searches again at a garden path."""
    forecast: Annotated[bool, needs.GENERATOR, needs.UNSIZED, needs.HAS_CLASSES] = False
    """End by teaching a forecast, which is kept if it makes the search quicker and no worse."""

    # A guide
    language_model: Annotated[Source | None, needs.GUIDABLE, needs.OPENS_PHRASES, SHAPE] = None
    """A frozen causal language model that guides the RNNG: a Hub id or a folder."""
    guide_layers: Annotated[
        tuple[NonNegativeInt, ...] | None, Field(min_length=1), needs.GUIDE, SHAPE
    ] = None
    """Its layers that the guide reads. By default, those a third and two thirds of the way up."""
    guide_width: Annotated[int, Field(ge=2, le=8192), needs.GUIDE, SHAPE] = 256
    """The width of the guide."""
    guide_dropout: Annotated[Share, needs.GUIDE, ADJUSTABLE] = 0.2
    """The share of the guide's units that are dropped."""
    opening_weight: Annotated[NonNegativeFloat, needs.GUIDE, needs.TOP_DOWN, ADJUSTABLE] = 0.25
    """What the guide's score of an opening counts for in a top-down search."""
    phrase_weight: Annotated[NonNegativeFloat, needs.GUIDE, ADJUSTABLE] = 0.3
    """What its score of the phrase that a finished child belongs to counts for."""
    span_weight: Annotated[NonNegativeFloat, needs.GUIDE, ADJUSTABLE] = 0.05
    """What its score of a span counts for."""

    @property
    def design(self) -> choices.Design:
        return choices.DESIGNS[self.arch]

    @property
    def labelled(self) -> bool:
        return not (self.design.latent or self.unlabelled)

    def unmet_need(self, name: str) -> needs.Need | None:
        """The first reason why this setting does not apply to the model, if there is one."""
        own = (mark for mark in marks(name) if isinstance(mark, needs.Need))
        return next((need for need in own if not need.is_met(getattr(self, need.other))), None)

    def applies(self, name: str) -> bool:
        return self.unmet_need(name) is None

    def in_use(self) -> dict[str, Any]:
        """The settings that apply to the model."""
        return {name: value for name, value in self if self.applies(name)}

    def pruned(self) -> Self:
        """With the defaults for those that do not apply."""
        return type(self)(**self.in_use())


def marks(name: str) -> list[Any]:
    return Settings.model_fields[name].metadata


class Card(Frozen, use_attribute_docstrings=True):
    """What users say of their model."""

    name: str = ""
    """The model's name. By default, that of its folder."""
    version: str = ""
    """The model's version."""
    licence: str = "not stated"
    """The licence of its weights."""
    credit: str = ""
    """Whose data it learnt from."""
    notes: str = ""
    """More text for its card, in Markdown."""


class Given(Card, Settings):
    """All that users can give, as options, as keywords or in a TOML file."""

    size: choices.Size | None = None
    """A preset of the layers, the width and the dropout. By default, base."""


def explain(error: ValidationError) -> str:
    """The first fault, in one line."""
    fault: Mapping[str, Any] = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
