"""A span parser, which finds its one best tree exactly and so has no search to choose."""

from collections.abc import Iterator, Sequence

from rnng.lm.language_model import Prepared, Request, SentenceResult
from rnng.lm.trained import Trained
from rnng.measures.definitions import Needs
from rnng.models.bundle import Bundle
from rnng.models.span_parser import SpanParser
from rnng.search.hypotheses import Parse


class Chart(Trained):
    offers: frozenset[Needs] = frozenset()
    state_width = None

    def __init__(self, bundle: Bundle, parser: SpanParser) -> None:
        super().__init__(bundle)
        self._parser = parser

    def finish(self, batch: Sequence[Prepared], request: Request) -> Iterator[SentenceResult]:
        parses = self._parser.parse([one.sentence.words for one in batch])
        for one, (tree, score) in zip(batch, parses, strict=True):
            yield SentenceResult(one.sentence, [Parse(tree, score)])
