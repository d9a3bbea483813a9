"""A model's own segmenter, in the place of spaCy's tokenizer."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from spacy.tokens import Doc
from spacy.util import DummyTokenizer, get_words_and_spaces
from spacy.vocab import Vocab

from rnng.text.prose import sentence_starts


@dataclass
class Segmenting(DummyTokenizer):
    """It saves nothing, since the component puts it back when a pipeline is loaded."""

    vocab: Vocab
    segment: Callable[[str], list[str]]

    def __call__(self, text: str) -> Doc:
        sentences = (text[a:b] for a, b in pairwise([*sentence_starts(text), len(text)]))
        found = [word for sentence in sentences for word in self.segment(sentence)]
        words, spaces = get_words_and_spaces(found, text)
        return Doc(self.vocab, words=words, spaces=spaces)
