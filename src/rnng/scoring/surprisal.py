"""Per-word measures, in the units and the rows that users asked for."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rnng.arrays import Floats
from rnng.choices import Tokeniser, Unit
from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.messages import get_logger
from rnng.metrics.stability import Stability
from rnng.progress import progress_bar
from rnng.saving import check_writable, write_atomically
from rnng.scoring import measures as declared
from rnng.scoring.language_model import SentenceResult, Text
from rnng.scoring.measures import Measure
from rnng.scoring.measuring import choose
from rnng.scoring.reader import Reader, log_failure
from rnng.tables.alignment import Alignment, align
from rnng.tables.table import Table
from rnng.text.sentences import Sentence

logger = get_logger(__name__)

END_OF_SENTENCE = "</s>"
_RECHECKED = [replace(declared.surprisal, name=n) for n in ("wide_surprisal", "surprisal_shift")]
_STATE = declared.unlisted("state", "nothing", lambda model: model.state())

Values = dict[str, Any]
Rows = Iterator[list[Any]]


def nats_per(unit: Unit) -> float:
    if unit not in ("bits", "nats"):
        raise RnngError(f"Unknown unit {unit!r}. Choose bits or nats.")
    return math.log(2) if unit == "bits" else 1.0


class SurprisalRun:
    """One call of `of_texts` or `of_table`. It keeps count of what users are told at the end."""

    def __init__(
        self,
        reader: Reader,
        *,
        unit: Unit = "bits",
        measures: str | Iterable[str] = (),
        recheck: int | None = None,
        states: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        model = reader.model
        self.unit, self._nats_per_unit = unit, nats_per(unit)
        chosen = choose(measures, model.offers, model.kind)
        if recheck is not None and (reader.options.search is None or recheck < 2):
            raise RnngError("--recheck widens a generator's search, by a factor of 2 or more.")
        if states is not None:
            if model.state_width is None or Path(states).suffix != ".npy":
                raise RnngError(
                    "--states needs a neural language model, and a file name ending in .npy."
                )
            check_writable(states)

        self._reader = reader.taking(chosen if states is None else [*chosen, _STATE])
        self._wide = reader.widened(recheck) if recheck else None
        self._columns = [*chosen, *_RECHECKED] if recheck else chosen
        self._states_file = states if reader.team.is_rank_zero else None  # all compute, one writes
        self._progress = progress
        self._states: list[Floats | None] = []
        self.stability = Stability()
        self.tokens = self.unknown = self.failures = 0

    def of_texts(self, texts: Iterable[Text], eos: bool, offsets: bool) -> tuple[list[str], Rows]:
        """A header, and a row for each token. A blank sentence has none."""
        header = ["sentence_id", "token_id", "token", "surprisal"]
        if offsets:
            header += ["start", "end"]
        header += [measure.name for measure in self._columns[1:]]
        return header, ([row[name] for name in header] for row in self._token_rows(texts, eos))

    def of_table(
        self, table: Table, tokeniser: Tokeniser, **layout: Any
    ) -> tuple[Alignment, list[object], Rows]:
        """How the table lines up with its sentences, and its header and rows with new columns."""
        limit, context = self._reader.options.max_tokens, self._reader.options.context
        alignment = align(table, tokeniser=tokeniser, max_tokens=limit, context=context, **layout)
        combine = {measure.name: measure.combine for measure in self._columns}
        return alignment, *alignment.fill(self._table_values(alignment), combine)

    def _token_rows(self, texts: Iterable[Text], eos: bool) -> Iterator[Values]:
        with self._finishing():
            for number, (sentence, values) in enumerate(self._score(texts), 1):
                tokens: list[tuple[str, int | None, int | None]] = list(sentence.tokens)
                if eos and tokens:
                    tokens.append((END_OF_SENTENCE, None, None))
                if sentence.refusal and not tokens:
                    tokens.append(("", None, None))
                for place, (token, row) in enumerate(zip(tokens, values, strict=False), 1):
                    if self._states_file is not None:
                        self._states.append(row.get("state"))
                    row |= zip(("token", "start", "end"), token, strict=True)
                    yield row | {"sentence_id": number, "token_id": place}

    def _table_values(self, alignment: Alignment) -> Iterator[list[Values]]:
        states = []
        with self._finishing():
            try:
                for _, (*values, _) in self._score(alignment.texts, len(alignment.sentences)):
                    states.append([row.get("state") for row in values])
                    yield values
            finally:
                states += [[None] * len(one.tokens) for one in alignment.sentences[len(states) :]]
                self._states = [some[-1] if some else None for some in alignment.gather(states)]

    def _score(
        self, texts: Iterable[Text], total: int | None = None
    ) -> Iterator[tuple[Sentence, list[Values]]]:
        """Each sentence, with the values of each token and then of the end."""
        with progress_bar("working", total, hidden=not self._progress) as bar:
            for window in self._reader.windows(texts):
                wide = self._wide.finish(window) if self._wide else [None] * len(window)
                for result, wider in zip(self._reader.finish(window), wide, strict=True):
                    if log_failure(result).failure:
                        self.failures += 1
                    bar.update()
                    yield result.sentence, self._values(result, wider)

    def _values(self, result: SentenceResult, wider: SentenceResult | None) -> list[Values]:
        words, names = result.sentence.words, [measure.name for measure in self._columns]
        if result.surprisals is None:
            return [dict.fromkeys(names) for _ in range(len(words) + 1)]
        self.tokens += len(words)
        self.unknown += sum(result.unknown)
        found = dict(result.measures)
        if wider is not None:
            wide = result.surprisals * np.nan if wider.surprisals is None else wider.surprisals
            found |= {"wide_surprisal": wide, "surprisal_shift": wide - result.surprisals}
            if wider.surprisals is not None:
                shifts = found["surprisal_shift"][:-1] / self._nats_per_unit
                self.stability.add(words, shifts, result.sentence.place)

        columns: dict[str, Sequence[Any]] = {
            measure.name: self._cells(found[measure.name], measure) for measure in self._columns
        }
        if "state" in found:
            columns["state"] = list(found["state"].astype(np.float32))
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _cells(self, values: Floats, measure: Measure) -> list[Any]:
        if measure.kind == "information":
            values = values / self._nats_per_unit + 0.0  # adding 0 turns -0 into 0
        convert: Any = {"count": round, "flag": bool}.get(measure.kind, float)
        return [None if math.isnan(value) else convert(value) for value in values.tolist()]

    @contextmanager
    def _finishing(self) -> Iterator[None]:
        """The states so far are saved even if the run is cut short."""
        try:
            yield
        finally:
            if self._states_file is not None and self._states:
                missing = np.full(self._reader.model.state_width or 0, np.nan, np.float32)
                content = io.BytesIO()
                np.save(content, [missing if v is None else v for v in self._states])
                write_atomically(Path(self._states_file), content.getvalue())
        if self.unknown:
            logger.warning(
                f"{self.unknown:,} of {self.tokens:,} tokens are unknown to the model, so their "
                "surprisal is only that of a class of words. --measures unknown marks them."
            )
        if self.stability.tokens:
            logger.info(self.stability.describe(self.unit))
