"""Everything that a model numbers: the content of `vocabulary.json`."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from rnng.settings.schema import Frozen
from rnng.text.folding import Folds
from rnng.text.imported import Conventions, ImportedVocabulary
from rnng.text.imported_pieces import ImportedPieces
from rnng.text.segmenter import Segmenter
from rnng.text.subwords import Subwords
from rnng.text.unknown import UNKNOWN
from rnng.text.vocabulary import Vocabulary

Count = Annotated[int, Field(ge=0, lt=2**53)]


class EncoderParts(Frozen):
    """What builds a pretrained encoder, less its weights."""

    config: dict[str, Any]  # of `transformers`
    tokenizer: str  # as `tokenizers` writes it
    window: PositiveInt  # the most pieces that it reads at once
    blank: int | None = None  # a piece that is only a space, and is not read


class Lexicon(Frozen):
    words: dict[str, Count]  # with their training counts, in the order of their numbers
    class_sizes: tuple[PositiveInt, ...]  # of the word softmax
    labels: tuple[str, ...] = ()
    chains: tuple[tuple[str, ...], ...] = ()  # a span parser's classes
    tags: tuple[str, ...] = ()  # none for a model with no tagger
    tag_features: tuple[str, ...] = ()
    vector_words: tuple[str, ...] = ()  # those with a pretrained vector
    vector_width: NonNegativeInt = 0
    imported: Conventions | None = None  # of a model that came from rnng-pytorch
    subword_model: str = ""  # with one, the words are pieces of words
    imported_subword_model: str = ""  # the same, for a model that came from rnng-pytorch
    encoder: EncoderParts | None = None
    segmenter: Segmenter | None = None  # learnt from its treebank
    folds: Folds = ()
    parser: "Lexicon | None" = None  # that of a generator's own parser

    @property
    def categories(self) -> frozenset[str]:
        return frozenset([*self.labels, *self.tags])

    def vocabulary(self) -> Vocabulary:
        if self.subword_model:
            return Subwords(self.words, self.subword_model, self.folds)
        if self.imported_subword_model:
            return ImportedPieces(self.words, self.imported_subword_model)
        if self.imported is None:
            return Vocabulary(self.words, self.folds)
        return ImportedVocabulary(self.words, self.imported)

    @model_validator(mode="after")
    def _check(self) -> Self:
        unknown = UNKNOWN if self.imported is None else self.imported.last_resort
        is_open = self.subword_model or self.imported_subword_model or unknown in self.words
        if not is_open or sum(self.class_sizes) != len(self.words):
            raise ValueError(f"the words must hold {unknown} and fill their classes")
        return self
