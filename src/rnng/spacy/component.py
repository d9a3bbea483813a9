"""The pipeline component: it parses and scores spaCy's own sentences and tokens."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from rnng.api.model import load
from rnng.choices import Task
from rnng.files import PathLike
from rnng.scoring.reader import Analysis
from rnng.scoring.surprisal import nats_per
from rnng.spacy.attributes import register, words_of
from rnng.text.sentences import from_words


class Component:
    def __init__(self, model: PathLike | None, device: str, options: dict[str, Any]) -> None:
        loaded = load(model, device=device)
        task: Task = (
            "parse" if "parse" in loaded._bundle.config.model.design.abilities else "surprisal"
        )
        self._analyser = loaded._analyser(task, options)
        register()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        supply, limit = iter(docs), self._analyser.options.max_tokens
        while batch := list(islice(supply, batch_size)):
            spans = [span for doc in batch for span in _sentences(doc)]
            sentences = (
                from_words([token.text for token in words_of(span)], repr(span.text[:40]), limit)
                for span in spans
            )
            for span, analysis in zip(spans, self._analyser.stream(sentences), strict=True):
                _annotate(span, analysis)
            yield from batch


def _sentences(doc: Doc) -> Iterable[Span]:
    return (doc if doc.has_annotation("SENT_START") else Sentencizer()(doc)).sents


def _annotate(sentence: Span, analysis: Analysis) -> None:
    """Only strings and numbers are stored, which is what `DocBin` can hold."""
    sentence._.rnng_tree = analysis.parses[0].tree.to_json() if analysis.parses else ""
    nats = () if analysis.surprisals is None else analysis.surprisals.tolist()
    for place, token in enumerate(words_of(sentence)):
        token._.surprisal = nats[place] / nats_per("bits") if nats else None
