"""A network with all that belongs to it: its settings, its lexicon and its lesser networks."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from rnng.engine.tensors import take
from rnng.layers.crf import TreeCRF
from rnng.models.baselines import NGram, WordNetwork
from rnng.models.build import new_network
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.models.guide import Guide
from rnng.models.inference import InferenceNetwork
from rnng.models.lexicon import Lexicon
from rnng.models.pretrained import PretrainedEncoder
from rnng.models.protocols import Words
from rnng.models.span_parser import SpanParser
from rnng.models.tagger import Tagger
from rnng.settings.config import Config
from rnng.settings.schema import Settings
from rnng.text.languages import Tokeniser
from rnng.text.vocabulary import Vocabulary
from rnng.trees.tree import NO_TAG, Leaf


class Bundle(nn.Module):
    def __init__(self, config: Config, lexicon: Lexicon) -> None:
        super().__init__()
        self.config, self.lexicon = config, lexicon
        settings = config.settings
        self.tagger = Tagger(lexicon) if lexicon.tags and not lexicon.chains else None
        self.network = new_network(settings, lexicon, self.tagger)
        self.inference = InferenceNetwork(settings) if settings.design.latent else None
        self.guide: Guide | None = None
        if config.guide and self.generator:
            self.add_guide(config)
        if config.forecast and self.generator:
            self.generator.add_forecast(config.forecast.width)
        self.own_parser: Bundle | None = None
        if config.parser and lexicon.parser:
            self.own_parser = Bundle(config.parser, lexicon.parser)

    def add_guide(self, config: Config) -> Guide:
        """An untrained one. `config` is this generator's, with a guide."""
        assert config.guide and self.generator
        self.config = config
        self.guide = Guide(config.settings, config.guide.inputs, self.generator.space)
        return self.guide

    def add_parser(self, parser: "Bundle") -> None:
        """Keep a discriminative RNNG beside this generator, to propose trees and to parse."""
        self.own_parser = parser
        self.config = self.config.model_copy(update={"parser": parser.config})
        self.lexicon = self.lexicon.model_copy(update={"parser": parser.lexicon})

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def tokeniser(self) -> Tokeniser:
        name, segmenter = self.settings.tokeniser or "spaces", self.lexicon.segmenter
        return segmenter if segmenter and segmenter.language == name else name

    def annotate(self, **facts: Any) -> None:
        """Set these fields of the configuration's `about`."""
        about = self.config.about.model_copy(update=facts)
        self.config = self.config.model_copy(update={"about": about})

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        self.load_state_dict(tensors)

    @property
    def generator(self) -> Generator | None:
        """The network, if it is a model of words and trees together."""
        return self.network if isinstance(self.network, Generator) else None

    @property
    def parser(self) -> Parser | None:
        """The network, if it is a model of trees given the words."""
        return self.network if isinstance(self.network, Parser) else None

    @property
    def span_parser(self) -> SpanParser | None:
        """The network, if it parses by a chart."""
        return self.network if isinstance(self.network, SpanParser) else None

    @property
    def pretrained_encoder(self) -> PretrainedEncoder | None:
        return next((m for m in self.modules() if isinstance(m, PretrainedEncoder)), None)

    @property
    def ngram(self) -> NGram | None:
        """The network, if it is counted and not trained."""
        return self.network if isinstance(self.network, NGram) else None

    @property
    def tree_model(self) -> Generator | Parser | None:
        """The network, if it builds trees."""
        return self.generator or self.parser

    @property
    def word_model(self) -> WordNetwork | NGram | None:
        """The network, if it is a model of words alone."""
        return self.network if isinstance(self.network, WordNetwork | NGram) else None

    @property
    def vocabulary(self) -> Vocabulary:
        return self.network.vocabulary

    def unknown(self, words: Words) -> list[bool]:
        """Whether the model sees only the class of each word."""
        return self.vocabulary.unknown(words)

    def infer(self, sentences: Sequence[Words], scale: float = 1.0) -> TreeCRF:
        """An unsupervised RNNG's q(tree | words), read from the generator's word vectors."""
        assert self.inference and self.generator
        table = self.generator.token_table(sentences)
        vectors = take(table.vectors, [row for rows in table.sentences for row in rows])
        return self.inference(vectors.split(list(map(len, sentences))), scale)

    def tag(self, sentences: Sequence[Words]) -> list[list[Leaf]]:
        if self.tagger is None:
            return [[Leaf(NO_TAG, word) for word in words] for words in sentences]
        return self.tagger.tag(sentences)
