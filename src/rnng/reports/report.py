"""Put sentences through a model, and make a page that steps through their parses."""

from collections.abc import Iterable
from typing import NamedTuple

from rnng.choices import Unit
from rnng.errors import RnngError
from rnng.io.progress import tracked
from rnng.lm.language_model import SentenceResult, Text
from rnng.lm.reader import Reader
from rnng.measures.columns import nats_per
from rnng.measures.definitions import reanalysis, syntactic_surprisal, unlisted
from rnng.models.bundle import Bundle
from rnng.reports.page_data import Data, Rivals, describe_attention, describe_parse, render
from rnng.text.languages import name_of
from rnng.text.sentences import Sentence
from rnng.transitions.system import adopted_on_opening
from rnng.trees.svg import printable

MAX_SENTENCES = 200
MAX_WORDS = 5_000

_OUTLIER = 30 * nats_per("bits")  # few words cost more, but a URL or an emoji may cost far more
_HEADROOM = 1.25  # how far an outlier's bar rises above the others
_WORDS_OF_A_FAILURE = 30  # enough to know it by
_LANGUAGES = {"chinese": "zh", "japanese": "ja"}  # browsers choose Han glyphs by these
_RIVALS = unlisted("rivals", "the beam", lambda beam: Rivals(beam.back_pointers, beam.shares))


class Report(NamedTuple):
    html: str
    failures: int


def make_report(reader: Reader, texts: Iterable[Text], unit: Unit = "bits") -> Report:
    nats, chosen, bundle = nats_per(unit), _within_limits(texts), reader.model.networks("trees")
    # Beside a backbone the surprisal is not the grammar's, so that has a bar of its own.
    measures = [_RIVALS, reanalysis, *([syntactic_surprisal] if bundle.config.backbone else [])]
    results = tracked(reader.taking(measures).read(chosen), "working", sum(map(len, chosen)))
    described = [_describe(bundle, result, nats) for result in results]
    failures = sum(bool(sentence.get("failure")) for sentence in described)
    return Report(render(_about(reader, bundle, unit), described), failures)


def _within_limits(texts: Iterable[Text]) -> list[list[Sentence]]:
    """All of them, but nothing is read beyond the first sentence that does not fit."""
    chosen: list[list[Sentence]] = []
    sentences = words = 0
    for text in texts:
        chosen.append([])
        for sentence in text:
            chosen[-1].append(sentence)
            sentences += 1
            words += 0 if sentence.refusal else len(sentence.tokens)
            if sentences > MAX_SENTENCES or words > MAX_WORDS:
                raise RnngError(
                    f"{sentence.place}: a report holds at most {MAX_SENTENCES} sentences and "
                    f"{MAX_WORDS:,} words. Split the text, or use `rnng parse` and "
                    "`rnng surprisal`."
                )
    return chosen


def _about(reader: Reader, bundle: Bundle, unit: Unit) -> Data:
    config, facts = bundle.config, reader.model.describe()
    assert bundle.tree_model is not None
    return {
        "model": printable(f"{config.about.name} {config.about.version}".strip()),
        "backbone": printable(config.backbone.name) if config.backbone else "",
        "arch": config.settings.arch,
        "transitions": "top-down" if config.settings.design.latent else facts["transitions"],
        "language": _LANGUAGES.get(name_of(reader.model.tokeniser), ""),
        "settings": reader.options.settings(),
        "unit": unit,
        "generative": bundle.generator is not None,
        "attention": config.settings.design.attention,
        "adopts": adopted_on_opening(bundle.tree_model.space.system),
    }


def _describe(bundle: Bundle, result: SentenceResult, nats_per_unit: float) -> Data:
    if not result.parses:
        return _as_typed(result.sentence, _WORDS_OF_A_FAILURE) | {"failure": result.failure}
    assert bundle.tree_model is not None
    tree, measures = result.parses[0].tree, result.measures
    data = describe_parse(bundle.tree_model, tree, measures.get(_RIVALS.name, ()))
    data |= _as_typed(result.sentence)
    if result.surprisals is not None:
        data["surprisals"] = (result.surprisals / nats_per_unit).tolist()
        data["unknown"] = [int(flag) for flag in result.unknown]
        data["reanalyses"] = measures[reanalysis.name].tolist()
    if syntactic_surprisal.name in measures:
        data["syntactic"] = (measures[syntactic_surprisal.name] / nats_per_unit).tolist()
    if bars := [*data.get("surprisals", ()), *data.get("syntactic", ())]:
        data["tallest"] = _tallest(bars, _OUTLIER / nats_per_unit)
    if bundle.settings.design.attention:
        data["attention"] = describe_attention(bundle, tree)
    return data


def _tallest(bars: list[float], outlier: float) -> float:
    """The top of a sentence's scale. A bar that would be taller is cut short."""
    ordinary = max((bar for bar in bars if bar <= outlier), default=outlier)
    return max(1, min(max(bars), _HEADROOM * ordinary))


def _as_typed(sentence: Sentence, most: int | None = None) -> Data:
    """The words, or the first few of them, and the numbers of those that no space comes before."""
    words = list(map(printable, sentence.words[:most]))
    joined = [n for n, gap in enumerate(sentence.gaps or ()) if not gap and n < len(words)]
    if len(words) < len(sentence.tokens):
        words.append("…")
    return {"words": words, "joined": joined}
