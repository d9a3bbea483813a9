"""A model's own segmenter, in the place of spaCy's tokenizer."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from spacy.tokens import Doc
from spacy.util import DummyTokenizer, get_words_and_spaces
from spacy.vocab import Vocab


@dataclass
class Segmenting(DummyTokenizer):
    """It finds the sentences too.

    It saves nothing, since the component puts it back when a pipeline is loaded.
    """

    vocab: Vocab
    segment: Callable[[str], list[list[str]]]

    def __call__(self, text: str) -> Doc:
        sentences = self.segment(text)
        words, spaces = get_words_and_spaces(list(chain(*sentences)), text)
        is_first = (n == 0 for sentence in sentences for n in range(len(sentence)))
        starts = [not word.isspace() and next(is_first) for word in words]
        if True in starts:  # white space before the first word belongs to its sentence
            starts[starts.index(True)], starts[0] = False, True
        return Doc(self.vocab, words=words, spaces=spaces, sent_starts=list(starts))
