"""Per-word measures, in the units and the rows that users asked for."""

import io
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rnng.arrays import Floats
from rnng.choices import DESIGNS, MEASURES, Architecture, Measure, Unit
from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.metrics.stability import Stability
from rnng.saving import check_writable, write_atomically
from rnng.scoring.reader import Analyser, Analysis
from rnng.tables.alignment import Alignment, Combine
from rnng.text.sentences import Sentence

logger = logging.getLogger(__name__)

END_OF_SENTENCE = "</s>"
_RECHECKED = dict.fromkeys(["wide_surprisal", "surprisal_shift"], Measure("sum", "information"))

Values = dict[str, Any]


def nats_per(unit: Unit) -> float:
    if unit not in ("bits", "nats"):
        raise RnngError(f"Unknown unit {unit!r}. Choose bits or nats.")
    return math.log(2) if unit == "bits" else 1.0


def choose_measures(asked: str | Iterable[str], arch: Architecture) -> dict[str, Measure]:
    """Surprisal, then the others in the order given."""
    has_beam = DESIGNS[arch].family == "generative"
    able = [name for name, measure in MEASURES.items() if has_beam or not measure.syntactic]
    names = asked.replace(",", " ").split() if isinstance(asked, str) else list(asked)
    names = able if "all" in names else names
    for name in names:
        if name not in able:
            fault = f"--arch {arch} has no" if name in MEASURES else "There is no"
            raise RnngError(f"{fault} measure {name!r}. Choose all, or from {', '.join(able)}.")
    return {name: MEASURES[name] for name in ["surprisal", *names]}


class Scorer:
    """One run over some text. It keeps count of what users are told at the end."""

    def __init__(
        self,
        analyser: Analyser,
        *,
        unit: Unit = "bits",
        measures: str | Iterable[str] = (),
        recheck: int | None = None,
        states: PathLike | None = None,
    ) -> None:
        arch = analyser.bundle.config.model.arch
        self.unit, self._nats_per_unit = unit, nats_per(unit)
        self.columns = choose_measures(measures, arch)
        if recheck is not None and (analyser.options.search is None or recheck < 2):
            raise RnngError("--recheck widens a generator's search, by a factor of 2 or more.")
        if states is not None and (arch == "ngram" or Path(states).suffix != ".npy"):
            raise RnngError("--states needs an RNNG or an LSTM, and a file name ending in .npy.")
        if states is not None:
            check_writable(states)
        wanted = [name for name in self.columns if name not in ("surprisal", "unknown")]
        self._analyser = replace(analyser, measures=(*wanted, *["state"] * (states is not None)))
        self._wide = recheck and replace(analyser, options=analyser.options.widened(recheck))
        self.columns |= _RECHECKED if recheck else {}
        self._states_file = states
        self._states: list[Floats | None] = []
        self.stability = Stability()
        self.tokens = self.unknown = self.failures = 0

    @property
    def combine(self) -> Combine:
        return {name: measure.combine for name, measure in self.columns.items()}

    def score(self, sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, list[Values]]]:
        """Each sentence, with the values of each token and then of the end."""
        for window in self._analyser.windows(sentences):
            wide = self._wide.analyse(window) if self._wide else [None] * len(window)
            for analysis, wider in zip(self._analyser.analyse(window), wide, strict=True):
                if analysis.failure:
                    self.failures += 1
                    logger.warning(f"{analysis.sentence.place}: {analysis.failure}")
                yield analysis.sentence, self._values(analysis, wider)

    def token_header(self, offsets: bool) -> list[str]:
        first, *others = self.columns
        return ["sentence_id", "token_id", "token", first, *["start", "end"] * offsets, *others]

    def token_rows(
        self, sentences: Iterable[Sentence], eos: bool, offsets: bool
    ) -> Iterator[Values]:
        """A row for each token. A refused sentence has empty values, and a blank one no rows."""
        header = self.token_header(offsets)
        with self._finishing():
            for number, (sentence, values) in enumerate(self.score(sentences), 1):
                tokens: list[tuple[str, int | None, int | None]] = list(sentence.tokens)
                if eos and tokens:
                    tokens.append((END_OF_SENTENCE, None, None))
                if sentence.refusal and not tokens:
                    tokens.append(("", None, None))
                for place, ((text, start, end), row) in enumerate(
                    zip(tokens, values, strict=False), 1
                ):
                    row |= {"sentence_id": number, "token_id": place, "token": text}
                    row |= {"start": start, "end": end}
                    if self._states_file is not None:
                        self._states.append(row.get("state"))
                    yield {name: row[name] for name in header}

    def table_values(
        self, alignment: Alignment, sentences: Iterable[Sentence]
    ) -> Iterator[list[Values]]:
        """What `alignment` needs to fill a user's table. `sentences` are its own."""
        states = []
        with self._finishing():
            try:
                for _, (*values, _) in self.score(sentences):
                    states.append([row.get("state") for row in values])
                    yield values
            finally:
                states += [[None] * len(one.tokens) for one in alignment.sentences[len(states) :]]
                self._states = [some[-1] if some else None for some in alignment.gather(states)]

    def _values(self, analysis: Analysis, wider: Analysis | None) -> list[Values]:
        words = analysis.sentence.words
        if (surprisals := analysis.surprisals) is None:
            return [dict.fromkeys(self.columns) for _ in range(len(words) + 1)]
        unknown = self._analyser.bundle.unknown(words)
        self.tokens += len(words)
        self.unknown += sum(unknown)
        found = {**analysis.measures, "surprisal": surprisals, "unknown": np.append(unknown, False)}
        if wider is not None and (wide := wider.surprisals) is not None:
            found |= {"wide_surprisal": wide, "surprisal_shift": wide - surprisals}
            shifts = found["surprisal_shift"][:-1] / self._nats_per_unit
            self.stability.add(words, shifts, analysis.sentence.place)
        columns: dict[str, Sequence[Any]] = {
            name: self._shown(found.get(name, surprisals * np.nan), measure)
            for name, measure in self.columns.items()
        }
        if "state" in found:
            columns["state"] = list(found["state"].astype(np.float32))
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _shown(self, values: Floats, measure: Measure) -> list[Any]:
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
                missing = np.full(self._analyser.bundle.config.model.width, np.nan, np.float32)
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
