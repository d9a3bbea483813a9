"""A network with all that belongs to it: settings, lexicon, and tagger or inference network."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from rnng.engine.tensors import take
from rnng.layers.crf import TreeCRF
from rnng.models.baselines import NGram, WordNetwork
from rnng.models.config import Config, ModelConfig
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.models.inference import InferenceNetwork
from rnng.models.lexicon import Lexicon
from rnng.models.protocols import Words
from rnng.models.tagger import Tagger
from rnng.text.vocabulary import Vocabulary
from rnng.transitions import make_system
from rnng.transitions.binary import Binary
from rnng.transitions.space import ActionSpace
from rnng.trees.tree import MAX_NESTING, NO_TAG, Leaf

Network = Generator | Parser | WordNetwork | NGram


def action_space(config: ModelConfig, labels: Sequence[str]) -> ActionSpace:
    caps = config.max_open, config.max_streak, config.max_unary or MAX_NESTING
    system = Binary() if config.design.latent else make_system(config.transitions, *caps)
    return ActionSpace(system, labels, not config.labelled)


class Bundle(nn.Module):
    def __init__(self, config: Config, lexicon: Lexicon) -> None:
        super().__init__()
        self.config, self.lexicon = config, lexicon
        self.tagger = Tagger(lexicon) if lexicon.tags else None
        self.network = self._build(config.model)
        self.inference = InferenceNetwork(config.model) if config.model.design.latent else None

    def _build(self, config: ModelConfig) -> Network:
        space = action_space(config, self.lexicon.labels)
        match config.arch:
            case "ngram":
                return NGram(self.lexicon)
            case "lstm" | "transformer-words":
                return WordNetwork(config, self.lexicon)
            case "discriminative":
                tagging = self.tagger.best if config.tags and self.tagger else None
                return Parser(config, self.lexicon, space, tagging)
            case _:
                return Generator(config, self.lexicon, space)

    def annotate(self, **facts: Any) -> None:
        """Set these fields of the configuration's `about`."""
        about = self.config.about.model_copy(update=facts)
        self.config = self.config.model_copy(update={"about": about})

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        if isinstance(self.network, NGram):  # its tables have no shape until they are filled
            own = {name.removeprefix("network."): t.clone() for name, t in tensors.items()}
            self.network.adopt(own)  # copies, since safetensors gives views of the file
        else:
            self.load_state_dict(tensors)

    @property
    def generator(self) -> Generator | None:
        """The network, if it is a model of words and trees together."""
        return self.network if isinstance(self.network, Generator) else None

    @property
    def tree_model(self) -> Generator | Parser | None:
        """The network, if it builds trees."""
        return self.network if isinstance(self.network, Generator | Parser) else None

    @property
    def word_model(self) -> WordNetwork | NGram | None:
        """The network, if it is a model of words alone."""
        return self.network if isinstance(self.network, WordNetwork | NGram) else None

    @property
    def vocabulary(self) -> Vocabulary:
        network = self.network
        return (network.tokens if isinstance(network, Parser) else network).vocabulary

    def unknown(self, words: Words) -> list[bool]:
        """Whether the model sees only the class of each word."""
        return self.vocabulary.unknown(words)

    def infer(self, sentences: Sequence[Words], scale: float = 1.0) -> TreeCRF:
        """An unsupervised RNNG's q(tree | words), read from the generator's word vectors."""
        assert self.inference is not None and isinstance(self.network, Generator)
        tokens = [token for words in sentences for token in self.vocabulary.encode(words)]
        vectors = take(self.network.words.vectors, tokens)
        return self.inference(vectors.split(list(map(len, sentences))), scale)

    def tag(self, sentences: Sequence[Words]) -> list[list[Leaf]]:
        if self.tagger is None:
            return [[Leaf(NO_TAG, word) for word in words] for words in sentences]
        return self.tagger.tag(sentences)
