"""`surprisal` with several models, whose columns make one table."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rnng.api.jobs.inputs import Source
from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.resuming import note_model
from rnng.api.jobs.runs import Account, Asked, Measured
from rnng.api.jobs.several import Refusals, Several, check_taken, refusals, tell_of_idle, trying
from rnng.choices import Context
from rnng.io.claims import claim_files
from rnng.lm.reader import Reader
from rnng.measures.columns import Cells, Columns
from rnng.measures.definitions import MEASURES
from rnng.messages import option
from rnng.runtime.parallel import Team
from rnng.tables.alignment import Alignment
from rnng.tables.words import as_words, split_words
from rnng.tasks.columns import choose_columns
from rnng.tasks.journal import Journal
from rnng.tasks.side_by_side import Column, is_common, lay_out, word_cells
from rnng.tasks.surprisal import SurprisalRun
from rnng.text.doubts import SAMPLE, check_letters
from rnng.text.languages import Tokeniser, segments
from rnng.text.sentences import Sentence
from rnng.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_FILES = "states", "save_trees"  # which one model fills
_WISHES = "recheck", "candidates", *_FILES  # which, like the search's, may suit only some models
_PLACES = {"sentence_id": "sentence_id", "word_number": "token_id", "word": "token"}


class _Trial(NamedTuple):
    """What a model turned out to be, and to have no use for."""

    idle: Refusals  # options
    lacking: Refusals  # measures
    columns: Columns
    tokeniser: Tokeniser
    context: Context
    known: Vocabulary | None

    @property
    def precedence(self) -> tuple[bool, ...]:
        """The first model finds the sentences and the words, so it should see the most in them."""
        return segments(self.tokeniser), self.tokeniser != "spaces", self.known is not None


class _Input(NamedTuple):
    """It is read once, in the tokens of the first model."""

    sentences: Sequence[Sentence]
    alignment: Alignment | None
    cells: Callable[[SurprisalRun], Iterator[Cells]]  # any model's rows


@contextmanager
def side_by_side(
    models: Sequence[ModelSource],
    source: Source,
    asked: Asked,
    team: Team,
    journal: Journal,
    inputs: Sequence[object],
) -> Iterator[Measured]:
    with Several(models) as several:
        trials = {}
        for name in several.sources:
            trials[name] = _try(several, name, source, asked, team)
            note_model(journal, several.open(name), name)
        order = sorted(trials, key=lambda name: trials[name].precedence, reverse=True)
        check_taken([trials[name].idle for name in order])
        if "all" not in asked.measures:
            check_taken([trials[name].lacking for name in order])
        tell_of_idle({name: trial.idle for name, trial in trials.items()})
        parts = _share_out(asked, trials, order[0])
        files = [getattr(part, file) for part in parts.values() for file in _FILES]
        if team.is_rank_zero:  # the job has claimed only the names that it was given
            apart = [one for one in files if one not in (None, asked.states, asked.save_trees)]
            several.enter_context(claim_files(apart, inputs))
            journal.outputs += apart

        def start(name: str) -> SurprisalRun:
            run = parts[name].start(several.open(name), source, team, name)
            run.reader, run.journal = several.sharing(name, run.reader), journal
            return run

        waiting = [start(order[0])]  # a list, so that it can let go
        if source.is_table:
            given = _read_table(source, waiting[0].reader, asked, trials)
        else:
            given = _read_texts(source, waiting[0].reader, asked)
        for name in order[1:]:
            with trying(name):
                as_is = waiting[0].reader.options.as_is
                check_letters(given.sentences[:SAMPLE], trials[name].known, as_is)
        columns = {name: trial.columns for name, trial in trials.items()}
        columns[order[0]] = waiting[0].columns
        rechecked = [name for name, part in parts.items() if part.recheck]
        ends = asked.eos and source.is_table
        laid_out = lay_out(columns, asked.measures, rechecked, ends)
        if given.alignment is None:
            places = _PLACES | ({"start": "start", "end": "end"} if asked.offsets else {})
            laid_out = {name: Column(order[0], key) for name, key in places.items()} | laid_out
        accounts: dict[str, Account] = {}

        def cells(name: str) -> Generator[Cells, None, None]:
            run = waiting.pop() if waiting else start(name)
            try:
                with parts[name].saving(run):
                    yield from given.cells(run)
            finally:
                accounts[name] = Account.of(several.sources[name], run)
                several.finished(name)

        def so_far() -> dict[str, Account]:
            return {name: accounts[name] for name in trials if name in accounts}

        with closing(_joined({name: cells(name) for name in order}, laid_out)) as rows:
            yield Measured(list(laid_out), rows, given.alignment, asked.unit, so_far)


def _try(several: Several, name: str, source: Source, asked: Asked, team: Team) -> _Trial:
    model = several.open(name)
    wishes = {**asked.options, **{wish: getattr(asked, wish) for wish in _WISHES}}
    wishes = {wish: value for wish, value in wishes.items() if value is not None}
    given_trees = asked.trees is not None
    names = list(MEASURES) if "all" in asked.measures else asked.measures
    own = [n for n in names if not (n in MEASURES and is_common(MEASURES[n], given_trees))]
    plain = replace(asked, measures=[], language=None)

    def start(some: Mapping[str, Any]) -> SurprisalRun:
        return _without(plain, wishes.keys() - some.keys()).start(model, source, team)

    def choose(some: Mapping[str, Any]) -> Columns:
        return choose_columns(model, list(some), asked.unit, asked.spillover, None, False)

    with trying(name):
        idle, lacking = refusals(wishes, start), refusals(dict.fromkeys(own), choose)
        part = _without(plain, set(idle))
        part = _with_own_files(part, name, _FILES)
        part = replace(part, measures=[n for n in own if n not in lacking], trees=None)
        run = part.start(model, source, team)
        several.expect(name, run.reader)
    return _Trial(
        idle, lacking, run.columns, model.tokeniser, run.reader.options.context, model.known
    )


def _without(asked: Asked, wishes: set[str]) -> Asked:
    options = {name: value for name, value in asked.options.items() if name not in wishes}
    dropped: dict[str, Any] = dict.fromkeys(wishes.intersection(_WISHES))
    return replace(asked, options=options, **dropped)


def _with_own_files(asked: Asked, model: str, files: Sequence[str]) -> Asked:
    paths = {file: Path(path) for file in files if (path := getattr(asked, file))}
    named: dict[str, Any] = {f: path.with_stem(f"{path.stem}_{model}") for f, path in paths.items()}
    return replace(asked, **named)


def _share_out(asked: Asked, trials: Mapping[str, _Trial], first: str) -> dict[str, Asked]:
    """What is asked of each model. The first also gives the columns that are the same for all."""
    crowded = [f for f in _FILES if sum(f not in one.idle for one in trials.values()) > 1]
    parts = {}
    for name, trial in trials.items():
        part = _with_own_files(_without(asked, set(trial.idle)), name, crowded)
        if name == first:
            part = replace(part, measures=[n for n in asked.measures if n not in trial.lacking])
        else:
            own = [measure.name for measure in trial.columns.measures]
            part = replace(part, measures=own, language=None, trees=None)
        parts[name] = part
        for file in crowded:
            if path := getattr(part, file):
                logger.info(f"The {option(file)} of {name} go to {path}.")
    return parts


def _read_table(
    source: Source, first: Reader, asked: Asked, trials: Mapping[str, _Trial]
) -> _Input:
    """Each model has the tokens and the texts that it would have alone."""
    alignment = asked.align(source, first)

    @cache
    def for_model(tokeniser: Tokeniser, context: Context) -> Alignment:
        if (tokeniser, context) == (first.model.tokeniser, first.options.context):
            return alignment
        return alignment.for_model("spaces" if source.input == "tokens" else tokeniser, context)

    own = {}
    for name, trial in trials.items():
        with trying(name):
            own[name] = for_model(trial.tokeniser, trial.context)
    return _Input(alignment.sentences, alignment, lambda run: run.table_cells(own[run.name]))


def _read_texts(source: Source, first: Reader, asked: Asked) -> _Input:
    """With the context that was asked for, even if the first model reads each sentence alone."""
    options = first.options.but(context=asked.options.get("context") or first.options.context)
    reader = replace(first, request=replace(first.request, options=options))
    texts = [list(text) for text in source.texts(reader)]
    return _Input(list(chain(*texts)), None, partial(_of_texts, texts, first.model.tokeniser))


def _of_texts(
    texts: list[list[Sentence]], tokeniser: Tokeniser, run: SurprisalRun
) -> Iterator[Cells]:
    """In a script with no spaces, the words are those that the first model's segmenter finds."""
    words = texts if segments(tokeniser) else [list(map(as_words, text)) for text in texts]
    if (own := run.reader.model.tokeniser) != tokeniser:
        limit = run.reader.options.max_tokens
        texts = [[split_words(sentence, own, limit) for sentence in text] for text in words]
    return word_cells(run, words, texts)


def _joined(
    models: Mapping[str, Generator[Cells, None, None]], columns: Mapping[str, Column]
) -> Generator[list[Any], None, None]:
    """Each model runs to its end before the next starts. Rows come as the last gives its cells."""
    *earlier, last = models
    kept: dict[Column, list[Any]] = {one: [] for one in columns.values() if one.model != last}
    for model in earlier:
        own = [column for column in kept if column.model == model]
        for cells in models[model]:
            for column in own:
                kept[column].append(cells[column.key])
    with closing(models[last]) as rows:
        for n, cells in enumerate(rows):
            yield [kept[one][n] if one in kept else cells[one.key] for one in columns.values()]
