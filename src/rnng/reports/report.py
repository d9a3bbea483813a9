"""Put sentences through a model, and make a page that steps through their parses."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rnng.choices import Unit
from rnng.errors import RnngError
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.progress import progress_bar
from rnng.reports.page_data import Data, describe_attention, describe_parse, render
from rnng.scoring.reader import Analyser, Analysis
from rnng.scoring.surprisal import nats_per
from rnng.text.sentences import Sentence
from rnng.transitions.system import adopted_on_opening
from rnng.trees.svg import printable

MAX_SENTENCES = 200
MAX_WORDS = 5_000

_WORDS_OF_A_FAILURE = 30  # enough to know it by
_LANGUAGES = {"chinese": "zh", "japanese": "ja"}  # browsers choose Han glyphs by these


class Report(NamedTuple):
    html: str
    failures: int


def make_report(analyser: Analyser, sentences: Iterable[Sentence], unit: Unit = "bits") -> Report:
    nats, chosen = nats_per(unit), _within_limits(sentences)
    described = []
    with progress_bar("working", len(chosen)) as bar:
        for analysis in replace(analyser, measures=("rivals",)).stream(chosen):
            described.append(_describe(analyser.bundle, analysis, nats))
            bar.update()
    failures = sum(bool(sentence.get("failure")) for sentence in described)
    return Report(render(_about(analyser, unit), described), failures)


def _within_limits(sentences: Iterable[Sentence]) -> list[Sentence]:
    """All of them, but nothing is read beyond the first that does not fit."""
    chosen, words = [], 0
    for sentence in sentences:
        chosen.append(sentence)
        words += 0 if sentence.refusal else len(sentence.tokens)
        if len(chosen) > MAX_SENTENCES or words > MAX_WORDS:
            raise RnngError(
                f"{sentence.place}: a report holds at most {MAX_SENTENCES} sentences and "
                f"{MAX_WORDS:,} words. Split the text, or use `rnng parse` and `rnng surprisal`."
            )
    return chosen


def _about(analyser: Analyser, unit: Unit) -> Data:
    config, network = analyser.bundle.config, analyser.bundle.network
    assert isinstance(network, Generator | Parser)
    return {
        "model": printable(f"{config.about.name} {config.about.version}".strip()),
        "arch": config.model.arch,
        "transitions": config.model.transitions,
        "language": _LANGUAGES.get(config.model.tokeniser or "", ""),
        "settings": analyser.options.settings(),
        "unit": unit,
        "generative": isinstance(network, Generator),
        "attention": config.model.design.attention,
        "adopts": adopted_on_opening(network.space.system),
    }


def _describe(bundle: Bundle, analysis: Analysis, nats_per_unit: float) -> Data:
    words = analysis.sentence.words
    shown = list(map(printable, words))
    if not analysis.parses:
        shown[_WORDS_OF_A_FAILURE:] = ["…"] * (len(shown) > _WORDS_OF_A_FAILURE)
        return {"words": shown, "failure": analysis.failure}
    network, tree = bundle.network, analysis.parses[0].tree
    assert isinstance(network, Generator | Parser)
    data = describe_parse(network, tree, analysis.measures.get("rivals", ()))
    data |= {"words": shown, "unknown": [int(flag) for flag in bundle.unknown(words)]}
    if analysis.surprisals is not None:
        data["surprisals"] = (analysis.surprisals / nats_per_unit).tolist()
    if bundle.config.model.design.attention:
        data["attention"] = describe_attention(network, tree)
    return data
