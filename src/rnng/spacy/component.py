"""The pipeline component: it parses and scores spaCy's own sentences and tokens."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, Token

from rnng.choices import Task
from rnng.io.files import PathLike
from rnng.lm.language_model import SentenceResult
from rnng.lm.loading import open_model
from rnng.lm.reader import Reader
from rnng.measures.columns import nats_per
from rnng.messages import speaking
from rnng.spacy.attributes import register, words_of
from rnng.text.sentences import Sentence, from_words


class Component:
    def __init__(
        self,
        model: PathLike | None,
        device: str,
        backbone: PathLike | None,
        options: dict[str, Any],
    ) -> None:
        with speaking("python"):
            opened = open_model(model, device, backbone)
            task: Task = "parse" if "parse" in opened.abilities else "surprisal"
            self._reader = Reader.of(opened, task, options)
        register()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        supply = iter(docs)
        while batch := list(islice(supply, batch_size)):
            spans = [list(_sentences(doc)) for doc in batch]
            with speaking("python"):
                results = self._reader.read(map(self._as_sentence, some) for some in spans)
                for span, result in zip(chain.from_iterable(spans), results, strict=True):
                    _annotate(span, result)
            yield from batch

    def _as_sentence(self, span: Span) -> Sentence:
        words, limit = words_of(span), self._reader.options.max_tokens
        sentence = from_words([token.text for token in words], repr(span.text[:40]), limit)
        return sentence._replace(gaps=[_gap_before(token) for token in words])


def _gap_before(token: Token) -> str:
    """White space of any kind and length is read as one space, as it is in prose."""
    before = token.nbor(-1) if token.i else None
    return " " if before is None or before.is_space or before.whitespace_ else ""


def _sentences(doc: Doc) -> Iterable[Span]:
    return (doc if doc.has_annotation("SENT_START") else Sentencizer()(doc)).sents


def _annotate(sentence: Span, result: SentenceResult) -> None:
    """Only strings and numbers are stored, which is what `DocBin` can hold."""
    sentence._.rnng_tree = result.parses[0].tree.to_json() if result.parses else ""
    nats = () if result.surprisals is None else result.surprisals.tolist()
    for place, token in enumerate(words_of(sentence)):
        token._.surprisal = nats[place] / nats_per("bits") if nats else None
