"""Put a model through test suites."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rnng.choices import Tokeniser
from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.progress import progress_bar
from rnng.scoring.reader import Analyser
from rnng.scoring.surprisal import nats_per
from rnng.storage.card import identify
from rnng.suites import summary
from rnng.suites.reading import read_suites
from rnng.suites.scoring import Scores, score_suites
from rnng.text.sentences import Sentence


def run_suites(
    analyser: Analyser,
    tokeniser: Tokeniser,
    paths: PathLike | Iterable[PathLike],
    *,
    limit: int | None = None,
    items: bool = False,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Accuracy on the first `limit` items of each suite. `items` adds `items` and `regions`."""
    if limit is not None and limit < 1:
        raise RnngError("The limit must be 1 or more.")
    suites = [replace(suite, items=suite.items[:limit]) for suite in read_suites(paths, encoding)]
    scorer = partial(_score, replace(analyser, keep_order=True))
    results = score_suites(suites, scorer, tokeniser, analyser.options.max_tokens)

    report = summary.summarise(results)
    report["settings"] = identify(analyser.bundle) | analyser.options.settings() | {"limit": limit}
    if items:
        report["items"] = list(summary.item_rows(results))
        report["regions"] = list(summary.region_rows(results))
    return report


def _score(analyser: Analyser, sentences: Sequence[Sentence]) -> Iterator[Scores | None]:
    with progress_bar("scoring", len(sentences)) as bar:
        for analysis in analyser.stream(sentences):
            bar.update()
            if analysis.surprisals is None:
                yield None
            else:
                *surprisals, end = (analysis.surprisals / nats_per("bits")).tolist()
                yield Scores(surprisals, end, analyser.bundle.unknown(analysis.sentence.words))
