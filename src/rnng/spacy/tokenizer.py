"""A model's own segmenter, in the place of spaCy's tokenizer."""

from collections.abc import Callable
from dataclasses import dataclass

from spacy.tokens import Doc
from spacy.util import DummyTokenizer, get_words_and_spaces
from spacy.vocab import Vocab


@dataclass
class Segmenting(DummyTokenizer):
    """It saves nothing, since the component puts it back when a pipeline is loaded."""

    vocab: Vocab
    segment: Callable[[str], list[str]]

    def __call__(self, text: str) -> Doc:
        words, spaces = get_words_and_spaces(self.segment(text), text)
        return Doc(self.vocab, words=words, spaces=spaces)
