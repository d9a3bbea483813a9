"""Put a model through test suites."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rnng.errors import RnngError
from rnng.io.files import PathLike
from rnng.io.progress import tracked
from rnng.lm.language_model import LanguageModel
from rnng.lm.reader import Reader
from rnng.measures.columns import nats_per
from rnng.suites import summary
from rnng.suites.reading import Pairs, read_suites
from rnng.suites.scoring import Scores, score_suites
from rnng.text.sentences import Sentence


def run_suites(
    model: LanguageModel,
    paths: PathLike | Iterable[PathLike],
    options: Mapping[str, Any],
    *,
    limit: int | None = None,
    items: bool = False,
    encoding: str = "utf-8",
    pairs: Pairs | None = None,
) -> dict[str, Any]:
    """Accuracy on the first `limit` items of each suite. `items` adds `items` and `regions`."""
    reader = replace(Reader.of(model, "surprisal", options, parses=0), keep_order=True)
    if limit is not None and limit < 1:
        raise RnngError("The limit must be 1 or more.")
    whole = read_suites(paths, encoding, pairs)
    suites = [replace(suite, items=suite.items[:limit]) for suite in whole]
    splitting = model.tokeniser, reader.options.max_tokens, reader.options.context
    results = score_suites(suites, partial(_score, reader), *splitting)

    report = summary.summarise(results)
    report["settings"] = reader.settings() | {"limit": limit}
    if items:
        report["items"] = list(summary.item_rows(results))
        report["regions"] = list(summary.region_rows(results))
    return report


def _score(reader: Reader, texts: Sequence[list[Sentence]]) -> Iterator[Scores | None]:
    for result in tracked(reader.read(texts), "scoring", sum(map(len, texts))):
        if result.surprisals is None:
            yield None
        else:
            *surprisals, end = (result.surprisals / nats_per("bits")).tolist()
            yield Scores(surprisals, end, result.unknown)
