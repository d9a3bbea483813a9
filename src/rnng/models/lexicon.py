"""Everything that a model numbers: the content of `vocabulary.json`."""

from typing import Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from rnng.models.config import Frozen
from rnng.text.unknown import UNKNOWN


class Lexicon(Frozen):
    words: dict[str, NonNegativeInt]  # with their training counts, in the order of their numbers
    class_sizes: tuple[PositiveInt, ...]  # of the word softmax
    labels: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # none for a model with no tagger
    tag_features: tuple[str, ...] = ()
    vector_words: tuple[str, ...] = ()  # those with a pretrained vector
    vector_width: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if UNKNOWN not in self.words or sum(self.class_sizes) != len(self.words):
            raise ValueError(f"the words must hold {UNKNOWN} and fill their classes")
        return self
