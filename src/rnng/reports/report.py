"""Put sentences through a model, and make a page that steps through their parses."""

from collections.abc import Iterable
from typing import NamedTuple

from rnng.choices import Unit
from rnng.errors import RnngError
from rnng.models.bundle import Bundle
from rnng.progress import tracked
from rnng.reports.page_data import Data, Rivals, describe_attention, describe_parse, render
from rnng.scoring.columns import nats_per
from rnng.scoring.language_model import SentenceResult, Text
from rnng.scoring.measures import unlisted
from rnng.scoring.reader import Reader
from rnng.text.sentences import Sentence
from rnng.transitions.system import adopted_on_opening
from rnng.trees.svg import printable

MAX_SENTENCES = 200
MAX_WORDS = 5_000

_WORDS_OF_A_FAILURE = 30  # enough to know it by
_LANGUAGES = {"chinese": "zh", "japanese": "ja"}  # browsers choose Han glyphs by these
_RIVALS = unlisted("rivals", "the beam", lambda beam: Rivals(beam.back_pointers, beam.shares))


class Report(NamedTuple):
    html: str
    failures: int


def make_report(reader: Reader, texts: Iterable[Text], unit: Unit = "bits") -> Report:
    nats, chosen, bundle = nats_per(unit), _within_limits(texts), reader.model.networks("trees")
    results = tracked(reader.taking([_RIVALS]).read(chosen), "working", sum(map(len, chosen)))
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
        "arch": config.model.arch,
        "transitions": "top-down" if config.model.design.latent else facts["transitions"],
        "language": _LANGUAGES.get(reader.model.tokeniser, ""),
        "settings": reader.options.settings(),
        "unit": unit,
        "generative": bundle.generator is not None,
        "attention": config.model.design.attention,
        "adopts": adopted_on_opening(bundle.tree_model.space.system),
    }


def _describe(bundle: Bundle, result: SentenceResult, nats_per_unit: float) -> Data:
    words = result.sentence.words
    shown = list(map(printable, words))
    if not result.parses:
        if len(shown) > _WORDS_OF_A_FAILURE:
            shown[_WORDS_OF_A_FAILURE:] = ["…"]
        return {"words": shown, "failure": result.failure}
    assert bundle.tree_model is not None
    tree = result.parses[0].tree
    data = describe_parse(bundle.tree_model, tree, result.measures.get(_RIVALS.name, ()))
    data |= {"words": shown, "unknown": [int(flag) for flag in bundle.unknown(words)]}
    if result.surprisals is not None:
        data["surprisals"] = (result.surprisals / nats_per_unit).tolist()
    if bundle.config.model.design.attention:
        data["attention"] = describe_attention(bundle, tree)
    return data
