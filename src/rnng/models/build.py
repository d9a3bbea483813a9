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
from rnng.settings.schema import Settings
from rnng.transitions import make_system
from rnng.transitions.binary import Binary
from rnng.transitions.space import ActionSpace

Network = Generator | Parser | SpanParser | WordNetwork | NGram


def action_space(settings: Settings, labels: Sequence[str]) -> ActionSpace:
    """Of a model that builds trees. The unsupervised RNNG has no choice of system."""
    if settings.design.latent:
        return ActionSpace(Binary(), labels, not settings.labelled)
    limits = settings.model_dump(include={"max_open", "max_streak", "max_unary"}, exclude_none=True)
    return ActionSpace(make_system(settings.transitions, **limits), labels, not settings.labelled)


def new_network(settings: Settings, lexicon: Lexicon, tagger: Tagger | None) -> Network:
    match settings.design.family:
        case "sequential":
            return (NGram if settings.arch == "ngram" else WordNetwork)(settings, lexicon)
        case "chart":
            return SpanParser(settings, lexicon)
        case "discriminative":
            tagging = tagger.best if settings.tags and tagger else None
            return Parser(settings, lexicon, action_space(settings, lexicon.labels), tagging)
        case "generative":
            return _new_generator(settings, lexicon)


def _new_generator(settings: Settings, lexicon: Lexicon) -> Generator:
    space, vocabulary = action_space(settings, lexicon.labels), lexicon.vocabulary()
    encoder = _new_encoder(settings, space)
    action_head = new_action_head(settings.width, space)
    word_head = WordSoftmax(list(lexicon.words.values()), lexicon.class_sizes, settings.width)
    return Generator(vocabulary, encoder, action_head, word_head, settings.word_dropout)


def _new_encoder(settings: Settings, space: ActionSpace) -> StateEncoder | BracketEncoder:
    if settings.design.transformer:
        return BracketEncoder(settings, space)
    if settings.design.buffer:
        return StateEncoder(
            settings, space, lambda: OutputBuffer(new_lstm(settings, settings.width))
        )
    return StateEncoder(settings, space)
