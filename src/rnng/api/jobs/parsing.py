"""The trees of a text: as a stream, for one sentence, for another pipeline, or as a page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from rnng.api.jobs.inputs import Source
from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.outputs import Command, claimed, shared, warn_if_given
from rnng.api.jobs.resuming import journalled, note_model
from rnng.choices import Task, Unit
from rnng.dependencies.conllu import write_conllu
from rnng.errors import RnngError
from rnng.io.extensions import warn_if_misnamed
from rnng.io.files import PathLike
from rnng.io.progress import tracked
from rnng.io.saving import write_atomically
from rnng.lm.language_model import SentenceResult as SentenceResult
from rnng.lm.reader import Reader, log_failure
from rnng.measures.columns import nats_per
from rnng.reports.report import Report, make_report
from rnng.search.hypotheses import Parse
from rnng.tasks.dependencies import Converter, converter
from rnng.tasks.journal import Journal
from rnng.text.languages import tokenise
from rnng.text.prose import sentence_starts
from rnng.text.segmenter import Segmenter
from rnng.text.sentences import Sentence, from_words
from rnng.trees.tree import Tree


@dataclass
class Parsed:
    reader: Reader
    _source: Source
    _to_arcs: Converter
    _journal: Journal
    failures: int = 0  # so far

    def __iter__(self) -> Iterator[SentenceResult]:
        """One for every sentence, blank and refused ones too."""
        texts, total = self._source.sentences(self.reader)
        results = self._journal.read(self.reader, texts, [self.reader.finish])
        for (result,) in tracked(results, "working", total):
            self.failures += bool(log_failure(result).failure)
            yield result

    def conllu(self, scores: bool) -> Iterator[str]:
        """The dependencies of each parse. With `scores`, it has its rank and log probability."""
        for number, result in enumerate(self, 1):
            pairs = enumerate(pairwise(result.sentence.tokens), 1)
            joined = {place for place, (token, following) in pairs if token.end == following.start}
            for rank, (tree, log_prob) in enumerate(result.parses, 1):
                name = f"{number}-{rank}" if scores else number
                comments = {"log_prob": f"{log_prob:.4f}"} if scores else {}
                yield write_conllu(tree, self._to_arcs(tree), name, joined, comments)


@contextmanager
def parse(
    model: ModelSource,
    source: Source,
    options: Mapping[str, Any],
    *,
    count: int = 1,
    heads: PathLike | None = None,
    probabilities: bool = False,
    command: Command | None = None,
) -> Iterator[Parsed]:
    """Up to `count` trees of each sentence. `probabilities` asks for the sentence's own too."""
    inputs = [*source.paths, heads]
    with claimed(command, inputs), journalled(command, inputs) as journal:
        to_arcs = converter(heads, model.open().bundle)
        note_model(journal, model.open())
        with shared(command) as team:
            reader = Reader.of(model.open(), "parse", options, count, team)
            yield Parsed(reader if probabilities else reader.trees_only(), source, to_arcs, journal)


def parse_one(
    model: ModelSource, text: object, input: str | None, options: Mapping[str, Any], count: int
) -> list[Parse]:
    """Here a sentence with no tree is an error."""
    if count < 1:
        raise RnngError("The count must be 1 or more.")
    reader = Reader.of(model.open(), "parse", options, count).trees_only()
    splitter = reader.splitter(input or "lines")
    (checked,) = [text] if input else splitter.checked_values([text])
    result = reader.read_one(splitter.sentence(checked))
    if not result.parses:
        raise RnngError(result.failure or "The text is blank. Give a sentence.")
    return result.parses


@contextmanager
def report(
    model: ModelSource,
    source: Source,
    options: Mapping[str, Any],
    *,
    unit: Unit,
    out: PathLike | None = None,
    command: Command | None = None,
) -> Iterator[Report]:
    """The page that steps through each sentence's parse. `out` also saves it."""
    warn_if_misnamed(out, "HTML")
    with claimed(command, source.paths, [out]):
        reader = Reader.of(model.open(), "parse", options)
        if "surprisal" not in reader.model.abilities:
            warn_if_given(command, "unit", "on a parser, which gives no surprisal")
        texts = source.aligned(reader).texts if source.is_table else source.texts(reader)
        page = make_report(reader, texts, unit)
        yield page
        if out is not None:
            write_atomically(Path(out), page.html.encode())


class Tokenised(NamedTuple):
    """A sentence that another program has split."""

    words: list[str]
    gaps: list[str]  # before each word: a space, or nothing
    place: str  # how a message names it


class Annotator:
    """Gives whichever of trees and surprisals the model has."""

    def __init__(self, model: ModelSource, options: Mapping[str, Any]) -> None:
        task: Task = "parse" if "parse" in model.open().abilities else "surprisal"
        self._reader = Reader.of(model.open(), task, options)
        self.has_segmenter = isinstance(self._reader.model.tokeniser, Segmenter)

    def segment(self, text: str) -> list[list[str]]:
        """The words of each sentence of a running text."""
        return [self._cut(text[a:b]) for a, b in pairwise([*sentence_starts(text), len(text)])]

    def _cut(self, sentence: str) -> list[str]:
        """Its tokens, and any invisible characters between them, as spaCy keeps all of a text."""
        tokens = tokenise(sentence, self._reader.model.tokeniser)
        cuts = [0, *(place for token in tokens for place in (token.start, token.end)), None]
        return [part for a, b in pairwise(cuts) for part in sentence[a:b].split()]

    def read(
        self, texts: Iterable[Iterable[Tokenised]]
    ) -> Iterator[tuple[Tree | None, Sequence[float]]]:
        """Each sentence's best tree, and its words' surprisals in bits."""
        for result in self._reader.read(map(self._sentence, text) for text in texts):
            nats = [] if result.surprisals is None else result.surprisals[:-1].tolist()
            yield result.best_tree, [one / nats_per("bits") for one in nats]

    def _sentence(self, given: Tokenised) -> Sentence:
        sentence = from_words(given.words, given.place, self._reader.options.max_tokens)
        return sentence._replace(gaps=given.gaps)
