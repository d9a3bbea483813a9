"""The pipeline component: it parses and scores spaCy's own sentences and tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from spacy.language import Language
from spacy.pipeline import Sentencizer, TrainablePipe
from spacy.tokens import Doc, Span, Token

from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.parsing import Annotator, Tokenised
from rnng.io.files import PathLike
from rnng.spacy.attributes import register, words_of
from rnng.spacy.tokenizer import Segmenting
from rnng.trees.tree import Tree


class Component:
    def __init__(
        self,
        model: PathLike | None,
        device: str,
        backbone: PathLike | None,
        options: dict[str, Any],
    ) -> None:
        self._annotator = Annotator(ModelSource(model, device, backbone), options)
        register()

    def lend_segmenter(self, nlp: Language) -> None:
        """A blank pipeline takes each Chinese character for a word. A trained one needs its own."""
        is_trained = any(isinstance(pipe, TrainablePipe) for _, pipe in nlp.components)
        if self._annotator.has_segmenter and not is_trained:
            nlp.tokenizer = Segmenting(nlp.vocab, self._annotator.segment)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        supply = iter(docs)
        while batch := list(islice(supply, batch_size)):
            spans = [list(_sentences(doc)) for doc in batch]
            results = self._annotator.read(map(_tokenised, some) for some in spans)
            for span, result in zip(chain.from_iterable(spans), results, strict=True):
                _annotate(span, *result)
            yield from batch


def _tokenised(sentence: Span) -> Tokenised:
    words = words_of(sentence)
    gaps = [_gap_before(token) for token in words]
    return Tokenised([token.text for token in words], gaps, repr(sentence.text[:40]))


def _gap_before(token: Token) -> str:
    """White space of any kind and length is read as one space, as it is in prose."""
    before = token.nbor(-1) if token.i else None
    return " " if before is None or before.is_space or before.whitespace_ else ""


def _sentences(doc: Doc) -> Iterable[Span]:
    return (doc if doc.has_annotation("SENT_START") else Sentencizer()(doc)).sents


def _annotate(sentence: Span, tree: Tree | None, surprisals: Sequence[float]) -> None:
    """Only strings and numbers are stored, which is what `DocBin` can hold."""
    sentence._.rnng_tree = tree.to_json() if tree else ""
    for place, token in enumerate(words_of(sentence)):
        token._.surprisal = surprisals[place] if surprisals else None
