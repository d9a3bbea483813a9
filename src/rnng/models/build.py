"""From settings to a network: the one place where its parts are chosen.

The order in which parts are made decides the weights that a seed gives.
"""

from collections.abc import Sequence

from rnng.layers.softmax import WordSoftmax
from rnng.models.actions import new_action_head
from rnng.models.baselines import NGram, WordNetwork
from rnng.models.bracket_encoder import BracketEncoder
from rnng.models.buffers import OutputBuffer
from rnng.models.discriminative import Parser
from rnng.models.encoder import StateEncoder, new_lstm
from rnng.models.generator import Generator
from rnng.models.lexicon import Lexicon
from rnng.models.span_parser import SpanParser
from rnng.models.tagger import Tagger
from rnng.models.word_vectors import TiedVectors
from rnng.settings.schema import (
    GeneratorConfig,
    LearnsTrees,
    ModelConfig,
    NGramConfig,
    ParserConfig,
    SpanParserConfig,
    TreeTransformerConfig,
    WordLSTMConfig,
    WordTransformerConfig,
)
from rnng.transitions import make_system
from rnng.transitions.binary import Binary
from rnng.transitions.space import ActionSpace

Network = Generator | Parser | SpanParser | WordNetwork | NGram


def action_space(config: ModelConfig, labels: Sequence[str]) -> ActionSpace:
    """Of a model that builds trees. The unsupervised RNNG has no choice of system."""
    if not isinstance(config, LearnsTrees):
        return ActionSpace(Binary(), labels, not config.labelled)
    limits = config.transitions.model_dump(exclude={"kind"}, exclude_none=True)
    return ActionSpace(make_system(config.transitions.kind, **limits), labels, not config.labelled)


def new_network(config: ModelConfig, lexicon: Lexicon, tagger: Tagger | None) -> Network:
    match config:
        case NGramConfig():
            return NGram(config, lexicon)
        case WordLSTMConfig() | WordTransformerConfig():
            return WordNetwork(config, lexicon)
        case SpanParserConfig():
            return SpanParser(config, lexicon)
        case ParserConfig():
            tagging = tagger.best if config.tags and tagger else None
            return Parser(config, lexicon, action_space(config, lexicon.labels), tagging)
        case _:
            return _new_generator(config, lexicon)


def _new_generator(config: GeneratorConfig, lexicon: Lexicon) -> Generator:
    space, vocabulary = action_space(config, lexicon.labels), lexicon.vocabulary()
    encoder = _new_encoder(config, space)
    action_head = new_action_head(config.width, space)
    word_head = WordSoftmax(list(lexicon.words.values()), lexicon.class_sizes, config.width)
    word_vectors = TiedVectors(vocabulary, word_head)
    return Generator(vocabulary, encoder, action_head, word_vectors, word_head, config.word_dropout)


def _new_encoder(config: GeneratorConfig, space: ActionSpace) -> StateEncoder | BracketEncoder:
    if isinstance(config, TreeTransformerConfig):
        return BracketEncoder(config, space)
    if config.design.buffer:
        return StateEncoder(config, space, lambda: OutputBuffer(new_lstm(config, config.width)))
    return StateEncoder(config, space)
